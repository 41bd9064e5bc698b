import { npc, seconds } from "@npcc/sdk"

/** Never leaves its post, and sounds the alarm at most every five seconds while it sees someone. */
export default npc({
  name: "sentry",
  senses: { sight: { range: 40, fov: 90 } },
  otherwise: ({ sensed, act, task }) =>
    task.selector([
      task.sequence([task.check(sensed.seen), task.cooldown(seconds(5), act.custom("alarm"))]),
      act.idle().named("keep watch"),
    ]),
})
