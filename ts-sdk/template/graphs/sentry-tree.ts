import { npc } from "@npcc/sdk"
import graph from "./sentry-tree.graph.json"

/** Keeps its post and sounds the alarm. To redraw its tree, press "Edit graph" in `npcc debug`. */
export default npc({
  name: "sentry-tree",
  senses: { sight: { range: 40, fov: 90 } },
  otherwise: ({ sensed, act, task }) =>
    task.load(graph, {
      conditions: { sees: sensed.seen },
      actions: { cry: (word = "alarm") => act.custom(word), face: act.face(sensed.target), stand: act.idle() },
    }),
})
