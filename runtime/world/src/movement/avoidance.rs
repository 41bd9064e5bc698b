//! Bodies that mind each other, for `movement.avoid` and for the crowd controller.
//!
//! It changes the velocity that an action wants, in four steps:
//!
//! 1. Veer: each neighbour is predicted a little way ahead, and a near pass turns the walker aside. One that has run into
//!    a body that will not move follows its edge.
//! 2. Keep clear: whatever would close a gap too fast is taken away. Of two bodies, one has right of way, which means that
//!    it accepts a small overlap.
//! 3. Make room: overlaps are pushed apart, mostly by moving the lighter body, or the one without right of way.
//! 4. Park: a walker that touches its target, or can get no nearer for others parked at its goal, stands still. At the rim of
//!    a lopsided crowd it first walks round to the thinner side.
//!
//! Two bodies can meet where neither can get by. So one that has been stuck for some seconds *squeezes*: it shrinks, for those
//! in its way, until it has passed them.

mod bodies;
mod layers;
mod pairs;
mod surroundings;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{self, Controller};
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};

pub(crate) use bodies::{PARKED, StanceColumns};
pub(crate) use layers::Layers;

use super::flat::{Flat, MAX_SETTING, TINY};
use super::motion::{ContactColumns, Motion, has_mode};
use super::neighbours::{Bodies, Bulk, Found, Lists, Shown};
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::packing::{ColumnSet, Packing};
use crate::storage::population::flags;
use crate::storage::simd::*;
use bodies::{BY_TOUCH, Body, DONE, FIXED, LEFTWARD, Size, TOUCHING, WALKING};
use surroundings::Surroundings;

/// For `movement.avoid`: the room in metres that it tries to leave in passing, how far it looks, and how hard it veers.
const BERTH: f32 = 0.3;
const USUAL: model::Crowd = model::Crowd {
    neighbours: model::Neighbours { radius: 5.0, max: 8, separation_radius: 0.0 },
    avoid: 2.0,
    horizon: 1.5,
    arrive: 0.0,
};
/// A walker is stuck while it makes less than this share of the speed that it wants.
const HEADWAY: f32 = 1.0 / 6.0;
/// Counts of ticks spent stuck. Until the first it may change its mind about the side to go round on, and until the second it
/// looks for a better place among those who are parked. From the third it may park.
const UNDECIDED: f32 = 6.0;
const SEEKING: f32 = 40.0;
const RESIGNED: f32 = 50.0;
/// From this count it parks even on a slope, as it must between a fellow and a wall.
const WEDGED: f32 = 69.0;
/// The counts between which it comes to squeeze, and the one at which it tries the other side.
const SQUEEZING: [f32; 2] = [70.0, 160.0];
const OTHER_SIDE: f32 = 280.0;
/// The most that is counted while it waits its turn behind another.
const QUEUEING: f32 = 15.0;
/// Within this many metres of their goal, those who are held up spread round it rather than queue.
const GATHERING: f32 = 10.0;
/// A goal that has moved by more than this many metres in a tick is another goal.
const NEW_GOAL: f32 = 1.0;
/// One that faces a target this near, in metres beyond its own radius, keeps its place there as if it had walked up to it.
const ENGAGED: f32 = 2.0;
/// One that is going to no goal is shown as going to a point this far ahead.
const ONWARD: f32 = 100.0;
/// The least and the greatest speed at which a body is pushed. The least lets a crowd come to a full stop.
const NUDGES: [f32; 2] = [0.02, 8.0];
/// When less than this share of a batch minds others, those lanes are packed together first.
const PACKED_BELOW: f32 = 0.8;

/// One type's settings and columns.
pub(crate) struct Avoidance {
    /// None if it minds only its own type, and only while it drives.
    layer: Option<String>,
    settings: model::Crowd,
    size: Size,
    bulk: Bulk,
    is_fixed: bool,
    motion: Motion,
    contact: ContactColumns,
    columns: StanceColumns,
    route: Option<RouteEnd>,
    status: Option<Column>,
    /// All that steering a vector touches.
    read: ColumnSet,
    written: ColumnSet,
}

/// The state columns in which navigation keeps the goal of a route, and its length beyond the next waypoint.
#[derive(Clone, Copy)]
pub(crate) struct RouteEnd {
    pub goal: Column,
    pub rest: Column,
}

/// The NPC in each lane, before it minds anyone.
struct Walkers<S: Simd> {
    /// As it is now, but with the stance and the rank that its neighbours see, so that two agree on who gives way.
    body: Body<S>,
    is_walking: S::mask32s,
    has_goal: S::mask32s,
    on_last_leg: S::mask32s,
    /// Its target is an entity, which is moving away at this speed.
    tracks: S::mask32s,
    receding: S::f32s,
    speed: S::f32s,
    remaining: S::f32s,
    stuck: S::f32s,
}

impl Avoidance {
    /// Whether the type ever minds others.
    pub fn is_needed(layout: &LayoutBuilder<'_>) -> bool {
        layout.model.movement.avoid.is_some() || crowd(layout).is_some()
    }

