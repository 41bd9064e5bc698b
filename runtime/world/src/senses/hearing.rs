//! Which of last tick's noises each NPC hears, and which of those is the loudest.

use npcc_core::lane::Cells;
use npcc_core::model::{self, Input, Point};
use npcc_core::program::body;

use super::circles::{Circle, REACH_SLACK, mark_inside};
use super::cone::chest;
use super::noises::{KIND, LOUDNESS, MAKER, Y};
use super::output::Output;
use super::setting::Setting;
use super::{Noise, SenseContext};
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::effects::Effect;
use crate::storage::entities::entity_in;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::storage::spatial::{Area, ID, X, Z};
use crate::values::Event;

/// One NPC's search takes about as long as testing this many noises against a whole vector.
const SEARCH_COST: usize = 20;

pub(super) struct Hearing {
    settings: model::Hearing,
    scale: Setting,
    events: bool,
    heard: Output,
    count: Output,
    kind: Output,
    pos: Output,
    distance: Output,
}

/// How many noises one NPC hears, and the index and distance of the loudest.
#[derive(Clone, Copy, Default)]
struct Heard {
    count: u32,
    index: u32,
    distance: f32,
}

/// A [`Heard`] for each lane, with how loud its loudest noise is to that hearer.
struct Loudest<S: Simd> {
    count: S::u32s,
    index: S::u32s,
    distance: S::f32s,
    scaled: S::f32s,
}

impl<S: Simd> Loudest<S> {
    #[inline(always)]
    fn silence(simd: S) -> Self {
        let (none, zero) = (S::u32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
        Self { count: none, index: none, distance: zero, scaled: zero }
    }

    /// Counts a noise in the lanes that hear it. Of two as loud, the nearer is kept, and then the earlier.
    #[inline(always)]
    fn offer(&mut self, lanes: S::mask32s, index: S::u32s, distance: S::f32s, scaled: S::f32s) {
        let heard = lanes & distance.simd_le(scaled) & scaled.simd_gt(0.0);
        let sooner = distance.simd_lt(self.distance) | distance.simd_eq(self.distance) & index.simd_lt(self.index);
        let louder = heard & (scaled.simd_gt(self.scaled) | scaled.simd_eq(self.scaled) & sooner);
        self.count = heard.select(self.count + 1, self.count);
        self.index = louder.select(index, self.index);
        self.distance = louder.select(distance, self.distance);
        self.scaled = louder.select(scaled, self.scaled);
    }

    /// Sums the lanes up, after each was offered different noises on behalf of one NPC.
    #[inline(always)]
    fn across_lanes(&self, simd: S) -> Heard {
        let loudest = self.scaled.simd_eq(self.scaled.reduce_max());
        let distance = loudest.select(self.distance, S::f32s::splat(simd, f32::INFINITY)).reduce_min();
        let index = (loudest & self.distance.simd_eq(distance)).select(self.index, S::u32s::splat(simd, u32::MAX));
        Heard { count: self.count.reduce_sum(), index: index.reduce_min(), distance }
    }
}

/// A squared distance past which a noise of this scaled loudness is not heard.
#[inline(always)]
fn squared_reach(scaled: f32) -> f32 {
    scaled * scaled * REACH_SLACK
}

impl Hearing {
    /// None if nothing would ever know what the type hears.
    pub fn new(layout: &LayoutBuilder<'_>) -> Option<Self> {
        let inputs = [Input::Heard, Input::HeardCount, Input::HeardKind, Input::NoisePos, Input::NoiseDist];
        let outputs @ [heard, count, kind, pos, distance] = inputs.map(|input| Output::of(layout, input));
        let (settings, events) = (layout.model.senses.hearing?, layout.model.senses.events);
        let matters = events || layout.input(Input::Think).is_some() || outputs.into_iter().any(Output::is_used);
        let scale = Setting::new(layout, settings.scale);
        matters.then_some(Self { settings, scale, events, heard, count, kind, pos, distance })
    }

    /// The most that an NPC of this scale multiplies a loudness by.
    #[inline(always)]
    fn keenest(&self, scale: f32) -> f32 {
        (scale * self.settings.kinds.into_iter().fold(0.0, f32::max)).min(f32::MAX)
    }

    /// The factor on loudness that the world's map of earshot must allow for. A type whose scale varies does not use
    /// that map, but still counts as 1, since noises are indexed only if someone can hear.
    pub fn keenest_shared(&self) -> f32 {
        self.keenest(self.scale.fixed().unwrap_or(1.0))
    }

    /// Lessens `scaled` in each lane of `heard` where a wall stands between the hearer and the noise, whose positions
    /// `ends` gives.
    #[inline(always)]
    fn muffle<S: Simd>(
        &self,
        context: &SenseContext<'_>,
        heard: S::mask32s,
        mut scaled: S::f32s,
        ends: impl Fn(usize) -> [Point; 2],
    ) -> S::f32s {
        if let Some(level) = context.level.filter(|_| self.settings.wall_loss > 0.0) {
            for at in set_lanes::<S>(heard) {
                let [hearer, noise] = ends(at).map(chest);
                if level.wall_between(hearer, noise) {
                    scaled[at] *= 1.0 - self.settings.wall_loss;
                }
            }
        }
        scaled
    }

    pub fn listen(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>) {
        if !context.noises.is_empty() {
            dispatch!(batch.simd, simd => {
                let marked = self.within_earshot(simd, batch, context);
                for v in marked.vectors(simd) {
                    self.listen_in(v, v.awake(batch.state) & marked.mask(v), batch, context);
                }
            });
        }
    }

