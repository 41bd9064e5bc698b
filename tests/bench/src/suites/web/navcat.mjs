// Set up as ../crowd/detour.cpp is, with the cheapest avoidance.
import { createFindNearestPolyResult, DEFAULT_QUERY_FILTER, findNearestPoly } from "navcat"
import { crowd as crowds, generateSoloNavMesh } from "navcat/blocks"

import { apart, mean } from "./measures.mjs"

const SETTINGS = {
  cellSize: 0.175,
  cellHeight: 0.2,
  walkableRadiusVoxels: 2,
  walkableRadiusWorld: 0.35,
  walkableClimbVoxels: 2,
  walkableClimbWorld: 0.4,
  walkableHeightVoxels: 9,
  walkableHeightWorld: 1.8,
  walkableSlopeAngleDegrees: 47,
  borderSize: 0,
  minRegionArea: 8,
  mergeRegionArea: 20,
  maxSimplificationError: 1.3,
  maxEdgeLength: 120,
  maxVerticesPerPoly: 6,
  detailSampleDistance: 1.05,
  detailSampleMaxError: 0.2,
}

const BODY = {
  radius: 0.35,
  height: 1.8,
  maxAcceleration: 8,
  maxSpeed: 1.4,
  collisionQueryRange: 4.2,
  separationWeight: 0,
  updateFlags: crowds.CrowdUpdateFlags.OBSTACLE_AVOIDANCE | crowds.CrowdUpdateFlags.OPTIMIZE_VIS,
  queryFilter: DEFAULT_QUERY_FILTER,
  obstacleAvoidance: { ...crowds.DEFAULT_OBSTACLE_AVOIDANCE_PARAMS, velBias: 0.5, adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 1 },
}

export default function ({ mesh, trips }) {
  const { navMesh } = generateSoloNavMesh({ positions: mesh.vertices, indices: mesh.indices }, SETTINGS)
  // Every route is found while warming up.
  const crowd = Object.assign(crowds.create(BODY.radius), { maxIterationsPerUpdate: 1e6 })
  const agents = trips.map(([from, to]) => {
    const id = crowds.addAgent(crowd, navMesh, [...from], BODY)
    const goal = findNearestPoly(createFindNearestPolyResult(), navMesh, to, [1, 1, 1], DEFAULT_QUERY_FILTER)
    crowds.requestMoveTarget(crowd, id, goal.nodeRef, goal.position)
    return crowd.agents[id]
  })
  return {
    tick: () => crowds.update(crowd, navMesh, 1 / 60),
    crowd: () => mean(agents, (agent, index) => apart(agent.position, trips[index][0])),
  }
}
