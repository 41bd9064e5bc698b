import { npc, seconds, t } from "@npcc/sdk"

export default npc({
  name: "guard",
  // Facts are what each guard knows. Rules change them.
  facts: { leg: t.int() },
  // Props are what a scene may tune for each guard.
  props: { route: t.route(), walk: t.num(1.5), run: t.num(3.5) },
  senses: { sight: { range: 12, fov: 120 }, memory: { forget: seconds(4) } },
  // The first rule whose condition holds wins, so the most urgent come first.
  rules: ({ prop, sensed, memory, act, rule }) => [
    rule("attack")
      .when(sensed.targetDist.lt(1.5))
      .do(act.attack(sensed.target, 1.5, seconds(1), { keepCooldown: true, lineOfSight: true })),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.run)),
    rule("search").when(memory.has).do(act.moveTo(memory.lastSeenPos, prop.walk)),
  ],
  otherwise: ({ fact, prop, act }) => act.patrol(prop.route, fact.leg, prop.walk),
})
