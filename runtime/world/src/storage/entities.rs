//! Who is in the world: handles, references, and where each NPC's row is.
//!
//! Columns hold a bare *reference*: positive for an NPC, negative for a player, 0 for none. That keeps
//! kernels free of generation checks. It is safe because a removed entity's reference is cleared from
//! every column on the next tick, and only after that given out again. Handles, which outlive ticks,
//! carry the entity's id as their generation.

use npcc_core::lane::Cells;
use npcc_core::model::{FactKind, Point};
use npcc_core::program::body;
use npcc_nav::DoorId;
use serde::{Deserialize, Serialize};

use super::columns::Lanes;
use super::reuse::clone_in_place;
use crate::values::{DOOR_IDS, Entity, Error, MAX_ENTITIES, Result, Value};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Player {
    pub entity: Entity,
    pub pos: Point,
    pub vel: Point,
    pub heading: [f32; 2],
    /// Scales the range at which it is seen.
    pub visibility: f32,
}

/// The ids and references that have been given out, and the players. It is saved.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub next_id: u32,
    /// In spawn order, so by rising id.
    pub players: Vec<Player>,
    pub npc_references: References,
    pub player_references: References,
    /// One for each of the level's doors, in order. Their references are drawn from those of NPCs.
    #[serde(default)]
    pub doors: Vec<Entity>,
}
clone_in_place!(Roster { next_id, players, npc_references, player_references, doors });

/// Gives out the numbers from 1 up, and takes them back.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct References {
    pub highest: u32,
    pub free: Vec<u32>,
    /// Those of entities removed since the last tick, which columns may still hold.
    pub retiring: Vec<u32>,
}
clone_in_place!(References { highest, free, retiring });

impl References {
    fn take(&mut self) -> Result<i32> {
        if self.free.is_empty() && self.highest as usize == MAX_ENTITIES {
            return Err(Error::OutOfRange(format!("a world holds at most {MAX_ENTITIES} NPCs, and as many players")));
        }
        Ok(self.free.pop().unwrap_or_else(|| {
            self.highest += 1;
            self.highest
        }) as i32)
    }
}

impl Roster {
    pub fn allocate(&mut self, player: bool) -> Result<Entity> {
        let reference = if player { -self.player_references.take()? } else { self.npc_references.take()? };
        let id = self.next_id;
        self.next_id = id.wrapping_add(1) % DOOR_IDS;
        Ok(Entity { id, reference })
    }

    /// Leaves the roster with `count` doors. The first `kept` keep their entities, and the rest get new ones.
    pub fn set_doors(&mut self, kept: usize, count: usize) {
        for door in self.doors.split_off(kept.min(count).min(self.doors.len())) {
            self.retire(door);
        }
        while self.doors.len() < count
            && let Ok(reference) = self.npc_references.take()
        {
            self.doors.push(Entity::of_door(DoorId(self.doors.len() as u32 + 1), reference));
        }
    }

    pub fn door(&self, id: DoorId) -> Option<Entity> {
        self.doors.get((id.0 as usize).checked_sub(1)?).copied()
    }

    pub fn retire(&mut self, entity: Entity) {
        let references = if entity.is_player() { &mut self.player_references } else { &mut self.npc_references };
        references.retiring.push(entity.reference.unsigned_abs());
    }

    pub fn any_retiring(&self) -> bool {
        !(self.npc_references.retiring.is_empty() && self.player_references.retiring.is_empty())
    }

    /// Call once no column holds a retiring reference.
    pub fn finish_retiring(&mut self) {
        for references in [&mut self.npc_references, &mut self.player_references] {
            references.free.append(&mut references.retiring);
        }
    }
}

/// Where an NPC's columns are. Locations sort by type and then in spawn order, which is the order that NPCs act in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    pub ty: usize,
    pub row: usize,
}

/// From a reference to its entity. Rows change on compaction, so this is never saved.
#[derive(Default)]
pub(crate) struct Directory {
    npcs: Vec<Listing>,
    players: Vec<Listing>,
    /// For the players that have facts, the row of a thing's type that holds them.
    player_facts: Vec<Listing>,
}
clone_in_place!(Directory { npcs, players, player_facts });

#[derive(Clone, Copy)]
struct Listing {
    id: u32,
    ty: u32,
    /// For a player, its index in the roster.
    row: u32,
}

const VACANT: Listing = Listing { id: 0, ty: u32::MAX, row: 0 };
/// The `ty` of a door, which has no columns.
const DOOR: u32 = VACANT.ty - 1;

impl Directory {
    pub const BYTES_PER_ENTITY: usize = size_of::<Listing>();

    fn listing(&self, reference: i32) -> Option<&Listing> {
        let listings = if reference < 0 { &self.players } else { &self.npcs };
        listings.get(reference.unsigned_abs() as usize).filter(|listing| listing.ty != VACANT.ty)
    }

    /// Notes where the columns of an NPC, a thing or a player with facts are.
    pub fn list(&mut self, entity: Entity, location: Location) {
        let listing = Listing { id: entity.id, ty: location.ty as u32, row: location.row as u32 };
        write(if entity.is_player() { &mut self.player_facts } else { &mut self.npcs }, entity, listing);
    }

