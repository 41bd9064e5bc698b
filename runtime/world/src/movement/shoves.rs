//! Shoves from the host. Few NPCs have one at a time, so they are a list and cost the rest nothing.

use npcc_core::lane::Cells;
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::program::body;
use serde::{Deserialize, Serialize};

use crate::storage::columns::Lanes;
use crate::values::MAX_COORDINATE;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Shove {
    /// The x and z, in metres a second.
    vel: [f32; 2],
    /// For a body that the host moves, what was added to its velocity after the last tick.
    lent: [f32; 2],
}

impl Shove {
    pub fn plus(self, [x, z]: [f32; 2]) -> Self {
        Self { vel: [self.vel[0] + x, self.vel[1] + z].map(|part| part.clamp(-MAX_COORDINATE, MAX_COORDINATE)), ..self }
    }

    pub fn is_sound(&self) -> bool {
        self.vel.iter().chain(&self.lent).all(|part| part.abs() <= MAX_COORDINATE)
    }

    pub fn is_spent(&self) -> bool {
        self.vel == [0.0; 2] && self.lent == [0.0; 2]
    }

    /// How far it carries a body on this tick.
    pub fn step(&self) -> [f32; 2] {
        self.vel.map(|part| part / TICKS_PER_SECOND)
    }

    /// Keeps only what a wall has left of it.
    pub fn deflect(&mut self, along_walls: impl FnOnce([f32; 2]) -> [f32; 2]) {
        self.vel = along_walls(self.vel);
    }

    pub fn fade(&mut self, drag: f32) {
        let speed = (self.vel[0] * self.vel[0] + self.vel[1] * self.vel[1]).sqrt();
        let left = speed - drag / TICKS_PER_SECOND;
        self.vel = if left > 0.0 { self.vel.map(|part| part * (left / speed)) } else { [0.0; 2] };
    }

    /// Shows it in the velocity of a body that the host moves, until [`Shove::take_back`].
    pub fn lend(&mut self, state: &mut [Cells], lane: usize) {
        self.lent = self.vel;
        add_velocity(state, lane, self.lent);
    }

    /// Leaves the body its own velocity to accelerate from.
    pub fn take_back(&mut self, state: &mut [Cells], lane: usize) {
        add_velocity(state, lane, std::mem::take(&mut self.lent).map(|part| -part));
    }
}

fn add_velocity(state: &mut [Cells], lane: usize, more: [f32; 2]) {
    for (column, part) in [body::VEL_X, body::VEL_Z].into_iter().zip(more) {
        state.set_number(column, lane, state.number(column, lane) + part);
    }
}
