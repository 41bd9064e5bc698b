// What the author wrote, copied at the moment it is passed to the builder, with the place of every part.

import { argumentPlace, literals, type Place, type Site } from "./places.js"

/** A plain object, which takes a fraction of the memory of a `Map`; a large type has hundreds of thousands. */
export type Fields = { readonly [key: string]: Written | undefined }

export interface Written {
  readonly value: null | boolean | number | string | Written[] | Fields | Part
  readonly at?: Place
  /** The place of the key or method name that introduced the value. */
  readonly key?: Place
}

export type PartKind = "expression" | "task" | "rule" | "otherwise" | "data"

let partsMade = 0

/** Something that the builder made and handed to the author, such as an expression or a rule. */
export class Part {
  /** Its fields never change, so each part refers only to parts with a lower serial. */
  readonly serial = partsMade++
  readonly kind: PartKind
  readonly fields: Fields
  readonly at: Place
  /** For a read: the NPC type that it reads from. */
  readonly owner: object | undefined
  /** The type being emitted that uses it, and its place in that type's table. A map from parts is far slower. */
  foundBy: object | undefined
  index = 0

  constructor(kind: PartKind, fields: Fields, at: Place, owner?: object) {
    this.kind = kind
    this.fields = fields
    this.at = at
    this.owner = owner
  }

  with(key: string, written: Written): Part {
    return new Part(this.kind, { ...this.fields, [key]: written }, this.at, this.owner)
  }
}

/** The key under which a value in the author's hands keeps its part. */
export const PART = Symbol("npcc.part")

export function partOf(value: unknown): Part | undefined {
  const canHoldPart = (typeof value === "object" && value !== null) || typeof value === "function"
  const part = canHoldPart ? (value as { [PART]?: unknown })[PART] : undefined
  return part instanceof Part ? part : undefined
}

/** A value for the author that has no methods of its own. */
export function handle(part: Part): object {
  return Object.freeze({ [PART]: part })
}

export function isFields(value: Written["value"]): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Part)
}

/** Something that the IR cannot hold here. The checker says what it expected instead. */
export function invalid(description: string, at: Place): Written {
  return { value: { $invalid: { value: description } }, at }
}

/** A mistake that the checker could not find in the IR, left for it to report along with the others. */
export function mistake(code: string, message: string, help: string, at: Place): Written & { value: Fields } {
  return { value: { $mistake: { value: code }, message: { value: message }, help: { value: help } }, at }
}

/** A mistake, as a value to hand to the author in place of what they asked for. */
export function refusal(code: string, message: string, help: string, at: Place): object {
  return handle(new Part("data", mistake(code, message, help, at).value, at))
}

/** A mistake after which the module cannot go on. The compiler suggests the nearest of `known` for `unknown`. */
export class BuilderError extends Error {
  readonly code: string
  readonly unknown: string | undefined
  readonly known: readonly string[] | undefined

  constructor(code: string, message: string, unknown?: string, known?: readonly string[]) {
    super(`npc: ${message}`)
    this.code = code
    this.unknown = unknown
    this.known = known
  }
}

/** Settings and tasks nest a few levels; only a runaway structure comes near this. */
const DEEPEST_DATA = 32

export function capture(value: unknown, at: Place, outer?: object[]): Written {
  switch (typeof value) {
    case "undefined":
      return { value: null, at }
    case "boolean":
    case "string":
      return { value, at }
    case "number":
      if (Number.isFinite(value)) return { value: value === 0 ? 0 : value, at }
      return mistake("not-finite", `npc: number literal must be finite (got ${value})`, "use a real number", at)
    case "bigint":
    case "symbol":
      return invalid(`a ${typeof value}`, at)
  }
  if (value === null) return { value, at }
  const part = partOf(value)
  if (part) return { value: part, at: at ?? part.at }
  if (typeof value === "function") return invalid("a function", at)

  const container = value as object
  const ancestors = outer ?? []
  if (ancestors.includes(container)) return invalid("an object that contains itself", at)
  if (ancestors.length >= DEEPEST_DATA) return invalid(`data nested more than ${DEEPEST_DATA} deep`, at)
  ancestors.push(container)
  const written = captureContainer(container, at, ancestors)
  ancestors.pop()
  return written
}

function captureContainer(container: object, at: Place, ancestors: object[]): Written {
  const literal = literals.get(container)
  const whole = literal?.whole ?? at
  if (Array.isArray(container)) {
    const items = Array.from(container, (item, index) => capture(item, literal?.entry(index)?.value, ancestors))
    return { value: items, at: whole }
  }
  const tag = Object.prototype.toString.call(container).slice("[object ".length, -1)
  if (tag !== "Object" && tag !== "Module") return invalid(`a ${tag}`, at)
  const fields: [string, Written][] = []
  for (const [key, item] of Object.entries(container)) {
    if (item === undefined) continue
    const places = literal?.entry(key)
    fields.push([key, keyed(capture(item, places?.value, ancestors), places?.key)])
  }
  return { value: Object.fromEntries(fields), at: whole }
}

export function keyed({ value, at }: Written, key: Place): Written {
  return { value, at, key }
}

/** One argument of the call at `site`, unless it was left out. */
export function argument(args: readonly unknown[], index: number, site: Site): Written | undefined {
  return args[index] === undefined ? undefined : capture(args[index], argumentPlace(site, index))
}

export function allArguments(args: readonly unknown[], site: Site): Written {
  const items = args.map((item, index) => capture(item, argumentPlace(site, index)))
  while (items.length > 0 && args[items.length - 1] === undefined) items.pop()
  return { value: items }
}

/** The value of a setting call such as `.hold(30)`, whose surplus arguments would otherwise vanish. */
export function soleArgument(name: string, args: readonly unknown[], site: Site): Written {
  if (args.length <= 1) return keyed(argument(args, 0, site) ?? { value: null, at: site.name }, site.name)
  const help = name === "when" ? "join the conditions with .and(...)" : "remove the others"
  return mistake("wrong-value", `.${name} takes one argument (got ${args.length})`, help, argumentPlace(site, 1))
}

/** An object on which every name exists, so that a misspelt one reaches the checker instead of throwing. */
export function openObject(member: (name: string) => unknown, target: object = {}): object {
  return new Proxy(target, { get: (_, name) => (isMemberName(name) ? member(name) : undefined) })
}

/** Gives a maker of values on which every method exists, each call making a new value from the part of the last. */
export function chainable(afterCall: (part: Part, name: string, args: unknown[]) => Part): (part: Part) => object {
  const traps: ProxyHandler<Part> = {
    get(part, name) {
      if (name === PART) return part
      return isMemberName(name) ? (...args: unknown[]) => wrap(afterCall(part, name, args)) : undefined
    },
    set: () => false,
  }
  const wrap = (part: Part) => new Proxy(part, traps)
  return wrap
}

/** `await` and `JSON.stringify` probe every object for a name. */
export function isMemberName(name: string | symbol): name is string {
  return typeof name === "string" && name !== "then" && name !== "toJSON"
}
