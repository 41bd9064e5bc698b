// Actions and tasks.

import { currentSite } from "./places.js"
import { allArguments, fieldsOf, openObject, Part, soleArgument } from "./written.js"

export const act = openObject((name) => {
  if (name !== "findPoint") return maker("act", name)
  return openObject((way) => maker("act", `findPoint.${way}`))
})

export function maker(op: "act" | "task", name: string): (...args: unknown[]) => object {
  return (...args) => {
    const site = currentSite()
    const fields = fieldsOf({
      op: { value: op },
      name: { value: name, key: site.name },
      args: allArguments(args, site),
    })
    return modifiable(new Part("task", fields, site.whole))
  }
}

/** A task with `.for`, `.within`, `.slot` and `.named`. */
function modifiable(part: Part): object {
  return openObject(
    (name) =>
      (...args: unknown[]) => {
        // These keys make the entry what it is, so a method of the same name is recorded under another.
        const key = name === "op" || name === "name" || name === "args" ? `${name}()` : name
        return modifiable(part.with(key, soleArgument(name, args, currentSite())))
      },
    part,
  )
}
