//! A setting of a sense, which is either fixed for the type or worked out for each NPC.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Tunable;

use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::storage::spatial::greater;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Fixed(f32),
    /// A state column, which the senses' kernel fills at the start of each tick.
    Own(Column),
}

impl Setting {
    pub fn new(layout: &LayoutBuilder<'_>, tunable: Tunable) -> Self {
        match tunable {
            Tunable::Fixed(number) => Self::Fixed(number),
            Tunable::Varying(index) => {
                Self::Own(layout.program.senses.as_ref().expect("a setting varies").first + index as Column)
            }
        }
    }

    #[inline(always)]
    pub fn fixed(self) -> Option<f32> {
        if let Self::Fixed(number) = self { Some(number) } else { None }
    }

    #[inline(always)]
    pub fn of(self, state: &[Cells], lane: usize) -> f32 {
        match self {
            Self::Fixed(number) => number,
            Self::Own(column) => state.number(column, lane),
        }
    }

    #[inline(always)]
    pub fn in_lanes<S: Simd>(self, v: Vector<S>, state: &[Cells]) -> S::f32s {
        match self {
            Self::Fixed(number) => v.splat(number),
            Self::Own(column) => v.numbers(state, column),
        }
    }

    /// Its greatest value in the first `lanes` of a batch.
    #[inline(always)]
    pub fn most(self, state: &[Cells], lanes: usize) -> f32 {
        match self {
            Self::Fixed(number) => number,
            Self::Own(column) => state.numbers(column)[..lanes].iter().copied().fold(0.0, greater),
        }
    }
}
