//! Finding what is near a place, in time that follows the number found rather than the number there are.
//!
//! A [`Grid`] tunes its cells from one tick to the next, so the order in which it gives entries depends
//! on history. Whatever is worked out from them must not: [`Nearest`] puts them in a total order.

mod coverage;
mod nearest;
mod piles;
mod runs;
pub(crate) mod shortlists;

pub(crate) use coverage::Coverage;
pub(crate) use nearest::{LEAST_RISE, Nearest, Search};

use crate::storage::prefetch::hint;
use crate::storage::simd::*;

/// The words that every entry starts with: its place on the ground, and a number that settles ties.
pub(crate) const X: usize = 0;
pub(crate) const Z: usize = 1;
pub(crate) const ID: usize = 2;

/// With no more entries than this, reading them all is quicker than finding cells.
const ONE_CELL_UP_TO: usize = 48;
/// How many others an entry should share its cell with. Fewer would leave vectors half empty.
const COMPANY: f32 = 4.0;
const CELL_SIZES: [f32; 2] = [1.0 / 16384.0, 1e9];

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
        let radius = radius * 1.001;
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
    /// By word, the first `len` entries in the order that they were pushed, and room for more.
    staged: [Vec<u32>; N],
    len: usize,
    /// By staged entry: its cell while sorting, and then its index.
    indexes: Vec<u32>,
    /// The reverse of that.
    order: Vec<u32>,
    /// By cell, its first entry; then the number of entries that can be found.
    starts: Vec<u32>,
    /// Each word's column in turn, `stride` apart, which leaves room to read a vector at the last entry.
    words: Vec<u32>,
    stride: usize,
    bounds: Area,
    cells_per_metre: f32,
    /// The base 2 logarithms of the table's columns and rows.
    bits: [u32; 2],
    /// Square metres to an entry, as a typical entry finds it. 0 until it has been measured.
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

    /// The least and the greatest of a word that is a number, among those pushed.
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

    /// By sorted entry, its place among those pushed.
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

    /// Square metres to an entry, or 0 where there are too few to matter.
    pub fn room(&self) -> f32 {
        self.room
    }

    /// Takes a sorted entry's place away, so that every distance to it is NaN.
    pub fn strike_out(&mut self, index: usize) {
        self.words[X * self.stride + index] = f32::NAN.to_bits();
    }

    pub fn sort(&mut self) {
        dispatch!(SimdLevel::baseline(), simd => self.sort_for_nearest(simd, usize::MAX, &[]));
    }

    /// For a grid that is asked only for the `most` nearest. Of entries that differ in nothing but their ids and the words in
    /// `names`, only that many can be found, so that a thousand on one spot cost no more than a few.
    #[inline(always)]
    pub fn sort_for_nearest<S: Simd>(&mut self, simd: S, most: usize, names: &[usize]) {
        let (len, [left, right], [top, bottom]) = (self.len, self.span(simd, X), self.span(simd, Z));
        self.bounds = Area { min: [left, top], max: [right, bottom] };
        self.order.resize(len, 0);
        if len <= ONE_CELL_UP_TO {
            (self.cells_per_metre, self.bits, self.room) = (0.0, [0; 2], 0.0);
            self.starts.clear();
            self.starts.extend([0, len as u32]);
            self.order.iter_mut().zip(0..).for_each(|(slot, index)| *slot = index);
            self.indexes.clone_from(&self.order);
        } else {
            self.sort_into_cells();
            if self.has_piles && most < len {
                self.thin_piles(most, names);
            }
        }
        // An odd number of cache lines keeps the columns from evicting each other.
        self.stride = ((len + WIDEST).div_ceil(16) | 1) * 16;
        self.words.resize(N * self.stride, 0);
        for (staged, sorted) in self.staged.iter().zip(self.words.chunks_exact_mut(self.stride)).filter(|_| len > 0) {
            let (staged, sorted) = (&staged[..len], &mut sorted[..len]);
            // Most words, such as heights on one floor, are the same for all.
            if staged[0] == staged[len - 1] && staged.iter().fold(0, |bits, word| bits | word ^ staged[0]) == 0 {
                sorted.fill(staged[0]);
            } else {
                gather(staged, &self.order, sorted);
            }
        }
    }

    #[inline(always)]
    fn sort_into_cells(&mut self) {
        if self.room == 0.0 {
            let [width, depth] = self.extent();
            self.room = (width + 1.0) * (depth + 1.0) / self.len() as f32;
        }
        // Last tick's cells nearly always do. After a great change they are sized again at once.
        for _ in 0..8 {
            let cell_size = (self.room * COMPANY).sqrt().clamp(CELL_SIZES[0], CELL_SIZES[1]);
            let company = self.count_cells(cell_size);
            self.room = cell_size * cell_size / company.max(COMPANY / 16.0);
            self.has_piles = company >= 4.0 * COMPANY;
            if !self.has_piles || cell_size == CELL_SIZES[0] {
                break;
            }
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for (staged, index) in self.indexes.iter_mut().enumerate().rev() {
            let start = &mut self.starts[*index as usize];
            *start -= 1;
            *index = *start;
            self.order[*start as usize] = staged as u32;
        }
    }

    /// Leaves each cell's count in `starts`, and returns how many others the mean entry shares one with.
    #[inline(always)]
    fn count_cells(&mut self, cell_size: f32) -> f32 {
        let most_bits = self.len().next_power_of_two().ilog2() + 1;
        self.cells_per_metre = 1.0 / cell_size;
        self.bits = self.extent().map(|metres| u32::BITS - ((metres * self.cells_per_metre) as u32).leading_zeros());
        while self.bits[0] + self.bits[1] > most_bits {
            self.bits[usize::from(self.bits[1] > self.bits[0])] -= 1;
        }
        self.starts.clear();
        self.starts.reserve((1 << most_bits) + 1);
        self.starts.resize((1 << (self.bits[0] + self.bits[1])) + 1, 0);
        let mut cells = std::mem::take(&mut self.indexes);
        cells.resize(self.len, 0);
        for ((cell, &x), &z) in cells.iter_mut().zip(self.pushed(X)).zip(self.pushed(Z)) {
            let (column, row) = (self.line(X, f32::from_bits(x)), self.line(Z, f32::from_bits(z)));
            *cell = (row & self.last_line(Z)) << self.bits[0] | column & self.last_line(X);
        }
        let mut pairs = 0;
        for &cell in &cells {
            pairs += u64::from(self.starts[cell as usize]);
            self.starts[cell as usize] += 1;
        }
        self.indexes = cells;
        2.0 * pairs as f32 / self.len() as f32
    }

    #[inline(always)]
    fn extent(&self) -> [f32; 2] {
        [self.bounds.max[0] - self.bounds.min[0], self.bounds.max[1] - self.bounds.min[1]]
    }

    /// How many metres the table of cells spans before it wraps round, along its longer side.
    #[inline(always)]
    fn table_side(&self) -> f32 {
        (1u32 << self.bits[0].max(self.bits[1])) as f32 / self.cells_per_metre
    }

    /// The column or row of a coordinate within the bounds, before wrapping. It never falls as that rises.
    #[inline(always)]
    fn line(&self, axis: usize, coordinate: f32) -> u32 {
        // Adding 2^23 leaves the nearest whole number in the low bits, which is quicker than a saturating cast.
        const WHOLE: f32 = (1 << 23) as f32;
        let cells = (coordinate - self.bounds.min[axis]) * self.cells_per_metre;
        (cells + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits())
    }

    #[inline(always)]
    fn last_line(&self, axis: usize) -> u32 {
        (1 << self.bits[axis]) - 1
    }

    /// Visits each entry in `area` once, with others near it, a vector at a time: the first's index, and
    /// which lanes count.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, area: Area, mut visit: impl FnMut(usize, S::mask32s)) {
        let offsets = counting(simd);
        self.for_each_row(
            area,
            #[inline(always)]
            |mut index, end| {
                while index < end {
                    visit(index as usize, offsets.simd_lt((end - index) as i32));
                    index += width::<S>() as u32;
                }
            },
        );
    }

    /// Starts fetching what a scan will read. Each row is too short for the processor to see it coming.
    #[inline(always)]
    pub fn prefetch(&self, area: Area) {
        self.for_each_row(
            area,
            #[inline(always)]
            |first, end| {
                for word in 0..N {
                    [first, end]
                        .into_iter()
                        .for_each(|index| hint(self.words.as_ptr().wrapping_add(word * self.stride + index as usize)));
                }
            },
        );
    }

    /// Visits where the entries of each row of cells in `area` start and end.
    #[inline(always)]
    fn for_each_row(&self, area: Area, mut visit: impl FnMut(u32, u32)) {
        let min = [greater(area.min[X], self.bounds.min[X]), greater(area.min[Z], self.bounds.min[Z])];
        let max = [lesser(area.max[X], self.bounds.max[X]), lesser(area.max[Z], self.bounds.max[Z])];
        if !(min[X] <= max[X] && min[Z] <= max[Z]) {
            return;
        }
        let (left, top) = (self.line(X, min[X]), self.line(Z, min[Z]));
        let width = (self.line(X, max[X]) - left).min(self.last_line(X)) + 1;
        let rows = (self.line(Z, max[Z]) - top).min(self.last_line(Z)) + 1;
        let mut columns = (left & self.last_line(X), (left & self.last_line(X)) + width);
        let table_width = self.last_line(X) + 1;
        loop {
            for row in top..top + rows {
                let first = (row & self.last_line(Z)) << self.bits[0];
                let start = |column: u32| self.starts[(first + column) as usize];
                visit(start(columns.0), start(columns.1.min(table_width)));
            }
            if columns.1 <= table_width {
                return;
            }
            columns = (0, columns.1 - table_width);
        }
    }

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

/// Out of line, since the processor's own gather instructions are slower than this loop.
#[inline(never)]
pub(crate) fn gather<T: Copy>(source: &[T], order: &[u32], sorted: &mut [T]) {
    sorted.iter_mut().zip(order).for_each(|(slot, &index)| *slot = source[index as usize]);
}
