// What the colony's types know of one another.

import { message, t, trait } from "@npcc/sdk"

/** Something to be done. Whoever does it says so with `Done`. */
export const Job = trait("job", { kind: t.enum(["chop", "haul", "cook"]), open: t.bool(true), priority: t.num(1) })
/** A log that is not in play. Only a game can spawn, so a felled tree takes one of these. */
export const Spare = trait("spare", { spare: t.bool(true) })
export const Woodpile = trait("woodpile", { wood: t.int() })
export const Pantry = trait("pantry", { meals: t.int() })
export const Bed = trait("bed")

export const Health = trait("health", { hp: t.num(100, { min: 0, max: 100 }) })
export const Colonist = trait("colonist", { idle: t.bool() })
export const Raider = trait("raider")

export const Done = message("done")
export const Drop = message("drop", { at: t.point() })
export const Lift = message("lift")
/** Adds wood or meals, or takes them away. */
export const Stock = message("stock", { change: t.num() })
export const Chat = message("chat")
export const Hit = message("hit", { damage: t.num() })
