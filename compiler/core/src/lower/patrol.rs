//! `patrol`, which becomes a walk to one waypoint.
//!
//! An NPC keeps a copy of that waypoint. Looking it up on every tick would cost a gather, and a
//! cache line for each NPC with a route of its own.

use super::Lowering;
use super::actions::Target;
use super::builder::{Cell, Lane, RARE, SELDOM};
use crate::lane::Ty;
use crate::model::{FactId, PropId};
use crate::program::Kind;
use crate::program::intent::status;

/// How near to a waypoint, in metres on the ground, a patrol moves on to the next.
const WAYPOINT_RADIUS: f32 = 0.5;
/// The same beyond its own radius, for a body that has arrived by touching another.
const CROWDED_RADIUS: f32 = 3.0;

/// Where a patrol keeps its pause.
pub struct Pause<'b> {
    pub ends: Cell<'b>,
    pub now: Lane<'b>,
    /// The lanes in which the patrol is only starting, so that the cell means nothing yet.
    pub fresh: Lane<'b>,
}

/// A waypoint, and the value of the index fact for which it was looked up. That goes back to its
/// default, which no int equals, whenever the route that it depends on is written.
#[derive(Clone, Copy)]
struct Waypoint<'b> {
    index: Cell<'b>,
    point: [Cell<'b>; 3],
}

impl<'b> Lowering<'b> {
    /// The waypoint to head for, which does not exist on an empty route or during a pause. A pause comes with its ticks.
    pub(super) fn patrol(
        &mut self,
        route: PropId,
        index: FactId,
        used: Lane<'b>,
        advancing: Lane<'b>,
        pause: Option<(Pause<'b>, Lane<'b>)>,
    ) -> Target<'b> {
        let (kept, leg) = (self.kept_waypoint(route, index), self.read_fact(index)[0]);
        let has_route = self.route_length(route).gt(0.0);
        let is_stale = used & has_route & kept.index.get().ne(leg);
        self.when(is_stale, RARE, |this| this.look_up_waypoint(kept, route, leg, is_stale));

        let is_pausing = |(pause, _): &(Pause<'b>, Lane<'b>)| (pause.ends.get() - pause.now).gt(0);
        let paused = pause.as_ref().map_or(self.code.lane(false), |it| is_pausing(it) & !it.0.fresh);
        // The end of a pause that is over is kept at now, so that it never lies ahead again when the tick wraps.
        pause.as_ref().inspect(|(pause, _)| pause.ends.assign(advancing & !paused, pause.now));

        let position = self.position();
        let [x, z] = [0, 2].map(|axis| kept.point[axis].get() - position[axis]);
        let (squared, radius) = (x * x + z * z, self.code.var(WAYPOINT_RADIUS * WAYPOINT_RADIUS));
        // A waypoint with no way to it is reached at the nearest place that has one. Open ground skips all of this.
        let in_level = self.is_in_level();
        self.when(in_level, RARE, |this| {
            let widened = this.move_shortfall() + WAYPOINT_RADIUS;
            radius.assign(in_level & this.move_status().has(status::UNREACHABLE), widened * widened);
        });
        if self.behavior.movement.avoid.is_some() {
            // Someone may be standing on the waypoint.
            let crowded = CROWDED_RADIUS + self.behavior.movement.radius;
            radius.assign(self.move_status().has(status::ARRIVED), crowded * crowded);
        }
        let is_near = squared.le(radius.get()) & advancing & has_route & !paused;
        self.when(is_near, SELDOM, |this| {
            // One on another floor counts only once routing has got as near to it as it can.
            let routed = this.move_status().has(status::ARRIVED | status::UNREACHABLE | status::SAME_FLOOR);
            let reached = is_near & (this.is_within_reach(kept.point[1].get()) | routed);
            let length = this.route_length(route).int();
            let next = next_leg(leg.int().wrapped(length), length).float();
            this.look_up_waypoint(kept, route, next, reached);
            this.write_fact(index, reached, [next; 3]);
            pause.as_ref().inspect(|(pause, ticks)| pause.ends.assign(reached, pause.now + *ticks));
        });
        let stands = pause.as_ref().map_or(self.code.lane(false), is_pausing);
        Target { point: kept.point.map(Cell::get), exists: has_route & !stands }
    }

    fn kept_waypoint(&mut self, route: PropId, index: FactId) -> Waypoint<'b> {
        let name = format!("patrol {:?} {:?}", self.behavior.props[route].name, self.behavior.facts[index].name);
        let route = Some(self.program.props[route]);
        let index = self.column(format!("{name}.index"), Kind::Number, route);
        self.program.state.columns[index as usize].default = (-1f32).to_bits();
        let point = ["x", "y", "z"].map(|axis| self.cell(format!("{name}.{axis}"), Kind::Number, route));
        Waypoint { index: self.state(Ty::F32, index), point }
    }

    fn look_up_waypoint(&self, kept: Waypoint<'b>, route: PropId, index: Lane<'b>, mask: Lane<'b>) {
        let point = self.waypoint(route, index.int().wrapped(self.route_length(route).int()));
        kept.point.into_iter().zip(point).for_each(|(cell, axis)| cell.assign(mask, axis));
        kept.index.assign(mask, index);
    }
}

pub fn next_leg<'b>(leg: Lane<'b>, length: Lane<'b>) -> Lane<'b> {
    (leg + 1).lt(length).select(leg + 1, 0)
}
