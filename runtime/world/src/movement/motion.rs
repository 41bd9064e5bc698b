//! From intent to movement: the velocity that a body wants, then acceleration, turning and the step.
//! Walls and routes are left to `navigation`, which runs before and after.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::{TICKS_PER_SECOND, sin_cos_degrees};
use npcc_core::program::intent::{self, Mode, look, status};
use npcc_core::program::{Kind, body};

use super::modes::has_mode;
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::flags;
use crate::storage::simd::*;

/// Offsets are cut to this, so that their squares stay finite.
const MAX_OFFSET: f32 = 1e18;
/// Speeds and accelerations are cut to this, so that positions stay finite.
const MAX_SPEED: f32 = 1e6;
/// A direction whose squared length is below this is no direction.
const NEGLIGIBLE: f32 = 1e-12;
/// A heading within this angle of exactly backward turns toward greater yaw, whatever the rounding.
const HALF_TURN_SLACK: f32 = 1e-6;
/// A quarry that seems to move slower than this, in metres a second, is standing still.
const STANDING: f32 = 0.05;
/// The greatest number whose root is no more than [`intent::ARRIVAL`].
const SQUARED_ARRIVAL: f32 = intent::ARRIVAL * intent::ARRIVAL;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    /// Two scratch columns: the x and z of the wanted velocity.
    pub want: Column,
    /// In a level, a scratch column that navigation fills in every lane: how much route is left
    /// beyond the intent's target, when it has put a waypoint there. Only with 0 can a walker arrive.
    pub beyond: Option<Column>,
    /// In a level, two scratch columns: the x and z of the position before the step.
    pub before: Option<Column>,
    /// For a type that avoids others.
    pub contact: Option<ContactColumns>,
    pub top_speed: f32,
    pub accel: f32,
    /// The sine and cosine of the most it turns in a tick.
    turn: [f32; 2],
    /// For a type that chases, a state column: how far it was from its quarry before the last step, or 0 if it had
    /// none.
    chase_gap: Option<Column>,
    looks: bool,
    status: Option<Column>,
}

/// The scratch columns that motion shares with avoidance.
#[derive(Clone, Copy)]
pub(crate) struct ContactColumns {
    /// Two columns: the velocity at which others push it, which moves it at once and is not its own.
    pub nudge: Column,
    /// Two columns: the direction to turn to, in place of the wanted velocity.
    pub facing: Column,
    /// How fast its quarry is moving away.
    pub receding: Column,
}

/// Motion's own scratch columns, counted from [`Motion::want`].
mod own {
    use npcc_core::lane::Column;

    pub const WANT: Column = 0;
    pub const BEYOND: Column = 2;
    pub const BEFORE: Column = 3;
    pub const NUDGE: Column = 5;
    pub const FACING: Column = 7;
    pub const RECEDING: Column = 9;
    pub const COLUMNS: Column = 10;
}

/// A batch's columns in slices of known lengths, which spares the loops their bounds checks.
struct Parts<'a> {
    body: &'a mut [Cells],
    /// The state columns from [`body::ID`] on.
    later: &'a mut [Cells],
    intent: &'a [Cells],
    own: &'a mut [Cells],
}

impl Motion {
    pub fn new(layout: &mut LayoutBuilder<'_>, avoids: bool) -> Self {
        let (movement, first) = (&layout.model.movement, layout.scratch(own::COLUMNS));
        Self {
            want: first + own::WANT,
            beyond: layout.has_level.then_some(first + own::BEYOND),
            before: layout.has_level.then_some(first + own::BEFORE),
            contact: avoids.then_some(ContactColumns {
                nudge: first + own::NUDGE,
                facing: first + own::FACING,
                receding: first + own::RECEDING,
            }),
            top_speed: movement.top_speed().min(MAX_SPEED),
            accel: movement.accel.min(MAX_SPEED),
            turn: sin_cos_degrees((movement.turn_rate / TICKS_PER_SECOND).min(180.0)),
            chase_gap: layout.program.chases.then(|| layout.state.add("chase.gap", Kind::Number, 0)),
            looks: layout.program.looks,
            status: layout.program.move_status,
        }
    }

