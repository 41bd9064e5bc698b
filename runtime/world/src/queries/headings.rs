//! Where every entity faced before this tick, for the arcs that start from a target's heading.

use npcc_core::model::Targets;
use npcc_core::program::body;

use super::Queries;
use crate::storage::columns::Lanes;
use crate::storage::entities::Roster;
use crate::storage::population::{Population, flags};

#[derive(Default)]
pub(crate) struct Headings {
    /// By reference.
    players: Vec<[f32; 2]>,
    npcs: Vec<[f32; 2]>,
}

impl Headings {
    /// Call before any batch runs, since a worker cannot read another's batch. Each type comes with whether it
    /// is a thing, which is never a target.
    pub fn rebuild<'a>(
        &mut self,
        types: impl Iterator<Item = (&'a Queries, bool)> + Clone,
        roster: &Roster,
        populations: &[Population],
    ) {
        let mut followed = types.clone().filter_map(|(queries, _)| queries.follows_heading_of).peekable();
        if followed.peek().is_none() {
            return;
        }
        self.players.resize(roster.player_references.highest as usize + 1, [0.0; 2]);
        for player in &roster.players {
            self.players[player.entity.reference.unsigned_abs() as usize] = player.heading;
        }
        if followed.all(|targets| targets == Targets::Players) {
            return;
        }
        self.npcs.resize(roster.npc_references.highest as usize + 1, [0.0; 2]);
        for (_, population) in types.zip(populations).filter(|&((_, is_thing), _)| !is_thing) {
            for (state, lane) in population.rows_with(flags::LIVE).map(|row| population.row(row)) {
                self.npcs[state.word(body::REFERENCE, lane) as usize] =
                    [body::HEADING_X, body::HEADING_Z].map(|axis| state.number(axis, lane));
            }
        }
    }

    /// `reference` is of an entity that is present, or 0.
    pub(super) fn of(&self, reference: u32) -> Option<[f32; 2]> {
        let headings = if (reference as i32) < 0 { &self.players } else { &self.npcs };
        headings.get((reference as i32).unsigned_abs() as usize).copied().filter(|_| reference != 0)
    }
}
