//! Adding and removing entities, and putting them to sleep.

use npcc_core::math;
use npcc_core::model::Point;
use npcc_core::program::body;

use super::World;
use crate::storage::columns::Lanes;
use crate::storage::entities::Player;
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, NpcType, Result, finite, position};

impl World {
    /// Adds an NPC or a thing with its type's default facts and props. `yaw` is in radians: 0 faces +Z and
    /// pi/2 faces +X.
    pub fn spawn(&mut self, ty: NpcType, pos: Point, yaw: f32) -> Result<Entity> {
        self.simulation.spawn(ty, pos, yaw)
    }

    /// Adds something for NPCs to see and refer to, which the host moves.
    pub fn spawn_player(&mut self, pos: Point, yaw: f32) -> Result<Entity> {
        self.simulation.spawn_player(pos, yaw)
    }

    /// Adds a player that has the traits, facts and props of a type of thing, and runs its rates, `update` and `gone`.
    ///
    /// # Errors
    /// If the type is not a thing, or has an `at`.
    pub fn spawn_player_as(&mut self, ty: NpcType, pos: Point, yaw: f32) -> Result<Entity> {
        self.simulation.spawn_player_as(ty, pos, yaw)
    }

    /// Removes an NPC, a thing or a player. Facts that held it read as none from now on, and its open host
    /// actions are cancelled with the next tick's events.
    pub fn remove(&mut self, entity: Entity) -> Result<()> {
        self.simulation.remove(entity)
    }

    /// Those whose `gone` held on the last tick, for the npcc tools. A game reads [`crate::Event::Gone`].
    #[doc(hidden)]
    pub fn departing(&self) -> &[Entity] {
        &self.simulation.globals.state.departing
    }

    /// Puts an NPC to sleep, or wakes it. Asleep, it neither senses, thinks nor moves, and others can
    /// still see it. Falling asleep releases its reservations and claims, and cancels its host actions. A thing
    /// never sleeps.
    pub fn set_asleep(&mut self, npc: Entity, asleep: bool) -> Result<()> {
        self.simulation.set_asleep(npc, asleep)
    }

    /// Keeps only the `limit` NPCs nearest to any player awake, chosen afresh on each tick, with ties
    /// to the lower id. Those put to sleep by [`World::set_asleep`] stay so and take up none of it.
    pub fn set_awake_limit(&mut self, limit: Option<u32>) {
        self.simulation.set_awake_limit(limit);
    }

    /// Whether the entity is in this world.
    pub fn contains(&self, entity: Entity) -> bool {
        self.simulation.globals.directory.contains(entity)
    }
}

impl Simulation {
    pub(super) fn spawn(&mut self, ty: NpcType, pos: Point, yaw: f32) -> Result<Entity> {
        self.entry(ty)?;
        let (pos, heading) = (position(pos)?, math::heading(finite("yaw", yaw)?));
        let npc = self.globals.state.roster.allocate(false)?;
        let location = self.push_npc(ty.index(), npc);
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
        state.set_point(body::POS, lane, pos);
        state.set_point(body::HOME, lane, pos);
        state.set_number(body::HEADING_X, lane, heading[0]);
        state.set_number(body::HEADING_Z, lane, heading[1]);
        Ok(npc)
    }

    pub(super) fn spawn_player(&mut self, pos: Point, yaw: f32) -> Result<Entity> {
        let (pos, heading) = (position(pos)?, math::heading(finite("yaw", yaw)?));
        let roster = &mut self.globals.state.roster;
        let entity = roster.allocate(true)?;
        roster.players.push(Player { entity, pos, vel: [0.0; 3], heading, visibility: 1.0 });
        self.globals.directory.list_players(&roster.players, roster.players.len() - 1);
        Ok(entity)
    }

    pub(super) fn spawn_player_as(&mut self, ty: NpcType, pos: Point, yaw: f32) -> Result<Entity> {
        let model = self.entry(ty)?.archetype.model();
        if !model.is_thing || model.at.is_some() {
            let lack = if model.is_thing { "has an `at`, and only the host moves a player" } else { "is an NPC" };
            return Err(Error::WrongType(format!(
                "a player takes its facts from a thing, and type {} {lack}",
                model.name
            )));
        }
        let player = self.spawn_player(pos, yaw)?;
        let location = self.push_npc(ty.index(), player);
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
        [body::POS, body::HOME].into_iter().for_each(|column| state.set_point(column, lane, pos.map(math::storable)));
        Ok(player)
    }

    pub(super) fn set_asleep(&mut self, npc: Entity, asleep: bool) -> Result<()> {
        let location = self.globals.directory.locate(npc)?;
        self.set_sleep_flag(location, flags::ASLEEP, asleep);
        Ok(())
    }
}
