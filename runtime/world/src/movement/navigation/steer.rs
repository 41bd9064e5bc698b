//! Turns each NPC's goal into the next point to walk to.
//!
//! Most NPCs are partway along a leg toward an unchanged goal, and [`fast_path`] gives a vector of them their aims at
//! once.
//! Each of the rest is steered alone, as a [`Walker`].

mod corners;
mod crossing;
mod edits;
mod fast_path;

use npcc_core::lane::Column;
use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode};
use npcc_nav::{Level, Walkable};

use super::columns::{
    ANY_CROSSING, AT_CROSSING, CORNER, DOUBTED, ON_LINK, OUTDATED, PURPOSE, PURSUING, QUEUED, RELIT, ROUTED,
    RouteColumns, SHORT, STALE, WANTS_ROUTE,
};
use super::requests::QueuedRequest;
use super::waypoints::RoutePoint;
use super::{Navigation, NavigationContext};
use crate::movement::goal_lag;
use crate::movement::modes::{has_goal, is_mode, with_mode};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::entity_in;
use crate::storage::population::flags;
use crate::storage::simd::*;
use fast_path::FastPath;

/// A straight line of more cells than this is tested within the budget, like a search.
const NEAR_CELLS: f32 = 64.0;
/// While it waits for a new route, an NPC keeps to the old one if the goal has moved less than this share of the way
/// that is left, plus these metres.
const PATIENCE: f32 = 0.5;
const PATIENCE_METRES: f32 = 1.0;
/// A flight is planned again when the danger has moved by this share of its distance, and at least by these metres.
const DANGER_LAG: f32 = 0.25;
const MIN_DANGER_LAG: f32 = 0.5;
/// An NPC that may have lost its way checks once in this many ticks, a power of two.
const CHECK_EVERY: u32 = 8;

