import { npc, seconds, t } from "@npcc/sdk"

/**
 * One of a horde. It closes on the player that it sees or last saw, takes up room among the others, and bites if it
 * reaches the front. Copy it with another `radius` and `mass` for a larger kind, which then pushes through this one.
 */
export default npc({
  name: "swarmer",
  props: { run: t.num(4), reach: t.num(1.1) },
  senses: { sight: { range: 40, fov: 360 }, memory: { forget: seconds(5) } },
  movement: { speed: 6, radius: 0.3, avoid: { mass: 1 } },
  rules: ({ prop, me, sensed, memory, act, rule }) => [
    rule("bite")
      .when(sensed.seen.and(sensed.targetPos.distXZ(me.pos).lt(prop.reach)))
      .do(act.attack(sensed.target, prop.reach, seconds(1), { keepCooldown: true }))
      .slot("upper"),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.run)),
    rule("search").when(memory.has).do(act.moveTo(memory.lastSeenPos, prop.run)),
  ],
  otherwise: ({ me, act }) => act.wander(me.home, 5, 1),
})
