import { npc, seconds, t } from "@npcc/sdk"
import graph from "./hunter-machine.graph.json"

/** Hunts when it is hungry, and goes home when it has fed. To redraw its machine, press "Edit graph" in `npcc debug`. */
export default npc({
  name: "hunter-machine",
  facts: { hunger: t.num(1, { perSecond: 0.02, min: 0, max: 1 }) },
  senses: { sight: { range: 15, fov: 360 } },
  otherwise: ({ fact, sensed, me, act, task }) => {
    const inReach = sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(1.5))
    const bite = act.attack(sensed.target, 1.5, seconds(1))
    return task.load(graph, {
      conditions: { seesPrey: sensed.seen, lostPrey: sensed.seen.not(), inReach, outOfReach: inReach.not() },
      actions: {
        goHome: act.moveTo(me.home, 2),
        run: (speed = "3.5") => act.moveTo(sensed.target, Number(speed)),
        bite: task.sequence([bite, task.set({ hunger: fact.hunger.sub(0.35) })]),
      },
    })
  },
})