pub(super) fn along_routes(
    navigation: &Navigation,
    route: &RouteColumns,
    level: &Level,
    beyond: Column,
    batch: &mut Batch<'_>,
    context: &NavigationContext<'_>,
    requests: &mut Vec<QueuedRequest>,
) {
    let mut marked = LaneSet::default();
    let fast_path = FastPath { navigation, route, beyond, tick: batch.tick as u32, changes: &context.state.changes };
    let (state, scratch) = (&mut *batch.state, &mut *batch.scratch);
    dispatch!(batch.simd, simd => for vector in batch.awake.vectors(simd) {
        marked.mark(vector, fast_path.pass(vector, state, scratch));
    });

    let mut walkables: [Option<Walkable<'_>>; 2] = [None, None];
    for lane in marked.lanes() {
        let stealth = batch.scratch.word(intent::MODE, lane) & intent::STEALTH != 0;
        let walkable =
            walkables[usize::from(stealth)].get_or_insert_with(|| navigation.mobility.walkable(level, stealth));
        if let Some(floor) = navigation.free_floor {
            floor.advise(batch.state, lane, walkable);
        }
        let mut pos = batch.state.point(body::POS, lane);
        if batch.state.word(body::FLAGS, lane) & (flags::HOST_MOVED | flags::FRESH) != 0 {
            pos = walkable.snap(pos).unwrap_or(pos);
        }
        let near = NEAR_CELLS * level.cell_size();
        Walker { navigation, route, beyond, walkable, batch, context, requests, lane, pos, stealth, near }.steer();
    }
}

/// One NPC that needs a closer look.
struct Walker<'a, 'w> {
    navigation: &'a Navigation,
    route: &'a RouteColumns,
    /// The scratch column `Motion::beyond`.
    beyond: Column,
    walkable: &'a Walkable<'a>,
    batch: &'a mut Batch<'w>,
    context: &'a NavigationContext<'a>,
    requests: &'a mut Vec<QueuedRequest>,
    lane: usize,
    /// On the floor, even if the host has put the body elsewhere.
    pos: Point,
    stealth: bool,
    /// [`NEAR_CELLS`] in metres.
    near: f32,
}

impl<'a> Walker<'a, '_> {
    fn steer(&mut self) {
        let mode = self.batch.scratch.word(intent::MODE, self.lane);
        let target = self.batch.scratch.point(intent::TARGET, self.lane);
        if self.has(ANY_CROSSING) && self.follow_crossing(mode, target) {
            return;
        }
        if self.has(ON_LINK) && self.stop().is_some() {
            if !self.context.state.changes.is_empty() {
                self.set(DOUBTED, true);
            }
        } else if self.has(ON_LINK) {
            return self.drop_route();
        } else if is_mode(mode, Mode::FleeRouted) {
            if let Some(instead) = self.flee(mode, target) {
                return self.batch.scratch.set_word(intent::MODE, self.lane, with_mode(mode, instead));
            }
        } else {
            self.go(mode, target);
        }

        if self.has(AT_CROSSING) && self.begin_crossing(mode) {
            return;
        }

        let (route, lane, scratch) = (self.route, self.lane, &mut *self.batch.scratch);
        let aim = route.aim(self.batch.state, lane);
        if is_mode(mode, Mode::FleeRouted) || self.batch.state.word(route.flags, lane) & ON_LINK != 0 {
            scratch.set_word(intent::MODE, lane, with_mode(mode, Mode::Go));
        }
        // An action that does not walk has no speed to finish a link at.
        if !has_goal(mode) && !is_mode(mode, Mode::FleeRouted) {
            scratch.set_number(intent::SPEED, lane, self.navigation.motion.top_speed);
        }
        scratch.set_number(intent::TARGET, lane, aim[0]);
        scratch.set_number(intent::TARGET + 2, lane, aim[2]);
        scratch.set_number(self.beyond, lane, self.batch.state.number(route.beyond, lane));
    }

    fn go(&mut self, mode: u32, target: Point) {
        let goal = self.batch.state.point(self.route.goal, self.lane);
        let moved = manhattan_distance(goal, target);
        let left = self.way_left();
        if !self.is_for(mode) || moved > PATIENCE * left + PATIENCE_METRES {
            return self.plan_anew(mode, target, false);
        }
        if moved > goal_lag::of(left)
            || self.has(STALE | OUTDATED)
            || self.is_upset(goal, left)
            || !self.is_on_course(goal)
        {
            self.plan_anew(mode, target, true);
            return self.set(PURSUING, moved > 0.0);
        }
        self.pass_corner(mode);
        if !self.has(CORNER | ON_LINK | SHORT) && moved > 0.0 {
            self.route.aim_at(self.batch.state, self.lane, target);
        }
    }

    /// Returns the mode to use instead when there is no route to follow.
    fn flee(&mut self, mode: u32, danger: Point) -> Option<Mode> {
        let (route, lane) = (self.route, self.lane);
        let (gap, range) = (ground_distance(self.pos, danger), self.batch.scratch.number(intent::RANGE, lane));
        if gap >= range {
            self.drop_route();
            return Some(Mode::Stand);
        }
        let (known, left) = (self.batch.state.point(route.goal, lane), self.way_left());
        let stops = &self.context.state.stops;
        let end =
            self.stop().filter(|_| !self.context.state.changes.is_empty()).and_then(|stop| stops.onward(stop).last());
        let is_new = !self.is_for(mode);
        if is_new {
            self.drop_route();
            route.aim_at(self.batch.state, lane, self.pos);
        }
        if is_new
            || self.has(STALE | OUTDATED)
            || ground_distance(known, danger) > (DANGER_LAG * gap).max(MIN_DANGER_LAG)
            || (left <= 2.0 * ARRIVAL && !self.has(SHORT))
            || end.is_some_and(|end| self.is_upset(end.position, left))
            || (self.has(ROUTED) && !self.is_on_course(known))
        {
            self.ask_for(mode, danger);
        }
        if self.stop().is_none() {
            return Some(Mode::Flee);
        }
        self.pass_corner(mode);
        None
    }

    /// Goes straight if that is plainly possible, and otherwise asks for a route. With `keep_route`, it follows the old
    /// one while it waits.
    fn plan_anew(&mut self, mode: u32, target: Point, keep_route: bool) {
        let is_straight = self.is_straight(target);
        self.batch.state.set_point(self.route.goal, self.lane, target);
        if is_straight || !keep_route || self.stop().is_none() {
            self.drop_route();
            self.set(mode & PURPOSE, true);
            self.route.aim_at(self.batch.state, self.lane, target);
        } else {
            self.pass_corner(mode);
        }
        if !is_straight {
            self.ask(target);
        }
    }

    /// Asks for a route for the intent as it now is, and keeps to the old one meanwhile.
    fn ask_for(&mut self, mode: u32, target: Point) {
        let (route, lane) = (self.route, self.lane);
        self.set(PURPOSE, false);
        self.set(mode & PURPOSE, true);
        self.batch.state.set_point(route.goal, lane, target);
        if let Some(column) = route.range.filter(|_| is_mode(mode, Mode::FleeRouted)) {
            self.batch.state.set_number(column, lane, self.batch.scratch.number(intent::RANGE, lane));
        }
        self.ask(target);
    }

    fn ask(&mut self, goal: Point) {
        self.set(STALE | OUTDATED | RELIT, false);
        if !self.has(QUEUED) {
            self.requests.push(QueuedRequest::new(entity_in(self.batch.state, self.lane), goal));
        }
        self.set(QUEUED | WANTS_ROUTE, true);
    }

    /// False if its route has been lost, or if it is `DOUBTED`, its turn to check has come, and the way ahead is
    /// blocked.
    fn is_on_course(&mut self, goal: Point) -> bool {
        if self.has(ROUTED) && self.stop().is_none() {
            return false;
        }
        if !self.has(DOUBTED) || self.has(WANTS_ROUTE | AT_CROSSING) || !self.has_turn(CHECK_EVERY) {
            return true;
        }
        self.set(DOUBTED, false);
        match self.stop() {
            Some(stop) => self.walkable.is_clear(self.pos, stop.position),
            None => self.is_straight(goal),
        }
    }

    /// Whether a goal is near enough to test, and nothing is in the way.
    fn is_straight(&self, goal: Point) -> bool {
        ground_distance(self.pos, goal) <= self.near && self.walkable.is_straight(self.pos, goal)
    }

    /// True once in `period` ticks. NPCs take turns by id, which spreads their work out.
    fn has_turn(&self, period: u32) -> bool {
        self.batch.state.word(body::ID, self.lane).wrapping_add(self.batch.tick as u32).is_multiple_of(period)
    }

    fn way_left(&self) -> f32 {
        self.route.way_left(self.batch.state, self.lane, self.pos)
    }

    fn stop(&self) -> Option<&'a RoutePoint> {
        self.route.stop(self.batch.state, self.lane, &self.context.state.stops)
    }

    /// Whether its route was planned for an intent with this mode word.
    fn is_for(&self, mode: u32) -> bool {
        (self.batch.state.word(self.route.flags, self.lane) ^ mode) & PURPOSE == 0
    }

    fn has(&self, flags: u32) -> bool {
        self.batch.state.word(self.route.flags, self.lane) & flags != 0
    }

    /// Clears every flag but its place in the queue, which it keeps until its turn comes.
    fn drop_route(&mut self) {
        self.set(!QUEUED, false);
    }

    fn set(&mut self, flags: u32, on: bool) {
        let word = &mut self.batch.state.words_mut(self.route.flags)[self.lane];
        *word = if on { *word | flags } else { *word & !flags };
    }
}

/// How far a goal has moved, as the fast path measures it.
fn manhattan_distance(a: Point, b: Point) -> f32 {
    (0..3).fold(0.0, |sum, axis| sum + (a[axis] - b[axis]).abs())
}
