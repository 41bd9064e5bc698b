import { npc, q, seconds, t } from "@npcc/sdk"

/**
 * Chooses its ground with position queries. It flanks while healthy, takes cover when hurt and flees when nearly dead.
 * Having lost its enemy, it first lies in ambush and then searches.
 */
export default npc({
  name: "tactician",
  facts: { hp: t.num(100, { min: 0 }) },
  props: { walk: t.num(2), run: t.num(4.5) },
  senses: { sight: { range: 24, fov: 360 }, memory: { forget: seconds(15) } },
  movement: { speed: 5 },
  queries: ({ memory }) => {
    const enemy = memory.lastSeenPos
    return {
      flee: { from: enemy, gen: q.ring(12, 16), filter: [q.reachable(25)], score: [q.far("target")] },
      cover: {
        from: enemy,
        gen: q.around(1, 14, 48),
        filter: [q.clear(), q.unreserved(), q.reachable(25), q.hidden("target")],
        score: [q.path()],
        reserve: { radius: 1.5, ttl: seconds(5) },
        rays: 48,
      },
      flank: {
        from: enemy,
        center: enemy,
        gen: q.arc({ from: 75, to: 105, r0: 8, r1: 8, count: 6, mirror: true }),
        filter: [q.reachable(40), q.visible("target")],
        score: [q.path()],
      },
      ambush: {
        from: enemy,
        center: enemy,
        gen: q.around(5, 14, 48),
        filter: [q.reachable(40), q.hidden("target")],
        score: [q.dist("target", 8)],
        maxAge: seconds(6),
        rays: 48,
      },
      search: {
        center: enemy,
        gen: q.around(0, 6, 12),
        filter: [q.reachable(40), q.unreserved()],
        score: [q.jitter()],
        reserve: { radius: 2, ttl: seconds(5) },
        maxAge: seconds(5),
      },
    }
  },
  update: ({ fact, event }) => ({ hp: fact.hp.sub(event.damage) }),
  rules: ({ fact, prop, sensed, memory, query, act, rule }) => [
    rule("fire")
      .when(sensed.seen.and(fact.hp.gt(25)))
      .do(act.attack(sensed.target, 15, seconds(1), { keepCooldown: true, lineOfSight: true }))
      .slot("upper"),
    rule("flee")
      .when(memory.has.and(fact.hp.le(25)))
      .do(act.moveTo(query.flee, prop.run)),
    rule("take cover")
      .when(memory.has.and(fact.hp.le(60)))
      .do(act.moveTo(query.cover, prop.run)),
    rule("flank").when(sensed.seen).do(act.moveTo(query.flank, prop.run)),
    rule("ambush")
      .when(memory.lastSeenAgo.lt(seconds(6)))
      .do(act.moveTo(query.ambush, prop.run)),
    rule("search").when(memory.has).do(act.moveTo(query.search, prop.walk)),
  ],
  otherwise: ({ prop, me, act }) => act.moveTo(me.home, prop.walk),
})
