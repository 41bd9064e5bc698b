import { npc, seconds, t } from "@npcc/sdk"

/**
 * Patrols through the dark. A fight is pushed on top of the patrol, which goes on afterwards from the same leg. It
 * calls its group when a fight starts, and sidesteps when the host sets `foeWindsUp`.
 */
export default npc({
  name: "goblin",
  facts: { leg: t.int(), spot: t.point(), foeWindsUp: t.bool() },
  props: { route: t.route() },
  senses: { sight: { range: 7, fov: 220, closeRange: 3 }, memory: { forget: seconds(1.5) } },
  movement: { speed: 5, accel: 20, radius: 0.3, height: 1.2, stealth: true },
  group: () => ({ orders: ["prowl"], rules: [] }),
  otherwise: ({ fact, prop, sensed, memory, event, me, act, task, point, random, select }) => {
    const foe = sensed.target
    const toFoe = foe.pos.sub(me.pos)
    const metresAside = select(random().lt(0.5), 2, -2).div(me.pos.distXZ(foe.pos))
    const aside = me.pos.add(point(toFoe.z, 0, toFoe.x.neg()).scale(metresAside))
    // In a hurry, it does not mind being seen.
    const rush = (to: typeof me.pos) => act.moveTo(to, 4, { stealth: false })

    return task.machine({
      initial: "patrol",
      states: {
        patrol: {
          do: act.patrol(prop.route, fact.leg, 1.8),
          to: [
            { push: "fight", when: sensed.seen },
            { push: "help", when: event.signal("help") },
          ],
        },
        fight: {
          enter: act.signal("help", { to: "group", radius: 40 }),
          do: task.repeat(
            0,
            task.succeed(
              task.selector([act.attack(foe, 1.5, seconds(1), { lineOfSight: true }), rush(memory.lastSeenPos)]),
            ),
          ),
          to: [
            { push: "sidestep", when: fact.foeWindsUp.and(sensed.seen) },
            { pop: true, when: memory.has.not() },
          ],
        },
        sidestep: {
          enter: { spot: aside, foeWindsUp: false },
          do: task.timeout(seconds(1), rush(fact.spot).within(0.3)),
          to: [{ pop: true, done: true }],
        },
        help: {
          enter: { spot: event.signalPos("help") },
          do: rush(fact.spot).within(2),
          to: [
            { state: "fight", when: sensed.seen },
            { pop: true, done: true },
          ],
        },
      },
    })
  },
})
