//! Who takes part in a tick: sleep, and the budget of NPCs nearest the players.

use npcc_core::lane::Cells;
use npcc_core::program::body;

use super::simulation::Simulation;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, Player};
use crate::storage::population::flags;

impl Simulation {
    pub fn set_awake_limit(&mut self, limit: Option<u32>) {
        self.globals.state.awake_limit = limit;
        if limit.is_none() {
            self.mark_distant(|_, _| false);
        }
    }

    pub(super) fn apply_awake_limit(&mut self) {
        let Some(limit) = self.globals.state.awake_limit else { return };
        let players = std::mem::take(&mut self.globals.state.roster.players);
        let ranks = &mut self.caches.ranks;
        ranks.clear();
        for (_, population) in
            self.globals.types.iter().zip(&self.populations).filter(|(it, _)| !it.archetype.model().is_thing)
        {
            let lanes = population.rows_with(flags::LIVE).map(|row| population.row(row));
            let eligible = lanes.filter(|(state, lane)| state.word(body::FLAGS, *lane) & flags::ASLEEP == 0);
            ranks.extend(eligible.map(|(state, lane)| rank(&players, state, lane)));
        }
        let first_out = (ranks.len() > limit as usize).then(|| *ranks.select_nth_unstable(limit as usize).1);
        self.mark_distant(|state, lane| first_out.is_some_and(|first_out| rank(&players, state, lane) >= first_out));
        self.globals.state.roster.players = players;
    }

    fn mark_distant(&mut self, is_distant: impl Fn(&[Cells], usize) -> bool) {
        for ty in 0..self.populations.len() {
            let rows = if self.archetype(ty).model().is_thing { 0 } else { self.populations[ty].rows };
            for row in 0..rows {
                let (state, lane) = self.populations[ty].row(row);
                if state.word(body::FLAGS, lane) & flags::LIVE != 0 {
                    self.set_sleep_flag(Location { ty, row }, flags::DISTANT, is_distant(state, lane));
                }
            }
        }
    }

    /// `flag` is one of the two reasons to sleep. A thing never does.
    pub fn set_sleep_flag(&mut self, location: Location, flag: u32, on: bool) {
        if self.archetype(location.ty).model().is_thing {
            return;
        }
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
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
                self.release(location);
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
