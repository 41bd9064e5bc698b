//! From intent to movement: the velocity that a body wants, then acceleration, turning and the step.
//! Walls and routes are left to `navigation`, which runs before and after.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::{TICKS_PER_SECOND, sin_cos_degrees};
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode, look, status};

use crate::blueprint::Draft;
use crate::population::flags;
use crate::simd::*;
use crate::tick::Work;
use crate::tick::prefetch::Pass;

/// Offsets are cut to this, so that their squares stay finite.
const FARTHEST: f32 = 1e18;
/// Speeds and accelerations are cut to this, so that positions do.
const FASTEST: f32 = 1e6;
/// A direction whose squared length is below this is no direction.
const NEGLIGIBLE: f32 = 1e-12;
/// A heading within this angle of exactly backward turns toward greater yaw, whatever the rounding.
const HALF_TURN_SLACK: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    /// Two scratch columns: the x and z of the wanted velocity.
    pub want: Column,
    /// In a level, a scratch column that navigation fills in every lane: how much route is left
    /// beyond the intent's target, when it has put a waypoint there. Only with 0 can a walker arrive.
    pub beyond: Option<Column>,
    /// In a level, two scratch columns: the x and z of the position before the step.
    pub before: Option<Column>,
    pub top_speed: f32,
    pub accel: f32,
    /// The sine and cosine of the most it turns in a tick.
    turn: [f32; 2],
    looks: bool,
    status: Option<Column>,
}

impl Motion {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        let movement = &draft.model.movement;
        Self {
            want: draft.scratch(2),
            beyond: draft.has_level.then(|| draft.scratch(1)),
            before: draft.has_level.then(|| draft.scratch(2)),
            top_speed: movement.speed.min(FASTEST),
            accel: movement.accel.min(FASTEST),
            turn: sin_cos_degrees((movement.turn_rate / TICKS_PER_SECOND).min(180.0)),
            looks: draft.program.looks,
            status: draft.program.move_status,
        }
    }

    /// Writes the wanted velocity for `Go` and `Flee`, and zero for every other mode.
    pub fn want(&self, work: &mut Work<'_>) {
        dispatch!(work.common.simd, simd => {
            let (motion, state, scratch, ahead) = (*self, &*work.state, &mut *work.scratch, work.ahead.during(Pass::Want));
            for vector in vectors(simd, work.lanes) {
                ahead.fetch(vector.first_lane);
                motion.want_vector(vector, state, scratch);
            }
        });
    }

    /// Accelerates, turns and steps. It writes the move's status as on open ground.
    ///
    /// Each is a long chain of dependent operations, so short loops, whose rounds overlap, beat one fused loop.
    pub fn advance(&self, work: &mut Work<'_>) {
        dispatch!(work.common.simd, simd => {
            let (motion, state, scratch, lanes) = (*self, &mut *work.state, &mut *work.scratch, work.lanes);
            let ahead = work.ahead.during(Pass::Turn);
            for vector in vectors(simd, lanes) {
                ahead.fetch(vector.first_lane);
                motion.turn_vector(vector, state, scratch);
            }
            let ahead = work.ahead.during(Pass::Step);
            for vector in vectors(simd, lanes) {
                ahead.fetch(vector.first_lane);
                motion.step_vector(vector, state, scratch);
            }
            if let Some(column) = motion.status {
                for vector in vectors(simd, lanes) {
                    note_arrivals(vector, state, scratch, column);
                }
            }
        });
    }

    #[inline(always)]
    fn want_vector<S: Simd>(&self, v: Vector<S>, state: &[Cells], scratch: &mut [Cells]) {
        let zero = v.splat(0.0);
        let (going, fleeing) = (has_mode(v, scratch, Mode::Go), has_mode(v, scratch, Mode::Flee));
        let [dx, dz] = offset_to(v, state, scratch, intent::TARGET, intent::TARGET + 2);
        let distance = (dx * dx + dz * dz).sqrt();
        let speed = v.numbers(scratch, intent::SPEED).min(self.top_speed);
        let remaining = match self.beyond {
            Some(beyond) => distance + v.numbers(scratch, beyond),
            None => distance,
        };
        // The last term keeps a body that can stop at once from stepping over its target for ever.
        let approach = speed.min((remaining * (2.0 * self.accel)).sqrt()).min(remaining * TICKS_PER_SECOND);
        let apart = distance.simd_gt(0.0);
        let going = going & remaining.simd_gt(intent::ARRIVAL);
        let fleeing = fleeing & distance.simd_lt(v.numbers(scratch, intent::RANGE));
        let scale = going.select(approach, -speed) / distance;
        let (along, escaping) = ((going | fleeing) & apart, fleeing & !apart);
        let want_x = along.select(dx * scale, escaping.select(v.numbers(state, body::HEADING_X) * speed, zero));
        let want_z = along.select(dz * scale, escaping.select(v.numbers(state, body::HEADING_Z) * speed, zero));
        v.set_numbers(scratch, self.want, want_x);
        v.set_numbers(scratch, self.want + 1, want_z);
    }

    #[inline(always)]
    fn turn_vector<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &[Cells]) {
        let facing = has_mode(v, scratch, Mode::Face);
        let [face_x, face_z] = offset_to(v, state, scratch, intent::TARGET, intent::TARGET + 2);
        let mut dx = facing.select(face_x, v.numbers(scratch, self.want));
        let mut dz = facing.select(face_z, v.numbers(scratch, self.want + 1));
        if self.looks {
            let asked = v.words(scratch, intent::LOOK);
            let unturned = !facing & (dx * dx + dz * dz).simd_lt(NEGLIGIBLE);
            let looking = asked.simd_eq(look::AIM) | asked.simd_eq(look::UPPER) & unturned;
            let [look_x, look_z] = offset_to(v, state, scratch, intent::LOOK_X, intent::LOOK_Z);
            (dx, dz) = (looking.select(look_x, dx), looking.select(look_z, dz));
        }
        let squared = dx * dx + dz * dz;
        let turning = v.awake(state) & squared.simd_ge(NEGLIGIBLE);
        let length = squared.sqrt();

        let (x, z) = (v.numbers(state, body::HEADING_X), v.numbers(state, body::HEADING_Z));
        let [sin, cos] = self.turn;
        let (dot, cross) = (dx * x + dz * z, dx * z - dz * x);
        // The first test is sin(step - angle) >= 0, which unlike a cosine is precise for small steps.
        let reached = (dot * sin).simd_ge(cross.abs() * cos) & dot.simd_ge(length * (cos - 1e-3));
        let increasing = cross.simd_ge(dot.min(0.0) * HALF_TURN_SLACK);
        let inverse = v.splat(1.0) / length;
        let (dx, dz) = (dx * inverse, dz * inverse);
        let sin = increasing.select(v.splat(sin), v.splat(-sin));
        let (turned_x, turned_z) = (x * cos + z * sin, z * cos - x * sin);
        // One step of Newton's method holds the length at 1 through any number of turns.
        let correction = v.splat(1.5) - (turned_x * turned_x + turned_z * turned_z) * 0.5;
        v.set_numbers(state, body::HEADING_X, turning.select(reached.select(dx, turned_x * correction), x));
        v.set_numbers(state, body::HEADING_Z, turning.select(reached.select(dz, turned_z * correction), z));
    }

    #[inline(always)]
    fn step_vector<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &mut [Cells]) {
        let awake = v.awake(state);
        let (want_x, want_z) = (v.numbers(scratch, self.want), v.numbers(scratch, self.want + 1));
        let (vel_x, vel_z) = (v.numbers(state, body::VEL_X), v.numbers(state, body::VEL_Z));
        let (gap_x, gap_z) = (want_x - vel_x, want_z - vel_z);
        let (gap, most) = ((gap_x * gap_x + gap_z * gap_z).sqrt(), v.splat(self.accel / TICKS_PER_SECOND));
        let (reached, share) = (gap.simd_le(most), most / gap);
        // Adding zero turns -0 into 0.
        let vel_x = awake.select(reached.select(want_x + 0.0, vel_x + gap_x * share), vel_x);
        let vel_z = awake.select(reached.select(want_z + 0.0, vel_z + gap_z * share), vel_z);
        v.set_numbers(state, body::VEL_X, vel_x);
        v.set_numbers(state, body::VEL_Z, vel_z);

        let (x, z) = (v.numbers(state, body::POS), v.numbers(state, body::POS + 2));
        if let Some(before) = self.before {
            v.set_numbers(scratch, before, x);
            v.set_numbers(scratch, before + 1, z);
        }
        let moving = awake & !v.any_of(state, body::FLAGS, flags::HOST_MOVED);
        v.set_numbers(state, body::POS, moving.select(x + vel_x * (1.0 / TICKS_PER_SECOND), x));
        v.set_numbers(state, body::POS + 2, moving.select(z + vel_z * (1.0 / TICKS_PER_SECOND), z));

        let fresh = awake & v.any_of(state, body::FLAGS, flags::FRESH);
        if fresh.any_true() {
            let words = v.words(state, body::FLAGS);
            v.set_words(state, body::FLAGS, fresh.select(words & !flags::FRESH, words));
        }
    }
}

