//! Steering a vector of NPCs at once, for those whose routes need no attention on this tick.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};

use super::CHECK_EVERY;
use super::corners::corner_reach;
use crate::movement::flat::Flat;
use crate::movement::goal_lag;
use crate::movement::modes::has_mode;
use crate::movement::motion::offset_to;
use crate::movement::navigation::columns::{
    ANY_CROSSING, CORNER, DOUBTED, ON_LINK, OUTDATED, PURPOSE, QUEUED, RELIT, RouteColumns, SHORT, STALE,
};
use crate::movement::navigation::{Change, Navigation};
use crate::storage::simd::*;

/// An NPC looks round a corner once it is within `CORNER_STEPS` of its steps of it, plus `AT_CORNER` metres.
const CORNER_STEPS: f32 = 1.5;
const AT_CORNER: f32 = 0.04;
/// One in a crowd that could not see past its corner looks again from this near the line of the next leg, in metres.
const IN_LINE: f32 = 0.1;
/// Until then it looks only once in this many ticks, a power of two.
const BLIND_FOR: u32 = 64;

pub(super) struct FastPath<'a> {
    pub navigation: &'a Navigation,
    pub route: &'a RouteColumns,
    pub beyond: Column,
    pub tick: u32,
    pub changes: &'a [Change],
}

impl FastPath<'_> {
    /// Steers the lanes for which nothing has changed, and returns those that need a closer look.
    #[inline(always)]
    pub fn pass<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &mut [Cells]) -> S::mask32s {
        let (route, awake) = (self.route, v.awake(state));
        let flags = v.words(state, route.flags);
        let (routed, in_crowd) = self.routed_and_crowded(v, state, scratch);
        let busy = routed | has_mode(v, scratch, Mode::FleeRouted) | has::<S>(flags, ON_LINK | ANY_CROSSING);
        let stopped = awake & !busy & has::<S>(flags, !QUEUED);
        if stopped.any_true() {
            v.set_words(state, route.flags, stopped.select(flags & QUEUED, flags));
        }

        let mut aim = Flat::read(v, state, route.aim, route.aim + 1);
        let to_aim = aim - Flat::read(v, state, body::POS, body::POS + 2);
        let (distance, has_corner) = (to_aim.length(), has::<S>(flags, CORNER));
        let turning = has_corner & self.reaches_aim(v, state, to_aim, distance);
        let checking = self.checks_way(v, state, flags, in_crowd, to_aim);
        let mut moved = v.splat(0.0);
        for axis in 0..3 {
            moved += (v.numbers(state, route.goal + axis) - v.numbers(scratch, intent::TARGET + axis)).abs();
        }
        let (has_moved, left) = (moved.simd_ne(0.0), distance + v.numbers(state, route.rest));
        let same_goal =
            !has_moved | (has_corner | !has::<S>(flags, SHORT)) & moved.simd_le(goal_lag::in_lanes::<S>(left));
        let upsets =
            (flags ^ v.words(scratch, intent::MODE)) & PURPOSE | flags & (ON_LINK | ANY_CROSSING | STALE | OUTDATED);
        let edited = self.may_be_edited(v, state, flags, left);
        let quiet = routed & same_goal & upsets.simd_eq(0) & !edited & !turning & !checking;

        // On the last leg, the aim follows a goal that has moved a little.
        let follows = awake & quiet & has_moved & !has_corner;
        if follows.any_true() {
            aim = Flat::read(v, scratch, intent::TARGET, intent::TARGET + 2).or(follows, aim);
            v.set_numbers(state, route.aim, aim.x);
            v.set_numbers(state, route.aim + 1, aim.z);
        }
        v.blend_numbers(scratch, intent::TARGET, quiet, aim.x);
        v.blend_numbers(scratch, intent::TARGET + 2, quiet, aim.z);
        v.set_numbers(scratch, self.beyond, quiet.select(v.numbers(state, route.beyond), v.splat(0.0)));
        awake & busy & !quiet
    }

    /// The lanes that go to a goal by a route, and those that walk in a crowd.
    #[inline(always)]
    fn routed_and_crowded<S: Simd>(
        &self,
        v: Vector<S>,
        state: &[Cells],
        scratch: &[Cells],
    ) -> (S::mask32s, S::mask32s) {
        let navigation = self.navigation;
        let mut routed = has_mode(v, scratch, Mode::Go);
        let mut in_crowd = S::mask32s::splat(v.simd, navigation.jostles);
        if navigation.horizon.is_finite() {
            let [x, z] = offset_to(v, state, scratch, intent::TARGET, intent::TARGET + 2);
            routed &= (x * x + z * z).sqrt().simd_le(navigation.horizon);
        }
        if navigation.drives_by_route {
            let driving = has_mode(v, scratch, Mode::DriveTo);
            routed |= driving;
            in_crowd |= driving;
        }
        (routed, in_crowd)
    }

    /// The lanes that are about to reach their aims, or have just gone past them.
    #[inline(always)]
    fn reaches_aim<S: Simd>(&self, v: Vector<S>, state: &[Cells], to_aim: Flat<S>, distance: S::f32s) -> S::mask32s {
        let velocity = Flat::read(v, state, body::VEL_X, body::VEL_Z);
        let is_at = distance.simd_le(velocity.length() * (CORNER_STEPS / TICKS_PER_SECOND) + AT_CORNER);
        let is_past = distance.simd_le(corner_reach(self.navigation)) & to_aim.dot(velocity).simd_le(0.0);
        is_at | is_past
    }

    /// The lanes that have a reason to test the way ahead, and whose turn it is to.
    #[inline(always)]
    fn checks_way<S: Simd>(
        &self,
        v: Vector<S>,
        state: &[Cells],
        flags: S::u32s,
        in_crowd: S::mask32s,
        to_aim: Flat<S>,
    ) -> S::mask32s {
        let (mut doubtful, turn) = (has::<S>(flags, DOUBTED | RELIT), v.words(state, body::ID) + self.tick);
        if let Some(side) = self.route.blind_side {
            // In a crowd few get to touch a corner, so each looks for a way past it from wherever it is.
            let is_blind = to_aim.dot(Flat::read(v, state, side, side + 1)).simd_lt(-IN_LINE);
            doubtful |= in_crowd & has::<S>(flags, CORNER) & !(is_blind & (turn & (BLIND_FOR - 1)).simd_ne(0));
        }
        doubtful & (turn & (CHECK_EVERY - 1)).simd_eq(0)
    }

    /// The lanes whose routes, with `left` metres to go, this tick's edits may concern. A light concerns only stealthy
    /// ones.
    #[inline(always)]
    fn may_be_edited<S: Simd>(&self, v: Vector<S>, state: &[Cells], flags: S::u32s, left: S::f32s) -> S::mask32s {
        let mut edited = S::mask32s::splat(v.simd, self.changes.iter().any(|change| !change.is_light));
        for light in self.changes.iter().filter(|change| change.is_light) {
            let (radius, goal) = (self.navigation.body.radius, self.route.goal);
            let by_light = light.distances(v, state, body::POS, radius) + light.distances(v, state, goal, radius);
            edited |= has::<S>(flags, intent::STEALTH) & by_light.simd_le(left);
        }
        edited
    }
}

#[inline(always)]
fn has<S: Simd>(flags: S::u32s, bits: u32) -> S::mask32s {
    (flags & bits).simd_ne(0)
}