    pub fn new(
        layout: &LayoutBuilder<'_>,
        motion: &Motion,
        columns: StanceColumns,
        route: Option<RouteEnd>,
    ) -> Option<Self> {
        let movement = &layout.model.movement;
        let size = Size::new(movement.radius, movement.avoid.as_ref().map_or(1.0, |avoid| avoid.mass));
        let (mut settings, bulk) = match movement.avoid {
            Some(_) => (USUAL, Bulk { radius: size.radius(), height: movement.height }),
            None => (crowd(layout)?, Bulk::among_its_own(layout)),
        };
        for setting in [&mut settings.avoid, &mut settings.horizon, &mut settings.neighbours.separation_radius] {
            *setting = setting.clamp(TINY, MAX_SETTING);
        }
        let (contact, StanceColumns { goal, remaining, stance, stuck }) = (motion.contact?, columns);
        let pairs = [motion.want, contact.nudge, contact.facing].into_iter().flat_map(|x| [x, x + 1]);
        let written = ColumnSet { state: vec![goal, goal + 1, remaining, stance, stuck], scratch: pairs.collect() };
        let mut read = ColumnSet { state: written.state.clone(), scratch: vec![motion.want, motion.want + 1] };
        read.state.extend([body::FLAGS, body::ID, body::POS, body::POS + 2, body::VEL_X, body::VEL_Z]);
        read.state.extend(route.iter().flat_map(|route| [route.goal, route.goal + 2, route.rest]));
        read.scratch.extend([intent::MODE, intent::TARGET, intent::TARGET + 2, contact.receding]);
        read.scratch.extend(motion.beyond);
        Some(Self {
            layer: movement.avoid.as_ref().map(|avoid| avoid.layer.clone()),
            settings,
            size,
            bulk,
            is_fixed: movement.is_fixed,
            motion: *motion,
            contact,
            columns,
            route,
            status: layout.program.move_status,
            read,
            written,
        })
    }

    /// Between the controller and motion: changes the wanted velocity, and fills the [`ContactColumns`].
    pub fn steer(&self, batch: &mut Batch<'_>, layers: &Layers, packing: &mut Packing) {
        let (mut active, level) = (LaneSet::default(), batch.simd);
        dispatch!(level, simd => for v in batch.awake.vectors(simd) {
            active.mark(v, self.start(v, batch));
        });
        let is_packed = (active.len() as f32) < PACKED_BELOW * batch.lanes as f32;
        let lists = &layers.of(batch.ty).lists(batch, active, is_packed);
        if !is_packed {
            return self.steer_lanes(batch, active, lists);
        }
        let packed = &mut dispatch!(level, simd => packing.pack(simd, batch, active, &self.read));
        self.steer_lanes(packed, packed.awake, lists);
        dispatch!(level, simd => packing.unpack(simd, batch, active, &self.written));
    }

    /// Leaves every lane as if it minded nobody, and returns those that do.
    #[inline(always)]
    fn start<S: Simd>(&self, v: Vector<S>, batch: &mut Batch<'_>) -> S::mask32s {
        let awake = v.awake(batch.state);
        let active = match self.layer {
            _ if self.is_fixed => S::mask32s::splat(v.simd, false),
            Some(_) => awake,
            None => awake & has_mode(v, batch.scratch, Mode::DriveTo),
        };
        let alone = Flat::read(v, batch.scratch, self.motion.want, self.motion.want + 1);
        alone.store(v, batch.scratch, self.contact.facing);
        Flat::zero(v).store(v, batch.scratch, self.contact.nudge);
        v.change_words(batch.state, self.columns.stance, awake & !active, v.splat_word(0));
        active
    }

    #[inline(never)]
    fn steer_lanes(&self, batch: &mut Batch<'_>, active: LaneSet, lists: &Lists<'_>) {
        dispatch!(batch.simd, simd => for v in active.vectors(simd) {
            self.steer_vector(v, batch, active.mask(v), &lists.of(v));
        });
    }

