//! The deciding phase by itself, on inputs that the caller gives, for comparing it with other ways of deciding.

use npcc_core::lane::{BATCH, Call};
use npcc_core::model::Input;
use npcc_core::program::intent;

use super::feed;
use super::prefetch::{self, Ahead};
use super::workers::Local;
use crate::columns::Lanes;
use crate::entities::Entity;
use crate::poses;
use crate::world::World;

impl World {
    /// Sets what an NPC reads for `input` under [`World::decide_alone`], as the words of its columns.
    #[doc(hidden)]
    pub fn set_input(&mut self, npc: Entity, input: &Input, words: &[u32]) -> crate::Result<()> {
        let place = self.common.directory.place(npc)?;
        let blueprint = &self.common.types[place.ty].blueprint;
        let scratch = &mut self.populations[place.ty].batches[place.row / BATCH].scratch;
        scratch.grow_to(blueprint.scratch_columns);
        for (column, &word) in blueprint.program().input(input).into_iter().flat_map(|first| first..).zip(words) {
            scratch.set_word(column, place.row % BATCH, word);
        }
        Ok(())
    }

    /// A tick in which kernels run and nothing else does. As in a real one, inputs are put in the thread's
    /// scratch columns and intents are left there. What kernels emit is dropped.
    #[doc(hidden)]
    pub fn decide_alone(&mut self) {
        poses::publish(self);
        feed::prepare(&mut self.common);
        let prefetches = self.len() >= prefetch::FROM_NPCS;
        let Local { scratch, buffers, .. } = self.workers.first();
        for (entry, population) in self.common.types.iter().zip(&mut self.populations) {
            let (blueprint, program) = (&*entry.blueprint, entry.blueprint.program());
            let (uniforms, tables) = (&entry.feed.uniforms, entry.feed.tables(&self.common));
            let inputs = intent::COLUMNS..program.kernel.scratch_columns;
            let of_state = prefetch::pieces(program.busy_state.iter().copied().filter(|_| prefetches));
            let of_inputs = prefetch::pieces(inputs.clone().filter(|_| prefetches));
            let mut pieces = of_state.clone();
            scratch.grow_to(blueprint.scratch_columns);
            for index in 0..population.batches.len() {
                let lanes = population.lanes(index);
                let [batch, later @ ..] = &mut population.batches[index..] else { break };
                for column in inputs.clone().filter(|_| !batch.scratch.is_empty()) {
                    *scratch.words_mut(column) = *batch.scratch.words(column);
                }
                let call =
                    Call { state: &mut batch.state, scratch, uniforms, tables, lanes, records: &mut buffers.records };
                let ahead = later.first().map(|next| {
                    let apart = next.scratch.as_ptr().addr().wrapping_sub(next.state.as_ptr().addr()) as i64;
                    pieces.truncate(of_state.len());
                    pieces.extend(of_inputs.iter().map(|piece| piece + apart));
                    Ahead { cells: &next.state, pieces: &pieces }
                });
                blueprint.compiled.code.run_fetching(call, ahead.unwrap_or_default());
            }
        }
        self.common.state.tick += 1;
    }
}
