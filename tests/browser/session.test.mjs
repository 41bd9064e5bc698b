// What happens to edits, the selection and the address over a longer session.

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import path from "node:path"
import { after, test } from "node:test"
import { pathToFileURL } from "node:url"
import { NPCC, debug, launch, open, project } from "./support.mjs"

const GUARD = `import { npc, t } from "@npcc/sdk"
export default npc({
  name: "guard",
  facts: { hp: t.num(10, { max: 20 }) },
  senses: { sight: { range: 8 } },
  otherwise: ({ fact, sensed, act, task }) =>
    task.machine({
      initial: "calm",
      states: {
        calm: { do: act.idle(), to: [{ push: "wary", when: sensed.targetDist.lt(6).and(fact.hp.gt(0)) }] },
        wary: { do: act.face(sensed.target), to: [{ pop: true, when: sensed.seen.not() }] },
      },
    }),
})
`
const guard = (id, x) => ({ id, pos: [x, 0, 0], components: [{ type: "script", module: "guard" }] })
const SCENE = {
  ticks: 200,
  level: { bounds: [-10, -10, 10, 10], lights: [{ id: "torch", pos: [-5, 1, 5], radius: 3 }] },
  entities: [guard("gate", 0), { id: "player", pos: [0, 0, 7], components: [{ type: "player" }] }],
  timeline: [
    { tick: 101, move: "player", to: [0, 0, 4] },
    { tick: 120, spawn: guard("late", 8) },
    { tick: 160, move: "player", to: [0, 0, -9] },
  ],
}

const browser = await launch()
after(() => browser.close())

async function live(test, hash = "") {
  const files = project(test, { "guard.ts": GUARD, "scene.json": JSON.stringify(SCENE) })
  const address = await debug(test, files.folder, "scene.json")
  return { files, address, ...(await withTicks(test, address + hash)) }
}

async function withTicks(test, address) {
  const opened = await open(browser, test, address)
  const { page, sees } = opened
  const type = async (text) => {
    await page.fill("#tick", String(text))
    await page.keyboard.press("Enter")
  }
  const isAt = (tick) => sees("#seconds", new RegExp(`^${(tick / 60).toFixed(2)} s`))
  const goTo = async (tick) => {
    await type(tick)
    await isAt(tick)
  }
  const hpIs = (value) => page.locator(`#facts input[value="${value}"]`).waitFor()
  return { ...opened, type, isAt, goTo, hpIs }
}

test("a typed fact is set on the tick that it was typed on, unless Esc is pressed", async (t) => {
  const { page, sees, scrub, isAt, goTo, type, hpIs } = await live(t, "#tick=20&npc=gate")
  await page.getByLabel("hp").fill("3")
  await page.keyboard.press("Escape")
  await page.getByLabel("hp").fill("7")
  await scrub(1)
  await isAt(199)
  await sees("#discard", "Discard 1 edit")
  await goTo(19)
  await hpIs(10)
  await goTo(20)
  await hpIs(7)

  await page.getByLabel("hp").fill("500")
  await page.keyboard.press("Enter")
  await sees("#notices", "hp cannot be 500, so it was set to 20")
  await type("abc")
  await sees("#notices", `"abc" is not a tick`)
  await isAt(20)

  await page.click("#discard")
  await hpIs(10)
  await page.click("#restore")
  await hpIs(20)
})

test("a machine says why a state was entered or resumed, and draws its pops", async (t) => {
  const { page, sees, goTo, isAt } = await live(t, "#tick=150&npc=gate")
  await sees(
    ".entrance",
    /Entered wary from calm on tick 101.*line 10.*sensed\.targetDist 4\.\d+ is < 6.*fact\.hp 10 is > 0/,
  )
  assert.deepEqual([await page.locator(".arch.pop").count(), await page.locator(".arch.fired").count()], [1, 1])
  await goTo(190)
  await sees(".entrance", /Resumed calm from wary on tick 160.*sensed\.seen is false/)
  await page.click(".entrance .link")
  await isAt(160)
})

test("the timeline is long only while a far tick is shown", async (t) => {
  const { scrub, isAt, goTo } = await live(t)
  await goTo(5000)
  await goTo(4000)
  await scrub(1)
  await isAt(5000)
  await goTo(10)
  await scrub(1)
  await isAt(199)
})

test("the address and the selection go by an NPC's id", async (t) => {
  const { files, address, page, sees, isAt, goTo } = await live(t, "#tick=5&npc=late")
  await sees("#absent", "late is not there on this tick")
  await goTo(130)
  await sees("#readings", "8, 0, 0")

  await page.goto(`${address}#tick=30&npc=gate`)
  await isAt(30)
  await sees("#who h2", "gate")
  files.write("scene.json", JSON.stringify({ ...SCENE, entities: [guard("first", -8), ...SCENE.entities] }))
  await sees("#census", "2 NPCs")
  await sees("#readings", /position0, 0, 0/)
  await sees("#who h2", "gate")

  await page.click("#play")
  await page.waitForURL(/#tick=\d{3}&npc=gate/)
  assert.equal(await page.getAttribute("#play", "aria-pressed"), "true")
})

test("only a left click switches a light, and a notice reaches every tab", async (t) => {
  const { files, address, page, sees, spot } = await live(t)
  const other = await open(browser, t, address)
  await page.mouse.click(...(await spot(-5, 5)), { button: "right" })
  await page.mouse.click(...(await spot(-5, 5)))
  await sees("#discard", "Discard 1 edit")
  await page.click("#save")
  await page.keyboard.press("Enter")
  await Promise.all([sees, other.sees].map((tab) => tab("#notices", "Saved scene-play.json")))
  assert.equal(files.read("scene-play.json").match(/"lit"/g).length, 1)
})

test("a narrow window has everything within its width", async (t) => {
  const { page, sees } = await live(t, "#npc=gate")
  await sees("#facts", "hp")
  for (const width of [780, 400]) {
    await page.setViewportSize({ width, height: 700 })
    for (const id of ["search", "map", "why", "facts", "listing", "play", "timeline"]) {
      const box = await page.locator(`#${id}`).boundingBox()
      assert.ok(
        box.x >= 0 && box.x + box.width <= width && box.width >= (id === "play" ? 30 : 100),
        `${id} at ${width}`,
      )
    }
  }
})

test("a long replay says that it skips ticks, and a decision is shown once it has been made", async (t) => {
  const { folder } = project(t, { "guard.ts": GUARD, "scene.json": JSON.stringify(SCENE) })
  execFileSync(NPCC, ["run", "scene.json", "--ticks", "14000", "--html", "replay.html"], { cwd: folder })
  const { page, sees, isAt } = await withTicks(
    t,
    `${pathToFileURL(path.join(folder, "replay.html"))}#tick=180&npc=gate`,
  )
  await sees("#badge", "one tick in 4")
  await page.locator("#log .entry", { hasText: "wary" }).click()
  await isAt(104)
  await sees("#who .path", "wary")
  await sees("#notices", "does not hold tick 101")
})
