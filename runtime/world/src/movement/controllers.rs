//! Continuous steering for `act.drive`: follow-path, flock and crowd.

mod crowd;
mod flock;
mod follow_path;
mod neighbours;

use npcc_core::lane::{Cells, Column};
use npcc_core::model;
use npcc_core::program::intent::{self, Mode};

use crate::movement::motion::{Motion, has_mode};
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::Population;
use crate::storage::route_props::RouteProps;
use crate::storage::simd::*;
use crate::storage::threads::Threads;
use crowd::Crowd;
use flock::Flock;
use follow_path::FollowPath;
pub(crate) use neighbours::NeighbourIndex;

/// One type's settings and columns.
pub(crate) struct Controller(Steering);

enum Steering {
    FollowPath(FollowPath),
    Flock(Flock),
    Crowd(Crowd),
}

impl Controller {
    /// None if the type has none, or never drives.
    pub fn new(layout: &mut LayoutBuilder<'_>, motion: &Motion) -> Option<Self> {
        let drives = layout.program.modes.iter().any(|mode| matches!(mode, Mode::Drive | Mode::DriveTo));
        Some(Self(match layout.model.movement.controller.filter(|_| drives)? {
            model::Controller::FollowPath(settings) => Steering::FollowPath(FollowPath::new(layout, motion, settings)),
            model::Controller::Flock(settings) => Steering::Flock(Flock::new(layout, motion, settings)),
            model::Controller::Crowd(settings) => Steering::Crowd(Crowd::new(layout, motion, settings)),
        }))
    }

    /// Finds the neighbours of the type's NPCs. Call before any batch runs, so that all poses are those from before this tick.
    pub fn find_neighbours(
        &self,
        population: &Population,
        index: &mut NeighbourIndex,
        simd: SimdLevel,
        threads: &mut Threads,
    ) {
        let (neighbourhood, shows) = match &self.0 {
            Steering::Flock(flock) => (&flock.neighbourhood, Flock::SHOWS),
            Steering::Crowd(crowd) => (&crowd.neighbourhood, crowd.shows()),
            Steering::FollowPath(_) => return,
        };
        index.rebuild(population, shows);
        index.shortlist(neighbourhood, simd, threads);
    }

    /// Writes `motion.want` in the lanes whose mode is `Drive` or `DriveTo`.
    pub fn steer(&self, batch: &mut Batch<'_>, neighbours: &NeighbourIndex, routes: &RouteProps) {
        match &self.0 {
            Steering::FollowPath(follow_path) => follow_path.steer(batch, routes),
            Steering::Flock(flock) => flock.steer(batch, neighbours),
            Steering::Crowd(crowd) => crowd.steer(batch, neighbours),
        }
    }
}

/// A vector on the ground for each of eight NPCs.
#[derive(Clone, Copy)]
struct Flat<S: Simd> {
    x: f32x8<S>,
    z: f32x8<S>,
}

impl<S: Simd> Flat<S> {
    #[inline(always)]
    fn zero(v: Vector<S>) -> Self {
        Self { x: v.splat(0.0), z: v.splat(0.0) }
    }

    #[inline(always)]
    fn read(v: Vector<S>, columns: &[Cells], x: Column, z: Column) -> Self {
        Self { x: v.numbers(columns, x), z: v.numbers(columns, z) }
    }

    /// From the body to the intent's target.
    #[inline(always)]
    fn to_target(v: Vector<S>, batch: &Batch<'_>) -> Self {
        let [x, z] =
            crate::movement::motion::offset_to(v, batch.state, batch.scratch, intent::TARGET, intent::TARGET + 2);
        Self { x, z }
    }

    /// Writes two columns in a row, in the lanes of `mask`.
    #[inline(always)]
    fn write(self, v: Vector<S>, columns: &mut [Cells], first: Column, mask: mask32x8<S>) {
        let Self { x, z } = self.or(mask, Self::read(v, columns, first, first + 1));
        v.set_numbers(columns, first, x);
        v.set_numbers(columns, first + 1, z);
    }

    /// Itself in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    fn or(self, mask: mask32x8<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), z: mask.select(self.z, other.z) }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.z * other.z
    }

    #[inline(always)]
    fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// Turned a quarter, toward greater yaw.
    #[inline(always)]
    fn across(self) -> Self {
        Self { x: self.z, z: -self.x }
    }
}

impl<S: Simd> std::ops::Add for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl<S: Simd> std::ops::Sub for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl<S: Simd> std::ops::Mul<f32x8<S>> for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32x8<S>) -> Self {
        Self { x: self.x * scale, z: self.z * scale }
    }
}

/// Keeps a division by a length from giving NaN when the length is 0.
const TINY: f32 = 1e-9;
/// Weights, radii and spans of time are cut to this, so that sums of their squares stay finite.
const MAX_SETTING: f32 = 1e6;

/// The drive speed, slowed in step with the distance left inside `arrive`, and 0 on arrival.
#[inline(always)]
fn approach_speed<S: Simd>(
    v: Vector<S>,
    speed: f32x8<S>,
    remaining: f32x8<S>,
    arrive: f32,
    motion: &Motion,
) -> f32x8<S> {
    let slowed = speed * (remaining / arrive.max(TINY)).min(1.0);
    let can_stop = (remaining * (2.0 * motion.accel)).sqrt();
    remaining.simd_gt(intent::ARRIVAL).select(slowed.min(can_stop), v.splat(0.0))
}

/// The awake lanes that drive toward a goal.
#[inline(always)]
fn seeking<S: Simd>(v: Vector<S>, batch: &Batch<'_>) -> mask32x8<S> {
    v.awake(batch.state) & has_mode(v, batch.scratch, Mode::DriveTo)
}
