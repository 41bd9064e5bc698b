//! Putting a snapshot into a world.

use npcc_core::program::body;

use super::cohort::Cohort;
use super::loss::Loss;
use super::migration::Keep;
use super::refit::without;
use super::snapshot::{Contents, Snapshot};
use crate::columns::Lanes;
use crate::entities::Place;
use crate::error::Result;
use crate::host_actions::OpenAction;
use crate::navigation;
use crate::population::flags;
use crate::society::groups::Groups;
use crate::society::signals::Addressees;
use crate::state::{State, TypeState, sparse_set};
use crate::world::World;

/// What a restore has to tell the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// What could not be kept, because behaviours or the level have changed since the snapshot.
    pub losses: Vec<Loss>,
    /// The host actions that were open and no longer are. They get no event: stop them, and do not answer.
    pub voided: Vec<OpenAction>,
    /// The host actions that now wait for an answer.
    pub open: Vec<OpenAction>,
}

impl World {
    /// Replaces every entity and all other state with a snapshot's, and emits no events.
    ///
    /// Add the types and set the level first. Types are matched by name, and what is in them as
    /// [`World::reload`] does. If nothing has been edited, the world goes on bit for bit as the saved one
    /// did. Handles to the saved entities are good again, and handles to types and fields stay so.
    ///
    /// # Errors
    /// If the snapshot is damaged. Then nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Restored> {
        let contents = snapshot.contents()?;
        let before = self.unended_actions();
        let losses = match contents {
            Some(contents) => self.replace_contents(contents),
            None => self.start_over(),
        };
        self.forget_last_tick();
        Ok(Restored { losses, voided: without(before, &self.unended_actions()), open: self.open_actions() })
    }

    /// Those that the host has seen start, and not yet seen end.
    fn unended_actions(&self) -> Vec<OpenAction> {
        [self.open_actions(), self.common.state.host_actions.cancelled.clone()].concat()
    }

    /// Drops what was derived from a state that has been replaced.
    pub(super) fn forget_last_tick(&mut self) {
        self.events.clear();
        self.ignored.clear();
        self.common.customs.clear();
        self.common.relations_stale = true;
    }

    fn replace_contents(&mut self, Contents { mut state, cohorts, open }: Contents) -> Vec<Loss> {
        let targets = self.match_types(&cohorts);
        self.reorder_types(&mut state, &targets);
        self.common.state = state;
        self.common.routes = Default::default();
        self.common.directory.clear();
        self.common.directory.list_players(&self.common.state.roster.players, 0);
        let mut losses = Vec::new();
        for ty in 0..self.populations.len() {
            losses.extend(self.replace_type(ty, &self.common.types[ty].blueprint.behavior.clone()));
        }
        for (cohort, target) in cohorts.iter().zip(targets) {
            match target {
                Some(ty) => losses.extend(self.admit(ty, cohort, Keep::Everything)),
                None => losses.extend(self.turn_away(cohort)),
            }
        }
        self.drop_undeclared_shared_facts();
        self.cancel_lost_actions(open);
        if !navigation::after_restore(self) {
            losses.push(Loss::of_world("the level has changed since the snapshot, so routes were dropped".into()));
        }
        losses
    }

    /// By saved type, the type here of the same name. Namesakes are paired in order.
    fn match_types(&self, cohorts: &[Cohort]) -> Vec<Option<usize>> {
        let mut unmatched: Vec<_> =
            self.common.types.iter().map(|entry| Some(entry.blueprint.behavior.name())).collect();
        let target = |cohort: &Cohort| {
            let ty = unmatched.iter().position(|&name| name == Some(&cohort.shape.name))?;
            unmatched[ty] = None;
            Some(ty)
        };
        cohorts.iter().map(target).collect()
    }

    /// Renumbers a saved state's types as this world's.
    fn reorder_types(&self, state: &mut State, targets: &[Option<usize>]) {
        let saved = std::mem::replace(&mut state.types, self.common.state.types.iter().map(emptied).collect());
        for (saved, &target) in saved.into_iter().zip(targets) {
            if let Some(ty) = target {
                state.types[ty] = saved;
            }
        }
        state.signals.retain_mut(|signal| {
            let Addressees::Group { ty, .. } = &mut signal.to else { return true };
            targets.get(*ty as usize).copied().flatten().map(|target| *ty = target as u32).is_some()
        });
    }

    /// Removes the saved NPCs of a type that is gone.
    fn turn_away(&mut self, cohort: &Cohort) -> Option<Loss> {
        let state = &mut self.common.state;
        for npc in cohort.entities() {
            state.roster.retire(npc);
            sparse_set(&mut state.visibility, npc, None);
            sparse_set(&mut state.anim_overrides, npc, None);
        }
        (cohort.len > 0)
            .then(|| Loss::of_type(&cohort.shape.name, "the type is gone, so its NPCs were removed".into(), cohort.len))
    }

    /// Keeps who is here and their props, and starts all else as it was at first.
    fn start_over(&mut self) -> Vec<Loss> {
        for ty in 0..self.populations.len() {
            for row in self.populations[ty].rows_with(flags::LIVE).collect::<Vec<_>>() {
                self.release(Place { ty, row });
                let (state, lane) = self.populations[ty].row_mut(row);
                state.set_point(body::POS, lane, state.point(body::HOME, lane));
                state.set_number(body::VEL_X, lane, 0.0);
                state.set_number(body::VEL_Z, lane, 0.0);
            }
        }
        let old = std::mem::take(&mut self.common.state);
        let types = old.types.iter().map(emptied).collect();
        let State { seed, roster, awake_limit, navigation, mut host_actions, .. } = old;
        host_actions.cancelled.clear();
        self.common.state = State { seed, roster, types, awake_limit, navigation, host_actions, ..State::default() };
        for ty in 0..self.populations.len() {
            let cohort = Cohort::of_type(self, ty);
            self.replace_type(ty, &self.common.types[ty].blueprint.behavior.clone());
            self.admit(ty, &cohort, Keep::Props);
        }
        navigation::after_restore(self);
        Vec::new()
    }
}

/// A type's settings, with no NPCs behind them.
pub(super) fn emptied(ty: &TypeState) -> TypeState {
    TypeState { think_every: ty.think_every, groups: Groups::default() }
}
