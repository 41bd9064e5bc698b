// The names and colours of NPCs and their rules.

import type { View } from "./source.ts"
import type { Code, NpcType } from "./wire.ts"

export interface Swatch {
  type: NpcType
  rule: string
  colour: string
}

/** Urgent rules come first in a behaviour, so the warm colours do too. */
const COLOURS = [
  "#ff6b6b",
  "#ffa94d",
  "#ffe066",
  "#da8cff",
  "#69db7c",
  "#4dabf7",
  "#f783ac",
  "#3bd9c8",
  "#c0eb75",
  "#9fa8ff",
]
const QUIET = "#9aa7b8"

const swatchesByCode = new WeakMap<Code, Swatch[]>()

/** By the rule index of a crowd. */
export function swatches(code: Code): Swatch[] {
  if (!swatchesByCode.has(code)) {
    // Rules of one name share a colour across types.
    const names = [...new Set(code.types.flatMap((type) => type.rules.slice(0, -1)))]
    const colours = new Map(names.map((name, index) => [name, COLOURS[index % COLOURS.length]!]))
    const things = code.types.filter((type) => type.isThing)
    const muted = (type: NpcType) => `hsl(${(110 + 137.5 * things.indexOf(type)) % 360} 34% 63%)`
    const all = code.types.flatMap((type) =>
      type.rules.map((rule) => ({ type, rule, colour: colours.get(rule) ?? (type.isThing ? muted(type) : QUIET) })),
    )
    swatchesByCode.set(code, all)
  }
  return swatchesByCode.get(code)!
}

export function swatchAt(view: View, index: number): Swatch {
  return swatches(view.code)[view.crowd.rule(index)]!
}

/** The height of the floor that an NPC stands on, or hovers over. */
export function floorUnder(view: View, index: number): number {
  return view.crowd.y(index) - swatchAt(view, index).type.fly
}

export function colourOf(code: Code, rule: string | null): string {
  return swatches(code).find((swatch) => swatch.rule === rule && !swatch.type.isThing)?.colour ?? QUIET
}

/** A path without the `otherwise` that says nothing before a label. Its first name is what an NPC is coloured by. */
export function activity(path: string[]): string[] {
  return path[0] === "otherwise" && path.length > 1 ? path.slice(1) : path
}

export function nameOf(view: View, number: number): string {
  const troop = view.cast.troops.findLast((troop) => troop.first <= number)
  if (!troop || number - troop.first >= (troop.count ?? 1)) return `#${number}`
  return troop.count === null ? troop.id : `${troop.id}.${number - troop.first}`
}

export function numberOf(view: View, name: string): number | null {
  if (/^#\d+$/.test(name)) return Number(name.slice(1))
  const [, id, index] = /^(.*)\.(\d+)$/.exec(name) ?? []
  const namesakes = view.cast.troops.filter((troop) => troop.id === name)
  const whole = namesakes.findLast(({ first }) => view.crowd.indexOf(first) !== null) ?? namesakes.at(-1)
  const troop = view.cast.troops.findLast((troop) => troop.id === id && Number(index) < (troop.count ?? 0))
  return whole?.first ?? (troop ? troop.first + Number(index) : null)
}
