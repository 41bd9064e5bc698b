//! Visiting the entries of a sorted grid that lie in an area, a vector of them at a time.

use super::{Area, Grid, X, Z, greater, lesser};
use crate::storage::prefetch::hint;
use crate::storage::simd::*;

/// The most vectors that one call of [`Grid::scan_each`] visits.
const MAX_RUNS: usize = 256;

/// At most a vector of entries, to be visited for one lane.
#[derive(Clone, Copy, Default)]
struct Run {
    index: u32,
    len: u16,
    lane: u16,
}

impl<const N: usize> Grid<N> {
    /// Visits each entry in `area` once, and some near it. `visit` gets the index of a vector's first entry, and the
    /// mask of the lanes that belong to the scan.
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

    /// Scans an area for each lane, given as its least x and z and its greatest. `visit` gets the lane, and then what
    /// [`Grid::scan`] gives. Returns the lanes that were scanned, which leaves out those whose areas are too crowded.
    ///
    /// The vectors are listed first, and then visited in one loop. So no branch among the visits depends on what a cell
    /// holds, and the processor can work on several at once.
    #[inline(always)]
    pub fn scan_each<S: Simd>(
        &self,
        simd: S,
        mut lanes: S::mask32s,
        [left, top, right, bottom]: [S::f32s; 4],
        mut visit: impl FnMut(usize, usize, S::mask32s),
    ) -> S::mask32s {
        let (mut runs, mut len, step) = ([Run::default(); MAX_RUNS + 1], 0, width::<S>() as u32);
        for lane in set_lanes::<S>(lanes) {
            let before = len;
            self.for_each_row(
                Area { min: [left[lane], top[lane]], max: [right[lane], bottom[lane]] },
                #[inline(always)]
                |mut index, end| loop {
                    for index in [index, index + step] {
                        let run = Run { index, len: end.wrapping_sub(index).min(step) as u16, lane: lane as u16 };
                        runs[len.min(MAX_RUNS)] = run;
                        len += usize::from(index < end);
                    }
                    index += 2 * step;
                    if index >= end || len > MAX_RUNS {
                        break;
                    }
                },
            );
            if len > MAX_RUNS {
                len = before;
                lanes.set(lane, false);
            }
        }
        for &Run { index, len, lane } in &runs[..len] {
            visit(usize::from(lane) % width::<S>(), index as usize, counting(simd).simd_lt(i32::from(len)));
        }
        lanes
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
    pub(super) fn for_each_row(&self, area: Area, mut visit: impl FnMut(u32, u32)) {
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
        // A second round takes the columns that wrap past the table's edge.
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
}
