//! Sight for an NPC whose one target is still its target, or that still has no candidate, which is most NPCs on most
//! ticks.
//!
//! The rays of such a tick cannot change anything unless one goes to a nearer candidate. So it is enough to count: how
//! many candidates are nearer than the target, and whether there are enough for the rotation to go on. Counting keeps
//! no list and sorts nothing. A lane that it does not settle is left as it was, for the full search.

use std::f32::consts::PI;

use npcc_core::program::body;

use super::{MAX_CANDIDATES, Sight, admit};
use crate::senses::SenseContext;
use crate::senses::cone::{Eye, View, chest, squared_reach};
use crate::senses::rays::Rays;
use crate::senses::targets::{REFERENCE, VISIBILITY};
use crate::senses::tracking::Sighted;
use crate::storage::batch::Batch;
use crate::storage::simd::*;
use crate::storage::spatial::{LEAST_RADIUS, LEAST_RISE};

/// A tally covers the ground that should hold `SURPLUS` times the candidates that it needs, and `EXTRA` more.
const SURPLUS: f32 = 1.6;
const EXTRA: f32 = 5.0;

/// The counts of candidates for the NPC in each lane.
struct Tally<S: Simd> {
    candidates: S::u32s,
    /// Those nearer than the target, and those no farther.
    nearer: S::u32s,
    no_farther: S::u32s,
    /// The target's visibility, or 0 if it is no candidate.
    visibility: S::f32s,
    /// Whether all the ground in view was counted over.
    is_whole: S::mask32s,
    /// False where there was too much to count.
    is_scanned: S::mask32s,
}

impl Sight {
    /// Does what `Tracking::track` would in as many of `lanes` as it can, and returns those.
    #[inline(always)]
    pub(super) fn recheck<S: Simd>(
        &self,
        v: Vector<S>,
        view: &View,
        lanes: S::mask32s,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
    ) -> S::mask32s {
        let (tracking, rays, most) = (&self.tracking, Rays::of(context), MAX_CANDIDATES as u32);
        let (reference, turn) = (v.words(batch.state, tracking.entities), v.words(batch.state, tracking.turn));
        let has_target = reference.simd_ne(0);
        // The host's answers are taken strictly in order.
        let lanes = lanes & S::mask32s::splat(v.simd, !matches!(rays, Rays::Host(_)));
        let lanes = lanes & (has_target & turn.simd_lt(most) | turn.simd_eq(0));
        let [x, y, z, ..] = to_columns(v.simd, |at| *context.poses.row(reference[at]));
        let (eyes, pos) = (self.vision.eyes(v, batch.state), [x.bitcast(), y.bitcast(), z.bitcast()]);
        let squared = has_target.select(view.admits::<S>(&eyes, pos, None, lanes).0, v.splat(0.0));
        // With this many candidates the rotation does not wrap round on this tick, however many more there are.
        let needed = has_target.select((turn + (tracking.max_rays as u32 + 1)).min(most), v.splat_word(most));
        let mut target = Sighted::<S> { reference, squared, visibility: v.splat(0.0), pos };
        let tally = self.tally(v, view, lanes, (&eyes, &target, needed), batch, context);

        let turns = tracking.turns(v, batch.state, tally.candidates);
        let is_counted = lanes & tally.is_scanned & (tally.is_whole | tally.candidates.simd_ge(needed));
        let is_found = is_counted & tally.visibility.simd_gt(0.0);
        // Among others just as far, its rank is known only to lie between these.
        let (least_rank, greatest_rank) = (tally.nearer, tally.no_farther - 1);
        let mut seen = is_found & greatest_rank.simd_lt(turns.first_ray);
        for at in set_lanes::<S>(is_found & least_rank.simd_eq(greatest_rank) & least_rank.simd_eq(turns.first_ray)) {
            seen.set(at, rays.is_clear(0, eyes.lane::<S>(at).pos, chest(pos.map(|axis| axis[at]))));
        }
        target.visibility = tally.visibility;
        tracking.settle(v, batch, is_counted & !has_target & tally.candidates.simd_eq(0), seen, &turns, &target)
    }

