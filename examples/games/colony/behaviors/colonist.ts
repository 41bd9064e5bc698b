import { npc, q, seconds, t } from "@npcc/sdk"
import type { Entity } from "@npcc/sdk"
import {
  Bed,
  Chat,
  Colonist,
  Done,
  Drop,
  Health,
  Hit,
  Job,
  Lift,
  Pantry,
  Raider,
  Spare,
  Stock,
  Woodpile,
} from "./shared"

/** Grows by itself, and must not reach 1. */
const need = (perSecond: number) => t.num(0, { perSecond, min: 0, max: 1 })

export default npc({
  name: "colonist",
  traits: [Health, Colonist],
  facts: {
    hunger: need(1 / 130),
    tiredness: need(1 / 200),
    loneliness: need(1 / 60),
    hasFuel: t.bool(),
    logsHauled: t.world(t.int()),
    mealsEaten: t.world(t.int()),
    chats: t.world(t.int()),
  },
  props: { chopping: t.num(1), hauling: t.num(1), cooking: t.num(1), brave: t.bool(true) },
  senses: {},
  movement: { speed: 4, avoid: true, areas: { road: { cost: 0.7, speed: 1.4 } } },

  queries: ({ fact, me, prop, select }) => {
    const walk = (e: Entity) => e.pos.distXZ(me.pos).add(10)
    const skill = (e: Entity) =>
      select(e.as(Job).kind.is("chop"), prop.chopping, select(e.as(Job).kind.is("haul"), prop.hauling, prop.cooking))
    return {
      job: q.find(Job, {
        // There is no cooking without wood.
        where: (e) => e.as(Job).open.and(e.as(Job).kind.isNot("cook").or(fact.hasFuel)),
        score: (e) => skill(e).mul(e.as(Job).priority).div(walk(e)),
        filter: [q.reachable(120)],
        claim: { name: "work" },
      }),
      log: q.find(Spare, { where: (e) => e.as(Spare).spare, claim: { name: "use" } }),
      pile: q.find(Woodpile),
      fuel: q.find(Woodpile, { claim: { name: "take", capacity: (e) => e.as(Woodpile).wood } }),
      meal: q.find(Pantry, { claim: { name: "eat", capacity: (e) => e.as(Pantry).meals } }),
      bed: q.find(Bed, { claim: { name: "sleep" } }),
      friend: q.find(Colonist, { within: 15, where: (e) => e.as(Colonist).idle, claim: { name: "chat", both: true } }),
      foe: q.find(Raider, { within: 10, where: (e) => e.pos.distXZ(me.pos).lt(12), ask: true }),
    }
  },

  // Raiders list no doors, so the dormitory is a refuge while they are shut.
  crossings: ({ act, task }) => ({ door: { do: task.sequence([act.open(), act.cross(3), act.shut()]) } }),

  update: ({ event, fact, me, query, select }) => ({
    hp: fact.hp.sub(event.sum(Hit).damage),
    loneliness: select(event.got(Chat), 0, fact.loneliness),
    hasFuel: query.fuel.available,
    idle: me.doing("wander").or(fact.idle.and(me.claimedBy("chat").isSome())),
  }),
  gone: ({ fact }) => fact.hp.le(0),

  rules: ({ act, fact, me, merge, prop, query, rule, task }) => {
    const walkTo = (e: Entity) => act.moveTo(e, 3).within(1.2)
    const finish = act.send(Done, {}, { to: query.job })
    const onlyFor = (kind: "chop" | "haul" | "cook") => task.check(query.job.as(Job).kind.is(kind))

    const chop = task.sequence([
      onlyFor("chop"),
      walkTo(query.job),
      act.wait(prop.chopping.mul(seconds(-4)).add(seconds(20))),
      task.using(query.log, act.send(Drop, { at: query.job.pos }, { to: query.log })),
      finish,
    ])
    const haul = task.sequence([
      onlyFor("haul"),
      walkTo(query.job),
      act.send(Lift, {}, { to: query.job }),
      task.using(query.pile, task.sequence([walkTo(query.pile), act.send(Stock, { change: 1 }, { to: query.pile })])),
      task.set({ logsHauled: merge.add(1) }),
      finish,
    ])
    const cook = task.sequence([
      onlyFor("cook"),
      task.using(query.fuel, task.sequence([walkTo(query.fuel), act.send(Stock, { change: -1 }, { to: query.fuel })])),
      walkTo(query.job),
      act.wait(seconds(4)),
      finish,
    ])
    const eat = task.sequence([
      walkTo(query.meal),
      act.wait(seconds(2)),
      act.send(Stock, { change: -1 }, { to: query.meal }),
      task.set({ hunger: 0, hp: fact.hp.add(20), mealsEaten: merge.add(1) }),
    ])
    const sleep = task.sequence([walkTo(query.bed), act.wait(seconds(8)).named("asleep"), task.set({ tiredness: 0 })])
    const chat = task.sequence([
      walkTo(query.friend),
      act.wait(seconds(3)),
      act.send(Chat, {}, { to: query.friend }),
      task.set({ loneliness: 0, chats: merge.add(1) }),
    ])
    const blow = { keepCooldown: true, lineOfSight: true, send: [Hit, { damage: 8 }] } as const

    return [
      rule("strike")
        .when(query.foe.found)
        .do(act.attack(query.foe, 1.8, seconds(1), blow))
        .slot("upper"),
      rule("fight")
        .when(query.foe.found.and(prop.brave).and(fact.hp.gt(40)))
        .do(act.moveTo(query.foe, 3.5))
        .priority(1),
      rule("flee")
        .when(query.foe.found)
        .do(act.fleeFrom(query.foe, 14, 3.5, { route: true }))
        .priority(1),
      rule("listen")
        .when(me.claimedBy("chat").isSome())
        .do(act.face(me.claimedBy("chat"))),
      rule("eat").when(fact.hunger.gt(0.4).and(query.meal.available)).do(task.using(query.meal, eat)).untilDone(),
      rule("sleep").when(fact.tiredness.gt(0.5).and(query.bed.available)).do(task.using(query.bed, sleep)).untilDone(),
      rule("chat")
        .when(fact.loneliness.gt(0.6).and(query.friend.available))
        .do(task.using(query.friend, chat))
        .untilDone(),
      rule("work")
        .when(query.job.available)
        .do(task.using(query.job, task.selector([chop.named("chop"), haul.named("haul"), cook.named("cook")])))
        .untilDone(),
    ]
  },
  otherwise: ({ act, me }) => act.wander(me.home, 6, 1),
})
