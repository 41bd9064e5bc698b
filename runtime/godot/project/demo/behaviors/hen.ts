import { npc } from "@npcc/sdk"

/** Pecks about the yard, and scatters. */
export default npc({
  name: "hen",
  senses: { sight: { range: 3, fov: 360 } },
  movement: { radius: 0.15, height: 0.4 },
  rules: ({ sensed, act, rule }) => [
    rule("scatter")
      .when(sensed.seen)
      .do(act.fleeFrom(sensed.target, 4, 3)),
  ],
  otherwise: ({ me, act }) => act.wander(me.home, 2, 0.6),
})
