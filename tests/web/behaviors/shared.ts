import { message, t, trait } from "@npcc/sdk"

export const Health = trait("health", { hp: t.num(100, { min: 0 }) })
export const Hit = message("hit", { damage: t.num(1) })
