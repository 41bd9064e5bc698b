// What can be added to a graph: the kinds of node, and the names that its behaviour gives.

import { html } from "../dom.ts"
import type { Palette } from "../wire.ts"

type Family = "flow" | "decorator" | "condition" | "action" | "state" | "fact"

export interface NodeType {
  title: string
  family: Family
  sign: string
  help: string
  /** How many children it can have. */
  room: number
  defaults?: object
}

const flow = (title: string, sign: string, help: string): NodeType => ({
  title,
  family: "flow",
  sign,
  help,
  room: Infinity,
})
const decorator = (title: string, sign: string, help: string, defaults?: object): NodeType => ({
  title,
  family: "decorator",
  sign,
  help,
  room: 1,
  defaults,
})

export const NODE_TYPES = new Map<unknown, NodeType>([
  ["selector", flow("Selector", "?", "Tries its children from the top, until one does not fail.")],
  ["sequence", flow("Sequence", "→", "Runs its children from the top, as long as each succeeds.")],
  ["parallel", flow("Parallel", "⇉", "Runs all its children at once.")],
  ["inverter", decorator("Inverter", "!", "Succeeds when its child fails, and fails when it succeeds.")],
  ["succeeder", decorator("Succeeder", "✓", "Succeeds however its child ends.")],
  ["repeater", decorator("Repeater", "↻", "Runs its child again and again.")],
  ["cooldown", decorator("Cooldown", "◔", "Fails for a while after its child has run.", { seconds: 5 })],
  ["timeout", decorator("Timeout", "⊘", "Stops its child, and fails, if that takes too long.", { seconds: 5 })],
  [
    "wait",
    {
      title: "Wait",
      family: "action",
      sign: "…",
      help: "Runs for a while, and succeeds.",
      room: 0,
      defaults: { seconds: 1 },
    },
  ],
  [
    "condition",
    { title: "Condition", family: "condition", sign: "if", help: "Succeeds if it is true, and fails if not.", room: 0 },
  ],
  ["action", { title: "Action", family: "action", sign: "do", help: "Does something, at once or over time.", room: 0 }],
])

export function typeOf({ type }: Record<string, unknown>): NodeType {
  return NODE_TYPES.get(type) ?? { ...flow(String(type), "×", "npcc has no node of this type."), family: "fact" }
}

/** Something in the palette. In a tree it is a node with these `fields`. */
export interface Piece {
  group: string
  label: string
  family: Family
  sign: string
  help: string
  fields: Record<string, unknown>
}

export function piecesOf({ conditions, actions, facts }: Palette, isTree: boolean): Piece[] {
  const leaves = (type: string, group: string, names: { name: string }[], help: string): Piece[] =>
    names.map(({ name }) => ({ ...typeOf({ type }), group, label: name, help, fields: { type, name } }))
  if (isTree) {
    const node = (type: unknown, group: string): Piece => {
      const kind = typeOf({ type })
      return { ...kind, group, label: kind.title, fields: { type, ...kind.defaults } }
    }
    const ofFamily = (family: Family) =>
      [...NODE_TYPES].filter(([, kind]) => kind.family === family).map(([type]) => type)
    return [
      ...ofFamily("flow").map((type) => node(type, "Branches")),
      ...leaves("condition", "Conditions", conditions, typeOf({ type: "condition" }).help),
      ...leaves("action", "Actions", actions, typeOf({ type: "action" }).help),
      node("wait", "Actions"),
      ...ofFamily("decorator").map((type) => node(type, "Decorators")),
    ]
  }
  const guard = (fact: Palette["facts"][number]): Piece => ({
    group: "Facts",
    label: fact.name,
    family: "fact",
    sign: "=",
    help: "Drop it on a transition, to test this fact there.",
    fields: guardOn(fact),
  })
  return [
    { group: "States", label: "State", family: "state", sign: "○", help: "Drag it onto the board.", fields: {} },
    ...leaves("action", "Actions", actions, "Drop it on a state, to make it what the state does."),
    ...leaves("condition", "Conditions", conditions, "Drop it on a transition, to make that wait for it."),
    ...testable(facts).map(guard),
  ]
}

export const testable = (facts: Palette["facts"]) => facts.filter(({ type }) => type !== "point")

/** A guard that is sound for the fact's type. */
export function guardOn({ name: key, type, values }: Palette["facts"][number]): Record<string, unknown> {
  if (type === "bool" || type === "entity") return { key, op: "truthy" }
  return type === "enum" ? { key, op: "==", value: values?.[0] } : { key, op: ">", value: 0 }
}

export const badge = ({ family, sign }: { family: Family; sign: string }) =>
  html("span", { class: `sign ${family}`, "aria-hidden": "true" }, sign)
