//! Finding each NPC's candidates: the nearest targets that pass its filters, range, cone and light.
//!
//! With only a few players to look for, eight NPCs test each player at once, and most lanes are settled
//! there. Otherwise each NPC searches the grids, eight targets at once. `tracking` takes it from there.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{self, Only};
use npcc_core::program::body;

use super::circles::{Circle, mark_inside};
use super::cone::{Eye, View, squared_reach};
use super::targets::{LIGHT, Members, TYPE, Target, Targets, VISIBILITY, Y};
use super::tracking::{Rays, Tracking, chest};
use super::vision::Vision;
use super::{Output, Ray, SenseContext, select_point};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::entity_in;
use crate::storage::factions::{FactionTable, PLAYER_ALLEGIANCE};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::storage::spatial::{ID, Nearest, Search, X, Z};

pub(super) const MAX_CANDIDATES: usize = 16;
/// With up to this many players, testing them all is quicker than a search. Each has a bit in a word.
const FEW_PLAYERS: usize = u64::BITS as usize;

pub(super) struct Sight {
    pub vision: Vision,
    pub targets: model::Targets,
    only: Option<Only>,
    pub tracking: Tracking,
}

/// The last search's candidates. They are put in order only if more than the nearest is wanted.
pub(super) struct Candidates<'a> {
    simd: SimdLevel,
    targets: &'a Targets,
    nearest: Nearest,
}

/// For eight NPCs, how many players are candidates, and the nearest.
struct NearestPlayers<S: Simd> {
    count: u32x8<S>,
    index: u32x8<S>,
    reference: u32x8<S>,
    squared: f32x8<S>,
    visibility: f32x8<S>,
    pos: [f32x8<S>; 3],
}

