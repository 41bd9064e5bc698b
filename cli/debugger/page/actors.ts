// Drawing NPCs, things and players, and what the selected NPC sees and means to do.

import type { Camera } from "./camera.ts"
import { activity, floorUnder, nameOf, type Swatch, swatchAt, swatches } from "./cast.ts"
import { circle, line } from "./scenery.ts"
import type { View } from "./source.ts"
import type { Candidate, Detail, NpcType, Point, Sight } from "./wire.ts"

type Context = CanvasRenderingContext2D

/** How long a noise or a strike stays on the map. */
const FLASH_TICKS = 30
/** With more in view than these, NPCs lose their labels, and then their noses. */
const MOST_LABELS = 24
const MOST_SHAPES = 1500
/** The rings round the candidates of a find. */
const RINGS: Record<Candidate["verdict"], string> = {
  best: "#69db7c90",
  outscored: "#69db7c60",
  untried: "#9aa7b860",
  taken: "#ffd166b0",
  refused: "#ff6b6bb0",
  filtered: "#ff6b6bb0",
}

export function drawActors(context: Context, camera: Camera, view: View, selected: number | null, ceiling: number) {
  const { crowd } = view
  const chosen = crowd.indexOf(selected)
  const sight = chosen === null ? null : (view.detail?.sight ?? swatchAt(view, chosen).type.sight)
  if (chosen !== null && sight) drawSight(context, camera, crowd.pos(chosen), crowd.yaw(chosen), sight)
  if (chosen !== null && view.detail) drawIntentions(context, camera, crowd.pos(chosen), view.detail)
  drawFlashes(context, camera, view)

  const byRule = swatches(view.code).map((): number[] => [])
  for (let index = 0; index < crowd.length; index++) {
    const isShown =
      (ceiling === Infinity || floorUnder(view, index) <= ceiling) &&
      camera.shows(camera.left(crowd.x(index)), camera.top(crowd.z(index)), 20)
    if (isShown) byRule[crowd.rule(index)]!.push(index)
  }
  const count = byRule.reduce((sum, members) => sum + members.length, 0)
  const least = count > MOST_SHAPES ? 1.2 : count > 200 ? 3 : 6
  const size = ({ radius, isThing }: NpcType) => Math.max(radius * camera.scale, least) * (isThing ? 0.7 : 1)
  // Dots on whole pixels are sharper, and quicker to draw. The density is slow to ask for.
  const density = devicePixelRatio
  const snap = (length: number) => Math.round(length * density) / density
  // Flyers are drawn over walkers and walkers over things, and the urgent rules last, so that a crowd does not bury them.
  const height = ({ type }: Swatch) => (type.isThing ? -1 : type.fly)
  const layers = [...swatches(view.code).entries()].reverse()
  for (const [rule, { type, colour }] of layers.sort(([, a], [, b]) => height(a) - height(b))) {
    context.fillStyle = colour
    // The few that do something else than a great crowd are the ones to find.
    const isRare = count > MOST_SHAPES && byRule[rule]!.length < count / 50
    const radius = size(type) * (isRare ? 2 : 1)
    const side = snap(2 * radius)
    for (const index of byRule[rule]!) {
      const left = camera.left(crowd.x(index))
      const top = camera.top(crowd.z(index))
      if (count > MOST_SHAPES || type.isThing) context.fillRect(snap(left - radius), snap(top - radius), side, side)
      else body(context, type, left, top, crowd.yaw(index), radius)
    }
  }

  const labels = new Labels(context)
  const npcs = byRule.filter((_, rule) => !swatches(view.code)[rule]!.type.isThing)
  const named = [byRule, npcs].find((groups) => groups.reduce((sum, { length }) => sum + length, 0) <= MOST_LABELS)
  const labelled = new Set([...(chosen === null ? [] : [chosen]), ...(named?.flat() ?? [])])
  for (const pos of [...Array.from(labelled, crowd.pos), ...view.frame.players.map((player) => player.pos)])
    labels.avoid(...camera.screen(pos))
  for (const player of view.frame.players) {
    const [left, top] = camera.screen(player.pos)
    const radius = Math.max(0.45 * camera.scale, 8)
    context.fillStyle = "#ffffff"
    context.fill(
      line([
        [left - radius, top],
        [left, top - radius],
        [left + radius, top],
        [left, top + radius],
      ]),
    )
    if (camera.shows(left, top, 0)) labels.put(player.id, left, top, radius, "#ffffff")
  }
  for (const index of labelled) {
    const [left, top] = camera.screen(crowd.pos(index))
    const { type, rule, colour } = swatchAt(view, index)
    const radius = size(type) + (index === chosen ? 6 : 0)
    if (index === chosen) {
      context.fillStyle = colour
      if (!type.isThing) body(context, type, left, top, crowd.yaw(index), size(type))
      Object.assign(context, { strokeStyle: "#ffffff", lineWidth: 1.5 })
      context.stroke(circle(left, top, radius))
    }
    const doing = index === chosen && view.detail ? activity(view.detail.state.path).slice(0, 2).join(" › ") : rule
    labels.put(
      nameOf(view, crowd.number(index)) + (["", "otherwise"].includes(doing) ? "" : ` · ${doing}`),
      left,
      top,
      radius,
      colour,
    )
  }
}

