// The SDK as a user gets it: packed, installed elsewhere, and imported under node. NPCC names the binary to test with.

import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { after, before, test } from "node:test"
import { fileURLToPath, pathToFileURL } from "node:url"

const repository = fileURLToPath(new URL("../..", import.meta.url))
const npcc = path.resolve(process.env.NPCC ?? path.join(repository, "target/debug/npcc"))
const tsc = path.join(repository, "ts-sdk/node_modules/typescript/bin/tsc")
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "npcc-sdk-"))
const game = path.join(scratch, "game")
process.env.NPCC = npcc

function run(command, args, cwd = game) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, encoding: "utf8" })
  assert.equal(status, 0, `${command} ${args.join(" ")}: ${error ?? ""}${stdout}${stderr}`)
  return stdout
}

function script(source, env = {}) {
  const options = { cwd: game, encoding: "utf8", env: { ...process.env, ...env } }
  return spawnSync(process.execPath, ["--input-type=module", "-e", source], options)
}

function filesUnder(folder, suffix) {
  return fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(suffix))
}

before(() => {
  assert.ok(fs.existsSync(npcc), `${npcc} is missing: run \`cargo build\`, or set NPCC`)
  execFileSync("npm", ["pack", "--silent", "--pack-destination", scratch], { cwd: path.join(repository, "ts-sdk") })
  const tarball = `file:../${filesUnder(scratch, ".tgz")[0]}`
  fs.mkdirSync(game)
  const manifest = { type: "module", dependencies: { "@npcc/sdk": tarball, "@argus/gameplay": tarball } }
  fs.writeFileSync(path.join(game, "package.json"), JSON.stringify(manifest))
  run("npm", ["install", "--offline", "--no-audit", "--no-fund"])
})

after(() => fs.rmSync(scratch, { recursive: true }))

test("node and npcc give the same IR for every example, and npcc accepts node's", async () => {
  fs.cpSync(path.join(repository, "examples/behaviors"), path.join(game, "src"), { recursive: true })
  fs.cpSync(path.join(game, "node_modules/@npcc/sdk/packs"), path.join(game, "src/packs"), { recursive: true })
  const compilerOptions = { module: "nodenext", strict: true, resolveJsonModule: true, rootDir: "src", outDir: "js" }
  fs.writeFileSync(path.join(game, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }))
  run(process.execPath, [tsc])
  run(npcc, ["build", "src", "-o", "built"])

  const types = filesUnder(path.join(game, "built"), ".npc.json")
  const sources = filesUnder(path.join(game, "src"), ".ts").map((name) => path.join(game, "src", name))
  assert.equal(types.length, sources.filter((file) => fs.readFileSync(file, "utf8").includes("export default")).length)
  fs.mkdirSync(path.join(game, "from-node"))
  for (const [index, name] of types.entries()) {
    const { default: type } = await import(pathToFileURL(path.join(game, "js", name.replace(/\.npc\.json$/, ".js"))))
    const built = JSON.parse(fs.readFileSync(path.join(game, "built", name), "utf8"))
    delete built.source
    assert.equal(JSON.stringify(type.__npcIr), JSON.stringify(built), name)
    assert.equal(type.init(), undefined)
    fs.writeFileSync(path.join(game, "from-node", `${index}.json`), JSON.stringify(type.__npcIr))
  }
  run(npcc, ["check", "from-node", "--deny-warnings"])
})

const wrongType = `npc({
  name: "a",
  rules: ({ fact, act, me, rule }) => [rule("one").when(fact.x).do(act.idle()), rule("two").when(true).do(act.moveTo(me.home))],
  otherwise: ({ act }) => act.idle(),
})`

for (const name of ["@npcc/sdk", "@argus/gameplay"]) {
  test(`as ${name}, it throws one error with every mistake`, () => {
    const { stdout } = script(
      `import { npc } from "${name}"; try { ${wrongType} } catch (e) { console.log(e.message) }`,
    )
    assert.match(stdout, /^rule one field when: unknown fact x .*; rule two field do.speed: moveTo needs speed\n$/)
  })
}

test("it finds npcc on PATH, and without one warns once", () => {
  const twice = `import { npc } from "@npcc/sdk"; ${wrongType}; ${wrongType}`
  assert.match(script(twice, { NPCC: "", PATH: path.dirname(npcc) }).stderr, /unknown fact x/)
  const { status, stderr } = script(twice, { NPCC: "", PATH: scratch })
  assert.deepEqual([status, stderr.match(/npcc was not found/g).length], [0, 1])
})

test("arithmetic on an expression throws under node too", () => {
  const { stderr } = script(`import { npc } from "@npcc/sdk"; npc({ rules: ({ me }) => [me.yaw < 1] })`)
  assert.match(stderr, /an expression has no value until the game runs/)
})

test("a new project and the manual's examples pass tsc with nothing installed, and fail it when wrong", () => {
  const project = path.join(scratch, "fresh")
  run(npcc, ["init", project])
  fs.writeFileSync(path.join(project, "behaviors/graphs.ts"), `export { default as tree } from "./enemy.esbt"`)
  // An example is some keys of a type, or a whole module, which is named by a first line such as `// shared.ts`.
  const names = `import { bossFacts, Door, npc, q, seconds, step, t } from "@npcc/sdk"
    import { Health, Hit, Job, Spotted } from "../things.md/declarations"`
  for (const page of fs.readdirSync(path.join(repository, "docs")).filter((name) => /(?<!web)\.md$/.test(name))) {
    const text = fs.readFileSync(path.join(repository, "docs", page), "utf8")
    const folder = path.join(project, "behaviors", page)
    fs.mkdirSync(folder)
    for (const { 1: name, 2: example, index } of text.matchAll(
      /```(?:ts\n|jsonc\n(?=\/\/))(?:\/\/ (\S+)\n)?(.*?)```/gs,
    )) {
      const source = name || example.startsWith("import") ? example : `${names}\nnpc({ name: "a",\n${example}})`
      if (!example.includes("lodash")) fs.writeFileSync(path.join(folder, name ?? `${index}.ts`), source)
    }
  }
  run(process.execPath, [tsc], project)
  const guard = path.join(project, "behaviors/guard.ts")
  fs.writeFileSync(guard, fs.readFileSync(guard, "utf8").replace("prop.run", "prop.sprint"))
  assert.match(spawnSync(process.execPath, [tsc], { cwd: project, encoding: "utf8" }).stdout, /sprint/)
})
