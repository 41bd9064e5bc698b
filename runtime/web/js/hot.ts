// What the modules that the Vite plugin writes import. It is not for games, and holds only within one version.

import { Behavior, type Source } from "./behavior.js"
import { World } from "./world.js"

/** An edit to a trait changes several modules, which arrive one by one and must be reloaded together. */
const GATHERING_MS = 50

const edited = new Set<Behavior>()
let timer: ReturnType<typeof setTimeout> | undefined

/** @internal `kept` is what Vite keeps for a module from one edit to the next. */
export function behaviorOf(source: Source, kept: { behavior?: Behavior } = {}): Behavior {
  if (!kept.behavior) return (kept.behavior = Behavior.fromSource(source))
  kept.behavior.replace(source)
  edited.add(kept.behavior)
  clearTimeout(timer)
  timer = setTimeout(reload, GATHERING_MS)
  return kept.behavior
}

/** If it fails, the edits stay, to be tried again with the next. */
function reload(): void {
  for (const world of World.all()) {
    const types = world.types.filter((type) => edited.has(type.behavior))
    if (types.length === 0) continue
    const losses = world.reloadAll(types.map((type) => [type, type.behavior]))
    console.info(`[npcc] reloaded ${types.map((type) => type.behavior.name).join(", ")}`)
    for (const loss of losses) console.warn(`[npcc] ${loss.type ?? "world"}: ${loss.message}`)
  }
  edited.clear()
}
