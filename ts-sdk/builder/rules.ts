// Rules, `otherwise` and bosses.

import { currentSite } from "./places.js"
import {
  allArguments,
  argument,
  BuilderError,
  chainable,
  handle,
  keyed,
  mistake,
  Part,
  partOf,
  soleArgument,
  type Written,
} from "./written.js"

/** As in the checker, which has the last word. This only spares a runaway generator the wait for it. */
const MAX_RULES = 65_534

function limitRules(count: number, what: string): void {
  if (count > MAX_RULES) throw new BuilderError("too-large", `a type can have at most ${MAX_RULES} ${what}`)
}

/** A group's rules are plain objects, so they can be counted only once its callback has returned. */
export function limitGroupRules(group: unknown): void {
  const rules = typeof group === "object" && group !== null && !partOf(group) && "rules" in group && group.rules
  if (Array.isArray(rules)) limitRules(rules.length, "group rules")
}

/** The `rule` of one type. */
export function ruleMaker(): (...args: unknown[]) => object {
  let made = 0
  return (...args) => {
    const site = currentSite()
    limitRules(++made, "rules")
    return refinable(new Part("rule", { name: argument(args, 0, site) }, site.whole))
  }
}

const refinable = chainable(afterCall)

function afterCall(part: Part, name: string, args: unknown[]): Part {
  const site = currentSite()
  if ((name === "when" || name === "do") && part.fields[name]) {
    const help = name === "when" ? "join the conditions with .and(...)" : "use task.sequence([...]), or a second rule"
    return part.with(name, mistake("repeated-call", `.${name} is called twice on one rule`, help, site.name))
  }
  switch (name) {
    case "do": {
      if (args.length > 2 || partOf(args[1])?.kind === "task") {
        const got = args.length > 2 ? `${args.length} arguments` : "a second action"
        const message = `.do takes an action and its fact writes (got ${got})`
        return part.with("do", mistake("wrong-value", message, "use task.sequence([...])", site.name))
      }
      const acting = part.with("do", soleArgument(name, args.slice(0, 1), site))
      const sets = argument(args, 1, site)
      return sets ? acting.with("sets", sets) : acting
    }
    case "asks": {
      const earlier = (part.fields.asks?.value ?? []) as Written[]
      const asked = [...earlier, ...(allArguments(args, site).value as Written[])]
      return part.with("asks", keyed({ value: asked, at: site.name }, site.name))
    }
    case "untilDone":
    case "resumable":
      return part.with(name, soleArgument(name, args.length > 0 ? args : [true], site))
    default:
      return part.with(name, soleArgument(name, args, site))
  }
}

export function otherwise(...args: unknown[]): object {
  const site = currentSite()
  const fields = { do: argument(args, 0, site), sets: argument(args, 1, site) }
  return handle(new Part("otherwise", fields, site.whole))
}

/** A list, because authors spread it among their rules. */
export function boss(...args: unknown[]): object[] {
  const site = currentSite()
  return [handle(new Part("rule", { boss: soleArgument("boss", args, site) }, site.name))]
}

export function step(...args: unknown[]): object {
  const site = currentSite()
  const [name, ticks, action, sets] = [0, 1, 2, 3].map((index) => argument(args, index, site))
  return handle(new Part("data", { name, ticks, do: action, sets }, site.whole))
}
