// A dtCrowd on open ground: one polygon, so that it spends nothing on paths, and the cheapest of the
// four qualities of avoidance that Recast's demo offers.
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

extern "C" Bridge* bridge_new(const Trip* trips, int count, float radius, float speed) {
    auto bridge = std::make_unique<Bridge>();
    dtCrowd& crowd = bridge->crowd;
    bridge->count = count;
    if (!lay_ground(bridge->mesh) || !crowd.init(count, radius, &bridge->mesh)) return nullptr;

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
    const dtPolyRef ground = bridge->mesh.getPolyRefBase(bridge->mesh.getTileAt(0, 0, 0));
    for (int index = 0; index < count; index++) {
        const Trip& trip = trips[index];
        const float from[] = {trip.from[0], 0, trip.from[1]}, to[] = {trip.to[0], 0, trip.to[1]};
        if (crowd.addAgent(from, &agent) != index || crowd.getAgent(index)->state != DT_CROWDAGENT_STATE_WALKING ||
            !crowd.requestMoveTarget(index, ground, to)) {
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
