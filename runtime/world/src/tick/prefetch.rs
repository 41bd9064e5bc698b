//! Fetching the next batch's columns while this one is worked on.
//!
//! A column of a batch is only 16 cache lines long, which is over before the processor's own prefetcher has
//! caught on. The requests are spread through deciding and moving, since a burst would stall as a read does.

use std::ops::Range;

use npcc_core::lane::{BATCH, Cells, Column, Region};
use npcc_core::program::{Program, body};

use crate::simd::WIDE;

/// A world of fewer NPCs stays in cache, where fetching only costs time.
pub(super) const FROM_NPCS: usize = 32_768;
/// How many lanes a kernel runs between fetches.
pub(super) const KERNEL_STEP: usize = 32;
/// When the runtime has added more columns than this, most are of lists that seldom fill.
const FEW_ADDED: usize = 24;
const LINE_BYTES: usize = 64;
/// What is fetched at once.
const PIECE_BYTES: usize = 4 * LINE_BYTES;

/// The loops of movement, each of which fetches a piece for each vector.
#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Want,
    Turn,
    Step,
}

/// Where each piece of the columns to fetch starts, in bytes, by when it is fetched.
#[derive(Default)]
pub(crate) struct Schedule {
    passes: [Vec<u32>; 3],
    kernel: [Vec<u32>; BATCH / KERNEL_STEP],
}

impl Schedule {
    /// `added` are the columns of the runtime, the log aside. Hearing reads ids, to pass over an NPC's own noises.
    pub fn for_tick(program: &Program, added: Range<Column>, hears: bool) -> Self {
        let mut columns = Vec::from_iter((body::FLAGS..=body::HEADING_Z).chain(hears.then_some(body::ID)));
        columns.extend(busy_state(program).chain(program.move_status).chain(added.take(FEW_ADDED)));
        columns.sort_unstable();
        columns.dedup();
        let pieces = pieces(columns.into_iter());
        let each = (pieces.len() / 5).min(BATCH / WIDE);
        let (early, late) = pieces.split_at(pieces.len() - 3 * each);
        Self { kernel: deal(early), passes: deal(late) }
    }

    pub fn for_kernel(columns: impl Iterator<Item = Column>) -> Self {
        Self { kernel: deal(&pieces(columns)), ..Self::default() }
    }
}

pub(super) fn busy_state(program: &Program) -> impl Iterator<Item = Column> {
    program.busy.iter().filter(|(region, _)| *region == Region::State).map(|&(_, column)| column)
}

fn pieces(columns: impl Iterator<Item = Column>) -> Vec<u32> {
    let starts = (0..BATCH * size_of::<u32>()).step_by(PIECE_BYTES);
    columns
        .flat_map(|column| starts.clone().map(move |start| (column as usize * size_of::<Cells>() + start) as u32))
        .collect()
}

fn deal<const N: usize>(pieces: &[u32]) -> [Vec<u32>; N] {
    std::array::from_fn(|turn| pieces[pieces.len() * turn / N..pieces.len() * (turn + 1) / N].to_vec())
}

/// The batch that this thread takes next.
#[derive(Clone, Copy)]
pub(crate) struct Ahead<'a> {
    pub cells: &'a [Cells],
    pub schedule: &'a Schedule,
}

impl<'a> Ahead<'a> {
    #[inline(always)]
    pub fn before_kernel_lane(self, lane: usize) {
        if lane.is_multiple_of(KERNEL_STEP) {
            self.schedule.kernel[lane / KERNEL_STEP].iter().for_each(|&piece| fetch(self.cells, piece));
        }
    }

    /// A function to call once for each vector of a pass.
    #[inline(always)]
    pub fn during(ahead: Option<Self>, pass: Pass) -> impl FnMut() + 'a {
        let (cells, pieces) = ahead.map_or((&[][..], &[][..]), |it| (it.cells, &it.schedule.passes[pass as usize]));
        let mut pieces = pieces.iter();
        move || pieces.next().into_iter().for_each(|&piece| fetch(cells, piece))
    }
}

#[inline(always)]
fn fetch(cells: &[Cells], piece: u32) {
    for line in (0..PIECE_BYTES).step_by(LINE_BYTES) {
        hint(cells.as_ptr().wrapping_byte_add(piece as usize + line));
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
