// The npcc package.

import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import fs from "node:fs"
import { test } from "node:test"

import { installed, run, write } from "./support.mjs"

const withoutRust = { encoding: "utf8", env: { PATH: "" } }
const node = (...args) => spawnSync(process.execPath, args, withoutRust)
const BIN = "node_modules/npcc/dist/bin.js"

test("npx npcc passes on the command's output and exit code", () => {
  assert.match(run("npx", "--no", "--", "npcc", "--version"), /^npcc \d/)
  write(
    "wrong/a.ts",
    'import { npc } from "@npcc/sdk"\nexport default npc({ name: "a", rules: ({ me }) => [me.nope] })',
  )
  const { status, stderr } = node(BIN, "check", "wrong")
  assert.deepEqual([status, stderr.includes("wrong/a.ts:2")], [1, true])
})

test("the SDK finds its checker, and its types run without a build", async () => {
  const { npc } = await installed("@npcc/sdk")
  const { World, init } = await installed("@npcc/runtime")
  const type = (speed) => npc({ name: "a", rules: () => [], otherwise: ({ act }) => act.moveTo([5, 0, 0], speed) })
  assert.throws(() => type(undefined), /moveTo needs speed/)
  await init()
  const world = new World()
  const walker = world.spawn(world.addType(type(2)))
  world.tick()
  assert.ok(world.position(walker)[0] > 0)
})

test("a platform with no binary, or without its package, is told what to do", (t) => {
  write("elsewhere.cjs", 'Object.defineProperty(process, "platform", { value: "sunos" })')
  const unknown = node("--require", "./elsewhere.cjs", BIN)
  assert.equal(unknown.status, 2)
  assert.match(unknown.stderr, /^error: npcc has no binary for sunos-.*cargo install/)
  const own = `node_modules/@npcc/cli-${process.platform}-${process.arch}`
  fs.renameSync(own, `${own}-away`)
  t.after(() => fs.renameSync(`${own}-away`, own))
  assert.match(node(BIN).stderr, /^error: .* is not installed: run `npm install @npcc\/cli-/)
})
