// Reads source files under node, for servers and tests. It needs the npcc command.

import process from "node:process"
import { fileURLToPath } from "node:url"

import { Behavior } from "./behavior.js"
import { bundleBehavior, bundleLevel } from "./command.js"
import type { LevelFile } from "./types/level.js"

/** How a level file is read, as the flags of `npcc path` with these names say. */
export interface ReadLevelOptions {
  readonly blockedLayer?: string | readonly string[]
  readonly blockedTile?: number | readonly number[]
  readonly levelName?: string
  readonly scale?: number
  readonly axes?: string
}

/** Compiles a behaviour's `.ts` file. Its mistakes are thrown as `npcc check` shows them. */
export async function readBehavior<View = unknown>(file: string | URL): Promise<Behavior<View>> {
  const { behavior, report } = await bundleBehavior(pathOf(file), process.cwd())
  if (!behavior) throw new Error(report.trim() || `${file} has no NPC type as its default export`)
  if (report) console.warn(report)
  return Behavior.fromSource({ ir: behavior.placedIr, files: behavior.files })
}

/** Reads a Tiled, LDtk, glTF, OBJ or Moving AI file, or the level of a scene, for `world.setLevel({ file })`. */
export async function readLevel(file: string | URL, options: ReadLevelOptions = {}): Promise<LevelFile> {
  const flags = Object.entries<string | number | readonly (string | number)[] | undefined>({ ...options }).flatMap(
    ([flag, values]) => [values ?? []].flat().map((value) => [flag, value] as const),
  )
  const { level, report } = await bundleLevel(pathOf(file), process.cwd(), flags)
  if (report) console.warn(report)
  return { npccLevel: level }
}

function pathOf(file: string | URL): string {
  return file instanceof URL ? fileURLToPath(file) : file
}
