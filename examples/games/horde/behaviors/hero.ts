import { t, thing } from "@npcc/sdk"
import { Health, Hero, Hit } from "./shared"

/** The player's facts. */
export default thing({
  name: "hero",
  traits: [Health, Hero],
  facts: { hp: t.num(5000, { min: 0 }) },
  update: ({ event, fact }) => ({ hp: fact.hp.sub(event.sum(Hit).damage) }),
})
