//! Finding each NPC's candidates: the nearest targets that pass its filters, range, cone and light.
//!
//! With only a few players to look for, eight NPCs test each player at once, and most lanes are settled
//! there. Otherwise each NPC searches the grids, eight targets at once. `tracking` takes it from there.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{self, Only};
use npcc_core::program::body;

use super::circles::{Circle, mark_inside};
use super::cone::{Cone, Eye};
use super::targets::{LIGHT, Target, VISIBILITY, Y};
use super::tracking::{Rays, Tracking, chest};
use super::{Output, Ray, select_point};
use crate::blueprint::Draft;
use crate::columns::Lanes;
use crate::simd::*;
use crate::society::factions::PLAYER_ALLEGIANCE;
use crate::spatial::{ID, Nearest, Search, X, Z};
use crate::tick::Work;
use crate::world::views::entity_in;
use crate::world::{Common, TypeEntry};

pub(super) const MOST_CANDIDATES: usize = 16;
/// With up to this many players, testing them all is quicker than a search. Each has a bit in a word.
const FEW_PLAYERS: usize = u64::BITS as usize;

pub(super) struct Sight {
    pub cone: Cone,
    pub targets: model::Targets,
    only: Option<Only>,
    pub tracking: Tracking,
}

/// The last search's candidates. They are put in order only if more than the nearest is wanted.
pub(super) struct Candidates<'a> {
    common: &'a Common,
    nearest: Nearest,
}

/// For eight NPCs, how many players are candidates, and the nearest.
struct Glimpse<S: Simd> {
    count: u32x8<S>,
    index: u32x8<S>,
    reference: u32x8<S>,
    squared: f32x8<S>,
    visibility: f32x8<S>,
    pos: [f32x8<S>; 3],
}

impl Sight {
    /// `visibility` is a scratch column for that of `sensed.target`.
    pub fn new(draft: &mut Draft<'_>, visibility: Option<Column>) -> Option<Self> {
        let senses = &draft.model.senses;
        let cone = Cone::new(senses.sight.filter(|_| senses.max_rays > 0)?);
        let tracking = Tracking::new(draft, cone, Output(visibility))?;
        Some(Self { cone, targets: senses.targets, only: senses.only, tracking })
    }

    /// Whether `targets` takes in the NPCs of a type, or with none, players.
    #[inline(always)]
    pub fn watches(&self, own: usize, ty: Option<usize>) -> bool {
        match self.targets {
            model::Targets::Players => ty.is_none(),
            model::Targets::PlayersAndOthers => ty != Some(own),
            model::Targets::All => true,
        }
    }

    /// Whether `only` lets one of the type's factions see an allegiance.
    #[inline(always)]
    pub fn minds(&self, entry: &TypeEntry, faction: usize, allegiance: u32) -> bool {
        self.only.is_none_or(|only| {
            let relation = entry.feed.relation(faction, allegiance);
            match only {
                Only::Hostile => relation < 0.0,
                Only::Friendly => relation > 0.0,
                Only::NotFriendly => relation <= 0.0,
            }
        })
    }

    pub fn look(&self, work: &mut Work<'_>) {
        let (rays, candidates) = (&mut Rays::of(work), &mut Candidates::new(work.common));
        if self.has_few_targets(work) {
            return dispatch!(work.common.simd, simd => self.look_at_players(simd, work, candidates, rays));
        }
        for lane in 0..work.lanes {
            if work.is_awake(lane) {
                self.search_and_track(work, lane, candidates, rays);
            }
        }
    }

    pub fn collect_rays(&self, work: &mut Work<'_>) {
        let candidates = &mut Candidates::new(work.common);
        dispatch!(work.common.simd, simd => for v in vectors(simd, work.lanes) {
            if !self.has_few_targets(work) || self.players_near(v, work) != 0 {
                v.lanes(v.awake(work.state)).for_each(|lane| self.push_rays(work, lane, candidates));
            }
        });
    }

    #[inline(never)]
    fn push_rays(&self, work: &mut Work<'_>, lane: usize, candidates: &mut Candidates<'_>) {
        let turn = self.tracking.turn(work.state, lane, self.search(work, lane, candidates));
        let (npc, from) = (entity_in(work.state, lane), self.cone.eye(work.state, lane).pos);
        let targets = turn.ranks().map(|rank| candidates.get(rank));
        work.outbox.rays.extend(targets.map(|target| Ray { from, to: chest(target.pos), npc, target: target.entity }));
    }

    #[inline(always)]
    fn has_few_targets(&self, work: &Work<'_>) -> bool {
        self.targets == model::Targets::Players && work.common.senses.targets.players.len() <= FEW_PLAYERS
    }

