// @npcc/runtime under node.

import assert from "node:assert/strict"
import fs from "node:fs"
import { test } from "node:test"
import { Worker } from "node:worker_threads"

import { fixture, installed, npcc, ticks, write } from "./support.mjs"

const { Behavior, Checkpoint, FixedStep, World, init } = await installed("@npcc/runtime")
const { readBehavior, readLevel } = await installed("@npcc/runtime/node")

assert.throws(() => new World(), /await init\(\) first/)
await assert.rejects(init("missing.wasm"), /npcc.wasm could not be loaded: ENOENT/)
await init()
const [guard, hero] = await Promise.all(["guard", "hero"].map((name) => readBehavior(fixture(`behaviors/${name}.ts`))))
npcc("build", fixture("behaviors"), "-o", "built")
const ir = fs.readFileSync("built/guard.npc.json", "utf8")

function stage(behavior = guard) {
  const world = new World({ seed: 3 })
  const type = world.addType(behavior)
  const npc = world.spawn(type, { pos: [0, 0, 0], props: { walk: 3 } })
  return { world, type, npc, player: world.spawnPlayer({ pos: [3, 0, 9] }) }
}

test("a guard chases and strikes, with the same bits compiled and interpreted", () => {
  const hashes = [false, true].map((interpret) => {
    const { world, type, npc, player } = stage(Behavior.fromIr(ir, { interpret }))
    assert.equal(world.codeOrigin(type), interpret ? "interpreted" : "compiled")
    const attacks = []
    const stop = world.events.on("npc.attack", (event) => attacks.push(event))
    ticks(world, 200)
    assert.deepEqual(attacks[0], { name: "npc.attack", by: npc, data: { target: player } })
    assert.deepEqual([world.fact(npc, "mood"), world.npc(npc).rules.move, world.nextTick], ["angry", "strike", 200])
    assert.deepEqual(
      world.log(npc).map(({ rule }) => rule),
      ["chase", "strike"],
    )
    assert.ok(world.position(npc)[2] > 6 && Math.abs(world.yaw(npc) - Math.atan2(3, 9)) < 0.01)
    const heard = attacks.length
    stop()
    ticks(world, 60)
    assert.equal(attacks.length, heard)
    return world.hash()
  })
  assert.equal(hashes[0], hashes[1])
})

test("facts and props of every kind are written and read back", () => {
  const { world, npc, player } = stage()
  const facts = { mood: "angry", foe: player, hurt: true, post: [1, 2, 3] }
  for (const [name, value] of [...Object.entries(facts), ["foe", null]]) {
    world.setFact(npc, name, value)
    assert.deepEqual(world.fact(npc, name), value)
  }
  for (const [name, value] of Object.entries({ walk: 1.1, beat: [[1, 0, 2]] })) {
    world.setProp(npc, name, value)
    assert.deepEqual(world.prop(npc, name), value)
  }
})

