// The map, and what the pointer does on it.

import { drawActors } from "./actors.ts"
import { Camera } from "./camera.ts"
import { floorUnder, nameOf, swatchAt } from "./cast.ts"
import type { Controls } from "./controls.ts"
import { byId, rounded, surface } from "./dom.ts"
import { base, drawScenery, gridStep, storeys } from "./scenery.ts"
import type { View } from "./source.ts"
import type { Box, Cue, Point } from "./wire.ts"

/** How near the pointer must be to something, in pixels. */
const REACH = 14

/** What the pointer is on. */
type Hit =
  { npc: number; pos: Point } | { player: string; pos: Point } | { fixture: string; switching: Cue; pos: Point }

export class LevelMap {
  private readonly canvas = byId<HTMLCanvasElement>("map")
  private readonly ceilingInput = byId<HTMLInputElement>("ceiling")
  private readonly camera = new Camera()
  private view?: View
  private drag?: { hit: Hit | undefined; left: number; top: number; hasMoved: boolean }
  private isFollowing = false
  private isMakingNoise = false

  constructor(private readonly controls: Controls) {
    const { canvas } = this
    canvas.addEventListener("pointerdown", (event) => this.press(event))
    canvas.addEventListener("pointermove", (event) => this.move(event))
    canvas.addEventListener("pointerup", (event) => this.release(event))
    canvas.addEventListener("pointercancel", () => (this.drag = undefined))
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false })
    new ResizeObserver(() => this.draw()).observe(canvas)
    this.ceilingInput.addEventListener("input", () => this.draw())
    byId("fit").addEventListener("click", () => this.fit())
    byId("follow").addEventListener("click", () => this.follow(!this.isFollowing))
    byId("noise").addEventListener("click", () => this.armNoise(!this.isMakingNoise))
  }

  show(view: View) {
    const before = this.view
    this.view = view
    if (before?.floors !== view.floors || before?.fixtures !== view.fixtures) this.offerCeiling(storeys(view))
    if (before) this.draw()
    else this.fit()
  }

  /** Brings an NPC into view, if it is not there. */
  reveal(number: number) {
    const index = this.view?.crowd.indexOf(number) ?? null
    if (index === null) return
    const [x, , z] = this.view!.crowd.pos(index)
    const { camera } = this
    if (camera.scale < 5 || !camera.shows(camera.left(x), camera.top(z), -40)) {
      Object.assign(camera, { x, z, scale: Math.max(camera.scale, 8) })
    }
  }

  private fit() {
    if (!this.view) return
    const { crowd, fixtures, frame } = this.view
    const area: [number, number, number, number] = [Infinity, Infinity, -Infinity, -Infinity]
    const include = ([x, , z]: Point, margin: number) =>
      area.splice(
        0,
        4,
        Math.min(area[0], x - margin),
        Math.min(area[1], z - margin),
        Math.max(area[2], x + margin),
        Math.max(area[3], z + margin),
      )
    for (let index = 0; index < crowd.length; index++) include(crowd.pos(index), 18)
    if (crowd.length === 0) include([0, 0, 0], 18)
    // A player parked far away, to be out of the story, would shrink all else to a dot.
    const isNear = ([x, , z]: Point) => x > area[0] - 40 && x < area[2] + 40 && z > area[1] - 40 && z < area[3] + 40
    for (const player of frame.players.filter((player) => isNear(player.pos))) include(player.pos, 4)
    this.measure()
    this.camera.frame(fixtures?.bounds ?? area)
    this.follow(false)
  }

  private follow(isOn: boolean) {
    this.isFollowing = isOn
    byId("follow").ariaPressed = String(isOn)
    this.draw()
  }

  private armNoise(isOn: boolean) {
    this.isMakingNoise = isOn
    byId("noise").ariaPressed = String(isOn)
    byId("noise-options").hidden = !isOn
  }

  private offerCeiling(range: [number, number] | null) {
    byId("storeys").hidden = !range
    const wasAtTop = this.ceiling() === Infinity
    const [min, max] = (range ?? [0, 0]).map((height) => Math.ceil(height * 2) / 2)
    Object.assign(this.ceilingInput, { min, max }, wasAtTop && { value: max })
  }

  private ceiling(): number {
    const { value, max } = this.ceilingInput
    return Number(value) >= Number(max) ? Infinity : Number(value) + 0.01
  }

  private measure() {
    Object.assign(this.camera, { width: this.canvas.clientWidth, height: this.canvas.clientHeight })
  }

  private draw() {
    const { view, camera, controls } = this
    if (!view) return
    this.measure()
    const followed = this.isFollowing && !this.drag ? view.crowd.indexOf(controls.selected) : null
    if (followed !== null) Object.assign(camera, { x: view.crowd.x(followed), z: view.crowd.z(followed) })
    const [context, ceiling] = [surface(this.canvas), this.ceiling()]
    drawScenery(context, camera, view, ceiling)
    drawActors(context, camera, view, controls.selected, ceiling)
    byId("ceiling-text").textContent = ceiling === Infinity ? "All floors" : `Up to ${rounded(ceiling, 1)} m`
    byId("ruler").textContent = `${rounded(gridStep(camera))} m`
    byId("ruler").style.width = `${gridStep(camera) * camera.scale}px`
  }

  /** What is under the pointer. Players win over NPCs, so that one can be pulled out of a crowd. */
  private hitAt(left: number, top: number): Hit | undefined {
    if (!this.view) return undefined
    const { crowd, frame, fixtures } = this.view
    const gap = (x: number, z: number) => Math.hypot(this.camera.left(x) - left, this.camera.top(z) - top)
    const reach = Math.max(REACH, 0.5 * this.camera.scale)
    const ceiling = this.ceiling()
    let [nearest, least] = [-1, reach]
    for (let index = 0; index < crowd.length; index++) {
      const distance = gap(crowd.x(index), crowd.z(index))
      if (distance < least && floorUnder(this.view, index) <= ceiling) [nearest, least] = [index, distance]
    }
    const player = frame.players.find(({ pos }) => gap(pos[0], pos[2]) < Math.min(reach, least + 4))
    if (player) return { player: player.id, pos: player.pos }
    if (nearest >= 0) return { npc: crowd.number(nearest), pos: crowd.pos(nearest) }
    const light = fixtures?.lights.find(({ name, position }) => name !== null && gap(position[0], position[2]) < REACH)
    if (light) return { fixture: light.name!, switching: { light: light.name, lit: !light.lit }, pos: light.position }
    const [x, z] = this.camera.ground(left, top)
    const outside = ({ min, max }: Box) => Math.max(min[0] - x, x - max[0], min[2] - z, z - max[2]) * this.camera.scale
    const door = fixtures?.doors.findLast(({ bounds }) => bounds.min[1] <= ceiling && outside(bounds) < REACH / 2)
    return door && { fixture: door.name, switching: { door: door.name, open: !door.open }, pos: base(door.bounds) }
  }

  private press(event: PointerEvent) {
    if (event.button !== 0 || event.ctrlKey) return
    this.canvas.setPointerCapture(event.pointerId)
    const [left, top] = [event.offsetX, event.offsetY]
    this.drag = { hit: this.hitAt(left, top), left, top, hasMoved: false }
  }

  private move({ offsetX: left, offsetY: top }: PointerEvent) {
    const { drag, camera, controls } = this
    const [x, z] = camera.ground(left, top)
    const hit = drag ? drag.hit : this.hitAt(left, top)
    const isPlayer = hit !== undefined && "player" in hit && controls.isLive
    byId("pointer").textContent = `${this.caption(hit)}x ${x.toFixed(1)}  z ${z.toFixed(1)}`
    this.canvas.style.cursor = this.isMakingNoise ? "crosshair" : isPlayer ? "grab" : hit ? "pointer" : "default"
    if (!drag || (!drag.hasMoved && Math.hypot(left - drag.left, top - drag.top) < 4)) return
    if (isPlayer) controls.cue({ move: hit.player, to: [rounded(x), hit.pos[1], rounded(z)] })
    else {
      camera.pan(left - drag.left, top - drag.top)
      this.follow(false)
    }
    Object.assign(drag, { left, top, hasMoved: true })
  }

  private caption(hit: Hit | undefined): string {
    if (!hit || !this.view) return ""
    if (!("npc" in hit)) return `${"player" in hit ? hit.player : hit.fixture}  `
    const index = this.view.crowd.indexOf(hit.npc)
    return index === null ? "" : `${nameOf(this.view, hit.npc)} · ${swatchAt(this.view, index).rule}  `
  }

  private release(event: PointerEvent) {
    const { drag, controls } = this
    this.drag = undefined
    if (!drag || drag.hasMoved) return
    if (this.isMakingNoise) {
      const [x, z] = this.camera.ground(event.offsetX, event.offsetY)
      const loudness = Math.max(0, Number(byId<HTMLInputElement>("loudness").value))
      const data = {
        pos: [rounded(x), drag.hit?.pos[1] ?? 0, rounded(z)],
        loudness,
        kind: byId<HTMLSelectElement>("kind").value,
      }
      controls.cue({ emit: "npc.stimulus", data })
      this.armNoise(false)
    } else if (!drag.hit) controls.select(null)
    else if ("npc" in drag.hit) controls.select(drag.hit.npc)
    else if ("switching" in drag.hit) controls.cue(drag.hit.switching)
  }

  private wheel(event: WheelEvent) {
    event.preventDefault()
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30)
    // A pinch on a trackpad comes as a wheel with Ctrl held, in much smaller steps.
    this.camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY)
    this.draw()
  }
}
