import { thing } from "@npcc/sdk"
import { Stock, Woodpile } from "./shared"

export default thing({
  name: "stockpile",
  traits: [Woodpile],
  update: ({ event, fact }) => ({ wood: fact.wood.add(event.sum(Stock).change) }),
})
