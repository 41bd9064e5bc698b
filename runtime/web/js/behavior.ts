import { call, Handle, isLoaded } from "./module.js"
import type { BehaviorModule } from "./types/values.js"

export interface BehaviorOptions {
  /** Runs it in the interpreter, which gives the same bits many times more slowly. */
  readonly interpret?: boolean
}

/** @internal IR, with the name and text of each file that its places point into. */
export interface Source {
  readonly ir: string
  readonly files: readonly (readonly [name: string, text: string])[]
}

interface Compiled {
  readonly handle: Handle
  readonly name: string
  readonly isThing: boolean
  readonly traits: readonly string[]
}

const ofModules = new WeakMap<object, Behavior>()

/** A type of NPC or thing, which any number of worlds can share. */
export class Behavior<View = unknown> {
  /** Only for the type checker: it is never there. */
  declare readonly __npcView?: View
  #compiled: Compiled | undefined
  #source: Source
  readonly #interpret: boolean

  private constructor(source: Source, interpret: boolean) {
    this.#source = source
    this.#interpret = interpret
  }

  /** Checks and compiles the text of a `.npc.json` file. Before `init` has finished, that waits for its first use. */
  static fromIr<View = unknown>(ir: string, options: BehaviorOptions = {}): Behavior<View> {
    const behavior = new Behavior<View>({ ir, files: [] }, options.interpret ?? false)
    if (isLoaded()) behavior.#compile()
    return behavior
  }

  /** @internal */
  static fromSource<View = unknown>(source: Source): Behavior<View> {
    return new Behavior(source, false)
  }

  /** @internal Without the Vite plugin, a behaviour's module gives the SDK's own object. */
  static of(caller: string, given: Behavior | BehaviorModule): Behavior {
    if (given instanceof Behavior) return given
    if (!given?.__npcIr)
      throw new Error(`${caller}: expected a Behavior, or the default export of a behaviour's module`)
    if (!ofModules.has(given)) ofModules.set(given, Behavior.fromIr(JSON.stringify(given.__npcIr)))
    return ofModules.get(given)!
  }

  get name(): string {
    return this.#compile().name
  }

  /** Whether it was made with `thing`. */
  get isThing(): boolean {
    return this.#compile().isThing
  }

  get traits(): readonly string[] {
    return this.#compile().traits
  }

  /** @internal */
  get id(): number {
    return this.#compile().handle.id
  }

  /** @internal */
  get wantsInterpreter(): boolean {
    return this.#interpret
  }

  /** @internal Worlds keep the old code until they reload. */
  replace(source: Source): void {
    this.dispose()
    this.#source = source
  }

  /** Frees its code once no world runs it, and not when it is collected. Using it again compiles it again. */
  dispose(): void {
    this.#compiled?.handle.free()
    this.#compiled = undefined
  }

  #compile(): Compiled {
    if (this.#compiled) return this.#compiled
    const request = ["new.behavior", this.#interpret, this.#source.ir, this.#source.files]
    const { id, ...described } = call<Omit<Compiled, "handle"> & { id: number }>("Behavior", 0, request)
    return (this.#compiled = { handle: new Handle("behavior", id), ...described })
  }
}
