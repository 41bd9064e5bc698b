//! Routes: deciding where one starts and ends, searching for it, and measuring it.

use serde::{Deserialize, Serialize};

use super::Walkable;
use super::search::{Aim, Search, in_tiles};
use crate::graph::Spot;
use crate::math::{Point, distance};

/// A way from one place to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    pub status: RouteStatus,
    /// From the start to the end. There are none only if the body fits nowhere in the level.
    pub waypoints: Vec<Waypoint>,
    pub length: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RouteStatus {
    /// The route ends at the goal, or at the nearest place to it where the body can stand.
    Found,
    /// The route ends at the reachable place nearest to the goal.
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub position: Point,
    /// Whether the way here from the waypoint before is a link or a drop rather than a walk.
    pub by_link: bool,
}

/// The two ends of a route that is known to exist. It holds until the level is edited.
#[derive(Clone, Copy, Debug)]
pub struct Trip {
    pub(super) start: Spot,
    pub(super) end: Spot,
    pub(super) ends: [Point; 2],
    pub(super) status: RouteStatus,
    pub(super) work: u32,
}

impl Trip {
    /// Where the route starts: on the floor, and clear of walls.
    pub fn start(&self) -> Point {
        self.ends[0]
    }

    /// Where the route ends.
    pub fn end(&self) -> Point {
        self.ends[1]
    }

    pub fn status(&self) -> RouteStatus {
        self.status
    }

    /// What finding the ends cost, in about the time of one step of a [`Search`].
    pub fn work(&self) -> u32 {
        self.work
    }
}

impl Route {
    pub(super) fn new(status: RouteStatus, waypoints: Vec<Waypoint>) -> Self {
        let length = waypoints.windows(2).fold(0.0, |sum, leg| sum + distance(leg[0].position, leg[1].position));
        Self { status, waypoints, length }
    }
}

impl Walkable<'_> {
    /// Finds a route at once, however long that takes.
    pub fn route(&self, from: Point, to: Point) -> Route {
        self.route_with(from, to, &mut Search::default())
    }

    /// [`Self::route`], in memory that is reused from call to call.
    #[doc(hidden)]
    pub fn route_with(&self, from: Point, to: Point, search: &mut Search) -> Route {
        let Some(trip) = self.trip(from, to, search) else { return Route::new(RouteStatus::Unreachable, Vec::new()) };
        let mut waypoints = vec![Waypoint { position: trip.start(), by_link: false }];
        if self.is_direct(&trip) {
            waypoints.push(Waypoint { position: trip.end(), by_link: false });
        } else {
            search.begin_route(self, &trip);
            search.advance(self, &trip, u32::MAX);
            search.waypoints(self, &trip, &mut waypoints);
        }
        Route::new(trip.status, waypoints)
    }

    /// Settles where a route starts and ends, without searching for it and without disturbing a search in progress.
    /// It is `None` if the body fits nowhere in the level.
    #[doc(hidden)]
    pub fn trip(&self, from: Point, to: Point, search: &mut Search) -> Option<Trip> {
        let mut work = 1;
        let (start, start_point, _) = self.settle(from, &mut work)?;
        let (mut end, mut end_point, gap) = self.settle(to, &mut work)?;
        let mut status = RouteStatus::Found;
        let (first, island) = (self.region_of(start), self.graph.island(self.region_of(end)));
        if self.graph.island(first) != island {
            search.reach.spread(&self.graph, first);
            if !search.reach.has(island) {
                let (nearest, its_gap) = self.nearest(self.grounded(to), Some(&search.reach), &mut work)?;
                (end, end_point) = (nearest, self.point(nearest));
                // A goal in the middle of a wall is as much on this side of it as on the other.
                if gap == 0.0 || its_gap > gap + 0.01 * self.graph.grid.cell_size {
                    status = RouteStatus::Unreachable;
                }
            }
        }
        Some(Trip { start, end, ends: [start_point, end_point], status, work })
    }

    /// Where a point stands or snaps to, and how far it had to snap.
    pub(super) fn settle(&self, point: Point, work: &mut u32) -> Option<(Spot, Point, f32)> {
        let point = Some(self.grounded(point)).filter(|point| point.iter().all(|part| part.is_finite()))?;
        match self.locate(point) {
            Some(spot) => Some((spot, self.standing([point[0], point[2]], spot), 0.0)),
            None => self
                .nearest(point, None, work)
                .map(|(spot, _)| (spot, self.point(spot), distance(point, self.point(spot)))),
        }
    }

    /// Whether a trip needs no search, because its best route is a straight line.
    #[doc(hidden)]
    pub fn is_direct(&self, trip: &Trip) -> bool {
        self.connects(trip.start, trip.end, self.margins.touch) && self.exposure(trip.start, trip.end) == 0.0
    }

    /// Replaces `lengths` with the length of a route from `from` to each of `goals`, all from one search. A goal has
    /// none if the body cannot stand there or its route is longer than `most`.
    #[doc(hidden)]
    pub fn path_lengths(
        &self,
        from: Point,
        goals: &[Point],
        most: f32,
        search: &mut Search,
        lengths: &mut Vec<Option<f32>>,
    ) {
        // A search overestimates, by as much as going round two sides of a square.
        const OVERESTIMATE: f32 = 1.5;
        lengths.clear();
        let Some((start, start_point, _)) = self.settle(from, &mut 0) else { return lengths.resize(goals.len(), None) };
        search.begin(self, start, Aim::Outward);
        search.reach.spread(&self.graph, self.region_of(start));
        let mut searched = 0.0;
        lengths.extend(goals.iter().map(|&goal| {
            let end = self.locate(self.grounded(goal))?;
            let (region, straight) =
                (self.region_of(end), distance(start_point, self.standing([goal[0], goal[2]], end)));
            if straight > most || !search.reach.has(self.graph.island(region)) {
                return None;
            }
            if self.connects(start, end, self.margins.touch) {
                return Some(straight);
            }
            while search.settled(&self.graph, region).is_none() {
                if searched > most * OVERESTIMATE && !self.graph.shape.stealth {
                    return None;
                }
                searched = search.step(&self.graph)?.1.cost * self.graph.grid.cell_size;
            }
            search.retrace(&self.graph, region);
            let (mut last, mut length) = (start_point, 0.0);
            self.pull(search, start, end, |waypoint| {
                length += distance(std::mem::replace(&mut last, waypoint.position), waypoint.position);
            });
            (length <= most).then_some(length)
        }));
    }
}

