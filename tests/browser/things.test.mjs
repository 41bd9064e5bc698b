// Things, finds, claims and doors in the debugger.

import { after, test } from "node:test"
import { debug, launch, open, project } from "./support.mjs"

const BED = `import { t, thing, trait } from "@npcc/sdk"
export const Bed = trait("bed", { made: t.bool(true) })
export default thing({ name: "bed", traits: [Bed] })
`
const SLEEPER = `import { npc, q } from "@npcc/sdk"
import { Bed } from "./bed"
export default npc({
  name: "sleeper",
  senses: {},
  queries: () => ({ bed: q.find(Bed, { where: (e) => e.as(Bed).made, claim: { name: "sleep" } }) }),
  crossings: ({ act }) => ({ door: { do: act.wait(500) } }),
  otherwise: ({ act, query }) => act.moveTo(query.bed, 3),
})
`
const entity = (id, module, pos, facts) => ({ id, pos, components: [{ type: "script", module, facts }] })
const SCENE = JSON.stringify({
  ticks: 200,
  level: {
    bounds: [-10, -10, 10, 10],
    boxes: [
      { min: [-10, 0, 2], max: [-1, 3, 3] },
      { min: [1, 0, 2], max: [10, 3, 3] },
    ],
    doors: [{ id: "<i>gate", min: [-1, 0, 2], max: [1, 3, 3] }],
  },
  entities: [
    entity("ann", "sleeper", [0, 0, -3]),
    entity("<i>cot", "bed", [0, 0, 8]),
    entity("bunk", "bed", [5, 0, -3], { made: false }),
  ],
})

const browser = await launch()
after(() => browser.close())

test("a find's candidates lead to a thing and its claims, and a door is opened with a click", async (t) => {
  const { folder } = project(t, { "bed.ts": BED, "sleeper.ts": SLEEPER, "scene.json": SCENE })
  const address = await debug(t, folder, "scene.json")
  const { page, sees, spot, scrub } = await open(browser, t, address)
  await sees("#census", "1 NPC, 2 things")
  await page.mouse.click(...(await spot(0, -3)))
  await scrub(0.75)
  await sees("#why .rule.won", /now.*door.*about to cross <i>gate/)
  await sees("#why .rule.false", /bunk.*made is false/)
  await page.locator("#why .rule.won button", { hasText: "<i>cot" }).click()
  await sees("#who h2", "<i>cot")
  await sees("#why .rule", /place 0.*ann.*sleep/)

  await page.mouse.click(...(await spot(0.8, 2.8)))
  await page.locator("#discard").waitFor()
})
