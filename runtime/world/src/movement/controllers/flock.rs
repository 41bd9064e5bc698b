//! Flocking after Reynolds: each bird adds separation, alignment, cohesion and its goal to its heading.
//!
//! Each pull is at most about 1 long before its weight, so a weight says how it compares with the
//! bird's own wish to go straight on.

use npcc_core::lane::Cells;
use npcc_core::model;
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};

use super::{approach_speed, seeking};
use crate::movement::flat::{Flat, MAX_SETTING, TINY};
use crate::movement::modes::has_mode;
use crate::movement::motion::Motion;
use crate::movement::neighbours::{Bodies, Bulk, Found, NeighbourIndex, Shown};
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::Population;
use crate::storage::simd::*;
use crate::storage::threads::Crew;

/// Pulls that cancel to less than this leave a bird on its heading.
const BALANCED: f32 = 1e-4;

pub(crate) struct Flock {
    settings: model::Flock,
    bulk: Bulk,
    motion: Motion,
}

impl Bodies for Flock {
    fn bulk(&self) -> Bulk {
        self.bulk
    }

    /// Birds look only at each other's headings.
    #[inline(always)]
    fn show<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> Shown<S::u32s> {
        let none = v.splat_word(0);
        [v.words(state, body::HEADING_X), v.words(state, body::HEADING_Z), none, none, none, none]
    }

    #[inline(always)]
    fn will_ask<S: Simd>(&self, v: Vector<S>, _: &[Cells]) -> S::mask32s {
        S::mask32s::splat(v.simd, true)
    }
}

impl Flock {
    pub fn new(layout: &LayoutBuilder<'_>, motion: &Motion, mut settings: model::Flock) -> Self {
        for weight in [&mut settings.separation, &mut settings.alignment, &mut settings.cohesion, &mut settings.goal] {
            *weight = weight.clamp(-MAX_SETTING, MAX_SETTING);
        }
        for metres in [&mut settings.neighbours.radius, &mut settings.neighbours.separation_radius] {
            *metres = metres.min(MAX_SETTING);
        }
        Self { settings, bulk: Bulk::among_its_own(layout), motion: *motion }
    }

    pub fn find_neighbours(
        &self,
        ty: usize,
        population: &Population,
        index: &mut NeighbourIndex,
        simd: SimdLevel,
        crew: Crew,
    ) {
        index.clear();
        index.add_type(ty, population, self, simd);
        index.shortlist(self.settings.neighbours.max as usize, self.settings.neighbours.radius, simd, crew);
    }

    pub fn steer(&self, batch: &mut Batch<'_>, neighbours: &NeighbourIndex) {
        dispatch!(batch.simd, simd => {
            let mut driving = LaneSet::default();
            for v in batch.awake.vectors(simd) {
                driving.mark(v, seeking(v, batch) | v.awake(batch.state) & has_mode(v, batch.scratch, Mode::Drive));
            }
            let lists = neighbours.lists(batch, driving, false);
            for v in driving.vectors(simd) {
                self.steer_vector(v, batch, &lists.of(v), driving.mask(v));
            }
        });
    }

    #[inline(always)]
    fn steer_vector<S: Simd>(&self, v: Vector<S>, batch: &mut Batch<'_>, found: &Found<'_, S>, driving: S::mask32s) {
        let seeking = seeking(v, batch);
        let heading = Flat::read(v, batch.state, body::HEADING_X, body::HEADING_Z);
        let mut pull = heading + self.pull_of_neighbours(v, batch, found);
        let mut speed = v.numbers(batch.scratch, intent::SPEED).min(self.motion.top_speed);
        if seeking.any_true() {
            let to_goal = Flat::to_target(v, batch);
            let distance = to_goal.length();
            pull = (pull + to_goal * (v.splat(self.settings.goal) / (distance + TINY))).or(seeking, pull);
            speed = seeking.select(approach_speed(v, speed, distance, self.settings.arrive, &self.motion), speed);
        }
        let strength = pull.length();
        let want = (pull * (speed / strength)).or(strength.simd_gt(BALANCED), heading * speed);
        want.write(v, batch.scratch, self.motion.want, driving);
    }

    #[inline(always)]
    fn pull_of_neighbours<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, found: &Found<'_, S>) -> Flat<S> {
        let (settings, near) = (&self.settings, self.settings.neighbours);
        let (mut crowding, mut headings, mut offsets) = (Flat::zero(v), Flat::zero(v), Flat::zero(v));
        let mut count = v.splat(0.0);
        for rank in 0..found.ranks {
            let other = found.neighbour(v, batch, rank);
            let too_near = other.present & other.distance.simd_lt(near.separation_radius);
            let pressure = v.splat(1.0) / other.distance - 1.0 / near.separation_radius;
            crowding = (crowding + other.offset * pressure).or(too_near, crowding);
            let heading = Flat { x: other.shown[0].bitcast(), z: other.shown[1].bitcast() };
            headings = (headings + heading).or(other.present, headings);
            offsets = (offsets + other.offset).or(other.present, offsets);
            count = other.present.select(count + 1.0, count);
        }
        let each = v.splat(1.0) / count.max(1.0);
        headings * (each * settings.alignment) + offsets * (each * (settings.cohesion / near.radius.max(TINY)))
            - crowding * v.splat(settings.separation)
    }
}
