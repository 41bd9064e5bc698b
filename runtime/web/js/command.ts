// Reads source files with the npcc command, which has the TypeScript compiler and the level formats.

import { constants } from "node:buffer"
import { execFile, type ExecFileException } from "node:child_process"
import { createRequire } from "node:module"
import path from "node:path"
import process from "node:process"
import { promisify } from "node:util"

import { VERSION } from "./module.js"

interface Diagnostic {
  readonly severity: "error" | "warning"
  readonly code: string
  readonly message: string
  readonly file: string
  readonly line: number
  readonly column: number
}

interface BundledBehavior {
  /** None for a helper module. `placedIr` points into `files`. */
  readonly behavior: { readonly ir: string; readonly placedIr: string; readonly files: [string, string][] } | null
  readonly diagnostics: readonly Diagnostic[]
  /** Every path that was read or looked for. */
  readonly consulted: readonly string[]
}

/** Flags of `npcc path`, in camel case. */
type LevelFlags = Iterable<readonly [flag: string, value: string | number | true]>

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
async function bundle<Result>(file: string, folder: string, flags: string[]): Promise<Result & { report: string }> {
  const command = findCommand(folder)
  const options = { cwd: folder, maxBuffer: constants.MAX_STRING_LENGTH }
  const running = promisify(execFile)(command, ["bundle", ...flags, "--", file], options)
  const { stdout, stderr } = await running.catch((error: ExecFileException) => {
    if (error.code === "ENOENT") throw new Error(`${command} was not found: install its npm package, or set NPCC`)
    throw new Error(error.stderr?.trim() || error.message)
  })
  if (!stdout.startsWith("{")) throw new Error(`${command} did not answer as npcc ${VERSION} does`)
  const result = JSON.parse(stdout) as Result & { version: string }
  if (result.version === VERSION) return { ...result, report: stderr }
  throw new Error(`${command} is version ${result.version}, but @npcc/runtime is ${VERSION}; install the same of each`)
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
