// Expressions: values that exist only while the game runs, and so are combined with methods instead of operators.

import type { FactDecls } from "./declarations.js"
import type { Find, Shown, Trait } from "./things.js"

declare const kind: unique symbol
declare const fact: unique symbol

/** A position as `[x, y, z]`, in metres with Y up. */
export type Vec3 = readonly [x: number, y: number, z: number]
/** A number expression or a plain number. */
export type NumLike = Num | number
/** A boolean expression or a plain boolean. */
export type BoolLike = Bool | boolean
/** A point expression or `[x, y, z]`. */
export type PointLike = Point | Vec3
/** Where an action is aimed. An entity is followed as it moves. */
export type Target = PointLike | Entity

/** A 32-bit floating-point number. */
export interface Num {
  readonly [kind]: "num"
  /** This plus `n`. */
  add(n: NumLike): Num
  /** This minus `n`. */
  sub(n: NumLike): Num
  /** This times `n`. */
  mul(n: NumLike): Num
  /** This divided by `n`, or 0 when `n` is 0. */
  div(n: NumLike): Num
  /** The remainder, with the sign of `n`; 0 when `n` is 0. */
  mod(n: NumLike): Num
  /** The smaller of this and `n`. */
  min(n: NumLike): Num
  /** The larger of this and `n`. */
  max(n: NumLike): Num
  /** This with the opposite sign. */
  neg(): Num
  /** This without its sign. */
  abs(): Num
  /** The square root. That of a negative number is stored as 0. */
  sqrt(): Num
  /** The greatest whole number that is not above this. */
  floor(): Num
  /** The sine of this many radians. */
  sin(): Num
  /** The cosine of this many radians. */
  cos(): Num
  /** This, kept between `lo` and `hi`. */
  clamp(lo: NumLike, hi: NumLike): Num
  /** This < `n`. */
  lt(n: NumLike): Bool
  /** This <= `n`. */
  le(n: NumLike): Bool
  /** This > `n`. */
  gt(n: NumLike): Bool
  /** This >= `n`. */
  ge(n: NumLike): Bool
  /** This is exactly `n`. */
  eq(n: NumLike): Bool
  /** This is not exactly `n`. */
  ne(n: NumLike): Bool
}

/** True or false. JavaScript's `&&`, `||`, `!` and `if` do not work on it. */
export interface Bool {
  readonly [kind]: "bool"
  /** Both are true. */
  and(b: BoolLike): Bool
  /** At least one is true. */
  or(b: BoolLike): Bool
  /** This is false. */
  not(): Bool
  /** Both are true or both are false. */
  eq(b: BoolLike): Bool
  /** Exactly one is true. */
  ne(b: BoolLike): Bool
}

/** A position or a velocity, in metres with Y up. */
export interface Point {
  readonly [kind]: "point"
  /** Metres along X. */
  readonly x: Num
  /** Metres of height. */
  readonly y: Num
  /** Metres along Z, which a yaw of 0 faces. */
  readonly z: Num
  /** Metres to `p`, height included. */
  distTo(p: PointLike): Num
  /** Metres to `p` along the ground. */
  distXZ(p: PointLike): Num
  /** This point moved by so many metres. */
  offset(dx: NumLike, dy?: NumLike, dz?: NumLike): Point
  /** This plus `p`, axis by axis. */
  add(p: PointLike): Point
  /** This minus `p`, axis by axis. */
  sub(p: PointLike): Point
  /** Every axis times `n`. */
  scale(n: NumLike): Point
}

/** A player, an NPC, a thing or none, as it was at the start of the tick. One that has been removed reads as none. */
export interface Entity {
  readonly [kind]: "entity"
  /** Where it is; for none, where this NPC is. */
  readonly pos: Point
  /** Its velocity in metres per second; zero for none. */
  readonly vel: Point
  /** Its heading in radians; 0 for none. */
  readonly yaw: Num
  /** The light where it is, ambient light included; 0 for none. */
  readonly light: Num
  /** Its type has this trait. */
  has(trait: Trait): Bool
  /** Its facts of this trait, or the trait's defaults if it has no such trait. */
  as<F extends FactDecls>(trait: Trait<F>): Shown<F>
  /** How many other NPCs have claimed it, through a find whose `claim` has this name. */
  claims(name: string): Num
  /** It is none. */
  isNone(): Bool
  /** It is not none. */
  isSome(): Bool
  /** It is the same entity as `other`, or both are none. */
  is(other: Entity): Bool
  /** It is not `other`. */
  isNot(other: Entity): Bool
}

