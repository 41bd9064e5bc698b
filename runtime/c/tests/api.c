/* The C interface from C: misuse gets a status and a message, and what is lent can be read.
 * examples/hosts/check runs this under valgrind, given a build of its behaviours and the same with no cache. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <npcc.h>

#define EXPECT(claim) expect(claim, #claim, __LINE__)
#define OK(call) EXPECT((call) == NPCC_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == NPCC_STATUS_##status && strstr(npcc_last_error(), words))

static void expect(bool holds, const char *claim, int line) {
    if (!holds) {
        fprintf(stderr, "api.c:%d: expected %s\nlast error: %s\n", line, claim, npcc_last_error());
        exit(1);
    }
}

static const NpccVec3 ORIGIN = {0, 0, 0};
static NpccWorld *world;
static NpccType sentry, worker;

static NpccType add_type(const char *build, const char *name, NpccOrigin origin) {
    NpccBehavior *behavior;
    NpccBehaviorInfo info;
    NpccType type;
    OK(npcc_behavior_load(build, name, NULL, &behavior));
    OK(npcc_behavior_info(behavior, &info));
    EXPECT(!strcmp(info.name, name) && info.origin == origin);
    OK(npcc_add_type(world, behavior, &type));
    npcc_behavior_free(behavior);
    return type;
}

static void bad_loads(const char *build) {
    NpccBehavior *behavior = NULL;
    NpccLoadOptions uninitialised = {0};
    FAILS(npcc_behavior_load(build, "nobody", NULL, &behavior), IO, "nobody.npc.json");
    FAILS(npcc_behavior_load(build, "\xff", NULL, &behavior), INVALID_ARGUMENT, "UTF-8");
    FAILS(npcc_behavior_load(NULL, "worker", NULL, &behavior), INVALID_ARGUMENT, "build is null");
    FAILS(npcc_behavior_load(build, "worker", &uninitialised, &behavior), INVALID_ARGUMENT, "npcc_load_options_init");
    FAILS(npcc_behavior_from_ir("{", NULL, &behavior), IR, "");
    EXPECT(behavior == NULL);
    npcc_behavior_free(NULL);
    OK(npcc_world_free(NULL));
}

static void refused_calls_change_nothing(void) {
    NpccEntity npc, gone;
    NpccField logs, leg;
    NpccPose pose;
    NpccSnapshot *snapshot;
    uint64_t before, after;
    float number;
    OK(npcc_spawn(world, worker, ORIGIN, 0, &npc));
    OK(npcc_spawn(world, worker, ORIGIN, 0, &gone));
    OK(npcc_remove(world, gone));
    OK(npcc_fact(world, worker, "logs", &logs));
    OK(npcc_fact(world, sentry, "leg", &leg));
    OK(npcc_hash(world, &before));

    FAILS(npcc_tick(NULL), INVALID_ARGUMENT, "world is null");
    FAILS(npcc_tick_with_rays(world, NULL, NULL), INVALID_ARGUMENT, "cast is null");
    FAILS(npcc_pose(world, npc, NULL), INVALID_ARGUMENT, "out is null");
    FAILS(npcc_take_npc(world, npc, NULL, NULL), INVALID_ARGUMENT, "out is null");
    FAILS(npcc_poses(world, NULL, 1, &pose), INVALID_ARGUMENT, "entities is null");
    FAILS(npcc_pose(world, gone, &pose), STALE_ENTITY, "removed");
    FAILS(npcc_pose(world, 0, &pose), STALE_ENTITY, "");
    FAILS(npcc_remove(world, UINT64_MAX), STALE_ENTITY, "");
    FAILS(npcc_spawn(world, 0, ORIGIN, 0, NULL), UNKNOWN, "no type 0");
    FAILS(npcc_spawn(world, 99, ORIGIN, 0, NULL), UNKNOWN, "no type 99");
    FAILS(npcc_spawn(world, worker, ((NpccVec3){NAN, 0, 0}), 0, NULL), OUT_OF_RANGE, "NaN");
    FAILS(npcc_fact(world, worker, "lgos", &logs), UNKNOWN, "lgos");
    FAILS(npcc_set(world, npc, logs, &(NpccValue){.kind = NPCC_VALUE_KIND_BOOLEAN}), WRONG_TYPE, "logs");
    FAILS(npcc_set(world, npc, logs, &(NpccValue){.kind = 77}), INVALID_ARGUMENT, "77");
    FAILS(npcc_set_number(world, npc, leg, 1), WRONG_TYPE, "");
    EXPECT(npcc_get_number(world, npc, 0, &number) != NPCC_STATUS_OK);
    EXPECT(npcc_get_number(world, npc, UINT64_MAX, &number) != NPCC_STATUS_OK);
    FAILS(npcc_send_stimulus(world, ORIGIN, 1, 5), INVALID_ARGUMENT, "NpccNoiseKind");
    FAILS(npcc_floor_at(world, ORIGIN, &number), LEVEL, "no level");
    FAILS(npcc_push(world, npc, ((NpccVec3){NAN, 0, 0})), OUT_OF_RANGE, "NaN");
    FAILS(npcc_snapshot_from_bytes((const uint8_t *)"nonsense", 8, &snapshot), SNAPSHOT, "");
    NpccEntity both[] = {npc, npc};
    NpccVec3 positions[] = {{1, 0, 1}, {INFINITY, 0, 0}};
    FAILS(npcc_set_positions(world, both, positions, 2), OUT_OF_RANGE, "position 1");

    OK(npcc_hash(world, &after));
    EXPECT(before == after);
}

static void reenter(void *calls, const NpccRay *rays, bool *clear, size_t count) {
    EXPECT(count == 1 && npcc_entity_is_player(rays[0].target));
    FAILS(npcc_remove(world, rays[0].npc), BUSY, "another call");
    FAILS(npcc_world_free(world), BUSY, "another call");
    clear[0] = true;
    ++*(int *)calls;
}

static void a_callback_cannot_reenter(void) {
    NpccEntity npc;
    NpccNpcInfo info;
    const NpccLogEntry *log;
    size_t count;
    int calls = 0;
    OK(npcc_spawn(world, sentry, ORIGIN, 0, &npc));
    OK(npcc_spawn_player(world, ((NpccVec3){0, 0, 5}), 0, NULL));
    OK(npcc_tick_with_rays(world, reenter, &calls));
    OK(npcc_npc_info(world, npc, &info));
    OK(npcc_decision_log(world, npc, &log, &count));
    EXPECT(calls == 1 && info.npc_type == sentry && info.aim_rule == NULL);

    /* The name and the log outlive other calls. */
    OK(npcc_remove(world, npc));
    OK(npcc_tick(world));
    EXPECT(!strcmp(info.move_rule, "chase") && count == 1 && !strcmp(log[0].rule, "chase"));
}

