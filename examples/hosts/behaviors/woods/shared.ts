import { message, t, trait } from "@npcc/sdk"

export const Timber = trait("timber", { left: t.num(3) })
export const Chop = message("chop", { amount: t.num(1), tool: t.enum(["axe", "saw"]) })
