//! A batch of NPCs as a feature sees it during a tick.

use npcc_core::lane::{Cells, Column};
use npcc_core::program::body;

use super::columns::{Lanes, mask};
use super::effects::Effects;
use super::population::flags;
use super::prefetch::Prefetch;
use super::simd::{LaneSet, SimdLevel};

/// The columns that one thread may write. Whatever a feature reads of the wider world comes in a context of its own.
pub(crate) struct Batch<'a> {
    pub simd: SimdLevel,
    pub tick: u64,
    /// The index of the type.
    pub ty: usize,
    pub first_row: usize,
    /// The lanes in use. Those that are not awake must keep their state and emit nothing.
    pub lanes: usize,
    /// The lanes that are awake. A pass may leave out the vectors that have none.
    pub awake: LaneSet,
    pub state: &'a mut [Cells],
    /// Starts with leftovers from another batch.
    pub scratch: &'a mut [Cells],
    /// In a staggered type, the scratch column that masks the lanes that think on this tick.
    pub think: Option<Column>,
    pub effects: &'a mut Effects,
    pub prefetch: Prefetch<'a>,
}

impl Batch<'_> {
    pub fn is_awake(&self, lane: usize) -> bool {
        self.state.word(body::FLAGS, lane) & flags::AWAKE != 0
    }

    pub fn any_awake(&self) -> bool {
        self.awake.len() > 0
    }

    /// Gives a lane of a staggered type an extra think on this tick.
    pub fn wake(&mut self, lane: usize) {
        if let Some(think) = self.think {
            self.scratch.set_word(think, lane, mask(true));
        }
    }
}
