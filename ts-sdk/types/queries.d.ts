// Queries, which choose a point or an entity from many candidates.

import type { BoolLike, NumLike, PointLike } from "./expressions.js"
import type { FindDefinition, FindFilter, FindOptions, ReachableFilter, Trait } from "./things.js"

declare const part: unique symbol

/** Makes a query's candidate points: at most 256. */
export interface QueryGenerator {
  readonly [part]: "generator"
}
/** Drops candidates. */
export interface QueryFilter {
  readonly [part]: "filter"
}
/** A term of a candidate's score. The highest sum wins. */
export interface QueryScore {
  readonly [part]: "score"
}
/** What to measure from: the NPC, the query's `from`, or its `center`. */
export type Anchor = "self" | "target" | "center"

/** A question whose answer is a point. */
export interface QueryDefinition {
  /** Where the candidates are. */
  readonly gen: QueryGenerator
  /** What a candidate must pass. */
  readonly filter?: readonly QueryFilter[]
  /** What makes one better. */
  readonly score?: readonly QueryScore[]
  /** The middle of the candidates; the NPC's position by default. */
  readonly center?: PointLike
  /** What `"target"` means; `sensed.targetPos` by default. */
  readonly from?: PointLike
  /** The yaw in radians that an arc's angles start from; the target's heading by default. */
  readonly facing?: NumLike
  /** Keeps others of the type that use `q.unreserved()` away from the answer. */
  readonly reserve?: {
    /** Metres around the answer. */
    readonly radius: number
    /** Ticks that the reservation lasts. */
    readonly ttl: number
  }
  /** Ticks after which an answer is asked for again; 120 by default. */
  readonly maxAge?: number
  /** Ticks after which a failure is asked again; 30 by default. */
  readonly retry?: number
  /** It is also asked while this holds, so that a `when` can test `.found`. */
  readonly ask?: BoolLike
  /** The most rays spent on one answer; 16 by default. */
  readonly rays?: number
  /** Metres above the viewer at which the rays of `q.hidden` and `q.visible` start; 1.6 by default. */
  readonly eyeHeight?: number
  /** Metres above a candidate that rays end; 1 by default. */
  readonly height?: number
}

/** The parts of a query. Distances are metres along the ground. */
export interface QueryParts {
  /** A whole query, whose answer is the best entity with this trait. */
  find(trait: Trait, options?: FindOptions): FindDefinition
  /** A find's filter: the NPC's cones, light and line of sight would show the candidate. */
  seen(): FindFilter
  /** `count` points on a circle. */
  ring(radius: number, count: number): QueryGenerator
  /** `count` points spread between two radii. */
  around(r0: number, r1: number, count: number): QueryGenerator
  /** A square of points `step` apart, reaching `half` each way. */
  grid(half: number, step: number): QueryGenerator
  /** Points on part of a ring. */
  arc(arc: {
    /** Degrees from `facing` at which it starts. */
    readonly from: number
    /** Degrees from `facing` at which it ends. */
    readonly to: number
    /** The inner radius. */
    readonly r0: number
    /** The outer radius. */
    readonly r1: number
    /** How many points. */
    readonly count: number
    /** Puts half of them on the other side. */
    readonly mirror?: boolean
  }): QueryGenerator
  /** There is room for the NPC to stand. */
  clear(): QueryFilter
  /** The NPC has a route of at most this length. */
  reachable(metres: number): ReachableFilter
  /** It cannot be seen from `of`, the target by default. */
  hidden(of?: Anchor): QueryFilter
  /** It can be seen from `of`, the target by default. */
  visible(of?: Anchor): QueryFilter
  /** It is between `min` and `max` from `of`, the target by default. */
  range(min: number, max: number, of?: Anchor): QueryFilter
  /** No other NPC of the type has reserved it. */
  unreserved(): QueryFilter
  /** Nearer to `of` is better; the NPC itself by default. */
  near(of?: Anchor): QueryScore
  /** Farther from `of` is better; the target by default. */
  far(of?: Anchor): QueryScore
  /** Closer to this distance from `of` is better. */
  dist(of: Anchor, metres: number): QueryScore
  /** A shorter route is better. */
  path(): QueryScore
  /** Adds a random amount below 1, the same again in a replay. */
  jitter(): QueryScore
}

export {}
