import { thing } from "@npcc/sdk"
import { Hit, Thief } from "./shared"

/** The player's facts. */
export default thing({
  name: "thief",
  traits: [Thief],
  update: ({ event, fact }) => ({ hp: fact.hp.sub(event.sum(Hit).damage) }),
  gone: ({ fact }) => fact.hp.le(0),
})
