// The selected NPC: why it does what it does, its task, its facts and its log.

import { activity, colourOf, numberOf, swatchAt } from "./cast.ts"
import type { Controls } from "./controls.ts"
import { dealings } from "./dealings.ts"
import { byId, html, update } from "./dom.ts"
import type { Entrance } from "./entrances.ts"
import { facts, readings } from "./facts.ts"
import { descendants, graph } from "./graph.ts"
import { Listing } from "./listing.ts"
import { badged, section, summary } from "./rows.ts"
import type { View } from "./source.ts"
import type { Clause, Detail, NpcType, Rule, Task, Why } from "./wire.ts"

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

    update(byId("facts"), [name, swatch.type.facts, detail.state.facts], () =>
      facts(detail, swatch.type, this.controls),
    )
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
      badged(seen ? "seen" : "unseen", seen ? "won" : "false", [html("b", {}, target), summary(text)]),
    )
    const rest = dealings(why, {
      clause: (clause) => this.clause(clause),
      task: (task) => this.task(task),
      pick: (place) => this.listing.pick(place),
      select: (id) => this.controls.select(numberOf(view, id) ?? this.controls.selected),
    })
    // A thing decides nothing.
    if (isThing) return rest
    return [...move, ...section("Sight", sight), ...others.flat(), ...rest]
  }

  private rule(rule: Rule, colour: string | null): HTMLElement {
    const name = html("b", { style: colour && `--swatch: ${colour}` }, rule.name)
    const reasons = rule.clauses.length ? rule.clauses.map((clause) => this.clause(clause)) : [summary(rule.summary)]
    return badged(VERDICTS[rule.verdict], rule.verdict, [name, ...reasons], () => this.listing.pick(rule.place))
  }

  private task(root: Task): Element[] {
    const isHere = ({ state }: Entrance) =>
      descendants(root).some(({ label, status }) => label === state && status === "running")
    const entrances = this.controls.entrances.filter(isHere)
    const choose = (task: Task, path: string | null) => {
      if (path !== null && !this.unfolded.delete(path)) this.unfolded.add(path)
      this.listing.pick(task.clauses[0]?.place ?? task.place)
      this.controls.redraw()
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
