// The graph editor, used as a designer would.

import assert from "node:assert/strict"
import { after, test } from "node:test"
import { debug, launch, open, project } from "./support.mjs"

const GUARD = `import { npc, t } from "@npcc/sdk"
import graph from "./graph.json"
export default npc({
  name: "guard",
  facts: { hp: t.num(10) },
  senses: { sight: { range: 8 } },
  otherwise: ({ sensed, act, task }) =>
    task.load(graph, {
      conditions: { sees: sensed.seen },
      actions: { chase: act.moveTo(sensed.target, 2), rest: act.idle(), "<b>cry": (word = "oi") => act.custom(word) },
    }),
})
`
const SCENE = JSON.stringify({
  ticks: 200,
  entities: [
    { id: "gate", components: [{ type: "script", module: "guard" }] },
    { id: "player", pos: [0, 0, 30], components: [{ type: "player" }] },
  ],
  timeline: [{ tick: 50, move: "player", to: [0, 0, 7] }],
})
const [action, condition] = ["action", "condition"].map((type) => (name, more) => ({ type, name, ...more }))

const browser = await launch()
after(() => browser.close())

async function editing(test, graph) {
  const files = project(test, { "guard.ts": GUARD, "scene.json": SCENE, "graph.json": graph })
  const address = await debug(test, files.folder, "scene.json")
  const { page, sees } = await open(browser, test, address)
  await page.click("#edit")
  const piece = (name) => page.locator("#pieces .entry", { hasText: name })
  const item = (name) => page.locator("#sheet .item", { hasText: name }).first()
  /** Drops on a point of `to`, given as shares of its width and height. */
  const drag = async (from, to, [across, down] = [0.5, 0.5]) => {
    await from.hover()
    let box
    // The board is drawn afresh when a check comes back, which may be at any moment.
    while (!box) box = await to.boundingBox()
    const { x, y, width, height } = box
    await page.mouse.down()
    await page.mouse.move(x + across * width, y + down * height, { steps: 4 })
    await page.mouse.up()
  }
  const apply = async () => {
    await page.click("#apply")
    await sees("#draft-state", "Same as the file")
    return JSON.parse(files.read("graph.json"))
  }
  const goTo = async (tick) => {
    await page.fill("#tick", String(tick))
    await page.keyboard.press("Enter")
    await sees("#seconds", (tick / 60).toFixed(2))
  }
  const runs = (name) => sees("#sheet .item[data-status=running]", name)
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  return { files, page, sees, piece, item, drag, apply, goTo, runs, press, board: page.locator("#board") }
}

test("a tree is built from nothing by mouse, and an NPC follows it", async (t) => {
  const { files, page, sees, piece, item, drag, apply, goTo, runs, board } = await editing(t, `{ "root": null }`)
  await drag(piece("Selector"), board)
  await drag(piece("rest"), item("Selector"))
  await drag(piece("Sequence"), item("rest"), [0.5, 0.1])

  await sees("#sheet .item[data-problem=error]", "Sequence")
  await page.click("#apply")
  await sees("#notices", "Not applied")
  assert.equal(files.read("graph.json"), `{ "root": null }`)

  await drag(piece("chase"), item("Sequence"))
  await drag(piece("sees"), item("Selector"))
  await sees("#sheet .item[data-problem=warning]", "sees")
  await drag(item("sees"), item("chase"), [0.5, 0.1])
  await drag(piece("Timeout"), item("chase"))
  await page.getByLabel("Seconds").fill("9")
  const chase = { type: "timeout", seconds: 9, children: [action("chase")] }
  const hunt = { type: "sequence", children: [condition("sees"), chase] }
  assert.deepEqual(await apply(), { root: { type: "selector", children: [hunt, action("rest")] } })

  await runs("rest")
  await goTo(110)
  await runs("chase")
  // The path stays lit wherever a draft puts its nodes.
  await drag(item("Sequence"), item("rest"), [0.5, 0.9])
  await sees("#draft-state", "Not applied yet")
  await runs("chase")
  await page.click("#undo")
  await page.click("#edit")
  await sees("#readings", /position0, 0, 1\.\d/)
})

