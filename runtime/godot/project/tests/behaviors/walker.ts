import { message, npc, t } from "@npcc/sdk"

const Meet = message("meet", { whom: t.entity() })

/** Goes to its goal, by ladders but never through water. */
export default npc({
  name: "walker",
  // npcc-allow unused
  facts: { hp: t.num(10), friend: t.entity() },
  // npcc-allow unused
  props: { goal: t.place([1, 0, 2]), pace: t.num(3), mood: t.enum(["calm", "cross"]) },
  factions: { names: ["town", "wild"] },
  senses: { sight: { range: 30, fov: 360 }, events: true },
  movement: { areas: { water: false } },
  crossings: () => ({ ladder: {} }),
  update: ({ fact, event, select }) => ({
    hp: fact.hp.sub(event.damage),
    friend: select(event.got(Meet), event.of(Meet).whom, fact.friend),
  }),
  otherwise: ({ prop, act }) => act.moveTo(prop.goal, prop.pace),
})
