import { npc, q, seconds, t } from "@npcc/sdk"

/**
 * Moves, aims, fires and calls out at once. On contact, half its squad pins the enemy down while the rest flank; one
 * that is hit takes cover of its own. Give squadmates the same `group` prop.
 */
export default npc({
  name: "squad-soldier",
  facts: { shaken: t.num(0, { perSecond: -1, min: 0 }) },
  props: { walk: t.num(2), run: t.num(4.5), range: t.num(22) },
  senses: { sight: { range: 28, fov: 200 }, memory: { forget: seconds(12) } },
  movement: { speed: 5 },
  group: ({ group }) => ({
    orders: ["hold", "suppress", "flank"],
    rules: [{ name: "contact", when: group.seeing.gt(0), orders: ["suppress", "flank"], hold: seconds(2) }],
    otherwise: { orders: ["hold"] },
  }),
  queries: ({ memory, group }) => ({
    cover: {
      from: memory.lastSeenPos,
      gen: q.around(1, 10, 32),
      filter: [q.clear(), q.unreserved(), q.reachable(20), q.hidden("target")],
      score: [q.path()],
      reserve: { radius: 1.5, ttl: seconds(8) },
      maxAge: seconds(8),
      rays: 32,
    },
    flank: {
      center: group.hostilePos,
      gen: q.arc({ from: 70, to: 110, r0: 9, r1: 12, count: 12, mirror: true }),
      filter: [q.reachable(45), q.unreserved()],
      score: [q.path()],
      reserve: { radius: 2.5, ttl: seconds(4) },
    },
    search: {
      center: memory.lastSeenPos,
      gen: q.around(0, 7, 12),
      filter: [q.reachable(45), q.unreserved()],
      score: [q.jitter()],
      reserve: { radius: 2.5, ttl: seconds(6) },
      maxAge: seconds(6),
    },
  }),
  update: ({ fact, event, select }) => ({ shaken: select(event.damaged, 6, fact.shaken) }),
  rules: ({ fact, prop, sensed, memory, group, query, act, rule }) => {
    const inRange = sensed.seen.and(sensed.targetDist.le(prop.range))
    const inContact = group.seeing.gt(0)
    return [
      rule("call contact").when(sensed.seen).do(act.emitNoise(30)).slot("voice").cooldown(seconds(8)),
      rule("aim").when(sensed.seen).do(act.face(sensed.target)).slot("aim"),
      rule("fire")
        .when(inRange)
        .do(act.attack(sensed.target, prop.range, seconds(0.5), { keepCooldown: true, lineOfSight: true }))
        .slot("upper"),

      rule("take cover").when(fact.shaken.gt(0).and(memory.has)).do(act.moveTo(query.cover, prop.run)),
      rule("flank")
        .when(inContact.and(group.order.is("flank")))
        .do(act.moveTo(query.flank, prop.run)),
      rule("suppress")
        .when(inRange.and(group.order.is("suppress")))
        .do(act.idle()),
      rule("advance").when(inContact).do(act.moveTo(group.hostilePos, prop.run)),
      rule("search").when(memory.has).do(act.moveTo(query.search, prop.walk)),
    ]
  },
  otherwise: ({ prop, me, act }) => act.moveTo(me.home, prop.walk),
})
