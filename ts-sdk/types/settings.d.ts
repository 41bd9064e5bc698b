// A type's settings. Most are plain numbers, the same for all its NPCs.

import type { BoolLike } from "./expressions.js"
import type { NoiseKind } from "./reads.js"
import type { Area } from "./terrain.js"

/** One of several cones of sight. */
export interface Cone<N = number> {
  /** Metres; 15 by default. */
  readonly range?: N
  /** Degrees across the whole cone, up to 360; 120 by default. */
  readonly fov?: N
  /** Multiplies the awareness that it gives; 1 by default. */
  readonly gain?: N
  /** Degrees above the horizontal, from -90 to 90; 0 by default. */
  readonly pitch?: number
  /** Degrees from its bottom to its top, up to 180 (the default). */
  readonly verticalFov?: number
}

/** What the NPC perceives. Only the senses that are named are on. A callback may base them on facts and props. */
export interface Senses<N = number> {
  /** Sight; `{}` for the defaults. */
  readonly sight?: {
    /** Metres; 15 by default. */
    readonly range?: N
    /** Degrees across the whole cone, up to 360; 120 by default. */
    readonly fov?: N
    /** Up to 4, in place of `range` and `fov`. A target in any of them is in view. */
    readonly cones?: readonly Cone<N>[]
    /** An upper bound on every range, in metres. It is needed if a range is an expression. */
    readonly maxRange?: number
    /** Metres above its feet; 1.6 by default. */
    readonly eyeHeight?: number
    /** Metres within which it notices a target in any direction and any light; 0 by default. */
    readonly closeRange?: N
    /** The least light in which it sees a target; 0 by default. */
    readonly minLight?: N
  }
  /** Hearing; `{}` for the defaults. */
  readonly hearing?: {
    /** Multiplies how many metres a noise carries; 1 by default. */
    readonly scale?: N
    /** A further scale for each kind of noise; 1 by default, and 0 is deaf. */
    readonly kinds?: { readonly [K in NoiseKind]?: number }
    /** From 0 (the default) to 1: the share of its reach that a noise loses behind a wall. */
    readonly wallLoss?: number
  }
  /** Metres ahead in which to feel for a wall or a drop, for `sensed.blocked`. */
  readonly wallAhead?: number
  /** How the awareness meter, from 0 to 1, moves. */
  readonly awareness?: {
    /** Gained each tick from a target at no distance; 0.1 by default. */
    readonly sightRate?: N
    /** Gained on a tick with a noise; 0.3 by default. */
    readonly hearBump?: N
    /** Lost each tick with nothing sensed; 0.01 by default. */
    readonly decay?: N
    /** From 0 (the default) to 1: how much less is gained towards the edge of the cone. */
    readonly angleBias?: number
    /** Where it becomes suspicious; 0.3 by default. */
    readonly suspiciousAt?: number
    /** Where it becomes alerted; 0.8 by default. */
    readonly alertedAt?: number
    /** Below which it stops being suspicious; `suspiciousAt` by default. */
    readonly suspiciousExit?: number
    /** Below which it stops being alerted; `alertedAt` by default. */
    readonly alertedExit?: number
  }
  /** Turns on `memory`. */
  readonly memory?: {
    /** Ticks for which a sighting or a noise is remembered; 600 by default. */
    readonly forget?: number
  }
  /** Whom it can see: players (the default), NPCs of other types too, or those of its own type as well. */
  readonly targets?: "players" | "players+others" | "all"
  /** Narrows `targets` by relation. Needs `factions`. */
  readonly only?: "hostile" | "friendly" | "not-friendly"
  /** Turns on the seen list, with this many entries: 1 to 8. */
  readonly seenMax?: number
  /** Lines of sight tested each tick; 1 by default. */
  readonly maxRays?: number
  /** Emits `npc.saw`, `npc.lost`, `npc.forgot` and `npc.heard`. */
  readonly events?: boolean
}

/** The NPC's body. */
export interface Movement {
  /** Metres per second, which no action exceeds; 3.5 by default. */
  readonly speed?: number
  /** Metres per second squared; 8 by default. */
  readonly accel?: number
  /** Degrees per second; 360 by default. */
  readonly turnRate?: number
  /** Metres; 0.35 by default. */
  readonly radius?: number
  /** Metres of headroom that its routes need; 1.8 by default. */
  readonly height?: number
  /** Prefers dark routes. */
  readonly stealth?: boolean
  /** Animator states, picked by the speed that an action asks for. */
  readonly anims?: {
    /** While it stands. */
    readonly idle?: string
    /** While it moves. */
    readonly walk?: string
    /** While it moves at `runAbove` or faster. */
    readonly run?: string
    /** Metres per second; 0.6 of `speed` by default. */
    readonly runAbove?: number
  }
  /** How it treats each kind of area. One that is not listed is plain floor. */
  readonly areas?: { readonly [kind: string]: Area }
  /** What steers during `act.drive`. */
  readonly controller?: FollowPath | Flock | Crowd
  /** Takes up room: under every action it steers round players and the others of its layer. */
  readonly avoid?: boolean | Avoid
  /** Metres per second that a shove loses each second; 20 by default. */
  readonly drag?: number
  /** Stays where it is put, in the air too, and only turns. */
  readonly fixed?: boolean
  /** Metres above the floor that it hovers, and the tallest wall that it passes over. */
  readonly fly?: number
}

