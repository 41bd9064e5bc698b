// Set up as ../crowd/detour.cpp is, with the cheapest avoidance.
import { Crowd, init } from "recast-navigation"
import { generateSoloNavMesh } from "recast-navigation/generators"

import { apart, mean } from "./measures.mjs"

const vector = ([x, y, z]) => ({ x, y, z })

export default async function ({ mesh, trips }) {
  await init()
  const settings = { cs: 0.175, ch: 0.2, walkableRadius: 2, walkableHeight: 9, walkableClimb: 2, walkableSlopeAngle: 47, maxEdgeLen: 0 }
  const { navMesh } = generateSoloNavMesh(mesh.vertices, mesh.indices, settings)
  const crowd = new Crowd(navMesh, { maxAgents: trips.length, maxAgentRadius: 0.35 })
  const avoidance = crowd.raw.getObstacleAvoidanceParams(0)
  Object.assign(avoidance, { velBias: 0.5, adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 1 })
  crowd.raw.setObstacleAvoidanceParams(0, avoidance)
  const avoidsAndCutsCorners = 2 | 8
  const body = { radius: 0.35, height: 1.8, maxAcceleration: 8, maxSpeed: 1.4, collisionQueryRange: 4.2, pathOptimizationRange: 10.5 }
  const agents = trips.map(([from, to]) => {
    const agent = crowd.addAgent(vector(from), { ...body, updateFlags: avoidsAndCutsCorners })
    agent.requestMoveTarget(vector(to))
    return agent
  })
  const place = ({ x, y, z }) => [x, y, z]
  return {
    tick: () => crowd.update(1 / 60),
    crowd: () => mean(agents, (agent, index) => apart(place(agent.position()), trips[index][0])),
  }
}
