// Expressions: reads, their fields and methods, and the free functions.

import { currentSite, type Site } from "./places.js"
import { allArguments, BuilderError, isMemberName, mistake, PART, Part, partOf, type Written } from "./written.js"

/**
 * Names that are read without a call. Any other name gives a function, which stands for the plain read if it is
 * never called. These are listed only so that `typeof` does not take a finished expression for a function.
 */
const VALUES = new Set(
  [
    "x y z len pos vel light found pending age place available entity awareness",
    "seen target targetPos targetDist suspicious alerted state heard heardCount heardKind noisePos noiseDist blocked",
    "seenCount nearest nearestDist mostAware mostAwareLevel targetRelation hostile friendly",
    "has lastSeenPos lastSeenAgo lastNoisePos lastNoiseAgo lastNoiseKind",
    "home yaw id ticksSince faction role arrived unreachable",
    "damaged damage damagedBy talked talkedBy witnessed witnessedWho witnessedPos",
    "size seeing hostileDist hostilePos centroid order rank now hour",
  ].flatMap((names) => names.split(" ")),
)

export function isExpression(value: unknown): boolean {
  return partOf(value)?.kind === "expression"
}

/** `fact`, `prop` or `query`: the author chooses the names, and none is called. */
export function declaredReads(op: string, owner: object, declared: unknown): object {
  const names = new Set(typeof declared === "object" && declared !== null ? Object.keys(declared) : [])
  const read = (name: string) => expression(node(op, name, currentSite(), owner))
  return new Proxy(
    {},
    {
      get: (_, name) => (typeof name === "string" ? read(name) : undefined),
      set(_, name) {
        throw new BuilderError("js-operator", `cannot assign to ${op}.${String(name)}: a rule writes facts in .do`)
      },
      has: (_, name) => typeof name === "string" && names.has(name),
      ownKeys: () => [...names],
      getOwnPropertyDescriptor: (_, name) =>
        typeof name === "string" && names.has(name) ? { enumerable: true, configurable: true } : undefined,
    },
  )
}

/** `sensed`, `me` and the like. */
export function builtInReads(op: string, owner: object): object {
  const read = (name: string) => {
    const plain = node(op, name, currentSite(), owner)
    // `at` is a value on a schedule and a method on a route.
    if (VALUES.has(name) || op === "crossing" || (op === "schedule" && name === "at")) return expression(plain)
    return expression(plain, (...args) => call(op, name, args, owner))
  }
  const help = op === "me" ? "the NPC itself is `me.entity`" : "read one of the things in it"
  const asValue = new Part("data", mistake("type-mismatch", `${op} is not a value`, help, undefined).value, undefined)
  return new Proxy(
    {},
    { get: (_, name) => (typeof name === "string" ? read(name) : name === PART ? asValue : undefined) },
  )
}

export function call(op: string, name: string, args: readonly unknown[], owner?: object): object {
  const site = currentSite()
  return expression(node(op, name, site, owner, undefined, allArguments(args, site)))
}

export function none(): object {
  return expression(new Part("expression", { op: { value: "none" } }, currentSite().whole))
}

/** What a find's functions are given. */
export function candidate(site: Site): object {
  return expression(new Part("expression", { op: { value: "candidate" } }, site.whole))
}

/** Whether it is `entity.as(Trait)`, `event.of(Message)` or `event.sum(Message)`, whose names are the author's. */
function hasDeclaredFields({ fields }: Part): boolean {
  const name = fields.name?.value
  return fields.args !== undefined && (name === "as" || name === "of" || name === "sum")
}

function member(receiver: Part, name: string): object {
  const of: Written = { value: receiver, at: receiver.at }
  const read = currentSite()
  // `has` is a value on memory and a method on an entity.
  if ((VALUES.has(name) && name !== "has") || hasDeclaredFields(receiver))
    return expression(node("field", name, read, undefined, of))
  const method = (...args: unknown[]) => {
    const site = currentSite()
    return expression(node("method", name, site, undefined, of, allArguments(args, site)))
  }
  // Nearly every method is called, so the node for one that is not is made only on demand.
  method.uncalled = () => node("field", name, read, undefined, of)
  return new Proxy<Target>(method, expressionTraps)
}

function node(op: string, name: string, site: Site, owner?: object, of?: Written, args?: Written): Part {
  return new Part(
    "expression",
    { op: { value: op }, name: { value: name, key: site.name }, of, args },
    site.whole,
    owner,
  )
}

type Target = object & { [PART]?: Part; uncalled?: () => Part }

function expression(part: Part, whenCalled?: (...args: unknown[]) => object): object {
  const target = (whenCalled ?? {}) as Target
  target[PART] = part
  return new Proxy(target, expressionTraps)
}

const expressionTraps: ProxyHandler<Target> = {
  get(target, name) {
    const part = (target[PART] ??= target.uncalled?.())
    if (name === PART) return part
    if (name === Symbol.toPrimitive) return refuseConversion
    return part && isMemberName(name) ? member(part, name) : undefined
  },
  set(_, name) {
    throw new BuilderError("js-operator", `cannot assign to .${String(name)} of an expression`)
  },
}

function refuseConversion(): never {
  throw new BuilderError(
    "js-operator",
    "an expression has no value until the game runs, so JavaScript cannot compare it, compute with it or print it",
  )
}
