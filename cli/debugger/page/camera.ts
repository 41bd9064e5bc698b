// The view from above: +X runs to the right and +Z down the screen, as a tile map's rows do.

import type { Point } from "./wire.ts"

export class Camera {
  x = 0
  z = 0
  /** Pixels to the metre. */
  scale = 10
  width = 1
  height = 1

  left = (x: number) => (x - this.x) * this.scale + this.width / 2
  top = (z: number) => (z - this.z) * this.scale + this.height / 2
  screen = (point: Point): [number, number] => [this.left(point[0]), this.top(point[2])]

  ground(left: number, top: number): [number, number] {
    return [(left - this.width / 2) / this.scale + this.x, (top - this.height / 2) / this.scale + this.z]
  }

  shows(left: number, top: number, margin: number): boolean {
    return left > -margin && top > -margin && left < this.width + margin && top < this.height + margin
  }

  pan(right: number, down: number) {
    this.x -= right / this.scale
    this.z -= down / this.scale
  }

  /** Zooms about a point of the screen, which stays where it is. */
  zoom(factor: number, left: number, top: number) {
    const [x, z] = this.ground(left, top)
    this.scale = Math.min(400, Math.max(0.01, this.scale * factor))
    this.pan(left - this.left(x), top - this.top(z))
  }

  frame([minX, minZ, maxX, maxZ]: [number, number, number, number]) {
    this.x = (minX + maxX) / 2
    this.z = (minZ + maxZ) / 2
    this.scale = 0.9 * Math.min(this.width / Math.max(maxX - minX, 1), this.height / Math.max(maxZ - minZ, 1))
  }
}
