//! The columns in which an NPC keeps its place on a route, and the bits of their flags.
//!
//! A route is a chain of *stops* that leads to a *goal*. The NPC walks toward its *aim*, which is usually the next
//! stop.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_core::program::intent::{self, Mode};
use npcc_core::program::{Kind, body};
use npcc_nav::Passage;

use super::waypoints::{RoutePoint, WaypointPool};
use crate::movement::modes::is_mode;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;

/// These bits copy those of the intent's mode word that the route was planned for. They are 0 with no route.
pub(super) const PURPOSE: u32 = intent::MODE_BITS | intent::STEALTH | intent::ON_FOOT;
/// It has a request in the queue.
pub(super) const QUEUED: u32 = 1 << 8;
/// It needs a route when its request comes up.
pub(super) const WANTS_ROUTE: u32 = 1 << 9;
/// Its aim is a stop of a route, rather than the goal itself.
pub(super) const ROUTED: u32 = 1 << 10;
/// More stops follow the one that it aims at.
pub(super) const CORNER: u32 = 1 << 11;
/// It is off the floor, on its way to the stop, and goes on whatever its action.
pub(super) const ON_LINK: u32 = 1 << 12;
/// It has hit a wall or been moved, so its way to its aim may not be clear.
pub(super) const DOUBTED: u32 = 1 << 13;
/// The route falls short of the goal; or, in flight, there is nowhere farther to go.
pub(super) const SHORT: u32 = 1 << 14;
/// A door, or what the NPC may cross, has changed in a way that calls for a new route.
pub(super) const STALE: u32 = 1 << 15;
/// The way to its stop is a link with a kind or a shut door, and it has not set out. Its aim is still the near end.
pub(super) const AT_CROSSING: u32 = 1 << 16;
/// A crossing has begun and not ended. This copies the crossing's own column, for steering to test with the rest.
pub(super) const CROSSING: u32 = 1 << 17;
/// It is on its way to the far end of a crossing, and goes on whatever its action.
pub(super) const CARRIED: u32 = 1 << 18;
/// Only the part of its route up to the far end of its crossing still leads to the goal.
pub(super) const OUTDATED: u32 = 1 << 19;
pub(super) const ANY_CROSSING: u32 = AT_CROSSING | CROSSING | CARRIED;
/// A wall lies between the end of a short route and its goal.
pub(super) const WALLED_OFF: u32 = 1 << 20;
/// A light has changed along its stealthy route, but not so near that a new one is urgent.
pub(super) const RELIT: u32 = 1 << 21;
/// It asked because its goal had moved, so its route need not be the very best: it will ask again long before the end.
pub(super) const PURSUING: u32 = 1 << 22;

pub(super) struct RouteColumns {
    pub flags: Column,
    /// A point: the target, or the danger, that the plan was made for.
    pub goal: Column,
    /// Two columns: the x and z that it is walking to.
    pub aim: Column,
    /// The distance beyond the aim that motion brakes for. It is less than `rest` ahead of a sharp bend.
    pub beyond: Column,
    /// The length of the route beyond the aim.
    pub rest: Column,
    /// In a crowd, two columns: a unit vector square to the leg after its aim, pointing to the side from which the next
    /// stop was last hidden. It is 0 if that has not happened.
    pub blind_side: Option<Column>,
    /// The index in the [`WaypointPool`] of the stop that it is heading for.
    pub stop: Column,
    /// How far a flight is to go.
    pub range: Option<Column>,
    /// How far short of the goal the route ends, if the kernel reads that.
    pub shortfall: Option<Column>,
}

