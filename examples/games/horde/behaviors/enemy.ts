import { npc, q, seconds, t } from "@npcc/sdk"
import type { Movement } from "@npcc/sdk"
import { Enemy, Health, Hero, Hit } from "./shared"

interface Build {
  name: string
  hp: number
  damage: number
  /** Metres from its centre at which it can strike. */
  reach: number
  movement: Movement & { speed: number }
}

/** Goes for the nearest hero, and strikes when it gets there. Only its body sets one kind apart from another. */
export const enemy = ({ name, hp, damage, reach, movement }: Build) =>
  npc({
    name,
    traits: [Health, Enemy],
    facts: { hp: t.num(hp, { min: 0 }), hero: t.entity() },
    senses: {},
    movement,
    queryBudget: 256,
    queries: ({ fact }) => ({ hero: q.find(Hero, { ask: fact.hero.isNone() }) }),
    update: ({ event, fact, query, select }) => ({
      hp: fact.hp.sub(event.sum(Hit).damage),
      hero: select(fact.hero.isNone(), query.hero, fact.hero),
    }),
    gone: ({ fact }) => fact.hp.le(0),
    rules: ({ act, fact, me, rule }) => [
      rule("strike")
        .when(fact.hero.isSome().and(fact.hero.pos.distXZ(me.pos).lt(reach)))
        .do(
          act.attack(fact.hero, reach, seconds(1), { keepCooldown: true, lineOfSight: true, send: [Hit, { damage }] }),
        )
        .slot("upper"),
    ],
    otherwise: ({ act, fact }) => act.moveTo(fact.hero, movement.speed),
  })
