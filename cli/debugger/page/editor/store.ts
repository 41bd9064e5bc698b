// One graph file and its draft, and what npcc says of the draft.

import { notify } from "../dom.ts"
import { post } from "../source.ts"
import type { GraphFile, Problem, Verdict } from "../wire.ts"
import { copy, Draft, entries, type Graph, UID, written } from "./draft.ts"

/** A draft is checked once edits have paused for this long. */
const PAUSE_MILLISECONDS = 200

export class Store {
  readonly draft: Draft
  /** Each with the number of the item that it is about, if any. */
  problems: (Problem & { uid?: number })[] = []
  isApplying = false
  /** The version of the file that the draft was made from. */
  private version: string
  private checked = ""
  private timer = 0

  constructor(
    public file: GraphFile,
    private readonly onChange: (isTyping: boolean) => void,
  ) {
    this.version = file.version
    this.draft = new Draft(file.json, (isTyping) => {
      this.checkSoon()
      onChange(isTyping)
    })
  }

  get hasConflict(): boolean {
    return this.version !== this.file.version && !this.isApplying
  }

  /** Takes in the file as it now is. A draft with edits is left alone. */
  update(file: GraphFile) {
    this.file = file
    this.checked = ""
    if (this.hasConflict && !this.draft.isChanged) this.load()
    this.checkSoon()
  }

  load() {
    this.version = this.file.version
    this.draft.load(this.file.json)
  }

  checkSoon() {
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.check(), PAUSE_MILLISECONDS)
  }

  async apply() {
    if (this.isApplying || !this.draft.isChanged) return
    const graph = copy(this.draft.graph)
    this.isApplying = true
    this.onChange(true)
    try {
      const verdict = await this.send(graph, this.version)
      this.place(verdict.problems, graph)
      if (verdict.written === null) return notify("Not applied: mend the errors first.")
      this.draft.saved = graph
      this.version = verdict.written
      // Until the file is read again, its text is not known, and so nothing is lit.
      if (this.file.version !== verdict.written) this.file = { ...this.file, version: verdict.written, source: "" }
    } catch (error) {
      notify(`Not applied: ${(error as Error).message}`)
    } finally {
      this.isApplying = false
      this.onChange(true)
    }
  }

  private async check() {
    const [graph, text] = [copy(this.draft.graph), JSON.stringify(this.draft.graph)]
    if (text === this.checked) return
    this.checked = text
    const failure = ({ message }: Error): Problem[] => [
      {
        severity: "warning",
        message: `The draft could not be checked: ${message}`,
        help: null,
        pointer: null,
        place: null,
      },
    ]
    const problems = await this.send(graph).then((verdict) => verdict.problems, failure)
    if (text !== this.checked) return
    this.place(problems, graph)
    this.onChange(true)
  }

  private async send(graph: Graph, replacing?: string): Promise<Verdict> {
    return (await post("draft", { file: this.file.file, json: written(graph), replacing })).json() as Promise<Verdict>
  }

  private place(problems: Problem[], graph: Graph) {
    const all = entries(graph)
    const itemAt = (pointer: string | null) =>
      all.findLast((entry) => `${pointer}/`.startsWith(`${entry.pointer}/`))?.item
    this.problems = problems.map((problem) => ({ ...problem, uid: itemAt(problem.pointer)?.[UID] }))
  }
}
