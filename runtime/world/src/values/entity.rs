//! The handles that a host keeps.

use npcc_nav::DoorId;
use serde::{Deserialize, Serialize};

/// The most NPCs in one world, and the most players.
pub const MAX_ENTITIES: usize = (1 << 24) - 1;

/// A door's id is this plus its number in the level, which keeps it out of the count of spawns. That count starts
/// again from 0 on reaching this.
pub(crate) const DOOR_IDS: u32 = u32::MAX - (1 << 21) + 1;

/// An NPC, a thing, a player or a door. It stays valid across snapshots, and is never mistaken for a later entity.
///
/// A door's handle is the exception: look it up again after setting a level, or it may name one of the new level's doors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity {
    pub(crate) id: u32,
    pub(crate) reference: i32,
}

impl Entity {
    /// Its number in spawn order, from 0: what a behaviour reads as `me.id`.
    pub fn id(self) -> u32 {
        self.id
    }

    /// Whether it is a player rather than an NPC.
    pub fn is_player(self) -> bool {
        self.reference < 0
    }

    /// Which of the level's doors it is, if it is one. A door has no place in spawn order.
    pub fn door(self) -> Option<DoorId> {
        self.id.checked_sub(DOOR_IDS).filter(|_| !self.is_player()).map(DoorId)
    }

    pub(crate) fn of_door(door: DoorId, reference: i32) -> Self {
        Self { id: DOOR_IDS + door.0, reference }
    }

    /// The handle as a number that is never 0, for a host's own saves and for other languages.
    pub fn to_bits(self) -> u64 {
        u64::from(self.id) << 32 | u64::from(self.reference as u32)
    }

    /// The reverse of [`Entity::to_bits`]. Made-up bits give none or a stale handle.
    pub fn from_bits(bits: u64) -> Option<Self> {
        (bits as u32 != 0).then_some(Self { id: (bits >> 32) as u32, reference: bits as i32 })
    }
}

/// A [`crate::Behavior`] that has been added to a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NpcType(pub(crate) u32);

impl NpcType {
    /// Its place in the order that types were added, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
