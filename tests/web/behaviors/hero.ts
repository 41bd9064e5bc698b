import { thing } from "@npcc/sdk"

import { Health, Hit } from "./shared.ts"

export default thing({
  name: "hero",
  traits: [Health],
  update: ({ fact, event }) => ({ hp: fact.hp.sub(event.sum(Hit).damage) }),
})
