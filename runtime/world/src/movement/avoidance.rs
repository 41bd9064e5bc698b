//! Keeping bodies out of each other's way, for `movement.avoid` and for the crowd controller. A body *minds* those that
//! it avoids, and its *fellows* are those with the same goal.
//!
//! It changes the velocity that an action wants, in four steps:
//!
//! 1. Veer: each neighbour is predicted a little way ahead, and a near pass turns the walker aside. One that has run
//!    into a body that will not move follows its edge.
//! 2. Keep clear: whatever would close a gap too fast is taken away. Of two bodies, one has right of way, which means
//!    that it accepts a small overlap.
//! 3. Make room: overlaps are pushed apart, mostly by moving the lighter body, or the one without right of way.
//! 4. Park: a walker that touches its target, or can get no nearer for others parked at its goal, stands still. At the
//!    rim of a lopsided crowd it first walks round to the thinner side.
//!
//! Two bodies can meet where neither can get by. So one that has been stuck for some seconds *squeezes*: it shrinks,
//! for those in its way, until it has passed them.

mod bodies;
mod layers;
mod pairs;
mod stuck;
mod surroundings;
mod walkers;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{self, Controller};
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode, status};

pub(crate) use bodies::{PARKED, StanceColumns};
pub(crate) use layers::Layers;

use super::flat::{Flat, MAX_SETTING, TINY};
use super::modes::has_mode;
use super::motion::{ContactColumns, Motion};
use super::neighbours::{Bodies, Bulk, Found, Lists, Shown};
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::packing::{ColumnSet, Packing};
use crate::storage::population::flags;
use crate::storage::simd::*;
use bodies::{BY_TOUCH, FIXED, LEFTWARD, Size, TOUCHING, WALKING};
use surroundings::Surroundings;

/// The settings of `movement.avoid`, which unlike a crowd's cannot be changed.
const AVOID_SETTINGS: model::Crowd = model::Crowd {
    neighbours: model::Neighbours { radius: 5.0, max: 8, separation_radius: 0.0 },
    avoid: 2.0,
    horizon: 1.5,
    arrive: 0.0,
};
/// The speeds at which a body can be pushed, in metres a second. Ignoring any less lets a crowd come to a full stop.
const MIN_NUDGE: f32 = 0.02;
const MAX_NUDGE: f32 = 8.0;
/// A body faces along its velocity plus this share of the one that it would have alone. That keeps one that is held up
/// from turning to every opening.
const FACING_BIAS: f32 = 0.3;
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
            Some(_) => (AVOID_SETTINGS, Bulk { radius: size.radius(), height: movement.height }),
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
        let nudge = around.push.at_most(v.splat(MAX_NUDGE));
        let nudge = nudge.or(active & nudge.dot(nudge).simd_gt(MIN_NUDGE * MIN_NUDGE), zero);

        // The host moves a body only by its velocity.
        let is_host_moved = v.any_of(batch.state, body::FLAGS, flags::HOST_MOVED);
        (want + nudge).or(is_host_moved, want).write(v, batch.scratch, self.motion.want, active);
        nudge.store(v, batch.scratch, self.contact.nudge);
        (want + alone * v.splat(FACING_BIAS)).write(v, batch.scratch, self.contact.facing, active);

        let me = &walkers.body;
        let (stuck, is_leftward) = stuck::update(v, &walkers, &around, nudge, is_parked);
        let bit = |mask: S::mask32s, bit: u32| mask.select(v.splat_word(bit), v.splat_word(0));
        let going = bit(is_parked, PARKED) | bit(walkers.is_walking & !is_parked, WALKING);
        let touching = bit(is_parked | around.touches_target, TOUCHING) | bit(is_leftward, LEFTWARD);
        let (standing, goal, remaining) = self.standing(v, batch, &walkers);
        let is_busy = walkers.has_goal | walkers.is_walking;
        let stance = is_busy.select(going | touching | me.stance & BY_TOUCH, standing);

        let columns = self.columns;
        v.change_words(
            batch.state,
            columns.stance,
            active,
            bodies::pack(v, stance, stuck::squeeze::<S>(stuck), me.direction),
        );
        v.change_words(batch.state, columns.stuck, active, stuck.bitcast());
        v.change_words(batch.state, columns.remaining, active, is_busy.select(walkers.remaining, remaining).bitcast());
        me.goal.or(is_busy, goal).write(v, batch.state, columns.goal, active);
    }

    /// After navigation has judged the move: marks as arrived those that touch their target or have parked beside it.
    pub fn report(&self, batch: &mut Batch<'_>) {
        let Some(column) = self.status else { return };
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let (known, stance) = (v.words(batch.state, column), v.words(batch.state, self.columns.stance));
            let is_possible = (known & (status::SAME_FLOOR | status::UNREACHABLE)).simd_eq(status::SAME_FLOOR);
            let is_on_foot = v.any_of(batch.scratch, intent::MODE, intent::ON_FOOT);
            let is_strolling = has_mode(v, batch.scratch, Mode::Go) & is_on_foot;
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

/// The crowd controller's settings, if the type drives by one that minds others.
fn crowd(layout: &LayoutBuilder<'_>) -> Option<model::Crowd> {
    let Some(Controller::Crowd(settings)) = layout.model.movement.controller else { return None };
    (settings.avoid > 0.0 && layout.program.modes.contains(&Mode::DriveTo)).then_some(settings)
}
