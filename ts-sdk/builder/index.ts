// The module that authors import. Its types are written out in ../types, because the builder itself accepts
// anything and leaves the judging to the checker.

export { bossFacts, Door, message, q, seconds, t, trait } from "./declarations.js"
export { npc, thing } from "./npc.js"
export { step } from "./rules.js"
