// The web template and the Vite plugin, in headless Chromium.

import assert from "node:assert/strict"
import fs from "node:fs"
import { after, test } from "node:test"

import { launch } from "../browser/support.mjs"
import { installed, recordings, run, write } from "./support.mjs"

const vite = await installed("vite")
const browser = await launch(["--use-angle=swiftshader", "--enable-unsafe-swiftshader"])
after(() => browser.close())

async function open(t, server, address = "") {
  const page = await browser.newPage({ viewport: { width: 400, height: 300 } })
  page.setDefaultTimeout(60_000)
  const faults = []
  page.on("pageerror", (error) => faults.push(error.message))
  t.after(async () => {
    await page.close()
    await server.close()
    assert.deepEqual(faults, [])
  })
  await page.goto(server.resolvedUrls.local[0] + address)
  return page
}

const local = { host: "127.0.0.1", port: 0 }
const develop = async () => (await vite.createServer({ logLevel: "silent", server: local })).listen()

test("the template passes its own checks", () => {
  run("npm", "run", "check")
})

test("NPCs move, a mistake shows in the overlay, and an edit reloads them as they are", async (t) => {
  const source = fs.readFileSync("behaviors/zombie.ts", "utf8")
  t.after(() => write("behaviors/zombie.ts", source))
  const page = await open(t, await develop())
  await page.waitForFunction(() => globalThis.world?.nextTick > 0)
  const look = () =>
    page.evaluate(() => ({
      at: world.position(2),
      pace: world.prop(2, "pace"),
      origin: world.codeOrigin(world.types[0]),
    }))
  const before = await look()
  assert.equal(before.origin, "compiled")
  await page.waitForFunction(
    ([x, , z]) => Math.hypot(world.position(2)[0] - x, world.position(2)[2] - z) > 0.5,
    before.at,
  )
  await page.keyboard.down("ArrowRight")
  await page.waitForFunction(() => world.position(1)[0] > 1)
  await page.keyboard.up("ArrowRight")

  write("behaviors/zombie.ts", source.replace("prop.pace.mul(2)", "prop.paec.mul(2)"))
  const overlay = page.locator("vite-error-overlay")
  assert.match(await overlay.locator(".message-body").textContent(), /rule track field do.speed: unknown prop paec/)
  assert.match(
    await overlay.locator(".frame").textContent(),
    /zombie\.ts:\d+.*prop\.paec\.mul\(2\).*did you mean `pace`/s,
  )

  const follows = (rule) =>
    page.waitForFunction(
      (name) => world.entities(world.types[0]).some((npc) => world.npc(npc).rules.move === name),
      rule,
    )
  write("behaviors/names.ts", 'export const NAME = "stalk"')
  write("behaviors/zombie.ts", `import { NAME } from "./names.ts"\n${source.replace('rule("track")', "rule(NAME)")}`)
  await follows("stalk")
  await overlay.waitFor({ state: "detached" })
  write("behaviors/names.ts", 'export const NAME = "prowl"')
  await follows("prowl")
  assert.equal((await look()).pace, before.pace)
})

test("a build runs, and holds none of a behaviour's source", async (t) => {
  await vite.build({ logLevel: "silent" })
  const scripts = fs.readdirSync("dist/assets").filter((name) => name.endsWith(".js"))
  const code = scripts.map((name) => fs.readFileSync(`dist/assets/${name}`, "utf8")).join("")
  assert.match(code, /npcIr/)
  assert.doesNotMatch(code, /Shambles|\.targetPos/)
  const page = await open(t, await vite.preview({ logLevel: "silent", preview: local }))
  await page.locator("#status", { hasText: "zombies" }).waitFor()
})

test("a browser's worker reaches the busy scene's native hash, and a page imports a level", async (t) => {
  const busy = recordings.find(({ name }) => name === "busy")
  fs.mkdirSync("public", { recursive: true })
  fs.copyFileSync(busy.path, "public/busy.npcrec")
  write("extra/yard.json", JSON.stringify({ level: { boxes: [{ min: [0, 0, 0], max: [4, 2, 4] }] } }))
  write("extra/index.html", '<script type="module" src="./page.js"></script>')
  write(
    "extra/page.js",
    `import { World, init } from "@npcc/runtime"
    import file from "./yard.json?level"
    await init()
    const world = new World()
    world.setLevel({ file })
    new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).onmessage = ({ data }) => {
      globalThis.result = [world.floorAt([2, 5, 2]), ...data]
    }`,
  )
  write(
    "extra/worker.js",
    `import { Replay, init } from "@npcc/runtime"
    await init()
    const replay = new Replay(new Uint8Array(await (await fetch("/busy.npcrec")).arrayBuffer()))
    while (replay.nextTick < replay.ticks.end) replay.tick()
    postMessage([replay.hash(), replay.divergence ?? null, replay.codeOrigin(replay.types[0])])`,
  )
  const page = await open(t, await develop(), "extra/index.html")
  const result = await page.waitForFunction(() => globalThis.result)
  assert.deepEqual(await result.jsonValue(), [2, busy.hash, null, "compiled"])
})
