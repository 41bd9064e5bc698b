// The game that tests/web/run has installed the packages in.

import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import fs from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { pathToFileURL } from "node:url"

export const game = process.env.NPCC_GAME
process.chdir(game)

/** Imports a package as the game would. */
export const installed = (name) => import(pathToFileURL(createRequire(path.join(game, "package.json")).resolve(name)))

export const fixture = (name) => path.join(import.meta.dirname, name)

export function write(name, text) {
  fs.mkdirSync(path.dirname(name), { recursive: true })
  fs.writeFileSync(name, text)
}

/** Runs a command that must succeed, and gives its output. */
export function run(command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8" })
  assert.equal(status, 0, `${command} ${args.join(" ")}: ${stdout}${stderr}`)
  return stdout
}

export const npcc = (...args) => run("node_modules/.bin/npcc", ...args)

/** What native games recorded, with the hash that each reached. */
export const recordings = fs.readdirSync(process.env.NPCC_RECORDINGS).map((file) => {
  const [name, hash] = file.split(".")
  return { name, hash, path: path.join(process.env.NPCC_RECORDINGS, file) }
})

export function ticks(world, count) {
  for (let tick = 0; tick < count; tick++) world.tick()
}