    #[inline(always)]
    fn steer_vector<S: Simd>(&self, v: Vector<S>, batch: &mut Batch<'_>, active: S::mask32s, found: &Found<'_, S>) {
        let (alone, zero) = (Flat::read(v, batch.scratch, self.motion.want, self.motion.want + 1), Flat::zero(v));
        let walkers = self.walkers(v, batch, alone);
        let around = Surroundings::of(self, v, &walkers, batch, found);
        let is_parked = walkers.has_goal & around.lets_park(&walkers);
        let want = zero.or(is_parked, around.steer(self, v, &walkers));
        let nudge = around.push.at_most(v.splat(NUDGES[1]));
        let nudge = nudge.or(active & nudge.dot(nudge).simd_gt(NUDGES[0] * NUDGES[0]), zero);

        // The host moves a body only by its velocity.
        let is_host_moved = v.any_of(batch.state, body::FLAGS, flags::HOST_MOVED);
        (want + nudge).or(is_host_moved, want).write(v, batch.scratch, self.motion.want, active);
        nudge.store(v, batch.scratch, self.contact.nudge);
        // Leaning to where it is bound keeps a body that is held up from turning to every opening.
        (want + alone * v.splat(0.3)).write(v, batch.scratch, self.contact.facing, active);

        let me = &walkers.body;
        let stuck = count_stuck(v, &walkers, &around, nudge);
        let is_leftward = walkers.stuck.simd_lt(UNDECIDED) & around.prefers_left(&walkers)
            | walkers.stuck.simd_ge(UNDECIDED) & me.has(LEFTWARD);
        let turns_back = stuck.simd_gt(OTHER_SIDE);
        let stuck = turns_back.select(v.splat(SQUEEZING[1]), stuck);
        let settled =
            (walkers.stuck.simd_ge(WEDGED) & around.is_on_slope(&walkers)).select(v.splat(WEDGED), v.splat(RESIGNED));
        let stuck = is_parked.select(settled, walkers.is_walking.select(stuck, v.splat(0.0)));

        let bit = |mask: S::mask32s, bit: u32| mask.select(v.splat_word(bit), v.splat_word(0));
        let going = bit(is_parked, PARKED) | bit(walkers.is_walking & !is_parked, WALKING);
        let touching = bit(is_parked | around.touches_target, TOUCHING) | bit(is_leftward ^ turns_back, LEFTWARD);
        let (standing, goal, remaining) = self.standing(v, batch, &walkers);
        let is_busy = walkers.has_goal | walkers.is_walking;
        let stance = is_busy.select(going | touching | me.stance & BY_TOUCH, standing);
        let squeeze = ((stuck - SQUEEZING[0]) * (1.0 / (SQUEEZING[1] - SQUEEZING[0]))).max(0.0).min(1.0);

        let columns = self.columns;
        v.change_words(batch.state, columns.stance, active, bodies::pack(v, stance, squeeze, me.direction));
        v.change_words(batch.state, columns.stuck, active, stuck.bitcast());
        v.change_words(batch.state, columns.remaining, active, is_busy.select(walkers.remaining, remaining).bitcast());
        me.goal.or(is_busy, goal).write(v, batch.state, columns.goal, active);
    }

    #[inline(always)]
    fn walkers<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, want: Flat<S>) -> Walkers<S> {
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
    fn standing<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, walkers: &Walkers<S>) -> (S::u32s, Flat<S>, S::f32s) {
        let (me, to_target) = (&walkers.body, Flat::to_target(v, batch));
        let (distance, known) = (to_target.length(), v.numbers(batch.state, self.columns.remaining));
        let is_engaged = has_mode(v, batch.scratch, Mode::Face) & distance.simd_le(me.radius + ENGAGED);
        let off = (me.goal - me.pos).length();
        let is_done = me.has(PARKED | DONE | TOUCHING) & off.simd_le(known + NEW_GOAL)
            | me.has(WALKING) & off.simd_le(me.radius + ARRIVAL);
        let stance = is_engaged.select(v.splat_word(PARKED), is_done.select(v.splat_word(DONE), v.splat_word(0)));
        (stance, (me.pos + to_target).or(is_engaged, me.goal), is_engaged.select(distance, known))
    }

    /// After navigation has judged the move: adds the arrivals by touch.
    pub fn report(&self, batch: &mut Batch<'_>) {
        let Some(column) = self.status else { return };
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let (known, stance) = (v.words(batch.state, column), v.words(batch.state, self.columns.stance));
            let is_possible = (known & (status::SAME_FLOOR | status::UNREACHABLE)).simd_eq(status::SAME_FLOOR);
            let is_strolling = has_mode(v, batch.scratch, Mode::Go) & v.any_of(batch.scratch, intent::MODE, intent::ON_FOOT);
            let arrives = (stance & (TOUCHING | BY_TOUCH)).simd_eq(TOUCHING | BY_TOUCH) & is_possible & !is_strolling;
            v.change_words(batch.state, column, v.awake(batch.state) & arrives, known | status::ARRIVED);
        });
    }
}

impl Bodies for Avoidance {
    fn bulk(&self) -> Bulk {
        self.bulk
    }

    #[inline(always)]
    fn show<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> Shown<S::u32s> {
        self.columns.show(v, state, self.size, if self.is_fixed { FIXED } else { 0 })
    }

    /// A crowd minds others only while it drives, and then has a stance.
    #[inline(always)]
    fn will_ask<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> S::mask32s {
        match self.layer {
            Some(_) => S::mask32s::splat(v.simd, !self.is_fixed),
            None => v.any_of(state, self.columns.stance, u32::MAX) | v.any_of(state, body::FLAGS, flags::FRESH),
        }
    }
}

/// Each tick adds to the count, and each step toward the goal takes from it. So a walker that goes round in a circle ends with more.
#[inline(always)]
fn count_stuck<S: Simd>(v: Vector<S>, walkers: &Walkers<S>, around: &Surroundings<S>, nudge: Flat<S>) -> S::f32s {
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

/// The crowd controller's settings, if the type drives by one that minds others.
fn crowd(layout: &LayoutBuilder<'_>) -> Option<model::Crowd> {
    let Some(Controller::Crowd(settings)) = layout.model.movement.controller else { return None };
    (settings.avoid > 0.0 && layout.program.modes.contains(&Mode::DriveTo)).then_some(settings)
}