impl RouteColumns {
    pub fn new(layout: &mut LayoutBuilder<'_>, flees: bool, in_crowd: bool) -> Self {
        let (program, layout) = (layout.program, &mut layout.state);
        let flags = layout.add("route.flags", Kind::Word, 0);
        let goal = layout.add_point("route.goal", [0.0; 3]);
        let aim = layout.add("route.aim.x", Kind::Number, 0);
        layout.add("route.aim.z", Kind::Number, 0);
        Self {
            flags,
            goal,
            aim,
            beyond: layout.add("route.beyond", Kind::Number, 0),
            rest: layout.add("route.rest", Kind::Number, 0),
            stop: layout.add("route.stop", Kind::Word, 0),
            blind_side: in_crowd
                .then(|| ["route.blind.x", "route.blind.z"].map(|name| layout.add(name, Kind::Number, 0))[0]),
            range: flees.then(|| layout.add("route.range", Kind::Number, 0)),
            shortfall: program.move_shortfall.map(|_| layout.add("route.shortfall", Kind::Number, 0)),
        }
    }

    pub fn aim(&self, state: &[Cells], lane: usize) -> Point {
        [state.number(self.aim, lane), 0.0, state.number(self.aim + 1, lane)]
    }

    /// Aims at a point with no route beyond it.
    pub fn aim_at(&self, state: &mut [Cells], lane: usize, point: Point) {
        state.set_number(self.aim, lane, point[0]);
        state.set_number(self.aim + 1, lane, point[2]);
        state.set_number(self.beyond, lane, 0.0);
        state.set_number(self.rest, lane, 0.0);
        self.set_blind_side(state, lane, [0.0; 2]);
    }

    pub fn set_blind_side(&self, state: &mut [Cells], lane: usize, [x, z]: [f32; 2]) {
        if let Some(column) = self.blind_side {
            state.set_number(column, lane, x);
            state.set_number(column + 1, lane, z);
        }
    }

    /// Aims at a point on the leg after its stop, from which `rest` metres are left.
    pub fn aim_past(&self, state: &mut [Cells], lane: usize, point: Point, rest: f32) {
        self.aim_at(state, lane, point);
        state.set_number(self.beyond, lane, rest);
        state.set_number(self.rest, lane, rest);
    }

    /// The stop that the NPC aims at, if it is on a route.
    pub fn stop<'a>(&self, state: &[Cells], lane: usize, stops: &'a WaypointPool) -> Option<&'a RoutePoint> {
        let is_routed = state.word(self.flags, lane) & ROUTED != 0;
        stops.get(state.word(self.stop, lane), state.word(body::REFERENCE, lane)).filter(|_| is_routed)
    }

    /// The length of the route that is left.
    pub fn way_left(&self, state: &[Cells], lane: usize, pos: Point) -> f32 {
        ground_distance(pos, self.aim(state, lane)) + state.number(self.rest, lane)
    }

    /// Makes a stop the next. If a crossing leads to it, the NPC is left waiting at the near end.
    pub fn head_for(&self, state: &mut [Cells], lane: usize, index: u32, stop: &RoutePoint) {
        state.set_word(self.stop, lane, index);
        if stop.passage == Passage::NONE {
            return self.set_out(state, lane, stop, if stop.by_link { ON_LINK } else { 0 });
        }
        let flags = state.word(self.flags, lane) & !(ON_LINK | CARRIED);
        state.set_word(self.flags, lane, flags | ROUTED | CORNER | AT_CROSSING);
    }

    /// Aims at the stop that is next, in the manner that the flags of `way` say.
    pub fn set_out(&self, state: &mut [Cells], lane: usize, stop: &RoutePoint, way: u32) {
        let flags = state.word(self.flags, lane) & !(CORNER | ON_LINK | AT_CROSSING | CARRIED) | ROUTED;
        state.set_word(self.flags, lane, flags | way | if stop.next.is_some() { CORNER } else { 0 });
        self.aim_at(state, lane, stop.position);
        state.set_number(self.rest, lane, stop.rest);
        // A crowd slows only for its goal; a lone walker also brakes for bends.
        state.set_number(self.beyond, lane, if is_mode(flags, Mode::DriveTo) { stop.rest } else { stop.coast });
    }
}