/** A drop that points the way it faces, or for a flyer, swept wings. */
function body(context: Context, { fly }: NpcType, left: number, top: number, yaw: number, radius: number) {
  const angle = Math.PI / 2 - yaw
  const corner = (turn: number, reach: number) =>
    context.lineTo(left + reach * radius * Math.cos(angle + turn), top + reach * radius * Math.sin(angle + turn))
  context.beginPath()
  if (fly > 0) {
    corner(2.1, 2)
    corner(Math.PI, 0.2)
    corner(-2.1, 2)
  } else context.arc(left, top, radius, angle + 0.95, angle - 0.95)
  corner(0, fly > 0 ? 1.3 : 1.75)
  context.closePath()
  // An outline sets a flyer off from the crowd below it.
  if (fly > 0) Object.assign(context, { strokeStyle: "#0e1117", lineWidth: 2 }).stroke()
  context.fill()
}

/** Captions that keep clear of one another: below a body, or else above it, or else left out. */
class Labels {
  private readonly taken: { left: number; top: number; width: number }[] = []

  constructor(private readonly context: Context) {
    Object.assign(context, {
      font: "12px system-ui, sans-serif",
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
    })
  }

  avoid(left: number, top: number) {
    this.taken.push({ left, top, width: 10 })
  }

  put(text: string, left: number, middle: number, radius: number, colour: string) {
    const { context, taken } = this
    const { width } = context.measureText(text)
    const isClear = (top: number) =>
      taken.every(
        (other) => Math.abs(other.top - top) > 14 || Math.abs(other.left - left) > (other.width + width) / 2 + 4,
      )
    const top = [12, 27].flatMap((gap) => [middle + radius + gap, middle - radius - gap]).find(isClear)
    if (top === undefined) return
    taken.push({ left, top, width })
    Object.assign(context, { strokeStyle: "#0e1117d0", lineWidth: 3, fillStyle: colour })
    context.strokeText(text, left, top)
    context.fillText(text, left, top)
  }
}

function drawSight(context: Context, camera: Camera, pos: Point, yaw: number, { cones, closeRange }: Sight) {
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

function drawIntentions(context: Context, camera: Camera, pos: Point, { why, route, queries, props }: Detail) {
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
  for (const sighting of why?.sight ?? []) {
    Object.assign(context, {
      strokeStyle: sighting.seen ? "#ff6b6bc0" : "#9aa7b850",
      lineWidth: sighting.seen ? 1.5 : 1,
    })
    context.setLineDash(sighting.seen ? [] : [2, 5])
    context.stroke(line([pos, sighting.pos].map(camera.screen)))
  }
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

function drawFlashes(context: Context, camera: Camera, { frame }: View) {
  for (const { tick, at, loudness, to } of frame.flashes) {
    context.globalAlpha = Math.max(0, 1 - (frame.tick - tick) / FLASH_TICKS)
    Object.assign(context, { strokeStyle: to ? "#ff6b6b" : "#ffe066", lineWidth: to ? 2.5 : 1 })
    if (to) context.stroke(line([at, to].map(camera.screen)))
    else for (const radius of [4, (loudness ?? 0) * camera.scale]) context.stroke(circle(...camera.screen(at), radius))
  }
  context.globalAlpha = 1
}