test("a wrong call names its cause and changes nothing", () => {
  const { world, type, npc, player } = stage()
  const gone = world.spawn(type)
  world.remove(gone)
  const hash = world.hash()
  for (const [call, cause] of [
    [() => world.spawn(type, { props: { wlak: 1 } }), /spawn: options.props.wlak: unknown prop wlak.*`walk`/],
    [() => world.spawn(type, { position: [0, 0, 0] }), /unknown key position/],
    [() => world.spawn(type, { yaw: NaN }), /options.yaw: .*NaN/],
    [() => world.spawn(stage().type), /one of this world's types/],
    [() => world.addType("guard"), /expected a Behavior/],
    [() => world.setPosition(player, [0, NaN, 0]), /coordinates must be numbers/],
    [() => world.setPosition(player, { x: 1, y: 2, z: 3 }), /expected \[x, y, z\]/],
    [() => world.position(gone), /has been removed/],
    [() => world.position(npc + 0.5), /never in this world/],
    [() => world.position(undefined), /expected an entity's handle/],
    [() => world.setFact(npc, "mood", "sad"), /sad.*calm, angry/],
    [() => world.fact(player, "hp"), /has no facts/],
    [() => world.events.emit("npc.damage", {}), /npc.damaged/],
    [() => world.events.emit("npc.damaged", { npc, by: gone, amount: 1 }), /data.by: .*removed/],
    [() => world.events.on("attack", () => {}), /unknown event attack/],
    [() => world.readPositions(type, new Float32Array(2)), /an array of 3 numbers, not 2/],
    [() => world.readFact(type, "foe", []), /one at a time/],
    [() => world.restore(world.snapshot().slice(0, 99)), /snapshot/],
    [() => world.restore("bytes"), /Uint8Array/],
    [() => world.rollBack(new Checkpoint()), /checkpoint/],
    [() => world.setLevel({ tiles: ["..", "."] }), /row 1 has 1 tiles/],
    [() => world.setLevel({ file: "keep.tmx" }), /\?level/],
    [() => world.setLevel({ mesh: { vertices: [0, 0, 0], indices: [0, 1, 2] } }), /vertex 1, which is missing/],
    [() => world.setLevel({ bounds: [5, 5, 0, 0] }), /level.bounds: they enclose nothing/],
    [() => world.setDoor("gate", true), /no level/],
    [() => world.tick(1 / 60), /always 1\/60/],
    [() => Behavior.fromIr("{"), /Behavior: IR/],
    [() => Behavior.fromIr("[".repeat(100_000)), /Behavior: IR/],
  ]) {
    assert.throws(call, (error) => error.constructor === Error && (assert.match(error.message, cause), true))
  }
  assert.equal(world.hash(), hash)
  world.tick()
  world.dispose()
  assert.throws(() => world.tick(), /disposed of/)
})

test("bulk reads pass over those removed, outlive growing memory, and allocate nothing", () => {
  const world = new World()
  const type = world.addType(guard)
  const spawn = (x) => world.spawn(type, { pos: [x, 0, 1], facts: { post: [x, 0, 1], hurt: x === 2, mood: "angry" } })
  const npcs = [0, 1, 2].map(spawn)
  world.remove(npcs[1])
  const out = new Float32Array(6)
  const read = (method, ...name) => [world[method](type, ...name, out.fill(9)), ...out]
  assert.deepEqual(read("readPositions"), [2, 0, 0, 1, 2, 0, 1])
  assert.deepEqual(read("readFact", "post"), [2, 0, 0, 1, 2, 0, 1])
  assert.deepEqual(read("readFact", "hurt"), [2, 0, 1, 9, 9, 9, 9])
  assert.deepEqual(read("readFact", "mood"), [2, 1, 1, 9, 9, 9, 9])
  assert.deepEqual(read("readHeadings"), [2, 0, 1, 0, 1, 9, 9])
  assert.deepEqual(world.entities(type), [npcs[0], npcs[2]])

  const large = new World()
  const crowd = large.addType(guard)
  for (let count = 0; count < 50_000; count++) large.spawn(crowd)
  assert.deepEqual(read("readPositions"), [2, 0, 0, 1, 2, 0, 1])

  const [player, at] = [world.spawnPlayer(), [500, 0, 500]]
  const frames = () => {
    for (let frame = 0; frame < 20_000; frame++) {
      world.setPosition(player, at)
      world.tick()
      world.readPositions(type, out)
      world.readFact(type, "mood", out)
    }
  }
  // Until the engine has optimised a call, it may box its numbers. An object in every frame would be 320 KB a round.
  const growth = Array.from({ length: 8 }, () => {
    globalThis.gc()
    const before = process.memoryUsage().heapUsed
    frames()
    return Math.abs(process.memoryUsage().heapUsed - before)
  })
  assert.ok(Math.min(...growth) < 10_000, `${growth}`)
})

test("host actions start and finish, and things take messages", () => {
  const { world, type, npc } = stage()
  const player = world.spawnPlayerAs(world.addType(hero), { pos: [50, 0, 0], facts: { hp: 40 } })
  const shouts = []
  world.events.onAction(type, "shout", (event) => shouts.push(event.data))
  world.events.emit("npc.damaged", { npc, by: player, amount: 4 })
  world.events.emit("npc.message", { name: "hit", npc: player, by: npc, args: { damage: 15 } })
  world.events.emit("npc.relation", { a: "nobody", b: "else", value: 1 })
  world.tick()
  assert.match(world.events.ignored()[0], /nobody/)
  world.tick()
  assert.equal(world.fact(player, "hp"), 25)
  assert.deepEqual(
    [shouts[0].args, world.openActions()],
    [{ at: player, volume: 3 }, [{ npc, name: "shout", token: shouts[0].token }]],
  )
  world.events.emit("npc.action.finish", { token: shouts[0].token })
  world.tick()
  assert.ok(world.openActions().every(({ token }) => token !== shouts[0].token))
})

test("levels come from tiles, meshes, boxes and files, and can be edited", async () => {
  const { world, npc, player } = stage()
  world.remove(player)
  const tiles = ["..#..", "..#..", "....."]
  write("yard.map", `type octile\nheight 3\nwidth 5\nmap\n${tiles.join("\n").replaceAll("#", "@")}\n`)
  for (const level of [{ tiles }, { file: await readLevel("yard.map") }]) {
    world.setLevel(level)
    assert.ok(!world.lineOfSight([1, 1, 0.5], [4, 1, 0.5]))
    assert.ok(world.findRoute([1, 0, 0.5], [4, 0, 0.5]).length > 4.5)
  }
  await assert.rejects(readLevel("absent.tmx"), /cannot read absent.tmx/)
  world.setLevel({ mesh: { vertices: new Float32Array([0, 2, 0, 0, 2, 9, 9, 2, 0]) } })
  assert.equal(world.floorAt([2, 5, 2]), 2)

  const wall = (from, to) => ({ min: [from, 0, 2], max: [to, 3, 2.4] })
  const lights = [{ id: "torch", pos: [0, 1, 0], radius: 5 }]
  world.setLevel({
    bounds: [-5, -5, 5, 8],
    boxes: [wall(-5, -1), wall(1, 5)],
    doors: [{ id: "gate", ...wall(-1, 1) }],
    lights,
  })
  const doors = []
  world.events.on("npc.door", (event) => doors.push([event.by, event.data.open]))
  world.setFact(npc, "post", [0, 0, 6])
  world.setFact(npc, "foe", world.door("gate").entity)
  ticks(world, 240)
  assert.deepEqual(doors[0], [npc, true])
  assert.ok(world.position(npc)[2] > 5.5)
  const box = world.addBox({ min: [2, 0, -2], max: [3, 3, 1] })
  assert.ok(!world.lineOfSight([0, 1, 0], [4, 1, 0]))
  world.removeBox(box)
  world.setLit("torch", false)
  world.addArea({ kind: "mud", min: [-1, -1, -1], max: [1, 1, 1] })
  assert.deepEqual(
    [world.lineOfSight([0, 1, 0], [4, 1, 0]), world.lightAt([0, 1, 0]), world.areaAt([0, 0, 0])],
    [true, 0, "mud"],
  )
})

test("the game may cast the rays and move the bodies", () => {
  const { world, npc, player } = stage()
  const rays = []
  world.tick((ray) => (rays.push(structuredClone(ray)), false))
  assert.deepEqual(
    [rays.map((ray) => [ray.npc, ray.target, ray.to[2]]), world.npc(npc).rules.move],
    [[[npc, player, 9]], "otherwise"],
  )
  assert.throws(() => world.tick(() => world.position(npc)), /cannot be called from isClear/)
  world.setHostMoved(npc, true)
  for (let tick = 0; tick < 20; tick++) world.tick(() => true)
  assert.deepEqual([world.nextTick, world.position(npc), world.velocity(npc)[2] > 0], [22, [0, 0, 0], true])
})

test("a restore and a rollback bring back the same future and the same handles", () => {
  const { world, type, npc } = stage()
  ticks(world, 10)
  const [snapshot, checkpoint] = [world.snapshot(new Uint8Array([7])), world.checkpoint()]
  ticks(world, 30)
  const hash = world.hash()
  for (const goBack of [() => world.rollBack(checkpoint), () => world.restore(snapshot)]) {
    const { npc: arrived } = world.putNpc(type, world.takeNpc(npc))
    assert.deepEqual([world.contains(npc), world.prop(arrived, "walk")], [false, 3])
    goBack()
    ticks(world, 30)
    assert.deepEqual([world.hash(), world.contains(npc), world.contains(arrived)], [hash, true, false])
  }
  assert.deepEqual([...World.hostData(snapshot)], [7])
})

test("a reload keeps state, says what it lost, and uses the same places in the function table again", (t) => {
  const { world, type, npc } = stage()
  ticks(world, 5)
  const reload = (text) => {
    const edited = Behavior.fromIr(text)
    const losses = world.reload(type, edited)
    edited.dispose()
    return losses
  }
  assert.match(
    reload(ir.replaceAll('"hurt"', '"sore"'))
      .map((loss) => loss.message)
      .join(),
    /hurt/,
  )
  assert.equal(world.fact(npc, "mood"), "angry")
  reload(ir)
  const grow = t.mock.method(WebAssembly.Table.prototype, "grow")
  for (let count = 0; count < 20; count++) reload(ir)
  assert.equal(grow.mock.callCount(), 0)
})

test("IR may start with a byte-order mark, and a type of 8,000 rules or of deep expressions is compiled", async () => {
  assert.equal(Behavior.fromIr(`\ufeff${ir.replaceAll("\n", "\r\n")}`).name, "guard")
  write(
    "large/giant.ts",
    `import { npc, t } from "@npcc/sdk"
    const deep = (value) => Array.from({ length: 2000 }).reduce((sum) => sum.add(value), value)
    export default npc({
      name: "giant",
      facts: { n: t.num(7777), sum: t.num() },
      update: ({ fact }) => ({ sum: deep(fact.n) }),
      rules: ({ fact, act, rule }) => Array.from({ length: 8000 }, (_, n) => rule("r" + n).when(fact.n.eq(n)).do(act.moveTo([n, 0, 0], 1))),
      otherwise: ({ act }) => act.idle(),
    })`,
  )
  const world = new World()
  const type = world.addType(await readBehavior("large/giant.ts"))
  const npc = world.spawn(type)
  world.watch(npc)
  world.tick()
  assert.deepEqual(
    [world.codeOrigin(type), world.why().path, world.fact(npc, "sum")],
    ["compiled", ["r7777"], 2001 * 7777],
  )
})

test("why gives each rule's verdict, with its place in the source", () => {
  const { world, npc, player } = stage()
  world.setName(npc, "gatekeeper")
  world.watch(npc)
  assert.throws(() => world.watch(player), /watch: /)
  world.tick()
  const why = world.why()
  assert.deepEqual([why.npc, why.slots[0].current], ["gatekeeper", "chase"])
  assert.match(why.text, /guard\.ts:\d+/)
})

test("where compiling is forbidden, it interprets and says so", (t) => {
  const { Module } = WebAssembly
  t.after(() => (WebAssembly.Module = Module))
  WebAssembly.Module = function () {
    throw new WebAssembly.CompileError("disallowed by embedder")
  }
  const warn = t.mock.method(console, "warn", () => {})
  const [forbidden, allowed] = [stage(Behavior.fromIr(ir)), stage()]
  assert.equal(forbidden.world.codeOrigin(forbidden.type), "interpreted")
  assert.match(warn.mock.calls[0].arguments[0], /guard is interpreted.*disallowed by embedder/)
  for (const { world } of [forbidden, allowed]) ticks(world, 30)
  assert.equal(forbidden.world.hash(), allowed.world.hash())
})

test("it runs in a worker, from a module that was compiled elsewhere", async () => {
  write(
    "worker.mjs",
    `import { parentPort, workerData } from "node:worker_threads"
    import { Behavior, World, init } from "@npcc/runtime"
    await init(workerData.module)
    const world = new World()
    parentPort.postMessage(world.codeOrigin(world.addType(Behavior.fromIr(workerData.ir))))`,
  )
  const module = await WebAssembly.compile(fs.readFileSync("node_modules/@npcc/runtime/dist/npcc.wasm"))
  const worker = new Worker("./worker.mjs", { workerData: { module, ir }, execArgv: [] })
  assert.equal(await new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject)), "compiled")
})

test("a command that is not npcc is refused, and the process goes on", async (t) => {
  process.env.NPCC = "echo"
  t.after(() => delete process.env.NPCC)
  await assert.rejects(readBehavior("guard.ts"), /echo did not answer as npcc/)
})

test("a fixed step owes whole ticks, and drops those of a stall", () => {
  const step = new FixedStep()
  assert.deepEqual([step.advance(0.025), step.alpha, step.advance(10)], [1, 0.5, 8])
  assert.throws(() => new FixedStep({ maxTicks: 4 }), /a number of ticks/)
})
