import { npc, t } from "@npcc/sdk"

/** The worker after an edit, for hot reloading: `blunt` has gone, and it now tires. */
export default npc({
  name: "worker",
  facts: { logs: t.int(), fatigue: t.num(0, { perSecond: 0.1, max: 1 }) },
  props: { tree: t.place() },
  hostActions: { chop: { power: t.num() } },
  senses: {},
  otherwise: ({ fact, prop, me, act, task, lerp }) =>
    task.sequence([
      act.moveTo(prop.tree, 3).named("to the tree"),
      act.host("chop", { power: lerp(4, 3, fact.fatigue) }).named("chopping"),
      task.set({ logs: fact.logs.add(1) }),
      act.moveTo(me.home, 2).named("home"),
    ]),
})
