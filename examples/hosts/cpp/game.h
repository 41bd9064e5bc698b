// What a game with its own physics and job system keeps around an npcc world.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <npcc.h>

#include "physics.h"

inline void check(NpccStatus status) {
    if (status != NPCC_STATUS_OK) throw std::runtime_error(npcc_last_error());
}

inline void expect(bool holds, const char *claim) {
    if (!holds) throw std::runtime_error(std::string("expected that ") + claim);
}

template <typename T, auto Free>
struct Deleter {
    void operator()(T *object) const { Free(object); }
};
template <typename T, auto Free>
using Owned = std::unique_ptr<T, Deleter<T, Free>>;

using Behavior = Owned<NpccBehavior, npcc_behavior_free>;
using Snapshot = Owned<NpccSnapshot, npcc_snapshot_free>;

inline Behavior load(const char *build, const char *name) {
    NpccBehavior *behavior;
    check(npcc_behavior_load(build, name, nullptr, &behavior));
    return Behavior(behavior);
}

class Game {
public:
    // A tree being chopped, for as long as the game says it takes.
    struct Job {
        NpccEntity npc;
        float wood_left, power;
    };

    Physics physics;
    std::map<NpccToken, Job> jobs;
    // One for each tick that has run, to hold a replay to.
    std::vector<uint64_t> hashes;
    int finished = 0, cancelled = 0, attacks = 0, rays_cast = 0, rays_blocked = 0;

    Game() {
        NpccWorld *world;
        check(npcc_world_new(1, &world));
        world_.reset(world);
    }

    NpccWorld *world() const { return world_.get(); }

    NpccType add_type(const Behavior &behavior) {
        NpccType type;
        check(npcc_add_type(world(), behavior.get(), &type));
        return type;
    }

    NpccEntity spawn(NpccType type, NpccVec3 position) {
        NpccEntity npc;
        check(npcc_spawn(world(), type, position, 0, &npc));
        check(npcc_set_host_moved(world(), npc, true));
        return npc;
    }

    void run(int ticks) {
        for (int tick = 0; tick < ticks; tick++) {
            work();
            check(npcc_tick_with_rays(world(), cast_rays, this));
            check(npcc_hash(world(), &hashes.emplace_back()));
            handle_events();
            move_bodies();
        }
    }

    Snapshot save() {
        NpccSnapshot *snapshot;
        check(npcc_snapshot(world(), nullptr, 0, &snapshot));
        return Snapshot(snapshot);
    }

    // Returns what the save had that the behaviours no longer do.
    NpccLosses restore(const Snapshot &snapshot) {
        NpccRestored restored;
        check(npcc_restore(world(), snapshot.get(), &restored));
        for (size_t i = 0; i < restored.voided_count; i++) jobs.erase(restored.voided[i].token);
        expect(jobs.empty(), "a restore voids every job");
        for (size_t i = 0; i < restored.open_count; i++) jobs[restored.open[i].token] = {restored.open[i].npc, TRUNK, 2};
        return restored.losses;
    }

private:
    static constexpr float TRUNK = 120, BODY_RADIUS = 0.35f;

    Owned<NpccWorld, npcc_world_free> world_;

    static void cast_rays(void *context, const NpccRay *rays, bool *clear, size_t count) noexcept {
        Game &game = *static_cast<Game *>(context);
        for (size_t i = 0; i < count; i++) {
            clear[i] = game.physics.is_clear(rays[i].from, rays[i].to);
            game.rays_cast++;
            game.rays_blocked += !clear[i];
        }
    }

    void work() {
        for (auto job = jobs.begin(); job != jobs.end();) {
            bool present;
            check(npcc_contains(world(), job->second.npc, &present));
            if (present && (job->second.wood_left -= job->second.power) <= 0) {
                check(npcc_finish_action(world(), job->first, true));
                finished++;
                job = jobs.erase(job);
            } else {
                ++job;
            }
        }
    }

    void handle_events() {
        const NpccEvent *events;
        size_t count;
        check(npcc_events(world(), &events, &count));
        for (const NpccEvent *event = events; event != events + count; event++) {
            if (event->kind == NPCC_EVENT_KIND_ACTION_START) {
                Job job{event->by, TRUNK, event->arguments[0].value.number};
                expect(jobs.emplace(event->token, job).second, "no two open actions share a token");
            } else if (event->kind == NPCC_EVENT_KIND_ACTION_CANCEL) {
                expect(jobs.erase(event->token) == 1, "only an open action is cancelled");
                cancelled++;
            } else if (event->kind == NPCC_EVENT_KIND_ATTACK) {
                attacks++;
            }
        }
    }

    // After a tick, a velocity is the one that the NPC wants. Physics says how far it gets.
    void move_bodies() {
        const NpccEntity *npcs;
        size_t count;
        check(npcc_npcs(world(), &npcs, &count));
        std::vector<NpccPose> poses(count);
        std::vector<NpccVec3> positions;
        check(npcc_poses(world(), npcs, count, poses.data()));
        for (const NpccPose &pose : poses) positions.push_back(physics.move(pose.position, pose.velocity, BODY_RADIUS));
        check(npcc_set_positions(world(), npcs, positions.data(), count));
    }
};
