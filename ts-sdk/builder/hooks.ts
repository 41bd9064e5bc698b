// The sandbox's side of the compiler. `npcc` rewrites each module to call these globals, which keep track of where
// the code is and notice JavaScript operators used on expressions. Not part of the npm package.

import { isExpression } from "./expressions.js"
import { loaded } from "./graphs.js"
import { placesOf } from "./npc.js"
import { cursor, type Literal, literals, RANGES } from "./places.js"
import { BuilderError, partOf } from "./written.js"

const NO_ARGUMENTS: never[] = []
/** A condition that is an expression never changes, so a loop on one would not end. */
const MAX_MISUSES = 10_000
const MAX_LINES_PRINTED = 1000

const misused = new Set<number>()
let misuses = 0
const printed: string[] = []
/** Computed keys and spreads of the object literals that are being evaluated. */
const openEntries: Literal["entry"][] = []

function misuse(place: number): void {
  misused.add(place % RANGES)
  if (++misuses > MAX_MISUSES) throw new Error("operators are used on expressions")
}

const hooks = {
  /** Passes on the key of a property read, a loop's condition, or a value that is being thrown. */
  at(place: number, value: unknown): unknown {
    cursor.place = place
    cursor.argumentCount = 0
    return value
  },

  /** Spread after the last argument of a call. */
  call(place: number, argumentCount: number): never[] {
    cursor.place = cursor.unclaimedCall = place
    cursor.argumentCount = argumentCount
    return NO_ARGUMENTS
  },

  /** Starts a helper function, and gives what to add to each place within it. */
  enter(): number {
    const call = cursor.unclaimedCall
    cursor.unclaimedCall = undefined
    return call === undefined ? 0 : ((call % RANGES) + 1) * RANGES
  },

  /** Passes on a value that is tested for truth or switched on. */
  test(place: number, value: unknown): unknown {
    if (isExpression(value)) misuse(place)
    return value
  },

  /** Passes on an operand. An expression becomes a number, so that the mistakes after this one are found too. */
  operand(place: number, value: unknown): unknown {
    if (!isExpression(value)) return value
    misuse(place)
    return 1
  },

  /** Gives both sides of an equality test; asking whether an expression was given at all is fine. */
  equal(place: number, left: unknown, right: unknown, strict: boolean): boolean {
    if (isExpression(left) || isExpression(right)) {
      if ((left ?? null) !== null && (right ?? null) !== null) misuse(isExpression(left) ? place : place + 1)
      return left === right
    }
    // oxlint-disable-next-line eqeqeq -- it stands in for the author's own `==`
    return strict ? left === right : left == right
  },

  /** Notes an array literal whose first `head` and last `tail` elements are not spreads. */
  array(place: number, list: unknown[], head: number, tail: number): unknown[] {
    const { length } = list
    const entry = (key: string | number) => {
      const index = Number(key)
      if (list.length !== length) return undefined
      if (index < head) return { value: place + 1 + index }
      return index >= length - tail ? { value: place + 1 + head + index - (length - tail) } : undefined
    }
    literals.set(list, { whole: place, entry })
    return list
  },

  open: (): number => openEntries.length,

  key(place: number, key: unknown): unknown {
    const name = typeof key === "number" ? String(key) : key
    openEntries.push((wanted) => (wanted === name ? { key: place, value: place + 1 } : undefined))
    return key
  },

  spread(source: unknown): unknown {
    const literal = typeof source === "object" && source !== null ? literals.get(source) : undefined
    if (literal) openEntries.push((key) => literal.entry(key))
    return source
  },

  /** Notes an object literal with these plain `keys`. `opened` is given if it has other entries. */
  object(place: number, opened: number | null, object: object, keys: string[]): object {
    const others = opened === null ? [] : openEntries.splice(opened).toReversed()
    let indices: Map<string | number, number> | undefined
    const entry = (key: string | number) => {
      indices ??= new Map(keys.map((name, index) => [name, index]))
      const index = indices.get(key)
      if (index !== undefined) return { key: place + 1 + 2 * index, value: place + 2 + 2 * index }
      for (const other of others) {
        const found = other(key)
        if (found) return found
      }
      return undefined
    }
    literals.set(object, { whole: place, entry })
    return object
  },
}

function print(...values: unknown[]): void {
  if (printed.length >= MAX_LINES_PRINTED) return
  const show = (value: unknown) => {
    if (isExpression(value)) return "[expression]"
    return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value)
  }
  printed.push(values.map(show).join(" "))
}

/** `structuredClone`, for the data that settings are made of. What the builder made cannot change, and is shared. */
function clone(value: unknown, copies: Map<unknown, object>): unknown {
  if (typeof value !== "object" || value === null || partOf(value)) return value
  if (copies.has(value)) return copies.get(value)
  const copy = value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {}
  const inner = (part: unknown) => clone(part, copies)
  copies.set(value, copy)
  if (copy instanceof Map) for (const [key, item] of value as typeof copy) copy.set(inner(key), inner(item))
  else if (copy instanceof Set) for (const item of value as typeof copy) copy.add(inner(item))
  else for (const [key, item] of Object.entries(value)) Object.assign(copy, { [key]: inner(item) })
  return copy
}

for (const [name, hook] of Object.entries(hooks)) Object.defineProperty(globalThis, `__npcc_${name}`, { value: hook })
Object.assign(globalThis, {
  console: { log: print, info: print, debug: print, warn: print, error: print },
  structuredClone: (value: unknown) => clone(value, new Map()),
})
const { includes } = Array.prototype
// oxlint-disable-next-line no-extend-native -- no operator is written here for the compiler to mark
Array.prototype.includes = function (this: unknown[], ...args: Parameters<typeof includes>) {
  if (isExpression(args[0]) && this.some((item) => typeof item === "string" || typeof item === "number")) {
    throw new BuilderError("js-operator", "`includes` never finds an expression: join tests with `or`")
  }
  return includes.apply(this, args)
}
Math.random = () => {
  throw new Error("Math.random would make each build differ: use the random() that callbacks are given")
}

/** What the compiler reads back, as JSON. */
export function state(): string {
  return JSON.stringify({ place: cursor.place, call: cursor.unclaimedCall, misused: [...misused], printed, loaded })
}

/** The IR of a default export and its places, as JSON, if `npc()` made it. */
export function result(type: { __npcIr: object } | undefined): [string, string] | undefined {
  const places = type && placesOf.get(type.__npcIr)
  return places ? [JSON.stringify(type.__npcIr), JSON.stringify(places)] : undefined
}
