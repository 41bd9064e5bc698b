// A tree on the board. It grows to the right, and a node's children run from the top down.

import { html, svg } from "../dom.ts"
import { type Item, UID } from "./draft.ts"
import { badge, typeOf } from "./palette.ts"

const ROW = 35
const HEIGHT = 27
const GAP = 34
const MARGIN = 22

export interface Drawing {
  width: number
  height: number
  parts: Element[]
}

export function drawTree(root: Item): Drawing {
  const [nodes, wires]: [HTMLElement[], SVGElement[]] = [[], []]
  let [rows, right] = [0, 0]
  /** Gives the height of the node's middle. */
  const draw = (node: Item, left: number, width: number): number => {
    const children = node.children ?? []
    const childWidth = Math.max(...children.map(widthOf))
    const middles = children.map((child) => draw(child, left + width + GAP, childWidth))
    const middle = children.length ? (middles[0]! + middles.at(-1)!) / 2 : MARGIN + HEIGHT / 2 + ROW * rows++
    for (const [index, child] of children.entries()) {
      const d = `M${left + width} ${middle} c${GAP / 2} 0 ${GAP / 2} ${middles[index]! - middle} ${GAP} ${middles[index]! - middle}`
      wires.push(svg("path", { class: "wire", "data-of": child[UID], d }))
    }
    const [title, note] = caption(node)
    const style = `left: ${left}px; top: ${middle - HEIGHT / 2}px; width: ${width}px; height: ${HEIGHT}px`
    nodes.push(
      html(
        "div",
        { class: "item node", "data-uid": node[UID], style },
        badge(typeOf(node)),
        html("b", {}, title),
        note && html("span", { class: "dim" }, note),
      ),
    )
    right = Math.max(right, left + width)
    return middle
  }
  draw(root, MARGIN, widthOf(root))
  return { width: right + MARGIN, height: ROW * rows + 2 * MARGIN, parts: [svg("svg", {}, wires), ...nodes] }
}

function caption(node: Item): [string, string] {
  const { type, name, named, arg, seconds, count } = node
  const isLeaf = type === "action" || type === "condition"
  const title = String(isLeaf ? (name ?? "unnamed") : (named ?? typeOf(node).title))
  const notes = [
    named !== undefined && (isLeaf ? named !== title && `“${String(named)}”` : String(type)),
    arg !== undefined && String(arg),
    ["wait", "cooldown", "timeout"].includes(String(type)) && `${String(seconds ?? 0)} s`,
    type === "repeater" && (count ? `${String(count)} times` : "for ever"),
    type === "parallel" && (node.policy === "one" ? "until one" : "until all"),
    type === "sequence" && node.remember === true && "remembers",
    type === "condition" && node.once === true && "once",
  ]
  return [title, notes.filter(Boolean).join(" · ")]
}

const ruler = document.createElement("canvas").getContext("2d")!
ruler.font = "600 13px system-ui, sans-serif"

function widthOf(node: Item): number {
  const [title, note] = caption(node)
  return Math.min(290, 48 + ruler.measureText(title).width + (note ? 6 + 0.85 * ruler.measureText(note).width : 0))
}
