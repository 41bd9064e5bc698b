//! The waypoints of every NPC's route, as chains in one pool, so that a checkpoint copies them in one go.

use npcc_core::math::{distance, ground_distance};
use npcc_core::model::Point;
use npcc_core::program::intent::ARRIVAL;
use npcc_nav::{Leg, Passage, Way};
use serde::{Deserialize, Serialize};

use super::LEAST_DIVISOR;
use crate::storage::reuse::clone_in_place;

/// About how far a body may swing wide of a bend, in metres.
const SWING: f32 = 0.3;
/// The least distance that motion is told lies beyond a corner, so that it never takes the corner for the end.
pub(super) const LEAST_BEYOND: f32 = 1.25 * ARRIVAL;
/// No world makes a route with a greater coordinate or length, in metres.
const MAX_METRES: f32 = 1.0e15;

/// One stop of a route.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct RoutePoint {
    pub position: Point,
    /// The length of the route from here on.
    pub rest: f32,
    /// It may pass here at the speed from which it could stop within this distance.
    pub coast: f32,
    pub next: Option<u32>,
    /// Whether the way here is off the floor.
    pub by_link: bool,
    /// The link with a kind, or the shut door, by which the way here goes.
    #[serde(default)]
    pub passage: Passage,
    /// The NPC's reference, or 0. Checking it keeps a column from another world or type harmless.
    owner: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct WaypointPool {
    pool: Vec<RoutePoint>,
    spare: Vec<u32>,
    /// By reference, where each NPC's latest chain starts.
    firsts: Vec<u32>,
}
clone_in_place!(WaypointPool { pool, spare, firsts });

impl WaypointPool {
    pub fn get(&self, index: u32, owner: u32) -> Option<&RoutePoint> {
        self.pool.get(index as usize).filter(|stop| stop.owner == owner)
    }

    /// The stops from this one on. Their number is capped, since a damaged snapshot could hold a loop.
    pub fn onward<'a>(&'a self, stop: &'a RoutePoint) -> impl Iterator<Item = &'a RoutePoint> {
        std::iter::successors(Some(stop), |stop| self.get(stop.next?, stop.owner)).take(self.pool.len())
    }

    /// The stop that follows this one, and its index.
    pub fn after<'a>(&'a self, stop: &'a RoutePoint) -> Option<(u32, &'a RoutePoint)> {
        stop.next.zip(self.onward(stop).nth(1))
    }

    /// Replaces an NPC's route, and returns its first stop. Each leg that is [`Way::Through`] is a crossing.
    pub fn store(&mut self, owner: u32, start: Point, legs: &[Leg]) -> Option<(u32, RoutePoint)> {
        self.free(owner);
        let mut later: Option<(u32, RoutePoint)> = None;
        for (index, leg) in legs.iter().enumerate().rev() {
            let (position, by_link) = (leg.end, leg.way != Way::Walk);
            let before = index.checked_sub(1).map_or(start, |earlier| legs[earlier].end);
            let (rest, coast) = match later {
                None => (0.0, 0.0),
                Some((_, next)) => {
                    let length = distance(position, next.position);
                    let bend = if next.by_link { 2.0 } else { bend(before, position, next.position) };
                    (
                        length + next.rest,
                        (length + next.coast).min(0.5 * SWING / bend.max(LEAST_DIVISOR)).max(LEAST_BEYOND),
                    )
                }
            };
            let passage = if let Way::Through(passage) = leg.way { passage } else { Passage::NONE };
            let stop =
                RoutePoint { position, rest, coast, next: later.map(|(index, _)| index), by_link, passage, owner };
            later = Some((self.insert(stop), stop));
        }
        self.firsts.resize(self.firsts.len().max(owner as usize + 1), 0);
        self.firsts[owner as usize] = later?.0;
        later
    }

    fn insert(&mut self, stop: RoutePoint) -> u32 {
        let Some(index) = self.spare.pop().filter(|&index| (index as usize) < self.pool.len()) else {
            self.pool.push(stop);
            return self.pool.len() as u32 - 1;
        };
        self.pool[index as usize] = stop;
        index
    }

    pub fn is_sound(&self) -> bool {
        let is_in_range = |number: &f32| number.abs() <= MAX_METRES;
        self.pool.iter().all(|stop| stop.position.iter().chain([&stop.rest, &stop.coast]).all(is_in_range))
    }

    pub fn free_unless(&mut self, is_present: impl Fn(u32) -> bool) {
        (0..self.firsts.len() as u32).filter(|&owner| !is_present(owner)).for_each(|owner| self.free(owner));
    }

    pub fn free(&mut self, owner: u32) {
        let mut next = self.firsts.get(owner as usize).copied().filter(|_| owner != 0);
        while let Some(index) = next
            && let Some(stop) = self.pool.get_mut(index as usize).filter(|stop| stop.owner == owner)
        {
            (stop.owner, next) = (0, stop.next);
            self.spare.push(index);
        }
    }
}

/// One minus the cosine of the turn at `b`: 0 straight on, 2 for a turn right round.
fn bend(a: Point, b: Point, c: Point) -> f32 {
    let dot = (b[0] - a[0]) * (c[0] - b[0]) + (b[2] - a[2]) * (c[2] - b[2]);
    1.0 - dot / (ground_distance(a, b) * ground_distance(b, c)).max(LEAST_DIVISOR)
}