impl Search {
    /// Starts looking for the route of one trip.
    pub fn begin_route(&mut self, walkable: &Walkable, trip: &Trip) {
        self.begin(walkable, trip.start, Aim::Toward(walkable.region_of(trip.end), in_tiles(trip.end.at)));
    }

    /// Starts a flow field, which serves every trip that ends where this one does.
    pub fn begin_field(&mut self, walkable: &Walkable, trip: &Trip) {
        self.begin(walkable, trip.end, Aim::Backward);
    }

    /// Takes at most `allowance` more steps, and says whether the search has gone as far as `trip` needs.
    pub fn advance(&mut self, walkable: &Walkable, trip: &Trip, allowance: u32) -> bool {
        let (graph, wanted) = (&*walkable.graph, walkable.region_of(self.far_end(trip)));
        let is_done = |search: &mut Self| search.step(graph).is_none_or(|(region, _)| region == wanted);
        self.settled(graph, wanted).is_some() || (0..allowance).any(|_| is_done(self))
    }

    /// Adds the waypoints after the trip's start, once [`Self::advance`] has returned true for it. Returns what that
    /// cost, in about the time of one step.
    pub fn waypoints(&mut self, walkable: &Walkable, trip: &Trip, waypoints: &mut Vec<Waypoint>) -> u32 {
        let region = walkable.region_of(self.far_end(trip));
        if self.settled(&walkable.graph, region).is_none() {
            return 0;
        }
        self.retrace(&walkable.graph, region);
        let before = waypoints.len();
        let work = walkable.pull(self, trip.start, trip.end, |waypoint| waypoints.push(waypoint));
        // The exact end, in place of its rounding.
        match waypoints[before..].last_mut() {
            Some(last) if !last.by_link => last.position = trip.end(),
            _ => waypoints.push(Waypoint { position: trip.end(), by_link: false }),
        }
        work
    }

    fn far_end(&self, trip: &Trip) -> Spot {
        if matches!(self.aim, Aim::Backward) { trip.start } else { trip.end }
    }
}
