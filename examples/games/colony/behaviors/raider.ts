import { npc, q, seconds, t } from "@npcc/sdk"
import { Colonist, Health, Hit, Raider } from "./shared"

/** Goes for the weakest colonist that it can get at, two to a victim. */
export default npc({
  name: "raider",
  traits: [Health, Raider],
  facts: { prey: t.entity() },
  senses: {},
  movement: { speed: 4, avoid: true },
  update: ({ event, fact, query }) => ({ hp: fact.hp.sub(event.sum(Hit).damage), prey: query.victim }),
  gone: ({ fact }) => fact.hp.le(0),
  queries: ({ me }) => ({
    victim: q.find(Colonist, {
      score: (e) => e.as(Health).hp.add(e.pos.distXZ(me.pos).mul(0.2)).neg(),
      filter: [q.reachable(150)],
      claim: { name: "attack", capacity: 2 },
      maxAge: seconds(5),
    }),
  }),
  rules: ({ act, me, query, rule }) => [
    rule("strike")
      .when(query.victim.found.and(query.victim.pos.distXZ(me.pos).lt(1.8)))
      .do(
        act.attack(query.victim, 1.8, seconds(1), {
          keepCooldown: true,
          lineOfSight: true,
          send: [Hit, { damage: 6 }],
        }),
      )
      .slot("upper"),
  ],
  otherwise: ({ act, query }) => act.moveTo(query.victim, 4),
})
