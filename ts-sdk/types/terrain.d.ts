// Areas, links and doors: how a type treats the ground, and how it gets across.

import type { Task } from "./actions.js"
import type { BoolLike, Entity, Point } from "./expressions.js"

/** How a type treats one kind of area. `false` keeps it out, as a wall would. */
export type Area =
  | false
  | {
      /** What a metre of it counts as when a route is chosen; above 0, and 1 by default. */
      readonly cost?: number
      /** Multiplies the NPC's speed there, after `movement.speed` has capped it; 1 by default. */
      readonly speed?: number
    }

/** How a type gets over one kind of link, or through one kind of shut door. */
export interface Crossing {
  /** An NPC's routes may use this kind only while this holds; always by default. */
  readonly when?: BoolLike
  /** Metres that it adds to a route; 0 by default. */
  readonly cost?: number
  /** Runs at the near end, while the move waits. By default the NPC opens a door, and crosses at its move's speed. */
  readonly do?: Task
}

/** The link or door that a crossing's `do` is about. */
export interface CrossingReads {
  /** The near end. */
  readonly from: Point
  /** The far end. */
  readonly to: Point
  /** The door, or none on a link. */
  readonly door: Entity
}

export {}
