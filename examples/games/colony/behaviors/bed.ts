import { thing } from "@npcc/sdk"
import { Bed } from "./shared"

export default thing({ name: "bed", traits: [Bed] })