    #[inline(always)]
    fn within_earshot<S: Simd>(&self, simd: S, batch: &mut Batch<'_>, context: &SenseContext<'_>) -> LaneSet {
        let mut marked = LaneSet::default();
        if context.index.noises.are_indexed {
            let earshot = &context.index.noises.earshot;
            for v in batch.awake.vectors(simd) {
                let (x, z) = (v.numbers(batch.state, body::POS), v.numbers(batch.state, body::POS + 2));
                let near = if self.scale.fixed().is_some() { earshot.covers(simd, x, z) } else { v.awake(batch.state) };
                marked.mark(v, near);
            }
        } else {
            let (scale, kinds) = (self.scale.most(batch.state, batch.lanes), self.settings.kinds);
            let reach = |noise: &Noise| {
                Circle::new(noise.pos, squared_reach(noise.loudness * scale * kinds[noise.kind as usize]))
            };
            mark_inside(simd, batch, context.noises.iter().map(reach), &mut marked);
        }
        marked
    }

    #[inline(always)]
    fn listen_in<S: Simd>(
        &self,
        v: Vector<S>,
        listening: S::mask32s,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
    ) {
        if context.index.noises.are_indexed && count(listening) * SEARCH_COST < context.noises.len() {
            for lane in v.lanes(listening) {
                let heard = self.search(v.simd, batch, context, lane);
                self.keep(batch, context, lane, heard);
            }
            return;
        }
        let Loudest { count, index, distance, .. } = self.test_all(v, batch.state, listening, context);
        for lane in v.lanes(count.simd_ne(0)) {
            let at = lane - v.first_lane;
            self.keep(batch, context, lane, Heard { count: count[at], index: index[at], distance: distance[at] });
        }
    }

    /// A vector of NPCs against one noise at a time.
    #[inline(always)]
    fn test_all<S: Simd>(
        &self,
        v: Vector<S>,
        state: &[Cells],
        listening: S::mask32s,
        context: &SenseContext<'_>,
    ) -> Loudest<S> {
        let ([x, y, z], scale) = (v.points(state, body::POS), self.scale.in_lanes(v, state));
        let mut loudest = Loudest::silence(v.simd);
        for (index, noise) in (0..).zip(context.noises) {
            let (dx, dy, dz) = (x - noise.pos[0], y - noise.pos[1], z - noise.pos[2]);
            let (squared, scaled) =
                (dx * dx + dy * dy + dz * dz, scale * noise.loudness * self.settings.kinds[noise.kind as usize]);
            let near = squared.simd_le(scaled * scaled * REACH_SLACK);
            if near.any_true() {
                let others = listening & v.words(state, body::ID).simd_ne(noise.maker_id());
                let scaled = self.muffle::<S>(context, near & others, scaled, |at| [[x[at], y[at], z[at]], noise.pos]);
                loudest.offer(others, v.splat_word(index), squared.sqrt(), scaled);
            }
        }
        loudest
    }

    /// One NPC against a vector of noises at a time.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, batch: &Batch<'_>, context: &SenseContext<'_>, lane: usize) -> Heard {
        let ([x, y, z], own) = (batch.state.point(body::POS, lane), batch.state.word(body::ID, lane));
        let (mut loudest, scale) = (Loudest::silence(simd), self.scale.of(batch.state, lane));
        for band in context.index.noises.bands.iter().filter(|band| band.loudest > 0.0) {
            let grid = &band.grid;
            grid.scan(
                simd,
                Area::around([x, z], band.loudest * self.keenest(scale)),
                #[inline(always)]
                |first, present| {
                    let (dx, dy) = (grid.numbers(simd, X, first) - x, grid.numbers(simd, Y, first) - y);
                    let (dz, kinds) = (grid.numbers(simd, Z, first) - z, grid.words(simd, KIND, first));
                    let mut kind_scale = S::f32s::splat(simd, 0.0);
                    for (kind, scale) in (0u32..).zip(self.settings.kinds) {
                        kind_scale = kinds.simd_eq(kind).select(S::f32s::splat(simd, scale), kind_scale);
                    }
                    let scaled = grid.numbers(simd, LOUDNESS, first) * scale * kind_scale;
                    let others = present & grid.words(simd, MAKER, first).simd_ne(own);
                    let (index, distance) = (grid.words(simd, ID, first), (dx * dx + dy * dy + dz * dz).sqrt());
                    let ends = |at: usize| [[x, y, z], context.noises[index[at] as usize].pos];
                    let scaled = self.muffle::<S>(context, others & distance.simd_le(scaled), scaled, ends);
                    loudest.offer(others, index, distance, scaled);
                },
            );
        }
        loudest.across_lanes(simd)
    }

    #[inline(always)]
    fn keep(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>, lane: usize, heard: Heard) {
        if heard.count == 0 {
            return;
        }
        let Noise { pos, kind, .. } = context.noises[heard.index as usize];
        self.heard.set_word(batch.scratch, lane, mask(true));
        self.count.set_number(batch.scratch, lane, heard.count as f32);
        self.kind.set_word(batch.scratch, lane, kind as u32);
        self.pos.set_point(batch.scratch, lane, pos);
        self.distance.set_number(batch.scratch, lane, heard.distance);
        batch.wake(lane);
        if self.events {
            batch.effects.push(lane, Effect::Event(Event::Heard { by: entity_in(batch.state, lane), pos, kind }));
        }
    }
}
