//! Routes: deciding where one starts and ends, searching for it, and measuring it.

use serde::{Deserialize, Serialize};

use super::Walkable;
use super::funnel::Funnel;
use super::search::{Aim, Search};
use crate::graph::Spot;
use crate::math::{Point, distance};
use crate::spec::Passage;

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
    /// The route ends at the goal, or beside it if the goal is on a floor but too near a wall for the body.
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

/// One straight part of a route, as an NPC follows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub end: Point,
    pub way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Walk,
    Drop,
    /// By a link, or a door that is shut.
    Through(Passage),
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
    pub(super) fn new(trip: Option<&Trip>, legs: &[Leg]) -> Self {
        let status = trip.map_or(RouteStatus::Unreachable, Trip::status);
        let by_link =
            |way| matches!(way, Way::Drop) || matches!(way, Way::Through(passage) if passage.link().is_some());
        let start = trip.map(|trip| Waypoint { position: trip.start(), by_link: false });
        let rest = legs.iter().map(|leg| Waypoint { position: leg.end, by_link: by_link(leg.way) });
        let waypoints = Vec::from_iter(start.into_iter().chain(rest));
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
        let (trip, mut legs) = (self.trip(from, to, search), Vec::new());
        match &trip {
            Some(trip) if self.is_direct(trip) => legs.push(Leg { end: trip.end(), way: Way::Walk }),
            Some(trip) => {
                search.begin_route(self, trip);
                search.advance(self, trip, u32::MAX);
                search.legs(self, trip, &mut legs);
            }
            None => {}
        }
        Route::new(trip.as_ref(), &legs)
    }

    /// Settles where a route starts and ends, without searching for it and without disturbing a search in progress.
    /// It is `None` if the body fits nowhere in the level.
    #[doc(hidden)]
    pub fn trip(&self, from: Point, to: Point, search: &mut Search) -> Option<Trip> {
        let (graph, mut work) = (&*self.graph, 1);
        let (start, _) = self.settle(from, &mut work)?;
        let (mut end, gap) = self.settle(to, &mut work)?;
        let is_beside = || gap <= 1.5 * graph.size.radius + graph.size.step && self.geometry.floor_under(to).is_some();
        let mut is_found = gap == 0.0 || is_beside();
        let island = graph.island(end.region);
        if graph.island(start.region) != island {
            work += search.reach.spread(graph, start.region, Some(island), |gate| self.toll(gate).is_some()) / 8;
            if !search.reach.has(island) {
                let nearest = self.nearest(self.grounded(to), Some(&search.reach), f32::MAX, &mut work, |_| true);
                (end, is_found) = (nearest.map_or(start, |(spot, _)| spot), false);
            }
        }
        let status = if is_found { RouteStatus::Found } else { RouteStatus::Unreachable };
        Some(Trip { start, end, ends: [start, end].map(|spot| self.point(spot)), status, work })
    }

    /// The trip to `by` instead, if the end of this one is a straight walk from there.
    #[doc(hidden)]
    pub fn trip_by(&self, trip: &Trip, by: Point) -> Option<Trip> {
        let end = self.standing_spot(by).filter(|&by| self.straight_cost(by, trip.end).is_some())?;
        Some(Trip { end, ends: [trip.start(), by], ..*trip })
    }

    /// Whether a trip needs no search, because its best route is a straight line.
    #[doc(hidden)]
    pub fn is_direct(&self, trip: &Trip) -> bool {
        let end = self.straight_to(trip.start, trip.end.at);
        end.is_some_and(|end| end.region == trip.end.region || self.is_at_height(end, trip.end()[1]))
    }
}

impl Search {
    /// Starts looking for the route of one trip.
    pub fn begin_route(&mut self, walkable: &Walkable, trip: &Trip) {
        self.begin(walkable, trip.start, Aim::Toward(trip.end.region, trip.end.at));
    }

    /// Starts a flow field, which serves every trip that ends where this one does.
    pub fn begin_field(&mut self, walkable: &Walkable, trip: &Trip) {
        // On a border, trips that end at one point may differ in their regions.
        self.begin(walkable, walkable.standing_spot(trip.end()).unwrap_or(trip.end), Aim::Backward);
    }

    /// Takes at most `allowance` more steps, and says whether the search has gone as far as `trip` needs.
    pub fn advance(&mut self, walkable: &Walkable, trip: &Trip, allowance: u32) -> bool {
        let (graph, wanted) = (&*walkable.graph, self.far_end(trip).region);
        let is_done = |search: &mut Self| search.step(walkable).is_none_or(|(region, _)| region == wanted);
        self.settled(graph, wanted).is_some() || (0..allowance).any(|_| is_done(self))
    }

    /// Adds the legs from the trip's start, once [`Self::advance`] has returned true for it. Returns what that
    /// cost, in about the time of one step.
    pub fn legs(&mut self, walkable: &Walkable, trip: &Trip, legs: &mut Vec<Leg>) -> u32 {
        let mut funnel = std::mem::take(&mut self.funnel);
        let work = self.pull(walkable, trip, &mut funnel, legs);
        self.funnel = funnel;
        work.unwrap_or(0)
    }

    /// As [`Self::legs`], from a search that other threads may be reading too. It is none if that has not gone far enough.
    #[doc(hidden)]
    pub fn legs_from(&mut self, other: &Self, walkable: &Walkable, trip: &Trip, legs: &mut Vec<Leg>) -> Option<u32> {
        other.pull(walkable, trip, &mut self.funnel, legs)
    }

    fn pull(&self, walkable: &Walkable, trip: &Trip, funnel: &mut Funnel, legs: &mut Vec<Leg>) -> Option<u32> {
        let (region, before) = (self.far_end(trip).region, legs.len());
        self.settled(&walkable.graph, region)?;
        self.retrace(&walkable.graph, region, None, &mut funnel.crossings);
        let work = walkable.pull(funnel, trip.start, trip.end, |leg| legs.push(leg));
        if legs[before..].last().is_none_or(|last| last.way != Way::Walk) {
            legs.push(Leg { end: trip.end(), way: Way::Walk });
        }
        Some(work)
    }

    fn far_end(&self, trip: &Trip) -> Spot {
        if matches!(self.aim, Aim::Backward) { trip.start } else { trip.end }
    }
}
