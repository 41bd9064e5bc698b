// The selected NPC: why it does what it does, its task, its facts and its log.

import { colourOf, nameOf, swatchAt } from "./cast.ts"
import type { Controls } from "./controls.ts"
import { byId, html, rounded, update } from "./dom.ts"
import { graph } from "./graph.ts"
import { Listing } from "./listing.ts"
import type { View } from "./source.ts"
import type { Clause, Detail, FactValue, NpcType, Point, Rule, Task, Why } from "./wire.ts"

const VERDICTS: Record<Rule["verdict"], string> = {
  won: "won",
  holding: "holding",
  kept: "kept",
  false: "false",
  "held-off": "held off",
  "cooling-down": "cooling",
  lost: "lost",
}

export class Inspector {
  private readonly listing = new Listing()

  constructor(private readonly controls: Controls) {}

  show(view: View) {
    const { selected } = this.controls
    const index = view.crowd.indexOf(selected)
    byId("welcome").hidden = selected !== null
    byId("inspector").hidden = selected === null
    if (selected === null) return
    const name = nameOf(view, selected)
    const swatch = index === null ? null : swatchAt(view, index)
    const detail = view.detail?.state.id === name ? view.detail : null
    const path = detail?.state.path ?? (swatch ? [swatch.rule] : [])
    update(byId("who"), [name, swatch?.type.name, swatch?.colour, path], () => [
      html("h2", {}, name),
      html("span", { class: "dim" }, swatch?.type.name),
      html("span", { class: "path", style: `color: ${swatch?.colour}` }, path.join(" › ")),
    ])

    const command = `npcc why ${view.status.scene} --npc ${name} --tick ${view.frame.tick}`
    const absence = !swatch
      ? [`${name} is not there on this tick.`]
      : ["This replay holds only its position and rule. For the rest, run", command]
    byId("absent").hidden = detail !== null
    byId("details").hidden = detail === null
    if (!swatch || !detail) {
      update(byId("absent"), absence, () => [html("p", {}, absence[0]), absence[1] && html("code", {}, absence[1])])
      return
    }
    const { why } = detail
    update(byId("why"), why, () =>
      why ? this.why(why, view) : html("p", { class: "dim" }, "It is asleep on this tick."),
    )
    this.showTasks(why)
    update(byId("facts"), [name, swatch.type.facts, detail.state.facts], () => this.facts(detail, swatch.type))
    const { props, queries, state } = detail
    update(byId("readings"), [props, queries, state.pos, state.vel, state.anim], () => readings(detail))
    update(byId("log"), detail.log, () => this.log(detail, view))
    this.listing.show(view.code, swatch.type.file, why)
  }

  private why(why: Why, view: View): HTMLElement[] {
    const slots = why.slots
      .filter((slot) => slot.rules.length)
      .flatMap(({ slot, rules }) => [
        html("h3", {}, why.slots.length > 1 ? `Why · ${slot} slot` : "Why"),
        ...rules.map((rule) =>
          html(
            "div",
            { class: `rule ${rule.verdict}`, click: () => this.listing.pick(rule.place) },
            html("span", { class: "verdict" }, VERDICTS[rule.verdict]),
            html(
              "div",
              {},
              html("b", { style: slot === "move" && `--swatch: ${colourOf(view.code, rule.name)}` }, rule.name),
              rule.verdict !== "false" && html("span", { class: "dim summary" }, rule.summary),
              rule.clauses.map((clause) => this.clause(clause)),
            ),
          ),
        ),
      ])
    const sight = why.sight.map(({ target, seen, text }) =>
      html(
        "div",
        { class: `rule ${seen ? "won" : "false"}` },
        html("span", { class: "verdict" }, seen ? "seen" : "unseen"),
        html("div", {}, html("b", {}, target), html("div", { class: "dim" }, text)),
      ),
    )
    return [...slots, ...(sight.length ? [html("h3", {}, "Sight"), ...sight] : [])]
  }

  private clause({ text, place }: Clause, owner?: string): HTMLElement {
    const click = (event: Event) => {
      event.stopPropagation()
      this.listing.pick(place)
    }
    return html(
      "div",
      { class: "clause", click },
      owner && html("span", { class: "dim" }, `${owner}: `),
      text,
      place && html("span", { class: "at" }, `line ${place.line}`),
    )
  }

