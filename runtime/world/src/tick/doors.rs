//! The level's doors as entities, and who gets to open and shut them.

use npcc_nav::{Body, DoorId};
use serde::{Deserialize, Serialize};

use super::simulation::{Globals, Simulation};
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Error, Event, Result};

/// What the host has done to doors since the last tick.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct HostDoors {
    /// Those that it has asked to be open, whether or not they were already. Nothing shuts them on this tick.
    held_open: Vec<DoorId>,
    /// The changes that have yet to be told as events.
    switched: Vec<(DoorId, bool)>,
}

clone_in_place!(HostDoors { held_open, switched });

/// An NPC's `act.open` or `act.shut`.
#[derive(Clone, Copy)]
pub(super) struct DoorRequest {
    pub door: DoorId,
    pub open: bool,
    pub by: Entity,
}

impl Simulation {
    /// Gives each of the level's doors an entity. Unless the level `is_new`, those that have one keep it.
    pub fn list_doors(&mut self, is_new: bool) {
        let Globals { state, level, directory, .. } = &mut self.globals;
        state.roster.doors.iter().for_each(|&door| directory.unlist(door));
        let count = level.as_ref().map_or(0, |level| level.doors().len());
        state.roster.set_doors(if is_new { 0 } else { count }, count);
        state.roster.doors.iter().for_each(|&door| directory.list_door(door));
        if is_new {
            state.doors = HostDoors::default();
        }
        self.caches.publisher.is_current = false;
    }

    /// Between ticks. Returns whether the door is now as the host wants it.
    pub fn set_door(&mut self, door: DoorId, open: bool) -> Result<bool> {
        let level = self.globals.level.as_ref().ok_or_else(|| Error::Level("the world has no level".into()))?;
        level.door(door).ok_or_else(|| Error::Level(format!("the level has no door with id {}", door.0)))?;
        let held_open = &mut self.globals.state.doors.held_open;
        if open && !held_open.contains(&door) {
            held_open.push(door);
        }
        if self.switch_door(door, open) {
            self.globals.state.doors.switched.push((door, open));
        }
        Ok(self.is_door_open(door) == Some(open))
    }

    pub(super) fn announce_doors(&mut self) {
        let mut switched = std::mem::take(&mut self.globals.state.doors.switched);
        switched.drain(..).for_each(|(door, open)| self.announce_door(door, open, None));
        self.globals.state.doors.switched = switched;
    }

    /// After all batches have run: does what NPCs have asked of doors.
    pub(super) fn switch_doors(&mut self) {
        self.globals.state.navigation.switched_doors.clear();
        let mut requests = std::mem::take(&mut self.caches.door_requests);
        // The first request for each door decides: one to open it if there is any, and from the lowest id.
        requests.sort_unstable_by_key(|request| (request.door, !request.open, request.by));
        requests.dedup_by_key(|request| request.door);
        for DoorRequest { door, open, by } in requests.drain(..) {
            if self.switch_door(door, open) {
                self.announce_door(door, open, Some(by));
            }
        }
        self.caches.door_requests = requests;
        self.globals.state.doors.held_open.clear();
    }

    /// Returns whether that changed it.
    fn switch_door(&mut self, door: DoorId, open: bool) -> bool {
        self.is_door_open(door) == Some(!open)
            && (open || self.can_shut(door))
            && self.door_editor().switch_door(door, open).unwrap_or(false)
    }

    fn is_door_open(&self, door: DoorId) -> Option<bool> {
        Some(self.globals.level.as_ref()?.door(door)?.open)
    }

    fn can_shut(&self, id: DoorId) -> bool {
        let Globals { state, types, level: Some(level), .. } = &self.globals else { return false };
        let is_in = |pos| level.door(id).is_some_and(|door| door.meets(pos, pos, Body::default()));
        let mut npcs = types.iter().zip(&self.populations).filter(|(entry, _)| !entry.archetype.model().is_thing);
        !state.doors.held_open.contains(&id)
            && !state.roster.players.iter().any(|player| is_in(player.pos))
            && !npcs.any(|(entry, population)| entry.archetype.navigation.blocks_door(population, level, id))
    }

    fn announce_door(&mut self, id: DoorId, open: bool, by: Option<Entity>) {
        let name = self.globals.level.as_ref().and_then(|level| level.door(id)).map(|door| door.name.clone());
        let event =
            self.globals.state.roster.door(id).zip(name).map(|(door, name)| Event::Door { by, door, name, open });
        self.events.extend(event);
    }
}
