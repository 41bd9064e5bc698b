import { npc, t } from "@npcc/sdk"

/** Goes between its well, its bed and its field, by whichever need is greatest, and nods to passers-by. */
export default npc({
  name: "villager",
  facts: { thirst: t.num(0, { perSecond: 0.025, max: 1 }), fatigue: t.num(0, { perSecond: 0.01, max: 1 }) },
  props: { well: t.place(), field: t.place() },
  senses: { sight: { range: 10 }, hearing: {} },
  rules: ({ sensed, act, rule }) => [rule("nod").when(sensed.seen).do(act.face(sensed.target)).slot("aim")],
  otherwise: ({ fact, prop, me, act, task, random, smoothstep }) => {
    const visit = (place: typeof me.home, anim: string, ticks: number) => [act.moveTo(place, 3).within(1), act.playAnim(anim).for(ticks)]
    return task.utility([
      { name: "drink", score: smoothstep(0.4, 0.9, fact.thirst), do: task.sequence([...visit(prop.well, "drink", 80), task.set({ thirst: 0 })]) },
      { name: "rest", score: smoothstep(0.5, 1, fact.fatigue), do: task.sequence([...visit(me.home, "rest", 150), task.set({ fatigue: 0 })]) },
      { name: "farm", score: 0.3, do: task.sequence([...visit(prop.field, "dig", 30), act.wait(random().mul(90)), act.wander(prop.field, 5, 1).for(120)]) },
    ], { momentum: 0.2 })
  },
})
