//! Routes, and the other questions that depend on who is walking.

mod escape;
mod funnel;
mod route;
mod search;
mod snap;
mod sweep;

use std::sync::Arc;

pub use route::{Route, RouteStatus, Trip, Waypoint};
pub use search::Search;
pub use sweep::Slide;

use crate::geometry::Geometry;
use crate::graph::{Graph, RegionId, Spot, TILE};
use crate::math::Point;
use crate::spec::Body;

/// A level as one body finds it. Get it from [`Level::walkable`](crate::Level::walkable).
#[derive(Clone)]
pub struct Walkable<'a> {
    geometry: &'a Geometry,
    graph: Arc<Graph>,
    margins: Margins,
}

/// How far a body reaches from its centre among tiles, in units. Each is larger than the last, so that rounding
/// never makes a planned leg collide.
#[derive(Clone, Copy)]
struct Margins {
    /// For collisions.
    touch: i32,
    /// For the legs of a route.
    leg: i32,
    /// For the corners of a route, with a little room to turn in where the tiles allow.
    corner: i32,
}

impl<'a> Walkable<'a> {
    pub(crate) fn new(geometry: &'a Geometry, graph: Arc<Graph>, body: Body) -> Self {
        const ROUNDING: i32 = 4;
        const TURNING_ROOM: f32 = 0.05;
        let beyond_node = body.radius * graph.units_per_metre - ((graph.shape.width - 1) * TILE / 2) as f32;
        let leg = (beyond_node as i32).clamp(2 * ROUNDING, TILE / 2 - 2 * ROUNDING);
        let corner = (leg + ROUNDING + (TURNING_ROOM * graph.units_per_metre) as i32).min(TILE / 2 - ROUNDING);
        Self { geometry, graph, margins: Margins { touch: leg - ROUNDING, leg, corner } }
    }

    /// Stands the body on the floor under `point`, if it has room there.
    pub fn place(&self, point: Point) -> Option<Point> {
        if self.is_open(point, [point[0], point[2]]) {
            return Some(point);
        }
        let spot = self.locate(self.grounded(point))?;
        Some(self.standing([point[0], point[2]], spot))
    }

    /// The nearest place to `point` at which the body can stand. There is none only if it fits nowhere.
    pub fn snap(&self, point: Point) -> Option<Point> {
        self.place(point).or_else(|| Some(self.point(self.nearest(self.grounded(point), None, &mut 0)?.0)))
    }

    /// A point brought down to the floor under it, if there is one.
    fn grounded(&self, point: Point) -> Point {
        [point[0], self.geometry.solids.floor_under(point).map_or(point[1], |floor| floor.y()), point[2]]
    }

    /// The spot of a body that stands at `feet`, if it has room there.
    fn locate(&self, feet: Point) -> Option<Spot> {
        self.footing(feet).filter(|&spot| self.stance(spot, self.margins.touch).is_some())
    }

    /// The node under the centre of a body that stands at `feet`.
    #[inline]
    fn footing(&self, feet: Point) -> Option<Spot> {
        let at = self.graph.in_units([feet[0], feet[2]]);
        let nodes = self.graph.nodes_at(Spot { at, layer: 0 }.tile());
        let (layer, node) = nodes.min_by(|a, b| (a.1.y - feet[1]).abs().total_cmp(&(b.1.y - feet[1]).abs()))?;
        // On stairs and slopes the floor under the centre may be a cell away, each way, from the node's middle.
        let step = self.geometry.solids.step_height + crate::geometry::solids::HAIR;
        let slack = if node.is_flat { step } else { 2.0 * (step + self.graph.grid.cell_size) };
        let is_same_floor = || self.geometry.solids.surface([feet[0], feet[2]], node.y) == Some(feet[1]);
        ((node.y - feet[1]).abs() <= slack || is_same_floor()).then_some(Spot { at, layer })
    }

    fn point(&self, spot: Spot) -> Point {
        self.standing(self.graph.in_metres(spot.at), spot)
    }

    /// A position, which `spot` is the rounding of, with the height of its floor.
    #[inline]
    fn standing(&self, position: [f32; 2], spot: Spot) -> Point {
        let node = self.graph.node(spot.tile(), spot.layer);
        let y = if node.is_flat { node.y } else { self.geometry.solids.surface(position, node.y).unwrap_or(node.y) };
        [position[0], y, position[1]]
    }

    fn region_of(&self, spot: Spot) -> RegionId {
        self.graph.region_at(spot.tile(), spot.layer)
    }
}
