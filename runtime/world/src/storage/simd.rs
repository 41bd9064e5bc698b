//! Columns, a vector at a time: 4, 8 or 16 lanes, as the processor allows.
//!
//! Functions generic over `S: Simd` are compiled once for each instruction set and picked at run
//! time by `dispatch!`, which only works if they are `#[inline(always)]`. To give the same bits on
//! all of them, use no `mul_add` or approximation, and no `min` or `max` on NaN or on zeros of
//! different signs, and never let one lane's result depend on which others share its vector. Lanes that
//! are not awake hold leftovers, so mask every write to state.

use std::sync::atomic::{Ordering, compiler_fence};

pub(crate) use fearless_simd::Level as SimdLevel;
pub(crate) use fearless_simd::prelude::*;
use npcc_core::lane::{BATCH, Cells, Column};
use npcc_core::program::body;

use crate::storage::columns::Lanes;

/// Runs `$body` with `$simd` bound to the best instruction set that `$level` allows. On x86-64 there is one
/// for each width of vector, since the sets in between would add code for little gain.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {
        match $level {
            $crate::storage::simd::SimdLevel::Avx512(avx512) => $crate::storage::simd::dispatch!(@with avx512, $simd => $body),
            $crate::storage::simd::SimdLevel::Avx2(avx2) => $crate::storage::simd::dispatch!(@with avx2, $simd => $body),
            _ => {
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

/// The most lanes that a vector has on any processor.
pub(crate) const WIDEST: usize = 16;
/// The words of a [`Row`].
pub(crate) const ROW: usize = 8;
/// What is known of one NPC, kept together so that reading it at random takes one cache line.
pub(crate) type Row = [u32; ROW];
/// Adding this to a small number leaves the nearest whole one in the low bits, which is quicker than a saturating cast.
pub(crate) const WHOLE: f32 = (1 << 23) as f32;

#[inline(always)]
pub(crate) const fn width<S: Simd>() -> usize {
    S::u32s::LEN
}

/// The best instruction set of this processor whose vectors have at most so many lanes, or else the least.
pub(crate) fn level_with_at_most(lanes: usize) -> SimdLevel {
    match lanes {
        WIDEST.. => SimdLevel::new(),
        #[cfg(target_arch = "x86_64")]
        8.. => SimdLevel::new().as_avx2().map_or(SimdLevel::baseline(), SimdLevel::Avx2),
        _ => SimdLevel::baseline(),
    }
}

/// The vector at the start of a slice.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, slice: &[V::Element]) -> V {
    V::from_slice(simd, &slice[..V::LEN])
}

#[inline(always)]
pub(crate) fn store<S: Simd, V: SimdBase<S>>(vector: V, slice: &mut [V::Element]) {
    vector.store_slice(&mut slice[..V::LEN]);
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S) -> S::i32s {
    load(simd, &const { [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] })
}

/// How many lanes of a mask are set.
#[inline(always)]
pub(crate) fn count<S: Simd>(mask: impl SimdMask<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// The indexes within a vector of the lanes that are set in `mask`.
#[inline(always)]
pub(crate) fn set_lanes<S: Simd>(mask: S::mask32s) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask();
    std::iter::from_fn(move || {
        let bit = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (bit < width::<S>()).then_some(bit)
    })
}

/// Each lane or the bound, whichever is less. In WebAssembly, `min` takes many instructions to mind NaN and signed
/// zeros.
#[inline(always)]
pub(crate) fn at_most<S: Simd>(lanes: S::f32s, bound: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") { bound.simd_lt(lanes).select(bound, lanes) } else { lanes.min(bound) }
}

/// As [`at_most`], for whichever is greater.
#[inline(always)]
pub(crate) fn at_least<S: Simd>(lanes: S::f32s, bound: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") { lanes.simd_lt(bound).select(bound, lanes) } else { lanes.max(bound) }
}

/// Transposes a row for each lane into a vector for each word, by three perfect shuffles.
#[inline(always)]
pub(crate) fn to_columns<S: Simd>(simd: S, row_of: impl Fn(usize) -> Row) -> [S::u32s; ROW] {
    let (mut rows, mut vectors) = ([[0; ROW]; WIDEST], [S::u32s::splat(simd, 0); ROW]);
    for (lane, row) in rows[..width::<S>()].iter_mut().enumerate() {
        *row = row_of(lane);
    }
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = load(simd, &rows.as_flattened()[index * width::<S>()..]);
    }
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..ROW / 2 {
            (vectors[pair], vectors[pair + ROW / 2]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
        }
    }
    vectors
}

/// The reverse of [`to_columns`]: writes a row for each lane, at the start of `rows`.
#[inline(always)]
pub(crate) fn to_rows<S: Simd>(mut vectors: [S::u32s; ROW], rows: &mut [Row]) {
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..ROW / 2 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + ROW / 2]);
        }
    }
    let words = rows[..width::<S>()].as_flattened_mut();
    for (index, vector) in vectors.into_iter().enumerate() {
        store(vector, &mut words[index * width::<S>()..]);
    }
}

/// One vector's lanes of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S> {
    pub simd: S,
    pub first_lane: usize,
}

