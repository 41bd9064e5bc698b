// What `tsc` accepts and refuses of areas, crossings and doors.

import { Door, npc, q, t, thing } from "@npcc/sdk"

npc({
  name: "burglar",
  facts: { hasKey: t.bool(), wet: t.bool() },
  hostActions: { unlock: { door: t.entity() } },
  movement: { areas: { mud: { cost: 3, speed: 0.5 }, water: false } },
  queries: () => ({ ajar: q.find(Door, { where: (e) => e.as(Door).open }) }),
  update: ({ me }) => ({ wet: me.inArea("water") }),
  crossings: ({ fact, crossing, act, task }) => ({
    ladder: { do: task.parallel([act.cross(1), act.playAnim("climb").slot("upper")], { policy: "any" }) },
    cellar: {
      when: fact.hasKey,
      cost: 2,
      do: task.sequence([act.host("unlock", { door: crossing.door }), act.open()]),
    },
  }),
  otherwise: ({ act, query }) => act.shut(query.ajar),
})
npc({ name: "dog", crossings: { door: {} } })
thing({ name: "log", gone: ({ me }) => me.inArea("lava") })

// @ts-expect-error: an area is `false` or has settings
npc({ name: "a", movement: { areas: { mud: 3 } } })
// @ts-expect-error: only a crossing has ends
npc({ name: "a", otherwise: ({ act, crossing }) => act.moveTo(crossing.to, 1) })
// @ts-expect-error: a door is an entity
npc({ name: "a", crossings: ({ act, crossing }) => ({ door: { do: act.open(crossing.to) } }) })
// @ts-expect-error: a cost is a plain number
npc({ name: "a", props: { fear: t.num() }, crossings: ({ prop }) => ({ door: { cost: prop.fear } }) })
