// `npc()` and `thing()`: each runs a definition's callbacks and gives its IR.

import { factsOf } from "./declarations.js"
import { emit, type Json, type Places } from "./emit.js"
import { builtInReads, call, declaredReads, none } from "./expressions.js"
import { load } from "./graphs.js"
import { argumentPlace, currentSite, literals, type Place } from "./places.js"
import { boss, limitGroupRules, otherwise, ruleMaker } from "./rules.js"
import { act, maker } from "./tasks.js"
import { BuilderError, capture, keyed, mistake, openObject, partOf, type Written } from "./written.js"

export interface NpcType {
  readonly __npcIr: Record<string, Json>
  init(): void
}

const CALLBACKS = new Set(["senses", "rules", "otherwise", "crossings", "update", "queries", "group", "at", "gone"])
/** Keys of the IR that are the builder's to write. */
const RESERVED = new Set(["npcIr", "thing", "exprs", "tasks", "source"])
const NAMESPACES = ["sensed", "memory", "me", "event", "group", "schedule", "crossing"]
const FUNCTIONS =
  "point min max abs clamp dist distXZ not and or select lerp smoothstep atan2 relation isHostile isFriendly".split(" ")

/** By IR. */
export const placesOf = new WeakMap<object, Places>()

export function npc(definition: unknown): NpcType {
  return build("npc", definition)
}

export function thing(definition: unknown): NpcType {
  return build("thing", definition)
}

function build(kind: "npc" | "thing", definition: unknown): NpcType {
  const site = currentSite()
  if (typeof definition !== "object" || definition === null || Array.isArray(definition)) {
    const keys = kind === "npc" ? "rules, otherwise" : "traits, update"
    throw new BuilderError("wrong-value", `${kind} takes an object, as in ${kind}({ name, ${keys} })`)
  }
  const owner = {}
  const api = apiFor(definition, owner)
  const literal = literals.get(definition)
  const fields: [string, Written][] = [["npcIr", { value: 1 }]]
  if (kind === "thing") fields.push(["thing", { value: true }])
  for (const [key, given] of Object.entries(definition)) {
    if (given === undefined) continue
    const places = literal?.entry(key)
    const isCallback = CALLBACKS.has(key) && typeof given === "function" && !partOf(given)
    const value: unknown = isCallback ? (given as (api: object) => unknown).call(definition, api) : given
    if (key === "group") limitGroupRules(value)
    const at = (isCallback ? places?.key : places?.value) ?? argumentPlace(site, 0)
    const written = isCallback && value === undefined ? nothingReturned(key, at) : capture(value, at)
    const shaped = key === "otherwise" ? asFallback(written, value) : written
    fields.push([RESERVED.has(key) ? `npc.${key}` : key, keyed(shaped, places?.key)])
  }
  let emitted: ReturnType<typeof emit> | undefined
  return {
    // Made on demand, so that the compiler can keep this work out of the time that it allows the author's code.
    get __npcIr() {
      emitted ??= emit({ value: Object.fromEntries(fields), at: site.name }, owner)
      placesOf.set(emitted.ir, emitted.places)
      return emitted.ir
    },
    init() {},
  }
}

/** Braces after `=>` open a body, so what is written in them would be dropped without a word. */
function nothingReturned(key: string, at: Place): Written {
  const shape = { rules: "[ ... ]", otherwise: "action", at: "point", gone: "condition" }[key] ?? "({ ... })"
  return mistake("wrong-value", "the callback returns nothing", `write \`=> ${shape}\`, or add \`return\``, at)
}

/** A bare action is short for `otherwise(action)`. */
function asFallback(written: Written, value: unknown): Written {
  const part = partOf(value)
  if (part?.kind === "otherwise") return written
  const action = { value: written.value, at: part?.at ?? written.at }
  return { value: { do: action }, at: action.at }
}

function apiFor(definition: { traits?: unknown; facts?: unknown; props?: unknown }, owner: object): object {
  const declared = factsOf(definition)
  const fact = declaredReads("fact", owner, declared)
  const facts = { declared, reads: fact }
  const api: Record<string, unknown> = {
    fact,
    prop: declaredReads("prop", owner, definition.props),
    query: declaredReads("query", owner, undefined),
    act,
    task: openObject((name) =>
      name === "load" ? (graph: unknown, leaves: unknown) => load(graph, leaves, facts) : maker("task", name),
    ),
    rule: ruleMaker(),
    otherwise,
    boss,
    merge: openObject(
      (name) =>
        (...args: unknown[]) =>
          call("merge", name, args),
    ),
    random: (...args: unknown[]) => call("call", "random", args, owner),
    get none() {
      return none()
    },
  }
  for (const name of NAMESPACES) api[name] = builtInReads(name, owner)
  for (const name of FUNCTIONS) api[name] = (...args: unknown[]) => call("call", name, args)
  return new Proxy(api, {
    get(_, name) {
      if (typeof name === "symbol" || name in api) return Reflect.get(api, name) as unknown
      if (name === "then" || name === "toJSON") return undefined
      throw new BuilderError("unknown-name", `a callback is given nothing named ${name}`, name, Object.keys(api))
    },
  })
}
