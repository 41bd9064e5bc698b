//! Continuous steering for `act.drive`: follow-path, flock and crowd.

mod crowd;
mod flock;
mod follow_path;

use npcc_core::model;
use npcc_core::program::intent::{self, Mode};

use super::flat::TINY;
use super::modes::has_mode;
use super::motion::Motion;
use super::neighbours::NeighbourIndex;
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::route_props::RouteProps;
use crate::storage::simd::*;
use crowd::Crowd;
use flock::Flock;
use follow_path::FollowPath;

/// One type's settings and columns.
pub(crate) struct Controller(Steering);

enum Steering {
    FollowPath(FollowPath),
    Flock(Flock),
    Crowd(Crowd),
}

impl Controller {
    /// None if the type has none, or never drives.
    pub fn new(layout: &LayoutBuilder<'_>, motion: &Motion) -> Option<Self> {
        let drives = layout.program.modes.iter().any(|mode| matches!(mode, Mode::Drive | Mode::DriveTo));
        Some(Self(match layout.model.movement.controller.filter(|_| drives)? {
            model::Controller::FollowPath(settings) => Steering::FollowPath(FollowPath::new(layout, motion, settings)),
            model::Controller::Flock(settings) => Steering::Flock(Flock::new(layout, motion, settings)),
            model::Controller::Crowd(settings) => Steering::Crowd(Crowd { motion: *motion, arrive: settings.arrive }),
        }))
    }

    /// The flock, if it is one, which must find its neighbours before any batch runs.
    pub fn flock(&self) -> Option<&Flock> {
        if let Steering::Flock(flock) = &self.0 { Some(flock) } else { None }
    }

    /// Writes `motion.want` in the lanes whose mode is `Drive` or `DriveTo`.
    pub fn steer(&self, batch: &mut Batch<'_>, neighbours: &NeighbourIndex, routes: &RouteProps) {
        match &self.0 {
            Steering::FollowPath(follow_path) => follow_path.steer(batch, routes),
            Steering::Flock(flock) => flock.steer(batch, neighbours),
            Steering::Crowd(crowd) => crowd.steer(batch),
        }
    }
}

/// The drive speed, slowed in step with the distance left inside `arrive`, and 0 on arrival.
#[inline(always)]
fn approach_speed<S: Simd>(v: Vector<S>, speed: S::f32s, remaining: S::f32s, arrive: f32, motion: &Motion) -> S::f32s {
    let slowed = speed * (remaining / arrive.max(TINY)).min(1.0);
    let can_stop = (remaining * (2.0 * motion.accel)).sqrt();
    remaining.simd_gt(intent::ARRIVAL).select(slowed.min(can_stop), v.splat(0.0))
}

/// The awake lanes that drive toward a goal.
#[inline(always)]
fn seeking<S: Simd>(v: Vector<S>, batch: &Batch<'_>) -> S::mask32s {
    v.awake(batch.state) & has_mode(v, batch.scratch, Mode::DriveTo)
}
