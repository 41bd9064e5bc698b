//! Finds the NPCs that are nearest to the players, for the limit on how many are awake.
//!
//! It measures only those within a radius that held enough on the last tick, and widens that until it does so again.
//! The radius changes the cost and never the result.

use npcc_core::lane::BATCH;
use npcc_core::model::Point;
use npcc_core::program::body;

use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, Player};
use crate::storage::population::{Population, flags};
use crate::storage::simd::*;
use crate::storage::spatial::{Area, Coverage, Grid, X, Z};

/// The word of a player's height in the grid.
const Y: usize = 3;
/// Past this many metres, it measures everyone.
const FARTHEST: f32 = 1e6;

/// The squared distance to the nearest player, whose bits sort as it does, and then the id.
type Rank = (u32, u32);

#[derive(Default)]
pub(super) struct Ranking {
    radius: f32,
    players: Grid<4>,
    in_range: Coverage,
    /// Those within the radius, and those that were not distant on the last tick.
    measured: Vec<(Location, Rank)>,
    /// The ranks of those within the radius that the host has not put to sleep.
    eligible: Vec<Rank>,
    first_out: Option<Rank>,
}

impl Ranking {
    /// Finds the rank of the nearest NPC that is not among the nearest `limit`.
    pub fn sift<'p>(
        &mut self,
        npcs: impl Iterator<Item = (usize, &'p Population)> + Clone,
        players: &[Player],
        limit: usize,
        simd: SimdLevel,
    ) {
        self.players.clear();
        for player in players {
            let [x, y, z] = player.pos.map(f32::to_bits);
            self.players.push([x, z, player.entity.id, y]);
        }
        self.players.sort();
        loop {
            if self.radius > FARTHEST || players.is_empty() {
                self.radius = f32::INFINITY;
            }
            self.in_range.draw(players.iter().map(|player| ([player.pos[0], player.pos[2]], self.radius)));
            self.measured.clear();
            self.eligible.clear();
            for (ty, population) in npcs.clone() {
                dispatch!(simd, simd => self.measure(simd, ty, population));
            }
            if self.eligible.len() > limit || self.radius.is_infinite() {
                break;
            }
            self.radius = 2.0 * self.radius + 1.0;
        }
        self.first_out = (self.eligible.len() > limit).then(|| *self.eligible.select_nth_unstable(limit).1);
        if let Some((squared, _)) = self.first_out.filter(|_| !players.is_empty()) {
            // The slack lets the next tick find enough at its first try, though NPCs have moved.
            self.radius = f32::from_bits(squared).sqrt() * 1.1 + 0.1;
        }
    }

    /// Each NPC that may have changed, in order, and whether it is now distant.
    pub fn verdicts(&self) -> impl Iterator<Item = (Location, bool)> {
        self.measured
            .iter()
            .map(|&(location, rank)| (location, self.first_out.is_some_and(|first_out| rank >= first_out)))
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, ty: usize, population: &Population) {
        let is_bounded = self.radius.is_finite();
        for (index, batch) in population.batches.iter().enumerate() {
            let (state, lanes, mut marked) = (&*batch.state, population.lanes(index), LaneSet::default());
            for v in vectors(simd, lanes) {
                let mut is_wanted = S::mask32s::splat(simd, true);
                if is_bounded {
                    let is_near =
                        self.in_range.covers(simd, v.numbers(state, body::POS), v.numbers(state, body::POS + 2));
                    is_wanted = is_near | !v.any_of(state, body::FLAGS, flags::DISTANT);
                }
                marked.mark(v, is_wanted & v.any_of(state, body::FLAGS, flags::LIVE));
            }
            for lane in marked.lanes().take_while(|&lane| lane < lanes) {
                let squared = self.nearest_player(simd, state.point(body::POS, lane));
                let rank = (squared.to_bits(), state.word(body::ID, lane));
                self.measured.push((Location { ty, row: index * BATCH + lane }, rank));
                if squared <= self.radius * self.radius && state.word(body::FLAGS, lane) & flags::ASLEEP == 0 {
                    self.eligible.push(rank);
                }
            }
        }
    }

    /// The squared distance, which is right if it is within the radius, and otherwise beyond it.
    #[inline(always)]
    fn nearest_player<S: Simd>(&self, simd: S, [x, y, z]: Point) -> f32 {
        let (grid, mut least) = (&self.players, S::f32s::splat(simd, f32::INFINITY));
        grid.scan(
            simd,
            Area::around([x, z], self.radius),
            #[inline(always)]
            |index, present| {
                let (dx, dy) = (grid.numbers(simd, X, index) - x, grid.numbers(simd, Y, index) - y);
                let dz = grid.numbers(simd, Z, index) - z;
                least = present.select(dx * dx + dy * dy + dz * dz, least).min(least);
            },
        );
        least.reduce_min()
    }
}
