// What the horde's types know of one another.

import { message, t, trait } from "@npcc/sdk"

export const Health = trait("health", { hp: t.num(100, { min: 0 }) })
/** What the horde is after. */
export const Hero = trait("hero")
export const Enemy = trait("enemy")
export const Banner = trait("banner")

export const Hit = message("hit", { damage: t.num() })
