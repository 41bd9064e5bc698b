//! Getting one NPC round the corners of its route.

use npcc_core::math::{TICKS_PER_SECOND, ground_distance};
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{ARRIVAL, Mode};

use super::Walker;
use crate::movement::modes::is_mode;
use crate::movement::navigation::columns::{AT_CROSSING, CORNER};
use crate::movement::navigation::waypoints::RoutePoint;
use crate::movement::navigation::{LEAST_DIVISOR, Navigation};
use crate::storage::columns::Lanes;
use crate::storage::population::flags;

/// A slow NPC is at a corner from this near, in metres.
const MIN_CORNER_REACH: f32 = 0.3;
/// A body is beside a point from this many of its radii away.
pub(super) const BESIDE_RADII: f32 = 3.0;
/// Even a body that is standing counts as taking steps of this many metres.
const MIN_STEP: f32 = 0.02;
/// Within this share of a step from a corner, it turns even if the way on is not clear.
const MUST_TURN: f32 = 0.75;
/// In a crowd it cuts a corner that costs at most this many times the way round.
const DEAREST_CUT: f32 = 1.15;

/// From how many metres away an NPC is at a corner, which is wide enough that no step can jump it.
#[inline(always)]
pub(super) fn corner_reach(navigation: &Navigation) -> f32 {
    MIN_CORNER_REACH.max(2.0 * navigation.motion.top_speed / TICKS_PER_SECOND)
}

/// How an NPC is coming up to a corner.
struct Approach {
    /// Metres to its aim, and in one tick's step.
    gap: f32,
    step: f32,
    velocity: Point,
    /// It is on the corner's floor.
    is_level: bool,
    in_crowd: bool,
    is_host_moved: bool,
}

impl Walker<'_, '_> {
    /// Moves on to the next stop as soon as the way there is clear.
    pub(super) fn pass_corner(&mut self, mode: u32) {
        let (state, lane, body) = (&*self.batch.state, self.lane, self.navigation.body);
        let gap = ground_distance(self.pos, self.route.aim(state, lane));
        let in_crowd = self.navigation.jostles || is_mode(mode, Mode::DriveTo);
        let is_far = gap > corner_reach(self.navigation).max(BESIDE_RADII * body.radius);
        if !self.has(CORNER) || self.has(AT_CROSSING) || (!in_crowd && is_far) {
            return;
        }
        let Some(stop) = self.stop() else { return };
        let Some((index, next)) = self.context.state.stops.after(stop) else { return };
        let velocity = [state.number(body::VEL_X, lane), 0.0, state.number(body::VEL_Z, lane)];
        let approach = Approach {
            gap,
            step: (ground_distance([0.0; 3], velocity) / TICKS_PER_SECOND).max(MIN_STEP),
            velocity,
            is_level: (self.pos[1] - stop.position[1]).abs() < body.height.max(1.0),
            in_crowd,
            is_host_moved: state.word(body::FLAGS, lane) & flags::HOST_MOVED != 0,
        };
        let moves_on =
            if next.by_link { self.is_at_link(&approach) } else { self.try_turning(&approach, stop, next.position) };
        if moves_on {
            self.route.head_for(self.batch.state, lane, index, next);
        }
    }

    /// A link is taken only from its very end, unless others or the host may keep the body from getting there.
    fn is_at_link(&self, approach: &Approach) -> bool {
        let is_loose = approach.in_crowd || approach.is_host_moved;
        let reach = if is_loose { BESIDE_RADII * self.navigation.body.radius } else { 0.0 };
        approach.is_level && approach.gap <= reach.max(approach.step).max(ARRIVAL)
    }

    /// Says whether to leave the corner at `stop` for `next` now, and readies the body if so.
    fn try_turning(&mut self, approach: &Approach, stop: &RoutePoint, next: Point) -> bool {
        let (corner, is_near) = (stop.position, approach.gap <= corner_reach(self.navigation));
        let cuts_early = approach.in_crowd && !self.stealth;
        let may_cut = is_near || (cuts_early && self.spares_areas(corner, next));
        if !may_cut && cuts_early {
            self.round_corner(stop, next);
            return false;
        }
        if !may_cut || !self.walkable.is_clear(self.pos, next) {
            if !approach.is_level || approach.gap > MUST_TURN * approach.step {
                if may_cut && self.navigation.mobility.agent(false).areas.is_empty() {
                    self.note_blind_side(corner, next);
                }
                return false;
            }
            // Through a gap that it only just fits, the way on is clear from the corner itself and nowhere else.
            if !approach.is_host_moved
                && ground_distance(self.pos, corner) <= approach.step
                && self.walkable.is_clear(self.pos, corner)
            {
                self.pos = corner;
                self.batch.state.set_point(body::POS, self.lane, corner);
            }
        }
        if is_near {
            self.stop_skidding(approach.velocity, next);
        }
        true
    }

    /// Notes which side of the next leg the walker is on. The wall at the corner hides the next stop until it is in
    /// line with that leg, so the fast path spares it most tests until then.
    fn note_blind_side(&mut self, corner: Point, next: Point) {
        let (across, length) =
            ([next[2] - corner[2], corner[0] - next[0]], ground_distance(corner, next).max(LEAST_DIVISOR));
        let side = (self.pos[0] - corner[0]) * across[0] + (self.pos[2] - corner[2]) * across[1];
        let side = across.map(|part| part / length.copysign(side));
        self.route.set_blind_side(self.batch.state, self.lane, side);
    }

    /// A cut past a corner must not cross much of the ground that the corner is there to avoid.
    fn spares_areas(&self, corner: Point, to: Point) -> bool {
        let (navigation, gap) = (self.navigation, ground_distance(self.pos, corner));
        if navigation.mobility.agent(false).areas.is_empty() || gap <= BESIDE_RADII * navigation.body.radius {
            return true;
        }
        let cost = |from, to| self.walkable.line_cost(from, to);
        let by_corner = || cost(self.pos, corner).unwrap_or(gap) + cost(corner, to).unwrap_or(0.0);
        cost(self.pos, to).is_some_and(|cut| cut <= by_corner() * DEAREST_CUT)
    }

    /// Aims some way along the leg after a corner, so that a whole crowd does not press toward the point where it joins
    /// a road.
    fn round_corner(&mut self, stop: &RoutePoint, next: Point) {
        let (corner, route) = (stop.position, self.route);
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
        let length = ground_distance(self.pos, next).max(LEAST_DIVISOR);
        let [x, z] = [0, 2].map(|axis| (next[axis] - self.pos[axis]) / length);
        let ahead = (velocity[0] * x + velocity[2] * z).max(0.0);
        let sideways = [velocity[0] - ahead * x, 0.0, velocity[2] - ahead * z];
        let seconds = ground_distance([0.0; 3], sideways) / (2.0 * self.navigation.motion.accel).max(LEAST_DIVISOR);
        let skid = [0, 2].map(|axis| sideways[axis] * (seconds + 1.0 / TICKS_PER_SECOND));
        let skidded = self.walkable.slide(self.pos, skid).map_or(self.pos, |slide| slide.position);
        if !self.walkable.is_clear(skidded, next) {
            self.batch.state.set_number(body::VEL_X, self.lane, ahead * x + 0.0);
            self.batch.state.set_number(body::VEL_Z, self.lane, ahead * z + 0.0);
        }
    }
}
