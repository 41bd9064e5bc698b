import { npc, q, seconds } from "@npcc/sdk"
import { Colonist, Health, Hit, Raider } from "./shared"

/** Goes for the weakest colonist, two to a victim. */
export default npc({
  name: "raider",
  traits: [Health, Raider],
  senses: {},
  movement: { speed: 4 },
  update: ({ event, fact }) => ({ hp: fact.hp.sub(event.sum(Hit).damage) }),
  gone: ({ fact }) => fact.hp.le(0),
  queries: ({ me }) => ({
    victim: q.find(Colonist, {
      score: (e) => e.as(Health).hp.add(e.pos.distXZ(me.pos).mul(0.2)).neg(),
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
