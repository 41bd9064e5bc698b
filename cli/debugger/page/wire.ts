// What npcc sends to the page. The other side is ../src/view.rs.

export type Point = [number, number, number]
export type FactValue = number | boolean | string | null | Point

/** One tick. What seldom changes travels as parts, each sent once under its key. */
export interface Frame {
  tick: number
  /** What a recorded game called this tick, if it has gone back in time and so calls it something else. */
  gameTick: number | null
  keys: { [Name in keyof Parts]: string }
  parts: Record<string, unknown>
  players: { id: string; pos: Point; yaw: number }[]
  flashes: Flash[]
}

export interface Parts {
  code: Code
  floors: Floors | null
  fixtures: Fixtures | null
  cast: { troops: { id: string; first: number; count: number | null }[] }
}

export interface Code {
  types: NpcType[]
  sources: Record<string, string>
}

export interface NpcType {
  name: string
  file: string
  radius: number
  /** Metres above the floor that it hovers, or 0 if it walks. */
  fly: number
  isThing: boolean
  /** It is null too where it differs from NPC to NPC. */
  sight: Sight | null
  /** The move slot's rules, the outermost labels of the task of `otherwise`, and then `otherwise`. */
  rules: string[]
  facts: { name: string; kind: "number" | "bool" | "enum" | "entity" | "point"; members: string[] }[]
}

export interface Sight {
  cones: { range: number; fov: number }[]
  closeRange: number
}

/** Row by row, runs of cells: how many, and then the heights of their floors. */
export interface Floors {
  size: [number, number]
  cellSize: number
  runs: number[][]
}

export interface Box {
  min: Point
  max: Point
}

export interface Fixtures {
  bounds: [number, number, number, number]
  hasGround: boolean
  boxes: (Box & { blocks: "All" | "Movement" | "Sight" })[]
  links: { from: Point; to: Point; bothWays: boolean; kind: string | null }[]
  areas: { kind: string; bounds: Box }[]
  doors: { name: string; kind: string; bounds: Box; open: boolean }[]
  lights: { name: string | null; position: Point; radius: number; intensity: number; color: Point; lit: boolean }[]
}

/** A recent noise, or a strike. */
export interface Flash {
  tick: number
  at: Point
  loudness?: number
  to?: Point
}

export interface Detail {
  state: { id: string; pos: Point; vel: Point; anim: string | null; path: string[]; facts: Record<string, FactValue> }
  props: Record<string, FactValue | Point[]>
  log: { tick: number; slot: string; rule: string | null; labels: string[] }[]
  route: Point[]
  sight: Sight
  queries: Query[]
  why: Why | null
}

export interface Query {
  name: string
  pending: boolean
  answer: Point | null
  candidates: { pos: Point; score: number | null; verdict: string }[]
}

export interface Place {
  file: string
  line: number
  column: number
  endLine: number
  endColumn: number
}

export interface Clause {
  text: string
  place: Place | null
}

export interface Why {
  thought: boolean
  target: Point | null
  sight: { target: string; pos: Point; seen: boolean; text: string }[]
  slots: { slot: string; rules: Rule[]; task: Task | null }[]
  messages: { name: string; from: string | null; text: string }[]
  updates: (Clause & { fact: string; before: string; after: string; clauses: Clause[] })[]
  gone: { holds: boolean; clauses: Clause[] } | null
  finds: Find[]
  /** The places that are held on it. One with no place is its own claim, which pairs it with another. */
  claims: { name: string; holder: string; place: number | null }[]
  area: string | null
  crossings: (Clause & { kind: string; allowed: boolean; current: boolean; clauses: Clause[]; task: Task | null })[]
  barred: string[]
}

export interface Find {
  name: string
  trait: string
  answer: string | null
  /** Whether it is being asked, or has an answer. */
  active: boolean
  text: string
  inRange: number
  candidates: Candidate[]
}

export interface Candidate {
  id: string
  pos: Point
  score: number | null
  verdict: "best" | "outscored" | "untried" | "taken" | "refused" | "filtered"
  text: string
  clauses: Clause[]
}

export interface Rule {
  name: string
  verdict: "won" | "holding" | "kept" | "false" | "held-off" | "cooling-down" | "lost"
  summary: string
  clauses: Clause[]
  place: Place | null
}

export interface Task {
  kind: string
  label: string | null
  text: string
  status: "idle" | "running" | "succeeded" | "failed" | "suspended"
  score: number | null
  clauses: Clause[]
  plan: string[]
  transitions: Way[]
  place: Place | null
  children: Task[]
}

/** A transition out of a state. */
export interface Way {
  to: string | null
  text: string
  clauses: Clause[]
  /** If it fired on this tick, the clauses that made it. */
  taken: Clause[] | null
  place: Place | null
}

/** What is true of the whole recording or session. */
export interface Status {
  scene: string
  first: number
  last: number
  /** A replay has only every so many ticks. */
  stride: number
  /** Changes whenever the past does. */
  revision: number
  /** What `/news` answers for as long as there is nothing new. */
  news: unknown
  edits: number
  /** How many edits can be brought back. */
  discarded: number
  marks: { tick: number; kind: "cue" | "edit" | "reload"; text: string }[]
  /** Why the files on disk are not the ones that are running. */
  errors: string | null
  notices: string[]
  /** How many notices there have ever been. */
  noticed: number
  /** It is null for a scene. */
  recording: { isGrowing: boolean; canRerun: boolean; isRerun: boolean; warning: string | null } | null
}

/** An entry of a scene's timeline, which is on the tick asked for unless it names one. */
export type Cue = Record<string, unknown>

export type Order = { cue: Cue } | { save: string } | "restart" | "discard" | "restore"

/** A tree or a machine that the scene's behaviours load, as it is on disk. */
export interface GraphFile {
  file: string
  version: string
  json: string
  source: string
  hasComments: boolean
  palette: Palette
  /** The files of the behaviours that load it. */
  users: string[]
}

export interface Palette {
  conditions: Leaf[]
  actions: Leaf[]
  facts: { name: string; type?: string; values?: string[] }[]
}

export interface Leaf {
  name: string
  takesArg: boolean
}

export interface Verdict {
  problems: Problem[]
  /** The file's new version, if it was written. */
  written: string | null
}

export interface Problem {
  severity: "error" | "warning"
  message: string
  help: string | null
  /** A JSON Pointer into the graph, and a place in another file. */
  pointer: string | null
  place: string | null
}
