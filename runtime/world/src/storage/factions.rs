//! One type's factions, as the rest of the world knows them.
//!
//! Each type numbers its own factions. An *allegiance* is the world's number for one, so that a type
//! can look up what it makes of an NPC of any other.

use npcc_core::lane::{Cells, Column};

use super::columns::Lanes;

/// 0 is no faction. Players have an allegiance of their own, since each type says which faction they are in.
pub(crate) const PLAYER_ALLEGIANCE: u32 = 1;

#[derive(Default)]
pub(crate) struct FactionTable {
    /// The state column of each NPC's faction, in a type that has factions.
    pub column: Option<Column>,
    /// By the type's faction.
    pub allegiances: Vec<u32>,
    /// A row for each of the type's factions, with its relation to each of `width` allegiances.
    pub relations: Vec<f32>,
    pub width: usize,
}

impl FactionTable {
    /// An NPC's index in its type's faction names; 0 in a type with none.
    pub fn faction(&self, state: &[Cells], lane: usize) -> usize {
        self.column.map_or(0, |column| state.word(column, lane) as usize)
    }

    /// An NPC's faction as the whole world numbers it; 0 for none.
    pub fn allegiance(&self, state: &[Cells], lane: usize) -> u32 {
        self.allegiances.get(self.faction(state, lane)).copied().unwrap_or(0)
    }

    /// What one of the type's factions makes of an allegiance.
    pub fn relation(&self, faction: usize, allegiance: u32) -> f32 {
        self.relations.get(faction * self.width + allegiance as usize).copied().unwrap_or(0.0)
    }
}
