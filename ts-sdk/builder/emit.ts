// Turns what was written into the IR: two flat tables, and the place of each JSON Pointer.

import type { Place } from "./places.js"
import { type Fields, invalid, mistake, Part, type Written } from "./written.js"

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

/** Pointers and their places, alternating. */
export interface Places {
  readonly spans: (string | number)[]
  readonly keys: (string | number)[]
}

export function emit(type: Written, owner: object): { ir: Record<string, Json>; places: Places } {
  const parts = reachable(type, owner)
  const exprs = parts.filter((part) => part.kind === "expression")
  const tasks = parts.filter((part) => part.kind === "task")
  const emitter = new Emitter(owner, [exprs, tasks])
  const ir = emitter.value(type, "") as Record<string, Json>
  ir.exprs = emitter.table(exprs, "/exprs")
  ir.tasks = emitter.table(tasks, "/tasks")
  return { ir, places: emitter.places }
}

/** The parts that the type uses, in the order they were made. A chain may be far deeper than the stack. */
function reachable(type: Written, owner: object): Part[] {
  const found = new Set<Part>()
  const waiting = [type]
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    let { value } = next
    if (value instanceof Part) {
      if (found.has(value) || isForeign(value, owner)) continue
      found.add(value)
      value = value.fields
    }
    if (typeof value === "object" && value !== null) for (const item of value.values()) waiting.push(item)
  }
  return [...found].toSorted((a, b) => a.serial - b.serial)
}

function isForeign(part: Part, owner: object): boolean {
  return part.owner !== undefined && part.owner !== owner
}

class Emitter {
  readonly places: Places = { spans: [], keys: [] }
  readonly #owner: object
  readonly #indices = new Map<Part, number>()

  constructor(owner: object, tables: Part[][]) {
    this.#owner = owner
    for (const table of tables) table.forEach((part, index) => this.#indices.set(part, index))
  }

  table(parts: Part[], pointer: string): Json[] {
    return parts.map((part, index) => this.value({ value: part.fields, at: part.at }, `${pointer}/${index}`))
  }

  value(written: Written, pointer: string): Json {
    const { value, at } = written.value instanceof Part ? this.#inPlace(written.value, written.at, pointer) : written
    if (at !== undefined) this.places.spans.push(pointer, at)
    if (written.key !== undefined) this.places.keys.push(pointer, written.key)
    if (typeof value !== "object" || value === null) return value
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, `${pointer}/${index}`))
    if (value instanceof Map) return this.#object(value, pointer)
    const index = this.#indices.get(value) ?? null
    return value.kind === "task" ? { $task: index } : { $expr: index }
  }

  #object(fields: Fields, pointer: string): Json {
    const entries: [string, Json][] = []
    for (const [key, item] of fields) {
      const token = key.includes("~") || key.includes("/") ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key
      entries.push([key, this.value(item, `${pointer}/${token}`)])
    }
    return Object.fromEntries(entries)
  }

  /** What a part amounts to where it is used: itself if it is in a table, its fields if not, or a mistake. */
  #inPlace(part: Part, at: Place, pointer: string): Written {
    switch (part.kind) {
      case "expression":
        if (!isForeign(part, this.#owner)) return { value: part, at }
        return mistake(
          "foreign-expression",
          "this expression was kept from another NPC type",
          "share a function that takes `fact`, `sensed` and so on, and call it in each type",
          at,
        )
      case "task":
        return pointer.startsWith("/exprs/") ? invalid("an action", at) : { value: part, at }
      case "rule":
        if (!/^\/rules(\/\d+)+$/.test(pointer)) return invalid("a rule", at)
        break
      case "otherwise":
        if (pointer !== "/otherwise") return invalid("otherwise(...)", at)
        break
      case "data":
        break
    }
    return { value: part.fields, at: part.at ?? at }
  }
}
