// A running game, followed through its recording.

import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import readline from "node:readline"
import { after, test } from "node:test"
import { NPCC, debug, launch, open, project } from "./support.mjs"

const SENTRY = fs.readFileSync(path.join(import.meta.dirname, "../../examples/hosts/behaviors/sentry.ts"), "utf8")

const browser = await launch()
after(() => browser.close())

/** Starts the example game, and gives the tick that it is on and a way to end it. */
function game(test, folder) {
  const host = spawn(path.join(path.dirname(NPCC), "npcc-host-live"), [".npcc", "game.npcrec"], { cwd: folder })
  test.after(() => host.kill())
  const running = { tick: 0, stop: () => host.stdin.end() }
  readline.createInterface(host.stdout).on("line", (line) => (running.tick = Number(line.split(" ")[1])))
  return running
}

test("a running game is followed, rewound, explained and rerun with a fix", async (t) => {
  const files = project(t, { "sentry.ts": SENTRY })
  execFileSync(NPCC, ["build", "--sources"], { cwd: files.folder, stdio: "ignore" })
  const waiting = debug(t, files.folder, "game.npcrec", "--follow", "--behaviors", ".")
  const host = game(t, files.folder)
  const { page, sees } = await open(browser, t, await waiting)
  const shown = async () => Number(await page.inputValue("#tick"))
  const until = async (holds) => {
    for (const deadline = Date.now() + 60_000; !(await holds()); await page.waitForTimeout(20))
      assert.ok(Date.now() < deadline, `${holds} never held`)
  }
  const isKeepingUp = async () => Math.abs((await shown()) - host.tick) <= 6

  await until(() => host.tick > 260)
  await until(isKeepingUp)
  assert.equal(await page.locator("#save").isVisible(), false)

  await page.fill("#tick", "10")
  await page.keyboard.press("Enter")
  await page.fill("#search", "gate")
  await page.keyboard.press("Enter")
  await sees("#who .path", "patrol")
  await sees("#why .rule.false", /chase.*sensed\.seen is false.*line 13/)
  await sees("#why", /player.*(range|far|away)/)
  await sees("#listing", `rule("chase")`)
  const pausedOn = host.tick
  await until(() => host.tick > pausedOn + 30)
  assert.equal(await shown(), 10)

  await page.click("#restart")
  await sees("#badge", "rerun")
  files.write("sentry.ts", SENTRY.replace("range: 14", "range: 40"))
  await sees("#who .path", "chase")
  await page.click("#recorded")
  await sees("#who .path", "patrol")

  await page.click("#keep-up")
  await until(isKeepingUp)
  host.stop()
  await page.locator("#keep-up").waitFor({ state: "hidden" })
  await until(async () => (await shown()) === host.tick)

  game(t, files.folder)
  await sees("#notices", "The game has started a new recording")
})
