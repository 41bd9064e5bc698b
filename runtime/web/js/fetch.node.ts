// Stands in for fetch.ts under node, whose `fetch` reads no files.

export { readFile as fetchBytes } from "node:fs/promises"
