// `npcc lsp`, through Neovim. The steps are in lsp.lua.

import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import path from "node:path"
import process from "node:process"
import { test } from "node:test"
import { NPCC, project } from "./support.mjs"

const guard = (name) => `import { npc, t } from "@npcc/sdk"
import { hurt } from "./helper"
export default npc({
  name: "${name}",
  facts: { health: t.num(), alarmed: t.bool() },
  rules: ({ fact, act, rule }) => [
    rule("flee").when(hurt(fact)).do(act.idle()),
    rule("🔥").when(fact.alarmed).do(act.idle()),
  ],
})
`

test("an editor gets errors as it types, fixes and explanations, whatever a module does", (t) => {
  const files = project(t, {
    "guard.ts": guard("guard"),
    "closed.ts": guard("closed"),
    "helper.ts": "export const hurt = (fact) => fact.health.lt(5)\n",
    "webapp.ts": `import fs from "node:fs"\nexport default fs\n`,
    "broken.ts": `import { npc } from "@npcc/sdk"\nexport default npc({ name: "b", rulse: [] })\n`,
  })
  const script = path.join(import.meta.dirname, "lsp.lua")
  const run = spawnSync("nvim", ["--headless", "--clean", "-n", "-c", "lua dofile(vim.env.SCRIPT)"], {
    cwd: files.folder,
    env: {
      ...process.env,
      NPCC,
      SCRIPT: script,
      XDG_CACHE_HOME: files.at(".cache"),
      XDG_STATE_HOME: files.at(".state"),
    },
    encoding: "utf8",
    timeout: 240_000,
  })
  assert.equal(run.status, 0, run.error?.message ?? run.stderr)
  assert.equal(files.read("guard.ts"), guard("guard"), "nothing was saved")
})
