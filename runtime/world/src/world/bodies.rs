//! What the host may say about a body: where it is, who moves it, how it looks.

use npcc_core::lane::Cells;
use npcc_core::math;
use npcc_core::model::Point;
use npcc_core::program::body;

use super::World;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Player, sparse_get, sparse_set};
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Result, at_least_zero, finite, position};

/// Where an entity is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In metres, with Y up.
    pub pos: Point,
    /// In metres a second.
    pub vel: Point,
    /// The x and z of the unit vector that it faces along.
    pub heading: [f32; 2],
}

impl Pose {
    /// The heading in radians, in (-pi, pi]: 0 faces +Z and pi/2 faces +X.
    pub fn yaw(&self) -> f32 {
        math::atan2(self.heading[0], self.heading[1])
    }

    pub(super) fn in_lane(state: &[Cells], lane: usize) -> Self {
        Self {
            pos: state.point(body::POS, lane),
            vel: [state.number(body::VEL_X, lane), 0.0, state.number(body::VEL_Z, lane)],
            heading: [state.number(body::HEADING_X, lane), state.number(body::HEADING_Z, lane)],
        }
    }
}

impl World {
    /// The pose of any entity.
    pub fn pose(&self, entity: Entity) -> Result<Pose> {
        self.simulation.pose(entity)
    }

    /// Moves a player, or teleports an NPC.
    pub fn set_position(&mut self, entity: Entity, pos: Point) -> Result<()> {
        self.simulation.set_position(entity, pos)
    }

    /// Turns a player or an NPC, in radians.
    pub fn set_yaw(&mut self, entity: Entity, yaw: f32) -> Result<()> {
        self.simulation.set_yaw(entity, yaw)
    }

    /// Sets what behaviours read as a player's `vel`, or the velocity that an NPC accelerates from,
    /// which has no y. It is in metres a second.
    pub fn set_velocity(&mut self, entity: Entity, vel: Point) -> Result<()> {
        self.simulation.set_velocity(entity, vel)
    }

    /// Shoves an NPC along the ground at `vel` metres a second, whose y is ignored.
    ///
    /// That velocity is apart from walking, adds to any earlier shove, slides along walls, and dies away by the type's
    /// `movement.drag`. A thing, a fixed NPC and a sleeper do not move.
    pub fn push(&mut self, npc: Entity, vel: Point) -> Result<()> {
        self.simulation.shove(npc, vel)
    }

    /// Says who moves an NPC. When the host does, a tick leaves its position alone, and its velocity
    /// and heading afterwards are the ones it wants: move it by those and write back where it got to.
    pub fn set_host_moved(&mut self, npc: Entity, host_moved: bool) -> Result<()> {
        self.simulation.set_host_moved(npc, host_moved)
    }

    /// Scales the range at which an entity is seen: 0.5 for a crouch, say. It starts at 1.
    pub fn set_visibility(&mut self, entity: Entity, scale: f32) -> Result<()> {
        self.simulation.set_visibility(entity, scale)
    }

    /// Makes [`crate::Npc::anim`] give `state` whatever the NPC picks, until called with none.
    pub fn override_anim(&mut self, npc: Entity, state: Option<&str>) -> Result<()> {
        self.simulation.override_anim(npc, state)
    }

    /// Names the states that an NPC's animator has. When it picks any other, it stays as it was.
    pub fn set_anim_states(&mut self, npc: Entity, states: &[impl AsRef<str>]) -> Result<()> {
        self.simulation.set_anim_states(npc, states.iter().map(AsRef::as_ref).collect())
    }
}

impl Simulation {
    pub(super) fn pose(&self, entity: Entity) -> Result<Pose> {
        if entity.is_player() {
            let Player { pos, vel, heading, .. } =
                self.globals.state.roster.players[self.globals.directory.player_index(entity)?];
            return Ok(Pose { pos, vel, heading });
        }
        let door = entity.door().filter(|_| self.globals.directory.contains(entity));
        if let Some(door) = door.and_then(|id| self.globals.level.as_ref()?.door(id)) {
            return Ok(Pose { pos: door.position(), vel: [0.0; 3], heading: [0.0, 1.0] });
        }
        let (state, lane) = self.row(self.globals.directory.locate(entity)?);
        Ok(Pose::in_lane(state, lane))
    }

