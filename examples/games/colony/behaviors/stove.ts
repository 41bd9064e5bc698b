import { t, thing } from "@npcc/sdk"
import { Done, Job, Pantry, Stock } from "./shared"

const MEALS_FROM_A_LOG = 12

/** Asks for a cook when it runs low, and the more urgently the lower. */
export default thing({
  name: "stove",
  traits: [Job, Pantry],
  facts: { kind: t.enum(["chop", "haul", "cook"], "cook") },
  update: ({ event, fact, select }) => {
    const meals = fact.meals.add(event.sum(Stock).change).add(select(event.got(Done), MEALS_FROM_A_LOG, 0))
    return { meals, open: meals.lt(MEALS_FROM_A_LOG), priority: meals.neg().add(2 * MEALS_FROM_A_LOG) }
  },
})
