import { npc, t } from "@npcc/sdk"

/** Marches across a town, and fights whom it sees. `src/suites/worlds/handwritten.rs` does the same. */
export default npc({
  name: "trooper",
  props: { rally: t.place() },
  factions: { names: ["west", "east"], relations: [{ a: "west", b: "east", v: -1 }] },
  senses: { sight: { range: 14, fov: 160 }, memory: { forget: 180 }, targets: "players+others", only: "hostile" },
  movement: { controller: { kind: "crowd" } },
  rules: ({ sensed, memory, act, rule }) => [
    rule("fight").when(sensed.targetDist.lt(1.5)).do(act.attack(sensed.target, 1.5, 30)),
    rule("charge").when(sensed.seen).do(act.drive(3, { to: sensed.targetPos })),
    rule("follow up").when(memory.has).do(act.drive(3, { to: memory.lastSeenPos })),
  ],
  otherwise: ({ prop, act }) => act.drive(2, { to: prop.rally }),
})