#[inline(always)]
fn note_arrivals<S: Simd>(v: Vector<S>, state: &mut [Cells], scratch: &[Cells], column: Column) {
    let dx = v.numbers(scratch, intent::TARGET) - v.numbers(state, body::POS);
    let dz = v.numbers(scratch, intent::TARGET + 2) - v.numbers(state, body::POS + 2);
    let arrived = has_mode(v, scratch, Mode::Go) & (dx * dx + dz * dz).sqrt().simd_le(intent::ARRIVAL);
    let now = arrived.select(v.splat_word(status::ARRIVED), v.splat_word(0)) | status::SAME_FLOOR;
    v.change_words(state, column, v.awake(state), now);
}

#[inline(always)]
pub(crate) fn has_mode<S: Simd>(v: Vector<S>, scratch: &[Cells], mode: Mode) -> mask32x8<S> {
    (v.words(scratch, intent::MODE) & intent::MODE_BITS).simd_eq(mode as u32)
}

/// From the body to the ground position in two scratch columns.
#[inline(always)]
pub(crate) fn offset_to<S: Simd>(
    v: Vector<S>,
    state: &[Cells],
    scratch: &[Cells],
    x: Column,
    z: Column,
) -> [f32x8<S>; 2] {
    let dx = v.numbers(scratch, x) - v.numbers(state, body::POS);
    let dz = v.numbers(scratch, z) - v.numbers(state, body::POS + 2);
    [dx.max(-FARTHEST).min(FARTHEST), dz.max(-FARTHEST).min(FARTHEST)]
}
