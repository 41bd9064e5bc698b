// `task.load`: turns a tree or a machine kept as JSON into ordinary tasks.

import { seconds } from "./declarations.js"
import { call, isExpression } from "./expressions.js"
import { argumentPlace, currentSite, cursor, literals, type Place, type Site } from "./places.js"
import { maker } from "./tasks.js"
import { handle, mistake, Part, partOf } from "./written.js"

type Data = Record<string, unknown>
type Methods = Record<string, (...args: unknown[]) => object>

const COMPARISONS = new Map(Object.entries({ "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge" }))
const NODE_TYPES = "sequence, selector, parallel, inverter, succeeder, repeater, wait, action, condition"
const DEEPEST_TREE = 200

/** What a graph's guards need of the type that loads it. */
export interface Facts {
  readonly declared: unknown
  readonly reads: object
}

export function load(graph: unknown, leaves: unknown, facts: Facts): object {
  return new Loader(isData(leaves) ? leaves : {}, facts, currentSite()).graph(graph)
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
    const children = nodes.map((child) => this.#node(child, node, depth + 1))
    const child = () =>
      children.length === 1
        ? children[0]
        : this.#refuse(
            `${String(node.type)} needs exactly one child (got ${children.length})`,
            "put it in `children`",
            placeOf(node, "type"),
          )
    switch (node.type) {
      case "sequence":
        // These trees tick from the root on every frame.
        return this.#task("sequence", children, { restart: true })
      case "selector":
        return this.#task("selector", children)
      case "parallel":
        return this.#task("parallel", children, { policy: node.policy === "one" ? "any" : (node.policy ?? "all") })
      case "inverter":
        return this.#task("invert", child())
      case "succeeder":
        return this.#task("succeed", child())
      case "repeater":
        return this.#task("repeat", node.count ?? 0, this.#task("succeed", child()))
      case "wait":
        return this.#wait(node, children)
      case "action":
        return this.#leaf("actions", node, node) as object
      case "condition":
        return this.#task("check", this.#leaf("conditions", node, node))
      default:
        return this.#refuse(`unknown node type ${String(node.type)}`, `use ${NODE_TYPES}`, placeOf(node, "type"))
    }
  }

  #wait(node: Data, children: object[]): object {
    const length = node.seconds ?? 0
    if (typeof length !== "number" || length < 0) {
      return this.#refuse("a wait's `seconds` must be a number >= 0", "fix the number", placeOf(node, "seconds"))
    }
    const wait = this.#atCall(() => maker("act", "wait")(seconds(length)))
    return children.length > 0 ? this.#task("sequence", [wait, ...children]) : wait
  }

  #machine(graph: Data, list: unknown[]): object {
    const states = new Map<string, Data>()
    for (const state of list) {
      if (!isData(state) || typeof state.name !== "string" || states.has(state.name)) {
        const place = isData(state) ? placeOf(state, "name") : placeOf(graph, "states")
        return this.#refuse("each state of a machine needs a name of its own", "give it another `name`", place)
      }
      const hook = (name: string) => (state[name] ? this.#leaf("actions", state[name], state) : undefined)
      const update = hook("onUpdate")
      states.set(state.name, {
        enter: hook("onEnter"),
        // A machine ignores what an action returns and runs it again.
        do: update && this.#task("repeat", 0, this.#task("succeed", update)),
        exit: hook("onExit"),
        to: listOf(state.transitions).map((transition) => this.#transition(transition, state)),
      })
    }
    return this.#task("machine", { initial: graph.initial, states: Object.fromEntries(states) })
  }

  #transition(transition: unknown, state: Data): object {
    if (!isData(transition)) {
      return this.#refuse("a transition must be an object", "give it a `to`", placeOf(state, "transitions"))
    }
    const tests = listOf(transition.guard).map((guard): unknown => this.#guard(guard, transition))
    if (transition.condition) tests.unshift(this.#leaf("conditions", transition.condition, transition))
    const when = tests.length > 1 ? this.#atCall(() => call("call", "and", tests)) : tests[0]
    const result = { state: transition.to, on: transition.trigger || undefined, when }
    // An unknown target is then reported where the graph names it.
    const whole = placeOf(transition)
    literals.set(result, { whole, entry: (key) => ({ value: key === "state" ? placeOf(transition, "to") : whole }) })
    return result
  }

  #guard(guard: unknown, transition: Data): object {
    if (!isData(guard) || typeof guard.key !== "string") {
      return this.#refuse("a guard needs a `key`", "name the fact to test", placeOf(transition, "guard"))
    }
    const { key, op, value } = guard
    const declared = isData(this.#facts.declared) ? this.#facts.declared[key] : undefined
    const type = partOf(declared)?.fields.type?.value
    const test = (method: string, ...args: unknown[]) =>
      this.#atCall(() => (this.#facts.reads as Record<string, Methods>)[key]![method]!(...args))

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

  /** The leaf that `reference` names: a name, or an object with `name` and `arg`. */
  #leaf(kind: "actions" | "conditions", reference: unknown, holder: Data): unknown {
    const name = isData(reference) ? reference.name : reference
    const noun = kind === "actions" ? "action" : "condition"
    if (typeof name !== "string") return this.#refuse(`this ${noun} has no name`, "give it a `name`", placeOf(holder))
    const given = this.#leaves[kind]
    const leaves = isData(given) ? given : {}
    const leaf = Object.hasOwn(leaves, name) ? leaves[name] : undefined
    if (leaf === undefined) {
      const message = `the graph's ${noun} ${name} has no leaf (given: ${Object.keys(leaves).join(", ") || "none"})`
      return this.#refuse(message, `add \`${name}\` to \`${kind}\``, placeOf(leaves), "missing-leaf")
    }
    if (typeof leaf !== "function" || isExpression(leaf)) return leaf
    return (leaf as (arg: unknown) => unknown)(isData(reference) ? reference.arg : undefined)
  }

  #task(name: string, ...args: unknown[]): object {
    return this.#atCall(() => maker("task", name)(...args))
  }

  /** Makes something that is placed at the call of `task.load`, wherever a leaf function has been since. */
  #atCall(make: () => object): object {
    cursor.place = this.#site.whole
    cursor.argumentCount = 0
    return make()
  }

  #refuse(message: string, help: string, place: Place, code = "invalid-graph"): object {
    const at = place ?? this.#site.whole
    return handle(new Part("data", mistake(code, message, help, at).value, at))
  }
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
