//! `sensed.blocked`: a wall or a ledge just ahead, in the direction that the NPC last wanted to move.

use npcc_core::lane::Column;
use npcc_core::model::Input;
use npcc_core::program::{Kind, body};
use npcc_nav::Level;

use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// A body stops its radius from a wall, so a probe reaches at least this much farther.
const MARGIN: f32 = 0.05;

pub(super) struct WallProbe {
    reach: f32,
    height: f32,
    /// The wanted velocity's x and z: this tick's in scratch, and the last one's in state.
    want: Column,
    wanted: Column,
    blocked: Column,
}

impl WallProbe {
    pub fn new(layout: &mut LayoutBuilder<'_>, want: Column) -> Option<Self> {
        let (wall_ahead, movement) = (layout.model.senses.wall_ahead, &layout.model.movement);
        let blocked = layout.input(Input::Blocked).filter(|_| layout.has_level && wall_ahead > 0.0)?;
        let [wanted, _] = ["wallAhead.x", "wallAhead.z"].map(|name| layout.state.add(name, Kind::Number, 0));
        let reach = wall_ahead.max(movement.radius + MARGIN);
        Some(Self { reach, height: movement.height, want, wanted, blocked })
    }

    pub fn probe(&self, batch: &mut Batch<'_>, level: &Level) {
        for lane in 0..batch.lanes {
            let (x, z) = (batch.state.number(self.wanted, lane), batch.state.number(self.wanted + 1, lane));
            let speed = (x * x + z * z).sqrt();
            if speed > 0.0 && batch.is_awake(lane) {
                let from = batch.state.point(body::POS, lane);
                let blocked = level.blocked_ahead(from, [x / speed, z / speed], self.reach, self.height);
                batch.scratch.set_word(self.blocked, lane, mask(blocked));
            }
        }
    }

    pub fn note_movement(&self, batch: &mut Batch<'_>) {
        let (state, scratch) = (&mut *batch.state, &*batch.scratch);
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let awake = v.awake(state);
            // Adding zero turns -0 into 0.
            for axis in 0..2 {
                v.blend_numbers(state, self.wanted + axis, awake, v.numbers(scratch, self.want + axis) + 0.0);
            }
        });
    }
}
