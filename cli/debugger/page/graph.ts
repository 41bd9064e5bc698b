// A task drawn as a graph: children branch to the right, and a machine's transitions arch between its states.

import { rounded, svg } from "./dom.ts"
import type { Entrance } from "./entrances.ts"
import type { Task, Way, Why } from "./wire.ts"

const ROW = 28
const HEIGHT = 22
const INDENT = 22
/** The width of a character of the graph's monospaced font. */
const CHARACTER = 6.9
const LONGEST = 46

interface Box {
  task: Task
  left: number
  middle: number
  width: number
  name: string
  note: string
}

export const descendants = (task: Task): Task[] => [task, ...task.children.flatMap(descendants)]

/** The tasks of every slot, with all that are inside them. */
export const tasksOf = (why: Why | null | undefined): Task[] =>
  why?.slots.flatMap(({ task }) => (task ? descendants(task) : [])) ?? []

/** Idle branches are folded away, unless their paths from the root are among those `unfolded`. */
export function graph(
  root: Task,
  unfolded: Set<string>,
  entrances: Entrance[],
  choose: (task: Task, idlePath: string | null) => void,
): SVGSVGElement {
  const [edges, nodes]: [SVGElement[], SVGElement[]] = [[], []]
  let [rows, right] = [0, 0]
  const isOpened = (path: string) => [...unfolded].some((opened) => path.startsWith(opened))

  const place = (whole: Task, left: number, path: string): Box => {
    const isFolded = whole.status === "idle" && whole.children.length > 0 && whole !== root && !isOpened(path)
    const task = isFolded ? { ...whole, children: [] } : whole
    const box = measure(task, left, ROW * rows++ + ROW / 2, isFolded)
    right = Math.max(right, left + box.width)
    nodes.push(node(box, () => choose(task, whole.status === "idle" ? path : null)))
    const arches = task.children
      .flatMap((state, from) =>
        state.transitions.flatMap((way) =>
          destinations(task.children, state, way).map((to) => ({ from, to: task.children.indexOf(to), way })),
        ),
      )
      .filter(({ from, to }) => to !== from)
    // A machine's states are joined by their transitions, which need room, in place of branches.
    const room = arches.length ? 16 + 8 * Math.min(arches.length, 8) : INDENT
    const children = task.children.map((child, index) => place(child, left + room, `${path}${index}/`))
    for (const child of arches.length ? [] : children) {
      const d = `M${left + 10} ${box.middle + HEIGHT / 2} V${child.middle - 5} q0 5 5 5 H${child.left}`
      edges[child.task.status === "running" ? "push" : "unshift"](
        svg("path", { class: `branch ${child.task.status}`, d }),
      )
    }
    arches.sort((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to))
    for (const [lane, { from, to, way }] of arches.entries()) {
      const [start, end] = [children[from]!, children[to]!]
      const hasFired = entrances.some(
        (it) => it.from === start.task.label && it.state === end.task.label && it.way.text === way.text,
      )
      edges[hasFired ? "push" : "unshift"](arch(start, end, lane % 8, way, hasFired))
    }
    return box
  }
  place(root, 2, "/")
  return svg("svg", { class: "graph", width: right + 4, height: ROW * rows }, edges, nodes)
}

/** The states that a transition may lead to. A pop leads back to any that pushed a state from which this one follows. */
function destinations(states: Task[], from: Task, { to, text }: Way): Task[] {
  if (to !== null || !text.startsWith("pop")) return states.filter(({ label }) => to !== null && label === to)
  const isPush = (way: Way) => way.text.startsWith("push")
  const before = new Set([from.label])
  // A set's iterator also visits what is added meanwhile.
  for (const label of before)
    for (const state of states)
      if (state.transitions.some((way) => way.to === label && !isPush(way))) before.add(state.label)
  return states.filter((state) => state.transitions.some((way) => isPush(way) && before.has(way.to)))
}

function measure(task: Task, left: number, middle: number, isFolded: boolean): Box {
  const clip = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text)
  const name = clip(task.label ?? task.kind, LONGEST)
  const what =
    task.score !== null
      ? `score ${rounded(task.score)}`
      : name === task.kind || ["state", "action", "choice", "goal"].includes(task.kind)
        ? task.text
        : `${task.kind} ${task.text}`.trim()
  const note = `${clip(what, Math.max(12, LONGEST - name.length))}${isFolded ? " [+]" : ""}`.trim()
  return { task, left, middle, name, note, width: 18 + CHARACTER * (name.length + (note ? note.length + 1 : 0)) }
}

function node({ task, left, middle, width, name, note }: Box, click: () => void): SVGElement {
  const transitions = task.transitions.map(({ to, text }) => (to === null ? text : `→ ${to}: ${text}`))
  const title = [
    `${task.kind} ${task.text}: ${task.status}`,
    ...task.clauses.map((clause) => clause.text),
    ...transitions,
  ]
  return svg(
    "g",
    { class: `task ${task.status}`, click },
    svg("title", {}, title.join("\n")),
    svg("rect", { x: left, y: middle - HEIGHT / 2, width, height: HEIGHT, rx: task.kind === "state" ? HEIGHT / 2 : 4 }),
    svg("text", { x: left + 9, y: middle + 4 }, name, note && svg("tspan", { dx: CHARACTER }, note)),
  )
}

function arch(from: Box, to: Box, lane: number, { text, to: target }: Way, hasFired: boolean): SVGElement {
  const sign = Math.sign(to.middle - from.middle)
  const [start, end, outer] = [from.middle + 4 * sign, to.middle - 4 * sign, from.left - 14 - 8 * lane]
  const curve = `M${from.left} ${start} H${outer + 5} q-5 0 -5 ${5 * sign} V${end - 5 * sign} q0 ${5 * sign} 5 ${5 * sign} H${to.left}`
  const title = svg("title", {}, `${from.name} → ${to.name}: ${text}`)
  return svg(
    "path",
    {
      class: `arch ${hasFired ? "fired" : from.task.status}${target === null ? " pop" : ""}`,
      d: `${curve} m-5 -3 l5 3 l-5 3`,
    },
    title,
  )
}