impl Sight {
    /// `visibility` is a scratch column for that of `sensed.target`.
    pub fn new(layout: &mut LayoutBuilder<'_>, visibility: Option<Column>) -> Option<Self> {
        let senses = &layout.model.senses;
        let vision = Vision::new(layout).filter(|_| senses.max_rays > 0)?;
        let tracking = Tracking::new(layout, vision.clone(), Output(visibility))?;
        Some(Self { vision, targets: senses.targets, only: senses.only, tracking })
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
    pub fn passes_filter(&self, factions: &FactionTable, faction: usize, allegiance: u32) -> bool {
        self.only.is_none_or(|only| {
            let relation = factions.relation(faction, allegiance);
            match only {
                Only::Hostile => relation < 0.0,
                Only::Friendly => relation > 0.0,
                Only::NotFriendly => relation <= 0.0,
            }
        })
    }

    pub fn look(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>) {
        let (rays, candidates) = (&mut Rays::of(context), &mut Candidates::new(batch.simd, context));
        if self.has_few_targets(context) {
            return dispatch!(batch.simd, simd => self.look_at_players(simd, batch, context, candidates, rays));
        }
        for lane in 0..batch.lanes {
            if batch.is_awake(lane) {
                self.search_and_track(batch, context, lane, candidates, rays);
            }
        }
    }

    pub fn collect_rays(&self, batch: &Batch<'_>, context: &SenseContext<'_>, rays: &mut Vec<Ray>) {
        let candidates = &mut Candidates::new(batch.simd, context);
        let reach = self.vision.reach(batch.state, batch.lanes);
        dispatch!(batch.simd, simd => for v in vectors(simd, batch.lanes) {
            if !self.has_few_targets(context) || players_near(v, batch, context, reach) != 0 {
                v.lanes(v.awake(batch.state)).for_each(|lane| self.push_rays(batch, context, lane, candidates, rays));
            }
        });
    }

    #[inline(never)]
    fn push_rays(
        &self,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        candidates: &mut Candidates<'_>,
        rays: &mut Vec<Ray>,
    ) {
        let turn = self.tracking.turn(batch.state, lane, self.search(batch, context, lane, candidates));
        let (npc, from) = (entity_in(batch.state, lane), self.vision.eye(batch.state, lane).pos);
        let targets = turn.ranks().map(|rank| candidates.get(rank));
        rays.extend(targets.map(|target| Ray { from, to: chest(target.pos), npc, target: target.entity }));
    }

    #[inline(always)]
    fn has_few_targets(&self, context: &SenseContext<'_>) -> bool {
        self.targets == model::Targets::Players && context.index.targets.players.len() <= FEW_PLAYERS
    }

    #[inline(always)]
    fn look_at_players<S: Simd>(
        &self,
        simd: S,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        candidates: &mut Candidates<'_>,
        rays: &mut Rays<'_>,
    ) {
        let players = &context.index.targets.players;
        let factions = 0..context.factions.allegiances.len();
        let passing = factions.fold(0, |bits, faction| {
            bits | u32::from(self.passes_filter(context.factions, faction, PLAYER_ALLEGIANCE)) << faction
        });
        let faction = context.factions.column.filter(|_| self.only.is_some());
        let mut active = LaneSet::default();
        for v in vectors(simd, batch.lanes) {
            active.mark(v, self.tracking.is_busy(v, batch.state));
        }
        let reach = self.vision.reach(batch.state, batch.lanes);
        let circle = |player: &Target| Circle::new(player.pos, squared_reach(reach, player.visibility));
        mark_inside(simd, batch, players.iter().map(circle), &mut active);
        for (v, marked) in active.vectors(simd) {
            let awake = v.awake(batch.state);
            let Some(view) = &self.vision.shared else {
                v.lanes(awake & mask32x8::from_bitmask(simd, marked.into()))
                    .for_each(|lane| self.search_and_track(batch, context, lane, candidates, rays));
                continue;
            };
            let (near, busy) = (players_near(v, batch, context, reach), self.tracking.is_busy(v, batch.state));
            let looking = match faction {
                Some(column) => awake & ((v.splat_word(passing) >> (v.words(batch.state, column) & 31)) & 1).simd_eq(1),
                None => awake,
            };
            let nearest_players = self.find_nearest_players(v, view, batch.state, looking, players, near);
            let mut unsettled = awake & (busy | nearest_players.count.simd_ne(0));
            if self.tracking.is_plain() {
                unsettled &= !self.track_without_rays(v, batch, awake, &nearest_players, rays);
            }
            let (counts, indexes) = (nearest_players.count.to_array(), nearest_players.index.to_array());
            for lane in v.lanes(unsettled) {
                match counts[lane % WIDE] as usize {
                    count @ (0 | 1) => self.track_player(batch, context, lane, count, indexes[lane % WIDE], rays),
                    _ => self.search_and_track(batch, context, lane, candidates, rays),
                }
            }
        }
    }

    #[inline(always)]
    fn find_nearest_players<S: Simd>(
        &self,
        v: Vector<S>,
        view: &View,
        state: &[Cells],
        looking: mask32x8<S>,
        players: &[Target],
        mut near: u64,
    ) -> NearestPlayers<S> {
        let (eyes, none, zero) = (self.vision.eyes(v, state), v.splat_word(0), v.splat(0.0));
        let mut best = NearestPlayers {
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
            let lit = mask32x8::splat(v.simd, light >= view.min_light);
            let (squared, admitted) =
                view.admits(&eyes, [v.splat(pos[0]), v.splat(pos[1]), v.splat(pos[2])], v.splat(visibility), lit);
            let admitted = admitted & looking;
            // Players come by rising id, so a tie stays with the lower.
            let nearer = admitted & squared.simd_lt(best.squared);
            best = NearestPlayers {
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
    fn track_without_rays<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &mut Batch<'_>,
        awake: mask32x8<S>,
        nearest_players: &NearestPlayers<S>,
        rays: &Rays<'_>,
    ) -> mask32x8<S> {
        let (tracking, zero) = (&self.tracking, v.splat_word(0));
        let count = nearest_players.count.min(MAX_CANDIDATES as u32);
        let (any, turn) = (count.simd_ne(0), v.words(batch.state, tracking.turn));
        let first = turn.simd_lt(count).select(turn, zero);
        let end = first + count.min(tracking.max_rays as u32);
        let gets_ray = first.simd_eq(0) | end.simd_gt(count);
        let was_seen = v.words(batch.state, tracking.entities).simd_eq(nearest_players.reference);
        let seen = any
            & match rays {
                Rays::Open => gets_ray | was_seen,
                Rays::Level(_) => !gets_ray & was_seen,
                Rays::Host(_) => mask32x8::splat(v.simd, false),
            };
        let settled = awake & !any | seen;
        let next = end.simd_ge(count).select(end - count, end);
        let next = count.simd_gt(tracking.max_rays as u32).select(next, zero);
        Output(Some(tracking.turn)).blend_words(v, batch.state, settled, next);
        Output(Some(tracking.entities)).blend_words(v, batch.state, settled, nearest_players.reference);
        let outputs = &tracking.target;
        outputs.seen.blend_words(v, batch.scratch, seen, v.splat_word(u32::MAX));
        outputs.entity.blend_words(v, batch.scratch, seen, nearest_players.reference);
        outputs.distance.blend_numbers(v, batch.scratch, seen, nearest_players.squared.sqrt());
        outputs.visibility.blend_numbers(v, batch.scratch, seen, nearest_players.visibility);
        outputs.pos.blend_points(v, batch.scratch, seen, nearest_players.pos);
        settled
    }

    /// For a lane with no candidate, or only this player.
    #[inline(never)]
    fn track_player(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        count: usize,
        player: u32,
        rays: &mut Rays<'_>,
    ) {
        let players = &context.index.targets.players;
        self.tracking.track(batch, context, lane, count, |_| players[player as usize], rays);
    }

    #[inline(never)]
    fn search_and_track(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        candidates: &mut Candidates<'_>,
        rays: &mut Rays<'_>,
    ) {
        let count = self.search(batch, context, lane, candidates);
        self.tracking.track(batch, context, lane, count, |rank| candidates.get(rank), rays);
    }

    /// Finds a lane's candidates, and returns how many there are.
    pub fn search(
        &self,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        candidates: &mut Candidates<'_>,
    ) -> usize {
        let eye = self.vision.eye(batch.state, lane);
        dispatch!(batch.simd, simd => self.search_from(simd, batch, context, lane, &eye, &mut candidates.nearest));
        candidates.nearest.count()
    }

    #[inline(always)]
    fn search_from<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        eye: &Eye<f32>,
        nearest: &mut Nearest,
    ) {
        let (view, eyes, own) =
            (&*self.vision.view(batch.state, lane), eye.splat(simd), batch.state.word(body::ID, lane));
        let faction = context.factions.faction(batch.state, lane);
        let mut search = Search {
            from: [eye.pos[0], eye.pos[2]],
            shape: view.outline(eye.heading),
            share: view.share(),
            rise_squared: 0.0,
            first_index: 0,
        };
        nearest.start(MAX_CANDIDATES);
        for layer in &context.index.targets.layers {
            let (is_watched, leaves_out_own) = match layer.members {
                Members::Players => (true, false),
                Members::OneType(ty) => (self.watches(batch.ty, Some(ty)), false),
                Members::SmallTypes => {
                    (self.targets != model::Targets::Players, !self.watches(batch.ty, Some(batch.ty)))
                }
            };
            if layer.grid.len() == 0 || !is_watched || !self.passes_filter(context.factions, faction, layer.allegiance)
            {
                continue;
            }
            let grid = &layer.grid;
            (search.first_index, search.rise_squared) = (layer.first_index, layer.rise_squared(eye.pos[1]));
            nearest.gather(
                simd,
                grid,
                &search,
                squared_reach(view.reach, layer.visibility),
                #[inline(always)]
                |index| {
                    let pos =
                        [grid.numbers(simd, X, index), grid.numbers(simd, Y, index), grid.numbers(simd, Z, index)];
                    let visibility =
                        if layer.all_plain { f32x8::splat(simd, 1.0) } else { grid.numbers(simd, VISIBILITY, index) };
                    let lit = match view.min_light {
                        0.0 => mask32x8::splat(simd, true),
                        least => grid.numbers(simd, LIGHT, index).simd_ge(least),
                    };
                    let (squared, admitted) = view.admits(&eyes, pos, visibility, lit);
                    let (word, own) = if leaves_out_own { (TYPE, batch.ty as u32) } else { (ID, own) };
                    (squared, admitted & grid.words(simd, word, index).simd_ne(own))
                },
            );
        }
    }
}

/// A bit for each player that may be in range of any of eight NPCs.
#[inline(always)]
fn players_near<S: Simd>(v: Vector<S>, batch: &Batch<'_>, context: &SenseContext<'_>, reach: f32) -> u64 {
    let (x, z) = (v.numbers(batch.state, body::POS), v.numbers(batch.state, body::POS + 2));
    let mut near = 0;
    for player in context.index.targets.players.iter().rev() {
        let (dx, dz) = (x - player.pos[0], z - player.pos[2]);
        let in_reach = (dx * dx + dz * dz).simd_le(squared_reach(reach, player.visibility));
        near = near * 2 + u64::from(in_reach.any_true());
    }
    near
}

impl<'a> Candidates<'a> {
    pub fn new(simd: SimdLevel, context: &SenseContext<'a>) -> Self {
        Self { simd, targets: &context.index.targets, nearest: Nearest::default() }
    }

    /// By rank, from the nearest.
    #[inline(always)]
    pub fn get(&mut self, rank: usize) -> Target {
        let index = match rank {
            0 => self.nearest.first(),
            _ => dispatch!(self.simd, simd => self.nearest.in_order(simd)[rank]),
        };
        self.targets.get(index)
    }
}
