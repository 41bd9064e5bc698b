//! `sensed.blocked`: a wall or a ledge just ahead, in the direction that the NPC last wanted to move.

use npcc_core::lane::Column;
use npcc_core::model::Input;
use npcc_core::program::{Kind, body};

use super::Output;
use crate::blueprint::Draft;
use crate::columns::{Lanes, mask};
use crate::motion::Motion;
use crate::simd::*;
use crate::tick::Work;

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
    pub fn new(draft: &mut Draft<'_>, motion: &Motion) -> Option<Self> {
        let (wall_ahead, movement) = (draft.model.senses.wall_ahead, &draft.model.movement);
        let blocked = draft.input(Input::Blocked).filter(|_| draft.has_level && wall_ahead > 0.0)?;
        let [wanted, _] = ["wallAhead.x", "wallAhead.z"].map(|name| draft.state.add(name, Kind::Number, 0));
        let reach = wall_ahead.max(movement.radius + MARGIN);
        Some(Self { reach, height: movement.height, want: motion.want, wanted, blocked })
    }

    pub fn probe(&self, work: &mut Work<'_>) {
        let Some(level) = &work.common.level else { return };
        for lane in 0..work.lanes {
            let (x, z) = (work.state.number(self.wanted, lane), work.state.number(self.wanted + 1, lane));
            let speed = (x * x + z * z).sqrt();
            if speed > 0.0 && work.is_awake(lane) {
                let from = work.state.point(body::POS, lane);
                let blocked = level.blocked_ahead(from, [x / speed, z / speed], self.reach, self.height);
                work.scratch.set_word(self.blocked, lane, mask(blocked));
            }
        }
    }

    pub fn note_movement(&self, work: &mut Work<'_>) {
        let (state, scratch, lanes) = (&mut *work.state, &*work.scratch, work.lanes);
        dispatch!(work.common.simd, simd => for v in vectors(simd, lanes) {
            let awake = v.awake(state);
            for axis in 0..2 {
                Output(Some(self.wanted + axis)).blend_numbers(v, state, awake, v.numbers(scratch, self.want + axis) + 0.0);
            }
        });
    }
}
