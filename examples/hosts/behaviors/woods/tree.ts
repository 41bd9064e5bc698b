import { thing } from "@npcc/sdk"
import { Chop, Timber } from "./shared"

/** Falls once it has been chopped through, by a woodcutter or by the game. */
export default thing({
  name: "tree",
  traits: [Timber],
  update: ({ fact, event }) => ({ left: fact.left.sub(event.sum(Chop).amount) }),
  gone: ({ fact }) => fact.left.le(0),
})