    #[inline(always)]
    fn look_at_players<S: Simd>(
        &self,
        simd: S,
        work: &mut Work<'_>,
        candidates: &mut Candidates<'_>,
        rays: &mut Rays<'_>,
    ) {
        let players = &work.common.senses.targets.players;
        let factions = 0..work.entry.allegiances.len();
        let minding = factions
            .fold(0, |bits, faction| bits | u32::from(self.minds(work.entry, faction, PLAYER_ALLEGIANCE)) << faction);
        let faction = work.blueprint.program().faction.filter(|_| self.only.is_some());
        let mut stirring = LaneSet::default();
        for v in vectors(simd, work.lanes) {
            stirring.mark(v, self.tracking.is_busy(v, work.state));
        }
        let reach = |player: &Target| Circle::new(player.pos, self.cone.reach_squared(player.visibility));
        mark_inside(simd, work, players.iter().map(reach), &mut stirring);
        for (v, _) in stirring.vectors(simd) {
            let (near, busy) = (self.players_near(v, work), self.tracking.is_busy(v, work.state));
            let awake = v.awake(work.state);
            let looking = match faction {
                Some(column) => awake & ((v.splat_word(minding) >> (v.words(work.state, column) & 31)) & 1).simd_eq(1),
                None => awake,
            };
            let glimpse = self.glimpse(v, work.state, looking, players, near);
            let mut unsettled = awake & (busy | glimpse.count.simd_ne(0));
            if self.tracking.is_plain() {
                unsettled &= !self.settle(v, work, awake, &glimpse, rays);
            }
            let (counts, indexes) = (glimpse.count.to_array(), glimpse.index.to_array());
            for lane in v.lanes(unsettled) {
                match counts[lane % WIDE] as usize {
                    count @ (0 | 1) => self.track_player(work, lane, count, indexes[lane % WIDE], rays),
                    _ => self.search_and_track(work, lane, candidates, rays),
                }
            }
        }
    }

    /// A bit for each player that may be in range of any of eight NPCs.
    #[inline(always)]
    fn players_near<S: Simd>(&self, v: Vector<S>, work: &Work<'_>) -> u64 {
        let (x, z) = (v.numbers(work.state, body::POS), v.numbers(work.state, body::POS + 2));
        let mut near = 0;
        for player in work.common.senses.targets.players.iter().rev() {
            let (dx, dz) = (x - player.pos[0], z - player.pos[2]);
            let in_reach = (dx * dx + dz * dz).simd_le(self.cone.reach_squared(player.visibility));
            near = near * 2 + u64::from(in_reach.any_true());
        }
        near
    }

    #[inline(always)]
    fn glimpse<S: Simd>(
        &self,
        v: Vector<S>,
        state: &[Cells],
        looking: mask32x8<S>,
        players: &[Target],
        mut near: u64,
    ) -> Glimpse<S> {
        let (eyes, none, zero) = (self.cone.eyes(v, state), v.splat_word(0), v.splat(0.0));
        let mut best = Glimpse {
            count: none,
            index: none,
            reference: none,
            squared: v.splat(f32::INFINITY),
            visibility: zero,
            pos: [zero; 3],
        };
        while near != 0 {
            let index = near.trailing_zeros();
            near &= near - 1;
            let Target { entity, pos, visibility, light } = players[index as usize];
            let lit = mask32x8::splat(v.simd, light >= self.cone.settings.min_light);
            let (squared, admitted) =
                self.cone.admits(&eyes, [v.splat(pos[0]), v.splat(pos[1]), v.splat(pos[2])], v.splat(visibility), lit);
            let admitted = admitted & looking;
            // Players come by rising id, so a tie stays with the lower.
            let nearer = admitted & squared.simd_lt(best.squared);
            best = Glimpse {
                count: admitted.select(best.count + 1, best.count),
                index: nearer.select(v.splat_word(index), best.index),
                reference: nearer.select(v.splat_word(entity.reference as u32), best.reference),
                squared: nearer.select(squared, best.squared),
                visibility: nearer.select(v.splat(visibility), best.visibility),
                pos: select_point(v, nearer, pos, best.pos),
            };
        }
        best
    }

