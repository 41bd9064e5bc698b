// What the pointer does on the board, and with the palette's pieces.

import { byId, svg } from "../dom.ts"
import { add, addState, attach, connect, fits, place, type Side, sideFor } from "./commands.ts"
import { type Draft, entries, type Entry, type Item, make } from "./draft.ts"
import { type Drag, startDrag } from "./dragging.ts"
import { MARGIN, originOf, pinStates, STATE } from "./machine.ts"
import type { Piece } from "./palette.ts"

const [board, sheet] = [byId("board"), byId("sheet")]
let dragsMade = 0

export function pressPiece(event: PointerEvent, draft: Draft, piece: Piece) {
  const over = (at: PointerEvent) => (draft.isTree ? overTree(at, draft, piece.fields) : overMachine(at, draft, piece))
  const focused = (act: (() => void) | undefined) =>
    act &&
    (() => {
      act()
      board.focus()
    })
  startDrag(event, board, {
    label: piece.label,
    over: (at) => focused(over(at)),
    leave,
    click: focused(() => add(draft, piece)),
  })
}

export function pressBoard(event: PointerEvent, draft: Draft) {
  const { entry, element } = under(event, draft)
  const isOnScrollbar =
    event.target === board && (event.offsetX >= board.clientWidth || event.offsetY >= board.clientHeight)
  if (isOnScrollbar || event.button !== 0) return
  if (!entry || !element) return startDrag(event, board, { over: pan(event), click: () => draft.select(null) })
  const { item, kind } = entry
  const drag: Drag =
    kind === "node"
      ? { label: element.querySelector("b")?.textContent ?? "", over: (at) => overTree(at, draft, item), leave }
      : kind === "transition"
        ? aim(draft, entry.parent!, (to) => draft.change(() => void (item.to = to.name)))
        : (event.target as Element).matches(".port")
          ? aim(draft, item, (to) => connect(draft, item, to))
          : carry(event, draft, item, element)
  draft.select(item)
  startDrag(event, board, drag)
}

/** A node that is dropped on the top or bottom of another goes beside it, and one on the middle inside or around it. */
function overTree(event: PointerEvent, draft: Draft, node: Record<string, unknown>): (() => void) | undefined {
  const all = entries(draft.graph)
  const { entry = all[0], element, isOnBoard } = under(event, draft)
  const moved = all.find(({ item }) => item === node)
  const isWithinItself = moved && `${entry?.pointer}/`.startsWith(`${moved.pointer}/`)
  if (!isOnBoard || isWithinItself || (moved && !element)) return undefined
  const { top = 0, height = Infinity } = element?.getBoundingClientRect() ?? {}
  const share = element ? (event.clientY - top) / height : 0.5
  const side: Side | null = entry
    ? sideFor(node, entry, share < 0.28 ? "before" : share > 0.72 ? "after" : "inside")
    : "inside"
  if (!side) return undefined
  mark(element ?? sheet.querySelector(".item:last-child") ?? board, side)
  return () => place(draft, moved?.item ?? make(node), entry, side)
}

function overMachine(event: PointerEvent, draft: Draft, piece: Piece): (() => void) | undefined {
  const { entry, element, isOnBoard } = under(event, draft)
  if (entry && element && fits(piece, entry)) {
    mark(element, "inside")
    return () => attach(draft, piece, entry)
  }
  if (entry || !isOnBoard || (piece.family !== "state" && piece.family !== "action")) return undefined
  const { x, y } = onSheet(event)
  const spot = cornerAt(draft, x - STATE.width / 2, y - STATE.height / 2)
  return () => addState(draft, spot, piece.family === "action" ? piece.label : undefined)
}

/** Draws a line from a state to the pointer, for a transition to follow. */
function aim(draft: Draft, from: Item, join: (to: Item) => void): Drag {
  const line = svg("path", { class: "wire aiming" })
  const index = draft.graph.states!.indexOf(from)
  const over = (event: PointerEvent) => {
    const [box, { x, y }] = [sheet.querySelectorAll<HTMLElement>(".item.state")[index]!, onSheet(event)]
    line.setAttribute("d", `M${box.offsetLeft + STATE.width / 2} ${box.offsetTop + STATE.height / 2} L${x} ${y}`)
    sheet.querySelector("svg")?.append(line)
    const { entry, element } = under(event, draft)
    if (entry?.kind !== "state" || !element) return undefined
    mark(element, "inside")
    return () => join(entry.item)
  }
  return { over, leave: () => [line.remove(), leave()] }
}

function carry(press: PointerEvent, draft: Draft, state: Item, box: HTMLElement): Drag {
  const [grip, gesture] = [onSheet(press), `drag ${dragsMade++}`]
  const [left, top] = [box.offsetLeft - grip.x, box.offsetTop - grip.y]
  const over = (event: PointerEvent) => {
    const { x, y } = onSheet(event)
    const spot = cornerAt(draft, left + x, top + y)
    draft.change(() => {
      pinStates(draft.graph)
      Object.assign(state, spot)
    }, gesture)
    return undefined
  }
  return { over, cancel: draft.undo }
}

function pan(press: PointerEvent): Drag["over"] {
  const [left, top] = [board.scrollLeft + press.clientX, board.scrollTop + press.clientY]
  return ({ clientX, clientY }) => void board.scrollTo(left - clientX, top - clientY)
}

/** A place for a state, on a fine grid and inside the board's margins. */
function cornerAt(draft: Draft, left: number, top: number): { x: number; y: number } {
  const origin = originOf(draft.graph)
  const snap = (at: number) => Math.max(MARGIN, Math.round(at / 10) * 10)
  return { x: origin.x + snap(left), y: origin.y + snap(top) }
}

function onSheet({ clientX, clientY }: PointerEvent): { x: number; y: number } {
  const [{ left, top }, scale] = [sheet.getBoundingClientRect(), Number(sheet.style.scale || 1)]
  return { x: (clientX - left) / scale, y: (clientY - top) / scale }
}

function under(
  { clientX, clientY }: PointerEvent,
  draft: Draft,
): { entry?: Entry; element?: HTMLElement; isOnBoard: boolean } {
  const hit = document.elementFromPoint(clientX, clientY)
  const element = hit?.closest<HTMLElement>("#sheet .item") ?? undefined
  return { entry: element && draft.find(Number(element.dataset.uid)), element, isOnBoard: board.contains(hit) }
}

function mark(element: Element, side: Side) {
  element.setAttribute("data-drop", side)
}

function leave() {
  for (const element of document.querySelectorAll("[data-drop]")) element.removeAttribute("data-drop")
}
