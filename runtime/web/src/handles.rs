//! JavaScript's handles for entities. An [`Entity`] has more bits than a number, so a handle is its id, plus one so as never
//! to be falsy.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Reader};
use npcc_runtime::{Entity, World};
use npcc_scene::EntityReader;
use npcc_scene::trace::Naming;
use serde::Serialize;

use crate::request::{Arguments, Outcome, Refusal};

pub fn handle(entity: Entity) -> u64 {
    u64::from(entity.id()) + 1
}

#[derive(Default)]
pub struct Handles {
    /// It may hold entities that have gone.
    entities: RefCell<HashMap<u64, Entity>>,
    /// Whether a handle that is not there is known to be no one's, without searching the world.
    is_complete: Cell<bool>,
}

impl Handles {
    /// Call when entities may have appeared other than by [`Self::add`].
    pub fn invalidate(&self) {
        self.is_complete.set(false);
    }

    pub fn add(&self, world: &World, entity: Entity) -> u64 {
        let entities = &mut self.entities.borrow_mut();
        // Those that have gone are swept out before the map would grow, so it stays in proportion to the world.
        if entities.len() == entities.capacity() {
            entities.retain(|_, &mut entity| world.contains(entity));
            let present = entities.len();
            entities.reserve(present);
        }
        entities.insert(handle(entity), entity);
        handle(entity)
    }
}

/// Finds a world's entities by their handles.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub world: &'a World,
    pub handles: &'a Handles,
}

impl Lookup<'_> {
    pub fn find(self, wanted: f64) -> Outcome<Entity> {
        let (world, entities) = (self.world, &mut self.handles.entities.borrow_mut());
        let known = |entities: &HashMap<u64, Entity>| {
            entities
                .get(&(wanted as u64))
                .copied()
                .filter(|&entity| handle(entity) as f64 == wanted && world.contains(entity))
        };
        if known(entities).is_none() && !self.handles.is_complete.replace(true) {
            let doors = world.level().into_iter().flat_map(|level| level.doors());
            let doors = doors.filter_map(|(door, _)| world.door_entity(door));
            let all = world.npcs().map(|npc| npc.entity()).chain(world.players()).chain(doors);
            entities.clear();
            entities.extend(all.map(|entity| (handle(entity), entity)));
        }
        known(entities).ok_or_else(|| Refusal(format!("entity {wanted} has been removed, or was never in this world")))
    }

    /// Reads the next argument as a handle.
    pub fn take(self, arguments: &mut Arguments<'_>) -> Outcome<Entity> {
        arguments.take("entity", |reader, json, field| self.read_entity(reader, json, field))
    }
}

impl EntityReader for Lookup<'_> {
    type Found = Entity;

    fn read_entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Entity> {
        let number = json.as_f64().or_else(|| reader.expected(json, field, "an entity's handle"))?;
        self.find(number).map_err(|refusal| reader.error(Code::UnknownName, json, field, refusal.0)).ok()
    }
}

pub struct ByHandle;

impl Naming for ByHandle {
    fn written(&self, entity: Entity) -> impl Serialize {
        handle(entity)
    }
}
