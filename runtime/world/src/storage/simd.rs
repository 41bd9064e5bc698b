//! Columns, eight lanes at a time.
//!
//! Functions generic over `S: Simd` are compiled once for each instruction set and picked at run
//! time by `dispatch!`, which only works if they are `#[inline(always)]`. To give the same bits on
//! all of them, use no `mul_add` or approximation, and no `min` or `max` on NaN or on zeros of
//! different signs. Lanes that are not awake hold leftovers, so mask every write to state.

use std::sync::atomic::{Ordering, compiler_fence};

pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{Level as SimdLevel, f32x8, i32x8, mask32x8, u8x32, u32x8};
use npcc_core::lane::{BATCH, Cells, Column};
use npcc_core::program::body;

use crate::storage::columns::Lanes;

/// Runs `$body` with `$simd` bound to the best instruction set that `$level` allows. On x86-64 that is
/// AVX2 or else SSE2: the sets in between and above would double the code for little gain, and these
/// two can be compared on any recent machine.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {
        match $level.as_avx2() {
            Some(avx2) => $crate::storage::simd::dispatch!(@with avx2, $simd => $body),
            None => {
                let sse2 = $crate::storage::simd::SimdLevel::baseline().as_sse2().expect("x86-64 always has SSE2");
                $crate::storage::simd::dispatch!(@with sse2, $simd => $body)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

pub(crate) const WIDE: usize = 8;

/// Eight lanes of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S> {
    pub simd: S,
    pub first_lane: usize,
}

/// The vectors that cover the first `lanes` of a batch.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(simd: S, lanes: usize) -> impl Iterator<Item = Vector<S>> {
    (0..lanes.min(BATCH).div_ceil(WIDE)).map(move |index| Vector { simd, first_lane: index * WIDE })
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(self, number: f32) -> f32x8<S> {
        f32x8::splat(self.simd, number)
    }

    #[inline(always)]
    pub fn splat_word(self, word: u32) -> u32x8<S> {
        u32x8::splat(self.simd, word)
    }

    #[inline(always)]
    pub fn words(self, columns: &[Cells], column: Column) -> u32x8<S> {
        u32x8::from_slice(self.simd, &columns.words(column)[self.first_lane..][..WIDE])
    }

    #[inline(always)]
    pub fn set_words(self, columns: &mut [Cells], column: Column, words: u32x8<S>) {
        // Without this, a select between new and old words becomes a masked store, which is very slow on AMD.
        compiler_fence(Ordering::SeqCst);
        words.store_slice(&mut columns.words_mut(column)[self.first_lane..][..WIDE]);
    }

    #[inline(always)]
    pub fn numbers(self, columns: &[Cells], column: Column) -> f32x8<S> {
        self.words(columns, column).bitcast()
    }

    #[inline(always)]
    pub fn set_numbers(self, columns: &mut [Cells], column: Column, numbers: f32x8<S>) {
        self.set_words(columns, column, numbers.bitcast());
    }

    /// Writes the lanes of `mask`, in a column that seldom changes: a line that stays clean is never written back.
    #[inline(always)]
    pub fn change_words(self, columns: &mut [Cells], column: Column, mask: mask32x8<S>, words: u32x8<S>) {
        let old = self.words(columns, column);
        if (mask & words.simd_ne(old)).any_true() {
            self.set_words(columns, column, mask.select(words, old));
        }
    }

    /// The lanes in which a column has any of `bits` set.
    #[inline(always)]
    pub fn any_of(self, columns: &[Cells], column: Column, bits: u32) -> mask32x8<S> {
        (self.words(columns, column) & bits).simd_ne(0)
    }

    #[inline(always)]
    pub fn awake(self, state: &[Cells]) -> mask32x8<S> {
        self.words(state, body::FLAGS).bitcast::<i32x8<S>>().simd_lt(0)
    }

    /// The batch's lanes that are set in `mask`, for work too rare or irregular for vectors.
    #[inline(always)]
    pub fn lanes(self, mask: mask32x8<S>) -> impl Iterator<Item = usize> {
        let (mut bits, first_lane) = (mask.to_bitmask(), self.first_lane);
        std::iter::from_fn(move || {
            let bit = bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            (bit < WIDE).then_some(first_lane + bit)
        })
    }
}

/// Lanes that a quick pass over a batch picked for a closer look. Marking them takes no branch, so a rare
/// lane does not stall the pass.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneSet([u8; BATCH / WIDE]);

impl LaneSet {
    #[inline(always)]
    pub fn mark<S: Simd>(&mut self, v: Vector<S>, mask: mask32x8<S>) {
        self.0[v.first_lane / WIDE] |= mask.to_bitmask() as u8;
    }

    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let words: [u64; BATCH / 64] = bytemuck::cast(self.0);
        let (mut index, mut bits) = (0, u64::from_le(words[0]));
        std::iter::from_fn(move || {
            while bits == 0 {
                index += 1;
                bits = u64::from_le(*words.get(index)?);
            }
            let bit = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(index * 64 + bit)
        })
    }

    /// The vectors with any lane marked, each with a bit for each such lane.
    #[inline(always)]
    pub fn vectors<S: Simd>(self, simd: S) -> impl Iterator<Item = (Vector<S>, u8)> {
        let mut marked = u8x32::from_slice(simd, &self.0).simd_ne(0).to_bitmask();
        std::iter::from_fn(move || {
            let index = marked.trailing_zeros() as usize;
            marked &= marked.wrapping_sub(1);
            Some((Vector { simd, first_lane: index * WIDE }, *self.0.get(index)?))
        })
    }
}
