// `task.load`: turns a tree or a machine kept as JSON into ordinary tasks.

import { call, isExpression } from "./expressions.js"
import { argumentPlace, currentSite, cursor, literals, type Place, reachedFrom, type Site } from "./places.js"
import { maker } from "./tasks.js"
import { capture, handle, Part, partOf, refusal, type Written } from "./written.js"

type Data = Record<string, unknown>
type Methods = Record<string, (...args: unknown[]) => object>

const COMPARISONS = new Map(Object.entries({ "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge" }))
const NODE_TYPES =
  "sequence, selector, parallel, inverter, succeeder, repeater, cooldown, timeout, wait, action, condition"
const DEEPEST_TREE = 200

/** What a graph's guards need of the type that loads it. */
export interface Facts {
  readonly declared: unknown
  readonly reads: object
}

/** Each graph that was loaded, with the names that it may use, for the tools that edit it. */
export const loaded: { place: number; palette: object }[] = []

export function load(graph: unknown, leaves: unknown, facts: Facts): object {
  const site = currentSite()
  const given = isData(leaves) ? leaves : {}
  const place = isData(graph) ? placeOf(graph) : undefined
  if (place !== undefined) loaded.push({ place, palette: paletteOf(given, facts) })
  return new Loader(given, facts, site).graph(graph)
}

function paletteOf(leaves: Data, facts: Facts): object {
  const named = (list: unknown) => entriesOf(list).map(([name, leaf]) => ({ name, takesArg: isMaker(leaf) }))
  const declared = entriesOf(facts.declared).map(([name, declaration]) => {
    const { type, values } = partOf(declaration)?.fields ?? {}
    const members = Array.isArray(values?.value) ? values.value.map((member: Written) => member.value) : undefined
    return { name, type: type?.value, values: members?.filter((member) => typeof member === "string") }
  })
  return { conditions: named(leaves.conditions), actions: named(leaves.actions), facts: declared }
}

class Loader {
  readonly #leaves: Data
  readonly #facts: Facts
  readonly #site: Site

  constructor(leaves: Data, facts: Facts, site: Site) {
    this.#leaves = leaves
    this.#facts = facts
    this.#site = site
  }

  graph(graph: unknown): object {
    // A graph that has yet to be drawn does nothing, so that the debugger can open it.
    const isEmpty = isData(graph) && (graph.root === null || (Array.isArray(graph.states) && !graph.states.length))
    if (isEmpty) return this.#at(placeOf(graph), () => maker("act", "idle")())
    if (isData(graph) && "root" in graph) return this.#node(graph.root, graph, 0)
    if (isData(graph) && Array.isArray(graph.states)) return this.#machine(graph, graph.states)
    const help = "a tree has `root`; a machine has `initial` and a list of `states`"
    return this.#refuse("task.load needs a tree or a machine", help, argumentPlace(this.#site, 0))
  }

