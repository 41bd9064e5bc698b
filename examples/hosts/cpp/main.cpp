// A play session in a game that owns collision, rays and jobs, checking at each step that npcc kept its word.
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "game.h"

namespace {

constexpr int WORKERS = 200;

struct Cast {
    NpccType worker, ogre;
    NpccEntity sentry, boss, player;
};

NpccField fact(Game &game, NpccType type, const char *name) {
    NpccField field;
    check(npcc_fact(game.world(), type, name, &field));
    return field;
}

void set_prop(Game &game, NpccType type, NpccEntity npc, const char *name, const NpccValue &value) {
    NpccField field;
    check(npcc_prop(game.world(), type, name, &field));
    check(npcc_set(game.world(), npc, field, &value));
}

std::string rule(Game &game, NpccEntity npc) {
    NpccNpcInfo info;
    check(npcc_npc_info(game.world(), npc, &info));
    return info.move_rule;
}

int logs_felled(Game &game, NpccType worker) {
    const NpccBatch *batches;
    size_t count;
    float total = 0;
    check(npcc_batches(game.world(), worker, &batches, &count));
    for (size_t i = 0; i < count; i++) {
        const float *logs;
        check(npcc_batch_numbers(game.world(), worker, i, fact(game, worker, "logs"), &logs));
        for (size_t lane = 0; lane < batches[i].lanes; lane++) total += batches[i].entities[lane] ? logs[lane] : 0;
    }
    return static_cast<int>(total);
}

bool mentions(NpccLosses losses, const char *name) {
    auto has_name = [&](const char *sentence) { return std::strstr(sentence, name) != nullptr; };
    return std::any_of(losses.sentences, losses.sentences + losses.count, has_name);
}

Cast populate(Game &game, const char *build) {
    Cast cast{};
    NpccType sentry = game.add_type(load(build, "sentry"));
    cast.worker = game.add_type(load(build, "worker"));
    cast.ogre = game.add_type(load(build, "ogre"));
    for (float x : {-60.f, -30.f, 30.f, 0.f}) {
        NpccVec3 beat[] = {{x, 0, 22}, {x, 0, 20}};
        NpccValue route{};
        route.kind = NPCC_VALUE_KIND_ROUTE;
        route.route = beat;
        route.route_count = 2;
        cast.sentry = game.spawn(sentry, beat[1]);
        set_prop(game, sentry, cast.sentry, "beat", route);
    }
    for (int i = 0; i < WORKERS; i++) {
        float x = static_cast<float>(i - WORKERS / 2);
        NpccValue tree{};
        tree.kind = NPCC_VALUE_KIND_POINT;
        tree.point = {x, 0, static_cast<float>(3 + i % 5)};
        set_prop(game, cast.worker, game.spawn(cast.worker, {x, 0, 0}), "tree", tree);
    }
    cast.boss = game.spawn(cast.ogre, {0, 0, -30});
    check(npcc_spawn_player(game.world(), {0, 0, 30}, 0, &cast.player));
    check(npcc_set_name(game.world(), cast.boss, "boss"));
    check(npcc_set_name(game.world(), cast.player, "player"));
    game.physics.pillars = {{0, 26, 1}, {-50.2f, 2, 0.2f}};
    return cast;
}

void sneak_past_a_sentry(Game &game, const Cast &cast) {
    game.run(120);
    expect(game.rays_blocked > 0 && rule(game, cast.sentry) == "patrol", "the game's pillar hides the player");
    check(npcc_set_position(game.world(), cast.player, {3, 0, 29}));
    check(npcc_set_yaw(game.world(), cast.sentry, 0));
    for (int tick = 0; tick < 300 && game.attacks == 0; tick++) {
        game.run(1);
        NpccPose pose;
        check(npcc_pose(game.world(), cast.sentry, &pose));
        expect(game.physics.is_clear(pose.position, pose.position), "the sentry is never inside a pillar");
    }
    expect(game.attacks > 0, "the sentry catches a player in the open");
    std::printf("rays: %d cast, %d blocked\n", game.rays_cast, game.rays_blocked);
}

void fight_the_boss(Game &game, const Cast &cast) {
    check(npcc_set_position(game.world(), cast.player, {0, 0, -28}));
    NpccField hp = fact(game, cast.ogre, "hp");
    float left = 100;
    for (; left > 0 && rule(game, cast.boss).rfind("wary", 0) == 0; game.run(5)) {
        check(npcc_set_number(game.world(), cast.boss, hp, left -= 10));
    }
    expect(left == 50 && rule(game, cast.boss) == "furious: swing", "the boss turns furious at half its hp");
    std::printf("boss: \"%s\" at %g hp\n", rule(game, cast.boss).c_str(), left);
}

void wait_for_jobs(Game &game, size_t least) {
    for (int tick = 0; tick < 600 && game.jobs.size() < least; tick++) game.run(1);
    expect(game.jobs.size() >= least, "workers keep asking to chop");
}

void remove_workers_mid_chop(Game &game) {
    wait_for_jobs(game, 30);
    auto job = game.jobs.begin();
    for (int i = 0; i < 20; i++) check(npcc_remove(game.world(), (job++)->second.npc));
    game.run(2);
    expect(game.cancelled == 20, "each removed worker's action is cancelled, once");
}

void hot_reload(Game &game, const Cast &cast, const char *edited_build) {
    int before = logs_felled(game, cast.worker);
    NpccLosses losses;
    check(npcc_reload(game.world(), cast.worker, load(edited_build, "worker").get(), &losses));
    expect(mentions(losses, "blunt"), "the reload reports the fact that is gone");
    expect(before > 0 && logs_felled(game, cast.worker) == before, "workers keep their logs");
    game.run(1);
    wait_for_jobs(game, 1);
    expect(game.jobs.rbegin()->second.power > 2, "workers chop as the edit says");
    std::printf("reload: %s\n", losses.sentences[0]);
}

void play(const char *build, const char *edited_build, const char *recording) {
    Game game;
    Cast cast = populate(game, build);
    if (recording) check(npcc_record_to_file(game.world(), recording));
    sneak_past_a_sentry(game, cast);
    wait_for_jobs(game, 30);
    Snapshot save = game.save();
    int saved_logs = logs_felled(game, cast.worker);

    fight_the_boss(game, cast);
    remove_workers_mid_chop(game);
    hot_reload(game, cast, edited_build);

    expect(mentions(game.restore(save), "blunt"), "a save from before the edit reports the same fact");
    NpccWorldInfo info;
    check(npcc_world_info(game.world(), &info));
    expect(info.npcs == WORKERS + 5 && logs_felled(game, cast.worker) == saved_logs, "the removed workers are back");
    expect(rule(game, cast.boss).rfind("wary", 0) == 0, "the boss is wary again");
    game.run(480);
    expect(logs_felled(game, cast.worker) >= saved_logs + WORKERS, "every worker goes back to work");
    std::printf("jobs: %d finished, %d cancelled\n", game.finished, game.cancelled);
    check(npcc_stop_recording(game.world()));
    if (recording) {
        for (uint64_t hash : game.hashes) std::printf("hash %016" PRIx64 "\n", hash);
    }
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) {
        std::fprintf(stderr, "usage: %s BUILD EDITED_BUILD [RECORDING]\n", argv[0]);
        return 2;
    }
    try {
        play(argv[1], argv[2], argv[3]);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
