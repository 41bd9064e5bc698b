// The page's address, such as `#tick=120&npc=guard`, which follows what is shown and can be opened again.

import type { Controls } from "./controls.ts"

/** Browsers limit how often the address may change. */
const MILLISECONDS_APART = 400

export class Address {
  private timer?: number

  constructor(private readonly controls: Controls) {
    addEventListener("hashchange", () => this.open())
    this.open()
  }

  /** Brings the address up to date soon, even if the view goes on changing. */
  show() {
    this.timer ??= setTimeout(() => {
      this.timer = undefined
      const { view, name } = this.controls
      const address = new URLSearchParams({ tick: String(view?.frame.tick ?? 0), ...(name !== null && { npc: name }) })
      history.replaceState(null, "", `#${address}`)
    }, MILLISECONDS_APART)
  }

  private open() {
    clearTimeout(this.timer)
    this.timer = undefined
    const address = new URLSearchParams(location.hash.slice(1))
    this.controls.seekWritten(address.get("tick") ?? "0")
    this.controls.selectNamed(address.get("npc"))
  }
}
