//! Who takes part in a tick: sleep, and the budget of NPCs nearest the players.

use npcc_core::lane::Cells;
use npcc_core::program::body;

use super::World;
use crate::columns::Lanes;
use crate::entities::{Entity, Place, Player};
use crate::error::Result;
use crate::population::flags;

impl World {
    /// Puts an NPC to sleep, or wakes it. Asleep, it neither senses, thinks nor moves, and others can
    /// still see it. Falling asleep releases its reservations and cancels its host actions.
    pub fn set_asleep(&mut self, npc: Entity, asleep: bool) -> Result<()> {
        let place = self.common.directory.place(npc)?;
        self.set_sleep_flag(place, flags::ASLEEP, asleep);
        Ok(())
    }

    /// Keeps only the `limit` NPCs nearest to any player awake, chosen afresh on each tick, with ties
    /// to the lower id. Those put to sleep by [`World::set_asleep`] stay so and take up none of it.
    pub fn set_awake_limit(&mut self, limit: Option<u32>) {
        self.common.state.awake_limit = limit;
        if limit.is_none() {
            self.mark_distant(|_, _| false);
        }
    }

    pub(crate) fn apply_awake_limit(&mut self) {
        let Some(limit) = self.common.state.awake_limit else { return };
        let players = std::mem::take(&mut self.common.state.roster.players);
        let ranks = &mut self.common.distances;
        ranks.clear();
        for population in &self.populations {
            let lanes = population.rows_with(flags::LIVE).map(|row| population.row(row));
            let eligible = lanes.filter(|(state, lane)| state.word(body::FLAGS, *lane) & flags::ASLEEP == 0);
            ranks.extend(eligible.map(|(state, lane)| rank(&players, state, lane)));
        }
        let first_out = (ranks.len() > limit as usize).then(|| *ranks.select_nth_unstable(limit as usize).1);
        self.mark_distant(|state, lane| first_out.is_some_and(|first_out| rank(&players, state, lane) >= first_out));
        self.common.state.roster.players = players;
    }

    fn mark_distant(&mut self, is_distant: impl Fn(&[Cells], usize) -> bool) {
        for ty in 0..self.populations.len() {
            for row in 0..self.populations[ty].rows {
                let (state, lane) = self.populations[ty].row(row);
                if state.word(body::FLAGS, lane) & flags::LIVE != 0 {
                    self.set_sleep_flag(Place { ty, row }, flags::DISTANT, is_distant(state, lane));
                }
            }
        }
    }

    fn set_sleep_flag(&mut self, place: Place, flag: u32, on: bool) {
        let (state, lane) = self.populations[place.ty].row_mut(place.row);
        let before = state.word(body::FLAGS, lane);
        let reasons = before & !(flag | flags::AWAKE) | if on { flag } else { 0 };
        let awake = reasons & (flags::ASLEEP | flags::DISTANT) == 0;
        match (before & flags::AWAKE != 0, awake) {
            (true, true) => {}
            (false, false) => state.set_word(body::FLAGS, lane, reasons),
            // What it last decided is out of date, so it thinks at once.
            (false, true) => state.set_word(body::FLAGS, lane, reasons | flags::AWAKE | flags::FRESH),
            (true, false) => {
                state.set_word(body::FLAGS, lane, reasons);
                state.set_number(body::VEL_X, lane, 0.0);
                state.set_number(body::VEL_Z, lane, 0.0);
                self.release(place);
            }
        }
    }
}

/// The squared distance to the nearest player, whose bits sort as it does, and then the id.
fn rank(players: &[Player], state: &[Cells], lane: usize) -> (u32, u32) {
    let pos = state.point(body::POS, lane);
    let squared = |player: &Player| (0..3).map(|axis| player.pos[axis] - pos[axis]).map(|gap| gap * gap).sum::<f32>();
    (players.iter().map(|player| squared(player).to_bits()).min().unwrap_or(u32::MAX), state.word(body::ID, lane))
}
