//! A plain copy of a world, for rollback.

use std::sync::Arc;

use npcc_core::lane::BATCH;

use super::restore::emptied;
use crate::blueprint::Blueprint;
use crate::columns::Columns;
use crate::entities::Directory;
use crate::error::{Error, Result};
use crate::navigation;
use crate::population::{Batch, Population};
use crate::route_props::RouteProps;
use crate::state::{State, TypeState};
use crate::world::World;

/// A world's state in memory, to go back to. Keep and reuse it: once it has held a world as large,
/// taking another allocates nothing. Until then it keeps alive the code that its world was running.
#[derive(Default)]
pub struct Checkpoint {
    is_taken: bool,
    state: State,
    routes: RouteProps,
    directory: Directory,
    level: Option<u64>,
    types: Vec<Copied>,
}

struct Copied {
    blueprint: Arc<Blueprint>,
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

impl World {
    /// Copies the world's state over a checkpoint.
    pub fn checkpoint(&self, checkpoint: &mut Checkpoint) {
        checkpoint.is_taken = true;
        checkpoint.state.clone_from(&self.common.state);
        checkpoint.routes.clone_from(&self.common.routes);
        checkpoint.directory.clone_from(&self.common.directory);
        checkpoint.level = self.level_fingerprint();
        checkpoint.types.truncate(self.populations.len());
        for (ty, (entry, population)) in self.common.types.iter().zip(&self.populations).enumerate() {
            if ty == checkpoint.types.len() {
                checkpoint.types.push(Copied {
                    blueprint: entry.blueprint.clone(),
                    rows: 0,
                    live: 0,
                    batches: Vec::new(),
                });
            }
            let copied = &mut checkpoint.types[ty];
            (copied.blueprint, copied.rows, copied.live) = (entry.blueprint.clone(), population.rows, population.live);
            copied.batches.resize_with(copied.batches.len().max(population.batches.len()), Columns::default);
            for (copy, batch) in copied.batches.iter_mut().zip(&population.batches) {
                copy.clone_from(&batch.state);
            }
        }
    }

    /// Goes back to a checkpoint of this world, and emits no events. Reloads are not undone: the NPCs
    /// of a type that has been edited since are migrated, and a type added since is left with none.
    ///
    /// # Errors
    /// If the checkpoint was never taken, or has types that this world lacks. Then nothing changes.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if !checkpoint.is_taken {
            return Err(Error::Snapshot("the checkpoint has not been taken".into()));
        }
        if checkpoint.types.len() > self.populations.len() {
            return Err(Error::Snapshot("the checkpoint is of a world with more types than this one".into()));
        }
        let added: Vec<TypeState> = self.common.state.types[checkpoint.types.len()..].iter().map(emptied).collect();
        let mut is_same_world = added.is_empty() && checkpoint.level == self.level_fingerprint();
        self.common.state.clone_from(&checkpoint.state);
        self.common.state.types.extend(added);
        self.common.routes.clone_from(&checkpoint.routes);
        self.common.directory.clone_from(&checkpoint.directory);
        for (ty, copied) in checkpoint.types.iter().enumerate() {
            let population = &mut self.populations[ty];
            (population.rows, population.live) = (copied.rows, copied.live);
            population.batches.resize_with(copied.batches().len(), Batch::default);
            for (batch, copy) in population.batches.iter_mut().zip(copied.batches()) {
                batch.state.clone_from(copy);
            }
            is_same_world &= Arc::ptr_eq(&copied.blueprint, &self.common.types[ty].blueprint);
        }
        if is_same_world {
            navigation::after_rollback(self);
        } else {
            self.catch_up_with_edits(checkpoint);
        }
        self.forget_last_tick();
        Ok(())
    }

    /// The columns are as the checkpoint's blueprints lay them out, and move from there to the present ones.
    fn catch_up_with_edits(&mut self, checkpoint: &Checkpoint) {
        let behaviors: Vec<_> = self.common.types.iter().map(|entry| entry.blueprint.behavior.clone()).collect();
        for (entry, copied) in self.common.types.iter_mut().zip(&checkpoint.types) {
            entry.blueprint = copied.blueprint.clone();
        }
        self.populations[checkpoint.types.len()..].fill_with(Population::default);
        for (ty, behavior) in behaviors.iter().enumerate() {
            self.refit(ty, behavior);
        }
        self.drop_undeclared_shared_facts();
        navigation::after_restore(self);
    }

    fn level_fingerprint(&self) -> Option<u64> {
        self.common.level.as_ref().map(|level| level.fingerprint())
    }
}
