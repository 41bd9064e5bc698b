// What the heist's types know of one another.

import { message, t, trait } from "@npcc/sdk"

export const Thief = trait("thief", { hp: t.num(100, { min: 0 }) })
export const Corpse = trait("corpse", { reported: t.bool() })

/** Something is amiss there. If `sure`, the thief has just been seen. */
export const Alert = message("alert", { at: t.point(), sure: t.bool() })
export const Report = message("report")
export const Hit = message("hit", { damage: t.num() })

export const factions = {
  names: ["watch", "thieves"],
  player: "thieves",
  relations: [{ a: "watch", b: "thieves", v: -1 }],
} as const
