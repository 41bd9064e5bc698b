//! Who takes part in a tick: sleep, and the budget of NPCs nearest the players.

use npcc_core::program::body;

use super::simulation::Simulation;
use crate::storage::columns::Lanes;
use crate::storage::entities::Location;
use crate::storage::population::flags;

impl Simulation {
    pub fn set_awake_limit(&mut self, limit: Option<u32>) {
        self.globals.state.awake_limit = limit;
        if limit.is_none() {
            self.recall_the_distant();
        }
    }

    pub(super) fn apply_awake_limit(&mut self) {
        let Some(limit) = self.globals.state.awake_limit else { return };
        let mut ranking = std::mem::take(&mut self.caches.ranking);
        let types = self.globals.types.iter().zip(&self.populations).enumerate();
        let npcs = types.filter(|(_, (entry, _))| !entry.archetype.model().is_thing).map(|(ty, (_, it))| (ty, it));
        ranking.sift(npcs, &self.globals.state.roster.players, limit as usize, self.globals.simd);
        for (location, is_distant) in ranking.verdicts() {
            self.set_sleep_flag(location, flags::DISTANT, is_distant);
        }
        self.caches.ranking = ranking;
    }

    fn recall_the_distant(&mut self) {
        for ty in 0..self.populations.len() {
            for row in 0..self.populations[ty].rows {
                let (state, lane) = self.populations[ty].row(row);
                if state.word(body::FLAGS, lane) & flags::LIVE != 0 {
                    self.set_sleep_flag(Location { ty, row }, flags::DISTANT, false);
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
