import { npc } from "@npcc/sdk"

export default npc({
  name: "listener",
  senses: { hearing: {} },
  rules: ({ sensed, act, rule }) => [rule("listen").when(sensed.heard).do(act.face(sensed.noisePos))],
  otherwise: ({ act }) => act.idle(),
})
