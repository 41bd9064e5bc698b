import { npc, q, t, trait } from "@npcc/sdk"

const Job = trait("job", { left: t.num(), pay: t.num() })

/** Is given a new answer on every tick. */
export default npc({
  name: "seeker",
  props: { skill: t.num(1) },
  senses: {},
  queries: ({ me, prop }) => ({
    job: q.find(Job, {
      within: 20,
      where: (e) => e.as(Job).left.gt(0),
      score: (e) => prop.skill.mul(e.as(Job).pay).div(e.pos.distXZ(me.pos).add(10)),
      maxAge: 1,
      retry: 1,
    }),
  }),
  queryBudget: 10_000,
  otherwise: ({ act, query }) => act.face(query.job),
})
