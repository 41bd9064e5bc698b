// Declaring facts and props, and the types that follow from the declarations.

import type {
  Bool,
  BoolLike,
  Entity,
  Enum,
  IntFact,
  Merge,
  Num,
  NumLike,
  Point,
  PointFact,
  PointLike,
  Route,
  Vec3,
} from "./expressions.js"

declare const declares: unique symbol

/** What `t` makes: how a rule reads the value, what a rule may write to it, and where it may be declared. */
export interface Decl<Read, Write, Use> {
  readonly [declares]: { readonly read: Read; readonly write: Write; readonly use: Use }
}

/** `t.num()`. */
export type NumDecl = Decl<Num, NumLike, { fact: true; prop: true; shared: true }>
/** `t.int()`. */
export type IntDecl = Decl<IntFact, NumLike, { fact: true; prop: true; shared: true }>
/** `t.bool()`. */
export type BoolDecl = Decl<Bool, BoolLike, { fact: true; prop: true; shared: true }>
/** `t.enum([...])`. */
export type EnumDecl<V extends string> = Decl<Enum<V>, V | Enum<V>, { fact: true; prop: true; shared: true }>
/** `t.entity()`. */
export type EntityDecl = Decl<Entity, Entity, { fact: true; prop: true }>
/** `t.point()`. */
export type PointDecl = Decl<PointFact, PointLike, { fact: true }>
/** `t.route()`. */
export type RouteDecl = Decl<Route, never, { prop: true }>
/** `t.place()`. */
export type PlaceDecl = Decl<Point, never, { prop: true; place: true }>
/** `t.faction(D)` or `t.world(D)`. */
export type SharedDecl<D> = Decl<
  ReadOf<D> extends Num ? Num : ReadOf<D>,
  WriteOf<D> | Merge<WriteOf<D>>,
  { fact: true }
>

/** A type's `facts`, or those of them that a helper needs. */
export type FactDecls = { readonly [name: string]: Decl<unknown, unknown, { fact: true }> }
/** A type's `props`, or those of them that a helper needs. */
export type PropDecls = { readonly [name: string]: Decl<unknown, unknown, { prop: true }> }
/** No declarations. */
export type Nothing = Record<never, never>

type ReadOf<D> = D extends Decl<infer Read, unknown, unknown> ? Read : never
type WriteOf<D> = D extends Decl<unknown, infer Write, unknown> ? Write : never

/** The `fact` or `prop` of a type with these declarations. */
export type Reads<D> = { readonly [K in keyof D]: ReadOf<D[K]> }
/** A value for each of these declarations. */
export type Values<D> = { readonly [K in keyof D]: WriteOf<D[K]> }
/** New values for some of these facts. */
export type Sets<F> = [keyof F] extends [never] ? { readonly [name: string]: never } : Partial<Values<F>>
/** The names of the place props among these. */
export type Places<P> = { [K in keyof P]: P[K] extends PlaceDecl ? K : never }[keyof P]

/** Stands for an entity in {@link HostValues}, where a binding puts its own handle. */
export interface EntitySlot {
  readonly entity: true
}

type HostValue<D> = D extends RouteDecl
  ? readonly Vec3[]
  : D extends PlaceDecl | PointDecl
    ? Vec3
    : D extends EntityDecl
      ? EntitySlot
      : ReadOf<D> extends Enum<infer V>
        ? V
        : ReadOf<D> extends Bool
          ? boolean
          : number

/** These declarations as a game reads and writes them. */
export type HostValues<D> = { readonly [K in keyof D]: HostValue<D[K]> }

/** How a number fact is bounded, and how it changes by itself. */
export interface NumOptions {
  /** Added each second, a sixtieth on every tick. */
  readonly perSecond?: number
  /** It never goes below this, even when the game writes it. */
  readonly min?: number
  /** It never goes above this, even when the game writes it. */
  readonly max?: number
}

/** The types of facts and props. Each takes its default. */
export interface Types {
  /** A number, as a fact or a prop; 0 by default. */
  num(initial?: number, options?: NumOptions): NumDecl
  /** A fact or a prop that is a whole number from 0 to 16,777,216; 0 by default. What is written to it is rounded down. */
  int(initial?: number, options?: Omit<NumOptions, "perSecond">): IntDecl
  /** A fact or a prop that is true or false; false by default. */
  bool(initial?: boolean): BoolDecl
  /** A fact or a prop that is one of `values`; the first by default. */
  enum<const V extends string>(values: readonly V[], initial?: NoInfer<V>): EnumDecl<V>
  /** A fact or a prop that holds a player, an NPC or a thing; none at first. */
  entity(): EntityDecl
  /** A fact that holds a position in metres; the origin by default. Writing it counts 3 towards `maxWrites`. */
  point(initial?: Vec3): PointDecl
  /** A prop that is a list of positions in metres; empty by default. */
  route(initial?: readonly Vec3[]): RouteDecl
  /** A prop that is one position in metres; the origin by default. */
  place(initial?: Vec3): PlaceDecl
  /** A fact with one value for each faction, shared by all types that declare it. Needs `factions`. */
  faction<D extends Decl<unknown, unknown, { shared: true }>>(fact: D): SharedDecl<D>
  /** A fact with one value for the world, shared by all types that declare it. */
  world<D extends Decl<unknown, unknown, { shared: true }>>(fact: D): SharedDecl<D>
}

export {}
