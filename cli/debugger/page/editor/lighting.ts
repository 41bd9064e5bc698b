// Which items of a graph the selected NPC is running. They are matched in the saved graph, by their numbers, so an
// item stays lit wherever the draft has moved it.

import type { Entrance } from "../entrances.ts"
import { tasksOf } from "../graph.ts"
import type { Task, Why } from "../wire.ts"
import { type Graph, type Item, UID } from "./draft.ts"

export function statuses(
  file: string,
  saved: Graph,
  why: Why | null | undefined,
  entrances: Entrance[],
): Map<number, string> {
  const lit = new Map<number, string>()
  const tasks = tasksOf(why)
  const isFromFile = (task: Task) => task.place?.file === file && task.kind !== "state"
  // A behaviour may load one file twice.
  const top = tasks.find((task) => isFromFile(task) && task.status !== "idle")
  const light = (node: Item, task: Task) => {
    lit.set(node[UID], task.status)
    const inner = childrenOf(task, task)
    node.children?.forEach((child, index) => inner[index] && light(child, inner[index]))
  }
  if (top && saved.root) light(saved.root, top)
  for (const state of saved.states ?? []) {
    const task = top?.children.find(({ label }) => label === state.name)
    lit.set(state[UID], task?.status ?? "idle")
    state.transitions?.forEach((transition, index) => {
      const [here, way] = [task?.transitions[index]?.place, entrances.find(({ from }) => from === state.name)?.way]
      if (here && JSON.stringify(here) === JSON.stringify(way?.place)) lit.set(transition[UID], "running")
    })
  }
  return lit
}

/** One node may have become several tasks, which all have its place. */
function childrenOf(node: Task, task: Task): Task[] {
  const isPart = ({ place }: Task) => JSON.stringify(place) === JSON.stringify(node.place)
  return task.children.flatMap((child) => (isPart(child) ? childrenOf(node, child) : [child]))
}
