// The behaviour's source, with the winning rule and the failed clauses marked in it.

import { byId, html, update } from "./dom.ts"
import { tasksOf } from "./graph.ts"
import type { Code, Place, Why } from "./wire.ts"

const TOKEN =
  /(\/\/.*|\/\*.*|^\s*\*.*)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|\b(\d[\d_.]*)\b|\b(import|export|default|from|const|let|return|function|true|false)\b/g
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"]
/** Lines shown on either side of the place of interest, and characters of each. */
const MAX_LINES = 300
const LONGEST_LINE = 400

const covers = (place: Place, line: number) => place.line <= line && line <= place.endLine

export class Listing {
  private readonly panel = byId("listing")
  private picked: Place | null = null
  private scrolledTo = ""
  private shown?: [Code, string, Why | null]

  /** Shows a place that the user asked for, or with none, goes back to following the winner. */
  pick = (place: Place | null) => {
    this.picked = place
    if (this.shown) this.show(...this.shown)
  }

  show(code: Code, file: string, why: Why | null) {
    if (code !== this.shown?.[0] || file !== this.shown[1]) this.picked = null
    this.shown = [code, file, why]
    const rules = why?.slots.flatMap((slot) => slot.rules) ?? []
    const tasks = tasksOf(why)
    const leaves = tasks.filter(
      (task) => task.status === "running" && task.children.length === 0 && task.kind !== "goal",
    )
    // A rule with a task spans all of it, so there the running leaves stand in for the rule.
    const plainRules = why?.slots.flatMap(({ rules, task }) => (task ? [] : rules)) ?? []
    const winners = [
      ...leaves,
      ...plainRules.filter((rule) => ["won", "holding", "kept"].includes(rule.verdict)),
    ].flatMap(({ place }) => place ?? [])
    const failed = [...rules, ...tasks, ...tasks.flatMap((task) => task.transitions)].flatMap(({ clauses }) =>
      clauses.flatMap((clause) => clause.place ?? []),
    )
    const focus = this.picked ?? winners[0] ?? failed.at(-1)
    const name = focus?.file ?? file
    const here = (places: Place[]) => places.filter((place) => place.file === name)
    const text = code.sources[name] ?? ""
    const first = Math.max(0, (focus?.line ?? 0) - MAX_LINES)

    byId("file").textContent = name
    update(this.panel, [text, first, winners, failed, this.picked], () =>
      text
        .split(/\r\n?|\n/)
        .slice(first, first + 2 * MAX_LINES)
        .map((line, index) => {
          const number = first + index + 1
          const isWinner = here(winners).some((place) => covers(place, number))
          const isPicked = this.picked !== null && covers(this.picked, number)
          const classes = `line${isWinner ? " winner" : ""}${isPicked ? " picked" : ""}`
          return html(
            "div",
            { class: classes, "data-line": number },
            html("div", {}, painted(line, number, here(failed))),
          )
        }),
    )
    const target = `${name}:${focus?.line}`
    const line = this.panel.querySelector<HTMLElement>(`[data-line="${focus?.line}"]`)
    if (line && target !== this.scrolledTo) {
      // To the top of a line, so that none is cut in half.
      const wanted = line.offsetTop - this.panel.clientHeight / 2
      const lines = [...this.panel.querySelectorAll<HTMLElement>(".line")]
      this.panel.scrollTop = lines.find((line) => line.offsetTop >= wanted)!.offsetTop
    }
    this.scrolledTo = target
  }
}

function painted(text: string, line: number, failed: Place[]): HTMLElement[] {
  const characters = Array.from(text.slice(0, LONGEST_LINE))
  const classes = characters.map(() => "")
  for (const match of characters.join("").matchAll(TOKEN)) {
    const start = Array.from(text.slice(0, match.index)).length
    classes.fill(TOKEN_CLASSES[match.slice(1).findIndex(Boolean)]!, start, start + Array.from(match[0]).length)
  }
  for (const place of failed.filter((place) => covers(place, line))) {
    const start = place.line === line ? place.column - 1 : Math.max(0, text.search(/\S/))
    classes.fill("failed", start, place.endLine === line ? place.endColumn - 1 : undefined)
  }
  // A long chain has few spaces, so it may also wrap before the dot that follows a call.
  const mayWrap = (index: number) => characters[index] === "." && characters[index - 1] === ")"
  const starts = [...classes.keys()].filter((index) => classes[index] !== classes[index - 1] || mayWrap(index))
  return starts.map((start, index) => {
    const part = characters.slice(start, starts[index + 1]).join("")
    return html("span", { class: classes[start] }, mayWrap(start) && html("wbr", {}), part)
  })
}
