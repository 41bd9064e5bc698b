// The one instance of npcc.wasm, and the only code that calls it. Its other side is in ../src.

import { fetchBytes } from "#fetch"

import { Linker } from "./linker.js"
import type { Ray } from "./types/values.js"

export const VERSION = "0.2.0"

export const PosePart = { position: 0, velocity: 1, yaw: 2, push: 3 } as const
export const Column = { none: 0, entities: 1, positions: 2, velocities: 3, headings: 4, field: 5 } as const

/** npcc.wasm: where to fetch it, its bytes, or the module that a platform has compiled from them. */
export type WasmSource = URL | string | BufferSource | WebAssembly.Module

interface Exports {
  memory: WebAssembly.Memory
  __indirect_function_table: WebAssembly.Table
  start(): void
  input(bytes: number): number
  call(object: number, textBytes: number): number
  output(): number
  output_bytes(): number
  numbers(): number
  number_count(): number
  tick(world: number, castsRays: boolean): number
  pose(world: number, entity: number): number
  set_pose(world: number, entity: number, part: number, x: number, y: number, z: number): number
  read(world: number, type: number, column: number, field: number): number
}

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()]
const NO_BYTES = new Uint8Array()
const NOT_LOADED = "await init() first"
const TRAPPED = "npcc has stopped, since it ran out of memory or stack"

let loading: Promise<void> | undefined
let wasm: Exports | undefined
let linker: Linker
/** Why no call can be made. It is set during each one, and so stays set if that one traps. */
let obstacle: string | undefined = NOT_LOADED
let heap = new Float64Array()
/** The `isClear` of the tick that is running, and the first thing that it threw. */
let caster: ((ray: Ray) => boolean) | undefined
let casterError: { thrown: unknown } | undefined
const ray = {
  from: [0, 0, 0] as [number, number, number],
  to: [0, 0, 0] as [number, number, number],
  npc: 0,
  target: 0,
}

/** Loads the runtime. Await it once, before anything else. Later calls do nothing. */
export function init(source: WasmSource = new URL("./npcc.wasm", import.meta.url)): Promise<void> {
  return (loading ??= load(source).catch((cause: unknown) => {
    loading = undefined
    throw new Error(`init: npcc.wasm could not be loaded: ${cause instanceof Error ? cause.message : cause}`, { cause })
  }))
}

async function load(source: WasmSource): Promise<void> {
  const code = typeof source === "string" || source instanceof URL ? await fetchBytes(source) : source
  const module = code instanceof WebAssembly.Module ? code : await WebAssembly.compile(code)
  const exports = (await WebAssembly.instantiate(module, { npcc: imports })).exports as unknown as Exports
  exports.start()
  ;[wasm, linker, obstacle] = [exports, new Linker(exports.memory, exports.__indirect_function_table), undefined]
  const version = call<string>("init", 0, ["new.version"])
  if (version === VERSION) return
  ;[wasm, obstacle] = [undefined, NOT_LOADED]
  throw new Error(`it is version ${version}, and this package is ${VERSION}`)
}

/** Addresses arrive as signed numbers. */
function bytesAt(address: number, length: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(wasm!.memory.buffer, address >>> 0, length >>> 0)
}

const imports = {
  link(code: number, bytes: number, wallBetween: number, slots: number, reason: number, room: number): number {
    try {
      const filled = linker.link(bytesAt(code, bytes), wallBetween)
      new Uint32Array(wasm!.memory.buffer, slots >>> 0).set(filled)
      return 0
    } catch (error) {
      return encoder.encodeInto(`compiling was refused: ${error}`, bytesAt(reason, room)).written
    }
  },
  unlink: (slot: number): void => linker.unlink(slot),
  is_clear(
    x: number,
    y: number,
    z: number,
    toX: number,
    toY: number,
    toZ: number,
    npc: number,
    target: number,
  ): boolean {
    if (casterError) return false
    ray.from[0] = x
    ray.from[1] = y
    ray.from[2] = z
    ray.to[0] = toX
    ray.to[1] = toY
    ray.to[2] = toZ
    ray.npc = npc
    ray.target = target
    obstacle = "npcc cannot be called from isClear, in the middle of a tick"
    // Unwinding through the tick would leave the world half changed.
    try {
      return Boolean(caster!(ray))
    } catch (thrown) {
      casterError = { thrown }
      return false
    } finally {
      obstacle = TRAPPED
    }
  },
  panicked(message: number, bytes: number): void {
    obstacle = `npcc has stopped because of a bug in it: ${decoder.decode(bytesAt(message, bytes))}`
    console.error(obstacle)
  },
}

export function isLoaded(): boolean {
  return wasm !== undefined
}

/** Every call into the module is `leave(name, enter(name).something())`. `name` starts any error's message. */
export function enter(name: string): Exports {
  if (obstacle !== undefined) throw new Error(`${name}: ${obstacle}`)
  obstacle = TRAPPED
  return wasm!
}

export function leave(name: string, result: number): number {
  obstacle = undefined
  if (result < 0) throw new Error(`${name}: ${decoder.decode(output())}`)
  return result
}

function output(): Uint8Array {
  return bytesAt(wasm!.output(), wasm!.output_bytes())
}

/** JSON would turn NaN into null, which means "left out", and a typed array into an object. */
function plain(_: string, value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value)
  if (typeof value === "bigint") return `${value}n`
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value
}

/** Makes one of the calls in ../src/calls.rs. */
export function call<Result = void>(
  name: string,
  object: number,
  request: unknown[],
  bytes: Uint8Array = NO_BYTES,
): Result {
  if (!(bytes instanceof Uint8Array)) throw new Error(`${name}: expected bytes, as a Uint8Array`)
  const text = encoder.encode(JSON.stringify(request, plain))
  const length = text.length + bytes.length
  const address = leave(name, enter(name).input(length) >>> 0)
  if (address === 0) throw new Error(`${name}: there is no memory for ${length} bytes`)
  const input = bytesAt(address, length)
  input.set(text)
  input.set(bytes, text.length)
  const isBytes = leave(name, enter(name).call(object, text.length))
  return (isBytes ? output().slice() : (JSON.parse(decoder.decode(output())) ?? undefined)) as Result
}

/** Gives how many events there were. */
export function tick(world: number, isClear: ((ray: Ray) => boolean) | undefined): number {
  const exports = enter("tick")
  caster = isClear
  const events = leave("tick", exports.tick(world, isClear !== undefined))
  caster = undefined
  return events
}

/** Throws what the last tick's `isClear` did, if anything. */
export function throwCasterError(): void {
  const error = casterError
  casterError = undefined
  if (error) throw error.thrown
}

/** How many numbers the last call gave. */
export function numberCount(): number {
  return wasm!.number_count()
}

/** Copies some of the numbers that the last call gave. */
export function copyNumbers(first: number, count: number, out: { [index: number]: number }): void {
  // Growing the memory empties every view of it.
  if (heap.length === 0) heap = new Float64Array(wasm!.memory.buffer)
  const from = heap
  const start = (wasm!.numbers() >>> 3) + first
  for (let index = 0; index < count; index++) out[index] = from[start + index]!
}

const forgotten = new FinalizationRegistry<[kind: string, id: number]>(([kind, id]) => {
  if (obstacle === undefined) call("dispose", id, [`free.${kind}`])
})

/** An object inside the module, which is freed when this is collected, if not before. */
export class Handle {
  constructor(
    private readonly kind: string,
    readonly id: number,
  ) {
    forgotten.register(this, [kind, id], this)
  }

  free(): void {
    call("dispose", this.id, [`free.${this.kind}`])
    forgotten.unregister(this)
  }
}
