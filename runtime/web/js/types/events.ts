// Events and messages, with the names and data that they have in a scene.

import type { ActionsOf, Entity, Value, Vec3 } from "./values.js"

export type NoiseKind = "noise" | "footstep" | "gunshot" | "alarm" | "damage"

/** The data of each event. */
export interface EventData {
  "npc.attack": { target: Entity | null }
  "npc.noise": { pos: Vec3; loudness: number; kind: NoiseKind }
  "npc.custom": { name: string; arg: number; npc: Entity; target: Entity | null }
  "npc.action.start": { name: string; token: number; args: Record<string, Value> }
  "npc.action.cancel": { name: string; token: number }
  "npc.saw": { target: Entity | null; pos: Vec3 }
  "npc.lost": { target: Entity | null; pos: Vec3 }
  "npc.forgot": { pos: Vec3 }
  "npc.heard": { pos: Vec3; kind: NoiseKind }
  "npc.gone": Record<string, never>
  "npc.message": { name: string; target: Entity; args: Record<string, Value> }
  "npc.door": { id: string; open: boolean }
  "npc.reputation.value": { fact: string; faction: string | null; value: number | null }
}

export type EventName = keyof EventData

/** @internal */
export const EVENT_NAMES: readonly EventName[] = [
  "npc.attack",
  "npc.noise",
  "npc.custom",
  "npc.action.start",
  "npc.action.cancel",
  "npc.saw",
  "npc.lost",
  "npc.forgot",
  "npc.heard",
  "npc.gone",
  "npc.message",
  "npc.door",
  "npc.reputation.value",
]

export type NpcEvent<Name extends EventName = EventName> = {
  [K in Name]: {
    readonly name: K
    /** The NPC that did or sensed it. */
    readonly by: K extends "npc.door" | "npc.reputation.value" ? Entity | null : Entity
    readonly data: Readonly<EventData[K]>
  }
}[Name]

/** The start of a host action. Answer it with `npc.action.finish`. */
export interface ActionEvent<View, Name extends keyof ActionsOf<View>> {
  readonly name: "npc.action.start"
  readonly by: Entity<View>
  readonly data: { readonly name: Name; readonly token: number; readonly args: ActionsOf<View>[Name] }
}

/** The data of each message that a game may emit. */
export interface Messages {
  "npc.stimulus": { pos: Vec3; loudness: number; kind?: NoiseKind }
  "npc.damaged": { npc: Entity; by?: Entity | null; amount: number }
  "npc.talk": { npc: Entity; by?: Entity | null }
  "npc.witnessed": { npc: Entity; who?: Entity | null; pos: Vec3 }
  "npc.reputation": {
    fact: string
    faction?: string
    op?: "set" | "add" | "max" | "min" | "get"
    value?: number | boolean
  }
  "npc.relation": { a: string; b: string; value: number }
  "npc.clock": { hour?: number; dayTicks?: number }
  "npc.trigger": { npc: Entity; name: string }
  "npc.action.finish": { token: number; ok?: boolean } | { npc: Entity; name: string; ok?: boolean }
  "npc.message": { name: string; npc: Entity; by?: Entity | null; args?: Record<string, Value> }
}
