// The guard in JavaScript: an object for each, and an `if` chain. It answers one command for each line of input.
import { performance } from "node:perf_hooks"
import process from "node:process"
import { createInterface } from "node:readline"

const [STAND, FACE, GO] = [0, 1, 2]

// A literal gives V8 every field in the object itself, which is its fastest layout.
const makeGuard = ([[x, , z], beat]) => ({
  x, z, beat: beat.map(([x, y, z]) => ({ x, y, z })), walk: 1.5, run: 3.5, reach: 1.5,
  leg: 0, called: false, hasLead: false, leadX: 0.5, leadY: 0.5, leadZ: 0.5,
  rule: -1, holdUntil: 0, nextStrike: 0, mode: STAND, goalX: 0.5, goalY: 0.5, goalZ: 0.5, speed: 0.5,
  seen: false, distance: 0.5, targetX: 0.5, targetY: 0.5, targetZ: 0.5, heard: false, noiseX: 0.5, noiseY: 0.5, noiseZ: 0.5,
})

function apart(guard, x, z) {
  const dx = guard.x - x
  const dz = guard.z - z
  return Math.sqrt(dx * dx + dz * dz)
}

function act(guard, mode, x, y, z, speed) {
  guard.mode = mode
  guard.goalX = x
  guard.goalY = y
  guard.goalZ = z
  guard.speed = speed
}

function decide(guard, index, tick, events) {
  if (tick < guard.holdUntil) return
  let rule = 8
  if (guard.seen && guard.distance < guard.reach) {
    rule = 0
    if (guard.rule !== 0 || tick >= guard.nextStrike) {
      guard.nextStrike = tick + 30
      if (apart(guard, guard.targetX, guard.targetZ) <= guard.reach) events.push(index, -1)
    }
    act(guard, FACE, guard.targetX, guard.targetY, guard.targetZ, 0)
  } else if (guard.seen && !guard.called) {
    rule = 1
    if (guard.rule !== 1) events.push(index, -2)
    guard.called = true
    guard.holdUntil = tick + 10
    guard.mode = STAND
  } else if (guard.seen) {
    rule = 2
    guard.hasLead = false
    act(guard, GO, guard.targetX, guard.targetY, guard.targetZ, guard.run)
  } else if (guard.heard) {
    rule = 3
    guard.hasLead = true
    guard.leadX = guard.noiseX
    guard.leadY = guard.noiseY
    guard.leadZ = guard.noiseZ
    act(guard, GO, guard.noiseX, guard.noiseY, guard.noiseZ, guard.run)
  } else if (guard.hasLead && apart(guard, guard.leadX, guard.leadZ) > 1.5) {
    rule = 4
    act(guard, GO, guard.leadX, guard.leadY, guard.leadZ, guard.run)
  } else if (guard.hasLead) {
    rule = 5
    guard.hasLead = false
    guard.mode = STAND
  } else if (guard.called) {
    rule = 6
    guard.called = false
    guard.mode = STAND
  } else if (guard.beat.length > 0) {
    rule = 7
    if (apart(guard, guard.beat[guard.leg].x, guard.beat[guard.leg].z) <= 0.5) guard.leg = (guard.leg + 1) % guard.beat.length
    const waypoint = guard.beat[guard.leg]
    act(guard, GO, waypoint.x, waypoint.y, waypoint.z, guard.walk)
  } else {
    guard.mode = STAND
  }
  if (rule !== guard.rule) events.push(index, rule)
  guard.rule = rule
}

let guards = []
const commands = {
  post(posts) {
    guards = posts.map(makeGuard)
  },
  sense(rows) {
    rows.forEach(([sighting, noise], index) => {
      const guard = guards[index]
      guard.seen = sighting !== null
      guard.heard = noise !== null
      if (sighting) [[guard.targetX, guard.targetY, guard.targetZ], guard.distance] = sighting
      if (noise) [guard.noiseX, guard.noiseY, guard.noiseZ] = noise
    })
  },
  decide(tick) {
    const events = []
    const start = performance.now()
    for (let index = 0; index < guards.length; index++) decide(guards[index], index, tick, events)
    return performance.now() - start
  },
  rules: () => guards.map((guard) => guard.rule),
}

for await (const line of createInterface({ input: process.stdin })) {
  const [command, argument] = JSON.parse(line)
  process.stdout.write(`${JSON.stringify(commands[command](argument) ?? null)}\n`)
}
