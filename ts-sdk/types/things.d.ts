// Traits, messages, finds and things: how entities read, tell and claim one another.

import type { FactDecls, Nothing, Reads, Values } from "./declarations.js"
import type { Bool, BoolLike, Entity, IntFact, Num, NumLike, Point, PointFact, PointLike } from "./expressions.js"
import type { QueryFilter } from "./queries.js"

declare const shape: unique symbol

/** A named set of facts that others may read. */
export interface Trait<F extends FactDecls = FactDecls> {
  readonly [shape]: { readonly trait: F }
}

/** A named message with a payload. */
export interface Message<F extends FactDecls = FactDecls> {
  readonly [shape]: { readonly message: F }
}

/** The facts that a list of traits gives a type. */
export type TraitFacts<T extends readonly Trait[]> = T extends readonly []
  ? Nothing
  : (T[number] extends infer Each ? (Each extends Trait<infer F> ? (facts: F) => void : never) : never) extends (
        facts: infer All,
      ) => void
    ? All
    : never

/** Another's facts, or a message's fields. No action can write them. */
export type Shown<F> = {
  readonly [K in keyof F]: Reads<F>[K] extends IntFact ? Num : Reads<F>[K] extends PointFact ? Point : Reads<F>[K]
}

/** The number fields of a message, each added up. */
export type Sums<F> = { readonly [K in keyof F as Reads<F>[K] extends Num ? K : never]: Num }

/** Values for some of a message's fields. The rest take their defaults. */
export type Payload<F> = [keyof F] extends [never] ? { readonly [name: string]: never } : Partial<Values<F>>

/** A value, or a function that works one out for a candidate. The function runs once, while compiling. */
export type OfCandidate<V> = V | ((candidate: Entity) => V)

/** What `q.find` makes. */
export interface FindDefinition {
  readonly [shape]: "find"
}

/** How a find chooses among the entities with its trait. */
export interface FindOptions {
  /** The most metres along the ground from `center`; any distance by default. */
  readonly within?: number
  /** The NPC's position by default. */
  readonly center?: PointLike
  /** What a candidate must pass. It is tested again on the answer on every think. */
  readonly where?: OfCandidate<BoolLike>
  /** The highest wins, whatever its sign; by default, the nearest. */
  readonly score?: OfCandidate<NumLike>
  /** `q.reachable(metres)` and `q.seen()`, tried best score first. */
  readonly filter?: readonly FindFilter[]
  /** The most candidates that the filters are tried on; 16 by default. */
  readonly tries?: number
  /** How many metres from a candidate a route may end, for `q.reachable`; 1.5 by default. */
  readonly reach?: number
  /** Reserves one of the answer's places, such as a seat on a bench. A candidate with none free is passed over. */
  readonly claim?: {
    /** Places are counted by this name, across all types. */
    readonly name: string
    /** How many places a candidate has; 1 by default. */
    readonly capacity?: OfCandidate<NumLike>
    /** Makes pairs: the NPC that asks must be unclaimed under this name too, and is claimed with its answer. */
    readonly both?: boolean
  }
  /** Ticks after which an answer is asked for again; 120 by default, or never with a claim. */
  readonly maxAge?: number
  /** Ticks after which a failure is asked again; 30 by default. */
  readonly retry?: number
  /** It is also asked while this holds, so that a `when` can test `.found`. */
  readonly ask?: BoolLike
}

/** Drops a find's candidates. */
export interface FindFilter {
  readonly [shape]: "filter"
}

/** `q.reachable`, which both kinds of query take. */
export type ReachableFilter = QueryFilter & FindFilter

/** The answer to a find, or none until there is one. Using it in an action asks the find. */
export interface Find extends Entity {
  /** There is an answer. */
  readonly found: Bool
  /** It has been asked and not answered yet. */
  readonly pending: Bool
  /** Ticks since the answer came; 1e9 without one. */
  readonly age: Num
  /** Which of the answer's places this NPC has claimed, from 0; -1 without a claim. */
  readonly place: Num
  /** There is an answer, or there was one to be had when the NPC last looked. Reading this claims nothing. */
  readonly available: Bool
}

export {}
