// The selected NPC: why it does what it does, its task, its facts and its log.

import { activity, colourOf, numberOf, swatchAt } from "./cast.ts"
import type { Controls } from "./controls.ts"
import { dealings } from "./dealings.ts"
import { byId, html, rounded, update } from "./dom.ts"
import type { Entrance } from "./entrances.ts"
import { descendants, graph } from "./graph.ts"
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

/** A number that stands as a word in a clause. */
const VALUE = /(?<=^| )(-?\d[\d.]*)(?= |$)/

export class Inspector {
  private readonly listing = new Listing()
  /** The idle branches of the graph that the user has opened. */
  private readonly unfolded = new Set<string>()

  /** The selected NPC's behaviour. A place in any other file is shown with its name. */
  private file = ""

  constructor(private readonly controls: Controls) {}

  show(view: View) {
    const { selected, name, entrances } = this.controls
    const index = view.crowd.indexOf(selected)
    byId("welcome").hidden = name !== null
    byId("inspector").hidden = name === null
    if (name === null) return
    const swatch = index === null ? null : swatchAt(view, index)
    const detail = view.detail?.state.id === name ? view.detail : null
    const path = activity(detail?.state.path ?? (swatch ? [swatch.rule] : []))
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
    this.file = swatch.type.file
    update(byId("why"), [why, entrances, [...this.unfolded]], () =>
      why ? this.why(why, view, swatch.type) : html("p", { class: "dim" }, "It is asleep on this tick."),
    )

    update(byId("facts"), [name, swatch.type.facts, detail.state.facts], () => this.facts(detail, swatch.type))
    const { props, queries, state } = detail
    update(byId("readings"), [props, queries, state.pos, state.vel, state.anim], () => readings(detail))
    update(byId("log"), detail.log, () => this.log(detail, view))
    this.listing.show(view.code, swatch.type.file, why)
  }

  /** The move slot comes first, with its task and what it saw: that is where most questions are answered. */
  private why(why: Why, view: View, { isThing }: NpcType): Element[] {
    const [move = [], ...others] = why.slots.map(({ slot, rules, task }) => [
      html("h3", {}, why.slots.length > 1 ? `Why · ${slot} slot` : "Why"),
      // An `otherwise` with no rule to lose to has nothing to explain but its task.
      ...(task && rules.length === 1 && slot === "move" ? [] : rules).map((rule) =>
        this.rule(rule, slot === "move" ? colourOf(view.code, rule.name) : null),
      ),
      ...(task ? this.task(task) : []),
    ])
    const sight = why.sight.map(({ target, seen, text }) =>
      html(
        "div",
        { class: `rule ${seen ? "won" : "false"}` },
        html("span", { class: "verdict" }, seen ? "seen" : "unseen"),
        html("div", {}, html("b", {}, target), html("span", { class: "dim summary" }, text)),
      ),
    )
    const rest = dealings(why, {
      clause: (clause) => this.clause(clause),
      task: (task) => this.task(task),
      pick: (place) => this.listing.pick(place),
      select: (id) => this.controls.select(numberOf(view, id) ?? this.controls.selected),
    })
    // A thing decides nothing.
    if (isThing) return rest
    return [...move, ...(sight.length ? [html("h3", {}, "Sight"), ...sight] : []), ...others.flat(), ...rest]
  }

  private rule({ name, verdict, summary, clauses, place }: Rule, colour: string | null): HTMLElement {
    return html(
      "div",
      { class: `rule ${verdict}`, click: () => this.listing.pick(place) },
      html("span", { class: "verdict" }, VERDICTS[verdict]),
      html(
        "div",
        {},
        html("b", { style: colour && `--swatch: ${colour}` }, name),
        clauses.length === 0 && html("span", { class: "dim summary" }, summary),
        clauses.map((clause) => this.clause(clause)),
      ),
    )
  }

  private task(root: Task): Element[] {
    const isHere = ({ state }: Entrance) =>
      descendants(root).some(({ label, status }) => label === state && status === "running")
    const entrances = this.controls.entrances.filter(isHere)
    const choose = (task: Task, path: string | null) => {
      if (path !== null && !this.unfolded.delete(path)) this.unfolded.add(path)
      this.listing.pick(task.clauses[0]?.place ?? task.place)
      this.controls.select(this.controls.selected)
    }
    return [
      ...descendants(root)
        .filter(({ plan }) => plan.length)
        .map(({ plan }) => html("p", { class: "plan" }, `Plan: ${plan.join(" → ")}`)),
      graph(root, this.unfolded, entrances, choose),
      ...entrances.map((entrance) => this.entrance(entrance)),
      ...this.obstacles(root, null),
    ]
  }

  private entrance({ state, from, tick, way }: Entrance): HTMLElement {
    const when = html("button", { class: "link", click: () => this.controls.visit(tick) }, `tick ${tick}`)
    return html(
      "div",
      { class: "entrance" },
      html(
        "div",
        {},
        way.to === null ? "Resumed " : "Entered ",
        html("b", {}, state),
        " from ",
        html("b", {}, from),
        " on ",
        when,
      ),
      this.clause(way),
      way.taken?.map((clause) => this.clause(clause, "because")),
    )
  }

  /** The failed checks and closed transitions, each under the nearest name that its author gave. */
  private obstacles({ label, kind, clauses, transitions, children }: Task, outerLabel: string | null): HTMLElement[] {
    const name = label ?? outerLabel
    return [
      ...clauses.map((clause) => this.clause(clause, name ?? kind)),
      ...transitions.flatMap(({ to, clauses }) =>
        clauses.map((clause) => this.clause(clause, to === null ? `stays in ${label}` : `cannot go to ${to}`)),
      ),
      ...children.flatMap((child) => this.obstacles(child, name)),
    ]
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
      text.split(VALUE).map((part, index) => (index % 2 ? html("span", { class: "value" }, part) : part)),
      place &&
        html(
          "span",
          { class: "at" },
          `${place.file === this.file ? "line " : `${place.file.replace(/^.*\//, "")}:`}${place.line}`,
        ),
    )
  }

  private facts({ state }: Detail, type: NpcType): HTMLElement[] {
    const rows = type.facts.map((fact) => {
      const set = (value: FactValue) =>
        this.controls.cue({ tick: this.controls.view?.frame.tick, set: state.id, facts: { [fact.name]: value } })
      const value = state.facts[fact.name] ?? null
      return row(fact.name, this.controls.isLive ? editor(fact, value, set) : shown(value))
    })
    return rows.length ? [html("h3", {}, "Facts"), ...rows] : []
  }

  private log({ log }: Detail, view: View): HTMLElement[] {
    // A slot that has been idle from the first has decided nothing.
    const decisions = log.filter(
      (entry, index) => entry.rule !== null || log.slice(0, index).some(({ slot }) => slot === entry.slot),
    )
    const entries = decisions.toReversed().map(({ tick, slot, rule, labels }) => {
      const path = activity([rule ?? "idle", ...labels])
      return html(
        "button",
        { class: "entry", title: `Go to tick ${tick}`, click: () => this.controls.visit(tick) },
        html("span", { class: "dim" }, String(tick)),
        html("span", { style: slot === "move" && `color: ${colourOf(view.code, path[0]!)}` }, path.join(" › ")),
        slot !== "move" && html("span", { class: "dim" }, slot),
      )
    })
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
      counts.map((count) => html("div", { class: "dim tally" }, count)),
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
