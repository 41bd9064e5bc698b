import type { BehaviorOptions } from "./behavior.js"
import { call, tick } from "./module.js"
import { WorldReader } from "./reader.js"
import type { TypeHandle } from "./types/values.js"

/** Plays a recording, from a native game or from this one. It needs no other file. */
export class Replay extends WorldReader {
  #types: readonly TypeHandle[] | undefined
  readonly #known: TypeHandle[] = []

  /** Opens the bytes of a `.npcrec` file, before its first tick. */
  constructor(recording: Uint8Array, options: BehaviorOptions = {}) {
    super(call("Replay", 0, ["new.replay", options.interpret ?? false], recording))
  }

  get types(): readonly TypeHandle[] {
    return (this.#types ??= this.call<string[]>("read", "types").map(
      (name, index) => (this.#known[index] ??= { index, name }),
    ))
  }

  /** The first tick that it has, and the one after its last. */
  get ticks(): { readonly start: number; readonly end: number } {
    return this.call("recording", "ticks")
  }

  /** The ticks among which the play first differed from the game, as it may if another release recorded it. */
  get divergence(): { readonly from: number; readonly to: number; readonly cause: string | null } | undefined {
    return this.call("recording", "divergence")
  }

  /** Plays one tick, and then calls the listeners of its events. */
  tick(): void {
    this.#forget()
    if (tick(this.id, undefined) > 0) this.events.deliver()
  }

  /** Makes a tick the next to play, and calls no listeners. */
  seek(tick: number): void {
    this.#forget()
    this.call("recording", "seek", tick)
  }

  /** The game may have added or reloaded a type. */
  #forget(): void {
    this.#types = undefined
    this.forgetFields()
  }
}
