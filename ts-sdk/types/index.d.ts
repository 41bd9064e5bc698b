// The npcc SDK. All durations are ticks, of which there are 60 in a second.
// oxlint-disable-next-line typescript/triple-slash-reference -- an import cannot bring in ambient modules
/// <reference path="./graphs.d.ts" />

import type { Act, NamedRule, Otherwise, Phase, Rule, Step, Task } from "./actions.js"
import type {
  BoolDecl,
  EnumDecl,
  FactDecls,
  HostValues,
  IntDecl,
  Nothing,
  Places,
  PropDecls,
  Reads,
  Sets,
  Types,
} from "./declarations.js"
import type { AnyAnswer, BoolLike, Functions, Merges, NumLike, PointLike, Query } from "./expressions.js"
import type { QueryDefinition, QueryParts } from "./queries.js"
import type { Events, Group, GroupTotals, Me, Memory, Schedule, Sensed } from "./reads.js"
import type { Factions, GroupDefinition, Movement, Senses, Timetable } from "./settings.js"
import type { Tasks } from "./tasks.js"
import type { Crossing, CrossingReads } from "./terrain.js"
import type { Find, FindDefinition, Message, Trait, TraitFacts } from "./things.js"

export type * from "./actions.js"
export type * from "./declarations.js"
export type * from "./expressions.js"
export type * from "./queries.js"
export type * from "./reads.js"
export type * from "./settings.js"
export type * from "./tasks.js"
export type * from "./terrain.js"
export type * from "./things.js"

/** A type's `hostActions`: for each, the declarations of its arguments. */
export type HostActionDecls = { readonly [name: string]: FactDecls }

/** The other names that a type declares. A helper lists only those that it wants checked. */
export interface Names {
  /** Its position queries. */
  readonly query?: string
  /** Its finds. */
  readonly find?: string
  /** Its queries where their kind is not known: `update` and `gone` may be written above `queries`. */
  readonly anyQuery?: string
  /** Its factions. */
  readonly faction?: string
  /** Its group's orders. */
  readonly order?: string
  /** Its schedule's states. */
  readonly state?: string
  /** Its host actions. */
  readonly hostActions?: HostActionDecls
}

/** The names among a type's queries that are finds, and those that are not. */
type FindsIn<Queries> = { [K in keyof Queries]: Queries[K] extends FindDefinition ? K : never }[keyof Queries] & string
type PositionsIn<Queries> = Exclude<keyof Queries, FindsIn<Queries>> & string

/** The {@link Names} of a type, for the callbacks that may use all of them. */
type AllNames<Queries, Faction, Order, State, H> = {
  query: PositionsIn<Queries>
  find: FindsIn<Queries>
  faction: Faction
  order: Order
  state: State
  hostActions: H
}

type Named<N, Key extends keyof Names, Default> = N extends Record<Key, infer Name> ? Name : Default

/**
 * What a callback is given, in a type with the facts `F` and the props `P`. A helper in another file lists those
 * that it needs, and then takes the argument of any type that has them:
 *
 * ```ts
 * export function retreat({ fact, me, act, rule }: Api<{ hp: NumDecl }>): Rule {
 *   return rule("retreat").when(fact.hp.lt(20)).do(act.moveTo(me.home, 3))
 * }
 * ```
 */
export interface Api<F = Nothing, P = Nothing, N extends Names = Names> extends Functions {
  /** The NPC's facts, as they stood before this think. */
  readonly fact: Reads<F>
  /** The NPC's props. */
  readonly prop: Reads<P>
  /** What it senses on this tick. */
  readonly sensed: Sensed
  /** What it remembers. Needs `senses.memory`. */
  readonly memory: Memory
  /** The NPC itself. */
  readonly me: Me<Named<N, "faction", string> & string>
  /** What has just happened to it. */
  readonly event: Events
  /** The answers to its `queries`. */
  readonly query: { readonly [K in Named<N, "query", never> & string]: Query } & {
    readonly [K in Named<N, "find", never> & string]: Find
  } & { readonly [K in Named<N, "anyQuery", never> & string]: AnyAnswer }
  /** Its group. Needs `group`. */
  readonly group: Group<Named<N, "order", string> & string>
  /** Its timetable. Needs `schedule`. */
  readonly schedule: Schedule<Named<N, "state", string> & string>
  /** The actions. */
  readonly act: Act<Named<N, "hostActions", Nothing>>
  /** Trees, machines, utility and plans. */
  readonly task: Tasks<F>
  /** The ways to change a shared fact. */
  readonly merge: Merges
  /** Starts a rule: `rule(name).when(condition).do(action, sets)`. Names are unique within a type. */
  rule(name: string): NamedRule<F>
  /** An action with fact writes, for the type's `otherwise`. */
  otherwise(action: Task, sets?: Sets<F>): Otherwise
  /** The rules of a boss, to spread among the others. Needs `bossFacts`. */
  boss(boss: { readonly phases: readonly Phase<F>[] }): Rule[]
}

