// Packages from npm give a behaviour what they give node.

import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import process from "node:process"
import { test } from "node:test"
import { NPCC, project } from "./support.mjs"

const USES = {
  lodash: [
    `import _ from "lodash"`,
    `[_.chunk(_.range(5), 2), _.template("<%= a %>")({ a: 1 }), _.curry((a, b) => a - b)(3)(1)]`,
  ],
  "one file of lodash": [`import merge from "lodash/merge.js"`, `merge({ a: { b: 1 } }, { a: { c: new Date(5) } })`],
  "lodash/fp, which is minified": [`import fp from "lodash/fp.js"`, `fp.map(fp.add(1))([1, 2])`],
  ramda: [`import * as R from "ramda"`, `R.pipe(R.map(R.inc), R.splitEvery(2))([1, 2, 3])`],
  immer: [`import { produce } from "immer"`, `produce({ a: [1] }, (draft) => void draft.a.push(2))`],
  semver: [`import { satisfies, inc } from "semver"`, `[satisfies("1.2.3", "^1"), inc("1.2.3", "minor")]`],
}

function check(test, code, rest = `name: "a"`) {
  const files = project(test, {
    "plain.mjs": code,
    "a.ts": `${code}\nimport { npc } from "@npcc/sdk"\nexport default npc({ ${rest} })`,
  })
  fs.symlinkSync(path.join(import.meta.dirname, "node_modules"), files.at("node_modules"))
  const run = spawnSync(NPCC, ["check", "a.ts", "--format", "json"], { cwd: files.folder, encoding: "utf8" })
  return { ...files, printed: run.stderr, diagnostics: JSON.parse(run.stdout).diagnostics }
}

for (const [name, [imports, value]] of Object.entries(USES)) {
  test(name, (t) => {
    const { at, printed, diagnostics } = check(t, `${imports}\nconsole.log(JSON.stringify(${value}))`)
    assert.deepEqual(diagnostics, [])
    assert.equal(printed, `a.ts: ${execFileSync(process.execPath, [at("plain.mjs")])}`)
  })
}

test("lodash sorts and filters rules", (t) => {
  const rules = `rules: ({ act, rule, me }) => sortBy(compact([null, rule("r").when(me.pos.x.gt(1)).do(act.idle())]), () => 0)`
  assert.deepEqual(check(t, `import { compact, sortBy } from "lodash"`, `name: "a", ${rules}`).diagnostics, [])
})

test("the clock and random numbers are errors at the call that wants them", (t) => {
  for (const [call, message] of [
    ["_.now()", /no clock/],
    ["_.shuffle([1, 2])", /Math\.random/],
  ]) {
    const [error] = check(t, `import _ from "lodash"\n${call}`).diagnostics
    assert.match(error.message, message)
    assert.deepEqual([error.file, error.line, error.column], ["a.ts", 2, 1])
  }
})
