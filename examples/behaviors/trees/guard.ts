import { npc, seconds, t } from "@npcc/sdk"

/** A guard as one tree. A branch higher in the selector interrupts those below it as soon as it applies. */
export default npc({
  name: "tree-guard",
  facts: { leg: t.int() },
  props: { route: t.route() },
  senses: { sight: { range: 25, fov: 110, closeRange: 1.5 }, hearing: {}, memory: { forget: seconds(8) } },
  movement: { speed: 4 },
  otherwise: ({ fact, prop, sensed, memory, me, act, task }) => {
    const isClose = sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(2))
    // Even a place that it cannot reach is forgotten, or it would never go back on patrol.
    const lookInto = (place: typeof me.pos, speed: number) => [
      task.succeed(act.moveTo(place, speed).within(1)),
      act.playAnim("look around").for(seconds(1.5)),
      task.forget(),
    ]
    return task.selector([
      task
        .sequence([task.check(isClose), act.attack(sensed.target, 2, seconds(1), { lineOfSight: true })])
        .named("attack"),
      task.sequence([task.check(sensed.seen), act.moveTo(sensed.target, 4)]).named("chase"),
      task.sequence([task.check(memory.has), ...lookInto(memory.lastSeenPos, 3)]).named("search"),
      task
        .sequence([task.check(memory.lastNoiseAgo.lt(seconds(8))), ...lookInto(memory.lastNoisePos, 2.5)])
        .named("investigate"),
      act.patrol(prop.route, fact.leg, 1.5, { pause: seconds(1) }).named("patrol"),
    ])
  },
})