    /// Notes the index of each player, from the `from`-th on.
    pub fn list_players(&mut self, players: &[Player], from: usize) {
        for (row, player) in players.iter().enumerate().skip(from) {
            write(&mut self.players, player.entity, Listing { id: player.entity.id, ty: 0, row: row as u32 });
        }
    }

    pub fn list_door(&mut self, door: Entity) {
        write(&mut self.npcs, door, Listing { id: door.id, ty: DOOR, row: 0 });
    }

    pub fn unlist(&mut self, entity: Entity) {
        write(if entity.is_player() { &mut self.players } else { &mut self.npcs }, entity, VACANT);
        if entity.is_player() {
            self.unlist_facts(entity);
        }
    }

    /// Makes a player one without facts.
    pub fn unlist_facts(&mut self, player: Entity) {
        write(&mut self.player_facts, player, VACANT);
    }

    pub fn clear(&mut self) {
        self.npcs.clear();
        self.players.clear();
        self.player_facts.clear();
    }

    /// The entity that a column's word refers to, if it is still there.
    pub fn entity(&self, reference: u32) -> Option<Entity> {
        let reference = reference as i32;
        self.listing(reference).map(|listing| Entity { id: listing.id, reference })
    }

    /// A value of a fact's type, from the words that a column or a payload has for it.
    pub fn decode(&self, kind: &FactKind, word: impl Fn(usize) -> u32) -> Value {
        Value::decode(kind, word, |reference| self.entity(reference))
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.entity(entity.reference as u32) == Some(entity)
    }

    /// The word that a column holds for an entity: 0 if it is none or gone.
    pub fn reference(&self, entity: Option<Entity>) -> u32 {
        entity.filter(|&entity| self.contains(entity)).map_or(0, |entity| entity.reference as u32)
    }

    #[inline]
    pub fn locate(&self, npc: Entity) -> Result<Location> {
        let listing = self.with_columns(npc)?;
        if npc.is_player() {
            return Err(Error::WrongType("the entity is a player, not an NPC".into()));
        }
        Ok(Location { ty: listing.ty as usize, row: listing.row as usize })
    }

    /// As [`Directory::locate`], for a player with facts too.
    pub fn locate_facts(&self, entity: Entity) -> Result<Location> {
        self.with_columns(entity)?;
        self.location(entity.reference as u32)
            .ok_or_else(|| Error::WrongType("the entity is a player without facts, not an NPC".into()))
    }

    /// Where the columns of the entity that a word refers to are, if it is there and has any.
    #[inline]
    pub fn location(&self, reference: u32) -> Option<Location> {
        let listings = if (reference as i32) < 0 { &self.player_facts } else { &self.npcs };
        let listing = listings.get((reference as i32).unsigned_abs() as usize).filter(|listing| listing.ty < DOOR)?;
        Some(Location { ty: listing.ty as usize, row: listing.row as usize })
    }

    /// The word itself, or 0 if its entity has gone.
    #[inline]
    pub fn if_present(&self, reference: u32) -> u32 {
        if reference != 0 && self.listing(reference as i32).is_some() { reference } else { 0 }
    }

    /// A player's index in the roster.
    pub fn player_index(&self, player: Entity) -> Result<usize> {
        debug_assert!(player.is_player());
        Ok(self.current(player)?.row as usize)
    }

    #[inline]
    fn with_columns(&self, entity: Entity) -> Result<&Listing> {
        let listing = Some(self.current(entity)?).filter(|listing| listing.ty != DOOR);
        listing.ok_or_else(|| Error::WrongType("the entity is a door, not an NPC".into()))
    }

    #[inline]
    fn current(&self, entity: Entity) -> Result<&Listing> {
        // `ok_or` would make an error and drop it on every call, and a host may make one for each NPC on each tick.
        match self.listing(entity.reference) {
            Some(listing) if listing.id == entity.id => Ok(listing),
            _ => Err(Error::StaleEntity),
        }
    }
}

fn write(listings: &mut Vec<Listing>, entity: Entity, listing: Listing) {
    let index = entity.reference.unsigned_abs() as usize;
    if listings.len() <= index {
        listings.resize(index + 1, VACANT);
    }
    listings[index] = listing;
}

/// The entity in a live lane.
pub(crate) fn entity_in(state: &[Cells], lane: usize) -> Entity {
    Entity { id: state.word(body::ID, lane), reference: state.word(body::REFERENCE, lane) as i32 }
}

/// An entity's entry in a list that is kept in order of entity.
pub(crate) fn sparse_get<T>(entries: &[(Entity, T)], entity: Entity) -> Option<&T> {
    entries.binary_search_by_key(&entity, |entry| entry.0).ok().map(|index| &entries[index].1)
}

/// Sets, or with none removes, an entity's entry in such a list.
pub(crate) fn sparse_set<T>(entries: &mut Vec<(Entity, T)>, entity: Entity, value: Option<T>) {
    match (entries.binary_search_by_key(&entity, |entry| entry.0), value) {
        (Ok(index), Some(value)) => entries[index].1 = value,
        (Ok(index), None) => drop(entries.remove(index)),
        (Err(index), Some(value)) => entries.insert(index, (entity, value)),
        (Err(_), None) => {}
    }
}
