import { npc, seconds, t } from "@npcc/sdk"

/** Strolls between waypoints. When it is hurt or someone comes close, it cries for help and runs. */
export default npc({
  name: "coward",
  facts: { next: t.point(), threat: t.point() },
  props: { waypoints: t.route() },
  senses: { sight: { range: 5, fov: 360 } },
  movement: { speed: 5 },
  rules: ({ fact, sensed, event, act, task, rule, select }) => [
    rule("panic")
      .when(event.damaged.or(sensed.seen))
      .do(
        task.sequence([
          task.set({ threat: select(event.damaged, event.damagedBy.pos, sensed.target.pos) }),
          act.custom("help"),
          act.fleeFrom(fact.threat, 15, 5, { route: true }).named("flee"),
          act.playAnim("cower").for(seconds(2)).named("cower"),
        ]),
      )
      .untilDone(),
  ],
  otherwise: ({ fact, prop, act, task, random }) =>
    task.sequence([
      task.set({ next: prop.waypoints.at(random().mul(prop.waypoints.len)) }),
      act.moveTo(fact.next, 1.2).within(0.5).named("stroll"),
      act.wait(random().add(1).mul(seconds(1))).named("linger"),
    ]),
})
