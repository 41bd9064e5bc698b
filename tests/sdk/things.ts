// What `tsc` accepts and refuses of traits, things, finds and messages.

import { message, npc, q, t, thing, trait } from "@npcc/sdk"
import type { Api, Num, Task } from "@npcc/sdk"

const Health = trait("health", { hp: t.num(100, { min: 0 }) })
const Job = trait("job", { kind: t.enum(["chop", "cook"]), left: t.int(10), spot: t.point() })
const Tag = trait("tag")
const Hit = message("hit", { damage: t.num(), by: t.entity(), how: t.enum(["cut", "burn"]) })
const Ping = message("ping")

const work = ({ act, query, task }: Api<{}, {}, { find: "job" }>): Task =>
  task.using(query.job, act.moveTo(query.job, 2))

thing({
  name: "tree",
  traits: [Job, Health, Tag],
  facts: { hp: t.num(20), carrier: t.entity() },
  update: ({ fact, event }) => ({ left: fact.left.sub(event.sum(Hit).damage), kind: "cook" }),
  at: ({ fact }) => fact.carrier.pos,
  gone: ({ fact }) => fact.hp.le(0).or(fact.kind.is("cook")),
})

npc({
  name: "worker",
  traits: [Health],
  facts: { foe: t.entity(), n: t.num() },
  props: { brave: t.bool(), trade: t.enum(["chop", "cook"]), rank: t.int(), boss: t.entity() },
  queries: ({ me, prop }) => ({
    job: q.find(Job, {
      where: (e) => e.as(Job).kind.is(prop.trade).and(e.has(Tag)),
      score: (e) => e.pos.distXZ(me.pos).add(e.claims("work")).neg(),
      filter: [q.reachable(9), q.seen()],
      claim: { name: "work", capacity: (e) => e.as(Job).left },
    }),
    cover: { gen: q.ring(2, 4), filter: [q.reachable(9)], ask: true },
  }),
  update: ({ fact, event, query }) => ({ hp: fact.hp.sub(event.of(Hit).damage), n: query.job.place }),
  gone: ({ fact }) => fact.hp.le(0),
  rules: ({ act, event, fact, me, query, rule }) => [
    rule("strike")
      .when(query.job.available.and(event.got(Ping)))
      .do(act.attack(fact.foe, 2, 30, { keepCooldown: true, send: [Hit, { damage: 5, how: "cut" }] }), { hp: 3 }),
    rule("tell")
      .when(query.cover.x.gt(0))
      .do(act.send(Ping, {}, { to: me.claimedBy("chat") }))
      .slot("voice"),
  ],
  otherwise: work,
})

const { act, event, me, query } = {} as Api<{}, {}, { find: "job"; query: "cover" }>
export const reads: Num[] = [me.entity.as(Job).left, me.entity.yaw, me.entity.light, query.job.place]

// @ts-expect-error: the trait has no such fact
reads.push(me.entity.as(Health).mana)
// @ts-expect-error: facts are read through a trait
reads.push(me.entity.hp)
// @ts-expect-error: only numbers add up
event.sum(Hit).by.isSome()
// @ts-expect-error: a position query has no place
reads.push(query.cover.place)
// @ts-expect-error: a find's answer is no point
reads.push(query.job.x)
// @ts-expect-error: a message is no trait
me.entity.has(Hit)
// @ts-expect-error: no such field
act.send(Hit, { volume: 2 })
// @ts-expect-error: not a member
act.attack(me.entity, 1, 1, { send: [Hit, { how: "bite" }] })
// @ts-expect-error: another's fact cannot be written
act.findPoint.randomAround(me.pos, 1, me.entity.as(Job).spot)
// @ts-expect-error: a position query's filter
q.find(Job, { filter: [q.clear()] })
// @ts-expect-error: a thing has no rules
thing({ name: "rock", rules: () => [] })
// @ts-expect-error: a thing has no senses
thing({ name: "rock", gone: ({ sensed }) => sensed.seen })
// @ts-expect-error: no trait gives it this fact
thing({ name: "rock", traits: [Health], gone: ({ fact }) => fact.left.le(0) })
// @ts-expect-error: a number is no boolean
npc({ name: "a", traits: [Health], update: () => ({ hp: true }) })
npc({
  name: "a",
  queries: () => ({ a: { gen: q.ring(1, 4) } }),
  // @ts-expect-error: a position query is no entity
  otherwise: ({ act, query }) => act.attack(query.a, 1, 1),
})
npc({
  name: "a",
  facts: { wary: t.bool() },
  senses: ({ fact, select }) => ({ sight: { cones: [{ fov: select(fact.wary, 200, 90) }] }, targets: "all" }),
})
// @ts-expect-error: the height of its eyes cannot vary
npc({ name: "a", props: { tall: t.num() }, senses: ({ prop }) => ({ sight: { eyeHeight: prop.tall } }) })
