//! Takes one NPC over a link with a kind, or through a shut door.
//!
//! A crossing begins when the route reaches its near end. The body then waits for the orders of the crossing's task,
//! and the route for the task to end. Once the body has set out it is carried to the far end, whatever else happens:
//! over a link through the air, and through a door on foot.

use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_core::program::crossing::{order, progress};
use npcc_core::program::intent::{self, Mode};
use npcc_nav::{Level, Passage};

use super::corners::{BESIDE_RADII, corner_reach};
use super::{Walker, manhattan_distance};
use crate::movement::goal_lag;
use crate::movement::modes::{is_mode, with_mode};
use crate::movement::navigation::columns::{AT_CROSSING, CARRIED, ON_LINK, OUTDATED, STALE};
use crate::movement::navigation::crossings::{Crossings, kind_of};
use crate::movement::navigation::waypoints::LEAST_BEYOND;
use crate::storage::columns::Lanes;
use crate::storage::effects::Effect;

/// A body is through a door from this far short of the far end, in metres, which is still clear of the door.
const THROUGH: f32 = 0.025;

impl<'a> Walker<'a, '_> {
    /// The route has reached a crossing. Returns whether that has steered the body.
    pub(super) fn begin_crossing(&mut self, mode: u32) -> bool {
        let (navigation, route, lane) = (self.navigation, self.route, self.lane);
        let (Some((crossings, level)), Some(stop)) = (self.crossings(), self.stop()) else {
            self.give_up();
            return true;
        };
        if is_open(level, stop.passage) == Some(true) {
            route.set_out(self.batch.state, lane, stop, 0);
            return false;
        }
        let permits = navigation.mobility.permits(self.batch.state, lane);
        let kind = kind_of(level, stop.passage).and_then(|kind| navigation.mobility.crossing(kind));
        let kind = kind.filter(|&kind| permits.kinds >> kind & 1 != 0 && !permits.barred.contains(&stop.passage));
        let [x, _, z] = route.aim(self.batch.state, lane);
        let from = [x, self.pos[1], z];
        // It may have walked on while its route was being found.
        let is_there =
            ground_distance(self.pos, from) <= BESIDE_RADII * navigation.body.radius + corner_reach(navigation);
        let Some(kind) = kind.filter(|_| is_there) else {
            self.give_up();
            return true;
        };

        let door = stop.passage.door().and_then(|door| self.context.roster.door(door));
        crossings.begin(self.batch.state, lane, (kind, stop.passage), [from, stop.position], door);
        self.obey(crossings, level, kind);
        self.steer_crossing(crossings, mode)
    }

    /// One tick of an NPC that is at a crossing or on one. Returns false to leave it to its route.
    pub(super) fn follow_crossing(&mut self, mode: u32, target: Point) -> bool {
        let Some((crossings, level)) = self.crossings() else {
            // Its type has lost its crossings in a reload.
            if self.has(ON_LINK) {
                return false;
            }
            self.give_up();
            return true;
        };
        let (goal, left) = (self.batch.state.point(self.route.goal, self.lane), self.way_left());
        if self.is_upset(goal, left) {
            self.set(STALE, true);
        }
        if self.has(CARRIED) && !self.has(ON_LINK) {
            self.note_passing(crossings);
        }
        let is_moving = self.is_moving(mode, target);
        if let Some(kind) = crossings.begun(self.batch.state, self.lane) {
            let permits = self.navigation.mobility.permits(self.batch.state, self.lane);
            if is_moving && permits.kinds >> kind & 1 != 0 && self.is_on_crossing(crossings) {
                self.obey(crossings, level, kind);
            } else {
                self.end_crossing(crossings, false);
            }
        }
        if crossings.waiting_at(self.batch.state, self.lane).is_some() {
            let has_moved = manhattan_distance(goal, target) > goal_lag::of(left);
            if has_moved || !self.is_for(mode) || self.has(STALE) {
                self.ask_for(mode, target);
            }
        }
        if self.steer_crossing(crossings, mode) {
            return true;
        }
        let has_stopped = !is_moving && !self.has(ON_LINK);
        if has_stopped {
            self.give_up();
        }
        has_stopped
    }

    /// Does what the task of the crossing has ordered, or what one without a task does.
    fn obey(&mut self, crossings: &Crossings, level: &Level, kind: usize) {
        let (columns, lane, is_carried) = (crossings.columns, self.lane, self.has(CARRIED));
        let state = &mut *self.batch.state;
        if state.word(columns.progress, lane) == progress::UNDER_WAY && !is_carried {
            state.set_word(columns.progress, lane, progress::FAR_END);
        }
        let reached = state.word(columns.progress, lane);
        let is_shut = is_open(level, crossings.passage(state, lane)) == Some(false);
        let ordered = match crossings.has_task[kind] {
            true => state.word(columns.order, lane),
            false if reached == progress::FAR_END => order::SUCCEEDED,
            false => {
                state.set_number(columns.speed, lane, self.batch.scratch.number(intent::SPEED, lane));
                if is_shut {
                    let door = state.word(columns.door, lane);
                    self.batch.effects.push(lane, Effect::SwitchDoor { door, open: true });
                }
                order::CROSS
            }
        };
        match (ordered, self.stop()) {
            (order::CROSS, Some(stop)) if reached == progress::NEAR_END && !is_shut => {
                let way = if stop.passage.link().is_some() { CARRIED | ON_LINK } else { CARRIED };
                self.route.set_out(self.batch.state, lane, stop, way);
                self.batch.state.set_word(columns.progress, lane, progress::UNDER_WAY);
            }
            (order::SUCCEEDED, _) => self.end_crossing(crossings, true),
            (order::FAILED, _) => {
                crossings.bar(self.batch.state, lane, self.batch.tick as u32);
                self.end_crossing(crossings, false);
            }
            _ => {}
        }
    }

    fn end_crossing(&mut self, crossings: &Crossings, has_succeeded: bool) {
        crossings.end(self.batch.state, self.lane);
        if self.batch.state.word(crossings.columns.progress, self.lane) == progress::NEAR_END {
            // The task may have opened the door, or had the host carry it over.
            self.drop_route();
        } else if !has_succeeded {
            self.set(OUTDATED, true);
        }
    }

    /// Whether its route is still the one that the crossing began on.
    fn is_on_crossing(&self, crossings: &Crossings) -> bool {
        match crossings.waiting_at(self.batch.state, self.lane) {
            Some((passage, _)) => self.has(AT_CROSSING) && self.stop().is_some_and(|stop| stop.passage == passage),
            None => true,
        }
    }

    /// Moves on to the next stop once the body is through its door.
    fn note_passing(&mut self, crossings: &Crossings) {
        let (from, to) = crossings.ends(self.batch.state, self.lane);
        let beyond = (self.pos[0] - to[0]) * (to[0] - from[0]) + (self.pos[2] - to[2]) * (to[2] - from[2]);
        let next = self.stop().and_then(|stop| self.context.state.stops.after(stop));
        match next {
            Some((index, next)) if beyond >= -THROUGH * ground_distance(from, to) => {
                self.route.head_for(self.batch.state, self.lane, index, next);
            }
            Some(_) if self.way_through(crossings).is_some() => {}
            _ => {
                crossings.end(self.batch.state, self.lane);
                self.drop_route();
            }
        }
    }

    /// Where to walk to get through an open door. One that has been jostled aside goes by the near end.
    fn way_through(&self, crossings: &Crossings) -> Option<Point> {
        let (from, to) = crossings.ends(self.batch.state, self.lane);
        let by_near_end = Some(from).filter(|&from| ground_distance(self.pos, from) > THROUGH);
        [to].into_iter().chain(by_near_end).find(|&end| self.walkable.is_clear(self.pos, end))
    }

    /// Writes the intent for motion if a crossing controls the body, and says whether one does.
    fn steer_crossing(&mut self, crossings: &Crossings, mode: u32) -> bool {
        let (state, lane) = (&*self.batch.state, self.lane);
        let (from, to) = crossings.ends(state, lane);
        let has_begun = crossings.begun(state, lane).is_some();
        let (instead, aim) = if self.has(CARRIED) {
            let aim = if self.has(ON_LINK) { to } else { self.way_through(crossings).unwrap_or(to) };
            let speed = Some(state.number(crossings.columns.speed, lane)).filter(|&speed| has_begun || speed > 0.0);
            self.batch.scratch.set_number(intent::SPEED, lane, speed.unwrap_or(f32::MAX));
            (Mode::Go, aim)
        } else if !has_begun || self.has(ON_LINK) {
            return false;
        } else if crossings.waiting_at(state, lane).is_some() {
            (Mode::Face, [0, 1, 2].map(|axis| self.pos[axis] + (to[axis] - from[axis])))
        } else {
            (Mode::Stand, to)
        };
        let beyond = self.batch.state.number(self.route.beyond, lane).max(LEAST_BEYOND);
        self.batch.scratch.set_word(intent::MODE, lane, with_mode(mode, instead));
        self.batch.scratch.set_point(intent::TARGET, lane, aim);
        self.batch.scratch.set_number(self.beyond, lane, beyond);
        true
    }

    /// Whether its action is one that follows a route over crossings.
    fn is_moving(&self, mode: u32, target: Point) -> bool {
        let is_in_danger = || ground_distance(self.pos, target) < self.batch.scratch.number(intent::RANGE, self.lane);
        is_mode(mode, Mode::Go) && mode & intent::ON_FOOT == 0
            || is_mode(mode, Mode::DriveTo) && self.navigation.drives_by_route
            || is_mode(mode, Mode::FleeRouted) && is_in_danger()
    }

    /// Stands for a tick, and plans anew on the next.
    fn give_up(&mut self) {
        self.batch.scratch.set_word(intent::MODE, self.lane, Mode::Stand as u32);
        self.drop_route();
    }

    fn crossings(&self) -> Option<(&'a Crossings, &'a Level)> {
        self.navigation.crossings.as_ref().zip(self.context.level)
    }
}

/// Whether a door is open. None for a link.
fn is_open(level: &Level, passage: Passage) -> Option<bool> {
    Some(level.door(passage.door()?)?.open)
}