    pub(super) fn set_position(&mut self, entity: Entity, pos: Point) -> Result<()> {
        let pos = position(pos)?;
        self.edit_body(entity, |player| player.pos = pos, |state, lane| state.set_point(body::POS, lane, pos))?;
        if !entity.is_player() {
            let location = self.globals.directory.locate(entity)?;
            let (state, lane) = self.populations[location.ty].row_mut(location.row);
            self.globals.types[location.ty].archetype.navigation.note_teleport(state, lane);
        }
        Ok(())
    }

    pub(super) fn set_yaw(&mut self, entity: Entity, yaw: f32) -> Result<()> {
        let heading = math::heading(finite("yaw", yaw)?);
        let turn = |state: &mut [Cells], lane| {
            state.set_number(body::HEADING_X, lane, heading[0]);
            state.set_number(body::HEADING_Z, lane, heading[1]);
        };
        self.edit_body(entity, |player| player.heading = heading, turn)
    }

    pub(super) fn set_velocity(&mut self, entity: Entity, vel: Point) -> Result<()> {
        let vel = position(vel)?;
        let push = |state: &mut [Cells], lane| {
            state.set_number(body::VEL_X, lane, vel[0]);
            state.set_number(body::VEL_Z, lane, vel[2]);
        };
        self.edit_body(entity, |player| player.vel = vel, push)
    }

    pub(super) fn shove(&mut self, npc: Entity, vel: Point) -> Result<()> {
        let [x, _, z] = position(vel)?;
        self.globals.directory.locate(npc)?;
        let shoves = &mut self.globals.state.shoves;
        sparse_set(shoves, npc, Some(sparse_get(shoves, npc).copied().unwrap_or_default().plus([x, z])));
        Ok(())
    }

    pub(super) fn set_host_moved(&mut self, npc: Entity, host_moved: bool) -> Result<()> {
        let (state, lane) = self.lane_mut(npc)?;
        let others = state.word(body::FLAGS, lane) & !flags::HOST_MOVED;
        state.set_word(body::FLAGS, lane, others | if host_moved { flags::HOST_MOVED } else { 0 });
        Ok(())
    }

    pub(super) fn set_visibility(&mut self, entity: Entity, scale: f32) -> Result<()> {
        let scale = at_least_zero("visibility", scale)?;
        self.edit_body(entity, |player| player.visibility = scale, |_, _| {})?;
        if !entity.is_player() {
            sparse_set(&mut self.globals.state.visibility, entity, (scale != 1.0).then_some(scale));
        }
        Ok(())
    }

    pub(super) fn override_anim(&mut self, npc: Entity, state: Option<&str>) -> Result<()> {
        self.globals.directory.locate(npc)?;
        let overrides = &mut self.globals.state.anim_overrides;
        if sparse_get(overrides, npc).map(|current| &**current) != state {
            sparse_set(overrides, npc, state.map(Into::into));
        }
        Ok(())
    }

    pub(super) fn set_anim_states(&mut self, npc: Entity, states: Vec<&str>) -> Result<()> {
        let location = self.globals.directory.locate(npc)?;
        if let Some(animation) = &self.globals.types[location.ty].archetype.animation {
            let (state, lane) = self.populations[location.ty].row_mut(location.row);
            animation.restrict(state, lane, |name| states.contains(&name));
        }
        Ok(())
    }

    fn edit_body(
        &mut self,
        entity: Entity,
        player: impl FnOnce(&mut Player),
        npc: impl FnOnce(&mut [Cells], usize),
    ) -> Result<()> {
        if entity.is_player() {
            player(&mut self.globals.state.roster.players[self.globals.directory.player_index(entity)?]);
        } else {
            let (state, lane) = self.lane_mut(entity)?;
            npc(state, lane);
        }
        Ok(())
    }

    fn lane_mut(&mut self, npc: Entity) -> Result<(&mut [Cells], usize)> {
        let location = self.globals.directory.locate(npc)?;
        self.note_thing_changed(location.ty, npc);
        Ok(self.populations[location.ty].row_mut(location.row))
    }
}
