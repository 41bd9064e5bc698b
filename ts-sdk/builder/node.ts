// The entry for node, where `npc()` and `thing()` also run the checker, so that a mistake fails the author's own tests.

import { spawnSync } from "node:child_process"
import { createRequire } from "node:module"
import process from "node:process"

import { npc as buildNpc, type NpcType, thing as buildThing } from "./npc.js"

export { bossFacts, Door, message, q, seconds, step, t, trait } from "./index.js"

interface Report {
  diagnostics: { severity: string; message: string }[]
}

let hasWarned = false

export function npc(definition: unknown): NpcType {
  return checked(buildNpc(definition))
}

export function thing(definition: unknown): NpcType {
  return checked(buildThing(definition))
}

function checked(type: NpcType): NpcType {
  const errors = check(type.__npcIr).filter((diagnostic) => diagnostic.severity === "error")
  if (errors.length > 0) throw new Error(errors.map((error) => error.message).join("; "))
  return type
}

/** The binary of the `npcc` package, if that is installed and has one for this platform. */
function packagedCommand(): string | undefined {
  try {
    return (createRequire(import.meta.url)("npcc") as { binaryPath(): string }).binaryPath()
  } catch {
    return undefined
  }
}

function check(ir: unknown): Report["diagnostics"] {
  const command = process.env.NPCC || packagedCommand() || "npcc"
  const options = { input: JSON.stringify(ir), encoding: "utf8", maxBuffer: 2 ** 28 } as const
  const run = spawnSync(command, ["check", "-", "--format", "json"], options)
  if (run.error && "code" in run.error && run.error.code === "ENOENT") {
    if (!hasWarned)
      process.emitWarning(
        `${command} was not found, so NPC types are not checked: install its npm package, or set NPCC`,
      )
    hasWarned = true
    return []
  }
  if (run.status !== 0 && run.status !== 1) {
    throw new Error(`npc: ${command} could not check the type: ${run.error?.message ?? run.stderr.trim()}`)
  }
  return (JSON.parse(run.stdout) as Report).diagnostics
}
