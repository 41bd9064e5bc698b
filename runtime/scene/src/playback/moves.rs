//! The timeline's `move`, which takes effect at once, or with a `speed` over many ticks.

use std::collections::BTreeMap;

use npcc_core::math::{TICKS_PER_SECOND, atan2, distance};
use npcc_core::model::Point;
use npcc_runtime::{Entity, Result, World};
use serde::{Deserialize, Serialize};

/// The moves under way, by entity number.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Moves(BTreeMap<u32, Move>);

#[derive(Clone, Serialize, Deserialize)]
struct Move {
    entity: Entity,
    at: Point,
    to: Point,
    /// In metres a second.
    speed: f32,
}

impl Moves {
    /// Sends an entity somewhere, in place of any move that it is making.
    pub fn start(&mut self, world: &mut World, entity: Entity, to: Point, speed: Option<f32>) -> Result<()> {
        if let Some(earlier) = self.0.remove(&entity.id()) {
            earlier.stop(world)?;
        }
        let Some(speed) = speed else { return world.set_position(entity, to) };
        let at = world.pose(entity)?.pos;
        if !entity.is_player() {
            world.set_host_moved(entity, true)?;
        } else if (at[0], at[2]) != (to[0], to[2]) {
            world.set_yaw(entity, atan2(to[0] - at[0], to[2] - at[2]))?;
        }
        self.0.insert(entity.id(), Move { entity, at, to, speed });
        Ok(())
    }

    /// Takes each one tick's way.
    pub fn advance(&mut self, world: &mut World) {
        self.0.retain(|_, under_way| under_way.advance(world).unwrap_or(false));
    }
}

impl Move {
    /// Says whether it is still under way. It fails if the entity has been removed.
    fn advance(&mut self, world: &mut World) -> Result<bool> {
        if self.at == self.to {
            return self.stop(world).map(|()| false);
        }
        let gap: Point = std::array::from_fn(|axis| self.to[axis] - self.at[axis]);
        let share = (self.speed / TICKS_PER_SECOND / distance(self.at, self.to)).min(1.0);
        self.at = if share < 1.0 { std::array::from_fn(|axis| self.at[axis] + gap[axis] * share) } else { self.to };
        world.set_position(self.entity, self.at)?;
        world.set_velocity(self.entity, gap.map(|gap| gap * share * TICKS_PER_SECOND))?;
        Ok(true)
    }

    fn stop(&self, world: &mut World) -> Result<()> {
        world.set_velocity(self.entity, [0.0; 3])?;
        if self.entity.is_player() { Ok(()) } else { world.set_host_moved(self.entity, false) }
    }
}
