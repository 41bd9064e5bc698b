import { npc, seconds, t } from "@npcc/sdk"

/**
 * Grows suspicious before it is sure: it stops and stares, and only then raises the alarm and gives chase. It searches
 * where it last saw the intruder, and answers another guard's alarm.
 */
export default npc({
  name: "stealth-guard",
  facts: { leg: t.int() },
  props: { route: t.route(), walk: t.num(1.3), run: t.num(4), reach: t.num(1.5) },
  senses: {
    sight: { range: 18, fov: 100, closeRange: 1.5 },
    hearing: { kinds: { footstep: 0.5 } },
    awareness: { sightRate: 0.02, decay: 0.002, angleBias: 0.5, suspiciousExit: 0.1, alertedExit: 0.4 },
    memory: { forget: seconds(10) },
  },
  movement: { speed: 4 },
  rules: ({ fact, prop, sensed, memory, me, act, rule }) => {
    const isSure = sensed.seen.and(sensed.alerted)
    return [
      rule("raise the alarm").when(isSure).do(act.emitNoise(40, "alarm")).slot("voice").cooldown(seconds(10)),
      rule("arrest")
        .when(isSure.and(me.pos.distXZ(sensed.targetPos).le(prop.reach)))
        .do(act.attack(sensed.target, prop.reach, seconds(1), { keepCooldown: true, lineOfSight: true })),
      rule("chase").when(isSure).do(act.moveTo(sensed.target, prop.run)),
      rule("watch").when(sensed.seen.and(sensed.suspicious)).do(act.face(sensed.target)),
      rule("search")
        .when(memory.has.and(sensed.suspicious))
        .do(act.moveTo(memory.lastSeenPos, prop.walk.mul(2))),
      rule("answer the alarm").when(memory.lastNoiseKind.is("alarm")).do(act.moveTo(memory.lastNoisePos, prop.run)),
      rule("patrol")
        .when(prop.route.len.gt(0))
        .do(act.patrol(prop.route, fact.leg, prop.walk)),
    ]
  },
  otherwise: ({ prop, me, act }) => act.moveTo(me.home, prop.walk),
})
