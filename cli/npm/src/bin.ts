#!/usr/bin/env node
// Runs the binary in this process's place.

import { spawn } from "node:child_process"
import { constants } from "node:os"

import { binaryPath } from "./index.js"

/** Exits with 2, as the binary does when it cannot do its job. */
function fail(error: unknown): never {
  console.error(`error: ${error instanceof Error ? error.message : error}`)
  process.exit(2)
}

try {
  const command = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" })
  // Otherwise a stopped `npcc debug` or `npcc lsp` would live on.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => command.kill(signal))
  command.on("error", fail)
  command.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal!]))
} catch (error) {
  fail(error)
}
