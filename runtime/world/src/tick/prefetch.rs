//! Fetching the next batch's columns while this one is worked on.
//!
//! A column of a batch is only 16 cache lines long, which is over before the processor's own prefetcher has
//! caught on. The requests are spread through deciding and moving, since a burst would stall as a read does.

use std::ops::Range;

use npcc_core::lane::{Cells, Column, Region};
use npcc_core::program::{Program, body};

/// A world of fewer NPCs stays in cache, where fetching only costs time.
pub(super) const FROM_NPCS: usize = 32_768;
/// The lanes in a cache line.
pub(super) const LINE: usize = 16;
/// When the runtime has added more columns than this, most are of lists that seldom fill.
const FEW_ADDED: usize = 24;

/// The state columns that a tick is likely to touch. `added` are those of the runtime, the log aside.
pub(crate) fn busy_columns(program: &Program, added: Range<Column>) -> Vec<Column> {
    let mut columns = Vec::from_iter(body::FLAGS..=body::HEADING_Z);
    columns.extend(busy_in_kernel(program).chain(program.move_status).chain(added.take(FEW_ADDED)));
    columns.sort_unstable();
    columns.dedup();
    columns
}

pub(super) fn busy_in_kernel(program: &Program) -> impl Iterator<Item = Column> {
    program.busy.iter().filter(|(region, _)| *region == Region::State).map(|&(_, column)| column)
}

/// The batch that this thread takes next, if any, and which of its columns to fetch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ahead<'a> {
    pub cells: &'a [Cells],
    pub columns: &'a [Column],
}

#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Decide,
    Want,
    Turn,
    Step,
}

impl Ahead<'_> {
    /// The share of the columns to fetch in one loop, which follows its share of the time.
    #[inline(always)]
    pub fn during(self, pass: Pass) -> Self {
        let [start, end] = [[0, 3], [3, 4], [4, 5], [5, 6]][pass as usize].map(|sixths| self.columns.len() * sixths / 6);
        Self { columns: &self.columns[start..end], ..self }
    }

    /// Fetches a line of each column, if `lane` is the first of one.
    #[inline(always)]
    pub fn fetch(self, lane: usize) {
        if lane.is_multiple_of(LINE) {
            let line = self.cells.as_flattened().as_ptr().wrapping_add(lane);
            for &column in self.columns {
                hint(line.cast::<Cells>().wrapping_add(column as usize));
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn hint(address: *const Cells) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: x86-64 always has SSE, and a prefetch neither reads its address nor faults on it.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn hint(_: *const Cells) {}
