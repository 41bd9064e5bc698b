import { Behavior } from "./behavior.js"
import { call, enter, Handle, leave, PosePart, throwCasterError, tick } from "./module.js"
import { notAnEntity, WorldReader } from "./reader.js"
import type { Area, Box, Level, Light, Link } from "./types/level.js"
import type {
  BehaviorModule,
  Entity,
  FactsOf,
  Loss,
  NpcType,
  Placement,
  PropsOf,
  Ray,
  Restored,
  SpawnOptions,
  Vec3,
} from "./types/values.js"

type AnyBehavior<View = unknown> = Behavior<View> | BehaviorModule<View>

/** For hot reloading, which must find every world without keeping one alive. */
const living = new Set<WeakRef<World>>()
const collected = new FinalizationRegistry<WeakRef<World>>((world) => living.delete(world))

/** A copy of a world's state that is quick to take and to go back to. Reuse a few: each keeps its memory. */
export class Checkpoint {
  /** @internal */
  readonly handle = new Handle("checkpoint", call("Checkpoint", 0, ["new.checkpoint"]))

  /** Frees its memory now, and not when it is collected. */
  dispose(): void {
    this.handle.free()
  }
}

/** NPCs, players and a level, advanced a sixtieth of a second at a time. The same calls always give the same bits. */
export class World extends WorldReader {
  readonly #types: { readonly index: number; readonly name: string; behavior: Behavior }[] = []
  readonly #self = new WeakRef<World>(this)

