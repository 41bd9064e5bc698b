import { npc, q, seconds } from "@npcc/sdk"
import { Enemy, Health, Hit } from "./shared"

const RANGE = 18

/** Holds its post on a tower, and shoots at the weakest enemy in range. So archers finish what another has wounded. */
export default npc({
  name: "archer",
  senses: { sight: { range: RANGE, fov: 360 } },
  movement: { fixed: true },
  queries: () => ({
    weakest: q.find(Enemy, {
      within: RANGE - 4,
      score: (e) => e.as(Health).hp.neg(),
      filter: [q.seen()],
      maxAge: seconds(0.5),
      retry: 10,
      ask: true,
    }),
  }),
  rules: ({ act, query, rule }) => [
    rule("shoot")
      .when(query.weakest.found)
      .do(
        act.attack(query.weakest, RANGE, seconds(0.5), {
          keepCooldown: true,
          lineOfSight: true,
          send: [Hit, { damage: 5 }],
        }),
      ),
  ],
  otherwise: ({ act }) => act.idle(),
})
