//! Which flow field serves a request, and when one is begun.

use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_nav::{Body, Trip, Walkable};
use serde::{Deserialize, Serialize};

use super::NavigationState;
use super::requests::{Request, Terms};

/// A goal gets a flow field if `CROWD` of the next `LOOK_AHEAD` requests are for it.
const CROWD: usize = 8;
const LOOK_AHEAD: usize = 64;
pub(super) const MAX_FLOW_FIELDS: usize = 4;
/// A field may be replaced once it has gone unused for this many ticks.
const IDLE_TICKS: u64 = 2;
/// A pursuer may take a field that leads to where its goal was, if that is within this share of its distance.
const FIELD_LAG: f32 = 0.08;

/// A search outward from one goal, which every NPC bound there shares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct FlowField {
    body: Body,
    #[serde(default)]
    terms: Terms,
    end: Point,
    pub steps: u32,
    pub last_used: u64,
}

impl FlowField {
    pub fn is_idle(&self, tick: u64) -> bool {
        tick.saturating_sub(self.last_used) >= IDLE_TICKS
    }
}

impl NavigationState {
    /// The index of a field that serves a trip, and the trip as far as that field's end. Any rest is a straight walk.
    pub(super) fn field_for(&self, walkable: &Walkable<'_>, request: &Request, trip: Trip) -> Option<(usize, Trip)> {
        let mut fields =
            self.fields.iter().enumerate().filter(|(_, it)| (it.body, it.terms) == (request.body, request.terms));
        let lag = FIELD_LAG * ground_distance(trip.start(), trip.end());
        let near = fields.clone().filter(|(_, it)| request.pursues && ground_distance(it.end, trip.end()) <= lag);
        let widest = near.max_by_key(|(_, it)| it.steps).filter(|(_, it)| it.end != trip.end());
        let lagging = widest.and_then(|(index, it)| Some((index, walkable.trip_by(&trip, it.end)?)));
        lagging.or_else(|| Some((fields.find(|(_, it)| it.end == trip.end())?.0, trip)))
    }

    /// Begins a field for the request at the head of the queue, if a crowd is waiting to go to the same place.
    pub(super) fn begin_field(
        &mut self,
        &Request { body, terms, .. }: &Request,
        end: Point,
        tick: u64,
    ) -> Option<usize> {
        let goal = self.queue.front()?.goal;
        if self.queue.iter().take(LOOK_AHEAD).filter(|queued| queued.goal == goal).count() < CROWD {
            return None;
        }
        let field = FlowField { body, terms, end, steps: 0, last_used: tick };
        if self.fields.len() < MAX_FLOW_FIELDS {
            self.fields.push(field);
            return Some(self.fields.len() - 1);
        }
        // With more crowds than fields, the rest search alone rather than tear down a field that is in use.
        let idle = self.fields.iter_mut().enumerate().filter(|(_, it)| it.is_idle(tick));
        let (index, oldest) = idle.min_by_key(|(_, it)| it.last_used)?;
        *oldest = field;
        Some(index)
    }
}
