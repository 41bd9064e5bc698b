import { npc, t } from "@npcc/sdk"

export default npc({
  name: "walker",
  props: { goal: t.place([0, 0, 0]) },
  senses: {},
  movement: { speed: 1.4, accel: 8, radius: 0.35, controller: { kind: "crowd" } },
  rules: () => [],
  otherwise: ({ act, prop }) => act.drive(1.4, { to: prop.goal }),
})
