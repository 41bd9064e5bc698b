// The guard in JavaScript: a typed array for each field, and an `if` chain.
// It answers one command for each line of input.
import { performance } from "node:perf_hooks"
import process from "node:process"
import { createInterface } from "node:readline"

const [STAND, FACE, GO] = [0, 1, 2]

/** The arrays are constants of one closure, which lets V8 compile their addresses into the code. */
function garrison(posts) {
  const count = posts.length
  const floats = (value = 0) => new Float32Array(count).fill(value)
  const ints = (value = 0) => new Int32Array(count).fill(value)
  const bytes = () => new Uint8Array(count)
  const [x, z, walk, run, reach] = [floats(), floats(), floats(1.5), floats(3.5), floats(1.5)]
  const [leg, beatStart, beatLength, called, hasLead] = [ints(), ints(), ints(), bytes(), bytes()]
  const [leadX, leadY, leadZ, rules, holdUntil, nextStrike] = [floats(), floats(), floats(), ints(-1), ints(), ints()]
  const [modes, goalX, goalY, goalZ, speeds] = [bytes(), floats(), floats(), floats(), floats()]
  const [seen, distance, targetX, targetY, targetZ] = [bytes(), floats(), floats(), floats(), floats()]
  const [heard, noiseX, noiseY, noiseZ] = [bytes(), floats(), floats(), floats()]
  const points = Float32Array.from(posts.flatMap(([, beat]) => beat.flat()))
  const events = new Int32Array(2 * count)
  posts.reduce((start, [pos, beat], i) => {
    [x[i], , z[i]] = pos
    beatStart[i] = start
    beatLength[i] = beat.length
    return start + 3 * beat.length
  }, 0)

  function apart(i, toX, toZ) {
    const dx = x[i] - toX
    const dz = z[i] - toZ
    return Math.sqrt(dx * dx + dz * dz)
  }

  function act(i, mode, toX, toY, toZ, speed) {
    modes[i] = mode
    goalX[i] = toX
    goalY[i] = toY
    goalZ[i] = toZ
    speeds[i] = speed
  }

  function decideAll(tick) {
    let emitted = 0
    for (let i = 0; i < count; i++) {
      if (tick < holdUntil[i]) continue
      let rule = 8
      let emits = false
      if (seen[i] && distance[i] < reach[i]) {
        rule = 0
        if (rules[i] !== 0 || tick >= nextStrike[i]) {
          nextStrike[i] = tick + 30
          emits = apart(i, targetX[i], targetZ[i]) <= reach[i]
        }
        act(i, FACE, targetX[i], targetY[i], targetZ[i], 0)
      } else if (seen[i] && !called[i]) {
        rule = 1
        emits = rules[i] !== 1
        called[i] = 1
        holdUntil[i] = tick + 10
        modes[i] = STAND
      } else if (seen[i]) {
        rule = 2
        hasLead[i] = 0
        act(i, GO, targetX[i], targetY[i], targetZ[i], run[i])
      } else if (heard[i]) {
        rule = 3
        hasLead[i] = 1
        leadX[i] = noiseX[i]
        leadY[i] = noiseY[i]
        leadZ[i] = noiseZ[i]
        act(i, GO, noiseX[i], noiseY[i], noiseZ[i], run[i])
      } else if (hasLead[i] && apart(i, leadX[i], leadZ[i]) > 1.5) {
        rule = 4
        act(i, GO, leadX[i], leadY[i], leadZ[i], run[i])
      } else if (hasLead[i]) {
        rule = 5
        hasLead[i] = 0
        modes[i] = STAND
      } else if (called[i]) {
        rule = 6
        called[i] = 0
        modes[i] = STAND
      } else if (beatLength[i] > 0) {
        rule = 7
        let at = beatStart[i] + 3 * leg[i]
        if (apart(i, points[at], points[at + 2]) <= 0.5) {
          leg[i] = (leg[i] + 1) % beatLength[i]
          at = beatStart[i] + 3 * leg[i]
        }
        act(i, GO, points[at], points[at + 1], points[at + 2], walk[i])
      } else {
        modes[i] = STAND
      }
      if (emits || rule !== rules[i]) {
        rules[i] = rule
        events[emitted++] = i
        events[emitted++] = Number(emits)
      }
    }
  }

  return {
    sense(rows) {
      rows.forEach(([sighting, noise], i) => {
        seen[i] = Number(sighting !== null)
        heard[i] = Number(noise !== null)
        if (sighting) [[targetX[i], targetY[i], targetZ[i]], distance[i]] = sighting
        if (noise) [noiseX[i], noiseY[i], noiseZ[i]] = noise
      })
    },
    decide(tick) {
      const start = performance.now()
      decideAll(tick)
      return performance.now() - start
    },
    rules: () => Array.from(rules),
  }
}

const commands = {
  post(posts) {
    Object.assign(commands, garrison(posts))
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const [command, argument] = JSON.parse(line)
  process.stdout.write(`${JSON.stringify(commands[command](argument) ?? null)}\n`)
}
