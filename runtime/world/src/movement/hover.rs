//! Flyers. One moves as a walker with a very tall step does: it is set down on the floor for its move, and lifted
//! after.

use npcc_core::lane::{Cells, Column};
use npcc_core::program::{Kind, body};

use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::flags;
use crate::values::MAX_COORDINATE;

#[derive(Clone, Copy)]
pub(crate) struct Hover {
    height: f32,
    /// In a level, the height of the floor that it was last lifted from. Subtracting would not give that back exactly.
    floor: Option<Column>,
}

impl Hover {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let movement = &layout.model.movement;
        (movement.fly > 0.0 && !movement.is_fixed).then(|| Self {
            height: movement.fly.min(MAX_COORDINATE),
            floor: layout.has_level.then(|| layout.state.add("fly.floor", Kind::Number, f32::MAX.to_bits())),
        })
    }

    pub fn set_down(self, batch: &mut Batch<'_>) {
        for_each_flyer(batch, |state, lane| self.set_down_one(state, lane));
    }

    pub fn lift(self, batch: &mut Batch<'_>) {
        for_each_flyer(batch, |state, lane| self.lift_one(state, lane));
    }

    /// One that has been put somewhere new is left there, and finds the floor as any body in the air does.
    pub fn set_down_one(self, state: &mut [Cells], lane: usize) {
        let floor = self.floor.map(|column| state.number(column, lane));
        if let Some(floor) = floor.filter(|floor| floor + self.height == state.number(body::POS + 1, lane)) {
            state.set_number(body::POS + 1, lane, floor);
        }
    }

    pub fn lift_one(self, state: &mut [Cells], lane: usize) {
        let floor = if self.floor.is_some() { state.number(body::POS + 1, lane) } else { 0.0 };
        self.floor.inspect(|&column| state.set_number(column, lane, floor));
        state.set_number(body::POS + 1, lane, floor + self.height);
    }
}

/// The host keeps the height of those that it moves.
fn for_each_flyer(batch: &mut Batch<'_>, mut visit: impl FnMut(&mut [Cells], usize)) {
    for lane in 0..batch.lanes {
        if batch.state.word(body::FLAGS, lane) & (flags::AWAKE | flags::HOST_MOVED) == flags::AWAKE {
            visit(batch.state, lane);
        }
    }
}
