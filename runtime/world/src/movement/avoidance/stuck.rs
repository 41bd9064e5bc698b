//! A count of about how many ticks a walker has been stuck for. As it grows, the walker tries one remedy after another.

use super::bodies::LEFTWARD;
use super::surroundings::{GATHERING, Surroundings};
use super::walkers::Walkers;
use crate::movement::flat::{Flat, TINY};
use crate::storage::simd::*;

/// A walker is stuck while it makes less than this share of the speed that it wants.
const HEADWAY: f32 = 1.0 / 6.0;

/// Below this count, it may change its mind about the side to go round on.
pub(super) const UNDECIDED: f32 = 6.0;
/// The most that is counted while it waits its turn behind another.
const QUEUEING: f32 = 15.0;
/// Below this, it looks for a better place among those who are parked.
pub(super) const SEEKING: f32 = 40.0;
/// From this, it may park.
pub(super) const RESIGNED: f32 = 50.0;
/// From this, it parks even where the crowd's rim would lead it nearer, as it must between a fellow and a wall.
pub(super) const WEDGED: f32 = 69.0;
/// Between these, it shrinks from its whole size to nothing.
pub(super) const SQUEEZE_START: f32 = 70.0;
const SQUEEZE_END: f32 = 160.0;
/// At this, it tries going round the other side.
const OTHER_SIDE: f32 = 280.0;

/// The count after this tick, and whether it is to go round on the left.
#[inline(always)]
pub(super) fn update<S: Simd>(
    v: Vector<S>,
    walkers: &Walkers<S>,
    around: &Surroundings<S>,
    nudge: Flat<S>,
    is_parked: S::mask32s,
) -> (S::f32s, S::mask32s) {
    let stuck = count_tick(v, walkers, around, nudge);
    let is_leftward = walkers.stuck.simd_lt(UNDECIDED) & around.prefers_left(walkers)
        | walkers.stuck.simd_ge(UNDECIDED) & walkers.body.has(LEFTWARD);
    let turns_back = stuck.simd_gt(OTHER_SIDE);
    let stuck = turns_back.select(v.splat(SQUEEZE_END), stuck);
    let settled =
        (walkers.stuck.simd_ge(WEDGED) & around.is_on_slope(walkers)).select(v.splat(WEDGED), v.splat(RESIGNED));
    (is_parked.select(settled, walkers.is_walking.select(stuck, v.splat(0.0))), is_leftward ^ turns_back)
}

/// How far a body with this count has shrunk, from 0 to 1.
#[inline(always)]
pub(super) fn squeeze<S: Simd>(stuck: S::f32s) -> S::f32s {
    ((stuck - SQUEEZE_START) * (1.0 / (SQUEEZE_END - SQUEEZE_START))).max(0.0).min(1.0)
}

/// Each tick adds to the count, and each step toward the goal takes from it. So walking in a circle adds to it.
#[inline(always)]
fn count_tick<S: Simd>(v: Vector<S>, walkers: &Walkers<S>, around: &Surroundings<S>, nudge: Flat<S>) -> S::f32s {
    let (one, me, per_speed) = (v.splat(1.0), &walkers.body, v.splat(1.0) / (walkers.speed + TINY));
    let progress = (me.vel + nudge).dot(me.direction) * per_speed;
    // The wider the crowd at its goal, the longer it takes to walk round. One that is hemmed in soon gives up.
    let seeking = (one - progress * 1.5) / (walkers.remaining.min(GATHERING) * 0.3 + 0.7);
    let hemmed_in = (one - me.vel.length() * per_speed * 4.0).max(0.0) * 3.0;
    // Along a slope, any movement will do.
    let seeking = around.is_on_slope(walkers).select(hemmed_in * 0.4 - 0.2, seeking + hemmed_in);
    let more = around.is_by_fellow.select(seeking, one - progress * (1.0 / HEADWAY));
    let most = around.is_queued().select((walkers.stuck - 1.0).max(QUEUEING), v.splat(f32::MAX));
    (walkers.stuck + more).min(most).max(0.0)
}
