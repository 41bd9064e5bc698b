import { npc, t } from "@npcc/sdk"

export default npc({
  name: "guard",
  facts: { mood: t.enum(["calm", "angry"]), foe: t.entity(), hurt: t.bool(), post: t.point([0, 0, 0]) },
  // npcc-allow unused
  props: { walk: t.num(1.4), beat: t.route() },
  senses: { sight: { range: 12, fov: 360 } },
  hostActions: { shout: { at: t.entity(), volume: t.num() } },
  crossings: { door: {} },
  rules: ({ fact, prop, sensed, event, act, rule }) => [
    rule("flinch").when(event.damaged).do(act.idle(), { hurt: true, foe: event.damagedBy }),
    rule("shout")
      .when(fact.hurt)
      .do(act.host("shout", { at: fact.foe, volume: 3 })),
    rule("strike")
      .when(sensed.targetDist.lt(2))
      .do(act.attack(sensed.target, 2, 30)),
    rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, prop.walk), { mood: "angry" }),
  ],
  otherwise: ({ fact, prop, act }) => act.moveTo(fact.post, prop.walk),
})
