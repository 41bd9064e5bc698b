//! Finding each NPC's candidates: the nearest targets that pass its filters, range, cone and light.
//!
//! In general each NPC searches the grids, a vector of targets at once, and `tracking` decides which candidates it
//! sees.
//! Two shortcuts settle most NPCs without a search: [`players`] and [`rechecks`].

mod players;
mod rechecks;

use npcc_core::lane::Column;
use npcc_core::model::{self, Only};
use npcc_core::program::body;

use super::candidates::{Candidates, Found};
use super::cone::{Eye, View, chest, squared_reach};
use super::output::Output;
use super::rays::Rays;
use super::targets::{LIGHT, Layer, Members, REFERENCE, TYPE, VISIBILITY, Y};
use super::tracking::Tracking;
use super::vision::Vision;
use super::{Ray, SenseContext};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::entity_in;
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;
use crate::storage::prefetch::hint;
use crate::storage::simd::*;
use crate::storage::spatial::{Area, Nearest, Search, X, Z};

/// Only this many of the nearest targets can be seen.
pub(super) const MAX_CANDIDATES: usize = 16;

pub(super) struct Sight {
    pub vision: Vision,
    pub targets: model::Targets,
    only: Option<Only>,
    pub tracking: Tracking,
}

impl Sight {
    /// `visibility` is a scratch column to fill with the visibility of `sensed.target`.
    pub fn new(layout: &mut LayoutBuilder<'_>, visibility: Option<Column>) -> Option<Self> {
        let senses = &layout.model.senses;
        let vision = Vision::new(layout).filter(|_| senses.max_rays > 0)?;
        let tracking = Tracking::new(layout, vision.clone(), Output(visibility))?;
        Some(Self { vision, targets: senses.targets, only: senses.only, tracking })
    }

