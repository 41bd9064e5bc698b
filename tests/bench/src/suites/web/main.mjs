// Reads a contender's name and its world. Then it answers the players of some ticks with the milliseconds of each, and a
// word with that measure of the work done.
import { createInterface } from "node:readline"

let contender
for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line)
  let answer = 0
  if (!contender) {
    contender = await (await import(`./${order[0]}.mjs`)).default(order[1])
  } else if (typeof order === "string") {
    answer = contender[order]()
  } else {
    answer = order.map((players) => {
      const start = performance.now()
      contender.tick(players)
      return performance.now() - start
    })
  }
  process.stdout.write(`${JSON.stringify(answer)}\n`)
}
