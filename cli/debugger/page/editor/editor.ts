// The graph editor: its toolbar and keys, and what it shows of the draft.

import { swatchAt } from "../cast.ts"
import type { Controls } from "../controls.ts"
import { byId, counted, html, update } from "../dom.ts"
import { post, type View } from "../source.ts"
import type { GraphFile } from "../wire.ts"
import { add, canDuplicate, connect, duplicate, indent, neighbour, outdent, remove, reorder } from "./commands.ts"
import { type Draft, entries } from "./draft.ts"
import { statuses } from "./lighting.ts"
import { drawMachine } from "./machine.ts"
import { badge, type Piece, piecesOf } from "./palette.ts"
import { pressBoard, pressPiece } from "./pointer.ts"
import { Settings } from "./settings.ts"
import { Store } from "./store.ts"
import { drawTree } from "./tree.ts"

const [board, sheet, settings] = [byId("board"), byId("sheet"), byId("settings")]
const [filter, fileChoice] = [byId<HTMLInputElement>("filter"), byId<HTMLSelectElement>("graphs")]
const [SMALLEST, LARGEST] = [0.4, 1.6]

export class Editor {
  /** By file. A draft is kept while another graph, or the inspector, is shown. */
  private readonly stores = new Map<string, Store>()
  /** The one that is shown, while the editor is open. */
  private store?: Store
  private filesAsOf = ""

  constructor(private readonly controls: Controls) {
    const on = (id: string, act: (store: Store) => unknown) =>
      byId(id).addEventListener("click", () => this.store && act(this.store))
    byId("edit").addEventListener("click", () => this.open(this.store ? undefined : this.likeliest()))
    fileChoice.addEventListener("change", () => this.open(this.stores.get(fileChoice.value)))
    on("undo", ({ draft }) => draft.undo())
    on("redo", ({ draft }) => draft.redo())
    on("earlier", ({ draft }) => reorder(draft, -1))
    on("later", ({ draft }) => reorder(draft, 1))
    on("duplicate", ({ draft }) => duplicate(draft))
    on("delete", ({ draft }) => remove(draft))
    on("revert", (store) => (store.hasConflict ? store.load() : store.draft.revert()))
    on("reread", (store) => store.load())
    on("apply", (store) => this.apply(store))
    on("zoom-in", () => zoom(1.2))
    on("zoom-out", () => zoom(1 / 1.2))
    board.addEventListener("pointerdown", (event) => this.store && pressBoard(event, this.store.draft))
    const wheel = (event: WheelEvent) =>
      event.ctrlKey && [event.preventDefault(), zoom(Math.exp(-event.deltaY * 0.004))]
    board.addEventListener("wheel", wheel, { passive: false })
    filter.addEventListener("input", () => this.drawPalette())
    addEventListener("keydown", (event) => this.store && this.key(event, this.store), true)
    addEventListener("beforeunload", (event) => {
      if ([...this.stores.values()].some(({ draft }) => draft.isChanged)) event.preventDefault()
    })
  }

  show({ frame, status, code }: View) {
    const asOf = `${frame.keys.code} ${status.errors}`
    const mayHaveGraphs =
      this.controls.isServed && Object.keys(code.sources).some((file) => /\.(json|esbt|esfsm)$/i.test(file))
    if (asOf !== this.filesAsOf && mayHaveGraphs) void this.readFiles()
    this.filesAsOf = asOf
    this.light()
  }

  private async readFiles() {
    // A server that does not answer is already being reported.
    const files = await post("graphs", {}).then(
      (answer) => answer.json() as Promise<GraphFile[]>,
      () => [],
    )
    for (const file of files) {
      if (this.stores.has(file.file)) this.stores.get(file.file)!.update(file)
      else this.stores.set(file.file, new Store(file, (isTyping) => this.draw(isTyping)))
    }
    byId("edit").hidden = this.stores.size === 0
    this.draw(true)
  }

  private async apply(store: Store) {
    await store.apply()
    await this.readFiles()
  }

  private loads(store: Store, index: number | null): boolean {
    return index !== null && store.file.users.includes(swatchAt(this.controls.view!, index).type.file)
  }

  /** The selected NPC's graph, or else the first. */
  private likeliest(): Store | undefined {
    const [all, index] = [[...this.stores.values()], this.controls.view!.crowd.indexOf(this.controls.selected)]
    return all.find((store) => this.loads(store, index)) ?? all[0]
  }

