import { npc, seconds, t } from "@npcc/sdk"

/** Walks a beat, and goes for whoever it sees or hears. */
export default npc({
  name: "sentry",
  facts: { leg: t.int() },
  props: { beat: t.route() },
  senses: { sight: { range: 14, fov: 160 }, hearing: {}, memory: { forget: seconds(3) } },
  rules: ({ fact, prop, sensed, memory, act, rule }) => [
    rule("strike")
      .when(sensed.targetDist.lt(1.5))
      .do(act.attack(sensed.target, 1.5, 30, { keepCooldown: true, lineOfSight: true })),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, 3.5)),
    rule("search").when(memory.has).do(act.moveTo(memory.lastSeenPos, 3)),
    rule("listen").when(memory.lastNoiseKind.is("alarm")).do(act.moveTo(memory.lastNoisePos, 3)),
    rule("patrol")
      .when(prop.beat.len.gt(0))
      .do(act.patrol(prop.beat, fact.leg, 1.5)),
  ],
  otherwise: ({ act }) => act.idle(),
})
