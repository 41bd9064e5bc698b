//! Writing what a sense finds to the kernel's inputs, of which a type has only those that it reads.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{Input, Point};

use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// A column that the type may have no use for, in which case writing it does nothing.
#[derive(Clone, Copy)]
pub(super) struct Output(pub Option<Column>);

impl Output {
    pub fn of(layout: &LayoutBuilder<'_>, input: Input) -> Self {
        Self(layout.input(input))
    }

    pub fn is_used(self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    pub fn set_word(self, columns: &mut [Cells], lane: usize, word: u32) {
        if let Some(column) = self.0 {
            columns.set_word(column, lane, word);
        }
    }

    #[inline(always)]
    pub fn set_number(self, columns: &mut [Cells], lane: usize, number: f32) {
        self.set_word(columns, lane, number.to_bits());
    }

    #[inline(always)]
    pub fn set_point(self, columns: &mut [Cells], lane: usize, point: Point) {
        if let Some(column) = self.0 {
            columns.set_point(column, lane, point);
        }
    }

    /// Writes the lanes of `mask` and keeps the rest.
    #[inline(always)]
    pub fn blend_words<S: Simd>(self, v: Vector<S>, columns: &mut [Cells], mask: S::mask32s, words: S::u32s) {
        if let Some(column) = self.0 {
            v.blend_words(columns, column, mask, words);
        }
    }

    #[inline(always)]
    pub fn blend_numbers<S: Simd>(self, v: Vector<S>, columns: &mut [Cells], mask: S::mask32s, numbers: S::f32s) {
        self.blend_words(v, columns, mask, numbers.bitcast());
    }

    #[inline(always)]
    pub fn blend_points<S: Simd>(self, v: Vector<S>, columns: &mut [Cells], mask: S::mask32s, points: [S::f32s; 3]) {
        if let Some(first) = self.0 {
            v.blend_points(columns, first, mask, points);
        }
    }
}
