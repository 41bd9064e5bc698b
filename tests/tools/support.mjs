// A temporary project.

import fs from "node:fs"
import os from "node:os"
import path from "node:path"

export const NPCC = process.env.NPCC ?? path.join(import.meta.dirname, "../../target/debug/npcc")

/** A folder with these files, removed when the test ends. Its name needs escaping in a URI. */
export function project(test, files) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "npcc é #")))
  test.after(() => fs.rmSync(folder, { recursive: true }))
  const at = (name) => path.join(folder, name)
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    fs.writeFileSync(at(name), text)
  }
  for (const [name, text] of Object.entries(files)) write(name, text)
  return { folder, at, write, read: (name) => fs.readFileSync(at(name), "utf8") }
}
