// A temporary project, npcc serving it, and a browser.

import { spawn } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import readline from "node:readline"
import { chromium } from "playwright-core"

export const NPCC = process.env.NPCC ?? path.join(import.meta.dirname, "../../target/debug/npcc")

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"]
  const onPath = process.env.PATH.split(path.delimiter).flatMap((folder) =>
    names.map((name) => path.join(folder, name)),
  )
  const executablePath = process.env.CHROMIUM ?? onPath.find(fs.existsSync)
  if (!executablePath) throw new Error("Chromium is not on PATH; install it, or set CHROMIUM")
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
  return chromium.launch({ executablePath, args })
}

/** A folder with these files, removed when the test ends. */
export function project(test, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "npcc-browser-"))
  test.after(() => fs.rmSync(folder, { recursive: true }))
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text)
  for (const [name, text] of Object.entries(files)) write(name, text)
  return { folder, write, read: (name) => fs.readFileSync(path.join(folder, name), "utf8") }
}

/** Starts `npcc debug`, and gives its address and a way to stop it. */
export async function debug(folder, scene) {
  const server = spawn(NPCC, ["debug", scene], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] })
  for await (const address of readline.createInterface(server.stdout)) return { address, stop: () => server.kill() }
  throw new Error(`npcc debug ${scene} ended without an address`)
}
