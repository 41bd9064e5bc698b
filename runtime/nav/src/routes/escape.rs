//! Routes with no fixed goal: away from a danger, and to anywhere nearby.

use super::search::{Aim, Search, in_tiles};
use super::{Route, RouteStatus, Trip, Walkable, Waypoint};
use crate::graph::{Region, Spot, TILE};
use crate::math::{Point, flat_distance};

/// The most regions that one flight looks through. If safety lies beyond them, it gets as far as it can.
const FLIGHT_STEPS: u32 = 1024;
/// How many random points a stroll tries before it takes the nearest reachable one.
const STROLL_TRIES: usize = 8;

impl Walkable<'_> {
    /// A route to the nearest place at least `safe_distance` from `danger` along the ground, keeping away from it on
    /// the way. If there is none, the status is unreachable and the route ends as far from the danger as it can.
    pub fn flee(&self, from: Point, danger: Point, safe_distance: f32) -> Route {
        let mut search = Search::default();
        let Some(trip) = self.flight(from, danger, safe_distance, &mut search) else {
            return Route::new(RouteStatus::Unreachable, Vec::new());
        };
        let mut waypoints = vec![Waypoint { position: trip.start(), by_link: false }];
        search.waypoints(self, &trip, &mut waypoints);
        Route::new(trip.status, waypoints)
    }

    /// The ends of [`Self::flee`], leaving `search` ready to give its waypoints.
    #[doc(hidden)]
    pub fn flight(&self, from: Point, danger: Point, safe_distance: f32, search: &mut Search) -> Option<Trip> {
        let graph = &*self.graph;
        let mut work = 1;
        let (start, start_point, _) = self.settle(from, &mut work)?;
        let danger = in_tiles(graph.in_units([danger[0], danger[2]]));
        let safe = safe_distance / graph.grid.cell_size;
        search.begin(self, start, Aim::Shunning(danger, flat_distance(in_tiles(start.at), danger)));
        let mut refuge: Option<(Spot, f32)> = None;
        let mut farthest = (start, flat_distance(in_tiles(start.at), danger));
        while search.steps() < FLIGHT_STEPS
            && let Some((id, visit)) = search.step(graph)
            && refuge.is_none_or(|(_, cost)| visit.cost < cost)
        {
            let region = graph.region(id);
            for spot in self.hiding_places(region, visit.entry, danger, safe) {
                let gap = flat_distance(in_tiles(spot.at), danger);
                let cost = visit.cost + search.leg_cost(visit.entry, in_tiles(spot.at)) * region.weight;
                if gap >= safe && refuge.is_none_or(|(_, least)| cost < least) {
                    refuge = Some((spot, cost));
                }
                if gap > farthest.1 {
                    farthest = (spot, gap);
                }
            }
        }
        let (end, status) = refuge.map_or((farthest.0, RouteStatus::Unreachable), |(end, _)| (end, RouteStatus::Found));
        Some(Trip { start, end, ends: [start_point, self.point(end)], status, work: work + 2 * search.steps() })
    }

    /// The places in a region worth fleeing to: straight away from the danger, and its corners.
    fn hiding_places(&self, region: &Region, entry: [f32; 2], danger: [f32; 2], safe: f32) -> [Spot; 5] {
        let scale = ((safe + 0.5) / flat_distance(entry, danger).max(1.0e-3)).max(1.0);
        let away = [0, 1].map(|axis| ((danger[axis] + (entry[axis] - danger[axis]) * scale) * TILE as f32) as i32);
        let (low, high) = (i32::MIN, i32::MAX);
        [away, [low, low], [high, low], [low, high], [high, high]].map(|at| region.nearest(at, self.margins.corner))
    }

    /// A random place within `radius` of `centre` that can be reached from `from`, or failing that the reachable
    /// place nearest to one. `draw` gives numbers in [0, 1).
    #[doc(hidden)]
    pub fn stroll(
        &self,
        from: Point,
        centre: Point,
        radius: f32,
        mut draw: impl FnMut() -> f32,
        search: &mut Search,
    ) -> Option<Point> {
        let (start, ..) = self.settle(from, &mut 0)?;
        let home = self.graph.island(self.region_of(start));
        let mut point = centre;
        for _ in 0..STROLL_TRIES {
            let offset = [draw(), draw()].map(|fraction| (2.0 * fraction - 1.0) * radius);
            if flat_distance(offset, [0.0; 2]) > radius {
                continue;
            }
            point = [centre[0] + offset[0], centre[1], centre[2] + offset[1]];
            // A stroll keeps to its island, so that it never takes a drop that it cannot climb back from.
            let at = self.graph.in_units([point[0], point[2]]);
            let spots =
                self.graph.nodes_at(Spot { at, layer: 0 }.tile()).map(|(layer, node)| (Spot { at, layer }, node.y));
            let nearest = spots
                .filter(|&(spot, _)| self.graph.island(self.region_of(spot)) == home)
                .min_by(|a, b| (a.1 - centre[1]).abs().total_cmp(&(b.1 - centre[1]).abs()));
            if let Some((spot, _)) = nearest.filter(|&(spot, _)| self.stance(spot, self.margins.leg).is_some()) {
                return Some(self.point(spot));
            }
        }
        self.trip(from, point, search).map(|trip| trip.end())
    }
}
