import { npc, seconds, t } from "@npcc/sdk"

/** Works, shops and goes home by the clock, and runs from a threat in between. The scene sets `workplace` and `market`. */
export default npc({
  name: "schedule-villager",
  facts: { threat: t.point(), fear: t.num(0, { perSecond: -0.25, min: 0 }) },
  props: { workplace: t.place(), market: t.place(), walk: t.num(1.6), run: t.num(4) },
  senses: { sight: { range: 8, fov: 180 } },
  movement: { speed: 4 },
  schedule: {
    dayTicks: seconds(120),
    startHour: 6,
    entries: [
      { from: 7, state: "work", at: "workplace" },
      { from: 15, state: "market", at: "market" },
      { from: 20, state: "home" },
    ],
  },
  rules: ({ fact, prop, sensed, schedule, me, act, rule }) => [
    // Once it turns to run it no longer sees the threat, so it runs from where the threat was.
    rule("take fright")
      .when(sensed.seen)
      .do(act.fleeFrom(sensed.targetPos, 14, prop.run), { threat: sensed.targetPos, fear: 1 }),
    rule("flee")
      .when(fact.fear.gt(0))
      .do(act.fleeFrom(fact.threat, 14, prop.run)),
    rule("travel").when(me.pos.distXZ(schedule.at).gt(1)).do(act.moveTo(schedule.at, prop.walk)),
    rule("work").when(schedule.now.is("work")).do(act.playAnim("work")),
    rule("shop").when(schedule.now.is("market")).do(act.playAnim("haggle")),
  ],
  otherwise: ({ act }) => act.playAnim("sleep"),
})
