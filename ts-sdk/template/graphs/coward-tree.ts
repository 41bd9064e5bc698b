import { npc, seconds, t } from "@npcc/sdk"
import graph from "./coward-tree.graph.json"

/** Strolls between waypoints, and runs when it is hurt or approached. "Edit graph" in `npcc debug` redraws it. */
export default npc({
  name: "coward-tree",
  facts: { next: t.point(), threat: t.point() },
  props: { waypoints: t.route() },
  senses: { sight: { range: 5, fov: 360 } },
  movement: { speed: 5 },
  otherwise: ({ fact, prop, sensed, event, act, task, select, random }) =>
    task.load(graph, {
      conditions: { isThreatened: event.damaged.or(sensed.seen) },
      actions: {
        noteThreat: task.set({ threat: select(event.damaged, event.damagedBy.pos, sensed.target.pos) }),
        cry: (word = "help") => act.custom(word),
        flee: act.fleeFrom(fact.threat, 15, 5, { route: true }),
        cower: act.playAnim("cower").for(seconds(2)),
        pickWaypoint: task.set({ next: prop.waypoints.at(random().mul(prop.waypoints.len)) }),
        stroll: act.moveTo(fact.next, 1.2).within(0.5),
        linger: act.wait(random().add(1).mul(seconds(1))),
      },
    }),
})
