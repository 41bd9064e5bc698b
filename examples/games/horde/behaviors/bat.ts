import { enemy } from "./enemy"

/** Flies over the walls and the mud. */
export default enemy({
  name: "bat",
  hp: 5,
  damage: 1,
  reach: 1.2,
  movement: { radius: 0.3, height: 0.5, speed: 6, fly: 3, avoid: true },
})
