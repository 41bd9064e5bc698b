import { npc, seconds, t } from "@npcc/sdk"
import { Alert, factions } from "./shared"

/** Sweeps between two points, follows what it notices, and calls the guards once it is sure. It is blind just below. */
export default npc({
  name: "camera",
  factions,
  props: { left: t.place(), right: t.place() },
  senses: {
    sight: { eyeHeight: 2.8, cones: [{ fov: 50, range: 14, pitch: -20, verticalFov: 30 }] },
    awareness: { sightRate: 0.08 },
  },
  movement: { fixed: true, turnRate: 40 },
  rules: ({ sensed, act, task, rule }) => [
    rule("alarm")
      .when(sensed.seen.and(sensed.alerted))
      .do(task.cooldown(seconds(1), act.send(Alert, { at: sensed.targetPos, sure: true }, { to: "faction" })))
      .slot("voice"),
    rule("follow").when(sensed.seen).do(act.face(sensed.target)),
  ],
  otherwise: ({ prop, act, task }) =>
    task.sequence([act.face(prop.left), act.wait(seconds(1)), act.face(prop.right), act.wait(seconds(1))]),
})
