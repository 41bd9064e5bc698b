// The debugger and the replay page, used as a designer would.

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import path from "node:path"
import { after, test } from "node:test"
import { pathToFileURL } from "node:url"
import { NPCC, debug, launch, open, project } from "./support.mjs"

const HOSTILE = "</script><b>x"
const GUARD = `import { npc, t } from "@npcc/sdk"
export default npc({
  name: "guard",
  facts: { sulking: t.bool() },
  senses: { sight: { range: 8 }, hearing: {} },
  rules: ({ fact, sensed, act, rule, task }) => [
    rule("sulk").when(fact.sulking).do(task.sequence([act.wait(500).named("brood"), act.idle()])),
    rule("${HOSTILE}").when(sensed.targetDist.lt(6)).do(act.face(sensed.target)),
    rule("listen").when(sensed.heard).do(act.idle()).hold(60),
  ],
  otherwise: ({ act }) => act.idle(),
})
`
const SCENE = JSON.stringify({
  ticks: 200,
  level: { bounds: [-10, -10, 10, 10], lights: [{ id: "torch", pos: [-5, 1, 0], radius: 3 }] },
  entities: [
    { id: "<i>gate", components: [{ type: "script", module: "guard" }] },
    { id: "crowd", count: 4, scatter: [-9, -9, -7, -7], components: [{ type: "script", module: "guard" }] },
    { id: "player", pos: [0, 0, 7], components: [{ type: "player" }] },
  ],
  timeline: [{ tick: 100, move: "player", to: [0, 0, 4] }],
})

const browser = await launch()
after(() => browser.close())

async function live(test) {
  const files = project(test, { "guard.ts": GUARD, "scene.json": SCENE })
  const address = await debug(test, files.folder, "scene.json")
  return { files, ...(await open(browser, test, address)) }
}

async function readsWhyAndRewinds({ page, sees, spot, scrub }) {
  await page.mouse.click(...(await spot(0, 0)))
  await sees("#who h2", "<i>gate")
  await sees(".rule.false .clause", /sensed\.targetDist 7\.0\d* is not < 6/)
  await sees("#listing .failed", "lt(6)")
  await sees("#listing .winner", "otherwise:")
  await scrub(0.75)
  await sees(".rule.won b", HOSTILE)
  await sees("#legend", HOSTILE)
  await sees("#listing .winner", HOSTILE)
  assert.equal(await page.locator("b b, i, #listing b").count(), 0)
  await scrub(0.25)
  await sees(".rule.won b", "otherwise")
  assert.ok(Math.abs((await page.inputValue("#tick")) - 50) <= 1)
  await page.keyboard.press("Space")
  await sees(".rule.won b", HOSTILE)
  await page.keyboard.press("Space")
  await page.locator("#log .entry", { hasText: HOSTILE }).click()
  await sees("#seconds", "1.67 s")
  await page.keyboard.press("ArrowLeft")
  await sees(".rule.won b", "otherwise")
}

test("an NPC is selected, explained and rewound, and its names stay text", async (t) => {
  await readsWhyAndRewinds(await live(t))
})

test("a replay does the same from one file", async (t) => {
  const { folder } = project(t, { "guard.ts": GUARD, "scene.json": SCENE })
  execFileSync(NPCC, ["run", "scene.json", "--html", "replay.html"], { cwd: folder })
  await readsWhyAndRewinds(await open(browser, t, pathToFileURL(path.join(folder, "replay.html")).href))
})

test("a saved file reloads in place, and a broken one shows its error while the old code runs", async (t) => {
  const { files, page, sees, spot, scrub } = await live(t)
  await page.mouse.click(...(await spot(0, 0)))
  await scrub(0.25)
  await sees(".rule.won b", "otherwise")
  files.write("guard.ts", GUARD.replace("fact.sulking", "fact.sulkng"))
  await sees("#errors", "unknown fact sulkng")
  await scrub(0.75)
  await sees(".rule.won b", HOSTILE)
  files.write("guard.ts", GUARD.replace("lt(6)", "lt(2)"))
  await sees(".rule.false .clause", "is not < 2")
  await page.locator("#errors").waitFor({ state: "hidden" })
  assert.ok(Math.abs((await page.inputValue("#tick")) - 149) <= 1)
})

test("a play with a drag, a noise, a fact and a light is saved as a scene", async (t) => {
  const { files, page, sees, spot } = await live(t)
  await page.mouse.click(...(await spot(0, 0)))
  await page.click("#noise")
  await page.mouse.click(...(await spot(3, -3)))
  await sees(".rule.won b", "listen")
  await page.mouse.move(...(await spot(0, 7)))
  await page.mouse.down()
  await page.mouse.move(...(await spot(0, 3)), { steps: 4 })
  await page.mouse.up()
  await sees(".rule.won b", HOSTILE)
  await page.mouse.click(...(await spot(-5, 0)))
  await page.getByLabel("sulking").check()
  await sees(".task.running", "brood")
  await page.click("#save")
  await page.fill("#save-name", "played")
  await page.keyboard.press("Enter")
  await sees("#notices", "Saved played.json")

  const forms = JSON.parse(files.read("played.json")).timeline.map((entry) => Object.keys(entry)[1])
  assert.deepEqual(forms, ["move", "emit", "move", "light", "set"])
  const line = execFileSync(NPCC, ["run", "played.json", "--ticks", "1", "--trace", "-"], {
    cwd: files.folder,
    stdio: "pipe",
  })
  assert.deepEqual(JSON.parse(line).npcs[0].path, ["sulk", "brood"])
})