  #node(node: unknown, parent: Data, depth: number): object {
    if (!isData(node)) return this.#refuse("a node of a tree must be an object", "give it a `type`", placeOf(parent))
    if (depth > DEEPEST_TREE) {
      return this.#refuse(`the tree nests more than ${DEEPEST_TREE} deep`, "flatten it", placeOf(node))
    }
    const nodes: unknown[] = Array.isArray(node.children) ? node.children : []
    const task = this.#unnamed(
      node,
      nodes.map((child) => this.#node(child, node, depth + 1)),
    )
    const part = partOf(task)
    if (node.named === undefined || part?.kind !== "task") return task
    return handle(part.with("named", capture(node.named, this.#inGraph(placeOf(node, "named")))))
  }

  #unnamed(node: Data, children: object[]): object {
    const task = (name: string, ...args: unknown[]) => this.#task(node, name, ...args)
    const refuse = (count: string) => {
      const message = `${String(node.type)} needs ${count} (got ${children.length})`
      return this.#refuse(
        message,
        children.length > 0 ? "put them in a sequence under it" : "put a node under it",
        placeOf(node, "type"),
      )
    }
    const child = () => (children.length === 1 ? children[0] : refuse("exactly one child"))
    const composite = (name: string, ...options: object[]) =>
      children.length > 0 ? task(name, children, ...options) : refuse("at least one child")
    switch (node.type) {
      case "sequence":
        // In this format a sequence starts from its first child on every tick, unless it is told to remember.
        return composite("sequence", { restart: node.remember !== true })
      case "selector":
        return composite("selector")
      case "parallel":
        return composite("parallel", { policy: node.policy === "one" ? "any" : (node.policy ?? "all"), restart: true })
      case "inverter":
        return task("invert", child())
      case "succeeder":
        return task("succeed", child())
      case "repeater":
        return task("repeat", node.count ?? 0, task("succeed", child()))
      case "cooldown":
      case "timeout":
        return this.#timed(node, node.seconds, (ticks) => task(node.type as string, ticks, child()))
      case "wait":
        return this.#timed(node, node.seconds ?? 0, (ticks) =>
          children.length > 0 ? task("sequence", [task("tally", ticks), ...children]) : task("tally", ticks),
        )
      case "action":
        return this.#leaf("actions", node, node) as object
      case "condition":
        return task("check", this.#leaf("conditions", node, node), ...(node.once === true ? [{ once: true }] : []))
      default:
        return this.#refuse(`unknown node type ${String(node.type)}`, `use ${NODE_TYPES}`, placeOf(node, "type"))
    }
  }