static void each_function_has_its_own_loan(const char *build) {
    NpccBehavior *ogre;
    NpccLosses losses;
    OK(npcc_behavior_load(build, "ogre", NULL, &ogre));
    OK(npcc_reload(world, worker, ogre, &losses));
    OK(npcc_reload_all(world, NULL, NULL, 0, NULL));
    EXPECT(losses.count > 0 && strlen(losses.sentences[0]) > 0);
    npcc_behavior_free(ogre);
}

static void levels_from_tiles_and_meshes(void) {
    NpccLevelOptions options;
    NpccLevel *level;
    NpccRoute route;
    float floor;
    const uint8_t tiles[] = {0, 1, 0, 0, 1, 0, 0, 0, 0};
    OK(npcc_level_options_init(&options));
    options.tiles = tiles;
    options.tile_columns = options.tile_rows = 3;
    OK(npcc_level_new(&options, &level));
    OK(npcc_set_level(world, level));
    npcc_level_free(level);
    OK(npcc_find_route(world, &(NpccBody){0.3f, 1.8f, false}, ((NpccVec3){0.5f, 0, 0.5f}), ((NpccVec3){2.5f, 0, 0.5f}), &route));
    EXPECT(route.found && route.length > 4 && route.waypoints[route.waypoint_count - 1].position.x == 2.5f);
    FAILS(npcc_find_route(world, &(NpccBody){NAN, 1, false}, ORIGIN, ORIGIN, &route), OUT_OF_RANGE, "radius");
    FAILS(npcc_floor_at(world, ((NpccVec3){NAN, 0, 0}), &floor), OUT_OF_RANGE, "finite");
    FAILS(npcc_remove_box(world, 3), LEVEL, "");

    const NpccVec3 vertices[] = {{0, 2, 0}, {9, 2, 0}, {0, 2, 9}};
    uint32_t indices[] = {0, 1, 3};
    options.vertices = vertices;
    options.indices = indices;
    options.vertex_count = options.index_count = 3;
    FAILS(npcc_level_new(&options, &level), INVALID_ARGUMENT, "only one");
    options.tile_rows = 0;
    FAILS(npcc_level_new(&options, &level), LEVEL, "");
    indices[2] = 2;
    OK(npcc_level_new(&options, &level));
    OK(npcc_set_level(world, level));
    npcc_level_free(level);
    OK(npcc_floor_at(world, ((NpccVec3){2, 5, 2}), &floor));
    EXPECT(floor == 2);

    NpccTerrainOptions terrain;
    FAILS(npcc_terrain_options_init(4, &terrain), INVALID_ARGUMENT, "sizeof");
    OK(npcc_terrain_options_init(sizeof terrain, &terrain));
    terrain.axes = "x,x,z";
    FAILS(npcc_level_new_with(&options, &terrain, &level), LEVEL, "axes");
    terrain.axes = "-x,y,z";
    terrain.scale = 0.5f;
    terrain.navmesh = true;
    OK(npcc_level_new_with(&options, &terrain, &level));
    OK(npcc_set_level(world, level));
    npcc_level_free(level);
    OK(npcc_find_route(world, &(NpccBody){0.5f, 1.8f, false}, ((NpccVec3){-2, 1, 1}), ((NpccVec3){-0.1f, 1, 1}), &route));
    EXPECT(route.found && route.waypoints[1].position.x == -0.1f && route.waypoints[1].position.y == 1);

    options.index_count = 0;
    options.file = "missing.map";
    FAILS(npcc_level_new(&options, &level), LEVEL, "missing.map");
}

