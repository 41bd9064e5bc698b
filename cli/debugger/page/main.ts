// Starts the page, and owns its frame: the top bar, the legend, messages and keys.

import { Address } from "./address.ts"
import { nameOf, numberOf, swatchAt, swatches } from "./cast.ts"
import { Controls } from "./controls.ts"
import { byId, counted, html, update } from "./dom.ts"
import { Editor } from "./editor/editor.ts"
import { Inspector } from "./inspector.ts"
import { LevelMap } from "./map.ts"
import { Live, Replay, type View } from "./source.ts"
import { Timeline } from "./timeline.ts"
import type { NpcType } from "./wire.ts"

const MAX_LISTED = 14

const replay = byId("recording").textContent?.trim()
const controls = new Controls(replay ? await Replay.open(replay) : new Live())
const map = new LevelMap(controls)
const panels = [map, new Timeline(controls), new Inspector(controls), new Editor(controls), new Address(controls)]
let isFirstView = true

const hasBookmark = location.hash.includes("tick=")
listen()
await controls.run(show, (reason) => {
  byId("lost").hidden = reason === null
  byId("lost").textContent = `npcc is not answering (${reason}). The page will go on when it does.`
})

function show(view: View) {
  const { scene, errors, edits, discarded, marks, stride, recording } = view.status
  document.body.classList.add(controls.isLive ? "live" : "replay")
  for (const panel of panels) panel.show(view)
  if (isFirstView) {
    if (controls.selected !== null) choose(controls.selected)
    else if (controls.name === null && view.crowd.length > 0 && view.crowd.length <= 3)
      controls.select(view.crowd.number(0))
    if (stride > 1) byId("badge").textContent = `replay of one tick in ${stride}`
    if (recording?.isGrowing && !hasBookmark) controls.keepUp()
    document.title = `${scene} · npcc`
    isFirstView = false
  }
  byId("scene").textContent = scene

  byId("errors").hidden = errors === null
  update(byId("error-text"), errors, () => errors)
  byId("discard").hidden = edits === 0
  byId("discard").textContent = `Discard ${counted(edits, "edit")}`
  byId("restore").hidden = discarded === 0
  byId("restore").textContent = `Bring back ${counted(discarded, "edit")}`
  byId("restart").hidden = recording
    ? !recording.canRerun || recording.isRerun
    : !controls.isLive || !marks.some((mark) => mark.kind === "reload")
  if (recording) showRecording(recording)
  showLegend(view)
  if (controls.name === null) showFirstNpcs(view)
}

function showRecording({ isGrowing, isRerun, warning }: NonNullable<View["status"]["recording"]>) {
  byId("badge").textContent = isRerun ? "rerun with new code" : "recording"
  byId("recorded").hidden = !isRerun
  byId("keep-up").hidden = !isGrowing
  byId("keep-up").ariaPressed = String(controls.isKeepingUp)
  byId("warning").hidden = warning === null
  byId("warning").textContent = warning
}

function choose(number: number) {
  controls.select(number)
  map.reveal(number)
}

/** The rules that NPCs are in, with how many. Each leads to the next NPC in it. */
function showLegend(view: View) {
  const all = swatches(view.code)
  const counts = all.map(() => 0)
  for (let index = 0; index < view.crowd.length; index++) counts[view.crowd.rule(index)]!++
  const things = counts.reduce((sum, count, index) => sum + (all[index]!.type.isThing ? count : 0), 0)
  byId("census").textContent =
    counted(view.crowd.length - things, "NPC") + (things ? `, ${counted(things, "thing")}` : "")
  const chooseNext = (rule: number) => {
    const { crowd } = controls.view!
    const after = crowd.indexOf(controls.selected) ?? -1
    const index =
      crowd.find((index) => index > after && crowd.rule(index) === rule) ??
      crowd.find((index) => crowd.rule(index) === rule)
    if (index !== null) choose(crowd.number(index))
  }
  const heading = (type: NpcType) => (type.isThing ? "things" : type.name)
  update(byId("legend"), [view.frame.keys.code, counts], () =>
    [...all.entries()]
      .filter(([index]) => counts[index])
      .sort(([, a], [, b]) => +a.type.isThing - +b.type.isThing)
      .flatMap(([index, { type, rule, colour }], at, present) => [
        heading(type) !== (present[at - 1] && heading(present[at - 1]![1].type)) && html("h3", {}, heading(type)),
        html(
          "button",
          { class: "entry", title: "Select the next NPC in this rule", click: () => chooseNext(index) },
          html("b", { class: type.isThing && "thing", style: `--swatch: ${colour}` }, type.isThing ? type.name : rule),
          html("span", { class: "dim" }, counts[index]!.toLocaleString("en")),
        ),
      ]),
  )
}

function showFirstNpcs(view: View) {
  const listed = Array.from({ length: Math.min(view.crowd.length, MAX_LISTED) }, (_, index) => {
    const { rule, colour } = swatchAt(view, index)
    return { number: view.crowd.number(index), name: nameOf(view, view.crowd.number(index)), rule, colour }
  })
  update(byId("roll"), listed, () =>
    listed.map(({ number, name, rule, colour }) =>
      html(
        "button",
        { class: "entry", click: () => choose(number) },
        html("b", { style: `--swatch: ${colour}` }, name),
        html("span", { class: "dim" }, rule),
      ),
    ),
  )
}

function listen() {
  const search = byId<HTMLInputElement>("search")
  search.addEventListener("input", () => search.setCustomValidity(""))
  search.addEventListener("change", () => {
    const number = controls.view ? numberOf(controls.view, search.value.trim()) : null
    if (number === null || controls.view?.crowd.indexOf(number) === null) {
      search.setCustomValidity("No NPC has this id on this tick.")
      search.reportValidity()
      return
    }
    choose(number)
    search.value = ""
    search.blur()
  })
  const dialog = byId<HTMLDialogElement>("saving")
  const name = byId<HTMLInputElement>("save-name")
  byId("save").addEventListener("click", () => {
    name.value ||= `${controls.view?.status.scene.replace(/^.*\/|\.json$/gi, "")}-play`
    dialog.showModal()
  })
  byId("save-form").addEventListener("submit", () => controls.order({ save: name.value }))
  byId("save-cancel").addEventListener("click", () => dialog.close())
  byId("discard").addEventListener("click", () => controls.order("discard"))
  byId("restore").addEventListener("click", () => controls.order("restore"))
  byId("restart").addEventListener("click", () => controls.order("restart"))
  byId("recorded").addEventListener("click", () => controls.order("discard"))
  byId("keep-up").addEventListener("click", () => (controls.isKeepingUp ? controls.play(false) : controls.keepUp()))
  byId("close").addEventListener("click", () => controls.select(null))

  addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, select, textarea, dialog *")
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return
    const stride = event.shiftKey ? 60 : 1
    const actions: Record<string, () => void> = {
      " ": () => controls.play(!controls.isPlaying),
      ArrowLeft: () => controls.step(-stride),
      ArrowRight: () => controls.step(stride),
      Home: () => controls.seek(0),
      End: () =>
        controls.view?.status.recording?.isGrowing ? controls.keepUp() : controls.seek(controls.view?.status.last ?? 0),
      Escape: () => controls.select(null),
      "/": () => search.focus(),
      f: () => byId("follow").click(),
      n: () => controls.isLive && byId("noise").click(),
    }
    if (!Object.hasOwn(actions, event.key)) return
    event.preventDefault()
    actions[event.key]!()
  })
}
