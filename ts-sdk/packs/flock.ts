import { npc, seconds, t } from "@npcc/sdk"

/** One of a flock, herd or school. It keeps with the others, heads for `goal` if it has one, and bolts from a threat. */
export default npc({
  name: "flock",
  props: { goal: t.route(), cruise: t.num(3), bolt: t.num(7) },
  senses: { sight: { range: 7, fov: 360 } },
  movement: { speed: 8, accel: 14, controller: { kind: "flock", neighbourRadius: 7, separationRadius: 1.5, goal: 1 } },
  rules: ({ prop, sensed, act, rule }) => [
    rule("scatter")
      .when(sensed.seen)
      .do(act.fleeFrom(sensed.targetPos, 14, prop.bolt))
      .hold(seconds(0.75)),
    rule("migrate")
      .when(prop.goal.len.gt(0))
      .do(act.drive(prop.cruise, { to: prop.goal.at(0) })),
  ],
  otherwise: ({ prop, act }) => act.drive(prop.cruise),
})
