import { npc, seconds, t } from "@npcc/sdk"

/** Shambles after its prey by scent, and runs once it sees it. Save this file, and the horde changes as you play. */
export default npc({
  name: "zombie",
  facts: { prey: t.entity(), mood: t.enum(["tracking", "chasing", "biting"]) },
  props: { pace: t.num(1) },
  senses: { sight: { range: 16, fov: 200 } },
  movement: { speed: 6, radius: 0.3, avoid: true },
  rules: ({ fact, prop, me, sensed, act, rule }) => [
    rule("bite")
      .when(sensed.seen.and(me.pos.distXZ(sensed.targetPos).lt(1)))
      .do(act.attack(sensed.target, 1.2, seconds(1), { keepCooldown: true }), { mood: "biting" }),
    rule("chase")
      .when(sensed.seen)
      .do(act.moveTo(sensed.target, prop.pace.mul(4)), { mood: "chasing" }),
    rule("track")
      .when(true)
      .do(act.moveTo(fact.prey, prop.pace.mul(2)), { mood: "tracking" }),
  ],
  otherwise: ({ act }) => act.idle(),
})