    /// The contents of [`Motion::beyond`], or 0 on open ground.
    #[inline(always)]
    pub fn beyond<S: Simd>(&self, v: Vector<S>, scratch: &[Cells]) -> S::f32s {
        match self.beyond {
            Some(column) => v.numbers(scratch, column),
            None => v.splat(0.0),
        }
    }

    /// Writes the wanted velocity for `Go` and `Flee`, and zero for every other mode.
    pub fn want(&self, batch: &mut Batch<'_>) {
        dispatch!(batch.simd, simd => self.pass(simd, batch, #[inline(always)] |motion, v, parts| {
            motion.want_vector(v, parts)
        }));
    }

    /// Accelerates, turns and steps. It writes the move's status as on open ground.
    ///
    /// Turning and stepping are each a long chain of dependent operations. In two short loops the processor can overlap
    /// successive vectors, which it cannot in one long one.
    pub fn advance(&self, batch: &mut Batch<'_>) {
        dispatch!(batch.simd, simd => self.pass(simd, batch, #[inline(always)] |motion, v, parts| {
            motion.turn_vector(v, parts)
        }));
        dispatch!(batch.simd, simd => self.pass(simd, batch, #[inline(always)] |motion, v, parts| {
            motion.step_vector(v, parts)
        }));
    }

    /// One loop over the batch. The settings are taken by value, so that they stay in registers.
    #[inline(always)]
    fn pass<S: Simd>(self, simd: S, batch: &mut Batch<'_>, each: impl Fn(&Self, Vector<S>, &mut Parts<'_>)) {
        let ahead = batch.prefetch.for_pass();
        let (body, later) = batch.state.split_at_mut(body::ID as usize);
        let (earlier, own) = batch.scratch.split_at_mut(self.want as usize);
        let mut parts =
            Parts { body, later, intent: &earlier[..intent::COLUMNS as usize], own: &mut own[..own::COLUMNS as usize] };
        for vector in batch.awake.vectors(simd) {
            ahead.at_lane(vector.first_lane);
            each(&self, vector, &mut parts);
        }
    }

    #[inline(always)]
    fn want_vector<S: Simd>(&self, v: Vector<S>, Parts { body, later, intent, own }: &mut Parts<'_>) {
        let zero = v.splat(0.0);
        let [dx, dz] = offset_to(v, body, intent, intent::TARGET, intent::TARGET + 2);
        let distance = (dx * dx + dz * dz).sqrt();
        let speed = at_most::<S>(v.numbers(intent, intent::SPEED), v.splat(self.top_speed));
        let beyond = if self.beyond.is_some() { v.numbers(own, own::BEYOND) } else { zero };
        let (remaining, mut going) = (distance + beyond, has_mode(v, intent, Mode::Go));
        let mut receding = zero;
        if let Some(column) = self.chase_gap {
            let chasing = going & v.any_of(intent, intent::MODE, intent::TRACKS) & beyond.simd_eq(0.0);
            receding = receding_speed(v, body, &mut later[(column - body::ID) as usize..], chasing, [dx, dz, distance]);
        }
        if self.contact.is_some() {
            v.set_numbers(own, own::RECEDING, receding);
        }
        // The last term keeps a body that can stop at once from stepping over its target for ever.
        let braking = at_most::<S>((remaining * (2.0 * self.accel)).sqrt(), remaining * TICKS_PER_SECOND);
        let approach = at_most::<S>(speed, receding + braking);
        let (apart, scale) = (distance.simd_gt(0.0), approach / distance);
        going &= (remaining.simd_gt(intent::ARRIVAL) | receding.simd_gt(0.0)) & apart;
        let mut want = [going.select(dx * scale, zero), going.select(dz * scale, zero)];
        let fleeing = has_mode(v, intent, Mode::Flee);
        if fleeing.any_true() {
            let (fleeing, scale) = (fleeing & distance.simd_lt(v.numbers(intent, intent::RANGE)), -speed / distance);
            let away_x = apart.select(dx * scale, v.numbers(body, body::HEADING_X) * speed);
            let away_z = apart.select(dz * scale, v.numbers(body, body::HEADING_Z) * speed);
            want = [fleeing.select(away_x, want[0]), fleeing.select(away_z, want[1])];
        }
        v.set_numbers(own, own::WANT, want[0]);
        v.set_numbers(own, own::WANT + 1, want[1]);
    }

    #[inline(always)]
    fn turn_vector<S: Simd>(&self, v: Vector<S>, Parts { body, intent, own, .. }: &mut Parts<'_>) {
        let toward = if self.contact.is_some() { own::FACING } else { own::WANT };
        let (mut dx, mut dz) = (v.numbers(own, toward), v.numbers(own, toward + 1));
        let facing = has_mode(v, intent, Mode::Face);
        if facing.any_true() {
            let [face_x, face_z] = offset_to(v, body, intent, intent::TARGET, intent::TARGET + 2);
            (dx, dz) = (facing.select(face_x, dx), facing.select(face_z, dz));
        }
        if self.looks {
            let asked = v.words(intent, intent::LOOK);
            let unturned = !facing & (dx * dx + dz * dz).simd_lt(NEGLIGIBLE);
            let looking = asked.simd_eq(look::AIM) | asked.simd_eq(look::UPPER) & unturned;
            let [look_x, look_z] = offset_to(v, body, intent, intent::LOOK_X, intent::LOOK_Z);
            (dx, dz) = (looking.select(look_x, dx), looking.select(look_z, dz));
        }
        let squared = dx * dx + dz * dz;
        let (turning, length) = (v.awake(body) & squared.simd_ge(NEGLIGIBLE), squared.sqrt());

        let (x, z) = (v.numbers(body, body::HEADING_X), v.numbers(body, body::HEADING_Z));
        let [sin, cos] = self.turn;
        let (dot, cross) = (dx * x + dz * z, dx * z - dz * x);
        // The first test is sin(step - angle) >= 0, which unlike a cosine is precise for small steps.
        let reached = (dot * sin).simd_ge(cross.abs() * cos) & dot.simd_ge(length * (cos - 1e-3));
        let increasing = cross.simd_ge(at_most::<S>(dot, v.splat(0.0)) * HALF_TURN_SLACK);
        let sin = increasing.select(v.splat(sin), v.splat(-sin));
        let (turned_x, turned_z) = (x * cos + z * sin, z * cos - x * sin);
        // One step of Newton's method holds the length at 1 through any number of turns.
        let correction = v.splat(1.5) - (x * x + z * z) * 0.5;
        let scale = reached.select(v.splat(1.0) / length, correction);
        v.set_numbers(body, body::HEADING_X, turning.select(reached.select(dx, turned_x) * scale, x));
        v.set_numbers(body, body::HEADING_Z, turning.select(reached.select(dz, turned_z) * scale, z));
    }

    #[inline(always)]
    fn step_vector<S: Simd>(&self, v: Vector<S>, Parts { body, later, intent, own }: &mut Parts<'_>) {
        let (want_x, want_z) = (v.numbers(own, own::WANT), v.numbers(own, own::WANT + 1));
        let (old_x, old_z) = (v.numbers(body, body::VEL_X), v.numbers(body, body::VEL_Z));
        let (gap_x, gap_z) = (want_x - old_x, want_z - old_z);
        let (gap, most) = ((gap_x * gap_x + gap_z * gap_z).sqrt(), v.splat(self.accel / TICKS_PER_SECOND));
        let (reached, share) = (gap.simd_le(most), most / gap);
        // Adding zero turns -0 into 0.
        let mut vel_x = reached.select(want_x + 0.0, old_x + gap_x * share);
        let mut vel_z = reached.select(want_z + 0.0, old_z + gap_z * share);

        let (x, z) = (v.numbers(body, body::POS), v.numbers(body, body::POS + 2));
        if self.before.is_some() {
            v.set_numbers(own, own::BEFORE, x);
            v.set_numbers(own, own::BEFORE + 1, z);
        }
        let (mut to_x, mut to_z) = (x + vel_x * (1.0 / TICKS_PER_SECOND), z + vel_z * (1.0 / TICKS_PER_SECOND));
        if self.contact.is_some() {
            to_x += v.numbers(own, own::NUDGE) * (1.0 / TICKS_PER_SECOND);
            to_z += v.numbers(own, own::NUDGE + 1) * (1.0 / TICKS_PER_SECOND);
        }
        let (words, awake) = (v.words(body, body::FLAGS), v.awake(body));
        if !words.simd_eq(flags::LIVE | flags::AWAKE).all_true() {
            (vel_x, vel_z) = (awake.select(vel_x, old_x), awake.select(vel_z, old_z));
            let moving = awake & (words & flags::HOST_MOVED).simd_eq(0);
            (to_x, to_z) = (moving.select(to_x, x), moving.select(to_z, z));
            v.change_words(body, body::FLAGS, awake, words & !flags::FRESH);
        }
        v.set_numbers(body, body::VEL_X, vel_x);
        v.set_numbers(body, body::VEL_Z, vel_z);
        v.set_numbers(body, body::POS, to_x);
        v.set_numbers(body, body::POS + 2, to_z);

        if let Some(status) = self.status {
            let (dx, dz) = (v.numbers(intent, intent::TARGET) - to_x, v.numbers(intent, intent::TARGET + 2) - to_z);
            let aiming = has_mode(v, intent, Mode::Go) | has_mode(v, intent, Mode::DriveTo);
            let arrived = aiming & (dx * dx + dz * dz).simd_le(SQUARED_ARRIVAL);
            let now = arrived.select(v.splat_word(status::ARRIVED), v.splat_word(0)) | status::SAME_FLOOR;
            v.change_words(later, status - body::ID, awake, now);
        }
    }
}

