// Actions and tasks.

import { argumentPlace, currentSite, type Place } from "./places.js"
import { allArguments, chainable, mistake, openObject, Part, partOf, soleArgument, type Written } from "./written.js"

const LISTING = new Set(["selector", "sequence", "parallel"])

export const act = openObject((name) => {
  const make = maker("act", name)
  return name === "findPoint" ? openObject((way) => maker("act", `${name}.${way}`), make) : make
})

export function maker(op: "act" | "task", name: string): (...args: unknown[]) => object {
  return (...args) => {
    const site = currentSite()
    const isUnlisted = op === "task" && LISTING.has(name) && partOf(args[0])?.kind === "task"
    const written = isUnlisted ? { value: [unlisted(name, argumentPlace(site, 0))] } : allArguments(args, site)
    const fields = { op: { value: op }, name: { value: name, key: site.name }, args: written }
    return modifiable(new Part("task", fields, site.whole))
  }
}

/** Left to the checker, each child after the first would be a mistake of its own. */
function unlisted(name: string, at: Place): Written {
  return mistake("wrong-value", `${name} takes its children as one list`, `write \`task.${name}([a, b])\``, at)
}

/** A task with `.for`, `.within`, `.slot` and `.named`. */
const modifiable = chainable((part, name, args) => {
  // These keys make the entry what it is, so a method of the same name is recorded under another.
  const key = name === "op" || name === "name" || name === "args" ? `${name}()` : name
  return part.with(key, soleArgument(name, args, currentSite()))
})
