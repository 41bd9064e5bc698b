//! Finding what is near a place, in time that follows the number found rather than the number there are.
//!
//! A [`Grid`] tunes its cells from one tick to the next, so the order in which it gives entries depends
//! on history. Whatever is worked out from them must not: [`Nearest`] puts them in a total order.

mod coverage;
mod nearest;
mod scanning;
pub(crate) mod shortlists;
mod sorting;

pub(crate) use coverage::Coverage;
pub(crate) use nearest::{LEAST_RISE, Nearest, Search};
pub(crate) use sorting::gather;

use crate::storage::simd::*;

/// The words that every entry starts with: its place on the ground, and a number that settles ties.
pub(crate) const X: usize = 0;
pub(crate) const Z: usize = 1;
pub(crate) const ID: usize = 2;

/// Widens a search, so that the rounding of distances leaves nothing out.
const RADIUS_SLACK: f32 = 1.001;
/// Added to a root, since the square of a distance shorter than this rounds to 0.
pub(crate) const LEAST_RADIUS: f32 = 1e-18;

/// A rectangle of ground, as x and z.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub min: [f32; 2],
    pub max: [f32; 2],
}

impl Area {
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 2], max: [f32::NEG_INFINITY; 2] };

    /// The square that holds a disc, with a margin for the rounding of distances.
    #[inline(always)]
    pub fn around([x, z]: [f32; 2], radius: f32) -> Self {
        let radius = radius * RADIUS_SLACK;
        Self { min: [x - radius, z - radius], max: [x + radius, z + radius] }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: [lesser(self.min[0], other.min[0]), lesser(self.min[1], other.min[1])],
            max: [greater(self.max[0], other.max[0]), greater(self.max[1], other.max[1])],
        }
    }
}

/// One instruction, where `f32::min` takes three to mind NaN.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Entries of `N` words, sorted by cell and stored by word, so that a row of cells is a run of vectors.
///
/// The table of cells wraps round, so two towns far apart, or one stray, cost no more than one town.
pub(crate) struct Grid<const N: usize> {
    /// A column for each word, with the first `len` entries in the order that they were pushed, and room for more.
    staged: [Vec<u32>; N],
    len: usize,
    /// For each staged entry, its index after sorting. While sorting, its cell.
    indexes: Vec<u32>,
    /// For each sorted entry, its index among the staged.
    order: Vec<u32>,
    /// The index of each cell's first entry, and last of all the number of entries that can be found.
    starts: Vec<u32>,
    /// Each word's column in turn, `stride` apart, which leaves room to read a vector at the last entry.
    words: Vec<u32>,
    stride: usize,
    bounds: Area,
    cells_per_metre: f32,
    /// The base 2 logarithms of the table's columns and rows.
    bits: [u32; 2],
    /// Square metres for each entry, measured where entries stand rather than over the bounds. 0 until it is measured.
    room: f32,
    /// Whether the cells are as small as they get, and still crowded.
    has_piles: bool,
}

impl<const N: usize> Default for Grid<N> {
    fn default() -> Self {
        Self {
            staged: [const { Vec::new() }; N],
            len: 0,
            indexes: Vec::new(),
            order: Vec::new(),
            starts: Vec::new(),
            words: Vec::new(),
            stride: 0,
            bounds: Area::EMPTY,
            cells_per_metre: 0.0,
            bits: [0; 2],
            room: 0.0,
            has_piles: false,
        }
    }
}

impl<const N: usize> Grid<N> {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Entries can be found only after [`Grid::sort`].
    pub fn push(&mut self, entry: [u32; N]) {
        self.make_room();
        self.staged.iter_mut().zip(entry).for_each(|(column, word)| column[self.len] = word);
        self.len += 1;
    }

    /// Pushes the entry in each of some lanes.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(&mut self, lanes: S::mask32s, entries: [S::u32s; N]) {
        self.make_room();
        let is_full = lanes.all_true();
        for (column, words) in self.staged.iter_mut().zip(entries) {
            store(if is_full { words } else { words.compress(lanes) }, &mut column[self.len..]);
        }
        self.len += count(lanes);
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.staged[X].len() < self.len + WIDEST {
            self.staged.iter_mut().for_each(|column| column.resize(self.len + self.len / 8 + 4 * WIDEST, 0));
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// One word of every entry, in the order that they were pushed.
    #[inline(always)]
    pub fn pushed(&self, word: usize) -> &[u32] {
        &self.staged[word][..self.len]
    }

    /// The least and the greatest value of one word, read as a number, over the entries pushed.
    #[inline(always)]
    pub fn span<S: Simd>(&self, simd: S, word: usize) -> [f32; 2] {
        let (mut least, mut most) = (S::f32s::splat(simd, f32::INFINITY), S::f32s::splat(simd, f32::NEG_INFINITY));
        let mut vectors = bytemuck::cast_slice(self.pushed(word)).chunks_exact(width::<S>());
        for numbers in &mut vectors {
            (least, most) = (least.min(load::<S, S::f32s>(simd, numbers)), most.max(load::<S, S::f32s>(simd, numbers)));
        }
        let span = [least.reduce_min(), most.reduce_max()];
        vectors.remainder().iter().fold(span, |[least, most], &number| [lesser(least, number), greater(most, number)])
    }

    /// For each sorted entry, its index among those pushed.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Where each entry is after sorting, in the order that they were pushed.
    pub fn indexes(&self) -> &[u32] {
        &self.indexes
    }

    /// The rectangle round every entry.
    pub fn bounds(&self) -> Area {
        self.bounds
    }

    /// Square metres for each entry, or 0 where there are too few to matter.
    pub fn room(&self) -> f32 {
        self.room
    }

    /// Hides a sorted entry from searches, by making every distance to it NaN.
    pub fn strike_out(&mut self, index: usize) {
        self.words[X * self.stride + index] = f32::NAN.to_bits();
    }

    /// How many metres the table of cells spans before it wraps round, along its longer side.
    #[inline(always)]
    fn table_side(&self) -> f32 {
        (1u32 << self.bits[0].max(self.bits[1])) as f32 / self.cells_per_metre
    }

    /// The column or row of a coordinate within the bounds, before wrapping. A greater one never has a lesser line.
    #[inline(always)]
    fn line(&self, axis: usize, coordinate: f32) -> u32 {
        let cells = (coordinate - self.bounds.min[axis]) * self.cells_per_metre;
        (cells + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits())
    }

    /// The table's last column or row, which is also the mask that wraps one round.
    #[inline(always)]
    fn last_line(&self, axis: usize) -> u32 {
        (1 << self.bits[axis]) - 1
    }

    /// One word of a sorted entry.
    #[inline(always)]
    pub fn word(&self, word: usize, index: usize) -> u32 {
        self.words[word * self.stride + index]
    }

    #[inline(always)]
    pub fn number(&self, word: usize, index: usize) -> f32 {
        f32::from_bits(self.word(word, index))
    }

    /// One word of a vector of entries from `index`.
    #[inline(always)]
    pub fn words<S: Simd>(&self, simd: S, word: usize, index: usize) -> S::u32s {
        load(simd, &self.words[word * self.stride + index..])
    }

    #[inline(always)]
    pub fn numbers<S: Simd>(&self, simd: S, word: usize, index: usize) -> S::f32s {
        self.words(simd, word, index).bitcast()
    }
}
