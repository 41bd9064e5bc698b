import { npc, seconds, t } from "@npcc/sdk"

const RANGE = 20

/** Stays where it is put and sweeps between two points. It follows a player that it sees, and fires once it is sure. */
export default npc({
  name: "turret",
  props: { left: t.place(), right: t.place() },
  senses: { sight: { range: RANGE, fov: 60 }, awareness: { sightRate: 0.05 } },
  movement: { fixed: true, turnRate: 90, avoid: true },
  rules: ({ sensed, act, rule }) => [
    rule("fire")
      .when(sensed.seen.and(sensed.alerted))
      .do(act.attack(sensed.target, RANGE, seconds(0.25), { keepCooldown: true, lineOfSight: true })),
    rule("track").when(sensed.seen).do(act.face(sensed.target)),
  ],
  otherwise: ({ prop, act, task }) =>
    task.sequence([act.face(prop.left), act.wait(seconds(1)), act.face(prop.right), act.wait(seconds(1))]),
})
