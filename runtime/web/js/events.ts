import { call } from "./module.js"
import type { WorldReader } from "./reader.js"
import { type ActionEvent, EVENT_NAMES, type EventName, type Messages, type NpcEvent } from "./types/events.js"
import type { ActionsOf, NpcType } from "./types/values.js"

type Listener = (event: never) => void

/** What NPCs tell the game, and what it tells them. */
export class Events {
  readonly #world: WorldReader
  readonly #listeners = new Map<EventName, readonly Listener[]>()

  /** @internal */
  constructor(world: WorldReader) {
    this.#world = world
  }

  /** Calls `listener` after each tick, for each such event of it. It may change the world. Returns a way to stop. */
  on<Name extends EventName>(name: Name, listener: (event: NpcEvent<Name>) => void): () => void {
    if (!EVENT_NAMES.includes(name))
      throw new Error(`events.on: unknown event ${name} (known: ${EVENT_NAMES.join(", ")})`)
    if (typeof listener !== "function") throw new Error("events.on: the listener must be a function")
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener])
    return () => this.off(name, listener)
  }

  off<Name extends EventName>(name: Name, listener: (event: NpcEvent<Name>) => void): void {
    const others = this.#listeners.get(name)?.filter((other) => other !== listener) ?? []
    if (others.length > 0) this.#listeners.set(name, others)
    else this.#listeners.delete(name)
  }

  /** As `on("npc.action.start")`, for one host action of one type, with the types of its arguments. */
  onAction<View, Name extends keyof ActionsOf<View> & string>(
    type: NpcType<View>,
    name: Name,
    listener: (event: ActionEvent<View, Name>) => void,
  ): () => void {
    this.#world.indexOf("events.onAction", type)
    return this.on("npc.action.start", (event) => {
      const isWanted =
        event.data.name === name && this.#world.contains(event.by) && this.#world.typeOf(event.by) === type
      if (isWanted) listener(event as ActionEvent<View, Name>)
    })
  }

  /** Tells NPCs something, which they read on the next tick. */
  emit<Name extends keyof Messages>(name: Name, data: Messages[Name]): void {
    call("events.emit", this.#world.id, ["entities.emit", name, data])
  }

  /** All of the last tick's events, in order. */
  last(): NpcEvent[] {
    return call("events.last", this.#world.id, ["read.events", null])
  }

  /** Why the last tick ignored each message that it did, such as one for a faction that no type has. */
  ignored(): string[] {
    return call("events.ignored", this.#world.id, ["read.ignored"])
  }

  /** @internal A listener that throws does not cost the others their events. */
  deliver(): void {
    if (this.#listeners.size === 0) return
    const errors: unknown[] = []
    for (const event of call<NpcEvent[]>("tick", this.#world.id, ["read.events", [...this.#listeners.keys()]])) {
      for (const listener of this.#listeners.get(event.name) ?? []) {
        try {
          listener(event as never)
        } catch (error) {
          errors.push(error)
        }
      }
    }
    if (errors.length > 0) throw errors[0]
  }
}
