//! The columns in which an NPC keeps its place on a route.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Point;
use npcc_core::program::intent::{self, Mode};
use npcc_core::program::{Kind, body};

use super::is_mode;
use super::waypoints::{RoutePoint, WaypointPool};
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;

/// The bits of the flags that are the intent's mode word when the plan was made; 0 for no route.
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

pub(super) struct RouteColumns {
    pub flags: Column,
    /// A point: the target, or the danger, that the plan was made for.
    pub goal: Column,
    /// Two columns: the x and z that it is walking to.
    pub aim: Column,
    /// What motion is told lies beyond the aim.
    pub beyond: Column,
    /// The length of the route beyond the aim.
    pub rest: Column,
    /// Its place among the [`WaypointPool`].
    pub stop: Column,
    /// How far a flight is to go.
    pub range: Option<Column>,
    /// How far short of the goal the route ends, if the kernel reads that.
    pub shortfall: Option<Column>,
}

impl RouteColumns {
    pub fn new(layout: &mut LayoutBuilder<'_>, flees: bool) -> Self {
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
            range: flees.then(|| layout.add("route.range", Kind::Number, 0)),
            shortfall: program.move_shortfall.map(|_| layout.add("route.shortfall", Kind::Number, 0)),
        }
    }

    pub fn aim(&self, state: &[Cells], lane: usize) -> Point {
        [state.number(self.aim, lane), 0.0, state.number(self.aim + 1, lane)]
    }

    pub fn aim_at(&self, state: &mut [Cells], lane: usize, point: Point) {
        state.set_number(self.aim, lane, point[0]);
        state.set_number(self.aim + 1, lane, point[2]);
        state.set_number(self.beyond, lane, 0.0);
        state.set_number(self.rest, lane, 0.0);
    }

    /// The stop that the NPC aims at, if it is on a route.
    pub fn stop<'a>(&self, state: &[Cells], lane: usize, stops: &'a WaypointPool) -> Option<&'a RoutePoint> {
        let is_routed = state.word(self.flags, lane) & ROUTED != 0;
        stops.get(state.word(self.stop, lane), state.word(body::REFERENCE, lane)).filter(|_| is_routed)
    }

    pub fn head_for(&self, state: &mut [Cells], lane: usize, index: u32, stop: &RoutePoint) {
        let flags = state.word(self.flags, lane) & !(CORNER | ON_LINK) | ROUTED;
        let kind = if stop.next.is_some() { CORNER } else { 0 } | if stop.by_link { ON_LINK } else { 0 };
        state.set_word(self.flags, lane, flags | kind);
        state.set_word(self.stop, lane, index);
        self.aim_at(state, lane, stop.position);
        state.set_number(self.rest, lane, stop.rest);
        // A crowd slows only for its goal; a lone walker also brakes for bends.
        state.set_number(self.beyond, lane, if is_mode(flags, Mode::DriveTo) { stop.rest } else { stop.coast });
    }
}
