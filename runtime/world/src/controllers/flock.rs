//! Flocking after Reynolds: each bird adds separation, alignment, cohesion and its goal to its heading.
//!
//! Each pull is at most about 1 long before its weight, so a weight says how it compares with the
//! bird's own wish to go straight on.

use npcc_core::lane::Column;
use npcc_core::model;
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};

use super::neighbours::{Neighbourhood, SHOWN};
use super::{Flat, GREATEST_SETTING, TINY, approach_speed, seeking};
use crate::blueprint::Draft;
use crate::motion::{Motion, has_mode};
use crate::simd::*;
use crate::tick::Work;

/// Pulls that cancel to less than this leave a bird on its heading.
const BALANCED: f32 = 1e-4;

pub(super) struct Flock {
    settings: model::Flock,
    pub neighbourhood: Neighbourhood,
    motion: Motion,
}

impl Flock {
    /// Birds look only at each other's headings.
    pub const SHOWS: [Column; SHOWN] =
        [body::HEADING_X, body::HEADING_Z, body::HEADING_Z, body::HEADING_Z, body::HEADING_Z];

    pub fn new(draft: &Draft<'_>, motion: &Motion, mut settings: model::Flock) -> Self {
        for weight in [&mut settings.separation, &mut settings.alignment, &mut settings.cohesion, &mut settings.goal] {
            *weight = weight.clamp(-GREATEST_SETTING, GREATEST_SETTING);
        }
        Self { settings, neighbourhood: Neighbourhood::new(draft, settings.neighbours), motion: *motion }
    }

    pub fn steer(&self, work: &mut Work<'_>) {
        dispatch!(work.common.simd, simd => for v in vectors(simd, work.lanes) {
            self.steer_vector(v, work);
        });
    }

    #[inline(always)]
    fn steer_vector<S: Simd>(&self, v: Vector<S>, work: &mut Work<'_>) {
        let seeking = seeking(v, work);
        let driving = seeking | v.awake(work.state) & has_mode(v, work.scratch, Mode::Drive);
        if !driving.any_true() {
            return;
        }
        let heading = Flat::read(v, work.state, body::HEADING_X, body::HEADING_Z);
        let mut pull = heading + self.pull_of_neighbours(v, work, driving);
        let mut speed = v.numbers(work.scratch, intent::SPEED).min(self.motion.top_speed);
        if seeking.any_true() {
            let to_goal = Flat::to_target(v, work);
            let distance = to_goal.length();
            pull = (pull + to_goal * (v.splat(self.settings.goal) / (distance + TINY))).or(seeking, pull);
            speed = seeking.select(approach_speed(v, speed, distance, self.settings.arrive, &self.motion), speed);
        }
        let strength = pull.length();
        let want = (pull * (speed / strength)).or(strength.simd_gt(BALANCED), heading * speed);
        want.write(v, work.scratch, self.motion.want, driving);
    }

    #[inline(always)]
    fn pull_of_neighbours<S: Simd>(&self, v: Vector<S>, work: &Work<'_>, driving: mask32x8<S>) -> Flat<S> {
        let (settings, near) = (&self.settings, &self.neighbourhood);
        let found = near.find(v, work, driving);
        let (mut crowding, mut headings, mut offsets) = (Flat::zero(v), Flat::zero(v), Flat::zero(v));
        let mut count = v.splat(0.0);
        for rank in 0..found.ranks {
            let other = found.neighbour(v, work, rank);
            let too_near = other.present & other.distance.simd_lt(near.separation_radius);
            let pressure = v.splat(1.0) / other.distance - 1.0 / near.separation_radius;
            crowding = (crowding + other.offset * pressure).or(too_near, crowding);
            headings = (headings + Flat { x: other.shown[0], z: other.shown[1] }).or(other.present, headings);
            offsets = (offsets + other.offset).or(other.present, offsets);
            count = other.present.select(count + 1.0, count);
        }
        let each = v.splat(1.0) / count.max(1.0);
        headings * (each * settings.alignment) + offsets * (each * (settings.cohesion / near.nearness.radius.max(TINY)))
            - crowding * v.splat(settings.separation)
    }
}
