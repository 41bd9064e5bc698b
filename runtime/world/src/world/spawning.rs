//! Adding and removing entities.

use npcc_core::lane::BATCH;
use npcc_core::math;
use npcc_core::model::{Point, PropKind};
use npcc_core::program::body;

use super::views::entity_in;
use super::{NpcType, World};
use crate::columns::Lanes;
use crate::entities::{Entity, Place, Player};
use crate::error::Result;
use crate::population::flags;
use crate::state::sparse_set;
use crate::value::{finite, position};
use crate::{host_actions, navigation, queries};

impl World {
    /// Adds an NPC with its type's default facts and props. `yaw` is in radians: 0 faces +Z and
    /// pi/2 faces +X.
    pub fn spawn(&mut self, ty: NpcType, pos: Point, yaw: f32) -> Result<Entity> {
        self.entry(ty)?;
        let (pos, heading) = (position(pos)?, math::heading(finite("yaw", yaw)?));
        let npc = self.common.state.roster.enrol(false)?;
        let place = self.push_npc(ty.index(), npc);
        let (state, lane) = self.populations[place.ty].row_mut(place.row);
        state.set_point(body::POS, lane, pos);
        state.set_point(body::HOME, lane, pos);
        state.set_number(body::HEADING_X, lane, heading[0]);
        state.set_number(body::HEADING_Z, lane, heading[1]);
        Ok(npc)
    }

    /// Gives an enrolled NPC a row of defaults at the end of a type.
    pub(crate) fn push_npc(&mut self, ty: usize, npc: Entity) -> Place {
        let blueprint = &self.common.types[ty].blueprint;
        let population = &mut self.populations[ty];
        let row = population.push(&blueprint.layout, self.common.state.tick);
        let (state, lane) = population.row_mut(row);
        state.set_word(body::ID, lane, npc.id);
        state.set_word(body::REFERENCE, lane, npc.reference as u32);
        for (prop, &column) in blueprint.model().props.iter().zip(&blueprint.program().props) {
            if let PropKind::Route(points) = &prop.kind {
                state.set_word(column, lane, self.common.routes.intern(points));
                state.set_number(column + 1, lane, points.len() as f32);
            }
        }
        let place = Place { ty, row };
        self.common.directory.list(npc, place);
        place
    }

    /// Adds something for NPCs to see and refer to, which the host moves.
    pub fn spawn_player(&mut self, pos: Point, yaw: f32) -> Result<Entity> {
        let (pos, heading) = (position(pos)?, math::heading(finite("yaw", yaw)?));
        let roster = &mut self.common.state.roster;
        let entity = roster.enrol(true)?;
        roster.players.push(Player { entity, pos, vel: [0.0; 3], heading, visibility: 1.0 });
        self.common.directory.list_players(&roster.players, roster.players.len() - 1);
        Ok(entity)
    }

    /// Removes an NPC or a player. Facts that held it read as none from now on, and its open host
    /// actions are cancelled with the next tick's events.
    pub fn remove(&mut self, entity: Entity) -> Result<()> {
        if entity.is_player() {
            let index = self.common.directory.player_index(entity)?;
            let players = &mut self.common.state.roster.players;
            players.remove(index);
            self.common.directory.list_players(players, index);
        } else {
            let place = self.common.directory.place(entity)?;
            self.release(place);
            self.populations[place.ty].vacate(place.row);
            sparse_set(&mut self.common.state.visibility, entity, None);
            sparse_set(&mut self.common.state.anim_overrides, entity, None);
        }
        self.common.directory.unlist(entity);
        self.common.state.roster.retire(entity);
        Ok(())
    }

    /// Whether the entity is in this world.
    pub fn contains(&self, entity: Entity) -> bool {
        self.common.directory.contains(entity)
    }

    /// Gives up all that an NPC holds outside its columns, as it leaves, sleeps or changes type.
    pub(crate) fn release(&mut self, place: Place) {
        host_actions::cancel_all(self, place);
        queries::release(self, place);
        navigation::release(self, place);
    }

    pub(crate) fn compact(&mut self) {
        for ty in 0..self.populations.len() {
            if self.populations[ty].wants_compacting() {
                self.populations[ty].compact();
                self.list_npcs(ty);
            }
        }
    }

    /// Records in the directory where each NPC of a type now is.
    pub(crate) fn list_npcs(&mut self, ty: usize) {
        let population = &self.populations[ty];
        for row in population.rows_with(flags::LIVE) {
            self.common.directory.list(entity_in(population.row(row).0, row % BATCH), Place { ty, row });
        }
    }
}
