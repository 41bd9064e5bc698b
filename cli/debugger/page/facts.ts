// The selected NPC's values: its facts, which a live scene lets the user edit, and its queries, body and props.

import type { Controls } from "./controls.ts"
import { html, rounded } from "./dom.ts"
import { section } from "./rows.ts"
import type { Detail, FactValue, NpcType, Point } from "./wire.ts"

export function facts({ state }: Detail, type: NpcType, controls: Controls): Element[] {
  const rows = type.facts.map((fact) => {
    const set = (value: FactValue) =>
      controls.cue({ tick: controls.view?.frame.tick, set: state.id, facts: { [fact.name]: value } })
    const value = state.facts[fact.name] ?? null
    return row(fact.name, controls.isLive ? editor(fact, value, set) : shown(value))
  })
  return section("Facts", rows)
}

export function readings({ state, props, queries }: Detail): Element[] {
  const answers = queries.map(({ name, pending, answer, candidates }) => {
    const verdicts = [...new Set(candidates.map((candidate) => candidate.verdict))]
    const counts = verdicts.map(
      (verdict) => `${candidates.filter((candidate) => candidate.verdict === verdict).length} ${verdict}`,
    )
    return html(
      "div",
      {},
      row(name, answer ? shown(answer) : pending ? "pending" : "no point"),
      counts.map((count) => html("div", { class: "dim tally" }, count)),
    )
  })
  const body = [row("position", shown(state.pos)), row("speed", `${rounded(Math.hypot(...state.vel))} m/s`)]
  return [
    ...section("Queries", answers),
    ...section("Body", state.anim === null ? body : [...body, row("animation", state.anim)]),
    ...section(
      "Props",
      Object.entries(props).map(([name, value]) => row(name, shown(value))),
    ),
  ]
}

function row(name: string, value: Node | string): HTMLElement {
  return html(
    "label",
    { class: "row" },
    html("span", { title: name }, name),
    typeof value === "string" ? html("code", {}, value) : value,
  )
}

function shown(value: FactValue | Point[]): string {
  if (!Array.isArray(value)) return typeof value === "number" ? String(rounded(value, 3)) : String(value ?? "none")
  return typeof value[0] === "number"
    ? (value as Point).map((number) => rounded(number, 1)).join(", ")
    : `${value.length} points`
}

function editor(
  { kind, members }: NpcType["facts"][number],
  value: FactValue,
  set: (value: FactValue) => void,
): HTMLElement {
  const change = (event: Event) => {
    const input = event.target as HTMLInputElement
    const text = input.value.trim()
    if (input.type === "text" && input.value === input.defaultValue) return
    // What is not a number is sent as it was typed, for npcc to say what is wrong with it.
    const number = (text: string) => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text)
    if (kind === "bool") set(input.checked)
    else if (kind === "point") set(text.split(/[\s,]+/).map(number) as Point)
    else if (kind === "number") set(number(text))
    else set(kind === "enum" ? input.value : text === "" || text === "none" ? null : text)
    input.value = input.defaultValue ?? input.value
    input.blur()
  }
  const keydown = (event: Event) => {
    if ((event as KeyboardEvent).key !== "Escape") return
    const input = event.target as HTMLInputElement
    input.value = input.defaultValue
    input.blur()
  }
  if (kind === "bool") return html("input", { type: "checkbox", checked: value === true && "", change })
  if (kind !== "enum")
    return html("input", { type: "text", size: 10, value: shown(value), spellcheck: "false", change, keydown })
  return html(
    "select",
    { change },
    members.map((name) => html("option", { value: name, selected: name === value && "" }, name)),
  )
}
