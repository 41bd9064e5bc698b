// A dtCrowd with the cheapest of the four qualities of avoidance that Recast's demo offers. Open ground is one
// polygon, and every corridor is found beforehand, so it spends nothing on paths.
#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>

#include <memory>

struct Trip {
    float from[2], to[2];
};

struct Bridge {
    dtNavMesh mesh;
    dtCrowd crowd;
    int count;
};

static bool lay_ground(dtNavMesh& mesh) {
    const unsigned short side = 1000, border = 0xffff, flags = 1;
    const unsigned short corners[] = {0, 1, 0, 0, 1, side, side, 1, side, side, 1, 0};
    const unsigned short polygon[] = {0, 1, 2, 3, border, border, border, border};
    const unsigned char area = 0;
    dtNavMeshCreateParams params = {};
    params.verts = corners;
    params.vertCount = 4;
    params.polys = polygon;
    params.polyFlags = &flags;
    params.polyAreas = &area;
    params.polyCount = 1;
    params.nvp = 4;
    params.bmin[0] = params.bmin[2] = -side / 2;
    params.bmax[0] = params.bmax[2] = side / 2;
    params.bmin[1] = -1;
    params.bmax[1] = 1;
    params.walkableHeight = 2;
    params.walkableClimb = 0.5f;
    params.cs = params.ch = 1;
    unsigned char* data;
    int size;
    return dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

// The crowd's own queue serves a few requests a tick, and would keep most of a large crowd waiting.
static bool set_out(dtCrowd& crowd, int index, const float* to) {
    dtCrowdAgent& agent = *crowd.getEditableAgent(index);
    const dtNavMeshQuery& query = *crowd.getNavMeshQuery();
    dtPolyRef goal = 0, corridor[255];
    int length = 0;
    query.findNearestPoly(to, crowd.getQueryHalfExtents(), crowd.getFilter(0), &goal, nullptr);
    query.findPath(agent.corridor.getFirstPoly(), goal, agent.npos, to, crowd.getFilter(0), corridor, &length, 255);
    if (length == 0 || corridor[length - 1] != goal || !crowd.requestMoveTarget(index, goal, to)) return false;
    agent.corridor.setCorridor(to, corridor, length);
    agent.targetState = DT_CROWDAGENT_TARGET_VALID;
    return agent.state == DT_CROWDAGENT_STATE_WALKING;
}

extern "C" Bridge* bridge_new(const Trip* trips, int count, float radius, float speed, dtNavMesh* level) {
    auto bridge = std::make_unique<Bridge>();
    dtCrowd& crowd = bridge->crowd;
    bridge->count = count;
    if ((!level && !lay_ground(bridge->mesh)) || !crowd.init(count, radius, level ? level : &bridge->mesh)) return nullptr;

    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5f;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd.setObstacleAvoidanceParams(0, &avoidance);

    dtCrowdAgentParams agent = {};
    agent.radius = radius;
    agent.height = 1.8f;
    agent.maxAcceleration = 8;
    agent.maxSpeed = speed;
    agent.collisionQueryRange = radius * 12;
    agent.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
    if (level) agent.updateFlags |= DT_CROWD_OPTIMIZE_VIS;
    agent.pathOptimizationRange = radius * 30;
    for (int index = 0; index < count; index++) {
        const Trip& trip = trips[index];
        const float from[] = {trip.from[0], 0, trip.from[1]}, to[] = {trip.to[0], 0, trip.to[1]};
        if (crowd.addAgent(from, &agent) != index || !set_out(crowd, index, to)) {
            return nullptr;
        }
    }
    return bridge.release();
}

extern "C" void bridge_update(Bridge* bridge, float seconds) {
    bridge->crowd.update(seconds, nullptr);
}

extern "C" void bridge_places(Bridge* bridge, float (*places)[2]) {
    for (int index = 0; index < bridge->count; index++) {
        places[index][0] = bridge->crowd.getAgent(index)->npos[0];
        places[index][1] = bridge->crowd.getAgent(index)->npos[2];
    }
}

extern "C" void bridge_free(Bridge* bridge) {
    delete bridge;
}
