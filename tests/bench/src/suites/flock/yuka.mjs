// Reads a flock, answers with the cells that suit it, and then with the milliseconds of each tick asked for.
import { createInterface } from "node:readline"
import { AlignmentBehavior, CellSpacePartitioning, CohesionBehavior, EntityManager, SeparationBehavior, Vehicle } from "yuka"

function flock({ side, birds }, cells) {
  const manager = new EntityManager()
  manager.spatialIndex = new CellSpacePartitioning(side + 20, 10, side + 20, cells, 1, cells)
  const behaviors = [new AlignmentBehavior(), new CohesionBehavior(), new SeparationBehavior()]
  for (const [[x, , z], velocity] of birds) {
    const bird = new Vehicle()
    bird.position.set(x - side / 2, 0, z - side / 2)
    bird.velocity.set(...velocity)
    Object.assign(bird, { maxSpeed: 3, updateNeighborhood: true, neighborhoodRadius: 6 })
    for (const behavior of behaviors) bird.steering.add(behavior)
    manager.add(bird)
  }
  return () => {
    const start = performance.now()
    manager.update(1 / 60)
    return performance.now() - start
  }
}

// A query tests every cell, so more of them is not always better: Yuka gets whichever is quickest.
function quickest(description) {
  const trials = [8, 12, 16, 24].map((cells) => {
    const tick = flock(description, cells)
    tick()
    return { cells, tick, time: Math.min(tick(), tick()) }
  })
  return trials.sort((a, b) => a.time - b.time)[0]
}

let chosen
for await (const line of createInterface({ input: process.stdin })) {
  const answer = chosen ? chosen.tick() : (chosen = quickest(JSON.parse(line))).cells
  process.stdout.write(`${answer}\n`)
}
