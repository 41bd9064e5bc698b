//! Turns each NPC's goal into the next point to walk to.
//!
//! Most NPCs are partway along a leg toward an unchanged goal, and a vector at a time just get their aim back. The
//! rest are looked at one by one.

mod crossing;
mod edits;

use npcc_core::lane::{Cells, Column};
use npcc_core::math::TICKS_PER_SECOND;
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
use super::{Change, Navigation, NavigationContext, ground_distance, is_mode, with_mode};
use crate::movement::goal_lag;
use crate::movement::motion::{has_mode, offset_to};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::entity_in;
use crate::storage::population::flags;
use crate::storage::simd::*;

/// A straight line of more cells than this is tested within the budget, like a search.
const NEAR_CELLS: f32 = 64.0;
/// While it waits for a new route, an NPC keeps to the old one if the goal has moved less than this share.
const PATIENCE: f32 = 0.5;
/// An NPC that may have lost its way checks once in this many ticks, a power of two.
const CHECK_EVERY: u32 = 8;
/// One in a crowd that could not see past its corner looks again from this near the line of the next leg, in metres, and
/// otherwise only once in so many ticks.
const IN_LINE: f32 = 0.1;
const BLIND_FOR: u32 = 64;
/// It looks round a corner from this near, in metres, beyond a step and a half.
const AT_CORNER: f32 = 0.04;
/// If it has gone past the corner, it looks from this near.
const CORNER_REACH: f32 = 0.3;
/// In a crowd it cuts a corner that costs at most this many times the way round.
const DEAREST_CUT: f32 = 1.15;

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
        navigation.free_floor.inspect(|floor| floor.advise(batch.state, lane, walkable));
        let mut pos = batch.state.point(body::POS, lane);
        if batch.state.word(body::FLAGS, lane) & (flags::HOST_MOVED | flags::FRESH) != 0 {
            pos = walkable.snap(pos).unwrap_or(pos);
        }
        let near = NEAR_CELLS * level.cell_size();
        Walker { fast_path, walkable, batch, context, requests, lane, pos, stealth, near }.steer();
    }
}

#[derive(Clone, Copy)]
struct FastPath<'a> {
    navigation: &'a Navigation,
    route: &'a RouteColumns,
    beyond: Column,
    tick: u32,
    changes: &'a [Change],
}

