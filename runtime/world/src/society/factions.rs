//! Factions, which types share by name, and the relations between them.
//!
//! Each type numbers its own factions. An *allegiance* is the world's number for one, so that a type
//! can look up what it makes of an NPC of any other.

use std::sync::Arc;

use npcc_core::model::Behavior;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::reuse::clone_in_place;

/// 0 is no faction. Players have an allegiance of their own, since each type says which faction they are in.
pub(crate) const PLAYER_ALLEGIANCE: u32 = 1;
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
        Ok(FIRST_NAMED
            + index.ok_or_else(|| Error::unknown("faction", name, self.names.iter().map(|name| &**name)))? as u32)
    }

    pub fn allegiance_count(&self) -> usize {
        FIRST_NAMED as usize + self.names.len()
    }

    pub fn relate(&mut self, a: &str, b: &str, value: f32) -> Result<()> {
        let mut pair = [self.allegiance(a)?, self.allegiance(b)?];
        pair.sort_unstable();
        self.changed.retain(|(other, _)| *other != pair);
        self.changed.push((pair, value));
        Ok(())
    }

    /// Fills `table` with a row for each of a type's factions: its relation to each allegiance.
    pub fn tabulate(&self, model: &Behavior, allegiances: &[u32], table: &mut Vec<f32>) {
        let width = self.allegiance_count();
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