/// The vectors that cover the first `lanes` of a batch.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(simd: S, lanes: usize) -> impl Iterator<Item = Vector<S>> {
    (0..lanes.min(BATCH).div_ceil(width::<S>())).map(move |index| Vector { simd, first_lane: index * width::<S>() })
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(self, number: f32) -> S::f32s {
        S::f32s::splat(self.simd, number)
    }

    #[inline(always)]
    pub fn splat_word(self, word: u32) -> S::u32s {
        S::u32s::splat(self.simd, word)
    }

    #[inline(always)]
    pub fn words(self, columns: &[Cells], column: Column) -> S::u32s {
        load(self.simd, &columns.words(column)[self.first_lane..])
    }

    #[inline(always)]
    pub fn set_words(self, columns: &mut [Cells], column: Column, words: S::u32s) {
        // Without this, a select between new and old words becomes a masked store, which is very slow on AMD.
        compiler_fence(Ordering::SeqCst);
        store(words, &mut columns.words_mut(column)[self.first_lane..]);
    }

    #[inline(always)]
    pub fn numbers(self, columns: &[Cells], column: Column) -> S::f32s {
        self.words(columns, column).bitcast()
    }

    #[inline(always)]
    pub fn set_numbers(self, columns: &mut [Cells], column: Column, numbers: S::f32s) {
        self.set_words(columns, column, numbers.bitcast());
    }

    /// The x, y and z in three columns from `first`.
    #[inline(always)]
    pub fn points(self, columns: &[Cells], first: Column) -> [S::f32s; 3] {
        [self.numbers(columns, first), self.numbers(columns, first + 1), self.numbers(columns, first + 2)]
    }

    /// Writes the lanes of `mask` and keeps the rest.
    #[inline(always)]
    pub fn blend_words(self, columns: &mut [Cells], column: Column, mask: S::mask32s, words: S::u32s) {
        self.set_words(columns, column, mask.select(words, self.words(columns, column)));
    }

    #[inline(always)]
    pub fn blend_numbers(self, columns: &mut [Cells], column: Column, mask: S::mask32s, numbers: S::f32s) {
        self.blend_words(columns, column, mask, numbers.bitcast());
    }

    #[inline(always)]
    pub fn blend_points(self, columns: &mut [Cells], first: Column, mask: S::mask32s, points: [S::f32s; 3]) {
        for (column, numbers) in (first..).zip(points) {
            self.blend_numbers(columns, column, mask, numbers);
        }
    }

    /// Writes the lanes of `mask`, in a column that seldom changes: a line that stays clean is never written back.
    #[inline(always)]
    pub fn change_words(self, columns: &mut [Cells], column: Column, mask: S::mask32s, words: S::u32s) {
        let old = self.words(columns, column);
        if (mask & words.simd_ne(old)).any_true() {
            self.set_words(columns, column, mask.select(words, old));
        }
    }

    /// The lanes in which a column has any of `bits` set.
    #[inline(always)]
    pub fn any_of(self, columns: &[Cells], column: Column, bits: u32) -> S::mask32s {
        (self.words(columns, column) & bits).simd_ne(0)
    }

    /// `AWAKE` is the sign bit of the flags, so one comparison tests it.
    #[inline(always)]
    pub fn awake(self, state: &[Cells]) -> S::mask32s {
        self.words(state, body::FLAGS).bitcast::<S::i32s>().simd_lt(0)
    }

    /// The batch's lanes that are set in `mask`, for work too rare or irregular for vectors.
    #[inline(always)]
    pub fn lanes(self, mask: S::mask32s) -> impl Iterator<Item = usize> {
        set_lanes::<S>(mask).map(move |at| self.first_lane + at)
    }
}

/// Lanes that a quick pass over a batch picked for a closer look. Marking them takes no branch, so a rare
/// lane does not stall the pass.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneSet([u64; BATCH / 64]);

impl LaneSet {
    /// The set of a batch's first `lanes` lanes.
    pub fn first(lanes: usize) -> Self {
        Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(lanes.saturating_sub(64 * word) as u32)))
    }

    #[inline(always)]
    pub fn mark<S: Simd>(&mut self, v: Vector<S>, mask: S::mask32s) {
        self.0[v.first_lane / 64] |= mask.to_bitmask() << (v.first_lane % 64);
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The marked lanes of one vector.
    #[inline(always)]
    pub fn mask<S: Simd>(&self, v: Vector<S>) -> S::mask32s {
        S::mask32s::from_bitmask(v.simd, self.0[v.first_lane / 64] >> (v.first_lane % 64))
    }

    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> + Clone {
        self.runs(1)
    }

    /// The vectors with any lane marked.
    #[inline(always)]
    pub fn vectors<S: Simd>(self, simd: S) -> impl Iterator<Item = Vector<S>> {
        self.runs(width::<S>()).map(move |first_lane| Vector { simd, first_lane })
    }

    /// The first lane of each run of this length, a power of two, that has a mark in it.
    #[inline(always)]
    fn runs(self, length: usize) -> impl Iterator<Item = usize> + Clone {
        let (mut index, mut bits) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                index += 1;
                bits = *self.0.get(index)?;
            }
            let first = bits.trailing_zeros() as usize & !(length - 1);
            bits &= if length == 1 { bits - 1 } else { !(((1 << length) - 1) << first) };
            Some(index * 64 + first)
        })
    }
}
