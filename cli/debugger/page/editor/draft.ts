// A graph as it is being edited: the file's own JSON, so that keys we do not know are kept, and its undo history.

/** The key under which each node, state and transition has a number that outlasts edits. It is never written. */
export const UID = "\0uid"
const MAX_UNDOS = 200

/** A node, a state or a transition. */
export interface Item {
  [key: string]: unknown
  [UID]: number
  children?: Item[]
  transitions?: Item[]
}

export interface Graph {
  root?: Item | null
  states?: Item[]
  initial?: unknown
}

export interface Entry {
  item: Item
  kind: "node" | "state" | "transition"
  parent: Item | null
  /** The list that it is in. A tree's root is in none. */
  siblings: Item[] | null
  pointer: string
}

let itemsMade = 0

export class Draft {
  graph: Graph
  /** The graph as the file has it. */
  saved: Graph
  selected: number | null = null
  private readonly past: string[] = []
  private readonly future: string[] = []
  private lastChange?: string

  constructor(
    json: string,
    private readonly onChange: (isTyping: boolean) => void,
  ) {
    this.graph = numbered(json)
    this.saved = copy(this.graph)
  }

  get isTree(): boolean {
    return "root" in this.graph || !this.graph.states
  }

  get isChanged(): boolean {
    return written(this.graph) !== written(this.saved)
  }

  get canUndo(): boolean {
    return this.past.length > 0
  }

  get canRedo(): boolean {
    return this.future.length > 0
  }

  find(uid = this.selected): Entry | undefined {
    return entries(this.graph).find(({ item }) => item[UID] === uid)
  }

  select(item: Item | null | undefined) {
    this.selected = item?.[UID] ?? null
    this.lastChange = undefined
    this.onChange(false)
  }

  /** Makes one step of the history. Changes in a row that share a `gesture`, as the letters of a word do, are one step. */
  change(mutate: () => Item | null | void, gesture?: string) {
    const [before, snapshot] = [JSON.stringify(this.graph), this.snapshot()]
    const selected = mutate()
    if (selected !== undefined) this.selected = selected?.[UID] ?? null
    if (JSON.stringify(this.graph) !== before) {
      if (gesture === undefined || gesture !== this.lastChange) this.past.push(snapshot)
      this.past.splice(0, this.past.length - MAX_UNDOS)
      this.future.length = 0
      this.lastChange = gesture
    }
    this.onChange(gesture !== undefined)
  }

  undo = () => this.travel(this.past, this.future)
  redo = () => this.travel(this.future, this.past)

  revert() {
    this.change(() => void (this.graph = copy(this.saved)))
  }

  /** Takes on what the file now holds, as a step that can be undone. */
  load(json: string) {
    this.saved = numbered(json)
    this.revert()
  }

  private travel(from: string[], to: string[]) {
    const snapshot = from.pop()
    if (snapshot === undefined) return
    to.push(this.snapshot())
    Object.assign(this, parse(snapshot), { lastChange: undefined })
    this.onChange(false)
  }

  private snapshot(): string {
    return JSON.stringify({ graph: this.graph, selected: this.selected })
  }
}

/** Every item, each before those inside it. */
export function entries({ root, states }: Graph): Entry[] {
  const listed = (siblings: Item[], kind: Entry["kind"], parent: Item | null, pointer: string): Entry[] =>
    siblings.flatMap((item, index) => withInner({ item, kind, parent, siblings, pointer: `${pointer}/${index}` }))
  const withInner = (entry: Entry): Entry[] => {
    const { item, kind, pointer } = entry
    if (kind === "node") return [entry, ...listed(item.children ?? [], "node", item, `${pointer}/children`)]
    return [
      entry,
      ...(kind === "state" ? listed(item.transitions ?? [], "transition", item, `${pointer}/transitions`) : []),
    ]
  }
  if (root) return withInner({ item: root, kind: "node", parent: null, siblings: null, pointer: "/root" })
  return root === null ? [] : listed(states ?? [], "state", null, "/states")
}

export function written(graph: Graph): string {
  return JSON.stringify(graph, (key, value: unknown) => (key === UID ? undefined : value))
}

export function make(fields: object): Item {
  return { ...fields, [UID]: itemsMade++ }
}

export function copy<Value>(value: Value): Value {
  return parse(JSON.stringify(value)) as Value
}

/** A copy that is another item. It has no `id`, since other editors need those to be unique. */
export function twin(item: Item): Item {
  const { id: _, ...fields } = copy(item)
  for (const key of ["children", "transitions"] as const) fields[key] &&= fields[key].map(twin)
  return make(fields)
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

function numbered(json: string): Graph {
  const graph = parse(json) as Graph
  const number = (list: unknown, key?: "children" | "transitions"): Item[] =>
    [list]
      .flat()
      .filter(isObject)
      .map((item) => {
        if (key && key in item) item[key] = number(item[key], key === "children" ? key : undefined)
        return make(item)
      })
  if ("root" in graph || !Array.isArray(graph.states)) graph.root = number(graph.root, "children")[0] ?? null
  else graph.states = number(graph.states, "transitions")
  return graph
}

/** Keeps the digits of a whole number that is too large for JavaScript, in browsers that can. */
function parse(json: string): unknown {
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown }
  return JSON.parse(json, (_, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source && rawJSON
      ? rawJSON(context.source)
      : value,
  )
}
