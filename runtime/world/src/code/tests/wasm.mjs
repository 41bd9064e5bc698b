// Runs the kernels that wasm.rs lists on standard input, each on its file of memory, as the runtime would call them.
import fs from "node:fs"

for (const { modules, memory: file, lanes, carriedVars, fields } of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const image = fs.readFileSync(file)
  const memory = new WebAssembly.Memory({ initial: Math.ceil(image.length / 65536) })
  const [bytes, words, numbers] = [Uint8Array, Uint32Array, Float32Array].map((View) => new View(memory.buffer))
  bytes.set(image)

  // The same walls as `Slanted`.
  function wallBetween(_, operands) {
    for (let at = operands / 4; at < operands / 4 + 4; at++) {
      const [from, to] = [4, 16].map((first) => [0, 4, 8].map((axis) => numbers[at + first + axis]))
      words[at] &= -((from[0] < to[1]) ^ (from[1] < to[2]) ^ (from[2] < to[0]))
    }
  }
  const instantiate = (path) =>
    new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(path)), { npcc: { memory, wallBetween } })
  const pieces = modules.flatMap((path) => Object.values(instantiate(path).exports))

  const step = pieces.length === 1 ? lanes : 4
  for (let lane = 0; lane < lanes; lane += step) {
    words[fields.firstLane / 4] = lane
    words[fields.endLane / 4] = lane + step
    bytes.fill(0, words[fields.carried / 4], words[fields.carried / 4] + carriedVars * 16)
    for (let next = 0; next < pieces.length; ) next = pieces[next](0)
    words[fields.state / 4] += 16
    words[fields.scratch / 4] += 16
  }
  fs.writeFileSync(file, bytes.subarray(0, image.length))
}
