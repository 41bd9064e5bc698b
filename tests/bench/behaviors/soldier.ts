import { npc } from "@npcc/sdk"

export default npc({
  name: "soldier",
  factions: { names: ["red", "blue"], relations: [{ a: "red", b: "blue", v: -1 }] },
  senses: { sight: { range: 15, fov: 120 }, targets: "all", only: "hostile" },
  rules: ({ sensed, act, rule }) => [
    rule("strike").when(sensed.targetDist.lt(1.5)).do(act.attack(sensed.target, 1.5, 30)),
    rule("charge").when(sensed.seen).do(act.moveTo(sensed.target, 3)),
  ],
  otherwise: ({ act }) => act.idle(),
})
