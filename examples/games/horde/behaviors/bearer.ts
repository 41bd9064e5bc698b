import { npc, t } from "@npcc/sdk"
import { Banner } from "./shared"

/** Carries the squad's banner to its post, slowly enough for the squad to keep up. */
export default npc({
  name: "bearer",
  traits: [Banner],
  props: { post: t.place() },
  senses: {},
  movement: { turnRate: 60, avoid: { mass: 3 } },
  rules: () => [],
  otherwise: ({ act, prop }) => act.moveTo(prop.post, 1.5),
})
