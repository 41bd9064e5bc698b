//! Routes with no fixed goal: away from a danger, and to anywhere nearby.

use super::search::{Aim, Search};
use super::{Route, RouteStatus, Trip, Walkable};
use crate::graph::{Gate, Region, Spot};
use crate::math::{Flat, Point, flat, flat_distance, lerp};

/// How far from a wall a flight ends, in metres.
const ELBOW_ROOM: f32 = 0.05;
/// The most regions that one flight looks through. If safety lies beyond them, it gets as far as it can.
const FLIGHT_STEPS: u32 = 1024;
/// How many random points a stroll tries before it takes the nearest reachable one.
const STROLL_TRIES: usize = 8;

impl Walkable<'_> {
    /// A route to the nearest place at least `safe_distance` from `danger` along the ground, keeping away from it on
    /// the way. If there is none, the status is unreachable and the route ends as far from the danger as it can.
    pub fn flee(&self, from: Point, danger: Point, safe_distance: f32) -> Route {
        let (mut search, mut legs) = (Search::default(), Vec::new());
        let trip = self.flight(from, danger, safe_distance, &mut search);
        trip.inspect(|trip| _ = search.legs(self, trip, &mut legs));
        Route::new(trip.as_ref(), &legs)
    }

    /// The ends of [`Self::flee`], leaving `search` ready to give its legs.
    #[doc(hidden)]
    pub fn flight(&self, from: Point, danger: Point, safe_distance: f32, search: &mut Search) -> Option<Trip> {
        let (graph, danger, mut work) = (&*self.graph, flat(danger), 1);
        let (start, _) = self.settle(from, &mut work)?;
        let mut farthest = (start, flat_distance(start.at, danger));
        search.begin(self, start, Aim::Shunning(danger, farthest.1));
        let mut refuge: Option<(Spot, f32)> = None;
        while search.steps() < FLIGHT_STEPS
            && let Some((id, visit)) = search.step(self)
            && refuge.is_none_or(|(_, cost)| visit.cost < cost)
        {
            let region = graph.region(id);
            for at in
                hiding_places(region, visit.entry, danger, safe_distance).into_iter().filter(|_| !self.is_shut_in(id))
            {
                let (spot, gap) = (Spot { at, region: id }, flat_distance(at, danger));
                let cost = visit.cost + search.leg_cost(visit.entry, at) * region.weight;
                if gap >= safe_distance && refuge.is_none_or(|(_, least)| cost < least) {
                    refuge = Some((spot, cost));
                }
                if gap > farthest.1 {
                    farthest = (spot, gap);
                }
            }
        }
        let (end, status) = refuge.map_or((farthest.0, RouteStatus::Unreachable), |(end, _)| (end, RouteStatus::Found));
        Some(Trip {
            start,
            end,
            ends: [start, end].map(|spot| self.point(spot)),
            status,
            work: work + 2 * search.steps(),
        })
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
        let (graph, (start, _)) = (&*self.graph, self.settle(from, &mut 0)?);
        // A stroll never takes a drop or a link, which might lead where it cannot come back from.
        let on_foot = |gate| matches!(gate, Gate::Doors(from, to) if self.doors_entered(from, to).next().is_none());
        let (home, mut point, mut has_spread) = (graph.island(start.region), centre, false);
        let mut spread = |search: &mut Search| {
            if !std::mem::replace(&mut has_spread, true) {
                search.reach.spread(graph, start.region, None, on_foot);
            }
        };
        for _ in 0..STROLL_TRIES {
            let offset = [draw(), draw()].map(|fraction| (2.0 * fraction - 1.0) * radius);
            if flat_distance(offset, [0.0; 2]) > radius {
                continue;
            }
            point = [centre[0] + offset[0], centre[1], centre[2] + offset[1]];
            let at = flat(point);
            let spots = graph
                .regions_near(at)
                .filter(|(_, region)| region.depth(at) >= 0.0)
                .map(|(region, _)| Spot { at, region });
            let reached = spots.filter(|spot| {
                let island = graph.island(spot.region);
                island == home || {
                    spread(search);
                    search.reach.has(island)
                }
            });
            let rise = |spot: &Spot| (graph.rough_height(*spot) - centre[1]).abs();
            if let Some(spot) = reached.min_by(|a, b| rise(a).total_cmp(&rise(b))) {
                return Some(self.point(spot));
            }
        }
        spread(search);
        self.nearest(point, Some(&search.reach), f32::MAX, &mut 0, |_| true).map(|(spot, _)| self.point(spot))
    }
}

/// The places in a region worth fleeing to: straight away from the danger, and its corners.
fn hiding_places(region: &Region, entry: Flat, danger: Flat, safe: f32) -> [Flat; 5] {
    let away = lerp(danger, entry, ((safe + 0.25) / flat_distance(entry, danger).max(1.0e-3)).max(1.0));
    let [a, b, c, d] = region.corners();
    [away, a, b, c, d].map(|at| region.clamped(at, ELBOW_ROOM))
}
