// Where ticks come from: the npcc that serves the page, or a replay inside it.

import type { Detail, Frame, Order, Parts, Point, Status } from "./wire.ts"

export interface View extends Parts {
  frame: Frame
  crowd: Crowd
  status: Status
  detail: Detail | null
}

export interface Source {
  readonly isServed: boolean
  /** A server may fall short of a distant tick, and gets nearer each time it is asked. */
  view(tick: number, selected: number | null, orders: Order[], latest: boolean): Promise<View>
  /** One NPC on another tick, if that can be had at once. */
  peek(tick: number, selected: number): Promise<Detail | null>
  /** Whether a file has been saved since the last view. */
  hasNews(): Promise<boolean>
  /** The tick to show after `ticks` steps. */
  step(from: number, ticks: number): number
  /** The first tick that it has from `tick` on. */
  firstFrom(tick: number): number
}

const WORDS = 6

/** Every NPC, as six words: its number, its type and rule, its position and its yaw. */
export class Crowd {
  readonly length: number
  private readonly words: Uint32Array
  private readonly numbers: Float32Array

  constructor({ buffer, byteOffset: offset, length: bytes }: Uint8Array<ArrayBuffer>) {
    this.words = new Uint32Array(buffer, offset, bytes / 4)
    this.numbers = new Float32Array(buffer, offset, bytes / 4)
    this.length = this.words.length / WORDS
  }

  number = (index: number) => this.words[index * WORDS]!
  /** An index into the rules of all types, one type after another. */
  rule = (index: number) => this.words[index * WORDS + 1]!
  x = (index: number) => this.numbers[index * WORDS + 2]!
  y = (index: number) => this.numbers[index * WORDS + 3]!
  z = (index: number) => this.numbers[index * WORDS + 4]!
  yaw = (index: number) => this.numbers[index * WORDS + 5]!
  pos = (index: number): Point => [this.x(index), this.y(index), this.z(index)]

  find(test: (index: number) => boolean): number | null {
    for (let index = 0; index < this.length; index++) if (test(index)) return index
    return null
  }

  indexOf(number: number | null): number | null {
    return number === null ? null : this.find((index) => this.number(index) === number)
  }
}

/** Reads packets: two lengths, JSON, and bytes. */
function* packets<Head>(buffer: ArrayBuffer): Generator<[Head, Uint8Array<ArrayBuffer>]> {
  for (let at = 0; at < buffer.byteLength;) {
    const [text = 0, rest = 0] = new Uint32Array(buffer, at, 2)
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, at + 8, text))) as Head
    yield [head, new Uint8Array(buffer, at + 8 + text, rest)]
    at += 8 + text + rest
  }
}

function partsOf(frame: Frame, known: Record<string, unknown>): Parts {
  return Object.fromEntries(Object.entries(frame.keys).map(([name, key]) => [name, known[key]])) as unknown as Parts
}

/** Asks the npcc that serves the page. */
export async function post(path: string, body: unknown): Promise<Response> {
  const headers = { "Content-Type": "application/json" }
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) })
  if (!response.ok) throw new Error(await response.text())
  return response
}

export class Live implements Source {
  readonly isServed = true
  private known: Record<string, unknown> = {}
  private news: unknown
  private noticed?: number

  async view(tick: number, selected: number | null, orders: Order[], latest: boolean): Promise<View> {
    const [head, crowd] = await this.ask({ tick, selected, orders, latest })
    const known = { ...this.known, ...head.frame.parts }
    this.known = Object.fromEntries(Object.values(head.frame.keys).map((key) => [key, known[key]]))
    this.news = head.status.news
    this.noticed = head.status.noticed
    return { ...head, ...partsOf(head.frame, known), crowd: new Crowd(crowd) }
  }

  async peek(tick: number, selected: number): Promise<Detail | null> {
    const [{ frame, detail }] = await this.ask({ tick, selected, orders: [], peek: true })
    return frame.tick === tick ? detail : null
  }

  async hasNews(): Promise<boolean> {
    return (await (await post("news", {})).json()) !== this.news
  }

  step = (from: number, ticks: number) => from + ticks
  firstFrom = (tick: number) => tick

  private async ask(request: object) {
    const response = await post("view", { ...request, known: Object.keys(this.known), noticed: this.noticed })
    type Head = { frame: Frame; status: Status; detail: Detail | null }
    return [...packets<Head>(await response.arrayBuffer())][0]!
  }
}

export class Replay implements Source {
  readonly isServed = false
  private readonly known: Record<string, unknown> = {}
  private readonly frames: [Frame, Uint8Array<ArrayBuffer>][] = []
  /** By NPC number, the JSON of its detail on each frame. */
  private readonly details = new Map<number, Uint8Array[]>()

  private constructor(private readonly status: Status) {}

  /** Opens the gzipped packets of a page: its status, its frames, and the NPCs that were followed. */
  static async open(base64: string): Promise<Replay> {
    const text = atob(base64)
    const bytes = new Uint8Array(text.length)
    // `Uint8Array.from` would take seconds over a large replay.
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index)
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))
    type Head = { status?: Status; frame?: Frame; followed?: number }
    const all = [...packets<Head>(await new Response(stream).arrayBuffer())]
    const replay = new Replay(all[0]![0].status!)
    for (const [{ frame, followed }, rest] of all) {
      if (frame) replay.frames.push([frame, rest])
      if (followed !== undefined) replay.details.set(followed, [...lines(rest)])
      Object.assign(replay.known, frame?.parts)
    }
    return replay
  }

  async view(tick: number, selected: number | null): Promise<View> {
    const [frame, crowd] = this.frames[this.indexOf(tick)]!
    const detail = selected === null ? null : await this.peek(frame.tick, selected)
    return { frame, crowd: new Crowd(crowd), detail, status: this.status, ...partsOf(frame, this.known) }
  }

  async peek(tick: number, selected: number): Promise<Detail | null> {
    const line = this.firstFrom(tick) === tick && this.details.get(selected)?.[this.indexOf(tick)]
    return line ? (JSON.parse(new TextDecoder().decode(line)) as Detail | null) : null
  }

  hasNews = async () => false

  step(from: number, ticks: number): number {
    const [here, there] = [this.indexOf(from), this.indexOf(from + ticks)]
    return this.frames[there === here ? here + Math.sign(ticks) : there]?.[0].tick ?? from
  }

  firstFrom = (tick: number) => this.frames.find(([frame]) => frame.tick >= tick)?.[0].tick ?? this.status.last

  private indexOf(tick: number): number {
    return Math.max(
      0,
      this.frames.findLastIndex(([frame]) => frame.tick <= tick),
    )
  }
}

function* lines(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0, end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1) yield bytes.subarray(start, end)
}
