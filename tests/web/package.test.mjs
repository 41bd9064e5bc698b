// The types and the size of @npcc/runtime.

import assert from "node:assert/strict"
import fs from "node:fs"
import { test } from "node:test"
import { gzipSync } from "node:zlib"

import { fixture, run, write } from "./support.mjs"

test("facts, props and host actions are typed from the behaviour's module", () => {
  fs.cpSync(fixture("behaviors"), "typed/behaviors", { recursive: true })
  fs.copyFileSync(fixture("types.ts"), "typed/types.ts")
  fs.cpSync(fixture("../fixtures/programs-0.2/tests/web"), "typed/released", { recursive: true })
  const manual = fs.readFileSync(fixture("../../docs/web.md"), "utf8")
  for (const { 1: example, index } of manual.matchAll(/```ts\n(import .*?)```/gs)) write(`typed/${index}.ts`, example)
  write("typed/tsconfig.json", JSON.stringify({ extends: "../tsconfig.json", include: ["."] }))
  run("node_modules/.bin/tsc", "-p", "typed")
})

test("the package is no larger than the manual says", (t) => {
  const dist = "node_modules/@npcc/runtime/dist/"
  const files = fs.readdirSync(dist, { recursive: true }).filter((name) => /\.(js|wasm)$/.test(name))
  const bytes = gzipSync(Buffer.concat(files.map((name) => fs.readFileSync(dist + name))), { level: 9 }).length
  t.diagnostic(`${bytes} bytes`)
  assert.ok(bytes <= 1_350_000, `${bytes} bytes`)
})
