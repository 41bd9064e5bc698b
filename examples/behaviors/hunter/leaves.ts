import { npc, seconds, type NpcType } from "@npcc/sdk"

/** A hunter that decides by `graph`, which may be a tree or a machine: the same leaves serve both. */
export function hunter(name: string, graph: unknown): NpcType {
  return npc({
    name,
    senses: { sight: { range: 15, fov: 360 } },
    otherwise: ({ sensed, me, act, task }) => {
      const inReach = sensed.seen.and(me.pos.distXZ(sensed.targetPos).le(1.5))
      return task.load(graph, {
        conditions: { seesPrey: sensed.seen, lostPrey: sensed.seen.not(), inReach, outOfReach: inReach.not() },
        actions: {
          pounce: act.attack(sensed.target, 1.5, seconds(1), { lineOfSight: true }),
          run: (speed) => act.moveTo(sensed.target, Number(speed)),
          goHome: act.moveTo(me.home, 2),
        },
      })
    },
  })
}
