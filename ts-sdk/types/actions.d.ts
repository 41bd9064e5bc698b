// Actions, and the rules that choose them.

import type { FactDecls, Nothing, Sets, Values } from "./declarations.js"
import type { BoolLike, Entity, IntFact, NumLike, PointFact, PointLike, Query, Route, Target } from "./expressions.js"
import type { NoiseKind } from "./reads.js"
import type { Find, Message, Payload } from "./things.js"

declare const part: unique symbol
declare const slots: unique symbol

/** What an NPC does at the same time: its legs, its heading, its upper body and its voice. */
export type Slot = "move" | "aim" | "upper" | "voice"
/** An action as `me.doing` names it. */
export type ActionName = keyof Act<never>

/** Something to do. Each time the NPC thinks, it is running, has succeeded or has failed. Every action is a task. */
export interface Task<S extends Slot = "move"> {
  readonly [part]: "task"
  /** The slots that take it. */
  readonly [slots]: Record<S, true>
  /** Labels it in the decision log, the debugger and the trace. */
  named(label: string): this
  /** Runs it, or the actions in it, in this slot instead of the rule's. */
  slot(slot: S): this
}

/** An action that the slots `S` take. */
export interface Action<S extends Slot = "move"> extends Task<S> {
  /** Succeeds after this many ticks, unless it has ended before. */
  for(ticks: NumLike): this
}

/** `act.moveTo`. */
export interface MoveAction extends Action {
  /** Succeeds once within this many metres of the target. */
  within(metres: NumLike): this
}

/** The last argument of an action that walks. */
export interface MoveOptions {
  /** Prefers dark routes. By default, `movement.stealth`. */
  readonly stealth?: boolean
}

/** The actions. Speeds are in metres per second and are capped by `movement.speed`. */
export interface Act<HostActions> {
  /** Stands still. */
  idle(): Action<Slot>
  /** Walks to `target` round obstacles, and stops there. */
  moveTo(target: Target, speed: NumLike, options?: MoveOptions): MoveAction
  /** Turns to `target`. In the move slot it stands still too. */
  face(target: Target): Action<"move" | "aim">
  /** Stands still. In a task it succeeds after `ticks`; in a rule, a plain number holds the rule that long. */
  wait(ticks: NumLike): Action
  /** Runs straight away from `target` until `distance` metres off. */
  fleeFrom(
    target: Target,
    distance: NumLike,
    speed: NumLike,
    options?: MoveOptions & {
      /** Follows a route to safety instead, so as not to run into a dead end. */
      readonly route?: boolean
    },
  ): Action
  /** Faces `entity`, and emits `npc.attack` every `cooldownTicks` while within `range` metres. It does not walk. */
  attack<F extends FactDecls = Nothing>(
    entity: Entity,
    range: NumLike,
    cooldownTicks: NumLike,
    options?: {
      /** Keeps the cooldown when the rule is interrupted, so that starting again never brings a strike sooner. */
      readonly keepCooldown?: boolean
      /** A strike with a wall in the way spends its cooldown, and emits and sends nothing. */
      readonly lineOfSight?: boolean
      /** A message for the target with each strike, as in `[Hit, { damage: 5 }]`. */
      readonly send?: readonly [message: Message<F>, payload?: NoInfer<Payload<F>>]
    },
  ): Action<"move" | "upper">
  /** Ways to pick a point and write it to a fact, standing still. */
  readonly findPoint: {
    /** A random point within `radius` metres of `center`, walkable or not. Counts 3 towards `maxWrites`. */
    randomAround(center: PointLike, radius: NumLike, into: PointFact): Action
    /** Waypoint `index` of `route`; then advances `index`. Counts 4 towards `maxWrites`. */
    nextWaypoint(route: Route, index: IntFact, into: PointFact): Action
    /** The answer to `query`, once there is one. Counts 3 towards `maxWrites`. */
    fromQuery(query: Query, into: PointFact): Action
  }
  /** Sets the animator's state: a name, or the number of one of the type's `anims`, counted from 1. */
  playAnim(state: string | NumLike): Action<"move" | "upper">
  /** Walks `route` in a loop, keeping the next waypoint in `index`. Counts 1 towards `maxWrites`. */
  patrol(
    route: Route,
    index: IntFact,
    speed: NumLike,
    options?: MoveOptions & {
      /** Ticks to stand at each waypoint. */
      readonly pause?: NumLike
    },
  ): Action
  /** Strolls between reachable points within `radius` metres of `center`. */
  wander(center: PointLike, radius: NumLike, speed: NumLike, options?: MoveOptions): Action
  /** Makes one noise, as the action starts, that carries `loudness` metres and is heard on the next tick. */
  emitNoise(loudness: NumLike, kind?: NoiseKind): Action<"move" | "voice">
  /** Sends one signal, as the action starts, which others read on the next tick as `event.signal(name)`. */
  signal(
    name: string,
    options?: {
      /** Who gets it; `"all"` by default. */
      readonly to?: "group" | "faction" | "all"
      /** How many metres it carries; any distance by default. */
      readonly radius?: NumLike
    },
  ): Action<"move" | "voice">
  /**
   * Sends one message, as the action starts, which others read on the next tick. If it uses a query, it first waits for
   * the answer.
   */
  send<F extends FactDecls>(
    message: Message<F>,
    payload?: NoInfer<Payload<F>>,
    options?: {
      /** Who gets it; `"all"` by default. Things and players get only what is addressed to them. */
      readonly to?: "group" | "faction" | "all" | Entity
      /** How many metres it carries; any distance by default. */
      readonly radius?: NumLike
    },
  ): Action<"move" | "voice">
  /** Emits `npc.custom` on every tick. A world delivers 64 a tick and the rest wait, so keep it for rare things. */
  custom(name: string, arg?: NumLike): Action<"move" | "upper" | "voice">
  /** Lets `movement.controller` steer, at up to `speed`. */
  drive(
    speed: NumLike,
    options?: {
      /** The track, for follow-path. */
      readonly route?: Route
      /** Where follow-path keeps its segment. Counts 1 towards `maxWrites`. */
      readonly index?: IntFact
      /** The goal, which a crowd needs and a flock may have. */
      readonly to?: Target
    },
  ): Action
  /** In a crossing's `do`: goes straight to the far side. At a shut door it waits, and fails after 60 ticks. */
  cross(speed: NumLike): Action
  /** Opens a door at the end of this tick: by default, `crossing.door`. It fails if there is no door. */
  open(door?: Entity): Action<"move" | "upper">
  /** Shuts a door, by default `crossing.door`, at the end of this tick, unless someone is in it or crossing it. */
  shut(door?: Entity): Action<"move" | "upper">
  /** Asks the game to do one of the type's `hostActions`, and runs until it answers. */
  host<Name extends keyof HostActions>(
    name: Name,
    ...args: [keyof HostActions[Name]] extends [never]
      ? [args?: Record<string, never>]
      : [args: Values<HostActions[Name]>]
  ): Action<Slot>
}