static void areas_and_doors(void) {
    NpccLevelOptions options;
    NpccTerrainOptions terrain;
    NpccLevel *level;
    NpccEntity gate;
    NpccAreaId id;
    NpccDoor door = {"gate", NULL, {{-1, 0, 4}, {1, 3, 5}}, false};
    const uint32_t glass = NPCC_BLOCKS_MOVEMENT;
    const char *kind;
    bool is_done;
    OK(npcc_level_options_init(&options));
    OK(npcc_terrain_options_init(sizeof terrain, &terrain));
    terrain.doors = &door;
    terrain.box_blocks = &glass;
    terrain.door_count = terrain.box_blocks_count = 1;
    FAILS(npcc_level_new_with(&options, &terrain, &level), INVALID_ARGUMENT, "more box_blocks than boxes");
    terrain.box_blocks_count = 0;
    OK(npcc_level_new_with(&options, &terrain, &level));
    OK(npcc_set_level(world, level));
    npcc_level_free(level);

    OK(npcc_door_named(world, "gate", &gate));
    OK(npcc_set_door(world, gate, true, &is_done));
    FAILS(npcc_door(world, gate, 4, &door), INVALID_ARGUMENT, "door_size is 4, but sizeof(NpccDoor)");
    OK(npcc_door(world, gate, sizeof door, &door));
    EXPECT(is_done && door.open && !strcmp(door.kind, "door"));
    FAILS(npcc_add_box_blocking(world, &door.bounds, 7, NULL), INVALID_ARGUMENT, "NpccBlocks");
    OK(npcc_add_area(world, sizeof(NpccArea), &(NpccArea){"mud", {{-1, 0, -1}, {1, 1, 1}}}, &id));
    OK(npcc_area_at(world, ORIGIN, &kind));
    EXPECT(!strcmp(kind, "mud"));
    OK(npcc_remove_area(world, id));
    OK(npcc_area_at(world, ORIGIN, &kind));
    EXPECT(kind == NULL);
}

