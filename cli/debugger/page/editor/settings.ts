// The form for the selected node, state or transition.

import { html } from "../dom.ts"
import type { Leaf, Palette } from "../wire.ts"
import { connect, rename } from "./commands.ts"
import { type Draft, type Entry, isObject, type Item } from "./draft.ts"
import { guardOn, NODE_TYPES, testable, typeOf } from "./palette.ts"

type Data = Record<string, unknown>
type Row = HTMLElement | false | undefined
type Choice = [value: string, label: string]

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="].map((op): Choice => [op, op])
const TREE_HELP = [
  "Drag from the palette onto the board, or click there to add at the selection.",
  "Drop a node on another's middle to put it inside, or on its top or bottom edge to put it beside.",
  "Children run from the top down.",
]
const MACHINE_HELP = [
  "Drag a state or an action from the palette onto the board.",
  "Drag from the dot on a state to another state to add a transition. Then drop a condition or a fact on its label.",
]

export class Settings {
  constructor(
    private readonly draft: Draft,
    private readonly palette: Palette,
  ) {}

  rows(entry: Entry | undefined): Row[] {
    if (!entry)
      return [html("h2", {}, "Nothing is selected"), ...(this.draft.isTree ? TREE_HELP : MACHINE_HELP).map(note)]
    const { item, kind, parent } = entry
    return kind === "node" ? this.node(item) : kind === "state" ? this.state(item) : this.transition(item, parent!)
  }

  private node(node: Item): Row[] {
    const [{ type }, { title, help, family, room }] = [node, typeOf(node)]
    const kin = [...NODE_TYPES]
      .filter(([, other]) => other.family === family)
      .map(([name, other]): Choice => [String(name), other.title])
    const retype = (name: string) => Object.assign(node, { ...typeOf({ type: name }).defaults, ...node, type: name })
    const leaves = type === "action" ? this.palette.actions : type === "condition" && this.palette.conditions
    return [
      html("h2", {}, title),
      note(help),
      room > 0 && row("Kind", this.choice("kind", kin, type, retype)),
      leaves &&
        row(
          "Name",
          this.choice("name", named(leaves), node.name, (name) => (node.name = name)),
        ),
      ...(leaves ? this.leafInputs("", node, leaves, (key, value) => (node[key] = value)) : []),
      ["wait", "cooldown", "timeout"].includes(String(type)) && row("Seconds", this.number("seconds", node, "seconds")),
      type === "repeater" && row("Times", this.number("count", node, "count", "for ever")),
      type === "parallel" &&
        row(
          "Succeeds when",
          this.choice(
            "policy",
            [
              ["all", "all succeed"],
              ["one", "one succeeds"],
            ],
            node.policy ?? "all",
            (policy) => (node.policy = policy),
          ),
        ),
      type === "sequence" &&
        this.flag(
          node,
          "remember",
          "Remembers",
          "Go on from the running child, instead of from the top on every think",
        ),
      type === "condition" && this.flag(node, "once", "Only once", "A sequence that remembers does not test it again"),
      row(
        "Label",
        this.text("named", node.named, (text) => (node.named = text || undefined), "for traces and tests"),
      ),
    ]
  }

  private state(state: Item): Row[] {
    const { draft } = this
    const refusal = (name: string) =>
      !name
        ? "A state needs a name."
        : draft.graph.states!.some((other) => other !== state && other.name === name)
          ? "Another state has this name."
          : ""
    return [
      html("h2", {}, "State"),
      row(
        "Name",
        this.text("name", state.name, (name) => rename(draft, state, name), "", refusal),
      ),
      ...this.reference("On entering", state, "onEnter", this.palette.actions),
      ...this.reference("Does", state, "onUpdate", this.palette.actions),
      ...this.reference("On leaving", state, "onExit", this.palette.actions),
      html(
        "p",
        { class: "buttons" },
        html("button", { name: "connect", title: "T", click: () => connect(draft, state) }, "Add a transition"),
        draft.graph.initial !== state.name &&
          html(
            "button",
            { name: "start", click: () => draft.change(() => void (draft.graph.initial = state.name)) },
            "Start here",
          ),
      ),
    ]
  }

  private transition(transition: Item, from: Item): Row[] {
    const states = this.draft.graph.states!.map(({ name }): Choice => [String(name), String(name)])
    const [guards, facts] = [[transition.guard].flat().filter(isObject), testable(this.palette.facts)]
    const setGuards = (all: Data[]) => this.draft.change(() => void (transition.guard = all.length ? all : undefined))
    return [
      html("h2", {}, `Transition from ${String(from.name)}`),
      note("It is taken when all of these hold. A state tries its transitions in order."),
      row(
        "To",
        this.choice("to", states, transition.to, (to) => (transition.to = to)),
      ),
      ...this.reference("Condition", transition, "condition", this.palette.conditions),
      row(
        "Trigger",
        this.text(
          "trigger",
          transition.trigger,
          (text) => (transition.trigger = text || undefined),
          "sent by the game",
        ),
      ),
      ...guards.map((guard, index) => this.guard(guard, index, () => setGuards(guards.toSpliced(index, 1)))),
      facts[0] &&
        html(
          "p",
          { class: "buttons" },
          html("button", { name: "guard", click: () => setGuards([...guards, guardOn(facts[0]!)]) }, "Test a fact"),
        ),
    ]
  }

