//! Adding a table of NPCs to a type in a world.

use npcc_core::model::PropKind;
use npcc_core::program::body;

use super::loss::Loss;
use super::migration::{Keep, Migration};
use super::npc_table::NpcTable;
use super::schema::Schema;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, entity_in};
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;

impl Simulation {
    /// Appends a table, whose entities are already in the roster, to a type.
    pub(super) fn import(&mut self, ty: usize, table: &NpcTable, keep: Keep) -> Vec<Loss> {
        if table.len == 0 {
            return Vec::new();
        }
        let (archetype, tick) = (&*self.globals.types[ty].archetype, self.globals.state.tick);
        let population = &mut self.populations[ty];
        let first_row = population.push(table.len, &archetype.layout, tick);
        for (npc, row) in table.entities().zip(first_row..) {
            self.globals.directory.list(npc, Location { ty, row });
        }
        let props = archetype.model().props.iter().zip(&archetype.program().props);
        let routes = props.filter_map(|(prop, &column)| match &prop.kind {
            PropKind::Route(default) => Some((column, default)),
            _ => None,
        });
        // A route's default is not a constant word, so `push` could not give it.
        for (column, default) in routes.clone() {
            let start = self.globals.routes.intern(default);
            for row in first_row..population.rows {
                let (state, lane) = population.row_mut(row);
                state.set_word(column, lane, start);
            }
        }
        let schema = Schema::of(archetype);
        let migration = Migration::new(table, archetype, &schema, keep);
        let mut losses = migration.fill(population, first_row, &mut self.globals.routes);
        let is_exact = keep == Keep::Everything && table.schema.columns == schema.columns;
        for row in first_row..population.rows {
            let (state, lane) = population.row_mut(row);
            for (column, _) in routes.clone() {
                state.set_number(column + 1, lane, self.globals.routes.points(state.word(column, lane)).len() as f32);
            }
            // What it last decided may need arguments that the old layout did not hold, so it thinks at once.
            let afresh = if is_exact { 0 } else { flags::FRESH };
            state.set_word(body::FLAGS, lane, state.word(body::FLAGS, lane) | flags::LIVE | afresh);
        }
        self.note_import();
        losses.extend(self.settle_newcomers(ty, first_row));
        losses
    }

    /// The rows from `first_row` on may have come from a type of the other kind. A thing never sleeps, and a player
    /// can take its facts only from a thing.
    fn settle_newcomers(&mut self, ty: usize, first_row: usize) -> Option<Loss> {
        let (is_thing, mut players) = (self.archetype(ty).model().is_thing, 0);
        for row in first_row..self.populations[ty].rows {
            let (state, lane) = self.populations[ty].row_mut(row);
            let entity = entity_in(state, lane);
            if is_thing {
                let others = state.word(body::FLAGS, lane) & !(flags::ASLEEP | flags::DISTANT);
                state.set_word(body::FLAGS, lane, others | flags::AWAKE);
            } else if entity.is_player() {
                self.populations[ty].vacate(row);
                self.globals.directory.unlist_facts(entity);
                players += 1;
            }
            self.note_change(ty, entity);
        }
        let message = "the type is no longer a thing, so its players have no facts";
        (players > 0).then(|| Loss::of_type(self.archetype(ty).behavior.name(), message.into(), players))
    }
}
