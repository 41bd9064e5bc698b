//! Column storage for one batch, and typed access to it.

use bytemuck::{Pod, Zeroable};
use npcc_core::lane::{Cells, Column, STRIDE};
use npcc_core::model::Point;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned(Cells);

/// Columns that each start on a cache line, in one allocation.
#[derive(Default)]
pub(crate) struct Columns(Vec<Aligned>);

impl Columns {
    pub fn zeroed(count: usize) -> Self {
        Self(vec![Aligned::zeroed(); count])
    }

    pub fn grow_to(&mut self, count: usize) {
        if self.0.len() < count {
            self.0.resize(count, Aligned::zeroed());
        }
    }
}

impl Clone for Columns {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl std::ops::Deref for Columns {
    type Target = [Cells];

    #[inline(always)]
    fn deref(&self) -> &[Cells] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Columns {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Cells] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// The word that stands for a boolean.
#[inline(always)]
pub(crate) fn mask(on: bool) -> u32 {
    if on { u32::MAX } else { 0 }
}

/// Reads and writes single lanes and whole columns. `simd` does the same a vector at a time.
pub(crate) trait Lanes: AsRef<[Cells]> + AsMut<[Cells]> {
    #[inline(always)]
    fn words(&self, column: Column) -> &Cells {
        &self.as_ref()[column as usize]
    }

    #[inline(always)]
    fn words_mut(&mut self, column: Column) -> &mut Cells {
        &mut self.as_mut()[column as usize]
    }

    #[inline(always)]
    fn numbers(&self, column: Column) -> &[f32; STRIDE] {
        bytemuck::cast_ref(self.words(column))
    }

    #[inline(always)]
    fn word(&self, column: Column, lane: usize) -> u32 {
        self.words(column)[lane]
    }

    #[inline(always)]
    fn set_word(&mut self, column: Column, lane: usize, word: u32) {
        self.words_mut(column)[lane] = word;
    }

    #[inline(always)]
    fn number(&self, column: Column, lane: usize) -> f32 {
        f32::from_bits(self.word(column, lane))
    }

    #[inline(always)]
    fn set_number(&mut self, column: Column, lane: usize, number: f32) {
        self.set_word(column, lane, number.to_bits());
    }

    #[inline(always)]
    fn point(&self, first: Column, lane: usize) -> Point {
        [self.number(first, lane), self.number(first + 1, lane), self.number(first + 2, lane)]
    }

    #[inline(always)]
    fn set_point(&mut self, first: Column, lane: usize, point: Point) {
        for (column, value) in (first..).zip(point) {
            self.set_number(column, lane, value);
        }
    }

    /// Sets the first `lanes` of a column.
    #[inline(always)]
    fn fill_column(&mut self, column: Column, lanes: usize, word: u32) {
        self.words_mut(column)[..lanes].fill(word);
    }

    /// Copies the first `lanes` of a point's columns from another set of columns.
    #[inline(always)]
    fn copy_points(&mut self, first: Column, lanes: usize, source: &[Cells], source_first: Column) {
        for axis in 0..3 {
            self.words_mut(first + axis)[..lanes].copy_from_slice(&source.words(source_first + axis)[..lanes]);
        }
    }
}

impl Lanes for [Cells] {}
