import { enemy } from "./enemy"

/** Small and quick, and slowed most by mud. */
export default enemy({
  name: "runt",
  hp: 10,
  damage: 1,
  reach: 1,
  movement: {
    radius: 0.25,
    height: 1.2,
    speed: 4.5,
    avoid: true,
    areas: { mud: { cost: 4, speed: 0.35 }, road: { cost: 0.7, speed: 1.3 } },
  },
})
