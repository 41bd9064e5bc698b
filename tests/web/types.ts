// Must pass tsc, with an error at each line that expects one.

import { Behavior, type Entity, type Vec3, World } from "@npcc/runtime"

import guard from "./behaviors/guard.ts"
import hero from "./behaviors/hero.ts"

const world = new World()
const guards = world.addType(guard)
const player = world.spawnPlayerAs(world.addType(hero), { facts: { hp: 3 } })
const npc = world.spawn(guards, { props: { walk: 2, beat: [[0, 0, 1]] }, facts: { foe: player, mood: "angry" } })

world.fact(npc, "mood") satisfies "calm" | "angry"
world.fact(npc, "hurt") satisfies boolean
world.fact(npc, "post") satisfies Vec3
world.fact(npc, "foe") satisfies Entity | null
world.fact(player, "hp") satisfies number
world.events.onAction(guards, "shout", (event) => event.data.args.volume satisfies number)
world.events.on("npc.attack", (event) => world.position(event.by) && event.data.target)
world.setFact(world.spawn(world.addType(Behavior.fromIr("")), { facts: { anything: 1 } }), "else", true)

// @ts-expect-error no such fact
world.fact(npc, "hp")
// @ts-expect-error no such value
world.setFact(npc, "mood", "sad")
// @ts-expect-error no such prop
world.spawn(guards, { props: { run: 2 } })
// @ts-expect-error a prop is no fact
world.readFact(guards, "walk", new Float32Array())
// @ts-expect-error no such action
world.events.onAction(guards, "sing", () => {})
// @ts-expect-error no such argument
world.events.onAction(guards, "shout", (event) => event.data.args.pitch)
// @ts-expect-error damage needs an amount
world.events.emit("npc.damaged", { npc })