test("the keyboard adds, moves, duplicates and deletes, and keys that npcc does not know are kept", async (t) => {
  const graph = `{\r\n\t"guid": 18446744073709551615, // Theirs.\r\n\t"root": { "type": "selector", "x": 5, "children": [
    { "type": "action", "name": "rest", "id": "n1", "x": 7 }] } }`
  const { files, page, sees, apply, press } = await editing(t, graph)
  const add = async (name) => {
    await press("a")
    await page.keyboard.type(name)
    await press("Enter")
  }
  await press("ArrowDown", "ArrowRight", "Control+d")
  await add("seq")
  await press("Alt+ArrowUp", "ArrowDown", "Alt+ArrowRight")
  await add("sees")
  await press("Alt+ArrowUp", "Delete", "Control+z", "ArrowLeft", "Alt+ArrowUp")
  await add("cry")
  await page.getByLabel("Argument").pressSequentially("help")
  await press("Escape", "Alt+ArrowUp", "Control+z", "Control+Shift+z")
  await sees("#problems", "has comments")
  assert.equal(await page.locator("#editor b b").count(), 0)

  const { root } = await apply()
  const steps = [condition("sees"), action("<b>cry", { arg: "help" }), action("rest", { x: 7 })]
  assert.deepEqual(root, {
    type: "selector",
    x: 5,
    children: [{ type: "sequence", children: steps }, action("rest", { id: "n1", x: 7 })],
  })
  assert.ok(files.read("graph.json").startsWith(`{\r\n\t"guid": 18446744073709551615,\r\n`))
})

test("a machine is drawn, renamed and run", async (t) => {
  const { page, sees, piece, item, drag, apply, goTo, runs, press, board } = await editing(t, `{ "states": [] }`)
  await drag(piece("rest"), board, [0.2, 0.2])
  await drag(piece("State"), board, [0.7, 0.5])
  await drag(piece("chase"), item("state"))
  await sees("#sheet .item[data-problem=warning]", "chase")
  await drag(item("rest").locator(".port"), item("state"))
  await drag(piece("sees"), item("always"))
  await drag(piece("hp"), item("sees"))
  await page.locator(".guard input").fill("5")
  await drag(item("chase"), board, [0.7, 0.2])
  await page.getByLabel("Name", { exact: true }).fill("hunt")
  await press("Escape", "t")
  await page.getByLabel("Trigger").fill("recall")
  await page.click("#duplicate")
  await page.click("#delete")

  const { initial, states } = await apply()
  const there = { to: "hunt", condition: "sees", guard: [{ key: "hp", op: ">", value: 5 }] }
  assert.deepEqual(
    [initial, ...states.map(({ name, onUpdate, transitions }) => [name, onUpdate, transitions])],
    ["rest", ["rest", "rest", [there]], ["hunt", "chase", [{ to: "rest", trigger: "recall" }]]],
  )
  assert.ok(states[1].x > states[0].x && Math.abs(states[1].y - states[0].y) <= 20)
  await goTo(80)
  await runs("hunt")
  await runs("sees, hp > 5")

  await item("hunt").click()
  await press("Delete")
  assert.equal(await page.locator("#sheet .item").count(), 1, "its transitions go with it")
})

test("a file that has changed on disk is not overwritten", async (t) => {
  const tree = (name) => JSON.stringify({ root: { type: "selector", children: [action(name)] } })
  const { files, page, sees, piece, item, apply } = await editing(t, tree("rest"))
  files.write("graph.json", tree("chase"))
  await item("chase").waitFor()
  await piece("rest").click()
  files.write("graph.json", tree("<b>cry"))
  await sees("#conflict", "changed on disk")
  await page.keyboard.press("Control+s")
  await sees("#notices", "left alone")
  assert.equal(files.read("graph.json"), tree("<b>cry"))

  await page.click("#reread")
  await item("cry").waitFor()
  await page.click("#undo")
  assert.deepEqual((await apply()).root.children, [action("chase"), action("rest")])
})
