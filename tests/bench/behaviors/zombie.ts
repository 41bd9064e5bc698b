import { npc, t } from "@npcc/sdk"

export default npc({
  name: "zombie",
  facts: { prey: t.entity() },
  movement: { controller: { kind: "crowd" } },
  otherwise: ({ fact, act }) => act.drive(3, { to: fact.prey.pos }),
})
