// Actions and tasks.

import { currentSite } from "./places.js"
import { allArguments, chainable, openObject, Part, soleArgument } from "./written.js"

export const act = openObject((name) => {
  const make = maker("act", name)
  return name === "findPoint" ? openObject((way) => maker("act", `${name}.${way}`), make) : make
})

export function maker(op: "act" | "task", name: string): (...args: unknown[]) => object {
  return (...args) => {
    const site = currentSite()
    const fields = { op: { value: op }, name: { value: name, key: site.name }, args: allArguments(args, site) }
    return modifiable(new Part("task", fields, site.whole))
  }
}

/** A task with `.for`, `.within`, `.slot` and `.named`. */
const modifiable = chainable((part, name, args) => {
  // These keys make the entry what it is, so a method of the same name is recorded under another.
  const key = name === "op" || name === "name" || name === "args" ? `${name}()` : name
  return part.with(key, soleArgument(name, args, currentSite()))
})