/// How fast each chaser's quarry is moving away, which it need not brake for. That is judged by how the gap has
/// changed, since a host may move a player without giving its velocity. `last_gap` starts at the column `chase_gap`.
#[inline(always)]
fn receding_speed<S: Simd>(
    v: Vector<S>,
    body: &[Cells],
    last_gap: &mut [Cells],
    chasing: S::mask32s,
    [dx, dz, gap]: [S::f32s; 3],
) -> S::f32s {
    let (zero, last) = (v.splat(0.0), v.numbers(last_gap, 0));
    v.change_words(last_gap, 0, v.awake(body), chasing.select(gap, zero).bitcast());
    let chasing = chasing & last.simd_gt(0.0);
    if !chasing.any_true() {
        return zero;
    }
    let closing = (v.numbers(body, body::VEL_X) * dx + v.numbers(body, body::VEL_Z) * dz) / gap;
    let speed = (gap - last) * TICKS_PER_SECOND + closing;
    (chasing & speed.simd_gt(STANDING) & speed.simd_lt(MAX_SPEED)).select(speed, zero)
}

/// From the body to the ground position in two scratch columns.
#[inline(always)]
pub(super) fn offset_to<S: Simd>(
    v: Vector<S>,
    state: &[Cells],
    scratch: &[Cells],
    x: Column,
    z: Column,
) -> [S::f32s; 2] {
    let dx = v.numbers(scratch, x) - v.numbers(state, body::POS);
    let dz = v.numbers(scratch, z) - v.numbers(state, body::POS + 2);
    let (least, most) = (v.splat(-MAX_OFFSET), v.splat(MAX_OFFSET));
    [at_most::<S>(at_least::<S>(dx, least), most), at_most::<S>(at_least::<S>(dz, least), most)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walker_that_stops_for_its_target_has_arrived() {
        assert!(SQUARED_ARRIVAL.sqrt() <= intent::ARRIVAL && SQUARED_ARRIVAL.next_up().sqrt() > intent::ARRIVAL);
    }
}
