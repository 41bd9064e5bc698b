// Handles, and the plain data that worlds take and give.

import type { Behavior } from "../behavior.js"

export type Vec3 = readonly [x: number, y: number, z: number]
export type Point = [x: number, y: number, z: number]
/** A typed array, or a plain one. */
export type NumberArray = { readonly length: number; [index: number]: number }

/** An NPC, a thing, a player or a door. It is a whole number above 0, and stays good across snapshots. */
export type Entity<View = unknown> = number & { readonly __npcView?: View }

/** What a fact or a prop holds: a string is an enum's value, and null is no entity. */
export type Value = number | boolean | string | Entity | null | Vec3 | readonly Vec3[]

/** The default export of a behaviour's module. */
export interface BehaviorModule<View = unknown> {
  readonly __npcIr: object
  readonly __npcView?: View
}

/** A type in one world or replay. */
export interface TypeHandle<View = unknown> {
  /** Its place in the order that types were added, from 0. */
  readonly index: number
  readonly name: string
  /** Only for the type checker: it is never there. */
  readonly __npcView?: View
}

/** A behaviour that has been added to a world. */
export interface NpcType<View = unknown> extends TypeHandle<View> {
  readonly behavior: Behavior
}

type WithHandles<Values> = { [K in keyof Values]: Values[K] extends { entity: true } ? Entity | null : Values[K] }
type Untyped = Record<string, Value>

export type FactsOf<View> = View extends { facts: infer Facts } ? WithHandles<Facts> : Untyped
export type PropsOf<View> = View extends { props: infer Props } ? WithHandles<Props> : Untyped
/** The arguments of each host action. */
export type ActionsOf<View> = View extends { actions: infer Actions }
  ? { [K in keyof Actions]: WithHandles<Actions[K]> }
  : Record<string, Untyped>

export interface Placement {
  /** The origin by default. */
  readonly pos?: Vec3
  /** In radians: 0 faces +Z and pi/2 faces +X. */
  readonly yaw?: number
}

export interface SpawnOptions<View = unknown> extends Placement {
  readonly props?: Partial<PropsOf<View>>
  readonly facts?: Partial<FactsOf<View>>
}

/** A line of sight. Leave the two bodies that it names out of the test. */
export interface Ray {
  readonly from: Vec3
  readonly to: Vec3
  readonly npc: Entity
  readonly target: Entity
}

export type Slot = "move" | "aim" | "upper" | "voice"

export interface NpcState {
  readonly rules: Readonly<Record<Slot, string | null>>
  /** The move slot's rule, and then the labels of its task down to the running leaf. */
  readonly path: readonly string[]
  readonly anim: string | null
  readonly awake: boolean
  /** The link or shut door that its route has reached. */
  readonly crossing: {
    readonly kind: string
    readonly from: Vec3
    readonly to: Vec3
    readonly door: Entity | null
    readonly hasSetOut: boolean
  } | null
}

export interface LogEntry {
  readonly tick: number
  readonly slot: Slot
  readonly rule: string | null
  readonly labels: readonly string[]
}

export interface Claim {
  readonly name: string
  readonly holder: Entity
  readonly entity: Entity
  readonly place: number
}

export interface OpenAction {
  readonly npc: Entity
  readonly name: string
  readonly token: number
}

/** Something that a reload or a restore could not keep. */
export interface Loss {
  readonly type: string | null
  readonly message: string
  /** How many it touched. */
  readonly npcs: number
}

export interface Restored {
  readonly losses: readonly Loss[]
  /** The host actions that were open before, which get no cancel event. */
  readonly voided: readonly OpenAction[]
  /** Those that are open now. */
  readonly open: readonly OpenAction[]
}

/** One decision. It also has every other key of `npcc why --format json`. */
export interface Why {
  /** As `npcc why` prints it. */
  readonly text: string
  readonly npc: string
  readonly tick: number
  readonly path: readonly string[]
  readonly slots: readonly {
    readonly slot: Slot
    readonly current: string | null
    readonly rules: readonly { readonly name: string; readonly verdict: string; readonly summary: string }[]
  }[]
}
