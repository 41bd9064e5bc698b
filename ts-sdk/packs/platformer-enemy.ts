import { npc, seconds, t } from "@npcc/sdk"

/** Paces along x, turns at walls and ledges, and hurts whoever it touches. Listen for `npc.attack` to deal damage. */
export default npc({
  name: "platformer-enemy",
  facts: { heading: t.num(1) },
  props: { pace: t.num(2), reach: t.num(0.9) },
  senses: { sight: { range: 4, fov: 360 }, wallAhead: 0.7 },
  movement: { speed: 4, accel: 20, turnRate: 1080 },
  rules: ({ fact, prop, sensed, me, act, rule }) => [
    // The upper slot leaves the legs free, so it keeps walking while it hurts.
    rule("hurt")
      .when(sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(prop.reach)))
      .do(act.attack(sensed.target, prop.reach, seconds(1), { keepCooldown: true, lineOfSight: true }))
      .slot("upper"),
    rule("turn")
      .when(sensed.blocked)
      .do(act.moveTo(me.pos.offset(fact.heading.mul(-50)), prop.pace), { heading: fact.heading.neg() })
      .hold(seconds(0.25)),
  ],
  otherwise: ({ fact, prop, me, act }) => act.moveTo(me.pos.offset(fact.heading.mul(50)), prop.pace),
})
