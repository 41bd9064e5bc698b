import { npc, t } from "@npcc/sdk"

export default npc({
  name: "pedestrian",
  props: { goal: t.place([0, 0, 0]) },
  senses: {},
  movement: { speed: 1.4, accel: 8, radius: 0.35, avoid: true },
  rules: () => [],
  otherwise: ({ act, prop }) => act.moveTo(prop.goal, 1.4),
})
