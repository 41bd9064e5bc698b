import { npc, t } from "@npcc/sdk"

/** The eight-rule guard. The peers in `src/suites/deciding` and `src/suites/tick` make the same decisions. */
export default npc({
  name: "guard",
  facts: { leg: t.int(), called: t.bool(), lead: t.point(), hasLead: t.bool() },
  props: { beat: t.route(), walk: t.num(1.5), run: t.num(3.5), reach: t.num(1.5) },
  senses: { sight: { range: 18, fov: 110 }, hearing: {} },
  rules: ({ fact, prop, sensed, me, act, rule }) => [
    rule("strike").when(sensed.seen.and(sensed.targetDist.lt(prop.reach))).do(act.attack(sensed.target, prop.reach, 30)),
    rule("call out").when(sensed.seen.and(fact.called.not())).do(act.emitNoise(40), { called: true }).hold(10),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.run), { hasLead: false }),
    rule("hear").when(sensed.heard).do(act.moveTo(sensed.noisePos, prop.run), { lead: sensed.noisePos, hasLead: true }),
    rule("follow lead").when(fact.hasLead.and(me.pos.distXZ(fact.lead).gt(1.5))).do(act.moveTo(fact.lead, prop.run)),
    rule("drop lead").when(fact.hasLead).do(act.idle(), { hasLead: false }),
    rule("relax").when(sensed.seen.not().and(fact.called)).do(act.idle(), { called: false }),
    rule("patrol").when(prop.beat.len.gt(0)).do(act.patrol(prop.beat, fact.leg, prop.walk)),
  ],
  otherwise: ({ act }) => act.idle(),
})
