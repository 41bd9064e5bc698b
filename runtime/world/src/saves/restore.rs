//! Putting a snapshot into a world.

use std::borrow::Cow;

use npcc_core::program::body;

use super::loss::Loss;
use super::migration::Keep;
use super::npc_table::NpcTable;
use super::reload::without;
use super::snapshot::{Contents, Snapshot};
use crate::host::actions::OpenAction;
use crate::society::mail::Address;
use crate::society::signals::Addressees;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, sparse_set};
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;
use crate::tick::state::{State, TypeState};
use crate::values::Result;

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

impl Simulation {
    pub fn restore(&mut self, snapshot: Cow<'_, Snapshot>) -> Result<Restored> {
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
        [self.open_actions(), self.globals.state.host_actions.cancelled.clone()].concat()
    }

    /// Brings the level into line once the state and the columns have been replaced. Returns whether they came from
    /// this level; if not, routes are dropped.
    pub(super) fn restore_level(&mut self) -> bool {
        let is_same = self.level_editor().follow_state();
        self.list_doors(false);
        self.globals.state.navigation.free_orphaned_routes(&self.globals.directory);
        if !is_same {
            self.drop_routes();
        }
        is_same
    }

    fn replace_contents(&mut self, Contents { mut state, tables, open }: Contents) -> Vec<Loss> {
        let targets = self.match_types(&tables);
        self.reorder_types(&mut state, &targets);
        self.globals.state = state;
        self.globals.routes = Default::default();
        self.globals.directory.clear();
        self.globals.directory.list_players(&self.globals.state.roster.players, 0);
        let mut losses = Vec::new();
        for ty in 0..self.populations.len() {
            losses.extend(self.replace_type(ty, &self.globals.types[ty].archetype.behavior.clone()));
        }
        for (table, target) in tables.iter().zip(targets) {
            match target {
                Some(ty) => losses.extend(self.import(ty, table, Keep::Everything)),
                None => losses.extend(self.discard(table)),
            }
        }
        self.drop_undeclared_shared_facts();
        self.cancel_lost_actions(open);
        if !self.restore_level() {
            losses.push(Loss::of_world("the level has changed since the snapshot, so routes were dropped".into()));
        }
        losses
    }

    /// By saved type, the type here of the same name. Namesakes are paired in order.
    fn match_types(&self, tables: &[NpcTable]) -> Vec<Option<usize>> {
        let mut unmatched: Vec<_> =
            self.globals.types.iter().map(|entry| Some(entry.archetype.behavior.name())).collect();
        let target = |table: &NpcTable| {
            let ty = unmatched.iter().position(|&name| name == Some(&table.schema.name))?;
            unmatched[ty] = None;
            Some(ty)
        };
        tables.iter().map(target).collect()
    }

    /// Renumbers a saved state's types as this world's.
    fn reorder_types(&self, state: &mut State, targets: &[Option<usize>]) {
        let saved = std::mem::replace(
            &mut state.types,
            self.globals.state.types.iter().map(|ty| TypeState::new(ty.think_every)).collect(),
        );
        for (saved, &target) in saved.into_iter().zip(targets) {
            if let Some(ty) = target {
                state.types[ty] = saved;
            }
        }
        let renumber = |to: &mut Addressees| {
            let Addressees::Group { ty, .. } = to else { return true };
            targets.get(*ty as usize).copied().flatten().map(|target| *ty = target as u32).is_some()
        };
        state.signals.retain_mut(|signal| renumber(&mut signal.to));
        state.mail.letters.retain_mut(|letter| match &mut letter.to {
            Address::One(_) => true,
            Address::Many(to) => renumber(to),
        });
    }

    /// Removes the saved NPCs of a type that is gone. Players stay, without their facts.
    fn discard(&mut self, table: &NpcTable) -> Option<Loss> {
        let state = &mut self.globals.state;
        for npc in table.entities().filter(|entity| !entity.is_player()) {
            state.roster.retire(npc);
            sparse_set(&mut state.visibility, npc, None);
            sparse_set(&mut state.anim_overrides, npc, None);
        }
        (table.len > 0)
            .then(|| Loss::of_type(&table.schema.name, "the type is gone, so its NPCs were removed".into(), table.len))
    }

    /// Keeps who is here and their props, and starts all else as it was at first.
    fn start_over(&mut self) -> Vec<Loss> {
        for ty in 0..self.populations.len() {
            for row in self.populations[ty].rows_with(flags::LIVE).collect::<Vec<_>>() {
                self.release(Location { ty, row });
                let (state, lane) = self.populations[ty].row_mut(row);
                state.set_point(body::POS, lane, state.point(body::HOME, lane));
                state.set_number(body::VEL_X, lane, 0.0);
                state.set_number(body::VEL_Z, lane, 0.0);
            }
        }
        let old = std::mem::take(&mut self.globals.state);
        let types = old.types.iter().map(|ty| TypeState::new(ty.think_every)).collect();
        let State { seed, roster, names, awake_limit, navigation, mut host_actions, .. } = old;
        host_actions.cancelled.clear();
        self.globals.state =
            State { seed, roster, names, types, awake_limit, navigation, host_actions, ..State::default() };
        for ty in 0..self.populations.len() {
            let table = NpcTable::of_type(self, ty);
            self.replace_type(ty, &self.globals.types[ty].archetype.behavior.clone());
            self.import(ty, &table, Keep::Props);
        }
        self.restore_level();
        Vec::new()
    }
}
