// One Recast navmesh for a whole mesh, by the stages and with the tuning that Recast's own demo uses.
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <vector>

struct Settings {
    float radius, height, step, slope, voxel[2];
};

struct Navmesh {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
};

template <class T> static std::unique_ptr<T, void (*)(T*)> owned(T* pointer, void (*release)(T*)) {
    return {pointer, release};
}

extern "C" Navmesh* navmesh_new(const float* vertices, int vertex_count, const int* triangles, int count,
                                const Settings* settings) {
    const float side = settings->voxel[0], rise = settings->voxel[1], slack = 0.001f;
    const int radius = std::ceil(settings->radius / side - slack), height = std::ceil(settings->height / rise - slack);
    const int step = std::floor(settings->step / rise + slack), corners = 6;
    float low[3], high[3];
    int columns, rows;
    rcCalcBounds(vertices, vertex_count, low, high);
    rcCalcGridSize(low, high, side, &columns, &rows);

    rcContext context(false);
    auto solid = owned(rcAllocHeightfield(), rcFreeHeightField);
    std::vector<unsigned char> areas(count);
    rcMarkWalkableTriangles(&context, settings->slope, vertices, vertex_count, triangles, count, areas.data());
    if (!rcCreateHeightfield(&context, *solid, columns, rows, low, high, side, rise) ||
        !rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas.data(), count, *solid, step)) {
        return nullptr;
    }
    rcFilterLowHangingWalkableObstacles(&context, step, *solid);
    rcFilterLedgeSpans(&context, height, step, *solid);
    rcFilterWalkableLowHeightSpans(&context, height, *solid);

    auto open = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!rcBuildCompactHeightfield(&context, height, step, *solid, *open) ||
        !rcErodeWalkableArea(&context, radius, *open) || !rcBuildDistanceField(&context, *open) ||
        !rcBuildRegions(&context, *open, 0, 8 * 8, 20 * 20) ||
        !rcBuildContours(&context, *open, 1.3f, int(12 / side), *contours) ||
        !rcBuildPolyMesh(&context, *contours, corners, *polygons) ||
        !rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * side, rise, *detail)) {
        return nullptr;
    }
    std::fill_n(polygons->flags, polygons->npolys, 1);

    dtNavMeshCreateParams params = {};
    params.verts = polygons->verts;
    params.vertCount = polygons->nverts;
    params.polys = polygons->polys;
    params.polyAreas = polygons->areas;
    params.polyFlags = polygons->flags;
    params.polyCount = polygons->npolys;
    params.nvp = corners;
    params.detailMeshes = detail->meshes;
    params.detailVerts = detail->verts;
    params.detailVertsCount = detail->nverts;
    params.detailTris = detail->tris;
    params.detailTriCount = detail->ntris;
    params.walkableHeight = settings->height;
    params.walkableRadius = settings->radius;
    params.walkableClimb = settings->step;
    rcVcopy(params.bmin, polygons->bmin);
    rcVcopy(params.bmax, polygons->bmax);
    params.cs = side;
    params.ch = rise;
    params.buildBvTree = true;
    auto navmesh = std::make_unique<Navmesh>();
    unsigned char* data;
    int size;
    const bool is_built = dtCreateNavMeshData(&params, &data, &size) &&
                          dtStatusSucceed(navmesh->mesh.init(data, size, DT_TILE_FREE_DATA)) &&
                          dtStatusSucceed(navmesh->query.init(&navmesh->mesh, 32768));
    return is_built ? navmesh.release() : nullptr;
}

extern "C" void navmesh_random_point(Navmesh* navmesh, unsigned seed, float* point) {
    // Detour's source of numbers takes no argument.
    static std::mt19937 random;
    random.seed(seed);
    dtPolyRef polygon;
    navmesh->query.findRandomPoint(&navmesh->filter, [] { return (random() >> 8) / 16777216.0f; }, &polygon, point);
}

// Returns 0 unless the route goes all the way.
extern "C" int navmesh_route(Navmesh* navmesh, const float (*ends)[3], float* corners, int most) {
    const float reach[] = {0.5f, 1, 0.5f};
    const int most_polygons = 8192;
    dtPolyRef first = 0, last = 0, polygons[most_polygons];
    int length = 0, count = 0;
    navmesh->query.findNearestPoly(ends[0], reach, &navmesh->filter, &first, nullptr);
    navmesh->query.findNearestPoly(ends[1], reach, &navmesh->filter, &last, nullptr);
    navmesh->query.findPath(first, last, ends[0], ends[1], &navmesh->filter, polygons, &length, most_polygons);
    if (length == 0 || polygons[length - 1] != last) return 0;
    navmesh->query.findStraightPath(ends[0], ends[1], polygons, length, corners, nullptr, nullptr, &count, most);
    return count;
}

extern "C" dtNavMesh* navmesh_mesh(Navmesh* navmesh) {
    return &navmesh->mesh;
}

extern "C" void navmesh_free(Navmesh* navmesh) {
    delete navmesh;
}
