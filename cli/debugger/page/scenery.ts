// Drawing the level: floors, the grid, areas, boxes, doors, lights and links.

import type { Camera } from "./camera.ts"
import { roundStep } from "./dom.ts"
import type { View } from "./source.ts"
import type { Box, Fixtures, Floors, Point } from "./wire.ts"

export type Context = CanvasRenderingContext2D

const GROUND = "#1b212b"

/** The lowest and highest floors, if some lie above others, so that the upper ones are worth hiding. */
export function storeys({ floors, fixtures }: View): [number, number] | null {
  const isLayered = floors?.runs.some((run) => run.length > 2) || fixtures?.boxes.some((box) => box.min[1] > 1)
  return isLayered ? heights(floors, fixtures) : null
}

function heights(floors: Floors | null, fixtures: Fixtures | null): [number, number] {
  const all = [
    ...(floors?.runs.flatMap((run) => run.slice(1)) ?? [0]),
    ...(fixtures?.boxes.map((box) => box.max[1]) ?? []),
  ]
  return [all.reduce((a, b) => Math.min(a, b), Infinity), all.reduce((a, b) => Math.max(a, b), -Infinity)]
}

/** Draws what lies no higher than `ceiling`. */
export function drawScenery(context: Context, camera: Camera, { floors, fixtures }: View, ceiling: number) {
  const rectangle = (minX: number, minZ: number, maxX: number, maxZ: number) =>
    [camera.left(minX), camera.top(minZ), (maxX - minX) * camera.scale, (maxZ - minZ) * camera.scale] as const
  context.fillStyle = GROUND
  if (!fixtures) context.fillRect(0, 0, camera.width, camera.height)
  else if (floors) {
    const [minX, minZ] = fixtures.bounds
    const area = rectangle(minX, minZ, minX + floors.size[0] * floors.cellSize, minZ + floors.size[1] * floors.cellSize)
    context.imageSmoothingEnabled = floors.cellSize * camera.scale < 1
    context.drawImage(floorImage(floors, ceiling), ...area)
  } else if (fixtures.hasGround) context.fillRect(...rectangle(...fixtures.bounds))
  drawGrid(context, camera)
  if (!fixtures) return

  context.lineWidth = 1
  context.strokeStyle = "#323c4b"
  context.strokeRect(...rectangle(...fixtures.bounds))
  const outline = ({ min, max }: Box) => rectangle(min[0], min[2], max[0], max[2])
  for (const { kind, bounds } of fixtures.areas.filter((area) => area.bounds.min[1] <= ceiling)) {
    context.fillStyle = `hsl(${hue(kind)} 45% 50% / 0.2)`
    context.fillRect(...outline(bounds))
    title(context, kind, outline(bounds), `hsl(${hue(kind)} 45% 70%)`)
  }
  for (const box of fixtures.boxes.filter((box) => box.min[1] <= ceiling).sort((a, b) => a.max[1] - b.max[1])) {
    // One that can be walked under lets the ground show through.
    const solid = `hsl(216 18% ${20 + 15 * Math.min(1, Math.max(0, box.max[1] / 3))}% / ${box.min[1] > 1 ? 0.55 : 1})`
    const looks = { All: [solid, "#66758c"], Movement: ["#74d0ff22", "#74d0ffa0"], Sight: ["#c3ccd938", "#0000"] }
    const [fillStyle, strokeStyle] = looks[box.blocks]
    Object.assign(context, { fillStyle, strokeStyle })
    context.fillRect(...outline(box))
    context.strokeRect(...outline(box))
    if (box.blocks !== "All") title(context, `blocks only ${box.blocks.toLowerCase()}`, outline(box), "#c3ccd9")
  }
  for (const { bounds, open } of fixtures.doors.filter((door) => door.bounds.min[1] <= ceiling)) {
    context.fillStyle = context.strokeStyle = "#d9a066"
    context.setLineDash(open ? [3, 3] : [])
    if (!open) context.fillRect(...outline(bounds))
    context.strokeRect(...outline(bounds))
  }
  context.setLineDash([])
  for (const light of fixtures.lights) drawLight(context, camera, light)
  for (const link of fixtures.links) drawLink(context, camera, link)
}

/** The middle of a box's base, which is where a door counts as being. */
export const base = ({ min, max }: Box): Point => [(min[0] + max[0]) / 2, min[1], (min[2] + max[2]) / 2]

/** The same for a kind in every scene. */
const hue = (kind: string) => [...kind].reduce((sum, letter) => (sum * 37 + letter.codePointAt(0)!) % 360, 0)

