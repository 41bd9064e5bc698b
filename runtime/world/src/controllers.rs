//! Continuous steering for `act.drive`: follow-path, flock and crowd.

use crate::blueprint::Draft;
use crate::motion::Motion;
use crate::tick::Work;
use crate::world::World;

/// Built anew before each tick, for all workers to read.
#[derive(Default)]
pub(crate) struct ControllerCache {}

#[derive(Default)]
pub(crate) struct ControllerBuffers {}

/// One type's settings and columns.
pub(crate) struct Controller {}

/// Serial, before any batch runs, so all poses are those from before this tick.
pub(crate) fn prepare(_world: &mut World) {}

impl Controller {
    pub fn new(draft: &mut Draft<'_>, _motion: &Motion) -> Option<Self> {
        draft.model.movement.controller.map(|_| Self {})
    }

    /// Writes `motion.want` in the lanes whose mode is `Drive` or `DriveTo`.
    pub fn steer(&self, _work: &mut Work<'_>) {}
}
