import { t, thing } from "@npcc/sdk"
import { Done, Drop, Job, Lift, Spare } from "./shared"

/** Appears where a tree fell, follows whoever lifts it, and is spare again once it is on a stockpile. */
export default thing({
  name: "log",
  traits: [Job, Spare],
  facts: { kind: t.enum(["chop", "haul", "cook"], "haul"), open: t.bool(), priority: t.num(2), carrier: t.entity() },
  update: ({ event, fact, me, none, select }) => {
    const inPlay = event.got(Drop).or(fact.open.and(event.got(Done).not()))
    // A hauler who is called away loses the job, and so drops the log.
    const holder = select(fact.carrier.is(me.claimedBy("work")), fact.carrier, none)
    return { open: inPlay, spare: inPlay.not(), carrier: select(event.got(Lift), event.from(Lift), holder) }
  },
  at: ({ event, fact, select }) => select(event.got(Drop), event.of(Drop).at, fact.carrier.pos),
})
