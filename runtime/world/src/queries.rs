//! Position queries: requests from kernels, answered within a budget.

use npcc_core::lane::Record;
use npcc_core::model::QueryId;
use serde::{Deserialize, Serialize};

use crate::blueprint::Draft;
use crate::entities::Place;
use crate::tick::Work;
use crate::world::World;

/// Hashed, saved and checkpointed with the rest of the state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct QueryState {}

/// Never changes a result.
#[derive(Default)]
pub(crate) struct QueryCache {}

/// A batch's requests, for [`serve`] to take.
#[derive(Default)]
pub(crate) struct QueryOutbox {}

/// One type's settings and columns.
pub(crate) struct Queries {}

impl Queries {
    pub fn new(_draft: &mut Draft<'_>) -> Self {
        Self {}
    }

    /// `Site::QueryAsk`. The NPC has not moved yet on this tick.
    pub fn ask(&self, _work: &mut Work<'_>, _query: QueryId, _record: Record<'_>) {}

    /// `Site::QueryDrop`.
    pub fn drop_request(&self, _work: &mut Work<'_>, _query: QueryId, _lane: usize) {}
}

/// Serial, after all batches.
pub(crate) fn serve(_world: &mut World) {}

/// The NPC is leaving, falling asleep or changing type.
pub(crate) fn release(_world: &mut World, _place: Place) {}
