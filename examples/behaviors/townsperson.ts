import { npc, seconds, t } from "@npcc/sdk"

/** Eats, sleeps and works as its needs rise. The planner supplies the walks in between. */
export default npc({
  name: "townsperson",
  facts: {
    hunger: t.num(0, { perSecond: 0.01, max: 1 }),
    fatigue: t.num(0, { perSecond: 0.005, max: 1 }),
    workDone: t.num(0, { perSecond: -0.005, min: 0, max: 1 }),
    eating: t.bool(),
  },
  props: { workshop: t.place(), walk: t.num(1.5) },
  senses: {},
  otherwise: ({ fact, prop, me, act, task, select, smoothstep }) =>
    task.plan({
      state: {
        atHome: me.pos.distXZ(me.home).lt(1),
        atWorkshop: me.pos.distXZ(prop.workshop).lt(1),
        fed: fact.hunger.lt(0.1),
        rested: fact.fatigue.lt(0.1),
        shiftOver: fact.workDone.gt(0.95),
      },
      goals: [
        // Nothing outscores a meal that has begun.
        { name: "eat", score: select(fact.eating, 2, smoothstep(0.2, 0.9, fact.hunger)), wants: { fed: true } },
        { name: "sleep", score: smoothstep(0.3, 0.85, fact.fatigue), weight: 0.8, wants: { rested: true } },
        { name: "work", score: fact.workDone.neg().add(1), weight: 0.6, wants: { shiftOver: true } },
      ],
      actions: [
        { name: "go home", gives: { atHome: true, atWorkshop: false }, do: act.moveTo(me.home, prop.walk) },
        { name: "go to work", gives: { atWorkshop: true, atHome: false }, do: act.moveTo(prop.workshop, prop.walk) },
        {
          name: "have a meal",
          needs: { atHome: true },
          gives: { fed: true },
          do: task.sequence([
            task.set({ eating: true }),
            act.playAnim("eat").for(seconds(8)),
            task.set({ hunger: 0, eating: false }),
          ]),
        },
        {
          name: "lie down",
          needs: { atHome: true },
          gives: { rested: true },
          do: task.sequence([act.playAnim("sleep").for(seconds(20)), task.set({ fatigue: 0 })]),
        },
        {
          name: "hammer",
          needs: { atWorkshop: true },
          gives: { shiftOver: true },
          do: task.sequence([act.playAnim("hammer").for(seconds(5)), task.set({ workDone: fact.workDone.add(0.1) })]),
        },
      ],
      momentum: 0.15,
      commit: seconds(5),
    }),
})