    /// Does what `Tracking::track` would in the lanes where no ray has to be cast and only the nearest
    /// candidate matters, and returns those.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        v: Vector<S>,
        work: &mut Work<'_>,
        awake: mask32x8<S>,
        glimpse: &Glimpse<S>,
        rays: &Rays<'_>,
    ) -> mask32x8<S> {
        let (tracking, zero) = (&self.tracking, v.splat_word(0));
        let count = glimpse.count.min(MOST_CANDIDATES as u32);
        let (any, turn) = (count.simd_ne(0), v.words(work.state, tracking.turn));
        let first = turn.simd_lt(count).select(turn, zero);
        let end = first + count.min(tracking.max_rays as u32);
        let gets_ray = first.simd_eq(0) | end.simd_gt(count);
        let was_seen = v.words(work.state, tracking.entities).simd_eq(glimpse.reference);
        let seen = any
            & match rays {
                Rays::Open => gets_ray | was_seen,
                Rays::Level(_) => !gets_ray & was_seen,
                Rays::Host(_) => mask32x8::splat(v.simd, false),
            };
        let settled = awake & !any | seen;
        let next = end.simd_ge(count).select(end - count, end);
        let next = count.simd_gt(tracking.max_rays as u32).select(next, zero);
        Output(Some(tracking.turn)).blend_words(v, work.state, settled, next);
        Output(Some(tracking.entities)).blend_words(v, work.state, settled, glimpse.reference);
        let outputs = &tracking.target;
        outputs.seen.blend_words(v, work.scratch, seen, v.splat_word(u32::MAX));
        outputs.entity.blend_words(v, work.scratch, seen, glimpse.reference);
        outputs.distance.blend_numbers(v, work.scratch, seen, glimpse.squared.sqrt());
        outputs.visibility.blend_numbers(v, work.scratch, seen, glimpse.visibility);
        outputs.pos.blend_points(v, work.scratch, seen, glimpse.pos);
        settled
    }

    /// For a lane with no candidate, or only this player.
    #[inline(never)]
    fn track_player(&self, work: &mut Work<'_>, lane: usize, count: usize, player: u32, rays: &mut Rays<'_>) {
        let players = &work.common.senses.targets.players;
        self.tracking.track(work, lane, count, |_| players[player as usize], rays);
    }

    #[inline(never)]
    fn search_and_track(&self, work: &mut Work<'_>, lane: usize, candidates: &mut Candidates<'_>, rays: &mut Rays<'_>) {
        let count = self.search(work, lane, candidates);
        self.tracking.track(work, lane, count, |rank| candidates.get(rank), rays);
    }

    /// Finds a lane's candidates, and returns how many there are.
    pub fn search(&self, work: &Work<'_>, lane: usize, candidates: &mut Candidates<'_>) -> usize {
        let eye = self.cone.eye(work.state, lane);
        dispatch!(work.common.simd, simd => self.search_from(simd, work, lane, &eye, &mut candidates.nearest));
        candidates.nearest.count()
    }

    #[inline(always)]
    fn search_from<S: Simd>(&self, simd: S, work: &Work<'_>, lane: usize, eye: &Eye<f32>, nearest: &mut Nearest) {
        let (cone, eyes, own) = (&self.cone, eye.splat(simd), work.state.word(body::ID, lane));
        let faction = work.entry.faction(work.state, lane);
        let mut search = Search {
            from: [eye.pos[0], eye.pos[2]],
            shape: cone.outline(eye.heading),
            share: cone.settings.fov / 360.0,
            first_index: 0,
        };
        nearest.start(MOST_CANDIDATES);
        for layer in &work.common.senses.targets.layers {
            if layer.grid.len() == 0
                || !self.watches(work.ty, layer.ty)
                || !self.minds(work.entry, faction, layer.allegiance)
            {
                continue;
            }
            let grid = &layer.grid;
            search.first_index = layer.first_index;
            nearest.gather(
                simd,
                grid,
                &search,
                cone.reach_squared(layer.visibility),
                #[inline(always)]
                |index| {
                    let pos =
                        [grid.numbers(simd, X, index), grid.numbers(simd, Y, index), grid.numbers(simd, Z, index)];
                    let visibility =
                        if layer.all_plain { f32x8::splat(simd, 1.0) } else { grid.numbers(simd, VISIBILITY, index) };
                    let lit = match cone.settings.min_light {
                        0.0 => mask32x8::splat(simd, true),
                        least => grid.numbers(simd, LIGHT, index).simd_ge(least),
                    };
                    let (squared, admitted) = cone.admits(&eyes, pos, visibility, lit);
                    (squared, admitted & grid.words(simd, ID, index).simd_ne(own))
                },
            );
        }
    }
}

impl<'a> Candidates<'a> {
    pub fn new(common: &'a Common) -> Self {
        Self { common, nearest: Nearest::default() }
    }

    /// By rank, from the nearest.
    #[inline(always)]
    pub fn get(&mut self, rank: usize) -> Target {
        let index = match rank {
            0 => self.nearest.first(),
            _ => dispatch!(self.common.simd, simd => self.nearest.in_order(simd)[rank]),
        };
        self.common.senses.targets.get(index)
    }
}
