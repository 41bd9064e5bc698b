import graph from "./tree.json" with { type: "json" }
import { hunter } from "./leaves.js"

export default hunter("hunter-tree", graph)
