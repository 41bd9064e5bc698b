// Which tick and NPC are wanted, and the loop that fetches them. One request is in flight at a time.

import type { Source, View } from "./source.ts"
import type { Cue, Order } from "./wire.ts"

const TICKS_PER_MILLISECOND = 60 / 1000
const NEWS_MILLISECONDS = 300

export class Controls {
  readonly isLive: boolean
  selected: number | null = null
  isPlaying = false
  speed = 1
  view?: View
  /** Not whole while playing. */
  private tick = 0
  private orders: Order[] = []
  private isStale = true
  private isLost = false

  constructor(private readonly source: Source) {
    this.isLive = source.isLive
  }

  seek(tick: number) {
    const { first = 0, last = Infinity } = this.view?.status ?? {}
    this.tick = Math.max(first, this.isLive ? tick : Math.min(tick, last))
    this.play(false)
  }

  step(ticks: number) {
    this.seek(this.source.step(Math.floor(this.tick), ticks))
  }

  play(isOn: boolean) {
    const status = this.view?.status
    if (isOn && status && !this.isLive && this.tick >= status.last) this.tick = status.first
    this.isPlaying = isOn
    this.isStale = true
  }

  select(number: number | null) {
    this.selected = number
    this.isStale = true
  }

  /** Makes something happen on the tick that is shown. */
  cue(cue: Cue) {
    this.order({ cue })
  }

  order(order: Order) {
    if (!this.isLive) return
    this.orders.push(order)
    this.isStale = true
  }

  async run(show: (view: View) => void, showLost: (reason: string | null) => void): Promise<never> {
    let [before, asked] = [performance.now(), 0]
    for (;;) {
      const now = await new Promise(requestAnimationFrame)
      // A scene too heavy to keep up with plays slowly, rather than in ever longer leaps.
      if (this.isPlaying) this.advance(Math.min(Math.max(now - before, 0), 100))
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
        this.isPlaying = false
        showLost(error instanceof Error ? error.message : String(error))
      }
    }
  }

  private advance(milliseconds: number) {
    const shown = Math.floor(this.tick)
    this.tick += milliseconds * TICKS_PER_MILLISECOND * this.speed
    if (Math.floor(this.tick) !== shown) this.isStale = true
    if (!this.isLive && this.view && this.tick >= this.view.status.last) this.seek(this.tick)
  }

  private async fetch(): Promise<View> {
    const tick = Math.floor(this.tick)
    this.isStale = false
    const view = (this.view = await this.source.view(tick, this.selected, this.orders.splice(0)))
    if (this.isLive && view.frame.tick < tick) {
      if (this.isPlaying) this.tick = view.frame.tick
      this.isStale = true
    }
    return view
  }
}
