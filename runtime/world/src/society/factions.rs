//! Factions, which types share by name, and the relations between them.

use std::sync::Arc;

use npcc_core::model::Behavior;
use serde::{Deserialize, Serialize};

use crate::storage::factions::{FactionTable, PLAYER_ALLEGIANCE};
use crate::storage::reuse::clone_in_place;
use crate::values::{Error, Result};

/// The allegiances below this are those of entities with no faction, and of players.
const FIRST_NAMED: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Factions {
    names: Vec<Arc<str>>,
    /// The relations that the host has set, by allegiances in rising order.
    changed: Vec<([u32; 2], f32)>,
}
clone_in_place!(Factions { names, changed });

impl Factions {
    /// The allegiance of each of a type's factions.
    pub fn declare(&mut self, model: &Behavior) -> Vec<u32> {
        let names = model.factions.iter().flat_map(|factions| &factions.names);
        let allegiance = |name: &String| {
            self.allegiance(name).unwrap_or_else(|_| {
                self.names.push(name.as_str().into());
                FIRST_NAMED + self.names.len() as u32 - 1
            })
        };
        names.map(allegiance).collect()
    }

    pub fn allegiance(&self, name: &str) -> Result<u32> {
        let index = self.names.iter().position(|candidate| &**candidate == name);
        let index = index.ok_or_else(|| Error::unknown("faction", name, self.names.iter().map(|name| &**name)))?;
        Ok(FIRST_NAMED + index as u32)
    }

    pub fn relate(&mut self, a: &str, b: &str, value: f32) -> Result<()> {
        let mut pair = [self.allegiance(a)?, self.allegiance(b)?];
        pair.sort_unstable();
        self.changed.retain(|(other, _)| *other != pair);
        self.changed.push((pair, value));
        Ok(())
    }

    /// Works out a type's relations, from what it declares and what the host has changed.
    pub fn tabulate(&self, model: &Behavior, table: &mut FactionTable) {
        let width = FIRST_NAMED as usize + self.names.len();
        table.width = width;
        let FactionTable { allegiances, relations: table, .. } = table;
        table.clear();
        let Some(factions) = &model.factions else { return };
        table.resize(allegiances.len() * width, 0.0);
        let own = |allegiance| allegiances.iter().position(|&own| own == allegiance);
        let changed = self.changed.iter().filter_map(|&([a, b], value)| Some((own(a)?, own(b)?, value)));
        let selves = (0..allegiances.len()).map(|faction| (faction, faction, 1.0));
        for (a, b, value) in selves.chain(factions.relations.iter().copied()).chain(changed) {
            table[a * width + allegiances[b] as usize] = value;
            table[b * width + allegiances[a] as usize] = value;
        }
        if let Some(player) = factions.player {
            for row in table.chunks_exact_mut(width) {
                row[PLAYER_ALLEGIANCE as usize] = row[allegiances[player] as usize];
            }
        }
    }
}
