// The bar along the bottom: the transport, and a timeline to scrub.

import { activity, colourOf } from "./cast.ts"
import type { Controls } from "./controls.ts"
import { byId, roundStep, surface } from "./dom.ts"
import type { View } from "./source.ts"

const MARK_COLOURS = { cue: "#9aa7b8", edit: "#ffe066", reload: "#69db7c" }
const MARGIN = 8
const TRACK = { top: 14, height: 16 }

export class Timeline {
  private readonly canvas = byId<HTMLCanvasElement>("timeline")
  private readonly tickInput = byId<HTMLInputElement>("tick")
  private view?: View
  /** The selected NPC's move rules so far as its logs have shown them, by the tick that each took over. */
  private spans = new Map<number, { to: number; rule: string | null }>()
  private spansOf = ""
  /** The end of the timeline may come back while it is being dragged, and must not move under the pointer. */
  private heldLast?: number

  constructor(private readonly controls: Controls) {
    const { canvas, tickInput } = this
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return
      canvas.setPointerCapture(event.pointerId)
      this.heldLast = this.view?.status.last
      controls.seek(this.tickAt(event.offsetX))
    })
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) controls.seek(this.tickAt(event.offsetX))
      canvas.title = this.describe(event.offsetX)
    })
    canvas.addEventListener("lostpointercapture", () => {
      this.heldLast = undefined
      this.draw()
    })
    new ResizeObserver(() => this.draw()).observe(canvas)
    tickInput.addEventListener("change", () => {
      controls.seekWritten(tickInput.value)
      tickInput.value = String(this.view?.frame.tick ?? 0)
      tickInput.blur()
    })
    byId("play").addEventListener("click", () => controls.play(!controls.isPlaying))
    byId("back").addEventListener("click", () => controls.step(-1))
    byId("forward").addEventListener("click", () => controls.step(1))
    byId("start").addEventListener("click", () => controls.seek(0))
    byId("speed").addEventListener("change", () => (controls.speed = Number(byId<HTMLSelectElement>("speed").value)))
  }

  show(view: View) {
    this.view = view
    const { tick, gameTick } = view.frame
    if (document.activeElement !== this.tickInput) this.tickInput.value = String(tick)
    byId("seconds").textContent = `${(tick / 60).toFixed(2)} s${gameTick === null ? "" : ` · game tick ${gameTick}`}`
    byId("play").ariaPressed = String(this.controls.isPlaying)

    const subject = `${view.detail?.state.id ?? this.controls.selected} ${view.status.revision}`
    if (subject !== this.spansOf) [this.spans, this.spansOf] = [new Map(), subject]
    const moves = view.detail?.log.filter((entry) => entry.slot === "move") ?? []
    for (const [index, { tick: from, rule: name, labels }] of moves.entries()) {
      const [rule = null] = activity([name ?? "otherwise", ...labels])
      this.spans.set(from, { to: Math.max(moves[index + 1]?.tick ?? tick + 1, this.spans.get(from)?.to ?? 0), rule })
    }
    this.draw()
  }

  private range(): { first: number; last: number } {
    return { first: this.view?.status.first ?? 0, last: this.heldLast ?? this.view?.status.last ?? 0 }
  }

  private left(tick: number): number {
    const { first, last } = this.range()
    return MARGIN + ((tick - first) / Math.max(last - first, 1)) * (this.canvas.clientWidth - 2 * MARGIN)
  }

  private tickAt(left: number): number {
    const { first, last } = this.range()
    const share = (left - MARGIN) / (this.canvas.clientWidth - 2 * MARGIN)
    return Math.round(first + Math.min(1, Math.max(0, share)) * (last - first))
  }

  private describe(left: number): string {
    const tick = this.tickAt(left)
    const rule = [...this.spans].find(([from, { to }]) => from <= tick && tick < to)?.[1].rule
    const marks = this.view?.status.marks.filter((mark) => Math.abs(this.left(mark.tick) - left) < 6) ?? []
    return [
      `tick ${tick}${rule ? `: ${rule}` : ""}`,
      ...marks.slice(0, 8).map((mark) => `${mark.tick}: ${mark.text}`),
    ].join("\n")
  }

  private draw() {
    if (!this.view) return
    const { frame, code } = this.view
    const status = { ...this.view.status, ...this.range() }
    const context = surface(this.canvas)
    const span = (from: number, to: number, colour: string) => {
      context.fillStyle = colour
      context.fillRect(
        this.left(from),
        TRACK.top,
        Math.max(1, this.left(Math.min(to, status.last)) - this.left(from)),
        TRACK.height,
      )
    }
    span(status.first, status.last, "#232a36")
    span(status.first, frame.tick, "#334054")
    for (const [from, { to, rule }] of this.spans) span(from, to, colourOf(code, rule))

    Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "top", fillStyle: "#8793a5" })
    const step = Math.max(
      1,
      roundStep((Math.max(status.last - status.first, 1) * 80) / Math.max(this.canvas.clientWidth, 1)),
    )
    for (let tick = Math.ceil(status.first / step) * step; tick <= status.last; tick += step) {
      context.fillRect(Math.round(this.left(tick)), TRACK.top + TRACK.height, 1, 6)
      if (this.left(tick) < this.canvas.clientWidth - 45)
        context.fillText(String(tick), this.left(tick) + 4, TRACK.top + TRACK.height + 4)
    }
    for (const mark of status.marks) {
      context.fillStyle = MARK_COLOURS[mark.kind]
      context.fill(new Path2D(`M${this.left(mark.tick)} ${TRACK.top - 2} l-4 -7 h8 z`))
    }
    context.fillStyle = "#ffffff"
    context.fillRect(this.left(frame.tick) - 1, TRACK.top - 6, 2, TRACK.height + 12)
  }
}