/** One of the named values `V`. */
export interface Enum<V extends string = string> {
  readonly [kind]: { enum: V }
  /** It is `value`. */
  is(value: V | Enum<V>): Bool
  /** It is not `value`. */
  isNot(value: V | Enum<V>): Bool
}

/** A route prop: a list of points. */
export interface Route {
  readonly [kind]: "route"
  /** How many points it has. */
  readonly len: Num
  /** Point `i`, from 0 and wrapping both ways; on an empty route, where this NPC is. */
  at(i: NumLike): Point
}

/** The answer to a position query, or where this NPC is until there is one. Using it in an action asks the query. */
export interface Query extends Point {
  /** There is an answer. */
  readonly found: Bool
  /** It has been asked and not answered yet. */
  readonly pending: Bool
  /** Ticks since the answer came; 1e9 without one. */
  readonly age: Num
}

/** The answer to a position query or to a find. The editor cannot tell which here, but `npcc check` can. */
export interface AnyAnswer extends Omit<Query, typeof kind>, Omit<Find, typeof kind> {
  readonly [kind]: never
}

/** One of this NPC's own int facts, in which an action may keep its place. */
export interface IntFact extends Num {
  readonly [fact]: true
}

/** One of this NPC's point facts, which an action may write. */
export interface PointFact extends Point {
  readonly [fact]: true
}

/** A change to a shared fact, applied between ticks along with those of the other NPCs. */
export interface Merge<V> {
  readonly [kind]: { merge: V }
}

/** The ways to change a shared fact. */
export interface Merges {
  /** Replaces the value. If several NPCs do so on one tick, the last of them wins. */
  set<V extends NumLike | BoolLike | Enum | string>(value: V): Merge<V>
  /** Adds `n`. */
  add(n: NumLike): Merge<NumLike>
  /** Raises the value to at least `n`. */
  max(n: NumLike): Merge<NumLike>
  /** Lowers the value to at most `n`. */
  min(n: NumLike): Merge<NumLike>
}

/** The free functions that every callback is given. */
export interface Functions {
  /** No entity. */
  readonly none: Entity
  /** A point, in metres. */
  point(x: NumLike, y: NumLike, z: NumLike): Point
  /** From 0 up to 1: a new draw for each call, NPC and tick, and the same again in a replay. */
  random(): Num
  /** The smaller of the two. */
  min(a: NumLike, b: NumLike): Num
  /** The larger of the two. */
  max(a: NumLike, b: NumLike): Num
  /** `n` without its sign. */
  abs(n: NumLike): Num
  /** `n`, kept between `lo` and `hi`. */
  clamp(n: NumLike, lo: NumLike, hi: NumLike): Num
  /** `a` when `t` is 0, `b` when it is 1, and a straight line through them. */
  lerp(a: NumLike, b: NumLike, t: NumLike): Num
  /** 0 up to `lo`, 1 from `hi`, and an S-curve between. */
  smoothstep(lo: NumLike, hi: NumLike, x: NumLike): Num
  /** The yaw in radians that faces along (`x`, `z`). */
  atan2(x: NumLike, z: NumLike): Num
  /** Metres between two points, height included. */
  dist(p: PointLike, q: PointLike): Num
  /** Metres between two points along the ground. */
  distXZ(p: PointLike, q: PointLike): Num
  /** `b` is false. */
  not(b: BoolLike): Bool
  /** All are true. */
  and(...conditions: readonly BoolLike[]): Bool
  /** At least one is true. */
  or(...conditions: readonly BoolLike[]): Bool
  /** `a` if `condition` is true, else `b`. Both are always worked out. */
  select: {
    (condition: BoolLike, a: NumLike, b: NumLike): Num
    (condition: BoolLike, a: BoolLike, b: BoolLike): Bool
    (condition: BoolLike, a: PointLike, b: PointLike): Point
    (condition: BoolLike, a: Entity, b: Entity): Entity
    <A extends string, B extends string>(condition: BoolLike, a: A | Enum<A>, b: B | Enum<B>): Enum<A | B>
  }
  /** How this NPC's faction stands with the entity's: below 0 hostile, above 0 friendly. Needs `factions`. */
  relation(entity: Entity): Num
  /** The relation is below 0. Needs `factions`. */
  isHostile(entity: Entity): Bool
  /** The relation is above 0. Needs `factions`. */
  isFriendly(entity: Entity): Bool
}

// Without this, a declaration file exports everything in it.
export {}
