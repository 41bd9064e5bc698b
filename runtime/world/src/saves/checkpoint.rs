//! A plain copy of a world, for rollback.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use npcc_core::lane::BATCH;

use crate::storage::columns::Columns;
use crate::storage::entities::Directory;
use crate::storage::population::{Population, StoredBatch};
use crate::storage::route_props::RouteProps;
use crate::tick::archetype::Archetype;
use crate::tick::simulation::Simulation;
use crate::tick::state::{State, TypeState};
use crate::values::{Error, Result};

/// A world's state in memory, to go back to. Keep and reuse it: once it has held a world as large,
/// taking another allocates nothing. Until it is taken again, it keeps alive the code that its world was running.
#[derive(Default)]
pub struct Checkpoint {
    /// New each time that it is taken, and none until then. A recording knows it by this.
    pub(super) id: Option<u64>,
    state: State,
    routes: RouteProps,
    directory: Directory,
    level: Option<u64>,
    types: Vec<Copied>,
}

struct Copied {
    archetype: Arc<Archetype>,
    rows: usize,
    live: usize,
    /// Spare ones are kept for the next time that the type is as large.
    batches: Vec<Columns>,
}

impl Copied {
    fn batches(&self) -> &[Columns] {
        &self.batches[..self.rows.div_ceil(BATCH)]
    }
}

impl Checkpoint {
    /// The number of the tick that runs first after rolling back.
    pub fn next_tick(&self) -> u64 {
        self.state.tick
    }

    /// The bytes of columns and route props that it holds, which is nearly all that it copies.
    pub fn size(&self) -> usize {
        let columns = self.types.iter().flat_map(Copied::batches).map(|columns| size_of_val(&**columns));
        columns.sum::<usize>() + size_of_val(self.routes.table())
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint").field("next_tick", &self.next_tick()).field("size", &self.size()).finish()
    }
}

impl Simulation {
    pub fn checkpoint(&self, checkpoint: &mut Checkpoint) {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        checkpoint.id = Some(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        checkpoint.state.clone_from(&self.globals.state);
        checkpoint.routes.clone_from(&self.globals.routes);
        checkpoint.directory.clone_from(&self.globals.directory);
        checkpoint.level = self.level_fingerprint();
        checkpoint.types.truncate(self.populations.len());
        for (ty, (entry, population)) in self.globals.types.iter().zip(&self.populations).enumerate() {
            if ty == checkpoint.types.len() {
                checkpoint.types.push(Copied {
                    archetype: entry.archetype.clone(),
                    rows: 0,
                    live: 0,
                    batches: Vec::new(),
                });
            }
            let copied = &mut checkpoint.types[ty];
            (copied.archetype, copied.rows, copied.live) = (entry.archetype.clone(), population.rows, population.live);
            copied.batches.resize_with(copied.batches.len().max(population.batches.len()), Columns::default);
            for (copy, batch) in copied.batches.iter_mut().zip(&population.batches) {
                copy.clone_from(&batch.state);
            }
        }
    }

    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.id.is_none() {
            return Err(Error::Snapshot("the checkpoint has not been taken".into()));
        }
        if checkpoint.types.len() > self.populations.len() {
            return Err(Error::Snapshot("the checkpoint is of a world with more types than this one".into()));
        }
        let added: Vec<TypeState> = self.globals.state.types[checkpoint.types.len()..]
            .iter()
            .map(|ty| TypeState::new(ty.think_every))
            .collect();

        self.globals.state.clone_from(&checkpoint.state);
        self.globals.state.types.extend(added);
        self.globals.routes.clone_from(&checkpoint.routes);
        self.globals.directory.clone_from(&checkpoint.directory);
        for (ty, copied) in checkpoint.types.iter().enumerate() {
            let population = &mut self.populations[ty];
            (population.rows, population.live) = (copied.rows, copied.live);
            population.batches.resize_with(copied.batches().len(), StoredBatch::default);
            for (batch, copy) in population.batches.iter_mut().zip(copied.batches()) {
                batch.state.clone_from(copy);
            }
        }
        if self.is_unedited_since(checkpoint) {
            self.level_editor().follow_state();
        } else {
            self.catch_up_with_edits(checkpoint);
        }
        self.forget_last_tick();
        Ok(())
    }

    /// Whether the types and the level are those that the checkpoint was taken with.
    pub(super) fn is_unedited_since(&self, checkpoint: &Checkpoint) -> bool {
        let present = self.globals.types.iter().map(|entry| Arc::as_ptr(&entry.archetype));
        present.eq(checkpoint.types.iter().map(|copied| Arc::as_ptr(&copied.archetype)))
            && checkpoint.level == self.level_fingerprint()
    }

    /// The columns are as the checkpoint's archetypes lay them out, and move from there to the present ones.
    fn catch_up_with_edits(&mut self, checkpoint: &Checkpoint) {
        let behaviors: Vec<_> = self.globals.types.iter().map(|entry| entry.archetype.behavior.clone()).collect();
        for (entry, copied) in self.globals.types.iter_mut().zip(&checkpoint.types) {
            entry.archetype = copied.archetype.clone();
        }
        self.populations[checkpoint.types.len()..].fill_with(Population::default);
        for (ty, behavior) in behaviors.iter().enumerate() {
            self.rebuild_type(ty, behavior);
        }
        self.drop_undeclared_shared_facts();
        self.restore_level();
    }

    fn level_fingerprint(&self) -> Option<u64> {
        self.globals.level.as_ref().map(|level| level.fingerprint())
    }
}