  private open(store: Store | undefined) {
    this.store = store
    document.body.classList.toggle("editing", store !== undefined)
    byId("editor").hidden = settings.hidden = !store
    byId("edit").textContent = store ? "Close the editor" : "Edit graph"
    byId("fit").click()
    if (!store) return
    const { crowd } = this.controls.view!
    const user = crowd.find((index) => this.loads(store, index))
    if (user !== null && !this.loads(store, crowd.indexOf(this.controls.selected)))
      this.controls.select(crowd.number(user))
    store.checkSoon()
    this.draw(false)
    const fit = Math.min(board.clientWidth / sheet.offsetWidth, board.clientHeight / sheet.offsetHeight)
    sheet.style.scale = String(Math.min(1, Math.max(0.75, fit)))
    board.focus()
  }

  private key(event: KeyboardEvent, store: Store) {
    const { draft } = store
    const [target, entry] = [event.target as Element, draft.find()]
    const modifiers = [(event.ctrlKey || event.metaKey) && "ctrl", event.altKey && "alt", event.shiftKey && "shift"]
    const chord = [...modifiers, event.key.toLowerCase()].filter(Boolean).join(" ")
    const step = (by: number) => {
      const all = entries(draft.graph).map(({ item }) => item)
      const next = entry && draft.isTree ? neighbour(entry, by) : undefined
      draft.select(next ?? all[entry ? all.indexOf(entry.item) + by : 0] ?? entry?.item)
    }
    const everywhere = {
      "ctrl s": () => this.apply(store),
      "ctrl z": draft.undo,
      "ctrl shift z": draft.redo,
      "ctrl y": draft.redo,
    }
    const inFields = { escape: () => board.focus(), ...(target === filter && { enter: () => this.addFirst(draft) }) }
    const onBoard = {
      "ctrl d": () => duplicate(draft),
      delete: () => remove(draft),
      backspace: () => remove(draft),
      "alt arrowup": () => reorder(draft, -1),
      "alt arrowdown": () => reorder(draft, 1),
      "alt arrowleft": () => outdent(draft),
      "alt arrowright": () => indent(draft),
      arrowup: () => step(-1),
      arrowdown: () => step(1),
      a: () => filter.select(),
      // With nothing selected, these keys are the debugger's.
      ...(entry && {
        arrowleft: () => draft.select(entry.parent ?? entry.item),
        arrowright: () => draft.select((entry.item.children ?? entry.item.transitions)?.[0] ?? entry.item),
        escape: () => draft.select(null),
        t: () => entry.kind === "state" && connect(draft, entry.item),
        ...(target === board && { enter: () => settings.querySelector<HTMLElement>("input, select")?.focus() }),
      }),
    }
    const isInEditor = target === document.body || target.closest("#editor, #settings") !== null
    const isInField = target.matches("input, select")
    const keys = { ...((isInEditor || !isInField) && everywhere), ...(isInEditor && (isInField ? inFields : onBoard)) }
    const act = new Map<string, () => unknown>(Object.entries(keys)).get(chord)
    if (!act || document.getElementById("ghost")) return
    event.preventDefault()
    event.stopImmediatePropagation()
    act()
  }

  private pieces(): Piece[] {
    const { file, draft } = this.store!
    const wanted = filter.value.trim().toLowerCase()
    return piecesOf(file.palette, draft.isTree).filter(({ label }) => label.toLowerCase().includes(wanted))
  }

  private addFirst(draft: Draft) {
    const pieces = this.pieces()
    const piece = pieces.find(({ label }) => label.toLowerCase() === filter.value.trim().toLowerCase()) ?? pieces[0]
    if (!piece) return
    filter.value = ""
    board.focus()
    add(draft, piece)
  }

  /** While the user types in the settings, those are left as they are. */
  private draw(isTyping: boolean) {
    const { store } = this
    if (!store) return
    const { draft } = store
    const { root, states } = draft.graph
    const drawing = root ? drawTree(root) : !draft.isTree && states?.length ? drawMachine(draft.graph) : undefined
    const first = draft.isTree ? "a selector or a sequence" : "a state or an action"
    sheet.replaceChildren(
      ...(drawing?.parts ?? [html("p", { class: "empty" }, `Drag ${first} here from the palette.`)]),
    )
    Object.assign(sheet.style, {
      width: drawing ? `${drawing.width}px` : "",
      height: drawing ? `${drawing.height}px` : "",
    })
    for (const element of partsOf(draft.selected)) element.classList.add("selected")
    for (const { uid, severity, message } of store.problems) {
      const [element] = partsOf(uid).filter((part) => part.matches(".item"))
      if (element && !element.hasAttribute("data-problem")) element.setAttribute("data-problem", severity)
      element?.setAttribute("title", [element.getAttribute("title"), message].filter(Boolean).join("\n"))
    }
    if (!isTyping) {
      sheet.querySelector(".item.selected")?.scrollIntoView({ block: "nearest", inline: "nearest" })
      const focused = settings.contains(document.activeElement)
        ? document.activeElement!.getAttribute("name")
        : undefined
      settings.replaceChildren(...new Settings(draft, store.file.palette).rows(draft.find()).filter((row) => !!row))
      const again = [...settings.querySelectorAll<HTMLElement>("[name]")].find(
        (it) => it.getAttribute("name") === focused,
      )
      if (focused !== undefined) (again ?? board).focus()
    }
    this.drawToolbar(store)
    this.drawPalette()
    drawProblems(store)
    this.light()
  }