  /** A time is rounded up to whole ticks, since the format's own engine waits until it has passed. */
  #timed(node: Data, seconds: unknown, make: (ticks: number) => object): object {
    if (typeof seconds === "number" && seconds >= 0) return make(Math.ceil(seconds * 60 - 1e-6))
    const message = `a ${String(node.type)}'s \`seconds\` must be a number >= 0`
    return this.#refuse(message, "fix the number", placeOf(node, "seconds"))
  }

  #machine(graph: Data, list: unknown[]): object {
    const states = new Map<string, Data>()
    const names = new Map<string | number, Place>()
    for (const state of list) {
      if (!isData(state) || typeof state.name !== "string" || states.has(state.name)) {
        const place = isData(state) ? placeOf(state, "name") : placeOf(graph, "states")
        return this.#refuse("each state of a machine needs a name of its own", "give it another `name`", place)
      }
      const hook = (name: string) => (state[name] ? this.#leaf("actions", state[name], state, name) : undefined)
      const update = hook("onUpdate")
      const made = {
        enter: hook("onEnter"),
        // A machine ignores what an action returns and runs it again.
        do: update && this.#task(state, "repeat", 0, this.#task(state, "succeed", update)),
        exit: hook("onExit"),
        to: listOf(state.transitions).map((transition) => this.#transition(transition, state)),
      }
      states.set(state.name, this.#standingFor(state, made, { enter: "onEnter", exit: "onExit" }))
      names.set(state.name, this.#inGraph(placeOf(state, "name")))
    }
    const byName = Object.fromEntries(states)
    const entry = (name: string | number) => ({ key: names.get(name), value: names.get(name) })
    literals.set(byName, { whole: this.#inGraph(placeOf(graph)), entry })
    const machine = { initial: graph.initial, states: byName }
    return this.#task(graph, "machine", this.#standingFor(graph, machine, { initial: "initial" }))
  }

  #transition(transition: unknown, state: Data): object {
    if (!isData(transition)) {
      return this.#refuse("a transition must be an object", "give it a `to`", placeOf(state, "transitions"))
    }
    const tests = listOf(transition.guard).map((guard): unknown => this.#guard(guard, transition))
    if (transition.condition) tests.unshift(this.#leaf("conditions", transition.condition, transition, "condition"))
    const when = tests.length > 1 ? this.#at(placeOf(transition), () => call("call", "and", tests)) : tests[0]
    const made = { state: transition.to ?? "", on: transition.trigger || undefined, when }
    return this.#standingFor(transition, made, { state: "to", on: "trigger", when: "condition" })
  }

  #guard(guard: unknown, transition: Data): object {
    if (!isData(guard) || typeof guard.key !== "string") {
      return this.#refuse("a guard needs a `key`", "name the fact to test", placeOf(transition, "guard"))
    }
    const { key, op, value } = guard
    const declared = isData(this.#facts.declared) ? this.#facts.declared[key] : undefined
    const type = partOf(declared)?.fields.type?.value
    // A name's place follows its read's, as a value's follows its key's, so an unknown fact is shown at that value.
    const place = literals.get(guard)?.entry("key")?.key
    const test = (method: string, ...args: unknown[]) =>
      this.#at(place, () => (this.#facts.reads as Record<string, Methods>)[key]![method]!(...args))

    if (op === "truthy" || op === "falsy") {
      const truthy = op === "truthy"
      if (type === "bool") return test("eq", truthy)
      if (type === "entity") return test(truthy ? "isSome" : "isNone")
      return test(truthy ? "ne" : "eq", 0)
    }
    const method = COMPARISONS.get(String(op))
    if (!method) {
      const help = `use ${[...COMPARISONS.keys()].join(", ")}, truthy or falsy`
      return this.#refuse(`unknown guard operator ${String(op)}`, help, placeOf(guard, "op"))
    }
    if (type === "enum" && (method === "eq" || method === "ne")) return test(method === "eq" ? "is" : "isNot", value)
    if (type === "bool" && method === "ne" && typeof value === "boolean") return test("eq", !value)
    return test(method, value)
  }

  /** The leaf that `reference` names: a name, or an object with `name`, `arg` and `params`. */
  #leaf(kind: "actions" | "conditions", reference: unknown, holder: Data, key = "name"): unknown {
    const { name, arg, params } = isData(reference) ? reference : { name: reference, arg: undefined, params: undefined }
    const noun = kind === "actions" ? "action" : "condition"
    const place = isData(reference) ? placeOf(reference, "name") : placeOf(holder, key)
    if (typeof name !== "string") return this.#refuse(`this ${noun} has no name`, "give it a `name`", place)
    const given = this.#leaves[kind]
    const leaves = isData(given) ? given : {}
    const leaf = Object.hasOwn(leaves, name) ? leaves[name] : undefined
    if (leaf === undefined) {
      const message = `the graph's ${noun} ${name} has no leaf (given: ${Object.keys(leaves).join(", ") || "none"})`
      const at = reachedFrom(placeOf(leaves) ?? this.#site.whole, place)
      return refusal("missing-leaf", message, `add \`${name}\` to \`${kind}\``, at)
    }
    const made = isMaker(leaf) ? leaf(arg, params ?? {}) : leaf
    const part = partOf(made)
    // Many nodes may share an action, so each gets a copy that knows its node.
    return part?.kind === "task" ? handle(new Part("task", part.fields, reachedFrom(part.at, place))) : made
  }

  #task(node: Data, name: string, ...args: unknown[]): object {
    return this.#at(placeOf(node), () => maker("task", name)(...args))
  }

  /** Makes something that is placed in the graph, wherever a leaf function has been since. */
  #at(place: Place, make: () => object): object {
    cursor.place = this.#inGraph(place)
    cursor.argumentCount = 0
    return make()
  }

  /** Places `made` where the graph has `written`, given the graph's own word for some of its keys. */
  #standingFor(written: Data, made: Data, keys: Record<string, string>): Data {
    const entry = (key: string | number) => ({ value: this.#inGraph(placeOf(written, keys[key])) })
    literals.set(made, { whole: this.#inGraph(placeOf(written)), entry })
    return made
  }

  #inGraph(place: Place): Place {
    return reachedFrom(place, this.#site.name)
  }

  #refuse(message: string, help: string, place: Place): object {
    return refusal("invalid-graph", message, help, this.#inGraph(place))
  }
}

function isMaker(leaf: unknown): leaf is (arg: unknown, params: unknown) => unknown {
  return typeof leaf === "function" && !isExpression(leaf)
}

function entriesOf(value: unknown): [string, unknown][] {
  return isData(value) ? Object.entries(value) : []
}

function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !partOf(value)
}

function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value]
}

function placeOf(data: Data, key?: string): Place {
  const literal = literals.get(data)
  return (key === undefined ? undefined : literal?.entry(key)?.value) ?? literal?.whole
}
