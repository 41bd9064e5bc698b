//! Sorting a grid's entries into cells, by a counting sort, and sizing the cells to suit them.

use super::{Area, Grid, ID, X, Z};
use crate::storage::simd::*;

/// With no more entries than this, reading them all is quicker than finding cells.
const ONE_CELL_UP_TO: usize = 48;
/// How many others an entry should share its cell with. Fewer would leave vectors half empty.
const COMPANY: f32 = 4.0;
/// In metres.
const MIN_CELL_SIZE: f32 = 1.0 / 16384.0;
const MAX_CELL_SIZE: f32 = 1e9;
/// How many sizes of cell one sort may try.
const MAX_SIZINGS: usize = 8;

impl<const N: usize> Grid<N> {
    pub fn sort(&mut self) {
        dispatch!(SimdLevel::baseline(), simd => self.sort_for_nearest(simd, usize::MAX, &[]));
    }

    /// Sorts a grid that is asked only for the `most` nearest. Of a *pile* of entries that differ only in their ids and
    /// in the `ignored` words, only that many can then be found, so that a thousand on one spot cost no more than a
    /// few.
    #[inline(always)]
    pub fn sort_for_nearest<S: Simd>(&mut self, simd: S, most: usize, ignored: &[usize]) {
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
                self.thin_piles(most, ignored);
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
        // The last sort's measure nearly always gives a good size. If cells turn out crowded, they are shrunk at once.
        for _ in 0..MAX_SIZINGS {
            let cell_size = (self.room * COMPANY).sqrt().clamp(MIN_CELL_SIZE, MAX_CELL_SIZE);
            let company = self.count_cells(cell_size);
            self.room = cell_size * cell_size / company.max(COMPANY / 16.0);
            self.has_piles = company >= 4.0 * COMPANY;
            if !self.has_piles || cell_size == MIN_CELL_SIZE {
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

    /// Keeps the `most` entries of each pile that have the lowest ids, and moves the rest past the last cell.
    fn thin_piles(&mut self, most: usize, ignored: &[usize]) {
        let Self { staged, order, starts, indexes: hidden, .. } = self;
        let likeness = |index: u32| {
            let mut words = staged.each_ref().map(|column| column[index as usize]);
            ignored.iter().chain([&ID]).for_each(|&word| words[word] = 0);
            words
        };
        // `indexes` lends its memory to the list of hidden entries, and is filled again at the end.
        hidden.clear();
        let mut kept = 0;
        for cell in 0..starts.len() - 1 {
            let (first, end) = (starts[cell] as usize, starts[cell + 1] as usize);
            starts[cell] = kept as u32;
            if end - first > most {
                order[first..end].sort_unstable_by_key(|&index| (likeness(index), staged[ID][index as usize]));
            }
            let (mut last, mut twins) = (None, 0);
            for slot in first..end {
                let (index, like) = (order[slot], Some(likeness(order[slot])));
                twins = if std::mem::replace(&mut last, like) == like { twins + 1 } else { 0 };
                if twins < most {
                    order[kept] = index;
                    kept += 1;
                } else {
                    hidden.push(index);
                }
            }
        }
        if let Some(end) = starts.last_mut() {
            *end = kept as u32;
        }
        order[kept..].copy_from_slice(hidden);
        self.indexes.resize(self.order.len(), 0);
        (0..).zip(&self.order).for_each(|(slot, &index)| self.indexes[index as usize] = slot);
    }
}

/// Out of line, since the processor's own gather instructions are slower than this loop.
#[inline(never)]
pub(crate) fn gather<T: Copy>(source: &[T], order: &[u32], sorted: &mut [T]) {
    sorted.iter_mut().zip(order).for_each(|(slot, &index)| *slot = source[index as usize]);
}
