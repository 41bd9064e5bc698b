//! Some lanes of a batch, copied side by side, so that work which few of them need fills its vectors.

use npcc_core::lane::{Cells, Column};

use super::batch::Batch;
use super::columns::{Columns, Lanes};
use super::simd::*;

/// The columns that some work reads, or writes.
#[derive(Default)]
pub(crate) struct ColumnSet {
    pub state: Vec<Column>,
    pub scratch: Vec<Column>,
}

/// Memory that one thread reuses.
#[derive(Default)]
pub(crate) struct Packing {
    state: Columns,
    scratch: Columns,
}

impl Packing {
    /// A batch of only the marked lanes. Its columns other than `read` hold leftovers.
    #[inline(always)]
    pub fn pack<'a, S: Simd>(
        &'a mut self,
        simd: S,
        batch: &'a mut Batch<'_>,
        marked: LaneSet,
        read: &ColumnSet,
    ) -> Batch<'a> {
        self.state.grow_to(batch.state.len());
        self.scratch.grow_to(batch.scratch.len());
        for (from, to, columns) in
            [(&*batch.state, &mut self.state, &read.state), (&*batch.scratch, &mut self.scratch, &read.scratch)]
        {
            for &column in columns {
                let (to, mut len) = (to.words_mut(column), 0);
                for v in marked.vectors(simd) {
                    store(v.words(from, column).compress(marked.mask(v)), &mut to[len..]);
                    len += count(marked.mask(v));
                }
            }
        }
        Batch {
            lanes: marked.len(),
            awake: LaneSet::first(marked.len()),
            state: &mut self.state,
            scratch: &mut self.scratch,
            effects: batch.effects,
            ..*batch
        }
    }

    /// Copies columns back to the lanes that they came from.
    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S, batch: &mut Batch<'_>, marked: LaneSet, written: &ColumnSet) {
        let parts: [(&[Cells], &mut [Cells], _); 2] =
            [(&self.state, batch.state, &written.state), (&self.scratch, batch.scratch, &written.scratch)];
        for (from, to, columns) in parts {
            for &column in columns {
                let (from, mut len) = (from.words(column), 0);
                for v in marked.vectors(simd) {
                    let words =
                        load::<S, S::u32s>(simd, &from[len..]).expand_merge(marked.mask(v), v.words(to, column));
                    v.set_words(to, column, words);
                    len += count(marked.mask(v));
                }
            }
        }
    }
}