/** How a body shares the room with others. */
export interface Avoid {
  /** Only bodies of the same layer avoid each other; `"ground"` by default, or `"air"` for a flyer. */
  readonly layer?: string
  /** The lighter of two is pushed farther, and gives way to one of twice its mass; 1 by default. */
  readonly mass?: number
}

/** Follows a route as a car does, slower in the bends. */
export interface FollowPath {
  /** Which controller. */
  readonly kind: "follow-path"
  /** Metres ahead that it aims, at rest; 6 by default. */
  readonly lookahead?: number
  /** Seconds of travel added to that; 0.3 by default. */
  readonly lookaheadGain?: number
  /** Sideways acceleration in a bend, in metres per second squared; 12 by default. */
  readonly grip?: number
  /** Metres per second below which no bend slows it; 1.5 by default. */
  readonly minSpeed?: number
  /** Whether the route closes; true by default. */
  readonly loop?: boolean
  /** Metres off the route at which it looks for its place again; 20 by default. */
  readonly recover?: number
  /** Segments ahead in which it looks for its place; 6 by default. */
  readonly window?: number
  /** Metres over which it stops at the end of an open route; 2 by default. */
  readonly arrive?: number
}

interface Neighbourly {
  /** Metres within which others of its type count; 6 by default. */
  readonly neighbourRadius?: number
  /** How many of the nearest count, up to 8 (the default). */
  readonly maxNeighbours?: number
  /** Metres that it tries to keep from them; 1.6 by default. */
  readonly separationRadius?: number
}

/** Moves with its neighbours. */
export interface Flock extends Neighbourly {
  /** Which controller. */
  readonly kind: "flock"
  /** The weight of keeping apart; 1.5 by default. */
  readonly separation?: number
  /** The weight of heading as they do; 1 by default. */
  readonly alignment?: number
  /** The weight of staying together; 1 by default. */
  readonly cohesion?: number
  /** The weight of the `to` of `act.drive`; 0.6 by default. */
  readonly goal?: number
  /** Metres from that goal within which it slows; 3 by default. */
  readonly arrive?: number
}

/** Walks to a goal, steering round its neighbours. */
export interface Crowd extends Neighbourly {
  /** Which controller. */
  readonly kind: "crowd"
  /** The weight of avoiding them; 2 by default. */
  readonly avoid?: number
  /** Seconds ahead that it predicts them; 1.5 by default. */
  readonly horizon?: number
  /** Metres from the goal within which it slows; 1 by default. */
  readonly arrive?: number
}

/** Sides, and how they stand with each other. A scene gives each NPC its `faction` prop. */
export interface Factions<Name extends string = string> {
  /** At most 32. */
  readonly names: readonly Name[]
  /** The faction of an NPC that is given none; the first by default. */
  readonly default?: NoInfer<Name>
  /** The faction of the players. */
  readonly player?: NoInfer<Name>
  /** `v` holds both ways: below 0 hostile, above 0 friendly. Unless listed, 1 within a faction and 0 between two. */
  readonly relations?: readonly { readonly a: NoInfer<Name>; readonly b: NoInfer<Name>; readonly v: number }[]
}

/** Orders for a group's members. */
export interface Deal<Order extends string = string> {
  /** Dealt out in turn, cycling. */
  readonly orders: readonly Order[]
  /** Whether a member's rank (the default) or its `role` prop picks its order. */
  readonly by?: "rank" | "role"
}

/** Rules for the NPCs of a type that share a `group` prop, run once a tick for each group. */
export interface GroupDefinition<Order extends string = string> {
  /** Every order: at most 64. */
  readonly orders: readonly Order[]
  /** The first whose condition holds deals its orders. */
  readonly rules: readonly (Deal<NoInfer<Order>> & {
    /** Its label. */
    readonly name: string
    /** A condition on `group` and shared facts. */
    readonly when: BoolLike
    /** Ticks for which the pick is kept. */
    readonly hold?: number
  })[]
  /** For when no rule holds; the first order by default. */
  readonly otherwise?: Deal<NoInfer<Order>>
}

/** A day, on the world's clock. */
export interface Timetable<State extends string = string, Place = string> {
  /** Ticks in a day, at least 24; 86,400 by default. */
  readonly dayTicks?: number
  /** The hour at tick 0; 0 by default. */
  readonly startHour?: number
  /** Each is in force until the next begins, round midnight too. */
  readonly entries: readonly {
    /** The hour at which it begins. */
    readonly from: number
    /** What `schedule.now` reads. */
    readonly state: State
    /** The place prop that `schedule.at` reads; the NPC's home by default. */
    readonly at?: Place
  }[]
}

export {}
