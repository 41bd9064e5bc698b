import { Door, npc, q, seconds, t } from "@npcc/sdk"

/**
 * Walks its round through doors and up ladders, and shuts each door behind it. A door that it finds open puts it on
 * edge, so that it sees farther. It sees little out of the corner of its eye, and hears little through a wall.
 */
export default npc({
  name: "night-watchman",
  facts: { leg: t.int(), passing: t.entity(), onEdge: t.num(0, { perSecond: -1, min: 0 }) },
  props: { route: t.route(), walk: t.num(1.4), run: t.num(4), hasKey: t.bool() },
  senses: ({ fact, select }) => ({
    sight: {
      maxRange: 20,
      closeRange: 1,
      cones: [
        { fov: 50, range: select(fact.onEdge.gt(0), 20, 12) },
        { fov: 170, range: 6, gain: 0.25 },
      ],
    },
    hearing: { wallLoss: 0.7 },
    awareness: { sightRate: 0.05 },
  }),
  movement: { speed: 4 },
  queries: ({ fact }) => ({
    // A door that it or another watchman is going through is not amiss.
    doorway: q.find(Door, { within: 3, claim: { name: "pass", capacity: 8 } }),
    ajar: q.find(Door, {
      within: 12,
      where: (e) => e.as(Door).open.and(e.claims("pass").eq(0)).and(e.isNot(fact.passing)),
      filter: [q.seen()],
      claim: { name: "shut" },
    }),
  }),
  update: ({ query }) => ({ passing: query.doorway }),
  crossings: ({ prop, query, act, task }) => {
    const passAfter = (ticks: number) =>
      task.using(query.doorway, task.sequence([act.wait(ticks), act.open(), act.cross(2), act.shut()]))
    return {
      ladder: { cost: 4, do: task.parallel([act.cross(1.2), act.playAnim("climb")], { policy: "any" }) },
      door: { cost: 1, do: passAfter(15) },
      "locked door": { when: prop.hasKey, cost: 3, do: passAfter(seconds(1.5)) },
    }
  },
  rules: ({ fact, prop, sensed, query, act, task, rule }) => {
    const isSure = sensed.seen.and(sensed.alerted)
    const shut = task.sequence([
      task.set({ onEdge: 30 }),
      act.moveTo(query.ajar, prop.walk).within(1.5),
      act.shut(query.ajar),
    ])
    return [
      rule("raise the alarm").when(isSure).do(act.emitNoise(40, "alarm")).slot("voice").cooldown(seconds(10)),
      rule("chase").when(isSure).do(act.moveTo(sensed.target, prop.run), { onEdge: 30 }),
      rule("stare").when(sensed.seen.and(sensed.suspicious)).do(act.face(sensed.target)),
      rule("shut a door").when(query.ajar.available).do(task.using(query.ajar, shut)),
      rule("listen").when(sensed.heard).do(act.face(sensed.noisePos)).hold(seconds(2)),
      rule("patrol")
        .when(prop.route.len.gt(0))
        .do(act.patrol(prop.route, fact.leg, prop.walk)),
    ]
  },
  otherwise: ({ prop, me, act }) => act.moveTo(me.home, prop.walk),
})