impl FastPath<'_> {
    /// Steers the lanes for which nothing has changed, and returns those that need a closer look.
    #[inline(always)]
    fn pass<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &mut [Cells]) -> S::mask32s {
        let (navigation, route, awake) = (self.navigation, self.route, v.awake(state));
        let flags = v.words(state, route.flags);
        let has = |bits: u32| (flags & bits).simd_ne(0);
        let mut routed = has_mode(v, scratch, Mode::Go);
        let mut in_crowd = S::mask32s::splat(v.simd, navigation.jostles);
        if navigation.horizon.is_finite() {
            let [dx, dz] = offset_to(v, state, scratch, intent::TARGET, intent::TARGET + 2);
            routed &= (dx * dx + dz * dz).sqrt().simd_le(navigation.horizon);
        }
        if navigation.drives_by_route {
            let driving = has_mode(v, scratch, Mode::DriveTo);
            routed |= driving;
            in_crowd |= driving;
        }
        let fleeing = has_mode(v, scratch, Mode::FleeRouted);
        let busy = routed | fleeing | has(ON_LINK | ANY_CROSSING);
        let stopped = awake & !busy & has(!QUEUED);
        if stopped.any_true() {
            v.set_words(state, route.flags, stopped.select(flags & QUEUED, flags));
        }

        let (aim_x, aim_z) = (v.numbers(state, route.aim), v.numbers(state, route.aim + 1));
        let (dx, dz) = (aim_x - v.numbers(state, body::POS), aim_z - v.numbers(state, body::POS + 2));
        let (vx, vz) = (v.numbers(state, body::VEL_X), v.numbers(state, body::VEL_Z));
        let to_aim = (dx * dx + dz * dz).sqrt();
        let is_at = to_aim.simd_le((vx * vx + vz * vz).sqrt() * (1.5 / TICKS_PER_SECOND) + AT_CORNER);
        let is_past = to_aim.simd_le(self.corner_reach()) & (dx * vx + dz * vz).simd_le(0.0);
        let turning = has(CORNER) & (is_at | is_past);
        let (mut doubtful, beat) = (has(DOUBTED | RELIT), v.words(state, body::ID) + self.tick);
        if let Some(side) = route.blind_side {
            // In a crowd few get to touch a corner, so each looks for a way past it from wherever it is.
            let is_blind = (dx * v.numbers(state, side) + dz * v.numbers(state, side + 1)).simd_lt(-IN_LINE);
            doubtful |= in_crowd & has(CORNER) & !(is_blind & (beat & (BLIND_FOR - 1)).simd_ne(0));
        }
        let checking = doubtful & (beat & (CHECK_EVERY - 1)).simd_eq(0);
        let mut moved = v.splat(0.0);
        for axis in 0..3 {
            moved += (v.numbers(state, route.goal + axis) - v.numbers(scratch, intent::TARGET + axis)).abs();
        }
        let has_moved = moved.simd_ne(0.0);
        let same_goal = !has_moved
            | (has(CORNER) | !has(SHORT))
                & moved.simd_le(goal_lag::in_lanes::<S>(to_aim + v.numbers(state, route.rest)));
        let upsets =
            (flags ^ v.words(scratch, intent::MODE)) & PURPOSE | flags & (ON_LINK | ANY_CROSSING | STALE | OUTDATED);
        let mut edited = S::mask32s::splat(v.simd, self.changes.iter().any(|change| !change.is_light));
        for light in self.changes.iter().filter(|change| change.is_light) {
            let radius = navigation.body.radius;
            let by_light = light.distances(v, state, body::POS, radius) + light.distances(v, state, route.goal, radius);
            edited |= has(intent::STEALTH) & by_light.simd_le(to_aim + v.numbers(state, route.rest));
        }
        let quiet = routed & same_goal & upsets.simd_eq(0) & !edited & !turning & !checking;
        let (mut aim_x, mut aim_z, follows) = (aim_x, aim_z, awake & quiet & has_moved & !has(CORNER));
        if follows.any_true() {
            aim_x = follows.select(v.numbers(scratch, intent::TARGET), aim_x);
            aim_z = follows.select(v.numbers(scratch, intent::TARGET + 2), aim_z);
            v.set_numbers(state, route.aim, aim_x);
            v.set_numbers(state, route.aim + 1, aim_z);
        }
        v.set_numbers(scratch, intent::TARGET, quiet.select(aim_x, v.numbers(scratch, intent::TARGET)));
        v.set_numbers(scratch, intent::TARGET + 2, quiet.select(aim_z, v.numbers(scratch, intent::TARGET + 2)));
        v.set_numbers(scratch, self.beyond, quiet.select(v.numbers(state, route.beyond), v.splat(0.0)));
        awake & busy & !quiet
    }

    /// Wide enough that no step can jump it.
    #[inline(always)]
    fn corner_reach(&self) -> f32 {
        CORNER_REACH.max(2.0 * self.navigation.motion.top_speed / TICKS_PER_SECOND)
    }
}

/// One NPC that needs a closer look.
struct Walker<'a, 'w> {
    fast_path: FastPath<'a>,
    walkable: &'a Walkable<'a>,
    batch: &'a mut Batch<'w>,
    context: &'a NavigationContext<'a>,
    requests: &'a mut Vec<QueuedRequest>,
    lane: usize,
    pos: Point,
    stealth: bool,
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
            return self.set(!QUEUED, false);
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