/** What the `group` callback is given. Of the facts, it may read only the shared ones. */
export interface GroupApi<F = Nothing> extends Functions {
  /** The group as a whole. */
  readonly group: GroupTotals
  /** The shared facts, for the faction of the group's first member. */
  readonly fact: Reads<F>
}

/** What the `senses` callback is given. Facts and props are read as they were at the start of the tick. */
export interface SensesApi<F = Nothing, P = Nothing> extends Functions, Pick<Api<F, P>, "fact" | "prop"> {}

/** What the `crossings` callback is given. */
export interface CrossingsApi<F = Nothing, P = Nothing, N extends Names = Names> extends Api<F, P, N> {
  /** The link or door at hand, for a `do` to read. */
  readonly crossing: CrossingReads
}

/** What a thing's callbacks are given. */
export interface ThingApi<F = Nothing, P = Nothing> extends Functions, Pick<Api<F, P>, "fact" | "prop" | "merge"> {
  /** The thing itself. */
  readonly me: Pick<Me, "pos" | "vel" | "home" | "yaw" | "id" | "entity" | "claimedBy" | "inArea">
  /** What has just been addressed to it. */
  readonly event: Omit<Events, "signal" | "signalPos">
}

/** A type with no senses, rules or body: a tree, a bed, a corpse, or the facts of a player. */
export interface ThingDefinition<F, P, T extends readonly Trait[], Updated> {
  /** What errors, traces and the debugger call it. */
  readonly name: string
  /** What others may read of it and find it by. Each trait adds its facts to this type's. */
  readonly traits?: T
  /** Its other facts. Declare a trait's fact again here to change its default, rate or bounds. */
  readonly facts?: F
  /** What a scene may tune for each. */
  readonly props?: P
  /** Facts written on every tick. */
  readonly update?: (
    api: NoInfer<ThingApi<F & TraitFacts<T>, P>>,
  ) => Updated & NoInfer<{ readonly [K in Exclude<keyof Updated, keyof (F & TraitFacts<T>)>]: never }>
  /** Where it is put after each `update`. Left out, it stays where it is. */
  readonly at?: (api: NoInfer<ThingApi<F & TraitFacts<T>, P>>) => PointLike
  /** When this is true, it is removed at the end of the tick. It sees the facts as `update` has just left them. */
  readonly gone?: (api: NoInfer<ThingApi<F & TraitFacts<T>, P>>) => BoolLike
}

/**
 * An NPC type. Write `queries` and `group` above the callbacks that read them: TypeScript works out their names
 * from top to bottom.
 */
export interface Definition<
  F,
  P,
  H extends HostActionDecls,
  Q extends string,
  Faction extends string,
  Order extends string,
  State extends string,
  Updated,
  T extends readonly Trait[] = readonly [],
  Queries = Record<Q, QueryDefinition>,
> {
  /** What errors, traces and the debugger call it. */
  readonly name: string
  /** What others may read of it and find it by. Each trait adds its facts to this type's. */
  readonly traits?: T
  /** What each NPC knows, and its rules may change. */
  readonly facts?: F
  /** What a scene may tune for each NPC. */
  readonly props?: P
  /** What it perceives. Left out, it has sight and hearing. */
  readonly senses?: Senses | ((api: NoInfer<SensesApi<F & TraitFacts<T>, P>>) => Senses<NumLike>)
  /** Its body. */
  readonly movement?: Movement
  /** The animator states that `act.playAnim` picks from when it is given a number; the first is 1. */
  readonly anims?: readonly string[]
  /** The most facts that one rule may write, with a point counting as 3; 4 by default. */
  readonly maxWrites?: number
  /** What it may ask the game to do, with the arguments of each. */
  readonly hostActions?: H
  /** The sides that it knows of. */
  readonly factions?: Factions<Faction>
  /** Its day. */
  readonly schedule?: Timetable<State, NoInfer<Places<P>>>
  /** Rules that give orders to its groups. */
  readonly group?: (api: NoInfer<GroupApi<F & TraitFacts<T>>>) => GroupDefinition<Order>
  /** Its questions about where to go and whom to go to. */
  readonly queries?: (
    api: NoInfer<Api<F & TraitFacts<T>, P, { faction: Faction; state: State }>>,
  ) => Queries & { readonly [K in Q]: QueryDefinition | FindDefinition }
  /** The most queries answered in a tick, for the whole type; 32 by default. */
  readonly queryBudget?: number
  /** Facts written on every tick, before the rules think and whatever they decide. */
  readonly update?: (
    api: NoInfer<Api<F & TraitFacts<T>, P, { anyQuery: Q; faction: Faction; order: Order; state: State }>>,
  ) => Updated &
    NoInfer<Sets<F & TraitFacts<T>>> &
    NoInfer<{ readonly [K in Exclude<keyof Updated, keyof (F & TraitFacts<T>)>]: never }>
  /** When this is true, it is removed at the end of the tick. It sees the facts as `update` has just left them. */
  readonly gone?: (
    api: NoInfer<Api<F & TraitFacts<T>, P, { anyQuery: Q; faction: Faction; order: Order; state: State }>>,
  ) => BoolLike
  /** The rules, most urgent first. In each slot, the first whose condition holds wins. */
  readonly rules?: (
    api: NoInfer<Api<F & TraitFacts<T>, P, AllNames<Queries, Faction, Order, State, H>>>,
  ) => readonly Rule[]
  /** What the move slot does when no rule holds; nothing by default. */
  readonly otherwise?:
    Task | ((api: NoInfer<Api<F & TraitFacts<T>, P, AllNames<Queries, Faction, Order, State, H>>>) => Task | Otherwise)
  /** The kinds of link and door that its routes may use, at most 16, and how it gets across each. */
  readonly crossings?:
    | { readonly [kind: string]: Crossing }
    | ((api: NoInfer<CrossingsApi<F & TraitFacts<T>, P, AllNames<Queries, Faction, Order, State, H>>>) => {
        readonly [kind: string]: Crossing
      })
}

