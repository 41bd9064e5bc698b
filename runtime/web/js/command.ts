// Reads source files with the npcc command, which has the TypeScript compiler and the level formats.

import { execFile } from "node:child_process"
import { createRequire } from "node:module"
import path from "node:path"
import process from "node:process"

import { VERSION } from "./module.js"

export interface Diagnostic {
  readonly severity: "error" | "warning"
  readonly code: string
  readonly message: string
  readonly file: string
  readonly line: number
  readonly column: number
}

export interface BundledBehavior {
  /** None for a helper module. `placedIr` points into `files`. */
  readonly behavior: { readonly ir: string; readonly placedIr: string; readonly files: [string, string][] } | null
  readonly diagnostics: readonly Diagnostic[]
  /** Every path that was read or looked for. */
  readonly consulted: readonly string[]
}

/** Flags of `npcc path`, in camel case. */
export type LevelFlags = Iterable<readonly [flag: string, value: string | number | true]>

export function bundleBehavior(file: string, folder: string): Promise<BundledBehavior & { report: string }> {
  return bundle(file, folder, [])
}

export function bundleLevel(
  file: string,
  folder: string,
  flags: LevelFlags,
): Promise<{ level: string; report: string }> {
  const spelt = [...flags].map(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`
    return value === true || value === "" ? flag : `${flag}=${value}`
  })
  return bundle(file, folder, ["--level", ...spelt])
}

/** `report` is what the command told a person. */
function bundle<Result>(file: string, folder: string, flags: string[]): Promise<Result & { report: string }> {
  return new Promise((resolve, reject) => {
    const command = findCommand(folder)
    const options = { cwd: folder, maxBuffer: 2 ** 29 - 24 }
    execFile(command, ["bundle", ...flags, "--", file], options, (error, stdout, report) => {
      if (error?.code === "ENOENT")
        return reject(new Error(`${command} was not found: install its npm package, or set NPCC`))
      if (error) return reject(new Error(report.trim() || error.message))
      const result = JSON.parse(stdout) as Result & { version: string }
      if (result.version === VERSION) return resolve({ ...result, report })
      reject(
        new Error(`${command} is version ${result.version}, but @npcc/runtime is ${VERSION}; install the same of each`),
      )
    })
  })
}

function findCommand(folder: string): string {
  if (process.env.NPCC) return process.env.NPCC
  try {
    return (createRequire(path.join(folder, "package.json"))("npcc") as { binaryPath(): string }).binaryPath()
  } catch (error) {
    if ((error as { code?: string }).code === "MODULE_NOT_FOUND") return "npcc"
    throw error
  }
}