    /// Whether `targets` lets the type `own` see the NPCs of the type `ty`. Every setting of it takes in players.
    #[inline(always)]
    pub fn watches(&self, own: usize, ty: usize) -> bool {
        match self.targets {
            model::Targets::Players => false,
            model::Targets::PlayersAndOthers => ty != own,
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

    /// A bit for each of the type's factions that `only` lets see an allegiance.
    #[inline(always)]
    fn passing_factions(&self, factions: &FactionTable, allegiance: u32) -> u32 {
        let all = 0..factions.allegiances.len().max(1);
        all.fold(0, |bits, faction| bits | u32::from(self.passes_filter(factions, faction, allegiance)) << faction)
    }

    /// The lanes whose factions have their bit in `passing`.
    #[inline(always)]
    fn passing_lanes<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        passing: u32,
    ) -> S::mask32s {
        match context.factions.column.filter(|_| self.only.is_some()) {
            Some(column) => ((v.splat_word(passing) >> (v.words(batch.state, column) & 31)) & 1).simd_eq(1),
            None => S::mask32s::splat(v.simd, passing & 1 != 0),
        }
    }

    pub fn look(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>) {
        let (rays, nearest) = (&mut Rays::of(context), &mut Nearest::default());
        if self.has_few_targets(context) {
            return dispatch!(batch.simd, simd => self.look_at_players(simd, batch, context, nearest, rays));
        }
        for lane in dispatch!(batch.simd, simd => self.lanes_to_track(simd, batch, context)).lanes() {
            self.search_and_track(batch, context, lane, nearest, rays);
        }
    }

    /// The lanes that need a search: those that have something to update, or are in range of some layer's bounds. Any
    /// of them that a recheck can settle is settled here, and left out.
    #[inline(always)]
    fn lanes_to_track<S: Simd>(&self, simd: S, batch: &mut Batch<'_>, context: &SenseContext<'_>) -> LaneSet {
        let (mut marked, reach) = (LaneSet::default(), self.vision.reach(batch.state, batch.lanes));
        batch.awake.lanes().for_each(|lane| hint(context.poses.row(batch.state.word(self.tracking.entities, lane))));
        for v in batch.awake.vectors(simd) {
            let (x, z) = (v.numbers(batch.state, body::POS), v.numbers(batch.state, body::POS + 2));
            let mut is_wanted = self.tracking.is_busy(v, batch.state);
            for layer in context.index.targets.layers.iter().filter(|layer| self.may_watch(batch.ty, layer)) {
                let Area { min, max } = layer.grid.bounds();
                let (dx, dz) = (x - x.max(min[X]).min(max[X]), z - z.max(min[Z]).min(max[Z]));
                is_wanted |= (dx * dx + dz * dz).simd_le(squared_reach(reach, layer.visibility));
            }
            is_wanted &= v.awake(batch.state);
            if let Some(view) = &self.vision.shared
                && self.tracking.fits_vectors()
                && is_wanted.any_true()
            {
                is_wanted &= !self.recheck(v, view, is_wanted, batch, context);
            }
            marked.mark(v, is_wanted);
        }
        marked
    }

    #[inline(always)]
    fn may_watch(&self, own: usize, layer: &Layer) -> bool {
        layer.grid.len() > 0
            && match layer.members {
                Members::Players => true,
                Members::OneType(ty) => self.watches(own, ty),
                Members::SmallTypes => self.targets != model::Targets::Players,
            }
    }

    pub fn collect_rays(&self, batch: &Batch<'_>, context: &SenseContext<'_>, rays: &mut Vec<Ray>) {
        let (nearest, reach) = (&mut Nearest::default(), self.vision.reach(batch.state, batch.lanes));
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            if self.has_few_targets(context) && players::players_near(v, batch, context, reach) == 0 {
                continue;
            }
            for lane in v.lanes(v.awake(batch.state)) {
                let mut candidates = self.search(simd, batch, context, lane, nearest);
                let (npc, from) = (entity_in(batch.state, lane), self.vision.eye(batch.state, lane).pos);
                for rank in self.tracking.turn(batch.state, lane, candidates.count()).ranks() {
                    let target = candidates.get(rank);
                    rays.push(Ray { from, to: chest(target.pos), npc, target: target.entity });
                }
            }
        });
    }

    #[inline(never)]
    fn search_and_track(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        nearest: &mut Nearest,
        rays: &mut Rays<'_>,
    ) {
        dispatch!(batch.simd, simd => {
            let candidates = self.search(simd, batch, context, lane, nearest);
            self.tracking.track(batch, context, lane, candidates, rays);
        });
    }

    /// Finds a lane's candidates.
    #[inline(always)]
    pub fn search<'a, S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        context: &'a SenseContext<'a>,
        lane: usize,
        nearest: &'a mut Nearest,
    ) -> Found<'a, S> {
        let (view, eye) = (&*self.vision.view(batch.state, lane), self.vision.eye(batch.state, lane));
        let eyes = eye.splat(simd);
        let faction = context.factions.faction(batch.state, lane);
        let [left, top, right, bottom] = view.outline::<S>(eyes.heading);
        let mut search = Search {
            from: [eye.pos[0], eye.pos[2]],
            shape: Area { min: [left[0], top[0]], max: [right[0], bottom[0]] },
            share: view.share(),
            rise_squared: 0.0,
        };
        nearest.start(MAX_CANDIDATES);
        for layer in &context.index.targets.layers {
            if !self.may_watch(batch.ty, layer) || !self.passes_filter(context.factions, faction, layer.allegiance) {
                continue;
            }
            let (grid, (word, own)) = (&layer.grid, self.passed_over(batch.ty, layer));
            let own = (word, own.unwrap_or(batch.state.word(body::REFERENCE, lane)));
            search.rise_squared = layer.rises_squared::<S>(eyes.pos[1])[0];
            nearest.gather(
                simd,
                grid,
                &search,
                squared_reach(view.reach, layer.visibility),
                #[inline(always)]
                |index| {
                    let (squared, admitted) = admit(simd, view, &eyes, own, layer, index);
                    (squared, admitted, grid.words(simd, REFERENCE, index))
                },
            );
        }
        Found::new(simd, context, nearest)
    }

    /// Which entries of a layer a watcher passes over: those with this value in this word. That is its own type if it
    /// does not watch that and the layer is shared. Otherwise no value is given, and each watcher passes over its own
    /// reference.
    #[inline(always)]
    fn passed_over(&self, ty: usize, layer: &Layer) -> (usize, Option<u32>) {
        match layer.members == Members::SmallTypes && !self.watches(ty, ty) {
            true => (TYPE, Some(ty as u32)),
            false => (REFERENCE, None),
        }
    }
}

/// For a vector of a layer's entries: their squared distances from one NPC's eye, and which of them it could see.
/// Those whose `word` is `own` are passed over.
#[inline(always)]
fn admit<S: Simd>(
    simd: S,
    view: &View,
    eye: &Eye<S::f32s>,
    (word, own): (usize, u32),
    layer: &Layer,
    index: usize,
) -> (S::f32s, S::mask32s) {
    let grid = &layer.grid;
    let y = if layer.is_flat() { S::f32s::splat(simd, layer.heights[0]) } else { grid.numbers(simd, Y, index) };
    let pos = [grid.numbers(simd, X, index), y, grid.numbers(simd, Z, index)];
    let visibility = if layer.has_unit_visibility { None } else { Some(grid.numbers(simd, VISIBILITY, index)) };
    let lit = match view.min_light {
        0.0 => S::mask32s::splat(simd, true),
        least => grid.numbers(simd, LIGHT, index).simd_ge(least),
    };
    let (squared, admitted) = view.admits::<S>(eye, pos, visibility, lit);
    (squared, admitted & grid.words(simd, word, index).simd_ne(own))
}