    /// Counts each lane's candidates, out to its target or as far as should hold the number `needed`, whichever is
    /// farther.
    #[inline(always)]
    fn tally<S: Simd>(
        &self,
        v: Vector<S>,
        view: &View,
        lanes: S::mask32s,
        (eyes, target, needed): (&Eye<S::f32s>, &Sighted<S>, S::u32s),
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
    ) -> Tally<S> {
        let (none, is_whole) = (v.splat_word(0), S::mask32s::splat(v.simd, true));
        let mut tally = Tally::<S> {
            candidates: none,
            nearer: none,
            no_farther: none,
            visibility: v.splat(0.0),
            is_whole,
            is_scanned: is_whole,
        };
        let wanted = needed.bitcast::<S::i32s>().to_float::<S::f32s>() * SURPLUS + EXTRA;
        let [left, top, right, bottom] = view.outline::<S>(eyes.heading);
        for layer in context.index.targets.layers.iter().filter(|layer| self.may_watch(batch.ty, layer)) {
            let (reach, room) = (squared_reach(view.reach, layer.visibility), layer.grid.room());
            let ring = if room > 0.0 { wanted * (room / (PI * view.share())) } else { v.splat(reach) };
            // The ring must reach as far as the target, less the least that a difference in height adds in this layer.
            let ring = ring.max(target.squared - layer.rises_squared::<S>(eyes.pos[1]) * LEAST_RISE).min(reach);
            let (radius, [x, _, z]) = (ring.sqrt() + LEAST_RADIUS, eyes.pos);
            let sides = [x + left * radius, z + top * radius, x + right * radius, z + bottom * radius];
            let lanes = lanes
                & self.passing_lanes(v, batch, context, self.passing_factions(context.factions, layer.allegiance));
            let (word, own) = self.passed_over(batch.ty, layer);
            let own = own.map_or(v.words(batch.state, body::REFERENCE), |own| v.splat_word(own));
            // For each lane: its three counts in 16 bits each, so that one addition updates them, and its target's
            // index in the layer plus 1.
            let (mut sums, mut found) = ([0u64; WIDEST], [0; WIDEST]);
            let scanned = layer.grid.scan_each(
                v.simd,
                lanes,
                sides,
                #[inline(always)]
                |at, index, present| {
                    let (squared, admitted) =
                        admit(v.simd, view, &eyes.lane::<S>(at).splat(v.simd), (word, own[at]), layer, index);
                    let (admitted, distance) = (admitted & present, target.squared[at]);
                    let counts = [admitted, admitted & squared.simd_lt(distance), admitted & squared.simd_le(distance)]
                        .map(count);
                    sums[at] += (counts[0] | counts[1] << 16) as u64 | (counts[2] as u64) << 32;
                    let hit = (admitted & layer.grid.words(v.simd, REFERENCE, index).simd_eq(target.reference[at]))
                        .to_bitmask();
                    found[at] |= std::hint::select_unpredictable(hit != 0, index as u32 + hit.trailing_zeros() + 1, 0);
                },
            );
            tally.is_whole &= ring.simd_ge(reach) | !lanes;
            tally.is_scanned &= scanned | !lanes;
            for (shift, total) in [(0, &mut tally.candidates), (16, &mut tally.nearer), (32, &mut tally.no_farther)] {
                *total += load::<S, S::u32s>(v.simd, &sums.map(|sum| u32::from((sum >> shift) as u16)));
            }
            let is_here = load::<S, S::u32s>(v.simd, &found).simd_ne(0);
            tally.visibility = is_here.select(v.splat(1.0), tally.visibility);
            for at in set_lanes::<S>(is_here).take_while(|_| !layer.has_unit_visibility) {
                tally.visibility[at] = layer.grid.number(VISIBILITY, found[at] as usize - 1);
            }
        }
        tally
    }
}
