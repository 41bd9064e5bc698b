//! The rectangle of level floor round each NPC, in which a step needs no look at the level.

use npcc_core::lane::{Cells, Column};
use npcc_core::program::Kind;
use npcc_nav::{Slide, Walkable};

use super::Change;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// As a rectangle's least x, this leaves nothing inside it.
const EMPTY: f32 = f32::MAX;

#[derive(Clone, Copy)]
pub(super) struct FreeFloor {
    /// Four columns: the least x and z, and the greatest.
    bounds: Column,
    /// The y of a body in it.
    height: Column,
    /// The level's number for the ground that it is on.
    region: Column,
}

impl FreeFloor {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        let columns = [("min.x", EMPTY), ("min.z", 0.0), ("max.x", 0.0), ("max.z", 0.0), ("y", 0.0)];
        let [bounds, .., height] =
            columns.map(|(name, default)| layout.state.add(format!("floor.{name}"), Kind::Number, default.to_bits()));
        Self { bounds, height, region: layout.state.add("floor.region", Kind::Word, 0) }
    }

    /// The lanes whose step, between two pairs of x and z, stays inside.
    #[inline(always)]
    pub fn holds<S: Simd>(self, v: Vector<S>, state: &[Cells], step: [[S::f32s; 2]; 2], y: S::f32s) -> S::mask32s {
        let mut inside = y.simd_eq(v.numbers(state, self.height));
        for axis in 0..2 {
            let (min, max) = (v.numbers(state, self.bounds + axis), v.numbers(state, self.bounds + axis + 2));
            for end in step {
                inside &= end[axis as usize].simd_ge(min) & end[axis as usize].simd_le(max);
            }
        }
        inside
    }

    pub fn remember(self, state: &mut [Cells], lane: usize, slide: &Slide) {
        (self.bounds..).zip(slide.free).for_each(|(column, edge)| state.set_number(column, lane, edge));
        state.set_number(self.height, lane, slide.position[1]);
        state.set_word(self.region, lane, slide.region);
    }

    /// Spares the level a search for where a lane stands.
    pub fn advise(self, state: &[Cells], lane: usize, walkable: &mut Walkable<'_>) {
        walkable.expect_in(state.word(self.region, lane));
    }

    pub fn forget(self, state: &mut [Cells], lane: usize) {
        state.set_number(self.bounds, lane, EMPTY);
    }

    /// Forgets the rectangles that an edit of the level may have reached.
    pub fn forget_changed(self, state: &mut [Cells], lanes: usize, changes: &[Change], radius: f32) {
        for change in changes.iter().filter(|change| !change.is_light) {
            for lane in 0..lanes {
                if change.meets([0, 1, 2, 3].map(|edge| state.number(self.bounds + edge, lane)), radius) {
                    self.forget(state, lane);
                }
            }
        }
    }
}
