import fs from "node:fs"

import { Behavior, init, World } from "../../../../../runtime/web/dist/index.js"
import { apart, mean } from "./measures.mjs"

export default async function ({ ir, snapshot, level }) {
  await init()
  const world = new World()
  world.setLevel(level)
  const type = world.addType(Behavior.fromIr(ir))
  world.restore(fs.readFileSync(snapshot))
  const [players, npcs] = [world.players(), world.entities(type)]
  const starts = npcs.map((npc) => world.position(npc))
  return {
    tick(places) {
      places.forEach((place, index) => world.setPosition(players[index], place))
      world.tick()
    },
    hash: () => world.hash(),
    guards: () => mean(npcs, (npc) => world.npc(npc).rules.move === "patrol"),
    // Between errands, an NPC is in no step for a tick.
    trees: () => mean(npcs, (npc) => Number(world.log(npc).findLast(({ labels }) => labels.length > 0).labels[0]) >> 1),
    crowd: () => mean(npcs, (npc, index) => apart(world.position(npc), starts[index])),
  }
}
