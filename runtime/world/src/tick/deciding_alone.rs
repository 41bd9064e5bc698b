//! The deciding phase by itself, on inputs that the caller gives, for comparing it with other ways of deciding.

use npcc_core::lane::{BATCH, Call};
use npcc_core::model::Input;

use super::feed;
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

    /// A tick in which kernels run and nothing else does. What they emit is dropped.
    #[doc(hidden)]
    pub fn decide_alone(&mut self) {
        poses::publish(self);
        feed::prepare(&mut self.common);
        let records = &mut self.workers.first().buffers.records;
        for (entry, population) in self.common.types.iter().zip(&mut self.populations) {
            let (uniforms, tables) = (&entry.feed.uniforms, entry.feed.tables(&self.common));
            for index in 0..population.batches.len() {
                let lanes = population.lanes(index);
                let batch = &mut population.batches[index];
                batch.scratch.grow_to(entry.blueprint.scratch_columns);
                let (state, scratch) = (&mut *batch.state, &mut *batch.scratch);
                entry.blueprint.compiled.code.run(Call { state, scratch, uniforms, tables, lanes, records });
            }
        }
        self.common.state.tick += 1;
    }
}
