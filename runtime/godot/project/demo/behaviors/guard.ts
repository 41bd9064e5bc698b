import { npc, seconds, t } from "@npcc/sdk"

/** Walks its round, challenges whoever it sees, and then gives chase. */
export default npc({
  name: "guard",
  facts: { leg: t.int() },
  props: { round: t.route(), run: t.num(3.2) },
  hostActions: { challenge: {} },
  senses: { sight: { range: 9, fov: 120 }, memory: { forget: seconds(4) }, events: true },
  movement: { anims: { idle: "calm", walk: "calm", run: "alert", runAbove: 2 } },
  crossings: ({ act, task }) => ({ door: { do: task.sequence([act.open(), act.cross(1.5), act.shut()]) } }),
  rules: ({ prop, sensed, memory, act, rule, task }) => [
    rule("strike")
      .when(sensed.targetDist.lt(1.2))
      .do(act.attack(sensed.target, 1.2, seconds(1), { keepCooldown: true })),
    rule("chase")
      .when(memory.has)
      .do(task.sequence([act.host("challenge", {}), task.repeat(0, act.moveTo(memory.lastSeenPos, prop.run))])),
  ],
  otherwise: ({ fact, prop, act }) => act.patrol(prop.round, fact.leg, 1.4),
})
