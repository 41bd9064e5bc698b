//! Fetching the next batch's columns while this one is worked on.
//!
//! A column of a batch is only 16 cache lines long, which is over before the processor's own prefetcher has
//! caught on. A core has only about 20 lines on their way at once, and stalls when asked for more. So every
//! loop over a batch asks for a few at a time, and memory is kept busy all through the tick.

use std::ops::Range;

use npcc_core::lane::abi::Fetches;
use npcc_core::lane::{BATCH, Cells, Column};
use npcc_core::program::{Program, body};

/// A world of fewer NPCs stays in cache, where fetching only costs time.
pub const FROM_NPCS: usize = 32_768;
/// Only this many of the columns that the runtime adds are fetched. Any more are mostly of lists that seldom fill.
const MAX_ADDED: usize = 24;
/// A pass in Rust fetches a piece for every so many lanes.
const PASS_STEP: usize = 16;
/// The passes of movement, which come after the kernel.
const LATER_PASSES: usize = 3;
/// If this few pieces do not divide among a kernel's vectors, they are fetched beforehand, which is cheaper than one
/// more for every vector.
const LEFT_OVER: usize = 4;

/// The pieces (a few cache lines each) that a tick is likely to touch. `added` are the columns that the runtime has
/// added, other than the log's. A type that `hears` also reads ids, to pass over an NPC's own noises.
pub(crate) fn busy_pieces(program: &Program, added: Range<Column>, hears: bool) -> Vec<i64> {
    let mut columns = Vec::from_iter((body::FLAGS..=body::HEADING_Z).chain(hears.then_some(body::ID)));
    columns.extend(program.busy_state.iter().copied().chain(program.move_status).chain(added.take(MAX_ADDED)));
    columns.sort_unstable();
    columns.dedup();
    pieces(columns.into_iter())
}

/// Where each piece of the columns starts, in bytes.
pub fn pieces(columns: impl Iterator<Item = Column>) -> Vec<i64> {
    let starts = (0..BATCH * size_of::<u32>()).step_by(Fetches::PIECE_BYTES);
    let of_column = |column| starts.clone().map(move |start| (column as usize * size_of::<Cells>() + start) as i64);
    columns.flat_map(of_column).collect()
}

/// What is still to be fetched of the batch that this thread takes next.
#[derive(Clone, Copy, Default)]
pub struct Prefetch<'a> {
    /// The batch's state columns.
    pub cells: &'a [Cells],
    /// Offsets from `cells`, in bytes.
    pub pieces: &'a [i64],
}

impl Prefetch<'_> {
    /// Splits off the share of one loop over vectors, which calls [`Self::at_lane`].
    #[inline(always)]
    pub fn for_pass(&mut self) -> Self {
        self.take(BATCH / PASS_STEP)
    }

    /// Splits off all that movement will not get to.
    pub fn for_kernel(&mut self) -> Self {
        self.take(self.pieces.len().saturating_sub(LATER_PASSES * BATCH / PASS_STEP))
    }

    /// Fetches the piece that falls to the vector at this lane, if any does.
    #[inline(always)]
    pub fn at_lane(&self, lane: usize) {
        if let Some(&piece) = self.pieces.get(lane / PASS_STEP).filter(|_| lane.is_multiple_of(PASS_STEP)) {
            fetch(self.cells, piece);
        }
    }

    /// Shares the pieces evenly among a kernel's vectors, and fetches those left over at once. Returns the shared
    /// pieces, and how many each vector gets.
    pub fn spread_over(mut self, vectors: usize) -> (Self, usize) {
        let each = self.pieces.len().saturating_sub(LEFT_OVER).div_ceil(vectors.max(1)).max(1);
        // WebAssembly kernels fetch nothing themselves.
        let vectors = if cfg!(target_family = "wasm") { 0 } else { vectors };
        let spread = self.take((self.pieces.len() / each).min(vectors) * each);
        self.pieces.iter().for_each(|&piece| fetch(self.cells, piece));
        (spread, each)
    }

    #[inline(always)]
    fn take(&mut self, most: usize) -> Self {
        let (pieces, rest) = self.pieces.split_at(most.min(self.pieces.len()));
        self.pieces = rest;
        Self { pieces, ..*self }
    }
}

/// WebAssembly has no prefetch. Reading the lines in one burst at least lets their waits overlap.
#[cfg(target_family = "wasm")]
#[inline(always)]
fn fetch(cells: &[Cells], piece: i64) {
    for line in (0..Fetches::PIECE_BYTES).step_by(Fetches::LINE_BYTES) {
        if let Some(word) = cells.as_flattened().get((piece as usize + line) / size_of::<u32>()) {
            // SAFETY: a reference can be read.
            unsafe { std::ptr::read_volatile(word) };
        }
    }
}

#[cfg(not(target_family = "wasm"))]
#[inline(always)]
fn fetch(cells: &[Cells], piece: i64) {
    for line in (0..Fetches::PIECE_BYTES).step_by(Fetches::LINE_BYTES) {
        hint(cells.as_ptr().wrapping_byte_offset(piece as isize).wrapping_byte_add(line));
    }
}

/// Starts fetching the cache line at any address, valid or not.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn hint<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: x86-64 always has SSE, and a prefetch neither reads its address nor faults on it.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn hint<T>(_: *const T) {}
