import { npc, seconds, t } from "@npcc/sdk"

/** Patrols, chases whoever it sees, and calls the guards nearby to help. */
export default npc({
  name: "guard",
  facts: { leg: t.int() },
  props: { route: t.route(), walk: t.num(1.4), run: t.num(3.5) },
  senses: { sight: { range: 12, fov: 110 }, hearing: {}, memory: { forget: seconds(5) } },
  rules: ({ fact, prop, sensed, memory, act, rule }) => [
    rule("shout").when(sensed.seen).do(act.emitNoise(15, "alarm")).slot("voice").cooldown(seconds(4)),
    rule("strike")
      .when(sensed.targetDist.lt(1.5))
      .do(act.attack(sensed.target, 1.5, 30, { keepCooldown: true, lineOfSight: true })),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.run)),
    rule("search").when(memory.has).do(act.moveTo(memory.lastSeenPos, prop.run)),
    rule("help").when(memory.lastNoiseKind.is("alarm")).do(act.moveTo(memory.lastNoisePos, prop.run)),
    rule("patrol")
      .when(prop.route.len.gt(0))
      .do(act.patrol(prop.route, fact.leg, prop.walk)),
  ],
  otherwise: ({ prop, me, act }) => act.wander(me.home, 4, prop.walk),
})
