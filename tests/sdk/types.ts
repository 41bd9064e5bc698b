// What `tsc` accepts and refuses. It fails this file if a line marked as an error is not one.

import { bossFacts, npc, q, step, t } from "@npcc/sdk"
import type { Api, Bool, EnumDecl, NumDecl, Reads, RouteDecl, Rule, Task } from "@npcc/sdk"

const hurt = (fact: Reads<{ hp: NumDecl }>): Bool => fact.hp.lt(20)
const rest = ({ act }: Api): Task => act.idle()
const hide = ({ act, query }: Api<{}, {}, { query: "cover" }>): Task => act.moveTo(query.cover, 3)
const needsMana = ({ fact }: Api<{ mana: NumDecl }>): Bool => fact.mana.gt(0)

function retreat({
  fact,
  prop,
  act,
  rule,
}: Api<{ hp: NumDecl; mode: EnumDecl<"calm" | "afraid"> }, { beat: RouteDecl }>): Rule {
  return rule("retreat")
    .when(hurt(fact))
    .do(act.moveTo(prop.beat.at(0), 3), { mode: "afraid" })
}

npc({
  name: "everything",
  facts: {
    hp: t.num(100, { min: 0 }),
    leg: t.int(),
    mode: t.enum(["calm", "afraid"], "calm"),
    spot: t.point(),
    foe: t.entity(),
    alarm: t.faction(t.int()),
    ...bossFacts(["slow", "fast"]),
  },
  props: { beat: t.route(), post: t.place(), pace: t.num(1) },
  hostActions: { chop: { tree: t.entity() }, wave: {} },
  factions: { names: ["red", "blue"], player: "blue", relations: [{ a: "red", b: "blue", v: -1 }] },
  schedule: {
    entries: [
      { from: 6, state: "work", at: "post" },
      { from: 20, state: "sleep" },
    ],
  },
  group: ({ group }) => ({
    orders: ["hold", "rush"],
    rules: [{ name: "go", when: group.seeing.gt(0), orders: ["rush"] }],
  }),
  queries: ({ sensed }) => ({ cover: { from: sensed.targetPos, gen: q.ring(5, 8), filter: [q.hidden()] } }),
  update: ({ fact, event }) => ({ hp: fact.hp.sub(event.damage), mode: "calm" }),
  rules: (api) => {
    const { fact, prop, me, act, task, rule, query, group, schedule, merge, select, boss } = api
    const always = rule("r").when(true)
    // @ts-expect-error: no such fact
    fact.nope.gt(1)
    // @ts-expect-error: no such prop
    prop.nope.gt(1)
    // @ts-expect-error: no such query
    act.moveTo(query.nope, 1)
    // @ts-expect-error: no such member
    fact.mode.is("bored")
    // @ts-expect-error: no such order
    group.order.is("dance")
    // @ts-expect-error: no such state
    schedule.now.is("dance")
    // @ts-expect-error: no such faction
    me.faction.is("green")
    // @ts-expect-error: a condition is a boolean
    rule("r").when(fact.hp)
    // @ts-expect-error: points are never equal
    fact.spot.eq(me.pos)
    // @ts-expect-error: a route is not a number
    fact.hp.gt(prop.beat)
    // @ts-expect-error: no speed
    act.moveTo(me.home)
    // @ts-expect-error: the index must be an int fact
    act.patrol(prop.beat, fact.hp, 1)
    // @ts-expect-error: and not a shared one
    act.patrol(prop.beat, fact.alarm, 1)
    // @ts-expect-error: `into` must be a fact
    act.findPoint.randomAround(me.pos, 3, me.home)
    // @ts-expect-error: no such host action
    act.host("juggle", {})
    // @ts-expect-error: a missing argument of a host action
    act.host("chop", {})
    // @ts-expect-error: no such key
    always.do(act.idle(), { hp: 1, zzz: 1 })
    // @ts-expect-error: the wrong type
    always.do(act.idle(), { hp: true })
    // @ts-expect-error: no such member
    always.do(act.idle(), { mode: "bored" })
    // @ts-expect-error: only shared facts merge
    always.do(act.idle(), { hp: merge.add(1) })
    // @ts-expect-error: no such slot
    always.do(act.idle()).slot("legs")
    // @ts-expect-error: the aim slot cannot walk
    always.do(act.moveTo(me.home, 1)).slot("aim")
    // @ts-expect-error: nor in a task
    act.moveTo(me.home, 1).slot("aim")
    // @ts-expect-error: no such state
    task.machine({ initial: "a", states: { a: { to: [{ state: "limbo" }] } } })
    // @ts-expect-error: no such initial state
    task.machine({ initial: "b", states: { a: {} } })
    // @ts-expect-error: no such state name
    task.plan({ state: { fed: true }, goals: [{ name: "g", score: 1, wants: { rich: true } }], actions: [] })
    // @ts-expect-error: no such phase
    boss({ phases: [{ name: "dead", timeline: [] }] })
    // @ts-expect-error: no such fact
    boss({ phases: [{ name: "slow", timeline: [step("s", 1, act.idle(), { zzz: 1 })] }] })
    // @ts-expect-error: the helper needs a fact that this type lacks
    needsMana(api)
    return [
      retreat(api),
      always.do(rest(api), { mode: select(hurt(fact), "afraid", "calm"), spot: [1, 2, 3], alarm: merge.add(1) }),
      always.do(hide(api)).asks(query.cover).hold(3),
      always.do(act.face(fact.foe)).slot("aim"),
      always
        .do(task.sequence([act.host("chop", { tree: fact.foe }), act.host("wave"), act.host("wave", {})]))
        .slot("upper"),
      always.do(task.load({}, { actions: { play: (clip) => act.playAnim(clip), rest: act.idle() } })),
      rule("r")
        .when(group.order.is("rush").and(schedule.now.is("work")).and(me.faction.is("red")))
        .do(act.idle()),
      ...boss({ phases: [{ name: "slow", timeline: [step("s", 9, act.idle(), { mode: "calm" })] }] }),
    ]
  },
  otherwise: ({ act, otherwise }) => otherwise(act.idle(), { mode: "calm" }),
})

const idle = { name: "idle", rules: () => [], otherwise: rest }

// @ts-expect-error: a rule with no `.do`
npc({ ...idle, rules: ({ rule }) => [rule("r").when(true)] })
// @ts-expect-error: no facts to set
npc({ ...idle, rules: ({ rule, act }) => [rule("r").when(true).do(act.idle(), { hp: 1 })] })
// @ts-expect-error: no such fact
npc({ ...idle, facts: { hp: t.num() }, update: ({ fact }) => ({ hp: fact.hp, zzz: 1 }) })
// @ts-expect-error: a route is not a fact
npc({ ...idle, facts: { beat: t.route() } })
// @ts-expect-error: a point is not a prop
npc({ ...idle, props: { spot: t.point() } })
// @ts-expect-error: points are not shared
t.world(t.point())
// @ts-expect-error: the default is not a member
t.enum(["a", "b"], "c")
// @ts-expect-error: a misspelt key
npc({ ...idle, movment: {} })
// @ts-expect-error: a parameter of another controller
npc({ ...idle, movement: { controller: { kind: "flock", lookahead: 3 } } })
// @ts-expect-error: not a place
npc({ ...idle, props: { pace: t.num() }, schedule: { entries: [{ from: 1, state: "a", at: "pace" }] } })
// @ts-expect-error: a score is not a filter
npc({ ...idle, queries: () => ({ a: { gen: q.ring(1, 4), filter: [q.path()] } }) })
