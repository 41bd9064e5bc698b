// What packages expect of node, as far as a build that is the same everywhere allows. Not part of the npm package.

import * as sdk from "./index.js"

interface Module {
  exports: unknown
  require(specifier: string): unknown
}

/** The compiler's: a CommonJS module as a function, and the number of the module that it means by a specifier. */
declare function __npcc_body(index: number): (exports: unknown, require: Module["require"], module: Module) => void
declare function __npcc_resolve(importer: number, specifier: string): number | undefined

/** By number. An ES module cannot be run on demand, so it is put here before anything that may require it runs. */
export const modules = new Map<number, Pick<Module, "exports">>()

/** Runs a CommonJS module if it has not started, and gives what it has exported so far. */
export function load(index: number): unknown {
  if (!modules.has(index)) {
    const require = (specifier: string) => {
      const target = __npcc_resolve(index, String(specifier))
      return target === undefined ? sdk : load(target)
    }
    const module = { exports: {}, require }
    modules.set(index, module)
    try {
      __npcc_body(index).call(module.exports, module.exports, require, module)
    } catch (error) {
      modules.delete(index)
      throw error
    }
  }
  return modules.get(index)!.exports
}

function noClock(): never {
  throw new Error("a behaviour has no clock, so that every build of it is the same")
}

/** A time of day with no zone would be read in the machine's own. */
function parse(text: string): number {
  if (/^\d{4}(-\d\d){0,2}$|(Z|GMT|UTC|:\d\d(\.\d+)?\s*(GMT)?[+-]\d\d:?\d\d)$/.test(text)) return parseAnywhere(text)
  throw new Error(`the date ${text} needs a time zone, such as Z, so that every build is the same`)
}

// Dates that are given work, and local time is UTC.
const parseAnywhere = Date.parse
const dates = Date.prototype as unknown as Record<string, unknown>
for (const name of Object.getOwnPropertyNames(dates)) {
  const inUtc = /^to.*String$/.test(name) && name !== "toISOString" ? "toUTCString" : name.replace(/^[gs]et/, "$&UTC")
  dates[name] = dates[inUtc] ?? dates[name]
}
delete dates.getYear
delete dates.setYear
dates.getTimezoneOffset = () => 0
dates.constructor = globalThis.Date = new Proxy(Object.assign(Date, { now: noClock, parse }), {
  apply: noClock,
  construct(date, args: unknown[], target) {
    if (args.length === 0) noClock()
    const [first] = args
    const time = typeof first === "number" || first instanceof date ? first : undefined
    const given = args.length > 1 ? date.UTC(...(args as [number, number])) : (time ?? parse(String(first)))
    return Reflect.construct(date, [given], target) as object
  },
})

// The compiler gives this name to a package's `process`. The environment is empty, so it cannot change a build.
Object.defineProperty(globalThis, "__npcc_process", { value: { env: {}, argv: [], versions: {} } })

// And it passes lodash's timer through this. With no time to go by, lodash takes no function to be hot.
Object.defineProperty(globalThis, "__npcc_stopwatch", {
  value: (now: () => unknown) => (now === noClock ? NaN : now()),
})

// Enough to reach from inside a library to the line of the behaviour that called it.
Error.stackTraceLimit = 50
