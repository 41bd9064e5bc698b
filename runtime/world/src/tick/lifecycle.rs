//! An NPC's row from spawning to removal, and what the NPC holds outside it.

use npcc_core::model::PropKind;
use npcc_core::program::body;

use super::simulation::Simulation;
use crate::host::actions::OpenAction;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, entity_in, sparse_set};
use crate::storage::population::flags;
use crate::values::{Entity, Result};

impl Simulation {
    /// Gives a new NPC a row of defaults at the end of a type.
    pub fn push_npc(&mut self, ty: usize, npc: Entity) -> Location {
        let archetype = &self.globals.types[ty].archetype;
        let population = &mut self.populations[ty];
        let row = population.push(1, &archetype.layout, self.globals.state.tick);
        let (state, lane) = population.row_mut(row);
        state.set_word(body::ID, lane, npc.id);
        state.set_word(body::REFERENCE, lane, npc.reference as u32);
        for (prop, &column) in archetype.model().props.iter().zip(&archetype.program().props) {
            if let PropKind::Route(points) = &prop.kind {
                state.set_word(column, lane, self.globals.routes.intern(points));
                state.set_number(column + 1, lane, points.len() as f32);
            }
        }
        let location = Location { ty, row };
        self.globals.directory.list(npc, location);
        self.note_change(ty, npc);
        location
    }

    pub fn remove(&mut self, entity: Entity) -> Result<()> {
        let row = self.globals.directory.locate_facts(entity);
        if entity.is_player() {
            let index = self.globals.directory.player_index(entity)?;
            self.globals.state.roster.players.remove(index);
            self.globals.directory.list_players(&self.globals.state.roster.players, index);
        }
        match row {
            Ok(location) => self.vacate(location, entity),
            Err(error) if !entity.is_player() => return Err(error),
            Err(_) => {}
        }
        sparse_set(&mut self.globals.state.visibility, entity, None);
        sparse_set(&mut self.globals.state.anim_overrides, entity, None);
        self.globals.directory.unlist(entity);
        self.globals.state.roster.retire(entity);
        Ok(())
    }

    /// Removes those whose `gone` held on the last tick, unless the host has done so.
    pub(super) fn remove_departed(&mut self) {
        let mut departing = std::mem::take(&mut self.globals.state.departing);
        departing.drain(..).for_each(|entity| _ = self.remove(entity));
        self.globals.state.departing = departing;
    }

    fn vacate(&mut self, location: Location, entity: Entity) {
        self.release(location);
        self.populations[location.ty].vacate(location.row);
        self.note_change(location.ty, entity);
    }

    /// Gives up all that an NPC holds outside its columns, as it leaves, sleeps or changes type.
    pub fn release(&mut self, location: Location) {
        let (state, archetype) = (&mut self.globals.state, &self.globals.types[location.ty].archetype);
        let (columns, lane) = self.populations[location.ty].row_mut(location.row);
        archetype.host_leaves.cancel_all(columns, lane, &mut state.host_actions);
        archetype.queries.give_up_claims(columns, lane, &self.globals.directory, state.tick, &mut state.given_up);
        archetype.queries.release(columns, lane);
        archetype.navigation.release(columns, lane, &mut state.navigation);
    }

    /// Every host action that waits for an answer, in the order of NPCs.
    pub fn open_actions(&self) -> Vec<OpenAction> {
        let types = self.globals.types.iter().map(|entry| &entry.archetype.host_leaves).zip(&self.populations);
        let open = types.filter(|(leaves, _)| !leaves.is_empty()).flat_map(|(leaves, population)| {
            population
                .rows_with(flags::LIVE)
                .map(|row| population.row(row))
                .flat_map(|(state, lane)| leaves.open(state, lane))
        });
        open.collect()
    }

    pub(super) fn compact(&mut self) {
        for ty in 0..self.populations.len() {
            if self.populations[ty].wants_compacting() {
                self.populations[ty].compact();
                self.list_npcs(ty);
            }
        }
    }

    /// Records in the directory where each NPC of a type now is.
    fn list_npcs(&mut self, ty: usize) {
        let population = &self.populations[ty];
        for row in population.rows_with(flags::LIVE) {
            let (state, lane) = population.row(row);
            self.globals.directory.list(entity_in(state, lane), Location { ty, row });
        }
    }
}