/** A finished rule, whose action the slots `S` take. */
export interface Rule<S extends Slot = "move"> {
  readonly [part]: "rule"
  /** Once it wins, keeps the decision and its arguments for this many ticks. */
  hold(ticks: number): this
  /** The slot that it competes for; `"move"` by default. */
  slot(slot: S): this
  /** Lets it interrupt a held rule of lower priority in its slot. A whole number; 0 by default. */
  priority(priority: number): this
  /** After taking over, it cannot take over again for this many ticks. */
  cooldown(ticks: number): this
  /** Asks these queries while it is current, without reading them. */
  asks(...queries: readonly (Query | Find)[]): this
  /** Holds the rule until its task ends. */
  untilDone(): this
  /** Losing the slot suspends its task instead of aborting it. */
  resumable(): this
}

/** A rule that has only its name. */
export interface NamedRule<F> {
  /** When the rule may win; `true` for always. */
  when(condition: BoolLike): GuardedRule<F>
}

/** A rule that has its condition. */
export interface GuardedRule<F> {
  /** What the NPC does while the rule wins, and the facts to write on each win, up to the type's `maxWrites`. */
  do<S extends Slot>(action: Task<S>, sets?: Sets<F>): Rule<S>
}

/** What `otherwise(action, sets)` gives. */
export interface Otherwise {
  readonly [part]: "otherwise"
}

/** A step of a boss's timeline, which writes facts as `Writes` allows. */
// oxlint-disable-next-line no-unused-vars -- the parameter carries the type's facts from `boss` to `step`
export interface Step<Writes> {
  readonly [part]: "step"
}

/** A phase of a boss. */
export interface Phase<F> {
  /** One of the names given to `bossFacts`. */
  readonly name: F extends { bossPhase: infer D } ? Extract<Values<{ phase: D }>["phase"], string> : never
  /** The first phase whose condition holds is current. Only the last may leave it out. */
  readonly when?: BoolLike
  /** The steps, which run in order and loop. */
  readonly timeline: readonly Step<Sets<F>>[]
}

export {}
