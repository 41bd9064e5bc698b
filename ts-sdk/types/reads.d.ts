// What a rule can read besides its own facts, props and queries.

import type { ActionName, Slot } from "./actions.js"
import type { FactDecls } from "./declarations.js"
import type { Bool, Entity, Enum, Num, NumLike, Point } from "./expressions.js"
import type { Message, Shown, Sums } from "./things.js"

/** What a noise is. */
export type NoiseKind = "noise" | "footstep" | "gunshot" | "alarm" | "damage"

/** This tick's senses. With nothing sensed, a point is the NPC's own position and a distance is 1e9. */
export interface Sensed {
  /** A target is in view. */
  readonly seen: Bool
  /** The nearest target in view, or with `seenMax` the most noticeable. */
  readonly target: Entity
  /** Where the target is. */
  readonly targetPos: Point
  /** Metres from the NPC's eye to the target's chest. For touching, use `me.pos.distXZ(sensed.targetPos)`. */
  readonly targetDist: Num
  /** How this NPC's faction stands with the target's. Needs `factions`. */
  readonly targetRelation: Num
  /** The target's relation is below 0. Needs `factions`. */
  readonly hostile: Bool
  /** The target's relation is above 0. Needs `factions`. */
  readonly friendly: Bool
  /** From 0 to 1: it rises with sights and noises and fades without them. */
  readonly awareness: Num
  /** Awareness has reached `suspiciousAt`; also true while alerted. */
  readonly suspicious: Bool
  /** Awareness has reached `alertedAt`. */
  readonly alerted: Bool
  /** Which of the three it is: alerted, else suspicious, else unaware. */
  readonly state: Enum<"unaware" | "suspicious" | "alerted">
  /** A noise is heard. It lasts one tick, so keep what matters in a fact. */
  readonly heard: Bool
  /** How many noises are heard. */
  readonly heardCount: Num
  /** The kind of the loudest noise. */
  readonly heardKind: Enum<NoiseKind>
  /** Where the loudest noise came from. */
  readonly noisePos: Point
  /** Metres to the loudest noise. */
  readonly noiseDist: Num
  /** A wall or a drop lies just ahead of where the NPC is going. Needs `senses.wallAhead`. */
  readonly blocked: Bool
  /** How many entries of the seen list are in view. Needs `senses.seenMax`. */
  readonly seenCount: Num
  /** The nearest entry in view. Needs `senses.seenMax`. */
  readonly nearest: Entity
  /** Metres to `nearest`. Needs `senses.seenMax`. */
  readonly nearestDist: Num
  /** The entry with the highest awareness, which may have left view. Needs `senses.seenMax`. */
  readonly mostAware: Entity
  /** The awareness of `mostAware`, from 0 to 1. Needs `senses.seenMax`. */
  readonly mostAwareLevel: Num
  /** Entry `i` of the seen list, the most noticeable being 0. Needs `senses.seenMax`. */
  seenAt(i: NumLike): SeenEntry
}

/** An entry of the seen list. */
export interface SeenEntry {
  /** Who it is; none past the end of the list. */
  readonly entity: Entity
  /** The NPC's awareness of this one, from 0 to 1. */
  readonly awareness: Num
  /** Metres to it; 1e9 past the end of the list. */
  readonly dist: Num
}

/** The last sighting and the last noise, each kept for `senses.memory.forget` ticks. */
export interface Memory {
  /** A sighting is remembered. */
  readonly has: Bool
  /** Where the target was last seen. */
  readonly lastSeenPos: Point
  /** Ticks since then: 0 while in view, 1e9 once forgotten. */
  readonly lastSeenAgo: Num
  /** Where the last noise came from. */
  readonly lastNoisePos: Point
  /** Ticks since the last noise; 1e9 once forgotten. */
  readonly lastNoiseAgo: Num
  /** The kind of the last noise. */
  readonly lastNoiseKind: Enum<NoiseKind>
}

/** The NPC itself. */
export interface Me<Faction extends string = string> {
  /** Where it is, in metres. */
  readonly pos: Point
  /** Its velocity, in metres per second. */
  readonly vel: Point
  /** Where it was spawned. */
  readonly home: Point
  /** Its heading in radians: 0 faces +Z and pi/2 faces +X. */
  readonly yaw: Num
  /** Its number, counted from 0 in spawn order. */
  readonly id: Num
  /** The NPC itself, as an entity. */
  readonly entity: Entity
  /** The NPC that has claimed this one under this name, or none. Of several, it is the one with the lowest `place`. */
  claimedBy(name: string): Entity
  /** Ticks since the move slot's rule took over. On a rule's first tick this is still the previous rule's age. */
  readonly ticksSince: Num
  /** The move slot's action had arrived, as of the last tick. */
  readonly arrived: Bool
  /** The move slot's action had no way to its target, as of the last tick. */
  readonly unreachable: Bool
  /** The topmost area where it stands is of this kind. */
  inArea(kind: string): Bool
  /** Its faction: its index in `factions.names`, which `.is` also compares with a name. */
  readonly faction: Num & Pick<Enum<Faction>, "is" | "isNot">
  /** Its `role` prop in the scene. Needs `group`. */
  readonly role: Num
  /** The move slot is doing this action. */
  doing(action: ActionName): Bool
  /** That slot is doing this action. */
  doingIn(slot: Slot, action: ActionName): Bool
}

/** What has just happened to the NPC. Each is readable for one tick, and wakes it to think. */
export interface Events {
  /** The game reported `npc.damaged`. */
  readonly damaged: Bool
  /** The sum of this tick's damage. */
  readonly damage: Num
  /** Who dealt the last of it. */
  readonly damagedBy: Entity
  /** The game reported `npc.talk`. */
  readonly talked: Bool
  /** Who talked. */
  readonly talkedBy: Entity
  /** The game reported `npc.witnessed`. */
  readonly witnessed: Bool
  /** Who was witnessed. */
  readonly witnessedWho: Entity
  /** Where it happened. */
  readonly witnessedPos: Point
  /** Another NPC sent this signal on the last tick. */
  signal(name: string): Bool
  /** Where the sender of that signal stood. */
  signalPos(name: string): Point
  /** This message has come. */
  got(message: Message): Bool
  /** This message's payload, from the nearest sender. Without one: the defaults, with points at the NPC's position. */
  of<F extends FactDecls>(message: Message<F>): Shown<F>
  /** The nearest sender of this message. */
  from(message: Message): Entity
  /** Each number in this message's payload, added up over all its senders; 0 without any. */
  sum<F extends FactDecls>(message: Message<F>): Sums<F>
}

/** A group as a whole, which is all that its own rules can read. */
export interface GroupTotals {
  /** How many members it has. */
  readonly size: Num
  /** How many of them see a hostile. */
  readonly seeing: Num
  /** The mean of their positions. */
  readonly centroid: Point
  /** The seen hostile nearest to the centroid; the centroid if there is none. */
  readonly hostilePos: Point
  /** Metres along the ground from the centroid to that hostile; 1e9 if there is none. */
  readonly hostileDist: Num
}

/** The NPC's group. */
export interface Group<Order extends string = string> extends GroupTotals {
  /** The order that this NPC was dealt. */
  readonly order: Enum<Order>
  /** Its place among the members, from 0 in spawn order. */
  readonly rank: Num
}

/** The NPC's timetable, on the world's clock. */
export interface Schedule<State extends string = string> {
  /** The state of the entry in force. */
  readonly now: Enum<State>
  /** The place of that entry; the NPC's home if it names none. */
  readonly at: Point
  /** The hour of the day, from 0 up to 24. */
  readonly hour: Num
}
