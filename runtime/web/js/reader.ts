import { Events } from "./events.js"
import { call, Column, copyNumbers, enter, Handle, leave, numberCount } from "./module.js"
import type { Body, Door, Route } from "./types/level.js"
import type {
  Claim,
  Entity,
  FactsOf,
  LogEntry,
  NpcState,
  NumberArray,
  OpenAction,
  Point,
  PropsOf,
  TypeHandle,
  Vec3,
  Why,
} from "./types/values.js"

/** Lent to the reads that give one number or none, so that they allocate nothing. */
const scratch: [number] = [0]

/** The questions that both a `World` and a `Replay` answer. A wrong call throws an `Error`, and changes nothing. */
export abstract class WorldReader {
  readonly events: Events = new Events(this)
  readonly #handle: Handle
  /** For each type, the numbers of its facts and of its props, which last through reloads. */
  readonly #fields: [facts: Map<string, number>, props: Map<string, number>][] = []

  /** @internal */
  constructor(id: number) {
    this.#handle = new Handle("world", id)
  }

  /** In the order that they were added. */
  abstract get types(): readonly TypeHandle[]

  /** @internal */
  get id(): number {
    return this.#handle.id
  }

  /** @internal */
  indexOf(caller: string, type: TypeHandle): number {
    if (type && this.types[type.index] === type) return type.index
    throw new Error(`${caller}: expected one of this world's types, as addType gives them`)
  }

  /** @internal */
  protected call<Result = void>(subject: string, name: string, ...args: unknown[]): Result {
    return call(name, this.id, [`${subject}.${name}`, ...args])
  }

  /** Frees its memory now, and not when it is collected. */
  dispose(): void {
    this.#handle.free()
  }

  /** The number of the next tick, which is also how many have run. */
  get nextTick(): number {
    return this.call("read", "nextTick")
  }

  /** Sixteen hexadecimal digits for the whole state, the same as in a native game. It reads every NPC. */
  hash(): string {
    return this.call("read", "hash")
  }

  /** Saves the world, with any bytes of your own. A native game can restore it too. */
  snapshot(hostData?: Uint8Array): Uint8Array<ArrayBuffer> {
    return call("snapshot", this.id, ["read.snapshot"], hostData)
  }

  codeOrigin(type: TypeHandle): "compiled" | "interpreted" {
    return this.whyInterpreted(type) === undefined ? "compiled" : "interpreted"
  }

  /** Why a type is interpreted, unless it is compiled. */
  whyInterpreted(type: TypeHandle): string | undefined {
    return this.call("read", "whyInterpreted", this.indexOf("whyInterpreted", type))
  }

  contains(entity: Entity): boolean {
    return this.call("read", "contains", entity)
  }

  /** A player without facts has none. */
  typeOf(entity: Entity): TypeHandle | undefined {
    const index = this.call<number | undefined>("read", "typeOf", entity)
    return index === undefined ? undefined : this.types[index]
  }

  players(): Entity[] {
    return this.call("read", "players")
  }

  /** A type's entities, in the order of the `read` methods. */
  entities<View>(type: TypeHandle<View>): Entity<View>[] {
    const entities = Array.from({ length: this.count(type) }, () => 0)
    this.readEntities(type, entities)
    return entities
  }

  /** In metres, with Y up. Pass `out` to allocate nothing. */
  position(entity: Entity, out: Point = [0, 0, 0]): Point {
    this.#pose("position", entity, 0, 3, out)
    return out
  }

  /** In metres a second. */
  velocity(entity: Entity, out: Point = [0, 0, 0]): Point {
    this.#pose("velocity", entity, 3, 3, out)
    return out
  }

  /** In radians: 0 faces +Z and pi/2 faces +X. */
  yaw(entity: Entity): number {
    this.#pose("yaw", entity, 6, 1, scratch)
    return scratch[0]
  }

