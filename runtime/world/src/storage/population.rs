//! The NPCs of one type, in spawn order, in batches of columns.
//!
//! A batch keeps all its columns in one allocation. So a kernel reaches any of them at a constant
//! offset, a worker owns a batch outright, and growth never moves an NPC. Removal only clears a lane's
//! flags; [`Population::compact`] closes the gaps later.

use std::ops::Range;

use npcc_core::lane::{BATCH, Cells};
use npcc_core::program::{Kind, Layout, body};

use super::columns::{Columns, Lanes};

/// The runtime's bits of [`body::FLAGS`]. A lane with no NPC in it has none set.
pub(crate) mod flags {
    pub use npcc_core::program::body::AWAKE;
    pub const LIVE: u32 = 1 << 0;
    /// It has not had its first tick, on which it thinks whatever its turn.
    pub const FRESH: u32 = 1 << 1;
    /// The host writes its position.
    pub const HOST_MOVED: u32 = 1 << 2;
    /// The host put it to sleep.
    pub const ASLEEP: u32 = 1 << 3;
    /// It is too far from the players to be among those kept awake.
    pub const DISTANT: u32 = 1 << 4;
}

#[derive(Default)]
pub(crate) struct Population {
    pub batches: Vec<StoredBatch>,
    /// The rows in use, gaps included. Row `r` is lane `r % BATCH` of batch `r / BATCH`.
    pub rows: usize,
    pub live: usize,
}

#[derive(Default)]
pub(crate) struct StoredBatch {
    pub state: Columns,
    /// Only for a type with groups. It senses in an earlier pass, so its inputs must outlast the worker's scratch
    /// columns.
    pub scratch: Columns,
}

impl Population {
    /// The columns that hold a row, and its lane in them.
    pub fn row(&self, row: usize) -> (&[Cells], usize) {
        (&self.batches[row / BATCH].state, row % BATCH)
    }

    pub fn row_mut(&mut self, row: usize) -> (&mut [Cells], usize) {
        (&mut self.batches[row / BATCH].state, row % BATCH)
    }

    /// How many lanes of a batch are in use.
    pub fn lanes(&self, batch: usize) -> usize {
        self.rows.saturating_sub(batch * BATCH).min(BATCH)
    }

    /// The rows that have any of these flags.
    pub fn rows_with(&self, flags: u32) -> impl Iterator<Item = usize> + '_ {
        self.batches.iter().enumerate().flat_map(move |(index, batch)| {
            let lanes = batch.state.words(body::FLAGS)[..self.lanes(index)].iter();
            (index * BATCH..).zip(lanes).filter(move |(_, word)| *word & flags != 0).map(|(row, _)| row)
        })
    }

    /// Appends `count` live rows of defaults, and returns the first.
    pub fn push(&mut self, count: usize, layout: &Layout, tick: u64) -> usize {
        let (first, empty) = (self.rows, || StoredBatch { state: Columns::zeroed(layout.len()), ..Default::default() });
        (self.rows, self.live) = (first + count, self.live + count);
        self.batches.resize_with(self.rows.div_ceil(BATCH), empty);
        for (state, lanes) in self.rows_from(first) {
            for (cells, spec) in state.iter_mut().zip(&layout.columns) {
                let word = if spec.kind == Kind::Since { tick as u32 } else { spec.default };
                match &mut cells[lanes.clone()] {
                    [only] => *only = word,
                    many => many.fill(word),
                }
            }
            state.words_mut(body::FLAGS)[lanes].fill(flags::LIVE | flags::AWAKE | flags::FRESH);
        }
        first
    }

    /// The columns and the lanes of the rows from `first` on, a batch at a time.
    pub fn rows_from(&mut self, first: usize) -> impl Iterator<Item = (&mut [Cells], Range<usize>)> {
        let rows = self.rows;
        self.batches.iter_mut().enumerate().skip(first / BATCH).map(move |(index, batch)| {
            (&mut *batch.state, first.saturating_sub(index * BATCH)..(rows - index * BATCH).min(BATCH))
        })
    }

    pub fn vacate(&mut self, row: usize) {
        let (state, lane) = self.row_mut(row);
        state.set_word(body::FLAGS, lane, 0);
        self.live -= 1;
    }

    /// Waiting for a quarter of the rows keeps the cost of compacting constant for each removal.
    pub fn wants_compacting(&self) -> bool {
        (self.rows - self.live) * 4 > self.rows
    }

    /// Closes the gaps, keeping the order.
    pub fn compact(&mut self) {
        let mut sources = [0; BATCH];
        let mut next = 0;
        for target in 0..self.live.div_ceil(BATCH) {
            let lanes = (self.live - target * BATCH).min(BATCH);
            for source in &mut sources[..lanes] {
                while self.row(next).0.word(body::FLAGS, next % BATCH) == 0 {
                    next += 1;
                }
                *source = next;
                next += 1;
            }
            // Rows only move toward the front, so none is overwritten before it is read.
            for column in 0..self.batches[target].state.len() {
                for (lane, &source) in sources[..lanes].iter().enumerate() {
                    let word = self.batches[source / BATCH].state[column][source % BATCH];
                    self.batches[target].state[column][lane] = word;
                }
            }
        }
        self.rows = self.live;
        self.batches.truncate(self.rows.div_ceil(BATCH));
        let used = self.lanes(self.batches.len().saturating_sub(1));
        if let Some(last) = self.batches.last_mut() {
            last.state.words_mut(body::FLAGS)[used..].fill(0);
        }
    }
}
