/* A logging camp, with sentries, workers and an intruder. The Rust and C# hosts play the same ten seconds.
 *
 * With LINKED defined it runs the object from `npcc build --emit object`, as a console or iOS game would. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <npcc.h>
#ifdef LINKED
#include <behaviors.h>
#endif

static void check(NpccStatus status) {
    if (status != NPCC_STATUS_OK) {
        fprintf(stderr, "error: %s\n", npcc_last_error());
        exit(1);
    }
}

static void set_level(NpccWorld *world) {
    NpccBox wall = {{-6, 0, 4}, {6, 3, 5}};
    NpccLevelOptions options;
    check(npcc_level_options_init(&options));
    options.min_x = options.min_z = -30;
    options.max_x = options.max_z = 30;
    options.boxes = &wall;
    options.box_count = 1;

    NpccLevel *level;
    check(npcc_level_new(&options, &level));
    check(npcc_set_level(world, level));
    npcc_level_free(level);
}

static NpccType add_type(NpccWorld *world, const char *build, const char *name) {
    NpccLoadOptions options;
    check(npcc_load_options_init(&options));
#ifdef LINKED
    options.linked = &npcc_behaviors;
#endif
    NpccBehavior *behavior;
    NpccType type;
    check(npcc_behavior_load(build, name, &options, &behavior));
    check(npcc_add_type(world, behavior, &type));
    npcc_behavior_free(behavior);
    return type;
}

static void print_origin(NpccWorld *world, NpccType type) {
    static const char *const origins[] = {"linked", "cached", "compiled", "interpreted: "};
    NpccBehaviorInfo info;
    check(npcc_type_info(world, type, &info));
    printf("code: %s%s\n", origins[info.origin], info.reason);
}

static void populate(NpccWorld *world, NpccType sentry, NpccType worker) {
    NpccField beat, tree;
    NpccEntity npc;
    check(npcc_prop(world, sentry, "beat", &beat));
    check(npcc_prop(world, worker, "tree", &tree));
    for (float x = -9; x <= 9; x += 6) {
        NpccVec3 route[] = {{x, 0, 12}, {x, 0, -4}};
        check(npcc_spawn(world, sentry, (NpccVec3){x, 0, 0}, 0, &npc));
        check(npcc_set(world, npc, beat, &(NpccValue){.kind = NPCC_VALUE_KIND_ROUTE, .route = route, .route_count = 2}));
    }
    for (float x = -20; x < 20; x++) {
        check(npcc_spawn(world, worker, (NpccVec3){x, 0, -2}, 0, &npc));
        check(npcc_set(world, npc, tree, &(NpccValue){.kind = NPCC_VALUE_KIND_POINT, .point = {x, 0, 8}}));
    }
}

/* Runs one tick, and returns how many attacks struck. */
static int tick(NpccWorld *world) {
    const NpccEvent *events;
    size_t count;
    int attacks = 0;
    check(npcc_tick(world));
    check(npcc_events(world, &events, &count));
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == NPCC_EVENT_KIND_ATTACK) attacks++;
        if (events[i].kind == NPCC_EVENT_KIND_ACTION_START) check(npcc_finish_action(world, events[i].token, true));
    }
    return attacks;
}

/* A renderer would read positions in the same way, every frame. */
static void report(NpccWorld *world, NpccType worker, int attacks) {
    NpccField logs;
    const NpccBatch *batches;
    size_t count;
    int felled = 0, beyond_wall = 0;
    check(npcc_fact(world, worker, "logs", &logs));
    check(npcc_batches(world, worker, &batches, &count));
    for (size_t i = 0; i < count; i++) {
        const float *numbers;
        check(npcc_batch_numbers(world, worker, i, logs, &numbers));
        for (size_t lane = 0; lane < batches[i].lanes; lane++) {
            if (!batches[i].entities[lane]) continue;
            felled += (int)numbers[lane];
            beyond_wall += batches[i].z[lane] > 5;
        }
    }

    NpccWorldInfo info;
    uint64_t hash;
    check(npcc_world_info(world, &info));
    check(npcc_hash(world, &hash));
    printf("ticks: %" PRIu64 ", attacks: %d, logs: %d, beyond the wall: %d\n", info.next_tick, attacks, felled, beyond_wall);
    printf("hash: %016" PRIx64 "\n", hash);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s BUILD\n", argv[0]);
        return 2;
    }
    NpccWorld *world;
    check(npcc_world_new(7, &world));
    set_level(world);
    NpccType sentry = add_type(world, argv[1], "sentry");
    NpccType worker = add_type(world, argv[1], "worker");
    print_origin(world, sentry);
    populate(world, sentry, worker);
    NpccEntity player;
    check(npcc_spawn_player(world, (NpccVec3){-20, 0, 14}, 0, &player));

    NpccFixedStep *step;
    int attacks = 0;
    check(npcc_fixed_step_new(8, &step));
    for (int frame = 0; frame < 500; frame++) {
        check(npcc_set_position(world, player, (NpccVec3){(float)frame / 16 - 20, 0, 14}));
        if (frame == 100) {
            check(npcc_add_box(world, &(NpccBox){{6, 0, 4}, {12, 3, 5}}, NULL));
            check(npcc_send_stimulus(world, (NpccVec3){0, 0, -8}, 20, NPCC_NOISE_KIND_ALARM));
        }
        NpccFrame owed;
        check(npcc_fixed_step_advance(step, 0.02, &owed));
        for (uint32_t i = 0; i < owed.ticks; i++) attacks += tick(world);
    }

    report(world, worker, attacks);
    npcc_fixed_step_free(step);
    npcc_world_free(world);
    return 0;
}
