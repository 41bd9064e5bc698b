import { npc, t } from "@npcc/sdk"

/** Walks to its post, round any mud. At a shut door it asks the game to play its knock, and then goes through. */
export default npc({
  name: "porter",
  props: { post: t.place() },
  hostActions: { knock: { door: t.entity() } },
  movement: { areas: { mud: { cost: 3, speed: 0.5 } } },
  senses: {},
  crossings: ({ act, crossing, task }) => ({
    door: { do: task.sequence([act.host("knock", { door: crossing.door }), act.open(), act.cross(2)]) },
  }),
  otherwise: ({ act, prop }) => act.moveTo(prop.post, 3),
})
