// A machine on the board: states where they were put, and a labelled arrow for each transition.

import { html, svg } from "../dom.ts"
import { type Graph, isObject, type Item, UID } from "./draft.ts"
import type { Drawing } from "./tree.ts"

export const STATE = { width: 140, height: 48 }
/** Room above and beside the states, for arrows that bow outward. */
export const MARGIN = 70

type Spot = { x: number; y: number }

/** Each state's top left corner. Those that the file does not place stand in a ring, where no arrow crosses a state. */
function spotsOf({ states = [] }: Graph): Spot[] {
  const [across, down] = [150 + 30 * states.length, states.length > 2 ? 70 + 35 * states.length : 0]
  const first = states.length > 2 ? Math.PI / 2 - Math.PI / states.length : 0
  const angles = states.map((_, index) => first + (2 * Math.PI * index) / states.length)
  const [leftmost, highest] = [Math.max(...angles.map(Math.cos)), Math.max(...angles.map(Math.sin))]
  const snap = (at: number) => MARGIN + Math.round(at / 10) * 10
  return states.map(({ x, y }, index) => {
    if (typeof x === "number" && typeof y === "number") return { x, y }
    return {
      x: snap(across * (leftmost - Math.cos(angles[index]!))),
      y: snap(down * (highest - Math.sin(angles[index]!))),
    }
  })
}

/** Writes down where the states are, so that the ring does not turn when one is added or moved. */
export function pinStates(graph: Graph) {
  for (const [index, spot] of spotsOf(graph).entries()) Object.assign(graph.states![index]!, spot)
}

/** Where the board's top left corner is among the states, which another editor may have put at negative places. */
export function originOf(graph: Graph): Spot {
  const least = (axis: "x" | "y") => Math.min(0, ...spotsOf(graph).map((spot) => spot[axis] - MARGIN))
  return { x: least("x"), y: least("y") }
}

export function drawMachine(graph: Graph): Drawing {
  const [states, origin] = [graph.states ?? [], originOf(graph)]
  const middles = spotsOf(graph).map(({ x, y }) => ({
    x: x - origin.x + STATE.width / 2,
    y: y - origin.y + STATE.height / 2,
  }))
  const [wires, labels]: [SVGElement[], HTMLElement[]] = [[], []]
  const boxes = states.map((state, index) => {
    const [from, transitions] = [middles[index]!, state.transitions ?? []]
    for (const [order, transition] of transitions.entries()) {
      const target = states.findIndex(({ name }) => name === transition.to)
      const lane = transitions.slice(0, order).filter(({ to }) => to === transition.to).length
      const { d, label } = target < 0 || target === index ? loop(from, lane) : arrow(from, middles[target]!, lane)
      wires.push(svg("path", { class: "wire", "data-of": transition[UID], d }))
      const text = describe(transition)
      labels.push(
        html(
          "div",
          { class: "item transition", "data-uid": transition[UID], style: `left: ${label.x}px; top: ${label.y}px` },
          transitions.length > 1 && html("span", { class: "order" }, String(order + 1)),
          html("span", { class: text ? "" : "dim" }, text || "always"),
        ),
      )
    }
    const style = `left: ${from.x - STATE.width / 2}px; top: ${from.y - STATE.height / 2}px; width: ${STATE.width}px; height: ${STATE.height}px`
    return html(
      "div",
      { class: "item state", "data-uid": state[UID], style },
      graph.initial === state.name && html("span", { class: "start" }, "start"),
      html("b", {}, String(state.name)),
      html("span", { class: "dim" }, leafText(state.onUpdate) || "idles"),
      html("span", { class: "port", title: "Drag to another state to add a transition" }),
    )
  })
  const [width, height] = [
    Math.max(...middles.map(({ x }) => x)) + STATE.width,
    Math.max(...middles.map(({ y }) => y)) + MARGIN,
  ]
  return { width, height, parts: [svg("svg", {}, wires), ...boxes, ...labels] }
}

/** A curve that bows to its left, so that the way back has room. Labels are wide, so an upright one bows more. */
function arrow(from: Spot, to: Spot, lane: number): { d: string; label: Spot } {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1
  const side = { x: (to.y - from.y) / length, y: (from.x - to.x) / length }
  const bow = (20 + 48 * side.x ** 2) * (1 + 1.6 * lane)
  const bend = { x: (from.x + to.x) / 2 + 2 * bow * side.x, y: (from.y + to.y) / 2 + 2 * bow * side.y }
  const [start, end] = [rim(from, bend), rim(to, bend)]
  const label = { x: (start.x + end.x + 2 * bend.x) / 4, y: (start.y + end.y + 2 * bend.y) / 4 }
  return { d: `M${start.x} ${start.y} Q${bend.x} ${bend.y} ${end.x} ${end.y} ${head(end, bend)}`, label }
}

function loop({ x, y }: Spot, lane: number): { d: string; label: Spot } {
  const [bottom, reach] = [y + STATE.height / 2 + 2, 50 + 36 * lane]
  const [end, bend] = [
    { x: x - 26, y: bottom },
    { x: x - 60, y: bottom + reach },
  ]
  const d = `M${x + 26} ${bottom} C${x + 60} ${bend.y} ${bend.x} ${bend.y} ${end.x} ${end.y} ${head(end, bend)}`
  return { d, label: { x, y: bottom + 0.75 * reach } }
}

/** Where a line from the middle of a state leaves its box. */
function rim(middle: Spot, toward: Spot): Spot {
  const [dx, dy] = [toward.x - middle.x, toward.y - middle.y]
  const share = Math.min((STATE.width / 2 + 3) / Math.abs(dx), (STATE.height / 2 + 3) / Math.abs(dy), 1)
  return { x: middle.x + dx * share, y: middle.y + dy * share }
}

function head(tip: Spot, from: Spot): string {
  const angle = Math.atan2(from.y - tip.y, from.x - tip.x)
  const barb = (turn: number) => `${tip.x + 10 * Math.cos(angle + turn)} ${tip.y + 10 * Math.sin(angle + turn)}`
  return `M${barb(0.45)} L${tip.x} ${tip.y} L${barb(-0.45)}`
}

function describe({ trigger, condition, guard }: Item): string {
  const guards = [guard]
    .flat()
    .filter(isObject)
    .map(({ key, op, value }) =>
      op === "truthy" ? String(key) : op === "falsy" ? `not ${String(key)}` : [key, op, value].join(" "),
    )
  return [trigger && `on ${String(trigger)}`, leafText(condition), ...guards].filter(Boolean).join(", ")
}

function leafText(leaf: unknown): string {
  return isObject(leaf) ? [leaf.name, leaf.arg].join(" ").trim() : String(leaf ?? "")
}
