// Drawing what the selected NPC sees, and what it means to do.

import type { Camera } from "./camera.ts"
import { circle, type Context, line } from "./scenery.ts"
import type { Candidate, Detail, Point, Sight } from "./wire.ts"

/** The rings round the candidates of a find. */
const RINGS: Record<Candidate["verdict"], string> = {
  best: "#69db7c90",
  outscored: "#69db7c60",
  untried: "#9aa7b860",
  taken: "#ffd166b0",
  refused: "#ff6b6bb0",
  filtered: "#ff6b6bb0",
}

export function drawSight(context: Context, camera: Camera, pos: Point, yaw: number, { cones, closeRange }: Sight) {
  const [left, top] = camera.screen(pos)
  Object.assign(context, { fillStyle: "#74b9ff17", strokeStyle: "#74b9ff55", lineWidth: 1 })
  for (const { range, fov } of [...cones, { range: closeRange, fov: 360 }]) {
    const [angle, half] = [Math.PI / 2 - yaw, (fov * Math.PI) / 360]
    const cone = new Path2D()
    if (fov < 360) cone.moveTo(left, top)
    cone.arc(left, top, range * camera.scale, angle - half, angle + half)
    cone.closePath()
    context.fill(cone)
    context.stroke(cone)
  }
}

export function drawIntentions(context: Context, camera: Camera, pos: Point, detail: Detail) {
  drawProps(context, camera, detail)
  drawCandidates(context, camera, detail)
  drawSightings(context, camera, pos, detail)
  drawRoute(context, camera, pos, detail)
}

function drawProps(context: Context, camera: Camera, { props }: Detail) {
  Object.assign(context, {
    strokeStyle: "#8f9bad50",
    lineWidth: 1,
    font: "11px system-ui, sans-serif",
    textAlign: "left",
    textBaseline: "middle",
  })
  for (const [name, value] of Object.entries(props)) {
    const points = !Array.isArray(value) ? [] : typeof value[0] === "number" ? [value as Point] : (value as Point[])
    const spots = points.map(camera.screen)
    context.fillStyle = "#8f9bad"
    context.stroke(line(spots))
    for (const [left, top] of spots) context.fillRect(left - 2, top - 2, 4, 4)
    if (spots[0] && spots.length === 1) context.fillText(name, spots[0][0] + 14, spots[0][1] - 12)
  }
}

function drawCandidates(context: Context, camera: Camera, { queries, why }: Detail) {
  for (const { candidates, answer } of queries) {
    const scores = candidates.flatMap(({ score }) => score ?? [])
    const [worst, best] = [Math.min(...scores), Math.max(...scores)]
    for (const { pos, score } of candidates) {
      const merit = score === null ? 0.5 : (score - worst) / (best - worst || 1)
      context.fillStyle = score === null ? "#ff6b6bb0" : `rgb(105 219 124 / ${0.3 + 0.6 * merit})`
      context.fill(circle(...camera.screen(pos), 2 + 2 * merit))
    }
    Object.assign(context, { strokeStyle: "#69db7c", lineWidth: 2 })
    if (answer) context.stroke(circle(...camera.screen(answer), 8))
  }
  for (const { candidates, answer } of why?.finds.filter((find) => find.active) ?? []) {
    for (const { id, pos: at, verdict } of candidates) {
      const strokeStyle = id === answer ? "#69db7c" : RINGS[verdict]
      Object.assign(context, { strokeStyle, lineWidth: id === answer ? 2 : 1 })
      context.stroke(circle(...camera.screen(at), Math.max(0.6 * camera.scale, 9)))
    }
  }
}

function drawSightings(context: Context, camera: Camera, pos: Point, { why }: Detail) {
  for (const sighting of why?.sight ?? []) {
    Object.assign(context, {
      strokeStyle: sighting.seen ? "#ff6b6bc0" : "#9aa7b850",
      lineWidth: sighting.seen ? 1.5 : 1,
    })
    context.setLineDash(sighting.seen ? [] : [2, 5])
    context.stroke(line([pos, sighting.pos].map(camera.screen)))
  }
}

function drawRoute(context: Context, camera: Camera, pos: Point, { why, route }: Detail) {
  const goal = why?.target ?? route.at(-1)
  Object.assign(context, { strokeStyle: "#74b9ff", lineWidth: 1.5 })
  context.setLineDash([6, 4])
  if (goal) context.stroke(line([pos, ...(route.length ? route : [goal])].map(camera.screen)))
  context.setLineDash([])
  if (!goal) return
  const [left, top] = camera.screen(goal)
  for (const slant of [-5, 5])
    context.stroke(
      line([
        [left - 5, top - slant],
        [left + 5, top + slant],
      ]),
    )
}
