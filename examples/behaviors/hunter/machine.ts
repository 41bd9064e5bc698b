import graph from "./machine.json" with { type: "json" }
import { hunter } from "./leaves.js"

export default hunter("hunter-machine", graph)
