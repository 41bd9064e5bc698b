// The module that authors import. Its types are written out in ../types, because the builder itself accepts
// anything and leaves the judging to the checker.

export { bossFacts, q, seconds, t } from "./declarations.js"
export { npc } from "./npc.js"
export { step } from "./rules.js"
