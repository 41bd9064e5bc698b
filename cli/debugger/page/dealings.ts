// The panel's sections about others and about the level: messages, updates, finds, claims and crossings.

import { html, rounded } from "./dom.ts"
import { badged, section, summary } from "./rows.ts"
import type { Candidate, Clause, Find, Place, Task, Why } from "./wire.ts"

/** What the inspector lends. */
export interface Panel {
  clause(clause: Clause): HTMLElement
  task(task: Task): Element[]
  pick(place: Place | null): void
  select(id: string): void
}

/** A verdict's badge, and the class that colours it. */
const BADGES: Record<Candidate["verdict"], [string, string]> = {
  best: ["best", "lost"],
  outscored: ["lost", "lost"],
  untried: ["untried", "lost"],
  taken: ["taken", "held-off"],
  refused: ["false", "false"],
  filtered: ["filtered", "false"],
}

export function dealings(why: Why, panel: Panel): Element[] {
  const who = (id: string) => html("button", { class: "link", click: () => panel.select(id) }, id)
  const messages = why.messages.map(({ name, from, text }) =>
    badged("got", "won", [html("b", {}, name), from && " from ", from && who(from), summary(text)]),
  )
  const updates = why.updates.map(({ fact, before, after, text, clauses, place }) =>
    badged(
      before === after ? "same" : "set",
      before === after ? "lost" : "won",
      [
        html("b", {}, fact),
        summary(before === after ? `stays ${after}` : `${before} → ${after}`),
        ...(clauses.length ? clauses : [{ text, place }]).map(panel.clause),
      ],
      () => panel.pick(place),
    ),
  )
  const { gone } = why
  const end =
    gone && badged(gone.holds ? "gone" : "stays", gone.holds ? "false" : "lost", gone.clauses.map(panel.clause))
  const claims = why.claims.map(({ name, holder, place }) =>
    badged(place === null ? "paired" : `place ${place}`, "held-off", [who(holder), summary(name)]),
  )
  const crossings = why.crossings.flatMap(({ kind, allowed, current, text, clauses, task, place }) => [
    badged(
      current ? "now" : allowed ? "yes" : "no",
      current ? "won" : allowed ? "lost" : "false",
      [html("b", {}, kind), summary(text), ...clauses.map(panel.clause)],
      () => panel.pick(place),
    ),
    ...(task ? panel.task(task) : []),
  ])
  const notes = [...(why.area === null ? [] : [`in ${why.area}`]), ...why.barred]
  return [
    ...section("Terrain", [...crossings, ...notes.map((note) => html("p", { class: "dim" }, note))]),
    ...section("Messages", messages),
    ...section("Claims on it", claims),
    ...why.finds.toSorted((a, b) => +b.active - +a.active).flatMap((find) => findSection(find, who, panel)),
    ...section("Update", updates),
    ...section("Gone", end ? [end] : []),
  ]
}

function findSection(find: Find, who: (id: string) => HTMLElement, panel: Panel): Element[] {
  const rows = find.candidates.map(({ id, score, verdict, text, clauses }) => {
    const [badge, tone] = id === find.answer ? ["chosen", "won"] : BADGES[verdict]
    const words = [score === null ? "" : `score ${rounded(score, 3)}`, clauses.length || id === find.answer ? "" : text]
    return badged(badge, tone, [who(id), summary(words.filter(Boolean).join(" · ")), ...clauses.map(panel.clause)])
  })
  const count = rows.length ? ` Of ${find.inRange} with the trait ${find.trait} in range:` : ""
  return section(`Find · ${find.name}`, [html("p", { class: "dim" }, `It ${find.text}.${count}`), ...rows])
}
