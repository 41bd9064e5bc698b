// The Vite plugin. A behaviour's module becomes its IR, so that neither the SDK nor the author's code reaches the game.

import { Buffer } from "node:buffer"
import fs from "node:fs"
import path from "node:path"
import type { Plugin, ResolvedConfig, Rolldown } from "vite"

import { bundleBehavior, bundleLevel } from "./command.js"

export interface Options {
  /** The folders of behaviours, from Vite's root. The default is every folder named `behaviors` or `behaviours`. */
  readonly include?: readonly string[]
}

/** The rest of such an id is encoded, so that no other plugin takes it for JSON. */
const LEVEL = "\0npcc-level:"

/** Compiles behaviours and `?level` imports, and reloads a behaviour in every world when it is saved. */
export default function npcc(options: Options = {}): Plugin {
  let config: ResolvedConfig
  /** By module, the paths that it was made from, or looked for. */
  const consulted = new Map<string, Set<string>>()

  function isBehavior(file: string): boolean {
    if (!/\.m?ts$/.test(file) || file.startsWith("\0")) return false
    const folders = (from: string) => path.relative(from, path.dirname(file)).split(path.sep)
    if (options.include) return options.include.some((folder) => folders(path.resolve(config.root, folder))[0] !== "..")
    return folders(config.root).some((folder) => /^behaviou?rs$/.test(folder))
  }

  async function loadBehavior(context: Rolldown.PluginContext, file: string): Promise<string | undefined> {
    const { behavior, diagnostics, report, ...read } = await bundleBehavior(file, config.root)
    const paths = read.consulted.map((other) => path.resolve(config.root, other))
    consulted.set(file, new Set(paths))
    const isFile = (other: string) => fs.statSync(other, { throwIfNoEntry: false })?.isFile()
    if (config.command === "build") paths.filter(isFile).forEach((other) => context.addWatchFile(other))
    const mistake = diagnostics.find(({ severity, code }) => severity === "error" && code !== "no-npc-type")
    if (mistake) {
      const loc = { file: path.resolve(config.root, mistake.file), line: mistake.line, column: mistake.column }
      // The overlay shows a frame only if its lines of source have plain bars.
      context.error({ message: mistake.message, id: loc.file, loc, frame: report.replaceAll("│", "|") })
    }
    if (!behavior) return undefined
    if (report) context.warn(report)
    // A build to ship holds no source.
    const built =
      config.command === "serve" ? { ir: behavior.placedIr, files: behavior.files } : { ir: behavior.ir, files: [] }
    return `import { behaviorOf } from "@npcc/runtime/hot"
export default behaviorOf(${JSON.stringify(built)}, import.meta.hot?.data)
if (import.meta.hot) import.meta.hot.accept()`
  }

  async function loadLevel(context: Rolldown.PluginContext, id: string): Promise<string> {
    const [file, query] = JSON.parse(Buffer.from(id.slice(LEVEL.length), "hex").toString()) as [string, string]
    context.addWatchFile(file)
    const flags = [...new URLSearchParams(query)].filter(([flag]) => flag !== "level")
    const { level, report } = await bundleLevel(file, config.root, flags)
    if (report) context.warn(report)
    return `export default ${JSON.stringify({ npccLevel: level })}`
  }

  return {
    name: "npcc",
    enforce: "pre",
    // Bundling it ahead would part it from npcc.wasm.
    config: () => ({ optimizeDeps: { exclude: ["@npcc/runtime"] } }),
    configResolved: (resolved) => void (config = resolved),
    async resolveId(source, importer) {
      const [, file, query] = /^([^?]*)\?((?:.*&)?level)$/.exec(source) ?? []
      const resolved = file && (await this.resolve(file, importer))
      return resolved ? LEVEL + Buffer.from(JSON.stringify([resolved.id, query])).toString("hex") : undefined
    },
    load(id) {
      if (id.startsWith(LEVEL)) return loadLevel(this, id)
      return isBehavior(id) ? loadBehavior(this, id) : undefined
    },
    // Vite never sees the helpers that a behaviour imports.
    hotUpdate({ file, modules }) {
      const users = [...consulted].filter(([, paths]) => paths.has(path.resolve(file)))
      const graph = this.environment.moduleGraph
      return [...new Set([...modules, ...users.flatMap(([id]) => graph.getModuleById(id) ?? [])])]
    },
  }
}
