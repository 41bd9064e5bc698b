import { bossFacts, npc, step, t } from "@npcc/sdk"

/** A boss that stops winding up once the game has taken half its `hp`. */
export default npc({
  name: "ogre",
  facts: { hp: t.num(100, { min: 0 }), ...bossFacts(["wary", "furious"]) },
  senses: { sight: { range: 40, fov: 360 } },
  rules: ({ fact, sensed, act, boss }) =>
    boss({
      phases: [
        {
          name: "wary",
          when: fact.hp.gt(50),
          timeline: [step("wind up", 45, act.face(sensed.target)), step("swing", 15, act.attack(sensed.target, 3, 15))],
        },
        { name: "furious", timeline: [step("swing", 30, act.attack(sensed.target, 4, 10))] },
      ],
    }),
  otherwise: ({ act }) => act.idle(),
})
