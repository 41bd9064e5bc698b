import { npc, t } from "@npcc/sdk"

/** Laps its track, as fast as its grip allows in the bends. The host sets `stopped` for the grid and the finish. */
export default npc({
  name: "racer",
  facts: { segment: t.int(), stopped: t.bool() },
  props: { track: t.route(), topSpeed: t.num(18) },
  senses: {},
  movement: {
    speed: 25,
    accel: 14,
    turnRate: 540,
    radius: 0.9,
    controller: { kind: "follow-path", lookahead: 4, grip: 9 },
  },
  rules: ({ fact, prop, act, rule }) => [
    rule("race")
      .when(fact.stopped.not().and(prop.track.len.ge(2)))
      .do(act.drive(prop.topSpeed, { route: prop.track, index: fact.segment })),
  ],
  otherwise: ({ act }) => act.idle(),
})
