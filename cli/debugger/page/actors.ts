// Drawing NPCs, things and players, and their noises and strikes.

import type { Camera } from "./camera.ts"
import { activity, floorUnder, nameOf, type Swatch, swatchAt, swatches } from "./cast.ts"
import { drawIntentions, drawSight } from "./intentions.ts"
import { circle, type Context, line } from "./scenery.ts"
import type { View } from "./source.ts"
import type { NpcType } from "./wire.ts"

/** How long a noise or a strike stays on the map. */
const FLASH_TICKS = 30
/** With more in view than these, NPCs lose their labels, and then their noses. */
const MAX_LABELS = 24
const MAX_SHAPES = 1500

export function drawActors(context: Context, camera: Camera, view: View, selected: number | null, ceiling: number) {
  const { crowd } = view
  const chosen = crowd.indexOf(selected)
  if (chosen !== null) {
    const sight = view.detail?.sight ?? swatchAt(view, chosen).type.sight
    if (sight) drawSight(context, camera, crowd.pos(chosen), crowd.yaw(chosen), sight)
    if (view.detail) drawIntentions(context, camera, crowd.pos(chosen), view.detail)
  }
  drawFlashes(context, camera, view)
  const visible = visibleIn(camera, view, ceiling)
  drawCrowd(context, camera, view, visible)
  drawLabelled(context, camera, view, visible, chosen)
}

interface Visible {
  /** For each rule, the crowd's indexes of those in it. */
  byRule: number[][]
  count: number
  /** In pixels. */
  radiusOf(type: NpcType): number
}

const total = (groups: number[][]) => groups.reduce((sum, { length }) => sum + length, 0)

function visibleIn(camera: Camera, view: View, ceiling: number): Visible {
  const { crowd } = view
  const byRule = swatches(view.code).map((): number[] => [])
  for (let index = 0; index < crowd.length; index++) {
    const isShown =
      (ceiling === Infinity || floorUnder(view, index) <= ceiling) &&
      camera.shows(camera.left(crowd.x(index)), camera.top(crowd.z(index)), 20)
    if (isShown) byRule[crowd.rule(index)]!.push(index)
  }
  const count = total(byRule)
  const least = count > MAX_SHAPES ? 1.2 : count > 200 ? 3 : 6
  const radiusOf = ({ radius, isThing }: NpcType) => Math.max(radius * camera.scale, least) * (isThing ? 0.7 : 1)
  return { byRule, count, radiusOf }
}

function drawCrowd(context: Context, camera: Camera, { crowd, code }: View, { byRule, count, radiusOf }: Visible) {
  // Dots on whole pixels are sharper, and quicker to draw. The density is slow to ask for.
  const density = devicePixelRatio
  const snap = (length: number) => Math.round(length * density) / density
  // Flyers are drawn over walkers and walkers over things, and the urgent rules last, so that a crowd does not bury them.
  const height = ({ type }: Swatch) => (type.isThing ? -1 : type.fly)
  const layers = [...swatches(code).entries()].reverse()
  for (const [rule, { type, colour }] of layers.sort(([, a], [, b]) => height(a) - height(b))) {
    context.fillStyle = colour
    // In a great crowd, the few that do something else are drawn larger so that they can be found.
    const isRare = count > MAX_SHAPES && byRule[rule]!.length < count / 50
    const radius = radiusOf(type) * (isRare ? 2 : 1)
    const side = snap(2 * radius)
    for (const index of byRule[rule]!) {
      const left = camera.left(crowd.x(index))
      const top = camera.top(crowd.z(index))
      if (count > MAX_SHAPES || type.isThing) context.fillRect(snap(left - radius), snap(top - radius), side, side)
      else body(context, type, left, top, crowd.yaw(index), radius)
    }
  }
}

/** The players and the selected NPC, and names for the rest if they are few. */
function drawLabelled(context: Context, camera: Camera, view: View, visible: Visible, chosen: number | null) {
  const [{ crowd }, { byRule, radiusOf }] = [view, visible]
  const labels = new Labels(context)
  const npcs = byRule.filter((_, rule) => !swatches(view.code)[rule]!.type.isThing)
  const named = [byRule, npcs].find((groups) => total(groups) <= MAX_LABELS)
  const labelled = new Set([...(chosen === null ? [] : [chosen]), ...(named?.flat() ?? [])])
  for (const pos of [...Array.from(labelled, crowd.pos), ...view.frame.players.map((player) => player.pos)])
    labels.avoid(...camera.screen(pos))
  for (const player of view.frame.players) {
    const [left, top] = camera.screen(player.pos)
    const radius = Math.max(0.45 * camera.scale, 8)
    context.fillStyle = "#ffffff"
    context.fill(diamond(left, top, radius))
    if (camera.shows(left, top, 0)) labels.put(player.id, left, top, radius, "#ffffff")
  }
  for (const index of labelled) {
    const [left, top] = camera.screen(crowd.pos(index))
    const { type, rule, colour } = swatchAt(view, index)
    const radius = radiusOf(type) + (index === chosen ? 6 : 0)
    if (index === chosen) {
      context.fillStyle = colour
      if (!type.isThing) body(context, type, left, top, crowd.yaw(index), radiusOf(type))
      Object.assign(context, { strokeStyle: "#ffffff", lineWidth: 1.5 })
      context.stroke(circle(left, top, radius))
    }
    const doing = index === chosen && view.detail ? activity(view.detail.state.path).slice(0, 2).join(" › ") : rule
    const text = nameOf(view, crowd.number(index)) + (["", "otherwise"].includes(doing) ? "" : ` · ${doing}`)
    labels.put(text, left, top, radius, colour)
  }
}

function diamond(left: number, top: number, radius: number): Path2D {
  return line([
    [left - radius, top],
    [left, top - radius],
    [left + radius, top],
    [left, top + radius],
  ])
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

function drawFlashes(context: Context, camera: Camera, { frame }: View) {
  for (const { tick, at, loudness, to } of frame.flashes) {
    context.globalAlpha = Math.max(0, 1 - (frame.tick - tick) / FLASH_TICKS)
    Object.assign(context, { strokeStyle: to ? "#ff6b6b" : "#ffe066", lineWidth: to ? 2.5 : 1 })
    if (to) context.stroke(line([at, to].map(camera.screen)))
    else for (const radius of [4, (loudness ?? 0) * camera.scale]) context.stroke(circle(...camera.screen(at), radius))
  }
  context.globalAlpha = 1
}
