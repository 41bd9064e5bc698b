// Declarations of facts, props, traits and messages, and the parts of a query.

import { candidate } from "./expressions.js"
import { currentSite, literals, type Site } from "./places.js"
import { allArguments, argument, handle, isFields, openObject, Part, partOf, refusal, type Written } from "./written.js"

export const t = openObject((type) => (...args: unknown[]) => {
  const site = currentSite()
  return type === "faction" || type === "world" ? shared(type, args, site) : declaration(type, args, site)
})

function declaration(type: string, args: unknown[], site: Site): object {
  const first = type === "enum" ? 1 : 0
  const fields: Record<string, Written | undefined> = {
    type: { value: type, at: site.name },
    values: type === "enum" ? argument(args, 0, site) : undefined,
    default: argument(args, first, site),
  }
  const options = argument(args, first + 1, site)
  if (options && isFields(options.value)) {
    // An option that would pass for part of the declaration is recorded under another name.
    for (const [key, written] of Object.entries(options.value)) fields[key in fields ? `options.${key}` : key] = written
  } else if (options) {
    const message = `t.${type} takes its options as an object`
    return refusal("wrong-value", message, "write them as in t.num(0, { min: 0, max: 1 })", site.whole)
  }
  return handle(new Part("data", fields, site.whole))
}

function shared(scope: string, args: unknown[], site: Site): object {
  const inner = partOf(args[0])
  if (inner?.fields.$mistake) return handle(inner)
  if (!inner?.fields.type || inner.fields.scope) {
    const message = `t.${scope} takes the declaration of a fact that is not shared yet`
    return refusal("wrong-value", message, `write t.${scope}(t.num(0))`, site.whole)
  }
  return handle(new Part("data", { ...inner.fields, scope: { value: scope, at: site.name } }, site.whole))
}

export function bossFacts(...args: unknown[]): object {
  const site = currentSite()
  return { bossPhase: declaration("enum", args.slice(0, 1), site), bossClock: declaration("int", [], site) }
}

/** The `facts` that each trait was given. */
const traitFacts = new WeakMap<object, unknown>()

export function trait(...args: unknown[]): object {
  const site = currentSite()
  const made = handle(new Part("data", { trait: nameOf(args, site), facts: argument(args, 1, site) }, site.whole))
  traitFacts.set(made, args[1])
  return made
}

/** The trait of a level's doors. The runtime knows it by its name. */
export const Door: object = trait("Door", { open: declaration("bool", [], currentSite()) })

export function message(...args: unknown[]): object {
  const site = currentSite()
  return handle(new Part("data", { message: nameOf(args, site), fields: argument(args, 1, site) }, site.whole))
}

function nameOf(args: unknown[], site: Site): Written {
  return argument(args, 0, site) ?? { value: null, at: site.name }
}

/** The declarations of all of a type's facts, its traits' included. */
export function factsOf({ traits, facts }: { traits?: unknown; facts?: unknown }): unknown {
  return Array.isArray(traits) ? Object.assign({}, ...traits.map((it) => traitFacts.get(it as object)), facts) : facts
}

/** A copy of a find's options, or of its claim, in which each function has been called on the candidate. */
function withCandidate(options: unknown, entity: object): unknown {
  if (typeof options !== "object" || options === null || Array.isArray(options) || partOf(options)) return options
  const copy: Record<string, unknown> = { ...options }
  const literal = literals.get(options)
  if (literal) literals.set(copy, literal)
  for (const key of ["where", "score", "capacity"]) {
    const given = copy[key]
    if (typeof given !== "function" || partOf(given)) continue
    const help = "write `(e) => ...` with no braces, or add `return`"
    copy[key] =
      (given as (candidate: object) => unknown)(entity) ??
      refusal("wrong-value", "the function returns nothing", help, undefined)
  }
  if ("claim" in copy) copy.claim = withCandidate(copy.claim, entity)
  return copy
}

export const q = openObject((name) => (...given: unknown[]) => {
  const site = currentSite()
  const args =
    name === "find" ? given.map((it, index) => (index === 1 ? withCandidate(it, candidate(site)) : it)) : given
  return handle(new Part("data", { q: { value: name, at: site.name }, args: allArguments(args, site) }, site.whole))
})

export function seconds(count: number): number {
  return Math.round(count * 60)
}
