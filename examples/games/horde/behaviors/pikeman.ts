import { npc, q, t } from "@npcc/sdk"
import { Banner } from "./shared"

const PLACES = 12
const RADIUS = 2.4

/** Takes one of twelve places in a ring round the banner. The ring closes up in a gap and spreads out again beyond. */
export default npc({
  name: "pikeman",
  facts: { inPlace: t.bool() },
  senses: {},
  movement: { speed: 4, avoid: true },
  queries: () => ({ banner: q.find(Banner, { claim: { name: "ring", capacity: PLACES } }) }),
  rules: () => [],
  otherwise: ({ act, query }) => {
    const angle = query.banner.place.mul((2 * Math.PI) / PLACES)
    return act.moveTo(query.banner.pos.offset(angle.sin().mul(RADIUS), 0, angle.cos().mul(RADIUS)), 4)
  },
  update: ({ me }) => ({ inPlace: me.arrived }),
})