  /** An empty world on endless flat ground. `seed` decides every `random()`. */
  constructor(options: { readonly seed?: number } = {}) {
    super(call("World", 0, ["new.world", options.seed ?? 0]))
    living.add(this.#self)
    collected.register(this, this.#self)
  }

  /** @internal */
  static all(): World[] {
    return [...living].flatMap((world) => world.deref() ?? [])
  }

  /** Bytes of your own that were saved with a snapshot. */
  static hostData(snapshot: Uint8Array): Uint8Array<ArrayBuffer> {
    return call("hostData", 0, ["new.hostData"], snapshot)
  }

  override dispose(): void {
    super.dispose()
    living.delete(this.#self)
  }

  get types(): readonly NpcType[] {
    return this.#types
  }

  /** NPCs act in the order of their types, and then of their spawning. */
  addType<View>(given: AnyBehavior<View>): NpcType<View> {
    const behavior = Behavior.of("addType", given)
    const type = {
      index: this.call<number>("saves", "addType", behavior.id),
      behavior,
      get name(): string {
        return this.behavior.name
      },
    }
    this.#types.push(type)
    const reason = behavior.wantsInterpreter ? undefined : this.whyInterpreted(type)
    if (reason) console.warn(`[npcc] ${behavior.name} is interpreted, which is slower: ${reason}`)
    return type as NpcType<View>
  }

  /** Makes a type's NPCs think only on every so many ticks, in turns. They still sense and move on each. */
  setThinkEvery(type: NpcType, ticks: number): void {
    this.call("entities", "setThinkEvery", this.indexOf("setThinkEvery", type), ticks)
  }

  /**
   * Advances the world, and then calls the listeners of its events.
   *
   * With `isClear`, your physics answers for line of sight in place of the level. It is given the same object for every
   * ray, and may not call npcc.
   */
  tick(isClear?: (ray: Ray) => boolean): void {
    if (isClear !== undefined && typeof isClear !== "function")
      throw new Error("tick: it takes a function for rays, or nothing; a tick is always 1/60 s")
    try {
      if (tick(this.id, isClear) > 0) this.events.deliver()
    } finally {
      throwCasterError()
    }
  }

  /** Adds an NPC or a thing. */
  spawn<View>(type: NpcType<View>, options: SpawnOptions<NoInfer<View>> = {}): Entity<View> {
    return this.call("entities", "spawn", false, this.indexOf("spawn", type), options)
  }

  /** Adds something for NPCs to see, which you move. */
  spawnPlayer(options: Placement = {}): Entity {
    return call("spawnPlayer", this.id, ["entities.spawn", true, null, options])
  }

  /** Adds a player that has the traits, facts and props of a type of thing. */
  spawnPlayerAs<View>(type: NpcType<View>, options: SpawnOptions<NoInfer<View>> = {}): Entity<View> {
    return call("spawnPlayerAs", this.id, ["entities.spawn", true, this.indexOf("spawnPlayerAs", type), options])
  }

  remove(entity: Entity): void {
    this.call("entities", "remove", entity)
  }

  /** Moves a player, or teleports an NPC. */
  setPosition(entity: Entity, position: Vec3): void {
    this.#setVector("setPosition", entity, PosePart.position, position)
  }

  setVelocity(entity: Entity, velocity: Vec3): void {
    this.#setVector("setVelocity", entity, PosePart.velocity, velocity)
  }

  setYaw(entity: Entity, yaw: number): void {
    this.#setPose("setYaw", entity, PosePart.yaw, yaw, 0, 0)
  }

  /** Shoves an NPC along the ground, in metres a second. */
  push(npc: Entity, velocity: Vec3): void {
    this.#setVector("push", npc, PosePart.push, velocity)
  }

  #setVector(caller: string, entity: Entity, part: number, vector: Vec3): void {
    if (vector?.length !== 3) throw new Error(`${caller}: expected [x, y, z]`)
    this.#setPose(caller, entity, part, vector[0], vector[1], vector[2])
  }

  #setPose(caller: string, entity: Entity, part: number, x: number, y: number, z: number): void {
    if (typeof entity !== "number") throw notAnEntity(caller, entity)
    if (typeof x !== "number" || typeof y !== "number" || typeof z !== "number")
      throw new Error(`${caller}: expected numbers`)
    leave(caller, enter(caller).set_pose(this.id, entity, part, x, y, z))
  }

  setFact<View, Name extends keyof FactsOf<View> & string>(
    entity: Entity<View>,
    name: Name,
    value: FactsOf<View>[Name],
  ): void {
    call("setFact", this.id, ["entities.set", entity, { facts: { [name]: value ?? null } }])
  }

  setProp<View, Name extends keyof PropsOf<View> & string>(
    entity: Entity<View>,
    name: Name,
    value: PropsOf<View>[Name],
  ): void {
    call("setProp", this.id, ["entities.set", entity, { props: { [name]: value ?? null } }])
  }

  /** While you move an NPC, a tick leaves its position alone, and its velocity and yaw are the ones that it wants. */
  setHostMoved(npc: Entity, hostMoved: boolean): void {
    this.call("entities", "setHostMoved", npc, hostMoved)
  }

  /** Scales the range at which an entity is seen. It starts at 1. */
  setVisibility(entity: Entity, scale: number): void {
    this.call("entities", "setVisibility", entity, scale)
  }

  setAsleep(npc: Entity, asleep: boolean): void {
    this.call("entities", "setAsleep", npc, asleep)
  }

  /** Keeps only so many NPCs awake: those nearest to any player. */
  setAwakeLimit(limit: number | null): void {
    this.call("entities", "setAwakeLimit", limit)
  }

  /** Forces an NPC's animation, until called with null. */
  overrideAnim(npc: Entity, state: string | null): void {
    this.call("entities", "overrideAnim", npc, state)
  }

  /** Names the states that an NPC's animator has. When it picks any other, it stays as it was. */
  setAnimStates(npc: Entity, states: readonly string[]): void {
    this.call("entities", "setAnimStates", npc, states)
  }

  /** What `why` and recordings call an entity. */
  setName(entity: Entity, name: string): void {
    this.call("entities", "setName", entity, name)
  }

  /** With null, the world goes back to endless flat ground. */
  setLevel(level: Level | null): void {
    call("setLevel", this.id, ["level.set", level])
  }

  /** Gives its number. Those that came with the level are numbered from 1, as are links, lights and areas. */
  addBox(box: Box): number {
    return this.call("level", "addBox", box)
  }

  removeBox(box: number): void {
    this.call("level", "removeBox", box)
  }

  addLink(link: Link): number {
    return this.call("level", "addLink", link)
  }

  removeLink(link: number): void {
    this.call("level", "removeLink", link)
  }

  addArea(area: Area): number {
    return this.call("level", "addArea", area)
  }

  removeArea(area: number): void {
    this.call("level", "removeArea", area)
  }

  addLight(light: Light): number {
    return this.call("level", "addLight", light)
  }

  /** Replaces a light, named by its number or its `id`, to move or dim it. */
  setLight(which: number | string, light: Light): void {
    this.call("level", "setLight", which, light)
  }

  setLit(light: number | string, lit: boolean): void {
    this.call("level", "setLit", light, lit)
  }

  removeLight(light: number | string): void {
    this.call("level", "removeLight", light)
  }

  /** Says whether the door now is as asked: it stays open while anyone is in it. */
  setDoor(id: string, open: boolean): boolean {
    return this.call("level", "setDoor", id, open)
  }

  /** How many steps of route search a tick may take. */
  setRouteBudget(steps: number | null): void {
    this.call("level", "setRouteBudget", steps)
  }

  /** Gives a type an edited behaviour, and says what could not be kept. */
  reload(type: NpcType, behavior: AnyBehavior): Loss[] {
    return this.reloadAll([[type, behavior]])
  }

  /** An edit to a trait, a message or a shared fact must reach all of its types at once. */
  reloadAll(edits: readonly (readonly [NpcType, AnyBehavior])[]): Loss[] {
    const types = edits.map(([type]) => this.indexOf("reload", type))
    const behaviors = edits.map(([, behavior]) => Behavior.of("reload", behavior))
    const ids = behaviors.map(({ id }) => id)
    const losses = this.call<Loss[]>("saves", "reload", types, ids)
    types.forEach((type, edit) => (this.#types[type]!.behavior = behaviors[edit]!))
    return losses
  }

  /** Makes an NPC one of another type. It keeps its handle, its pose, and the facts and props that both have. */
  changeType(npc: Entity, type: NpcType): Loss[] {
    return this.call("entities", "changeType", npc, this.indexOf("changeType", type))
  }

  /** Removes an NPC, and gives it as bytes for `putNpc`. */
  takeNpc(npc: Entity): Uint8Array<ArrayBuffer> {
    return this.call("entities", "takeNpc", npc)
  }

  putNpc<View>(type: NpcType<View>, saved: Uint8Array): { npc: Entity<View>; losses: Loss[] } {
    return call("putNpc", this.id, ["saves.putNpc", this.indexOf("putNpc", type)], saved)
  }

  /** Replaces all state with a snapshot's. Add the types and set the level first. Saved handles are good again. */
  restore(snapshot: Uint8Array): Restored {
    return call("restore", this.id, ["saves.restore"], snapshot)
  }

  /** Copies the world's state over a checkpoint. */
  checkpoint(into: Checkpoint = new Checkpoint()): Checkpoint {
    this.call("saves", "checkpoint", into?.handle?.id)
    return into
  }

  rollBack(checkpoint: Checkpoint): void {
    this.call("saves", "rollBack", checkpoint?.handle?.id)
  }

  /** Starts a recording for `npcc debug`, in memory. With `seconds`, only about the last so many are kept. */
  startRecording(options: { readonly seconds?: number } = {}): void {
    call("startRecording", this.id, ["recording.start", options.seconds])
  }

  /** With `seconds`, a whole file of what is kept. Otherwise, the file's next bytes, which are then dropped from memory. */
  takeRecording(): Uint8Array<ArrayBuffer> {
    return call("takeRecording", this.id, ["recording.take"])
  }

  /** Ends the recording, and gives what `takeRecording` would. */
  stopRecording(): Uint8Array<ArrayBuffer> {
    return call("stopRecording", this.id, ["recording.stop"])
  }
}
