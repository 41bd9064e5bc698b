// Tells a drag from a click, and carries a label along with the pointer.

import { html } from "../dom.ts"

/** Pixels that the pointer may stray during a click, and from the board's edge at which the board scrolls. */
const SLACK = 4
const EDGE = 24

export interface Drag {
  /** What the pointer carries, if anything. */
  label?: string
  /** Shows what a drop here would do, and gives the way to do it. */
  over(event: PointerEvent): (() => void) | undefined
  /** Takes away what `over` showed. */
  leave?(): void
  click?(): void
  cancel?(): void
}

export function startDrag(press: PointerEvent, board: HTMLElement, drag: Drag) {
  if (press.button !== 0) return
  const ghost = html("div", { id: "ghost" }, drag.label)
  const listening = new AbortController()
  const { signal } = listening
  let [hasMoved, drop]: [boolean, (() => void) | undefined] = [false, undefined]
  const end = (then: (() => void) | undefined) => {
    listening.abort()
    ghost.remove()
    drag.leave?.()
    then?.()
  }
  const move = (event: PointerEvent) => {
    const { clientX: x, clientY: y } = event
    hasMoved ||= Math.hypot(x - press.clientX, y - press.clientY) > SLACK
    if (!hasMoved) return
    const { left, right, top, bottom } = board.getBoundingClientRect()
    const push = (at: number, least: number, most: number) => (at > most - EDGE ? 12 : at < least + EDGE ? -12 : 0)
    if (x > left && x < right) board.scrollBy(push(x, left, right), push(y, top, bottom))
    drag.leave?.()
    drop = drag.over(event)
    if (drag.label !== undefined) document.body.append(ghost)
    ghost.style.translate = `${x + 12}px ${y + 10}px`
    ghost.classList.toggle("refused", !drop)
  }
  const escape = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return
    event.stopPropagation()
    end(hasMoved ? drag.cancel : undefined)
  }
  addEventListener("pointermove", move, { signal })
  addEventListener("pointerup", () => end(hasMoved ? drop : drag.click), { signal })
  addEventListener("pointercancel", () => end(undefined), { signal })
  addEventListener("keydown", escape, { signal, capture: true })
}
