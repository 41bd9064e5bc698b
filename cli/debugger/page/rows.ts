// What the inspector's sections are built from.

import { html } from "./dom.ts"

/** Rows under a heading, or nothing if there are none. */
export const section = (title: string, rows: Element[]) => (rows.length ? [html("h3", {}, title), ...rows] : [])

export const summary = (text: string) => html("span", { class: "dim summary" }, text)

/** A row that starts with a badge. `tone` is the class that colours it, which is the name of a rule's verdict. */
export function badged(badge: string, tone: string, body: (Node | string | null)[], click?: () => void): HTMLElement {
  return html("div", { class: `rule ${tone}`, click }, html("span", { class: "verdict" }, badge), html("div", {}, body))
}
