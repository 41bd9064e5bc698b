import { enemy } from "./enemy"

/** Shoulders runts aside. */
export default enemy({
  name: "brute",
  hp: 40,
  damage: 3,
  reach: 1.3,
  movement: {
    radius: 0.45,
    speed: 3.5,
    avoid: { mass: 3 },
    areas: { mud: { cost: 2, speed: 0.6 }, road: { cost: 0.7, speed: 1.3 } },
  },
})