  private drawToolbar({ draft, file, problems, hasConflict, isApplying }: Store) {
    const [entry, { isChanged }] = [draft.find(), draft]
    const errors = problems.filter(({ severity }) => severity === "error").length
    const enabled = {
      undo: draft.canUndo,
      redo: draft.canRedo,
      earlier: entry && neighbour(entry, -1),
      later: entry && neighbour(entry, 1),
      duplicate: entry && canDuplicate(entry),
      delete: entry,
      revert: isChanged,
      apply: isChanged && !isApplying && !hasConflict,
    }
    for (const [id, isOn] of Object.entries(enabled)) {
      // A button that is switched off would keep the focus, and swallow the keys.
      if (!isOn && document.activeElement === byId(id)) board.focus()
      byId<HTMLButtonElement>(id).disabled = !isOn
    }
    const names = [...this.stores.keys()]
    update(fileChoice, names, () => names.map((name) => html("option", { value: name }, name.replace(/^.*\//, ""))))
    Object.assign(fileChoice, { value: file.file, title: file.file })
    byId("conflict").hidden = !hasConflict
    const state = isApplying
      ? "Applying…"
      : errors
        ? counted(errors, "error")
        : isChanged
          ? "Not applied yet"
          : "Same as the file"
    byId("draft-state").textContent = state
    byId("draft-state").dataset.state = errors ? "error" : isChanged ? "draft" : ""
  }

  private drawPalette() {
    if (!this.store) return
    const [{ draft, file }, pieces] = [this.store, this.pieces()]
    const entry = (piece: Piece) => {
      const pointerdown = (event: Event) => pressPiece(event as PointerEvent, draft, piece)
      // A click by the pointer is told from a drag above, so this is for the keyboard.
      const click = (event: Event) => (event as MouseEvent).detail === 0 && add(draft, piece)
      return html(
        "button",
        { class: "entry", title: piece.help, pointerdown, click },
        badge(piece),
        html("span", {}, piece.label),
      )
    }
    update(byId("pieces"), [file.file, pieces], () =>
      pieces.flatMap((piece, index) => [
        piece.group !== pieces[index - 1]?.group && html("h3", {}, piece.group),
        entry(piece),
      ]),
    )
  }

  private light() {
    const { store, controls } = this
    const { view, name } = controls
    if (!store || !view) return
    const isRunning = view.code.sources[store.file.file] === store.file.source
    const isUser = this.loads(store, view.crowd.indexOf(controls.selected))
    const lit = statuses(store.file.file, store.draft.saved, isRunning ? view.detail?.why : null, controls.entrances)
    for (const element of sheet.querySelectorAll<HTMLElement | SVGElement>(".item, .wire"))
      element.dataset.status = lit.get(Number(element.dataset.uid ?? element.dataset.of)) ?? "idle"
    const why = !isUser
      ? "Select an NPC that uses this graph to light its path"
      : !isRunning && "Nothing is lit, since this tick ran another version of the graph"
    byId("lit").textContent =
      why || `Green is what ${name} is running${store.draft.isTree ? ", and red has just failed" : ""}`
  }
}

function drawProblems({ draft, problems, file }: Store) {
  const losesComments = file.hasComments && draft.isChanged
  update(byId("problems"), [file.file, problems, losesComments], () => [
    ...problems.map(({ severity, message, help, place, uid }) =>
      html(
        "button",
        { class: `entry ${severity}`, click: () => [draft.select(draft.find(uid ?? null)?.item), board.focus()] },
        html("span", { class: "severity" }, severity),
        html(
          "span",
          {},
          message,
          html(
            "span",
            { class: "dim" },
            [help, place].filter(Boolean).map((part) => ` · ${part}`),
          ),
        ),
      ),
    ),
    losesComments && html("p", { class: "dim" }, "This file has comments, which applying will drop."),
  ])
}

function partsOf(uid: number | null | undefined): Element[] {
  return [...sheet.querySelectorAll(`[data-uid="${uid}"], [data-of="${uid}"]`)]
}

function zoom(factor: number) {
  sheet.style.scale = String(Math.min(LARGEST, Math.max(SMALLEST, Number(sheet.style.scale || 1) * factor)))
}
