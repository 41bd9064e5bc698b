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
const MOST_PARTS_PLACED_IN_DETAIL = 20_000

export function emit(type: Written, owner: object): { ir: Record<string, Json>; places: Places } {
  const parts = reachable(type, owner)
  const exprs = parts.filter((part) => part.kind === "expression")
  const tasks = parts.filter((part) => part.kind === "task")
  const deepestPlaced = type.at === undefined ? -1 : parts.length <= MOST_PARTS_PLACED_IN_DETAIL ? Infinity : 2
  const emitter = new Emitter(owner, [exprs, tasks], deepestPlaced)
  const ir = emitter.value(type, "", 0) as Record<string, Json>
  ir.exprs = emitter.table(exprs, "/exprs")
  ir.tasks = emitter.table(tasks, "/tasks")
  return { ir, places: emitter.places }
}

/** The table entries that the type uses, in the order they were made. A chain may be far deeper than the stack. */
function reachable(type: Written, owner: object): Part[] {
  const found = new Set<Part>()
  const visit = (container: Fields | Written[]): void => {
    for (const written of Array.isArray(container) ? container : Object.values(container)) {
      const value = written?.value
      if (typeof value !== "object" || value === null) continue
      if (!(value instanceof Part)) visit(value)
      else if (!isForeign(value, owner)) found.add(value)
    }
  }
  visit([type])
  // A set's iterator also visits what is added meanwhile.
  for (const part of found) visit(part.fields)
  // Sorting numbers in a typed array needs no callback.
  const bySerial = new Map<number, Part>()
  for (const part of found) bySerial.set(part.serial, part)
  return Array.from(Float64Array.from(bySerial.keys()).toSorted(), (serial) => bySerial.get(serial) as Part)
}

function isForeign(part: Part, owner: object): boolean {
  return part.owner !== undefined && part.owner !== owner
}

class Emitter {
  readonly places: Places = { spans: [], keys: [] }
  readonly #owner: object
  readonly #indices = new Map<Part, number>()

  readonly #deepestPlaced: number

  constructor(owner: object, tables: Part[][], deepestPlaced: number) {
    this.#owner = owner
    this.#deepestPlaced = deepestPlaced
    for (const table of tables) table.forEach((part, index) => this.#indices.set(part, index))
  }

  table(parts: Part[], pointer: string): Json[] {
    return parts.map((part, index) => this.value({ value: part.fields, at: part.at }, `${pointer}/${index}`, 2))
  }

  value(written: Written, pointer: string, depth: number): Json {
    const { value, at } = written.value instanceof Part ? this.#inPlace(written.value, written.at, pointer) : written
    if (depth <= this.#deepestPlaced) {
      if (at !== undefined) this.places.spans.push(pointer, at)
      if (written.key !== undefined) this.places.keys.push(pointer, written.key)
    }
    if (typeof value !== "object" || value === null) return value
    if (Array.isArray(value))
      return value.map((item, index) => this.value(item, this.#below(pointer, index, depth + 1), depth + 1))
    if (!(value instanceof Part)) return this.#object(value, pointer, depth + 1)
    const index = this.#indices.get(value) ?? null
    return value.kind === "task" ? { $task: index } : { $expr: index }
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