/** What a game may read, write and hear of a type. `@npcc/runtime` takes its types from this. */
export interface HostView<F, P, H, Faction extends string> {
  readonly facts: HostValues<F>
  readonly props: HostValues<P> & { readonly faction: Faction; readonly group: number; readonly role: number }
  readonly actions: { readonly [K in keyof H]: HostValues<H[K]> }
}

/** What a behaviour's module exports by default. */
export interface NpcType<View = unknown> {
  /** Only for the type checker: it is never there. */
  readonly __npcView?: View
  /** The IR: plain JSON that `npcc` accepts in place of the module. */
  readonly __npcIr: { readonly npcIr: 1; readonly name: string; readonly [key: string]: unknown }
  /** Does nothing: no code of a behaviour runs in the game. */
  init(): void
}

/**
 * Describes an NPC type. Its callbacks run once, while compiling.
 *
 * Under node this also runs `npcc check` (found through `NPCC`, else the `npcc` package, else `PATH`), and throws one
 * `Error` with every mistake, joined by `; `.
 */
export declare function npc<
  F extends FactDecls = Nothing,
  P extends PropDecls = Nothing,
  H extends HostActionDecls = Nothing,
  Q extends string = string,
  const Faction extends string = string,
  const Order extends string = string,
  const State extends string = string,
  const Updated = Sets<F>,
  const T extends readonly Trait[] = readonly [],
  Queries = Record<Q, QueryDefinition>,
>(
  definition: Definition<F, P, H, Q, Faction, Order, State, Updated, T, Queries>,
): NpcType<HostView<F & TraitFacts<T>, P, H, Faction>>

/** Describes a type of thing. Hosts, scenes and snapshots treat it as they do an NPC type. */
export declare function thing<
  F extends FactDecls = Nothing,
  P extends PropDecls = Nothing,
  const T extends readonly Trait[] = readonly [],
  const Updated extends Sets<F & TraitFacts<T>> = Sets<F & TraitFacts<T>>,
>(definition: ThingDefinition<F, P, T, Updated>): NpcType<HostView<F & TraitFacts<T>, P, Nothing, never>>

/** A named set of facts that others may read. Declare it in a module that imports no type. */
export declare function trait<F extends FactDecls = Nothing>(name: string, facts?: F): Trait<F>

/** The trait of a level's doors, each of which is a thing at the middle of its base. */
export declare const Door: Trait<{ open: BoolDecl }>

/** A message for `act.send`, with the declarations of its payload. Declare it in a module that imports no type. */
export declare function message<F extends FactDecls = Nothing>(name: string, fields?: F): Message<F>

/** The types of facts and props. */
export declare const t: Types

/** Finds, and the parts of a query. */
export declare const q: QueryParts

/** A step of a boss's timeline, which lasts exactly `ticks` and writes `sets` on each of them. */
export declare function step<Writes = Record<string, unknown>>(
  name: string,
  ticks: number,
  action: Task,
  sets?: NoInfer<Writes>,
): Step<Writes>

/** The two facts that a boss with these phases needs, to spread into `facts`. */
export declare function bossFacts<const Name extends string>(
  phases: readonly Name[],
): {
  /** The current phase. */
  bossPhase: EnumDecl<Name>
  /** Ticks into its timeline. */
  bossClock: IntDecl
}

/** That many seconds as a whole number of ticks. */
export declare function seconds(count: number): number
