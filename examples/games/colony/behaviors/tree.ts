import { thing } from "@npcc/sdk"
import { Done, Job } from "./shared"

export default thing({
  name: "tree",
  traits: [Job],
  gone: ({ event }) => event.got(Done),
})
