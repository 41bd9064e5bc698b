import type { Box } from "@npcc/runtime"

/** Metres from the middle to each edge. */
export const HALF = 56
const PLOT = 14

/** A building on most plots, and a square in the middle. */
export const buildings: Box[] = []
for (let x = -HALF + PLOT / 2; x < HALF; x += PLOT) {
  for (let z = -HALF + PLOT / 2; z < HALF; z += PLOT) {
    if (Math.hypot(x, z) < PLOT || Math.random() < 0.15) continue
    const [width, depth] = [2 + 3 * Math.random(), 2 + 3 * Math.random()]
    buildings.push({ min: [x - width, 0, z - depth], max: [x + width, 2.5 + 2 * Math.random(), z + depth] })
  }
}

/** Whether there is room to stand at a spot. */
export function isOpen(x: number, z: number): boolean {
  const covers = ({ min, max }: Box) => x > min[0] - 0.5 && x < max[0] + 0.5 && z > min[2] - 0.5 && z < max[2] + 0.5
  return Math.max(Math.abs(x), Math.abs(z)) < HALF - 0.5 && !buildings.some(covers)
}

/** An open spot that is well away from the middle. */
export function outskirts(): [x: number, y: number, z: number] {
  for (;;) {
    const [x, z] = [HALF * (2 * Math.random() - 1), HALF * (2 * Math.random() - 1)]
    if (Math.hypot(x, z) > 22 && isOpen(x, z)) return [x, 0, z]
  }
}
