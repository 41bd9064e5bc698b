//! Sight with only a few players to look for: a vector of NPCs tests each player at once, and most lanes are settled
//! there.

use npcc_core::lane::Cells;
use npcc_core::model;
use npcc_core::program::body;

use super::Sight;
use crate::senses::SenseContext;
use crate::senses::circles::{Circle, mark_inside};
use crate::senses::cone::{View, squared_reach};
use crate::senses::rays::Rays;
use crate::senses::targets::Target;
use crate::senses::tracking::Sighted;
use crate::storage::batch::Batch;
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::simd::*;
use crate::storage::spatial::Nearest;

/// With up to this many players, testing them all is quicker than a search. Each has a bit in a word.
const FEW_PLAYERS: usize = u64::BITS as usize;

/// For the NPC in each lane, how many players are candidates, and the nearest with its index.
struct NearestPlayers<S: Simd> {
    count: S::u32s,
    index: S::u32s,
    nearest: Sighted<S>,
}

impl Sight {
    #[inline(always)]
    pub(super) fn has_few_targets(&self, context: &SenseContext<'_>) -> bool {
        self.targets == model::Targets::Players && context.index.targets.players.len() <= FEW_PLAYERS
    }

    #[inline(always)]
    pub(super) fn look_at_players<S: Simd>(
        &self,
        simd: S,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        nearest: &mut Nearest,
        rays: &mut Rays<'_>,
    ) {
        let players = &context.index.targets.players;
        let passing = self.passing_factions(context.factions, PLAYER_ALLEGIANCE);
        let mut active = LaneSet::default();
        for v in batch.awake.vectors(simd) {
            active.mark(v, self.tracking.is_busy(v, batch.state));
        }
        let reach = self.vision.reach(batch.state, batch.lanes);
        let circle = |player: &Target| Circle::new(player.pos, squared_reach(reach, player.visibility));
        mark_inside(simd, batch, players.iter().map(circle), &mut active);
        for v in active.vectors(simd) {
            let awake = v.awake(batch.state);
            let Some(view) = &self.vision.shared else {
                v.lanes(awake & active.mask(v))
                    .for_each(|lane| self.search_and_track(batch, context, lane, nearest, rays));
                continue;
            };
            let (near, busy) = (players_near(v, batch, context, reach), self.tracking.is_busy(v, batch.state));
            let looking = awake & self.passing_lanes(v, batch, context, passing);
            let nearest_players = self.find_nearest_players(v, view, batch.state, looking, players, near);
            let mut unsettled = awake & (busy | nearest_players.count.simd_ne(0));
            if self.tracking.fits_vectors() {
                unsettled &= !self.settle_on_nearest(v, batch, awake, &nearest_players, rays);
            }
            for lane in v.lanes(unsettled) {
                let at = lane - v.first_lane;
                match nearest_players.count[at] {
                    0 => self.track_player(batch, context, lane, None, rays),
                    1 => {
                        let player = &players[nearest_players.index[at] as usize];
                        self.track_player(batch, context, lane, Some(player), rays);
                    }
                    _ => self.search_and_track(batch, context, lane, nearest, rays),
                }
            }
        }
    }

    /// Settles the lanes that have no candidate, and those that are known to see the nearest without casting a ray.
    /// Returns both.
    #[inline(always)]
    fn settle_on_nearest<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &mut Batch<'_>,
        awake: S::mask32s,
        &NearestPlayers { count, ref nearest, .. }: &NearestPlayers<S>,
        rays: &Rays<'_>,
    ) -> S::mask32s {
        let was_seen = v.words(batch.state, self.tracking.entities).simd_eq(nearest.reference);
        let turns = self.tracking.turns(v, batch.state, count);
        let gets_ray = turns.first_ray.simd_eq(0);
        let seen = match rays {
            Rays::Open => gets_ray | was_seen,
            Rays::Level(_) => !gets_ray & was_seen,
            Rays::Host(_) => S::mask32s::splat(v.simd, false),
        };
        self.tracking.settle(v, batch, awake & count.simd_eq(0), count.simd_ne(0) & seen, &turns, nearest)
    }

    /// Tests the `looking` lanes against each player that has a bit in `near`.
    #[inline(always)]
    fn find_nearest_players<S: Simd>(
        &self,
        v: Vector<S>,
        view: &View,
        state: &[Cells],
        looking: S::mask32s,
        players: &[Target],
        mut near: u64,
    ) -> NearestPlayers<S> {
        let (eyes, none, zero) = (self.vision.eyes(v, state), v.splat_word(0), v.splat(0.0));
        let nobody = Sighted { reference: none, squared: v.splat(f32::INFINITY), visibility: zero, pos: [zero; 3] };
        let mut best = NearestPlayers::<S> { count: none, index: none, nearest: nobody };
        while near != 0 {
            let index = near.trailing_zeros();
            near &= near - 1;
            let Target { entity, pos, visibility, light } = players[index as usize];
            let lit = S::mask32s::splat(v.simd, light >= view.min_light);
            let ([x, y, z], [old_x, old_y, old_z]) =
                ([v.splat(pos[0]), v.splat(pos[1]), v.splat(pos[2])], best.nearest.pos);
            let (squared, admitted) = view.admits::<S>(&eyes, [x, y, z], Some(v.splat(visibility)), lit);
            let admitted = admitted & looking;
            // Players come by rising id, so a tie stays with the lower.
            let nearer = admitted & squared.simd_lt(best.nearest.squared);
            best = NearestPlayers {
                count: admitted.select(best.count + 1, best.count),
                index: nearer.select(v.splat_word(index), best.index),
                nearest: Sighted {
                    reference: nearer.select(v.splat_word(entity.reference as u32), best.nearest.reference),
                    squared: nearer.select(squared, best.nearest.squared),
                    visibility: nearer.select(v.splat(visibility), best.nearest.visibility),
                    pos: [nearer.select(x, old_x), nearer.select(y, old_y), nearer.select(z, old_z)],
                },
            };
        }
        best
    }

    /// For a lane with no candidate, or only this player.
    #[inline(never)]
    fn track_player(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        player: Option<&Target>,
        rays: &mut Rays<'_>,
    ) {
        self.tracking.track(batch, context, lane, player, rays);
    }
}

/// A bit for each player that may be in range of any NPC of a vector.
#[inline(always)]
pub(super) fn players_near<S: Simd>(v: Vector<S>, batch: &Batch<'_>, context: &SenseContext<'_>, reach: f32) -> u64 {
    let (x, z) = (v.numbers(batch.state, body::POS), v.numbers(batch.state, body::POS + 2));
    let mut near = 0;
    for player in context.index.targets.players.iter().rev() {
        let (dx, dz) = (x - player.pos[0], z - player.pos[2]);
        let in_reach = (dx * dx + dz * dz).simd_le(squared_reach(reach, player.visibility));
        near = near * 2 + u64::from(in_reach.any_true());
    }
    near
}
