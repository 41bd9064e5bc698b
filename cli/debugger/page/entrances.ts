// Why each running state of a machine was entered. That was on an earlier tick, which has to be looked up.

import { tasksOf } from "./graph.ts"
import type { Source, View } from "./source.ts"
import type { Detail, Task, Way } from "./wire.ts"

export interface Entrance {
  state: string
  from: string
  tick: number
  way: Way
}

const MAX_REMEMBERED = 32

export class Entrances {
  private readonly past = new Map<string, Detail | null>()

  constructor(private readonly source: Source) {}

  async of({ detail, frame, status }: View, selected: number | null): Promise<Entrance[]> {
    if (!detail || selected === null) return []
    const found: (Entrance | undefined)[] = []
    for (const { label } of statesOf(detail).filter((state) => state.status === "running")) {
      const tick = enteredOn(detail, label!)
      const now = entrance(detail, label!, frame.tick)
      const key = `${status.revision} ${selected} ${tick}`
      if (!now && tick !== undefined && !this.past.has(key)) {
        if (this.past.size >= MAX_REMEMBERED) this.past.clear()
        this.past.set(key, await this.source.peek(tick, selected))
      }
      found.push(now ?? entrance(this.past.get(key), label!, tick ?? 0))
    }
    return found.filter((entrance) => entrance !== undefined)
  }
}

const statesOf = (detail: Detail) => tasksOf(detail.why).filter((task) => task.kind === "state")

/** The first of the latest decisions that all pass through the state. */
function enteredOn({ log }: Detail, state: string): number | undefined {
  const moves = log.filter((entry) => entry.slot === "move")
  const isElsewhere = ({ rule, labels }: Detail["log"][number]) =>
    rule !== moves.at(-1)?.rule || !labels.includes(state)
  return moves[moves.findLastIndex(isElsewhere) + 1]?.tick
}

/** The transition that led to `state` on the tick of `detail`, if one did. */
function entrance(detail: Detail | null | undefined, state: string, tick: number): Entrance | undefined {
  const runsIt = (machine: Task) =>
    machine.children.some(({ label, status }) => label === state && status === "running")
  const machine = tasksOf(detail?.why).find((task) => task.kind === "machine" && runsIt(task))
  const ways = machine?.children.flatMap(({ label, transitions }) => transitions.map((way) => ({ from: label!, way })))
  const fired = ways?.find(({ way }) => way.taken)
  return fired && { state, tick, ...fired }
}
