const held = new Set<string>()
let pointer: PointerEvent | undefined

addEventListener("keydown", (event) => {
  if (!event.repeat) held.add(event.code)
})
addEventListener("keyup", (event) => held.delete(event.code))
addEventListener("blur", () => held.clear())
for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
  addEventListener(name, (event) => (pointer = event.buttons ? event : undefined))
}

const axis = (more: string[], less: string[]) =>
  Number(more.some((key) => held.has(key))) - Number(less.some((key) => held.has(key)))

/** Where the player wants to run: a unit vector on the ground, or zero. */
export function direction(): [x: number, z: number] {
  const x = pointer ? pointer.clientX - innerWidth / 2 : axis(["ArrowRight", "KeyD"], ["ArrowLeft", "KeyA"])
  const z = pointer ? pointer.clientY - innerHeight / 2 : axis(["ArrowDown", "KeyS"], ["ArrowUp", "KeyW"])
  const length = Math.hypot(x, z) || 1
  return [x / length, z / length]
}

/** True once for each press. */
export function takeShove(): boolean {
  return held.delete("Space")
}
