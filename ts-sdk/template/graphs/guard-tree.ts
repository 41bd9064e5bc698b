import { npc, seconds, t } from "@npcc/sdk"
import graph from "./guard-tree.graph.json"

/** Patrols, looks into noises, chases and attacks. To redraw its tree, press "Edit graph" in `npcc debug`. */
export default npc({
  name: "guard-tree",
  facts: { leg: t.int() },
  props: { route: t.route() },
  senses: { sight: { range: 25, fov: 110, closeRange: 1.5 }, hearing: {}, memory: { forget: seconds(8) } },
  movement: { speed: 4 },
  otherwise: ({ fact, prop, sensed, memory, me, act, task }) =>
    task.load(graph, {
      conditions: {
        isClose: sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(2)),
        sees: sensed.seen,
        remembers: memory.has,
        heardNoise: memory.lastNoiseAgo.lt(seconds(8)),
      },
      actions: {
        attack: act.attack(sensed.target, 2, seconds(1)),
        chase: (speed = "4") => act.moveTo(sensed.target, Number(speed)),
        goToLastSeen: act.moveTo(memory.lastSeenPos, 3).within(1),
        goToNoise: act.moveTo(memory.lastNoisePos, 2.5).within(1),
        lookAround: act.playAnim("look around").for(seconds(1.5)),
        forget: task.forget(),
        patrol: act.patrol(prop.route, fact.leg, 1.5, { pause: seconds(1) }),
      },
    }),
})
