//! What a batch leaves for the serial end of the tick. Outboxes are emptied in batch order, which is
//! why the thread count never shows.

use crate::movement::navigation::QueuedRequest;
use crate::queries::QueryOutbox;
use crate::senses::Ray;
use crate::storage::effects::Effects;

#[derive(Default)]
pub(super) struct Outbox {
    pub effects: Effects,
    pub requests: Requests,
}

#[derive(Default)]
pub(super) struct Requests {
    /// The sight rays for the host to answer, and then where this batch's answers start.
    pub rays: Vec<Ray>,
    pub first_ray: usize,
    /// The words of the messages among the effects.
    pub payloads: Vec<u32>,
    pub queries: QueryOutbox,
    pub routes: Vec<QueuedRequest>,
}

impl AsMut<QueryOutbox> for Outbox {
    fn as_mut(&mut self) -> &mut QueryOutbox {
        &mut self.requests.queries
    }
}