  private showTasks(why: Why | null) {
    const tasks = why?.slots.flatMap(({ slot, task }) => (task ? [{ slot, task }] : [])) ?? []
    const all = (task: Task): Task[] => [task, ...task.children.flatMap(all)]
    const panel = byId("tasks")
    panel.hidden = tasks.length === 0
    update(panel, tasks, () =>
      tasks.flatMap(({ slot, task }) => [
        html("h3", {}, tasks.length > 1 ? `Task · ${slot} slot` : "Task"),
        ...all(task)
          .filter(({ plan }) => plan.length)
          .map(({ plan }) => html("p", { class: "plan" }, `Plan: ${plan.join(" → ")}`)),
        graph(task, this.listing.pick),
        ...all(task).flatMap(({ label, kind, clauses, transitions }) => [
          ...clauses.map((clause) => this.clause(clause, label ?? kind)),
          ...transitions.flatMap(({ to, clauses }) =>
            clauses.map((clause) => this.clause(clause, to === null ? `stays in ${label}` : `not to ${to}`)),
          ),
        ]),
      ]),
    )
  }

  private facts({ state }: Detail, type: NpcType): HTMLElement[] {
    const rows = type.facts.map((fact) => {
      const set = (value: FactValue) => this.controls.cue({ set: state.id, facts: { [fact.name]: value } })
      const value = state.facts[fact.name] ?? null
      return row(fact.name, this.controls.isLive ? editor(fact, value, set) : shown(value))
    })
    return rows.length ? [html("h3", {}, "Facts"), ...rows] : []
  }

  private log({ log }: Detail, view: View): HTMLElement[] {
    const entries = log
      .toReversed()
      .map(({ tick, slot, rule, labels }) =>
        html(
          "button",
          { class: "entry", title: `Go to tick ${tick}`, click: () => this.controls.seek(tick) },
          html("span", { class: "dim" }, String(tick)),
          html(
            "span",
            { style: slot === "move" && `color: ${colourOf(view.code, rule)}` },
            [rule ?? "idle", ...labels].join(" › "),
          ),
          slot !== "move" && html("span", { class: "dim" }, slot),
        ),
      )
    return [html("h3", {}, "Decisions"), ...entries]
  }
}

function readings({ state, props, queries }: Detail): HTMLElement[] {
  const heading = (text: string, rows: HTMLElement[]) => (rows.length ? [html("h3", {}, text), ...rows] : [])
  const answers = queries.map(({ name, pending, answer, candidates }) => {
    const verdicts = [...new Set(candidates.map((candidate) => candidate.verdict))]
    const counts = verdicts.map(
      (verdict) => `${candidates.filter((candidate) => candidate.verdict === verdict).length} ${verdict}`,
    )
    return html(
      "div",
      {},
      row(name, answer ? shown(answer) : pending ? "pending" : "no point"),
      html("div", { class: "dim" }, counts.join(", ")),
    )
  })
  const body = [row("position", shown(state.pos)), row("speed", `${rounded(Math.hypot(...state.vel))} m/s`)]
  return [
    ...heading("Queries", answers),
    ...heading("Body", state.anim === null ? body : [...body, row("animation", state.anim)]),
    ...heading(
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
    // What is not a number is sent as it was typed, for npcc to say what is wrong with it.
    const number = (text: string) => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text)
    if (kind === "bool") set(input.checked)
    else if (kind === "point") set(text.split(/[\s,]+/).map(number) as Point)
    else if (kind === "number") set(number(text))
    else set(kind === "enum" ? input.value : text === "" || text === "none" ? null : text)
    input.value = input.defaultValue ?? input.value
    input.blur()
  }
  if (kind === "bool") return html("input", { type: "checkbox", checked: value === true && "", change })
  if (kind !== "enum") return html("input", { type: "text", value: shown(value), spellcheck: "false", change })
  return html(
    "select",
    { change },
    members.map((name) => html("option", { value: name, selected: name === value && "" }, name)),
  )
}
