import { FixedStep, init, type Point, World } from "@npcc/runtime"

import zombie from "../behaviors/zombie.ts"
import { direction, takeShove } from "./controls.ts"
import { buildings, HALF, isOpen, outskirts } from "./town.ts"
import { View } from "./view.ts"

const ZOMBIES = 4000
/** Metres that the player runs in a tick. */
const STRIDE = 8 / 60
/** In metres. */
const SHOVE_RADIUS = 8
/** In metres per second. */
const SHOVE_SPEED = 18

await init()
const world = new World({ seed: 1 })
world.setLevel({ bounds: [-HALF, -HALF, HALF, HALF], boxes: buildings })
const at: Point = [0, 0, 0]
const player = world.spawnPlayer({ pos: at })
const zombies = world.addType(zombie)
for (let count = 0; count < ZOMBIES; count++) {
  world.spawn(zombies, { pos: outskirts(), facts: { prey: player }, props: { pace: 0.7 + 0.6 * Math.random() } })
}

let bites = 0
world.events.on("npc.attack", () => bites++)

function run(): void {
  const [x, z] = direction()
  if (isOpen(at[0] + x * STRIDE, at[2])) at[0] += x * STRIDE
  if (isOpen(at[0], at[2] + z * STRIDE)) at[2] += z * STRIDE
  world.setPosition(player, at)
}

function shove(): void {
  for (const npc of world.entities(zombies)) {
    const [x, , z] = world.position(npc)
    const distance = Math.hypot(x - at[0], z - at[2])
    const force = SHOVE_SPEED / Math.max(distance, 0.01)
    if (distance < SHOVE_RADIUS) world.push(npc, [(x - at[0]) * force, 0, (z - at[2]) * force])
  }
}

const view = new View(ZOMBIES)
const step = new FixedStep()
const status = document.querySelector("#status")!
let lastFrame: number | undefined
let tickMs = 0

requestAnimationFrame(function frame(now) {
  if (takeShove()) shove()
  for (let ticks = step.advance((now - (lastFrame ?? now)) / 1000); ticks > 0; ticks--) {
    run()
    const start = performance.now()
    world.tick()
    tickMs += (performance.now() - start - tickMs) / 30
  }
  lastFrame = now
  world.readPositions(zombies, view.positions)
  world.readHeadings(zombies, view.headings)
  world.readFact(zombies, "mood", view.moods)
  view.draw(at)
  status.textContent = `${ZOMBIES} zombies, ${tickMs.toFixed(1)} ms a tick, ${bites} bites`
  requestAnimationFrame(frame)
})

// To try in the console: world.watch(2), and then world.why().text
if (import.meta.env.DEV) Object.assign(globalThis, { world })