/** Names a rectangle in its corner, along its longer side. */
function title(
  context: Context,
  text: string,
  [left, top, width, height]: readonly [number, number, number, number],
  colour: string,
) {
  if (Math.min(width, height) < 14) return
  context.save()
  context.translate(left, top)
  if (height > width) context.rotate(Math.PI / 2)
  caption(context, text, 4, height > width ? -9 : 9, colour, Math.max(width, height) - 8)
  context.restore()
}

/** It is left out if it is wider than `room`. */
function caption(context: Context, text: string, left: number, top: number, fillStyle: string, room = Infinity) {
  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "left", textBaseline: "middle", fillStyle })
  if (context.measureText(text).width <= room) context.fillText(text, left, top)
}

let painted: { floors: Floors; ceiling: number; image: HTMLCanvasElement } | undefined

/** A pixel for each cell, lighter where its floor is higher. */
function floorImage(floors: Floors, ceiling: number): HTMLCanvasElement {
  if (painted?.floors === floors && painted.ceiling === ceiling) return painted.image
  const [width, height] = floors.size
  const pixels = new ImageData(width, height)
  const [lowest, highest] = heights(floors, null)
  let cell = 0
  for (const [count = 0, ...levels] of floors.runs) {
    const floor = levels.findLast((level) => level <= ceiling)
    const lift = floor === undefined ? 0 : (floor - lowest) / Math.max(highest - lowest, 3)
    const colour = floor === undefined ? [9, 11, 15, 255] : [35 + 50 * lift, 43 + 56 * lift, 55 + 64 * lift, 255]
    for (const end = cell + count; cell < end; cell++) pixels.data.set(colour, cell * 4)
  }
  const image = Object.assign(document.createElement("canvas"), { width, height })
  image.getContext("2d")!.putImageData(pixels, 0, 0)
  painted = { floors, ceiling, image }
  return image
}

/** The distance between grid lines, in metres. */
export const gridStep = (camera: Camera) => roundStep(45 / camera.scale)

function drawGrid(context: Context, camera: Camera) {
  const step = gridStep(camera)
  const [minX, minZ] = camera.ground(0, 0)
  const pixels = step * camera.scale
  context.fillStyle = "#ffffff0a"
  for (let left = camera.left(Math.ceil(minX / step) * step); left < camera.width; left += pixels) {
    context.fillRect(Math.round(left), 0, 1, camera.height)
  }
  for (let top = camera.top(Math.ceil(minZ / step) * step); top < camera.height; top += pixels) {
    context.fillRect(0, Math.round(top), camera.width, 1)
  }
}

function drawLight(context: Context, camera: Camera, light: Fixtures["lights"][number]) {
  const [left, top] = camera.screen(light.position)
  const reach = light.radius * camera.scale
  if (light.lit) {
    const tint = [255, 214, 140].map((warm, channel) => warm * Math.min(1, light.color[channel]!)).join(" ")
    const glow = context.createRadialGradient(left, top, 0, left, top, reach)
    glow.addColorStop(0, `rgb(${tint} / ${Math.min(0.6, 0.4 * light.intensity)})`)
    glow.addColorStop(1, `rgb(${tint} / 0.03)`)
    context.fillStyle = glow
    context.fill(circle(left, top, reach))
  }
  context.fillStyle = light.lit ? "#ffe3a3" : GROUND
  context.strokeStyle = light.lit ? "#ffe3a3" : "#8a7f66"
  context.lineWidth = 1.5
  const sun = circle(left, top, 4)
  for (let angle = 0; angle < 6.28; angle += Math.PI / 4) {
    sun.moveTo(left + 6.5 * Math.cos(angle), top + 6.5 * Math.sin(angle))
    sun.lineTo(left + 9 * Math.cos(angle), top + 9 * Math.sin(angle))
  }
  context.fill(sun)
  context.stroke(sun)
}

function drawLink(context: Context, camera: Camera, link: Fixtures["links"][number]) {
  const [from, to] = [camera.screen(link.from), camera.screen(link.to)]
  context.strokeStyle = context.fillStyle = "#3bd9c8"
  context.lineWidth = 1.5
  context.stroke(line([from, to]))
  context.fill(circle(...to, 3.5))
  if (link.bothWays) context.fill(circle(...from, 3.5))
  if (link.kind !== null && camera.scale > 6) caption(context, link.kind, to[0] + 8, to[1] - 8, "#3bd9c8")
}

export function circle(left: number, top: number, radius: number): Path2D {
  const path = new Path2D()
  path.arc(left, top, radius, 0, 2 * Math.PI)
  return path
}

export function line(points: [number, number][]): Path2D {
  const path = new Path2D()
  for (const point of points) path.lineTo(...point)
  return path
}
