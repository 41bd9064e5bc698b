// Which tick and NPC are wanted, and the loop that fetches them. One request is in flight at a time.

import { nameOf, numberOf } from "./cast.ts"
import { notify } from "./dom.ts"
import { type Entrance, Entrances } from "./entrances.ts"
import type { Source, View } from "./source.ts"
import type { Cue, Order } from "./wire.ts"

const TICKS_PER_MILLISECOND = 60 / 1000
const NEWS_MILLISECONDS = 300
const LONGEST_FRAME_MILLISECONDS = 100
const FURTHEST_TICK = 2 ** 40

export class Controls {
  readonly isServed: boolean
  /** The selected NPC's id. It is what is kept, since an NPC's number changes when the scene is edited. */
  name: string | null = null
  /** Its number, once it has been spawned. */
  selected: number | null = null
  entrances: Entrance[] = []
  isPlaying = false
  /** It shows each tick of a running game as soon as that is written. */
  isKeepingUp = false
  speed = 1
  view?: View
  /** Not whole while playing. */
  private tick = 0
  private orders: Order[] = []
  private isStale = true
  private isLost = false
  private readonly pastEntrances: Entrances

  constructor(private readonly source: Source) {
    this.isServed = source.isServed
    this.pastEntrances = new Entrances(source)
  }

  /** A live scene can be edited, and played past its end. A replay or a recording cannot. */
  get isLive(): boolean {
    return this.isServed && !this.view?.status.recording
  }

  keepUp() {
    this.isPlaying = this.isKeepingUp = this.isStale = true
  }

  seek(tick: number) {
    const { first = 0, last = Infinity } = this.view?.status ?? {}
    this.tick = Math.max(first, this.isLive ? tick : Math.min(tick, last))
    this.play(false)
  }

  /** Goes to where something happened, which a replay that skips ticks may only have a later tick for. */
  visit(tick: number) {
    const nearest = this.source.firstFrom(tick)
    if (nearest !== tick) notify(`This replay does not hold tick ${tick}, so it shows tick ${nearest}.`)
    this.seek(nearest)
  }

  seekWritten(text: string) {
    const tick = /^\d+$/.test(text.trim()) ? Number(text) : NaN
    if (tick === 0) this.seek(0)
    else if (tick <= FURTHEST_TICK) this.visit(tick)
    else notify(`"${text}" is not a tick. Ticks are whole numbers from 0 to ${FURTHEST_TICK.toLocaleString("en")}.`)
  }

  step(ticks: number) {
    this.seek(this.source.step(Math.floor(this.tick), ticks))
  }

  play(isOn: boolean) {
    const status = this.view?.status
    const hasEnd = !this.isLive && !status?.recording?.isGrowing
    if (isOn && status && hasEnd && this.tick >= status.last) this.tick = status.first
    this.isKeepingUp = false
    this.isPlaying = isOn
    this.isStale = true
  }

  select(number: number | null) {
    this.selected = number
    this.name = number === null || !this.view ? null : nameOf(this.view, number)
    this.isStale = true
  }

  selectNamed(name: string | null) {
    this.name = name
    this.isStale = true
  }

  redraw() {
    this.isStale = true
  }

  /** Makes something happen on the tick that is shown. */
  cue(cue: Cue) {
    if (this.isLive) this.order({ cue })
  }

  order(order: Order) {
    this.orders.push(order)
    this.isStale = true
  }

  async run(show: (view: View) => void, showLost: (reason: string | null) => void): Promise<never> {
    let [before, asked] = [performance.now(), 0]
    for (;;) {
      const now = await new Promise(requestAnimationFrame)
      // A scene too heavy to keep up with plays slowly, rather than in ever longer leaps.
      if (this.isPlaying) this.advance(Math.min(Math.max(now - before, 0), LONGEST_FRAME_MILLISECONDS))
      before = now
      try {
        if (now - asked > NEWS_MILLISECONDS) {
          asked = now
          if ((await this.source.hasNews()) || this.isLost) this.isStale = true
          this.isLost = false
        }
        if (this.isStale && !this.isLost) {
          show(await this.fetch())
          showLost(null)
        }
      } catch (error) {
        this.isLost = true
        this.isPlaying = this.isKeepingUp = false
        showLost(error instanceof Error ? error.message : String(error))
      }
    }
  }

  private advance(milliseconds: number) {
    const shown = Math.floor(this.tick)
    this.tick += milliseconds * TICKS_PER_MILLISECOND * this.speed
    if (Math.floor(this.tick) !== shown || this.isKeepingUp) this.isStale = true
    if (this.isLive || !this.view || this.tick < this.view.status.last) return
    if (this.view.status.recording?.isGrowing) this.keepUp()
    else this.seek(this.tick)
  }

  private async fetch(): Promise<View> {
    const [tick, latest] = [Math.floor(this.tick), this.isKeepingUp]
    this.isStale = false
    let view = await this.source.view(tick, this.selected, this.orders.splice(0), latest)
    const number = this.name === null ? null : numberOf(view, this.name)
    if (number !== this.selected) {
      this.selected = number
      view.status.notices.forEach(notify)
      view = await this.source.view(tick, number, [], latest)
    }
    this.entrances = await this.pastEntrances.of(view, this.selected)
    this.view = view
    view.status.notices.forEach(notify)
    const { first, last, recording } = view.status
    if (recording) this.tick = latest && this.isKeepingUp ? view.frame.tick : Math.min(Math.max(this.tick, first), last)
    // A server may fall short of a distant tick, and then is asked again.
    if (this.isServed && view.frame.tick < (recording ? Math.min(tick, last) : tick)) {
      if (this.isPlaying) this.tick = view.frame.tick
      this.isStale = true
    }
    return view
  }
}
