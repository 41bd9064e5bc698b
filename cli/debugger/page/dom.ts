// Building elements. Names come from users' files, so they only ever become text nodes, never markup.

type Child = Node | string | null | undefined | false
type Attributes = Record<string, string | number | ((event: Event) => void) | null | undefined | false>

function fill<Kind extends Element>(element: Kind, attributes: Attributes, children: (Child | Child[])[]): Kind {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value)
    else if (value != null && value !== false) element.setAttribute(name, String(value))
  }
  element.append(...children.flat().filter((child): child is Node | string => child != null && child !== false))
  return element
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
) {
  return fill(document.createElement(tag), attributes, children)
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children)
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind
}

/** Tells the user something, for long enough to read it. */
export function notify(text: string) {
  const notice = byId("notices").appendChild(html("div", {}, text))
  setTimeout(() => notice.remove(), 5000 + 40 * text.length)
}

const shown = new WeakMap<Element, string>()
let pressed: Node | null = null
addEventListener("pointerdown", (event) => (pressed = event.target as Node), true)
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (pressed = null), true)

/**
 * Rebuilds a panel if `data` has changed. One that is being pressed or typed in is left alone, or a click made while
 * playing would be lost.
 */
export function update(panel: Element, data: unknown, build: () => Child | Child[]): boolean {
  const key = JSON.stringify(data)
  const isTypedIn =
    panel.contains(document.activeElement) && document.activeElement?.matches("input[type=text], select")
  if (shown.get(panel) === key || panel.contains(pressed) || isTypedIn) return false
  shown.set(panel, key)
  const { scrollTop, scrollLeft } = panel
  panel.replaceChildren()
  fill(panel, {}, [build()]).scrollTo(scrollLeft, scrollTop)
  return true
}

/** Matches a canvas to its box and the screen's density, and gives a context that draws in CSS pixels. */
export function surface(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const width = Math.round(canvas.clientWidth * devicePixelRatio)
  const height = Math.round(canvas.clientHeight * devicePixelRatio)
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height })
  const context = canvas.getContext("2d")!
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0)
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight)
  return context
}

export const rounded = (number: number, digits = 2) => Number(number.toFixed(digits))

export const counted = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`

/** The least of 1, 2, 5, 10, 20 and so on that reaches `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least))
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least)!
}
