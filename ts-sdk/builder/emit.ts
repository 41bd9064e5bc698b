// Turns what was written into the IR: two flat tables, and the place of each JSON Pointer.

import type { Place } from "./places.js"
import { type Fields, invalid, mistake, Part, type Written } from "./written.js"

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

/** Pointers and their places, alternating. */
export interface Places {
  readonly spans: (string | number)[]
  readonly keys: (string | number)[]
}

/** Past this many expressions and tasks a type is generated, and only whole entries and rules are placed. */
const MAX_PARTS_PLACED_IN_DETAIL = 20_000

export function emit(type: Written, owner: object): { ir: Record<string, Json>; places: Places } {
  const parts = reachable(type, owner)
  const exprs = parts.filter((part) => part.kind === "expression")
  const tasks = parts.filter((part) => part.kind === "task")
  const deepestPlaced = type.at === undefined ? -1 : parts.length <= MAX_PARTS_PLACED_IN_DETAIL ? Infinity : 2
  const emitter = new Emitter(owner, [exprs, tasks], deepestPlaced)
  const ir = emitter.value(type, "", 0) as Record<string, Json>
  ir.exprs = emitter.table(exprs, "/exprs")
  ir.tasks = emitter.table(tasks, "/tasks")
  return { ir, places: emitter.places }
}

/** The table entries that the type uses, in the order they were made. A chain may be far deeper than the stack. */
function reachable(type: Written, owner: object): Part[] {
  const found: Part[] = []
  const visit = (value: Written["value"] | undefined): void => {
    if (typeof value !== "object" || value === null) return
    if (value instanceof Part) {
      if (value.foundBy === owner || isForeign(value, owner)) return
      value.foundBy = owner
      found.push(value)
    } else if (Array.isArray(value)) for (let index = 0; index < value.length; index++) visit(value[index]?.value)
    else for (const key in value) visit(value[key]?.value)
  }
  visit(type.value)
  // An array's iterator also visits what is added meanwhile.
  for (const part of found) visit(part.fields)
  // Sorting numbers in a typed array needs no callback.
  const { length } = found
  const order = new Float64Array(found.map((part, index) => part.serial * length + index)).toSorted()
  return found.map((_, rank) => found[order[rank]! % length]!)
}

function isForeign(part: Part, owner: object): boolean {
  return part.owner !== undefined && part.owner !== owner
}

class Emitter {
  readonly places: Places = { spans: [], keys: [] }
  readonly #owner: object
  readonly #deepestPlaced: number

  constructor(owner: object, tables: Part[][], deepestPlaced: number) {
    this.#owner = owner
    this.#deepestPlaced = deepestPlaced
    for (const table of tables) table.forEach((part, index) => (part.index = index))
  }

  table(parts: Part[], pointer: string): Json[] {
    return parts.map((part, index) => {
      const entry = `${pointer}/${index}`
      if (part.at !== undefined && this.#deepestPlaced >= 2) this.places.spans.push(entry, part.at)
      return this.#object(part.fields, entry, 3)
    })
  }

  value(written: Written, pointer: string, depth: number): Json {
    // Nearly all of a large type is plain values, references and their lists, none of which is placed.
    if (depth > this.#deepestPlaced) {
      const { value } = written
      if (typeof value !== "object" || value === null) return value
      if (value instanceof Part && value.kind === "expression" && value.foundBy === this.#owner) {
        return { $expr: value.index }
      }
    }
    const { value, at } = written.value instanceof Part ? this.#inPlace(written.value, written.at, pointer) : written
    if (depth <= this.#deepestPlaced) {
      if (at !== undefined) this.places.spans.push(pointer, at)
      if (written.key !== undefined) this.places.keys.push(pointer, written.key)
    }
    if (typeof value !== "object" || value === null) return value
    if (Array.isArray(value))
      return value.map((item, index) => this.value(item, this.#below(pointer, index, depth + 1), depth + 1))
    if (!(value instanceof Part)) return this.#object(value, pointer, depth + 1)
    return value.kind === "task" ? { $task: value.index } : { $expr: value.index }
  }

  #object(fields: Fields, pointer: string, depth: number): Json {
    let object: Record<string, Json> = {}
    for (const key in fields) {
      const item = fields[key]
      if (!item) continue
      if (depth > this.#deepestPlaced && typeof item.value !== "object" && key !== "__proto__") {
        object[key] = item.value
        continue
      }
      const json = this.value(item, this.#below(pointer, key, depth), depth)
      // Assigning to `__proto__` would lose it.
      if (key === "__proto__") object = { ...object, [key]: json }
      else object[key] = json
    }
    return object
  }

  /** Where nothing is placed, a pointer need only be long enough to tell which parts belong there. */
  #below(pointer: string, key: string | number, depth: number): string {
    if (depth > this.#deepestPlaced) return depth > 3 ? pointer : `${pointer}/${key}`
    return `${pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`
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