        let (route, lane, scratch) = (self.fast_path.route, self.lane, &mut *self.batch.scratch);
        let aim = route.aim(self.batch.state, lane);
        if is_mode(mode, Mode::FleeRouted) || self.batch.state.word(route.flags, lane) & ON_LINK != 0 {
            scratch.set_word(intent::MODE, lane, with_mode(mode, Mode::Go));
        }
        // An action that does not walk has no speed to finish a link at.
        if ![Mode::Go, Mode::FleeRouted, Mode::DriveTo].into_iter().any(|walks| is_mode(mode, walks)) {
            scratch.set_number(intent::SPEED, lane, self.fast_path.navigation.motion.top_speed);
        }
        scratch.set_number(intent::TARGET, lane, aim[0]);
        scratch.set_number(intent::TARGET + 2, lane, aim[2]);
        scratch.set_number(self.fast_path.beyond, lane, self.batch.state.number(route.beyond, lane));
    }

    fn go(&mut self, mode: u32, target: Point) {
        let goal = self.batch.state.point(self.fast_path.route.goal, self.lane);
        let moved = (0..3).fold(0.0, |sum, axis| sum + (goal[axis] - target[axis]).abs());
        let left = self.way_left();
        if !self.is_for(mode) || moved > PATIENCE * left + 1.0 {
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
            self.fast_path.route.aim_at(self.batch.state, self.lane, target);
        }
    }

    /// Returns the mode to use instead when there is no route to follow.
    fn flee(&mut self, mode: u32, danger: Point) -> Option<Mode> {
        let (route, lane) = (self.fast_path.route, self.lane);
        let (gap, range) = (ground_distance(self.pos, danger), self.batch.scratch.number(intent::RANGE, lane));
        if gap >= range {
            self.set(!QUEUED, false);
            return Some(Mode::Stand);
        }
        let (known, left) = (self.batch.state.point(route.goal, lane), self.way_left());
        let stops = &self.context.state.stops;
        let end = self.stop().filter(|_| !self.fast_path.changes.is_empty()).and_then(|stop| stops.onward(stop).last());
        let is_new = !self.is_for(mode);
        if is_new {
            self.set(!QUEUED, false);
            route.aim_at(self.batch.state, lane, self.pos);
        }
        if is_new
            || self.has(STALE | OUTDATED)
            || ground_distance(known, danger) > (0.25 * gap).max(0.5)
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

    /// Goes straight if that is plainly possible, and otherwise asks for a route.
    fn plan_anew(&mut self, mode: u32, target: Point, keep_route: bool) {
        let is_straight = ground_distance(self.pos, target) <= self.near && self.walkable.is_straight(self.pos, target);
        self.batch.state.set_point(self.fast_path.route.goal, self.lane, target);
        if is_straight || !keep_route || self.stop().is_none() {
            self.set(!QUEUED, false);
            self.set(mode & PURPOSE, true);
            self.fast_path.route.aim_at(self.batch.state, self.lane, target);
        } else {
            self.pass_corner(mode);
        }
        if !is_straight {
            self.ask(target);
        }
    }

    /// Asks for a route for the intent as it now is, and keeps to the old one meanwhile.
    fn ask_for(&mut self, mode: u32, target: Point) {
        let (route, lane) = (self.fast_path.route, self.lane);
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

    /// Moves on to the next stop as soon as the way there is clear.
    fn pass_corner(&mut self, mode: u32) {
        let gap = ground_distance(self.pos, self.fast_path.route.aim(self.batch.state, self.lane));
        let (body, in_crowd) =
            (self.fast_path.navigation.body, self.fast_path.navigation.jostles || is_mode(mode, Mode::DriveTo));
        if !self.has(CORNER)
            || self.has(AT_CROSSING)
            || (!in_crowd && gap > self.fast_path.corner_reach().max(3.0 * body.radius))
        {
            return;
        }
        let stops = &self.context.state.stops;
        let Some((stop, index)) = self.stop().and_then(|stop| Some((stop, stop.next?))) else { return };
        let Some(next) = stops.onward(stop).nth(1) else { return };
        let velocity =
            [self.batch.state.number(body::VEL_X, self.lane), 0.0, self.batch.state.number(body::VEL_Z, self.lane)];
        let step = (ground_distance([0.0; 3], velocity) / TICKS_PER_SECOND).max(0.02);
        let is_level = (self.pos[1] - stop.position[1]).abs() < body.height.max(1.0);
        let is_host_moved = self.batch.state.word(body::FLAGS, self.lane) & flags::HOST_MOVED != 0;
        let is_near = gap <= self.fast_path.corner_reach();
        if next.by_link {
            let reach = if in_crowd || is_host_moved { 3.0 * body.radius } else { 0.0 };
            if !is_level || gap > reach.max(step).max(ARRIVAL) {
                return;
            }
        } else {
            let may_cut = is_near || (in_crowd && !self.stealth && self.spares_areas(stop.position, next.position));
            if !may_cut && in_crowd && !self.stealth {
                return self.round_corner(stop, next.position);
            }
            if !may_cut || !self.walkable.is_clear(self.pos, next.position) {
                if !is_level || gap > 0.75 * step {
                    if may_cut && self.fast_path.navigation.mobility.agent(false).areas.is_empty() {
                        self.note_blind_side(stop.position, next.position);
                    }
                    return;
                }
                // Through a gap that it only just fits, the way on is clear from the corner itself and nowhere else.
                if !is_host_moved
                    && ground_distance(self.pos, stop.position) <= step
                    && self.walkable.is_clear(self.pos, stop.position)
                {
                    self.pos = stop.position;
                    self.batch.state.set_point(body::POS, self.lane, self.pos);
                }
            }
            if is_near {
                self.stop_skidding(velocity, next.position);
            }
        }
        self.fast_path.route.head_for(self.batch.state, self.lane, index, next);
    }

    /// What hides the next stop is at the corner, and goes on doing so until the walker is in line with the leg to it.
    fn note_blind_side(&mut self, corner: Point, next: Point) {
        let (across, length) = ([next[2] - corner[2], corner[0] - next[0]], ground_distance(corner, next).max(1.0e-6));
        let side = (self.pos[0] - corner[0]) * across[0] + (self.pos[2] - corner[2]) * across[1];
        let side = across.map(|part| part / length.copysign(side));
        self.fast_path.route.set_blind_side(self.batch.state, self.lane, side);
    }

    /// A cut past a corner must not cross much of the ground that the corner is there to avoid.
    fn spares_areas(&self, corner: Point, to: Point) -> bool {
        let (navigation, gap) = (self.fast_path.navigation, ground_distance(self.pos, corner));
        if navigation.mobility.agent(false).areas.is_empty() || gap <= 3.0 * navigation.body.radius {
            return true;
        }
        let cost = |from, to| self.walkable.line_cost(from, to);
        let by_corner = || cost(self.pos, corner).unwrap_or(gap) + cost(corner, to).unwrap_or(0.0);
        cost(self.pos, to).is_some_and(|cut| cut <= by_corner() * DEAREST_CUT)
    }

    /// Aims some way along the leg after a corner. Or else a whole crowd would press toward the point where it joins a road.
    fn round_corner(&mut self, stop: &RoutePoint, next: Point) {
        let (corner, route) = (stop.position, self.fast_path.route);
        let (ahead, length) = (ground_distance(self.pos, corner) + 1.0, ground_distance(corner, next));
        let point_at =
            |metres: f32| [0, 1, 2].map(|axis| corner[axis] + (next[axis] - corner[axis]) * (metres / length));
        let fits = |&metres: &f32| metres < length && self.spares_areas(corner, point_at(metres));
        if let Some(metres) = [ahead, 0.5 * ahead].into_iter().find(fits) {
            route.aim_past(self.batch.state, self.lane, point_at(metres), stop.rest - metres);
        }
    }

    /// Drops the sideways speed that would carry it past a doorway before it could turn in.
    fn stop_skidding(&mut self, velocity: Point, next: Point) {
        let length = ground_distance(self.pos, next).max(1.0e-6);
        let [x, z] = [0, 2].map(|axis| (next[axis] - self.pos[axis]) / length);
        let ahead = (velocity[0] * x + velocity[2] * z).max(0.0);
        let sideways = [velocity[0] - ahead * x, 0.0, velocity[2] - ahead * z];
        let seconds = ground_distance([0.0; 3], sideways) / (2.0 * self.fast_path.navigation.motion.accel).max(1.0e-6);
        let skid = [0, 2].map(|axis| sideways[axis] * (seconds + 1.0 / TICKS_PER_SECOND));
        let skidded = self.walkable.slide(self.pos, skid).map_or(self.pos, |slide| slide.position);
        if !self.walkable.is_clear(skidded, next) {
            self.batch.state.set_number(body::VEL_X, self.lane, ahead * x + 0.0);
            self.batch.state.set_number(body::VEL_Z, self.lane, ahead * z + 0.0);
        }
    }

    /// False if a doubt about the way ahead, checked when its turn comes, proves right.
    fn is_on_course(&mut self, goal: Point) -> bool {
        let id = self.batch.state.word(body::ID, self.lane);
        if self.has(ROUTED) && self.stop().is_none() {
            return false;
        }
        if !self.has(DOUBTED)
            || self.has(WANTS_ROUTE | AT_CROSSING)
            || !id.wrapping_add(self.fast_path.tick).is_multiple_of(CHECK_EVERY)
        {
            return true;
        }
        self.set(DOUBTED, false);
        match self.stop() {
            Some(stop) => self.walkable.is_clear(self.pos, stop.position),
            None => ground_distance(self.pos, goal) <= self.near && self.walkable.is_straight(self.pos, goal),
        }
    }

    fn way_left(&self) -> f32 {
        self.fast_path.route.way_left(self.batch.state, self.lane, self.pos)
    }

    fn stop(&self) -> Option<&'a RoutePoint> {
        self.fast_path.route.stop(self.batch.state, self.lane, &self.context.state.stops)
    }

    fn is_for(&self, mode: u32) -> bool {
        (self.batch.state.word(self.fast_path.route.flags, self.lane) ^ mode) & PURPOSE == 0
    }

    fn has(&self, flags: u32) -> bool {
        self.batch.state.word(self.fast_path.route.flags, self.lane) & flags != 0
    }

    fn set(&mut self, flags: u32, on: bool) {
        let word = &mut self.batch.state.words_mut(self.fast_path.route.flags)[self.lane];
        *word = if on { *word | flags } else { *word & !flags };
    }
}
