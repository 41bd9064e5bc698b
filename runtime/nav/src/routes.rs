//! Routes, and the other questions that depend on who is walking.

mod escape;
mod funnel;
mod lengths;
mod route;
mod search;
mod snap;
mod sweep;

use std::sync::Arc;

pub use route::{Leg, Route, RouteStatus, Trip, Way, Waypoint};
pub use search::Search;
pub use sweep::Slide;

use crate::geometry::Geometry;
use crate::graph::{Gate, Graph, RegionId, Spot};
use crate::math::{Point, flat};
use crate::spec::{DoorId, Passage, Permits};

/// What going through a shut door costs at the least, in metres, so that a route never clips one in passing.
const DOOR_COST: f32 = 0.5;

/// A level as one body finds it. Get it from [`Level::walkable`](crate::Level::walkable).
#[derive(Clone)]
pub struct Walkable<'a> {
    geometry: &'a Geometry,
    graph: Arc<Graph>,
    /// The kinds of link and door that it knows, each with what crossing one adds to a route, in metres.
    crossings: &'a [(Arc<str>, f32)],
    permits: Permits,
    /// Where to look first for a position. It never changes a result.
    likely: RegionId,
}

impl<'a> Walkable<'a> {
    pub(crate) fn new(geometry: &'a Geometry, graph: Arc<Graph>) -> Self {
        Self { geometry, graph, crossings: &[], permits: Permits::default(), likely: RegionId::default() }
    }

    /// Says which links and shut doors its routes may use. The bits of `permits` count in `crossings`.
    #[doc(hidden)]
    pub fn permit(&mut self, crossings: &'a [(Arc<str>, f32)], permits: Permits) {
        (self.crossings, self.permits) = (crossings, permits);
    }

    /// Says where the body probably is, by the [`Slide::region`] of its last move. Any number will do.
    #[doc(hidden)]
    #[inline]
    pub fn expect_in(&mut self, region: u32) {
        self.likely = RegionId(region);
    }

    /// Stands the body on the floor under `point`, if it has room there.
    pub fn place(&self, point: Point) -> Option<Point> {
        self.standing_spot(self.grounded(point)).map(|spot| self.point(spot))
    }

    /// The nearest place to `point` at which the body can stand, on the same side of any wall. There is none only if it
    /// fits nowhere.
    pub fn snap(&self, point: Point) -> Option<Point> {
        self.settle(point, &mut 0).map(|(spot, _)| self.point(spot))
    }

    /// Whether the body, standing at `feet`, would be caught in a door if that were shut. None if it has no room there.
    #[doc(hidden)]
    pub fn is_in_door(&self, feet: Point, door: DoorId) -> Option<bool> {
        self.locate(feet).map(|spot| self.graph.doors(spot.region).contains(&door))
    }

    /// Everywhere that the body's centre can be, as the corners of trapezoids, for drawing.
    #[doc(hidden)]
    pub fn regions(&self) -> impl Iterator<Item = [Point; 4]> {
        self.graph.clusters.iter().enumerate().flat_map(move |(cluster, its)| {
            its.regions.iter().enumerate().map(move |(index, region)| {
                region.corners().map(|at| {
                    [at[0], self.graph.rough_height(Spot { at, region: RegionId::new(cluster, index) }), at[1]]
                })
            })
        })
    }

    /// A point brought down to the floor under it, if there is one.
    #[inline]
    fn grounded(&self, point: Point) -> Point {
        [point[0], self.geometry.floor_under(point).map_or(point[1], |floor| floor.high), point[2]]
    }

    /// The spot of a body that stands at `feet`, if it has room there or is caught in a shut door.
    #[inline]
    fn locate(&self, feet: Point) -> Option<Spot> {
        let (graph, at, tolerance) = (&*self.graph, flat(feet), self.graph.grid.tolerance);
        let likely = graph.clusters.get(self.likely.cluster()).and_then(|it| it.regions.get(self.likely.index()));
        if likely.is_some_and(|region| region.y == [feet[1]; 2] && region.depth(at) > tolerance) {
            return Some(Spot { at, region: self.likely });
        }
        let mut best = (f32::MAX, None);
        for (id, region) in graph.regions_near(at) {
            // Past a sharp corner, a position is near the lines of both sides and yet far from the region.
            let (depth, spot) = (region.depth(at), Spot { at, region: id });
            if depth >= 0.0 || depth >= -tolerance && region.bounds().grown(tolerance).contains(at) {
                let gap = (graph.rough_height(spot) - feet[1]).abs();
                if gap == 0.0 && depth > tolerance {
                    return Some(spot);
                }
                // On a border it takes the region that it is farther into, unless that is in a shut door.
                let rank =
                    gap - depth.min(tolerance) + if self.is_shut_in(id) { 0.25 * graph.size.storey } else { 0.0 };
                if gap <= graph.height_slack(region.is_level()) && rank < best.0 {
                    best = (rank, Some(spot));
                }
            }
        }
        best.1
    }

    /// As [`Self::locate`], for feet that may be on another floor than any that the body can use.
    #[inline]
    fn standing_spot(&self, feet: Point) -> Option<Spot> {
        let is_on_it = |spot: Spot| (self.point(spot)[1] - feet[1]).abs() <= self.graph.height_slack(true);
        self.locate(feet).filter(|&spot| !self.is_shut_in(spot.region) && is_on_it(spot))
    }

    #[inline]
    fn point(&self, spot: Spot) -> Point {
        self.graph.point(spot, self.geometry)
    }

    #[inline]
    fn is_shut_in(&self, region: RegionId) -> bool {
        !self.geometry.doors.is_empty() && self.graph.doors(region).iter().any(|&door| !self.geometry.door(door).open)
    }

    /// The shut doors that a step from one region to another goes into.
    #[inline]
    fn doors_entered(&self, from: RegionId, to: RegionId) -> impl Iterator<Item = DoorId> {
        let before = self.graph.doors(from);
        self.graph
            .doors(to)
            .iter()
            .copied()
            .filter(move |door| !before.contains(door) && !self.geometry.door(*door).open)
    }

    /// What passing a gate adds to a route, in metres; none if it may not.
    fn toll(&self, gate: Gate) -> Option<f32> {
        let may_use = |passage: Passage| {
            !self.permits.walks_only && (passage == Passage::NONE || !self.permits.barred.contains(&passage))
        };
        let of_kind = |kind: &str| {
            let index = self.crossings.iter().position(|(listed, _)| **listed == *kind)?;
            (self.permits.kinds.checked_shr(index as u32)? & 1 != 0).then_some(self.crossings[index].1)
        };
        match gate {
            Gate::Jump(passage) => {
                let kind = passage.link().and_then(|id| self.geometry.fixtures.links.get(&id)?.kind.as_deref());
                kind.map_or(Some(0.0), of_kind).filter(|_| may_use(passage))
            }
            Gate::Doors(from, to) => {
                let toll = |door| of_kind(&self.geometry.door(door).kind).filter(|_| may_use(Passage::of_door(door)));
                self.doors_entered(from, to).map(|door| Some(toll(door)? + DOOR_COST)).sum()
            }
        }
    }
}
