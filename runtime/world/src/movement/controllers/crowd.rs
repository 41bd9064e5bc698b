//! A crowd's walk toward its goal, before it minds anyone: that is left to `avoidance`.

use npcc_core::program::intent;

use super::{approach_speed, seeking};
use crate::movement::flat::{Flat, TINY};
use crate::movement::motion::Motion;
use crate::storage::batch::Batch;
use crate::storage::simd::*;

pub(super) struct Crowd {
    pub motion: Motion,
    pub arrive: f32,
}

impl Crowd {
    pub fn steer(&self, batch: &mut Batch<'_>) {
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let pace = v.numbers(batch.scratch, intent::SPEED).min(self.motion.top_speed);
            let to_aim = Flat::to_target(v, batch);
            let distance = to_aim.length();
            let remaining = (distance + self.motion.beyond(v, batch.scratch)).min(f32::MAX);
            let speed = approach_speed(v, pace, remaining, self.arrive, &self.motion);
            let seeking = seeking(v, batch);
            (to_aim * (speed / (distance + TINY))).write(v, batch.scratch, self.motion.want, seeking);
        });
    }
}
