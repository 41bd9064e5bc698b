import { t, thing, trait } from "@npcc/sdk"

const Job = trait("job", { left: t.num(), pay: t.num() })

export default thing({ name: "job", traits: [Job] })
