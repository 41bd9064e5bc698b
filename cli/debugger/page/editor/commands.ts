// The edits that a graph can be given. Each is one step of the draft's history.

import { notify } from "../dom.ts"
import { type Draft, entries, type Entry, type Item, make, twin, UID } from "./draft.ts"
import { pinStates, STATE } from "./machine.ts"
import { type Piece, typeOf } from "./palette.ts"

/** Where something goes, from the item that it is dropped on. */
export type Side = "before" | "after" | "inside" | "around"

const hasRoom = (node: Item) => (node.children?.length ?? 0) < typeOf(node).room

/** Where a node would go that is aimed at one side of `target`, if anywhere. */
export function sideFor(node: Record<string, unknown>, target: Entry, aim: Side): Side | null {
  const isThere = target.siblings?.includes(node as Item)
  const mayJoin = target.parent !== null && (hasRoom(target.parent) || isThere)
  const mayWrap = !(UID in node) && typeOf(node).room > 0
  if (aim !== "inside" && mayJoin) return aim
  return hasRoom(target.item) ? "inside" : mayWrap ? "around" : mayJoin ? "after" : null
}

/** Adds a node to a tree, or moves one that is in it. With no target, it becomes the root. */
export function place(draft: Draft, node: Item, target: Entry | undefined, side: Side) {
  draft.change(() => {
    const old = draft.find(node[UID])
    old?.siblings?.splice(old.siblings.indexOf(node), 1)
    const index = target?.siblings?.indexOf(target.item) ?? 0
    if (side === "around" && target) node.children = [target.item]
    if (target && side === "inside") (target.item.children ??= []).push(node)
    else if (!target?.siblings) draft.graph.root = node
    else target.siblings.splice(index + Number(side === "after"), Number(side === "around"), node)
    return node
  })
}

/** Adds a piece at the selection, as a click in the palette does. */
export function add(draft: Draft, piece: Piece) {
  const target = draft.find()
  if (!draft.isTree) {
    if (piece.family === "state") addState(draft)
    else if (target && fits(piece, target)) attach(draft, piece, target)
    else
      notify(`Select a ${piece.family === "action" ? "state" : "transition"} first, or drag ${piece.label} onto one.`)
    return
  }
  // A branch that is added at a leaf is more often meant as the next step than as a wrapper.
  const at = target ?? entries(draft.graph)[0]
  const side = at
    ? sideFor(piece.fields, at, piece.family === "flow" && !hasRoom(at.item) ? "after" : "inside")
    : "inside"
  if (side) place(draft, make(piece.fields), at, side)
  else notify(`There is no room for ${piece.label} there. Add a selector or a sequence to hold several nodes.`)
}

export function remove(draft: Draft) {
  const entry = draft.find()
  if (!entry) return
  const { item, kind, parent, siblings } = entry
  draft.change(() => {
    const index = siblings?.indexOf(item) ?? 0
    // A decorator's child is its own work, and takes its place.
    const heirs = kind === "node" && typeOf(item).family === "decorator" ? (item.children ?? []).slice(0, 1) : []
    if (siblings) siblings.splice(index, 1, ...heirs)
    else draft.graph.root = heirs[0] ?? null
    if (kind === "state") {
      for (const state of siblings!) state.transitions &&= state.transitions.filter(({ to }) => to !== item.name)
      if (draft.graph.initial === item.name) draft.graph.initial = siblings![0]?.name
    }
    return heirs[0] ?? siblings?.[index] ?? siblings?.[index - 1] ?? parent
  })
}

export const canDuplicate = ({ kind, parent }: Entry) => kind !== "node" || (parent !== null && hasRoom(parent))

export function duplicate(draft: Draft) {
  const entry = draft.find()
  if (!entry || !canDuplicate(entry)) return
  draft.change(() => {
    if (entry.kind === "state") pinStates(draft.graph)
    const item = twin(entry.item)
    if (entry.kind === "state") Object.assign(item, { name: freeName(draft, String(item.name)), ...freeSpot(draft) })
    entry.siblings!.splice(entry.siblings!.indexOf(entry.item) + 1, 0, item)
    return item
  })
}

export const neighbour = ({ item, siblings }: Entry, step: number) => siblings?.[siblings.indexOf(item) + step]

export function reorder(draft: Draft, step: number) {
  const entry = draft.find()
  if (!entry || !neighbour(entry, step)) return
  const { item, siblings } = entry
  const index = siblings!.indexOf(item)
  draft.change(() => {
    if (entry.kind === "state") pinStates(draft.graph)
    siblings!.splice(index + step, 0, ...siblings!.splice(index, 1))
  })
}

/** Puts the selected node under the one above it. */
export function indent(draft: Draft) {
  const entry = draft.find()
  const above = entry?.kind === "node" ? neighbour(entry, -1) : undefined
  if (entry && above && hasRoom(above)) place(draft, entry.item, draft.find(above[UID]), "inside")
}

/** Puts the selected node after its parent. */
export function outdent(draft: Draft) {
  const entry = draft.find()
  const parent = entry?.kind === "node" && entry.parent ? draft.find(entry.parent[UID]) : undefined
  if (entry && parent?.parent && hasRoom(parent.parent)) place(draft, entry.item, parent, "after")
}

export function addState(draft: Draft, spot?: { x: number; y: number }, action?: string) {
  draft.change(() => {
    pinStates(draft.graph)
    const state = make({ name: freeName(draft, action ?? "state"), ...(spot ?? freeSpot(draft)), onUpdate: action })
    if (draft.graph.states!.push(state) === 1) draft.graph.initial = state.name
    return state
  })
}

export const fits = ({ family }: Piece, { kind }: Entry) =>
  family === "action" ? kind === "state" : family !== "state" && kind === "transition"

/** Gives a state its action, or a transition its condition or another guard. */
export function attach(draft: Draft, { family, label, fields }: Piece, { item }: Entry) {
  draft.change(() => {
    if (family === "fact") item.guard = [item.guard ?? [], { ...fields }].flat()
    else item[family === "action" ? "onUpdate" : "condition"] = label
    return item
  })
}

/** Adds a transition, by default to the next state. */
export function connect(draft: Draft, from: Item, to?: Item) {
  const states = draft.graph.states!
  const transition = make({ to: (to ?? states[(states.indexOf(from) + 1) % states.length]!).name })
  draft.change(() => {
    from.transitions = [...(from.transitions ?? []), transition]
    return transition
  })
}

/** Renames a state wherever it is named. */
export function rename({ graph }: Draft, state: Item, name: string) {
  for (const { item, kind } of entries(graph)) if (kind === "transition" && item.to === state.name) item.to = name
  if (graph.initial === state.name) graph.initial = name
  state.name = name
}

function freeName({ graph }: Draft, wanted: string): string {
  let name = wanted
  for (let number = 2; graph.states!.some((state) => state.name === name); number++) name = `${wanted} ${number}`
  return name
}

/** The first place on a wide grid that is clear of every state, with room between for transitions. */
function freeSpot({ graph }: Draft): { x: number; y: number } {
  for (let index = 0; ; index++) {
    const [x, y] = [80 + (index % 2) * (STATE.width + 220), 80 + Math.floor(index / 2) * 170]
    const isNear = (state: Item) =>
      Math.abs(Number(state.x) - x) < STATE.width + 60 && Math.abs(Number(state.y) - y) < 110
    if (!graph.states!.some(isNear)) return { x, y }
  }
}
