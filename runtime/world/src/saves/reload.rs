//! Changing what NPCs run while they stay in their world.

use std::collections::HashSet;
use std::sync::Arc;

use npcc_core::model::Scope;

use super::loss::Loss;
use super::migration::Keep;
use super::npc_table::NpcTable;
use crate::code::Behavior;
use crate::host::actions::OpenAction;
use crate::storage::entities::Location;
use crate::storage::population::{Population, flags};
use crate::tick::archetype::Archetype;
use crate::tick::simulation::{Simulation, check_agreement};
use crate::values::{Entity, NpcType, Result};

impl Simulation {
    pub fn reload(&mut self, edits: Vec<(NpcType, Behavior)>) -> Result<Vec<Loss>> {
        let mut after: Vec<&Behavior> = self.globals.types.iter().map(|entry| &entry.archetype.behavior).collect();
        for (ty, behavior) in &edits {
            self.entry(*ty)?;
            after[ty.index()] = behavior;
        }
        for (ty, _) in &edits {
            let mut others = after.iter().enumerate().filter(|&(other, _)| other != ty.index());
            others.try_for_each(|(_, other)| check_agreement(after[ty.index()], other))?;
        }
        let losses = edits.iter().flat_map(|(ty, behavior)| self.reload_type(ty.index(), behavior)).collect();
        self.drop_undeclared_shared_facts();
        Ok(losses)
    }

    fn reload_type(&mut self, ty: usize, behavior: &Behavior) -> Vec<Loss> {
        // A route that was found for one body, or over some ground, may not suit another.
        let has_new_body = self.globals.types[ty].archetype.model().movement != behavior.model().movement;
        for row in self.populations[ty].rows_with(flags::LIVE).collect::<Vec<_>>() {
            let (state, archetype) = (&mut self.globals.state, &self.globals.types[ty].archetype);
            let (columns, lane) = self.populations[ty].row_mut(row);
            archetype.host_leaves.cancel_all(columns, lane, &mut state.host_actions);
            if has_new_body {
                archetype.navigation.release(columns, lane, &mut state.navigation);
            }
        }
        self.rebuild_type(ty, behavior)
    }

    pub fn change_type(&mut self, npc: Entity, ty: NpcType) -> Result<Vec<Loss>> {
        self.entry(ty)?;
        let location = self.globals.directory.locate(npc)?;
        if location.ty == ty.index() {
            return Ok(Vec::new());
        }
        self.release(location);
        let table = self.table_of_one(location);
        self.populations[location.ty].vacate(location.row);
        self.note_change(location.ty, npc);
        self.globals.state.departing.retain(|&departing| departing != npc);
        Ok(self.import(ty.index(), &table, Keep::FactsAndProps))
    }

    /// Gives a type a new archetype for `behavior`, its `think_every` and the presence of a level, and
    /// migrates its NPCs to it by name.
    pub fn rebuild_type(&mut self, ty: usize, behavior: &Behavior) -> Vec<Loss> {
        let (table, open) = (NpcTable::of_type(self, ty), self.open_actions());
        let mut losses = self.replace_type(ty, behavior);
        losses.extend(self.import(ty, &table, Keep::Everything));
        self.cancel_lost_actions(open);
        losses
    }

    /// Leaves a type with no NPCs and an archetype that suits the world's state. Returns what that costs shared facts.
    pub(super) fn replace_type(&mut self, ty: usize, behavior: &Behavior) -> Vec<Loss> {
        let spoiled = behavior.model().facts.iter().filter(|fact| self.globals.state.shared.is_spoiled_by(fact));
        let message = |name| format!("the shared fact {name} no longer allows a value that it had, which was replaced");
        let losses = spoiled.map(|fact| Loss::of_world(message(&fact.name))).collect();
        let think_every = self.globals.state.types[ty].think_every;
        self.globals.types[ty].archetype =
            Arc::new(Archetype::new(behavior, think_every, self.globals.level.is_some()));
        self.populations[ty] = Population::default();
        self.bind(ty);
        losses
    }

    /// Call once every type has its new archetype, since until then a fact may only be moving between them.
    pub(super) fn drop_undeclared_shared_facts(&mut self) {
        let facts = self.globals.types.iter().flat_map(|entry| &entry.archetype.model().facts);
        let declared: HashSet<&str> = facts.filter(|fact| fact.scope != Scope::Own).map(|fact| &*fact.name).collect();
        self.globals.state.shared.retain(|name| declared.contains(name));
        (0..self.populations.len()).for_each(|ty| self.bind(ty));
    }

    /// Every start ends exactly once, so an action whose leaf did not survive a migration is cancelled.
    pub(super) fn cancel_lost_actions(&mut self, before: Vec<OpenAction>) {
        let lost = without(before, &self.open_actions());
        self.globals.state.host_actions.cancelled.extend(lost);
    }

    pub(super) fn table_of_one(&self, location: Location) -> NpcTable {
        let archetype = &self.globals.types[location.ty].archetype;
        NpcTable::of_rows(archetype, &self.populations[location.ty], &self.globals.routes, &[location.row])
    }
}

pub(super) fn without(mut actions: Vec<OpenAction>, others: &[OpenAction]) -> Vec<OpenAction> {
    let others: HashSet<_> = others.iter().map(|action| (action.token, action.npc, &action.name)).collect();
    actions.retain(|action| !others.contains(&(action.token, action.npc, &action.name)));
    actions
}
