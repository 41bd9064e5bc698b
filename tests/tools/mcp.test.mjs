// `npcc mcp`, through the official client.

import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import fs from "node:fs"
import { test } from "node:test"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { NPCC, project } from "./support.mjs"

const GRAPH = "behaviors/sentry-tree.graph.json"
const SCENE = {
  ticks: 60,
  level: { bounds: [-10, -10, 10, 10], boxes: [{ min: [2, 0, -3], max: [3, 2, 3] }] },
  entities: [
    { id: "post", components: [{ type: "script", module: "behaviors/sentry-tree" }] },
    { id: "spy", pos: [0, 0, 5], components: [{ type: "player" }] },
  ],
  expect: [{ by: 5, npc: "post", event: "npc.custom", data: { name: "alarm" } }],
}

async function serve(test, ...flags) {
  const files = project(test, { "game/scene.json": JSON.stringify(SCENE), "elsewhere.json": "{}" })
  execFileSync(NPCC, ["new", "sentry-tree"], { cwd: files.at("game"), stdio: "ignore" })
  const client = new Client({ name: "test", version: "1" })
  await client.connect(new StdioClientTransport({ command: NPCC, args: ["mcp", files.at("game"), ...flags] }))
  test.after(() => client.close())
  const call = async (name, args, isError) => {
    const result = await client.callTool({ name, arguments: args })
    assert.equal(Boolean(result.isError), isError, result.content[0].text)
    return result.content[0].text
  }
  const ask = (name, args = {}) => call(name, args, false)
  const refusal = (name, args = {}) => call(name, args, true)
  return { files, client, ask, refusal, json: async (name, args) => JSON.parse(await ask(name, args)) }
}

test("each command is a tool, and the manual is resources", async (t) => {
  const { files, client, ask, refusal, json } = await serve(t)
  const { tools } = await client.listTools()
  const names = ["check", "edit_graph", "explain", "path", "read_graph", "run", "test", "why"]
  assert.deepEqual(tools.map((tool) => tool.name).toSorted(), names)
  assert.ok(tools.every((tool) => tool.description))

  assert.deepEqual(await json("check"), { diagnostics: [] })
  assert.match(await ask("test"), /1 passed/)
  assert.match(await ask("why", { scene: "scene.json", npc: "post", tick: 9 }), /cooldown \(300\): failed/)
  assert.match(await refusal("why", { scene: "scene.json", npc: "-psot", tick: 9 }), /there is no NPC -psot/)
  assert.match(await ask("explain", { code: "unknown-fact" }), /For example/)
  const route = await json("path", { level: "scene.json", from: [-1, 0, 0], to: [6, 0, 0] })
  assert.ok(route.status === "found" && route.length > 8)
  const { summary, samples, firstEvents } = await json("run", { scene: "scene.json", npcs: ["post"], at: [3, 70] })
  assert.equal(summary.ticks, 71)
  assert.deepEqual(
    samples.map(({ tick, npc }) => `${tick} ${npc.path.at(-1)}`),
    ["3 keep watch", "70 keep watch"],
  )
  assert.ok(firstEvents.some(({ event }) => event.data.name === "alarm"))

  files.write(
    "game/bad.ts",
    `import { npc } from "@npcc/sdk"\nconsole.log(1)\nexport default npc({ name: "b", rulse: [] })`,
  )
  const checked = await json("check", { path: "bad.ts" })
  assert.equal(checked.diagnostics[0].help, "did you mean `rules`?")
  assert.deepEqual(
    checked,
    JSON.parse(spawnSync(NPCC, ["check", "bad.ts", "--format", "json"], { cwd: files.at("game") }).stdout),
  )

  const { resources } = await client.listResources()
  for (const [, page] of client.getInstructions().matchAll(/(\w+\.md)/g)) {
    const { contents } = await client.readResource({ uri: resources.find(({ name }) => name === page).uri })
    assert.match(contents[0].text, /^# /)
  }
  await assert.rejects(client.readResource({ uri: "npcc://manual/absent.md" }))
})

test("a graph is edited only into something sound, and only from the version that was read", async (t) => {
  const { files, refusal, json } = await serve(t)
  files.write(`game/${GRAPH}`, files.read(`game/${GRAPH}`).replace("{", `{ "id": 18446744073709551615,`))
  assert.deepEqual(
    (await json("read_graph")).map(({ file }) => file),
    [GRAPH],
  )
  const { version, graph, palette } = await json("read_graph", { file: GRAPH })
  assert.equal(graph.root.type, "selector")
  assert.deepEqual(
    palette.actions.map(({ name }) => name),
    ["cry", "face", "stand"],
  )

  const before = files.read(`game/${GRAPH}`)
  const rename = (value) => ({ file: GRAPH, version, patch: [{ op: "replace", path: "/root/children/1/name", value }] })
  const [problem] = JSON.parse(await refusal("edit_graph", rename("sit"))).problems
  assert.deepEqual([problem.code, problem.pointer], ["missing-leaf", "/root/children/1/name"])
  assert.equal(files.read(`game/${GRAPH}`), before)
  assert.equal((await json("edit_graph", rename("face"))).written, true)
  assert.match(files.read(`game/${GRAPH}`), /"id": 18446744073709551615,[^]*"name": "face"/)
  assert.match(await refusal("edit_graph", rename("stand")), /has changed/)
  assert.match(await refusal("edit_graph", { ...rename("x"), file: "scene.json" }), /no behaviour gives/)
})

test("paths outside the folder are refused", async (t) => {
  const { files, ask, refusal } = await serve(t)
  fs.symlinkSync(files.at("elsewhere.json"), files.at("game/link.json"))
  for (const file of ["../elsewhere.json", "../absent.json", files.at("elsewhere.json"), "link.json"]) {
    assert.match(await refusal("check", { path: file }), /outside the project's folder/)
    assert.match(await refusal("run", { scene: file }), /outside the project's folder/)
    assert.match(await refusal("edit_graph", { file, version: "", patch: [] }), /outside the project's folder/)
  }
  assert.match(await refusal("check", { path: "--watch" }), /there is no --watch/)
  await ask("check", { path: files.at("game/behaviors") })
})

test("an answer is bounded in size and in time", async (t) => {
  const { files, ask, refusal } = await serve(t, "--timeout", "5")
  const rules = `Array.from({ length: 500 }, (_, n) => rule("r" + n).when(fact["absent" + n]).do(act.idle()))`
  files.write(
    "game/many.ts",
    `import { npc } from "@npcc/sdk"\nexport default npc({ name: "m", rules: ({ fact, act, rule }) => ${rules} })`,
  )
  const document = await ask("check", { path: "many.ts" })
  const { diagnostics, omitted } = JSON.parse(document)
  assert.ok(Buffer.byteLength(document) <= 40_000 && omitted > 0 && diagnostics.length + omitted === 500)
  files.write(
    "game/many.json",
    JSON.stringify({ entities: [{ id: "m", components: [{ type: "script", module: "many" }] }] }),
  )
  const text = await refusal("run", { scene: "many.json" })
  assert.ok(Buffer.byteLength(text) < 40_100 && text.includes("[cut off"))
  assert.match(await refusal("run", { scene: "scene.json", ticks: 1e12 }), /stopped after 5 seconds/)
  await ask("explain", { code: "actions" })
})
