import { thing } from "@npcc/sdk"
import { Corpse, Report } from "./shared"

export default thing({
  name: "corpse",
  traits: [Corpse],
  update: ({ event, fact }) => ({ reported: fact.reported.or(event.got(Report)) }),
})