  private guard(guard: Data, index: number, remove: () => void): Row {
    const facts = testable(this.palette.facts)
    const fact = facts.find(({ name }) => name === guard.key)
    const tests: Choice[] =
      fact?.type === "entity"
        ? [
            ["truthy", "is someone"],
            ["falsy", "is no one"],
          ]
        : [
            ["truthy", "is true"],
            ["falsy", "is false"],
          ]
    const ops =
      fact?.type === "bool" || fact?.type === "entity"
        ? tests
        : fact?.type === "enum"
          ? COMPARISONS.slice(0, 2)
          : COMPARISONS
    const retarget = (key: string) =>
      Object.assign(guard, { value: undefined }, guardOn(facts.find(({ name }) => name === key)!))
    const members = fact?.values?.map((name): Choice => [name, name])
    const compares = guard.op !== "truthy" && guard.op !== "falsy"
    return html(
      "div",
      { class: "guard" },
      this.choice(`fact ${index}`, named(facts), guard.key, retarget),
      this.choice(`test ${index}`, ops, guard.op, (op) => (guard.op = op)),
      compares &&
        (members
          ? this.choice(`value ${index}`, members, guard.value, (value) => (guard.value = value))
          : typeof guard.value === "boolean"
            ? String(guard.value)
            : this.number(`value ${index}`, guard, "value")),
      html("button", { "aria-label": "Remove this test", title: "Remove this test", click: remove }, "×"),
    )
  }

  /** A leaf that a state or a transition names: by a bare name, until it has more than that. */
  private reference(label: string, holder: Item, key: string, leaves: Leaf[]): Row[] {
    const fields = (): Data => (isObject(holder[key]) ? holder[key] : { name: holder[key] })
    const set = (field: string, value: unknown) => {
      const all = { ...fields(), [field]: value }
      const isBare = Object.entries(all).every(([name, given]) => name === "name" || given === undefined)
      holder[key] = isBare ? all.name : all
    }
    return [
      row(
        label,
        this.choice(
          key,
          [["", "none"], ...named(leaves)],
          fields().name ?? "",
          (name) => (holder[key] = name || undefined),
        ),
      ),
      ...this.leafInputs(key, fields(), leaves, set),
    ]
  }

  private leafInputs(
    key: string,
    { name, arg, params }: Data,
    leaves: Leaf[],
    set: (key: string, value: unknown) => void,
  ): Row[] {
    const takesArg = leaves.find((leaf) => leaf.name === name)?.takesArg
    const refusal = (text: string) =>
      text && !isObject(parsed(text)) ? 'Write an object, such as { "speed": 2 }.' : ""
    return [
      (takesArg || arg !== undefined) &&
        row(
          "Argument",
          this.text(`${key} arg`, arg, (text) => set("arg", text || undefined)),
          true,
        ),
      (takesArg || params !== undefined) &&
        row(
          "Params",
          this.text(`${key} params`, JSON.stringify(params), (text) => set("params", parsed(text)), "JSON", refusal),
          true,
        ),
    ]
  }

  private choice(name: string, choices: Choice[], value: unknown, set: (value: string) => unknown): HTMLElement {
    const all: Choice[] = choices.some(([known]) => known === value)
      ? choices
      : [[String(value), String(value)], ...choices]
    const change = (event: Event) => this.draft.change(() => void set((event.target as HTMLSelectElement).value))
    return html(
      "select",
      { name, change },
      all.map(([known, label]) => html("option", { value: known, selected: known === String(value) && "" }, label)),
    )
  }

  /** It changes the draft with every letter, unless `refusal` has something to say. */
  private text(
    name: string,
    value: unknown,
    set: (text: string) => unknown,
    placeholder = "",
    refusal: (text: string) => string = () => "",
  ): HTMLElement {
    const input = (event: Event) => {
      const field = event.target as HTMLInputElement
      const text = field.value.trim()
      field.setCustomValidity((field.title = refusal(text)))
      if (field.validity.valid) this.draft.change(() => void set(text), name)
    }
    const change = (event: Event) => (event.target as HTMLInputElement).reportValidity()
    return html("input", {
      type: "text",
      name,
      value: String(value ?? ""),
      placeholder,
      spellcheck: "false",
      autocomplete: "off",
      input,
      change,
    })
  }

  private number(name: string, holder: Data, key: string, whenEmpty = ""): HTMLElement {
    const refusal = (text: string) => ((text || whenEmpty) && Number.isFinite(Number(text)) ? "" : "Write a number.")
    return this.text(name, holder[key], (text) => (holder[key] = text ? Number(text) : undefined), whenEmpty, refusal)
  }

  private flag(node: Item, key: string, label: string, title: string): HTMLElement {
    const change = () => this.draft.change(() => void (node[key] = node[key] === true ? undefined : true))
    return row(label, html("input", { type: "checkbox", name: key, title, checked: node[key] === true && "", change }))
  }
}

const note = (text: string) => html("p", { class: "dim" }, text)
const named = (all: { name: string }[]) => all.map(({ name }): Choice => [name, name])

function row(label: string, input: HTMLElement, isMinor = false): HTMLElement {
  return html(
    "label",
    { class: isMinor ? "setting minor" : "setting", title: input.title },
    html("span", {}, label),
    input,
  )
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
