import { npc, q } from "@npcc/sdk"
import { Chop, Timber } from "./shared"

/** Takes the nearest tree that nobody else has, and chops it once a second. */
export default npc({
  name: "woodcutter",
  senses: {},
  queries: () => ({ tree: q.find(Timber, { claim: { name: "work" } }) }),
  otherwise: ({ act, query, task }) =>
    task.using(
      query.tree,
      task.sequence([
        act.moveTo(query.tree, 2).within(1),
        task.repeat(0, task.sequence([act.send(Chop, {}, { to: query.tree }), act.wait(60)])),
      ]),
    ),
})
