//! Columns, eight lanes at a time.
//!
//! Functions generic over `S: Simd` are compiled once for each instruction set and picked at run
//! time by `dispatch!`, which only works if they are `#[inline(always)]`. To give the same bits on
//! all of them, use no `mul_add` or approximation, and no `min` or `max` on NaN or on zeros of
//! different signs. Lanes that are not awake hold leftovers, so mask every write to state.

pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{Level as SimdLevel, f32x8, i32x8, mask32x8, u32x8};
use npcc_core::lane::{BATCH, Cells, Column};
use npcc_core::program::body;

use crate::columns::Lanes;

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
            Some(avx2) => $crate::simd::dispatch!(@with avx2, $simd => $body),
            None => {
                let sse2 = $crate::simd::SimdLevel::baseline().as_sse2().expect("x86-64 always has SSE2");
                $crate::simd::dispatch!(@with sse2, $simd => $body)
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

    #[inline(always)]
    pub fn set_mask(self, columns: &mut [Cells], column: Column, mask: mask32x8<S>) {
        self.set_words(columns, column, mask.select(self.splat_word(u32::MAX), self.splat_word(0)));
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
