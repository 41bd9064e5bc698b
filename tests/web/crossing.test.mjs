// The same bits as a native game, and files that cross both ways.

import assert from "node:assert/strict"
import fs from "node:fs"
import { test } from "node:test"

import { fixture, installed, npcc, recordings, ticks, write } from "./support.mjs"

const { Replay, World, init } = await installed("@npcc/runtime")
const { readBehavior } = await installed("@npcc/runtime/node")
await init()

test("the busy scene and generated programs replay to their native hashes", () => {
  assert.ok(recordings.length > 1)
  for (const { name, hash, path } of recordings) {
    const replay = new Replay(fs.readFileSync(path))
    while (replay.nextTick < replay.ticks.end) replay.tick()
    assert.ok(
      replay.types.every((type) => replay.codeOrigin(type) === "compiled"),
      name,
    )
    assert.deepEqual([replay.divergence, replay.hash()], [undefined, hash], name)
    replay.dispose()
  }
})

test("a recording of the last seconds is a whole file each time that it is taken", () => {
  const world = new World()
  assert.throws(() => world.stopRecording(), /not being recorded/)
  world.startRecording({ seconds: 1 })
  ticks(world, 600)
  const { start, end } = new Replay(world.takeRecording()).ticks
  assert.ok(end === 600 && start > 0 && start <= 540, `${start} to ${end}`)
  world.tick()
  assert.equal(new Replay(world.stopRecording()).ticks.end, 601)
})

test("snapshots and recordings cross between npcc and the web", async () => {
  const level = { bounds: [-20, -20, 20, 20], boxes: [{ min: [-3, 0, 2], max: [3, 3, 3] }] }
  const guards = {
    id: "guard",
    count: 300,
    scatter: [-19, -19, 19, 19],
    components: [{ type: "script", module: "guard" }],
  }
  fs.cpSync(fixture("behaviors"), "crossing", { recursive: true })
  write(
    "crossing/scene.json",
    JSON.stringify({
      seed: 5,
      level,
      entities: [guards, { id: "you", pos: [0, 0, 9], components: [{ type: "player" }] }],
    }),
  )
  const native = (...args) => JSON.parse(npcc("run", ...args, "--format", "json")).hash
  const saved = native("crossing/scene.json", "--ticks", "40", "--save", "native.save")

  const world = new World()
  world.setLevel(level)
  world.addType(await readBehavior("crossing/guard.ts"))
  assert.deepEqual([world.restore(fs.readFileSync("native.save")).losses, world.hash()], [[], saved])
  world.startRecording()
  ticks(world, 30)
  const start = world.takeRecording()
  write("web.save", world.snapshot())
  ticks(world, 30)
  write("web.npcrec", Buffer.concat([start, world.stopRecording()]))
  assert.equal(native("crossing/scene.json", "--ticks", "100"), world.hash())
  assert.equal(native("crossing/scene.json", "--restore", "web.save", "--ticks", "30"), world.hash())
  assert.equal(native("web.npcrec"), world.hash())

  const replay = new Replay(fs.readFileSync("web.npcrec"))
  replay.seek(60)
  replay.watch(replay.entities(replay.types[0])[0])
  replay.tick()
  assert.equal(replay.why().text.trim(), npcc("why", "web.npcrec", "--npc", "#0", "--tick", "60").trim())
})
