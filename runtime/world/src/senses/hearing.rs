//! Which of last tick's noises each NPC hears, and which of those is the loudest.

use npcc_core::lane::Cells;
use npcc_core::model::{self, Input};
use npcc_core::program::body;

use super::noises::{LOUDNESS, Y};
use super::{Noise, Output, points};
use crate::blueprint::Draft;
use crate::columns::{Lanes, mask};
use crate::event::Event;
use crate::outbox::Effect;
use crate::simd::*;
use crate::spatial::{Area, ID, X, Z};
use crate::tick::Work;
use crate::world::views::entity_in;

pub(super) struct Hearing {
    settings: model::Hearing,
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

impl Hearing {
    /// None if nothing would ever know what the type hears.
    pub fn new(draft: &Draft<'_>) -> Option<Self> {
        let inputs = [Input::Heard, Input::HeardCount, Input::HeardKind, Input::NoisePos, Input::NoiseDist];
        let outputs @ [heard, count, kind, pos, distance] = inputs.map(|input| Output::of(draft, input));
        let (settings, events) = (draft.model.senses.hearing?, draft.model.senses.events);
        let matters = events || draft.input(Input::Think).is_some() || outputs.into_iter().any(Output::is_used);
        matters.then_some(Self { settings, events, heard, count, kind, pos, distance })
    }

    /// The most that it multiplies a loudness by.
    pub fn keenest(&self) -> f32 {
        self.settings.scale * self.settings.kinds.into_iter().fold(0.0, f32::max)
    }

    #[inline(always)]
    fn scaled(&self, noise: &Noise) -> f32 {
        noise.loudness * self.settings.scale * self.settings.kinds[noise.kind as usize]
    }

    pub fn listen(&self, work: &mut Work<'_>) {
        if !work.common.state.noises.is_empty() {
            dispatch!(work.common.simd, simd => for v in vectors(simd, work.lanes) {
                self.listen_in(v, work);
            });
        }
    }

    #[inline(always)]
    fn listen_in<S: Simd>(&self, v: Vector<S>, work: &mut Work<'_>) {
        let (noises, index) = (&work.common.state.noises, &work.common.senses.noises);
        let mut listening = v.awake(work.state);
        if let Some(earshot) = &index.earshot {
            let (x, z) = (v.numbers(work.state, body::POS), v.numbers(work.state, body::POS + 2));
            let covered = (0..WIDE).fold(0, |bits, lane| bits | u64::from(earshot.covers([x[lane], z[lane]])) << lane);
            listening &= mask32x8::from_bitmask(v.simd, covered);
            if !listening.any_true() {
                return;
            }
        }
        if index.banded {
            for lane in v.lanes(listening) {
                let heard = self.search(v.simd, work, lane);
                self.keep(work, lane, heard);
            }
            return;
        }
        let (counts, indexes, distances) = self.test_all(v, work.state, listening, noises);
        for lane in v.lanes(counts.simd_ne(0)) {
            let at = lane % WIDE;
            self.keep(work, lane, Heard { count: counts[at], index: indexes[at], distance: distances[at] });
        }
    }

    /// The fields of [`Heard`] for eight NPCs.
    #[inline(always)]
    fn test_all<S: Simd>(
        &self,
        v: Vector<S>,
        state: &[Cells],
        listening: mask32x8<S>,
        noises: &[Noise],
    ) -> (u32x8<S>, u32x8<S>, f32x8<S>) {
        let [x, y, z] = points(v, state, body::POS);
        let (mut count, mut loudest) = (v.splat_word(0), v.splat_word(0));
        let (mut greatest, mut nearest) = (v.splat(0.0), v.splat(0.0));
        for (index, noise) in (0..).zip(noises) {
            let (dx, dy, dz) = (x - noise.pos[0], y - noise.pos[1], z - noise.pos[2]);
            let (squared, scaled) = (dx * dx + dy * dy + dz * dz, self.scaled(noise));
            if !(squared.simd_le(scaled * scaled * 1.0001).any_true() && scaled > 0.0) {
                continue;
            }
            let distance = squared.sqrt();
            let mut heard = listening & distance.simd_le(scaled);
            if let Some(maker) = noise.maker {
                heard &= v.words(state, body::ID).simd_ne(maker.id);
            }
            let louder = heard & (greatest.simd_lt(scaled) | greatest.simd_eq(scaled) & distance.simd_lt(nearest));
            count = heard.select(count + 1, count);
            loudest = louder.select(v.splat_word(index), loudest);
            greatest = louder.select(v.splat(scaled), greatest);
            nearest = louder.select(distance, nearest);
        }
        (count, loudest, nearest)
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, work: &Work<'_>, lane: usize) -> Heard {
        let ([x, y, z], own) = (work.state.point(body::POS, lane), work.state.word(body::ID, lane));
        let (noises, keenest) = (&work.common.state.noises, self.keenest() * 1.0001);
        let (mut best, mut greatest) = (Heard::default(), 0.0);
        for band in work.common.senses.noises.bands.iter().filter(|band| band.loudest > 0.0) {
            let grid = &band.grid;
            grid.scan(
                simd,
                Area::around([x, z], band.loudest * keenest),
                #[inline(always)]
                |first, present| {
                    let (dx, dy) = (grid.numbers(simd, X, first) - x, grid.numbers(simd, Y, first) - y);
                    let dz = grid.numbers(simd, Z, first) - z;
                    let distances = (dx * dx + dy * dy + dz * dz).sqrt();
                    let near = present & distances.simd_le(grid.numbers(simd, LOUDNESS, first) * keenest);
                    for entry in (Vector { simd, first_lane: first }).lanes(near) {
                        let (index, distance) = (grid.word(ID, entry), distances[entry - first]);
                        let noise = &noises[index as usize];
                        let scaled = self.scaled(noise);
                        if scaled > 0.0 && distance <= scaled && noise.maker.is_none_or(|maker| maker.id != own) {
                            best.count += 1;
                            if (greatest, distance, index) < (scaled, best.distance, best.index) {
                                (greatest, best.distance, best.index) = (scaled, distance, index);
                            }
                        }
                    }
                },
            );
        }
        best
    }

    #[inline(always)]
    fn keep(&self, work: &mut Work<'_>, lane: usize, heard: Heard) {
        if heard.count == 0 {
            return;
        }
        let Noise { pos, kind, .. } = work.common.state.noises[heard.index as usize];
        self.heard.set_word(work.scratch, lane, mask(true));
        self.count.set_number(work.scratch, lane, heard.count as f32);
        self.kind.set_word(work.scratch, lane, kind as u32);
        self.pos.set_point(work.scratch, lane, pos);
        self.distance.set_number(work.scratch, lane, heard.distance);
        work.wake(lane);
        if self.events {
            work.outbox.push(lane, Effect::Event(Event::Heard { by: entity_in(work.state, lane), pos, kind }));
        }
    }
}
