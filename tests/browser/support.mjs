// A temporary project, npcc serving it, and a browser.

import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import readline from "node:readline"
import { chromium } from "playwright-core"

export const NPCC = process.env.NPCC ?? path.join(import.meta.dirname, "../../target/debug/npcc")

export function launch(flags = ["--disable-gpu"]) {
  const names = ["chromium", "chromium-browser", "google-chrome"]
  const onPath = process.env.PATH.split(path.delimiter).flatMap((folder) =>
    names.map((name) => path.join(folder, name)),
  )
  const executablePath = process.env.CHROMIUM ?? onPath.find(fs.existsSync)
  if (!executablePath) throw new Error("Chromium is not on PATH; install it, or set CHROMIUM")
  const args = [...flags, "--disable-quic", "--disable-background-networking", "--disable-component-update"]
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

/** Starts `npcc debug`, and gives its address. It is stopped when the test ends. */
export async function debug(test, folder, scene, ...flags) {
  const server = spawn(NPCC, ["debug", scene, ...flags], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] })
  test.after(() => server.kill())
  for await (const address of readline.createInterface(server.stdout)) return address
  throw new Error(`npcc debug ${scene} ended without an address`)
}

/** Opens a page, and fails the test if it throws or asks for anything from elsewhere. */
export async function open(browser, test, address) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } })
  const faults = []
  page.on("pageerror", (error) => faults.push(error.message))
  page.on(
    "request",
    (request) =>
      request.url().startsWith(address.split("#")[0]) ||
      request.url().startsWith("data:") ||
      faults.push(request.url()),
  )
  test.after(async () => {
    await page.close()
    assert.deepEqual(faults, [])
  })
  await page.goto(address)
  const sees = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor()
  await sees("#census", "NPC")
  /** Where a point of the level is in the window; the map starts with the level filling nine tenths of it. */
  const spot = async (x, z) => {
    const { x: left, y: top, width, height } = await page.locator("#map").boundingBox()
    const scale = (0.9 * Math.min(width, height)) / 20
    return [left + width / 2 + x * scale, top + height / 2 + z * scale]
  }
  const scrub = async (share) => {
    const { width } = await page.locator("#timeline").boundingBox()
    await page.locator("#timeline").click({ position: { x: 8 + share * (width - 16), y: 20 } })
  }
  return { page, sees, spot, scrub }
}
