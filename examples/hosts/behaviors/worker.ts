import { npc, t } from "@npcc/sdk"

/** Walks to its tree, asks the game to chop it, and carries the log home. */
export default npc({
  name: "worker",
  facts: { logs: t.int(), blunt: t.bool() },
  props: { tree: t.place() },
  hostActions: { chop: { power: t.num() } },
  senses: {},
  otherwise: ({ fact, prop, me, act, task, select }) =>
    task.sequence([
      act.moveTo(prop.tree, 3).named("to the tree"),
      act.host("chop", { power: select(fact.blunt, 1, 2) }).named("chopping"),
      task.set({ logs: fact.logs.add(1) }),
      act.moveTo(me.home, 2).named("home"),
    ]),
})
