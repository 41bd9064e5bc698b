//! What each NPC is trying to do on this tick, gathered from its intent, its route and its last stance.

use npcc_core::program::intent::{self, ARRIVAL, Mode};

use super::Avoidance;
use super::bodies::{BY_TOUCH, Body, DONE, PARKED, TOUCHING, WALKING};
use crate::movement::flat::{Flat, TINY};
use crate::movement::modes::has_mode;
use crate::storage::batch::Batch;
use crate::storage::simd::*;

/// A goal that has moved by more than this many metres in a tick is another goal.
const NEW_GOAL: f32 = 1.0;
/// One that faces a target this near, in metres beyond its own radius, keeps its place there as if it had walked up to
/// it.
const ENGAGED: f32 = 2.0;
/// One that walks with no goal is shown as going to a point this many metres ahead.
const ONWARD: f32 = 100.0;

/// The NPC in each lane, before it minds anyone.
pub(super) struct Walkers<S: Simd> {
    /// As it is now, but with the stance and the rank that its neighbours see, so that two agree on who gives way.
    pub body: Body<S>,
    pub is_walking: S::mask32s,
    pub has_goal: S::mask32s,
    pub on_last_leg: S::mask32s,
    /// Its target is an entity.
    pub tracks: S::mask32s,
    /// How fast that is moving away, and how fast it wants to go, in metres a second.
    pub receding: S::f32s,
    pub speed: S::f32s,
    /// Metres to its goal, along its route.
    pub remaining: S::f32s,
    /// The count of [`super::stuck`].
    pub stuck: S::f32s,
}

impl Avoidance {
    #[inline(always)]
    pub(super) fn walkers<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, want: Flat<S>) -> Walkers<S> {
        let (state, scratch) = (&*batch.state, &*batch.scratch);
        let mut body = Body::own(v, state, self.columns, self.size);
        let (driving, going) = (has_mode(v, scratch, Mode::DriveTo), has_mode(v, scratch, Mode::Go));
        let (has_goal, speed, to_aim) = (driving | going, want.length(), Flat::to_target(v, batch));
        let on_last_leg = self.motion.beyond(v, scratch).simd_eq(0.0);
        let (mut goal, mut remaining) = (body.pos + to_aim, to_aim.length());
        if let Some(route) = self.route {
            goal = goal.or(on_last_leg, Flat::read(v, state, route.goal, route.goal + 2));
            remaining = on_last_leg.select(remaining, remaining + v.numbers(state, route.rest));
        }
        body.direction = want * (v.splat(1.0) / (speed + TINY));
        let goal = goal.or(has_goal, body.pos + body.direction * v.splat(ONWARD));
        let remaining = has_goal.select(remaining.min(f32::MAX), v.splat(ONWARD));

        let (is_walking, moved) = (speed.simd_gt(0.0), goal - body.goal);
        let is_busy = has_goal | is_walking;
        let is_new = has_goal & on_last_leg & moved.dot(moved).simd_gt(NEW_GOAL * NEW_GOAL);
        let by_touch = driving | going & v.any_of(scratch, intent::MODE, intent::BY_TOUCH);
        let stance = is_new.select(v.splat_word(WALKING), body.stance & !BY_TOUCH);
        body.stance = is_busy.select(by_touch.select(stance | BY_TOUCH, stance), body.stance);
        body.goal = goal.or(is_busy, body.goal);
        Walkers {
            body,
            is_walking,
            has_goal,
            on_last_leg,
            tracks: has_goal & v.any_of(scratch, intent::MODE, intent::TRACKS),
            receding: v.numbers(scratch, self.contact.receding),
            speed,
            remaining,
            stuck: is_new.select(v.splat(0.0), v.numbers(state, self.columns.stuck)),
        }
    }

    /// The stance, goal and distance to show for those whose action does not move them.
    #[inline(always)]
    pub(super) fn standing<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &Batch<'_>,
        walkers: &Walkers<S>,
    ) -> (S::u32s, Flat<S>, S::f32s) {
        let (me, to_target) = (&walkers.body, Flat::to_target(v, batch));
        let (distance, known) = (to_target.length(), v.numbers(batch.state, self.columns.remaining));
        let is_engaged = has_mode(v, batch.scratch, Mode::Face) & distance.simd_le(me.radius + ENGAGED);
        let off = (me.goal - me.pos).length();
        let is_done = me.has(PARKED | DONE | TOUCHING) & off.simd_le(known + NEW_GOAL)
            | me.has(WALKING) & off.simd_le(me.radius + ARRIVAL);
        let stance = is_engaged.select(v.splat_word(PARKED), is_done.select(v.splat_word(DONE), v.splat_word(0)));
        (stance, (me.pos + to_target).or(is_engaged, me.goal), is_engaged.select(distance, known))
    }
}