static void things_claims_and_messages(const char *build) {
    const char *names[2] = {"woods/tree", "woods/woodcutter"};
    NpccBehavior *behaviors[2];
    NpccType types[2], type;
    NpccEntity ent, woodcutter;
    NpccValue answer;
    NpccArgument amount = {"amount", {0}};
    const NpccClaim *claims;
    const NpccEvent *events;
    size_t count;
    bool is_thing;
    OK(npcc_world_new(0, &world));
    for (int i = 0; i < 2; i++) {
        OK(npcc_behavior_load(build, names[i], NULL, &behaviors[i]));
        OK(npcc_add_type(world, behaviors[i], &types[i]));
    }
    OK(npcc_reload_all(world, types, (const NpccBehavior *const *)behaviors, 2, NULL));
    FAILS(npcc_spawn_player_as(world, types[1], ORIGIN, 0, NULL), WRONG_TYPE, "woodcutter is an NPC");
    OK(npcc_spawn_player_as(world, types[0], ORIGIN, 0, &ent));
    OK(npcc_spawn(world, types[1], ORIGIN, 0, &woodcutter));
    OK(npcc_type_of(world, ent, &type));
    OK(npcc_is_thing(world, type, &is_thing));
    EXPECT(type == types[0] && is_thing);

    OK(npcc_tick(world));
    OK(npcc_answer(world, woodcutter, "tree", &answer));
    OK(npcc_claims(world, sizeof *claims, &claims, &count));
    EXPECT(answer.entity == ent && count == 1 && claims[0].holder == woodcutter && !strcmp(claims[0].name, "work"));
    FAILS(npcc_claims(world, 4, &claims, &count), INVALID_ARGUMENT, "claim_size");

    amount.value.kind = NPCC_VALUE_KIND_BOOLEAN;
    FAILS(npcc_send_message(world, ent, "chop", 0, &amount, 1), WRONG_TYPE, "field amount of message chop");
    FAILS(npcc_send_message(world, ent, "saw", 0, NULL, 0), UNKNOWN, "unknown message saw");
    amount.value.kind = NPCC_VALUE_KIND_NUMBER;
    amount.value.number = 3;
    OK(npcc_send_message(world, ent, "chop", 0, &amount, 1));
    OK(npcc_tick(world));
    OK(npcc_events(world, &events, &count));
    EXPECT(count == 2 && events[0].kind == NPCC_EVENT_KIND_GONE && events[1].kind == NPCC_EVENT_KIND_MESSAGE);
    EXPECT(events[1].target == ent && events[1].argument_count == 2 && !strcmp(events[1].arguments[1].value.name, "axe"));
    for (int i = 0; i < 2; i++) npcc_behavior_free(behaviors[i]);
    OK(npcc_world_free(world));
}

static bool write_bytes(void *context, const uint8_t *bytes, size_t count) {
    size_t *room = context;
    EXPECT(bytes && count > 0 && npcc_tick(world) == NPCC_STATUS_BUSY);
    if (count > *room) return false;
    *room -= count;
    return true;
}

static void recordings(void) {
    size_t room = 20000, count;
    const uint8_t *bytes;
    bool is_recording = true;
    NpccEntity player;
    OK(npcc_world_new(0, &world));
    OK(npcc_spawn_player(world, ORIGIN, 0, &player));
    FAILS(npcc_set_name(world, player, ""), OUT_OF_RANGE, "a name");
    OK(npcc_set_name(world, player, "hero"));
    FAILS(npcc_record_to(world, NULL, NULL), INVALID_ARGUMENT, "write is null");
    FAILS(npcc_record_to_file(world, "."), IO, "cannot use .");
    OK(npcc_record_to(world, write_bytes, &room));
    FAILS(npcc_recent_recording(world, &bytes, &count), RECORDING, "to memory");
    while (is_recording) {
        OK(npcc_tick(world));
        OK(npcc_is_recording(world, &is_recording));
    }
    FAILS(npcc_stop_recording(world), RECORDING, "sink refused");
    OK(npcc_record_recent(world, 1));
    OK(npcc_tick(world));
    OK(npcc_recent_recording(world, &bytes, &count));
    EXPECT(room < 100 && count > 100 && !memcmp(bytes, "NPCCRECD", 8));
    OK(npcc_stop_recording(world));

    /* The sink gets the rest as the world is freed, and still cannot call into it. */
    room = 20000;
    OK(npcc_record_to(world, write_bytes, &room));
    count = room;
    OK(npcc_world_free(world));
    EXPECT(room < count);
}

int main(int argc, char **argv) {
    EXPECT(argc == 3 && !strcmp(npcc_version(), NPCC_VERSION));
    OK(npcc_world_new(0, &world));
    sentry = add_type(argv[1], "sentry", NPCC_ORIGIN_CACHED);
    worker = add_type(argv[2], "worker", NPCC_ORIGIN_COMPILED);
    bad_loads(argv[1]);
    refused_calls_change_nothing();
    a_callback_cannot_reenter();
    each_function_has_its_own_loan(argv[1]);
    levels_from_tiles_and_meshes();
    areas_and_doors();
    OK(npcc_world_free(world));
    things_claims_and_messages(argv[1]);
    recordings();
    puts("the C interface passes");
    return 0;
}
