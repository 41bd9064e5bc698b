// The game's own physics, of which npcc knows nothing: round pillars on flat ground.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <npcc.h>

struct Pillar {
    float x, z, radius;
};

struct Physics {
    std::vector<Pillar> pillars;

    // Moves a body for one tick, sliding it round whatever it runs into.
    NpccVec3 move(NpccVec3 from, NpccVec3 velocity, float radius) const {
        NpccVec3 to{from.x + velocity.x / 60, 0, from.z + velocity.z / 60};
        for (const Pillar &pillar : pillars) {
            float dx = to.x - pillar.x, dz = to.z - pillar.z;
            float distance = std::hypot(dx, dz), least = pillar.radius + radius;
            if (distance < least) to = {pillar.x + dx * least / distance, 0, pillar.z + dz * least / distance};
        }
        return to;
    }

    // Whether no pillar stands between two points, which may be the same.
    bool is_clear(NpccVec3 from, NpccVec3 to) const {
        float dx = to.x - from.x, dz = to.z - from.z, squared = std::max(dx * dx + dz * dz, 1e-6f);
        return std::none_of(pillars.begin(), pillars.end(), [&](const Pillar &pillar) {
            float along = std::clamp(((pillar.x - from.x) * dx + (pillar.z - from.z) * dz) / squared, 0.f, 1.f);
            return std::hypot(from.x + along * dx - pillar.x, from.z + along * dz - pillar.z) < pillar.radius;
        });
    }
};
