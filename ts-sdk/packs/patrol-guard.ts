import { npc, seconds, t } from "@npcc/sdk"

/** Walks its route. On seeing an intruder it shouts once, chases and attacks; on hearing a shout it runs to help. */
export default npc({
  name: "patrol-guard",
  facts: { leg: t.int(), duty: t.enum(["patrol", "chase", "help"]), shoutPos: t.point() },
  props: { route: t.route(), walk: t.num(1.5), run: t.num(4.5), reach: t.num(1.6) },
  senses: { sight: { range: 16, fov: 120 }, hearing: {} },
  movement: { speed: 5 },
  rules: ({ fact, prop, sensed, me, act, rule }) => [
    rule("shout")
      .when(sensed.seen.and(fact.duty.isNot("chase")))
      .do(act.emitNoise(35, "alarm"), { duty: "chase" })
      .hold(seconds(0.2)),
    rule("attack")
      .when(sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(prop.reach)))
      .do(act.attack(sensed.target, prop.reach, seconds(0.6), { keepCooldown: true, lineOfSight: true })),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.run)),
    // A noise lasts one tick, so its place is kept in a fact.
    rule("hear a shout")
      .when(sensed.heard.and(sensed.heardKind.is("alarm")))
      .do(act.moveTo(sensed.noisePos, prop.run), { duty: "help", shoutPos: sensed.noisePos }),
    rule("run to help")
      .when(fact.duty.is("help").and(me.pos.distXZ(fact.shoutPos).gt(2)).and(me.unreachable.not()))
      .do(act.moveTo(fact.shoutPos, prop.run)),
    rule("stand down").when(fact.duty.isNot("patrol")).do(act.idle(), { duty: "patrol" }),
    rule("patrol")
      .when(prop.route.len.gt(0))
      .do(act.patrol(prop.route, fact.leg, prop.walk)),
  ],
  otherwise: ({ prop, me, act }) => act.moveTo(me.home, prop.walk),
})