  /** A pose is seven numbers: a position, a velocity and a yaw. */
  #pose(caller: string, entity: Entity, first: number, count: number, out: number[]): void {
    if (typeof entity !== "number") throw notAnEntity(caller, entity)
    leave(caller, enter(caller).pose(this.id, entity))
    copyNumbers(first, count, out)
  }

  fact<View, Name extends keyof FactsOf<View> & string>(entity: Entity<View>, name: Name): FactsOf<View>[Name] {
    return (call<unknown>("fact", this.id, ["read.get", entity, false, name]) ?? null) as FactsOf<View>[Name]
  }

  prop<View, Name extends keyof PropsOf<View> & string>(entity: Entity<View>, name: Name): PropsOf<View>[Name] {
    return (call<unknown>("prop", this.id, ["read.get", entity, true, name]) ?? null) as PropsOf<View>[Name]
  }

  /** A faction fact's value, or with no `faction` a world fact's, as a number. */
  sharedFact(fact: string, faction?: string): number {
    return this.call("read", "sharedFact", fact, faction)
  }

  count(type: TypeHandle): number {
    return this.#read("count", type, Column.none, 0, scratch)
  }

  /** Like each `read` method, it fills the start of `out` for all of a type, allocates nothing, and gives their count. */
  readEntities(type: TypeHandle, out: Float64Array | Uint32Array | number[]): number {
    return this.#read("readEntities", type, Column.entities, 0, out)
  }

  /** An x, a y and a z for each. */
  readPositions(type: TypeHandle, out: NumberArray): number {
    return this.#read("readPositions", type, Column.positions, 0, out)
  }

  /** An x and a z for each. */
  readVelocities(type: TypeHandle, out: NumberArray): number {
    return this.#read("readVelocities", type, Column.velocities, 0, out)
  }

  /** The x and z of the unit vector that each faces along, which are the sine and cosine of its yaw. */
  readHeadings(type: TypeHandle, out: NumberArray): number {
    return this.#read("readHeadings", type, Column.headings, 0, out)
  }

  /** A number for each, or three for a point. A bool is 0 or 1, and an enum the index of its value. */
  readFact<View>(type: TypeHandle<View>, name: keyof FactsOf<View> & string, out: NumberArray): number {
    return this.#read("readFact", type, Column.field, this.#field("readFact", type, 0, name), out)
  }

  /** As `readFact`. */
  readProp<View>(type: TypeHandle<View>, name: keyof PropsOf<View> & string, out: NumberArray): number {
    return this.#read("readProp", type, Column.field, this.#field("readProp", type, 1, name), out)
  }

  #field(caller: string, type: TypeHandle, isProp: 0 | 1, name: string): number {
    const index = this.indexOf(caller, type)
    const known = (this.#fields[index] ??= [new Map(), new Map()])[isProp]
    if (!known.has(name)) known.set(name, call(caller, this.id, ["read.field", index, isProp === 1, name]))
    return known.get(name)!
  }

  /** @internal */
  protected forgetFields(): void {
    this.#fields.length = 0
  }

  #read(caller: string, type: TypeHandle, column: number, field: number, out: NumberArray): number {
    const index = this.indexOf(caller, type)
    const count = leave(caller, enter(caller).read(this.id, index, column, field))
    const numbers = numberCount()
    if (!(out?.length >= numbers))
      throw new Error(`${caller}: ${count} entities need an array of ${numbers} numbers, not ${out?.length}`)
    copyNumbers(0, numbers, out)
    return count
  }

  /** An NPC's rules, task path and animation. */
  npc(npc: Entity): NpcState {
    return this.call("read", "npc", npc)
  }

  /** Its last 16 changes of rule or task path, oldest first. */
  log(npc: Entity): LogEntry[] {
    return this.call("read", "log", npc)
  }

  /** The answer that it has to a query: a point, or for a find an entity. */
  answer(npc: Entity, query: string): Point | Entity | undefined {
    return this.call("read", "answer", npc, query)
  }

  /** The points that it has yet to walk to. There are none on open ground. */
  route(npc: Entity): Point[] {
    return this.call("read", "route", npc)
  }

  /** Every place that is held. */
  claims(): Claim[] {
    return this.call("read", "claims")
  }

  /** Every host action that waits for an answer. */
  openActions(): OpenAction[] {
    return this.call("read", "openActions")
  }

  /** Has every tick explain this entity's decision, for `why`, until called with null. It changes no result. */
  watch(entity: Entity | null): void {
    this.call("entities", "watch", entity)
  }

  /** Why the watched entity did what it did on the last tick, if it was awake. */
  why(): Why | undefined {
    const found = this.call<[string, Omit<Why, "text">] | undefined>("read", "why")
    return found && { text: found[0], ...found[1] }
  }

  /** The height of the floor that a point is on or above. There is none inside a wall or over a void. */
  floorAt(point: Vec3): number | undefined {
    return this.call("ask", "floorAt", point)
  }

  lightAt(point: Vec3): number {
    return this.call("ask", "lightAt", point)
  }

  /** The kind of the area that a point is in. */
  areaAt(point: Vec3): string | undefined {
    return this.call("ask", "areaAt", point)
  }

  lineOfSight(from: Vec3, to: Vec3): boolean {
    return this.call("ask", "lineOfSight", from, to)
  }

  /** Finds a route at once, however long that takes. */
  findRoute(from: Vec3, to: Vec3, body: Body = {}): Route {
    return this.call("ask", "findRoute", from, to, body)
  }

  door(id: Door["id"]): { readonly entity: Entity; readonly open: boolean } {
    return this.call("ask", "door", id)
  }
}

export function notAnEntity(caller: string, given: unknown): Error {
  return new Error(`${caller}: expected an entity's handle, got ${given === null ? given : typeof given}`)
}
