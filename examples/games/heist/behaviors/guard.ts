import { Door, npc, q, seconds, t } from "@npcc/sdk"
import { Alert, Corpse, factions, Hit, Report, Thief } from "./shared"

const WALK = 1.5
const RUN = 4
const REACH = 1.5

export default npc({
  name: "guard",
  factions,
  facts: {
    leg: t.int(),
    /** The door that it is going through. */
    passing: t.entity(),
    /** Where something was last amiss, and the seconds for which it goes on searching there, or running there. */
    lead: t.point(),
    searching: t.num(0, { perSecond: -1, min: 0 }),
    hunting: t.num(0, { perSecond: -1, min: 0 }),
  },
  props: { route: t.route(), watch: t.place(), hasKey: t.bool() },

  senses: ({ fact, select }) => ({
    sight: {
      maxRange: 20,
      closeRange: 1,
      cones: [
        // What it looks at, which it sees from farther when it is on edge; and the corner of its eye.
        { fov: 50, range: select(fact.searching.gt(0), 20, 14) },
        { fov: 170, range: 7, gain: 0.25 },
      ],
    },
    hearing: { wallLoss: 0.7 },
    awareness: { sightRate: 0.08, hearBump: 0.1, decay: 0.004 },
  }),
  movement: { speed: RUN, avoid: true },

  queries: ({ fact }) => ({
    doorway: q.find(Door, { within: 3, claim: { name: "pass", capacity: 8 } }),
    // A door that a guard is going through is not amiss.
    ajar: q.find(Door, {
      within: 14,
      where: (e) => e.as(Door).open.and(e.claims("pass").eq(0)).and(e.isNot(fact.passing)),
      filter: [q.seen()],
      claim: { name: "shut" },
    }),
    corpse: q.find(Corpse, { within: 14, where: (e) => e.as(Corpse).reported.not(), filter: [q.seen()] }),
    thief: q.find(Thief, { within: 6, filter: [q.reachable(8)], claim: { name: "attack", capacity: 2 } }),
  }),

  crossings: ({ prop, query, act, task }) => {
    const passAfter = (ticks: number) =>
      task.using(query.doorway, task.sequence([act.wait(ticks), act.open(), act.cross(2.5), act.shut()]))
    return {
      ladder: { cost: 4, do: task.parallel([act.cross(1.5), act.playAnim("climb")], { policy: "any" }) },
      door: { cost: 1, do: passAfter(15) },
      "vault door": { when: prop.hasKey, cost: 4, do: passAfter(seconds(1.5)) },
    }
  },

  update: ({ fact, sensed, event, query, select }) => {
    const isSure = sensed.seen.and(sensed.alerted)
    const isNews = event.got(Alert).and(event.of(Alert).sure.or(fact.hunting.eq(0)))
    return {
      passing: query.doorway,
      lead: select(isSure, sensed.targetPos, select(isNews, event.of(Alert).at, fact.lead)),
      searching: select(isSure.or(isNews), 15, fact.searching),
      hunting: select(isSure.or(event.of(Alert).sure), 8, fact.hunting),
    }
  },

  rules: ({ fact, prop, sensed, me, query, act, task, rule, point }) => {
    const isSure = sensed.seen.and(sensed.alerted)
    const blow = { keepCooldown: true, lineOfSight: true, send: [Hit, { damage: 10 }] } as const
    const fight = task.sequence([
      act.moveTo(query.thief, RUN).within(REACH - 0.3),
      act.attack(query.thief, REACH, seconds(1), blow),
    ])
    const raise = (at: typeof me.pos) =>
      task.sequence([act.send(Alert, { at }, { to: "faction", radius: 30 }), task.set({ lead: at, searching: 15 })])
    const shutDoor = task.sequence([
      // While there is a search on, guards leave doors open for one another.
      task.selector([task.check(fact.searching.gt(0), { once: true }), raise(query.ajar.pos)]),
      act.moveTo(query.ajar, WALK).within(REACH),
      act.shut(query.ajar),
    ])
    const report = task.sequence([act.send(Report, {}, { to: query.corpse }), raise(query.corpse.pos)])
    // Each guard takes its own bearing from the lead, and moves round as the search goes on.
    const bearing = me.id.mul(2.4).add(fact.searching.div(5).floor())
    const post = fact.lead.add(point(bearing.sin(), 0, bearing.cos()).scale(3))

    return [
      rule("shout")
        .when(isSure)
        .do(
          task.cooldown(
            seconds(1),
            act.send(Alert, { at: sensed.targetPos, sure: true }, { to: "faction", radius: 30 }),
          ),
        )
        .slot("voice"),

      rule("attack")
        .when(fact.hunting.gt(0).and(query.thief.available))
        .do(task.using(query.thief, task.repeat(0, task.succeed(fight)).named("fight"))),
      rule("stand by")
        .when(isSure.and(sensed.targetDist.lt(4)))
        .do(act.face(sensed.target)),
      rule("hunt").when(fact.hunting.gt(0)).do(act.moveTo(fact.lead, RUN)),
      rule("stare").when(sensed.seen.and(sensed.suspicious)).do(act.face(sensed.target)),
      rule("report a body").when(query.corpse.available).do(task.using(query.corpse, report)),
      rule("shut a door").when(query.ajar.available).do(task.using(query.ajar, shutDoor)),
      rule("search")
        .when(fact.searching.gt(0))
        .do(act.moveTo(post, 2 * WALK)),
      rule("listen").when(sensed.heard).do(act.face(sensed.noisePos)).hold(seconds(2)),
      rule("patrol")
        .when(prop.route.len.gt(0))
        .do(act.patrol(prop.route, fact.leg, WALK)),
    ]
  },
  otherwise: ({ prop, me, act, task }) => task.sequence([act.moveTo(me.home, WALK), act.face(prop.watch)]),
})
