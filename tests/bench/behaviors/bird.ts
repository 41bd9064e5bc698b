import { npc } from "@npcc/sdk"

export default npc({
  name: "bird",
  senses: {},
  movement: { speed: 3, controller: { kind: "flock", neighbourRadius: 6 } },
  rules: () => [],
  otherwise: ({ act }) => act.drive(3),
})
