const TICKS_PER_SECOND = 60

/** Turns frame times into a number of ticks to run, and a factor for drawing between two of them. */
export class FixedStep {
  #owed = 0
  readonly #maxTicks: number

  /** It runs at most `maxTicks` in a frame and drops the rest, so that one slow frame does not cause a slower one. */
  constructor(maxTicks: number = 8) {
    if (!(maxTicks >= 1)) throw new Error(`FixedStep: expected a number of ticks from 1 up, got ${maxTicks}`)
    this.#maxTicks = maxTicks
  }

  /** Adds a frame's time, and says how many ticks to run now. */
  advance(seconds: number): number {
    if (!Number.isFinite(seconds) || seconds < 0) throw new Error(`advance: expected seconds from 0 up, got ${seconds}`)
    const owed = this.#owed + seconds * TICKS_PER_SECOND
    this.#owed = owed % 1
    return Math.floor(Math.min(owed, this.#maxTicks))
  }

  /** How far the present is from the pose before the last tick (0) to the pose after it (1). */
  get alpha(): number {
    return this.#owed
  }
}
