//! How two bodies stand to each other. Both work it out from the same facts, so they agree on who gives way.

use super::bodies::{BY_TOUCH, Body, DONE, FIXED, PARKED, WALKING};
use super::walkers::Walkers;
use crate::movement::flat::Flat;
use crate::movement::goal_lag;
use crate::movement::neighbours::Neighbour;
use crate::storage::simd::*;

/// Within this many metres of its goal, a walker steps aside for those passing through.
pub(super) const NEARLY_THERE: f32 = 1.0;
/// A body with this many times the mass has right of way.
const OUTWEIGHS: f32 = 2.0;
/// Right of way counts as this many times the mass.
const PRIORITY: f32 = 4.0;
/// However heavy, a body undoes this much of an overlap with one of its fellows, so that light ones are not crushed.
const LEAST_SHARE: f32 = 0.15;
/// Two routes have one goal if their ends are within this share of the way that is left, or within the lag of a moving
/// goal.
const SAME_GOAL: f32 = 0.15;
/// A goal this near to a body's centre, in metres, is that body.
const CENTRED: f32 = 0.15;
/// The cosine of the widest angle at which two are going the same way.
const SAME_WAY: f32 = 0.5;

/// The NPC in each lane, with one neighbour. Every mask but `is_present` holds leftovers where there is none.
pub(super) struct Pairs<S: Simd> {
    pub is_present: S::mask32s,
    pub other: Body<S>,
    pub offset: Flat<S>,
    pub distance: S::f32s,
    pub toward: Flat<S>,
    /// The distance at which they touch, less what either has squeezed away.
    pub touching: S::f32s,
    /// They have one goal.
    pub is_fellow: S::mask32s,
    /// The other has less far to go.
    pub is_ahead: S::mask32s,
    /// The other is what this one is walking to, or stands there and cannot be moved.
    pub is_target: S::mask32s,
    /// This one is what the other is walking to.
    pub is_sought: S::mask32s,
    /// The other is at this one's goal, and will not make way for it.
    pub holds_place: S::mask32s,
    /// This one must wait its turn behind the other.
    pub is_in_front: S::mask32s,
    pub has_way: S::mask32s,
    pub gives_way: S::mask32s,
    /// How much of an overlap is this one's to undo.
    pub share: S::f32s,
}

impl<S: Simd> Pairs<S> {
    #[inline(always)]
    pub fn new(v: Vector<S>, walkers: &Walkers<S>, neighbour: &Neighbour<S>) -> Self {
        let (me, other, zero) = (&walkers.body, Body::of(neighbour), v.splat(0.0));
        let (radii, toward) = (me.radius + other.radius, neighbour.offset * (v.splat(1.0) / neighbour.distance));
        let (i_walk, it_walks, is_fixed) = (me.has(WALKING), other.has(WALKING), other.has(FIXED));
        let both_walk = i_walk & it_walks;

        let lag = (walkers.remaining * SAME_GOAL).max(goal_lag::in_lanes::<S>(walkers.remaining));
        let slack = radii + walkers.on_last_leg.select(zero, lag);
        let is_fellow = me.has(WALKING | PARKED | DONE)
            & other.has(WALKING | PARKED | DONE)
            & is_within(me.goal, other.goal, slack);
        let is_covered = is_fixed & is_within(me.goal, other.pos, radii);
        let is_target =
            walkers.has_goal & (is_covered | walkers.tracks & is_within(me.goal, other.pos, v.splat(CENTRED)));
        let is_sought = is_within(other.goal, me.pos, v.splat(CENTRED));
        let (it_holds, i_hold) = (is_fellow & holds_against(&other, me), is_fellow & holds_against(me, &other));

        // Right of way goes to the much heavier. Among equals it goes to the leader of a file, and otherwise to the one
        // with less far to go, unless either is nearly there.
        let is_ahead = other.rank.simd_lt(me.rank);
        let in_file = both_walk & (is_fellow | me.direction.dot(other.direction).simd_gt(SAME_WAY));
        let it_leads = is_fellow & is_ahead | !is_fellow & toward.dot(me.direction + other.direction).simd_gt(0.0);
        let is_arriving = !is_fellow & me.rank.min(other.rank).simd_lt(NEARLY_THERE);
        let it_comes_first = is_arriving & !is_ahead | !is_arriving & (in_file & it_leads | !in_file & is_ahead);
        let (is_heavier, is_lighter) =
            (me.mass.simd_ge(other.mass * OUTWEIGHS), other.mass.simd_ge(me.mass * OUTWEIGHS));
        let has_way = both_walk & (is_heavier | !is_lighter & !it_comes_first)
            | i_walk & !it_walks & (is_heavier | !it_holds)
            | !i_walk & it_walks & i_hold & !is_lighter;
        let has_way = has_way & !is_fixed & !is_target;
        let gives_way = (i_walk | it_walks) & !has_way;

        // Nobody squeezes past the one that it queues behind, or one that holds its place.
        let (is_in_front, is_behind) = (in_file & it_leads & !is_arriving, in_file & !it_leads & !is_arriving);
        let mine = (it_holds | is_in_front).select(zero, me.squeeze);
        let its = (i_hold | is_behind).select(zero, other.squeeze);
        let squeeze = (is_fixed | is_target | is_sought | is_fellow & walkers.on_last_leg).select(zero, mine.max(its));

        let (my_weight, its_weight) =
            (has_way.select(me.mass * PRIORITY, me.mass), gives_way.select(other.mass * PRIORITY, other.mass));
        let share = its_weight / (my_weight + its_weight);
        Self {
            is_present: neighbour.present,
            other,
            offset: neighbour.offset,
            distance: neighbour.distance,
            toward,
            touching: radii - radii * squeeze,
            is_fellow,
            is_ahead,
            is_target,
            is_sought,
            holds_place: it_holds,
            is_in_front,
            has_way,
            gives_way,
            share: is_fixed
                .select(v.splat(1.0), is_fellow.select(share.max(LEAST_SHARE).min(1.0 - LEAST_SHARE), share)),
        }
    }
}

/// Whether a body keeps its place from one that comes for it. A parked one always does. One that has only stayed on
/// after arriving makes way for a walker that must get to the very spot.
#[inline(always)]
fn holds_against<S: Simd>(holder: &Body<S>, comer: &Body<S>) -> S::mask32s {
    holder.has(PARKED) | holder.has(DONE) & comer.has(BY_TOUCH)
}

#[inline(always)]
fn is_within<S: Simd>(a: Flat<S>, b: Flat<S>, metres: S::f32s) -> S::mask32s {
    (a - b).dot(a - b).simd_lt(metres * metres)
}
