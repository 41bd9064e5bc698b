//! Moving in a level: routes, walls and floors.

use serde::{Deserialize, Serialize};

use crate::blueprint::Draft;
use crate::entities::Place;
use crate::motion::Motion;
use crate::tick::Work;
use crate::world::{Common, World};

/// Hashed, saved and checkpointed with the rest of the state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct NavigationState {}

/// Never changes a result.
#[derive(Default)]
pub(crate) struct NavigationCache {}

#[derive(Default)]
pub(crate) struct NavigationBuffers {}

/// A batch's requests, for [`serve`] to take.
#[derive(Default)]
pub(crate) struct NavigationOutbox {}

/// One type's settings and columns.
pub(crate) struct Navigation {}

impl Navigation {
    pub fn new(_draft: &mut Draft<'_>, _motion: &Motion) -> Self {
        Self {}
    }

    /// Before motion, which knows only `Face`, `Go` and `Flee`: rewrites `Wander` and `FleeRouted` as
    /// those (on open ground too), and in a level puts the next waypoint in the intent's target, for a
    /// crowd's `DriveTo` as well, with the rest of the route's length in `motion.beyond`.
    pub fn steer(&self, _work: &mut Work<'_>) {}

    /// After motion: in a level, slides the step from `motion.before` along walls, follows the floor,
    /// and corrects `move_status` and `move_shortfall`. It never moves a `HOST_MOVED` lane.
    pub fn settle(&self, _work: &mut Work<'_>) {}
}

/// Serial, after all batches: serves route requests within the tick's budget.
pub(crate) fn serve(_world: &mut World) {}

/// The NPC is leaving, falling asleep or changing type.
pub(crate) fn release(_world: &mut World, _place: Place) {}

/// Changes whenever the level does.
pub(crate) fn level_version(_common: &Common) -> u32 {
    0
}
