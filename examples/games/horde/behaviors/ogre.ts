import { enemy } from "./enemy"

/** Wades through mud and through everyone else. */
export default enemy({
  name: "ogre",
  hp: 200,
  damage: 10,
  reach: 2,
  movement: { radius: 0.9, height: 3, speed: 2.5, avoid: { mass: 12 } },
})
