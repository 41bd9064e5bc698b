//! Walking to a goal among other walkers, in three steps.
//!
//! 1. Veer: each neighbour is predicted `horizon` seconds ahead, and a near pass turns the walker aside.
//! 2. Keep clear: whatever part of its velocity would close the gap to a neighbour too fast is taken
//!    away. The walker with less far to go has right of way, which means only that it accepts a
//!    smaller gap. The other then backs off, so two never wedge each other in a door.
//! 3. Make room: walkers bound for the same spot push each other apart gently. So they gather round it
//!    like a drop of water and come to rest, where steps 1 and 2 alone would leave a long tail.

use npcc_core::lane::Column;
use npcc_core::model;
use npcc_core::program::{Kind, body, intent};

use super::neighbours::{MAX_NEIGHBOURS, Neighbour, NeighbourIndex, Neighbourhood, SHOWN};
use super::{Flat, MAX_SETTING, TINY, approach_speed, seeking};
use crate::movement::motion::Motion;
use crate::storage::batch::Batch;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// Distances between centres, in radii: that kept by one who gives way, that accepted by one who has
/// right of way, and that at which those gathered round a goal stop pushing.
const GIVING_WAY: f32 = 2.1;
const SQUEEZING: f32 = 1.5;
const AT_EASE: f32 = 2.4;
/// A gap is closed no faster than in this many seconds.
const HEADWAY: f32 = 0.25;
/// How far a walker trusts a neighbour to keep its velocity.
const TRUST: f32 = 0.8;
/// Metres a second of push for each metre inside [`AT_EASE`].
const STIFFNESS: f32 = 4.0;
/// The tangent of the most that a walker veers.
const MAX_VEER: f32 = 1.5;
/// Within this sine of dead ahead, everyone passes on the same hand.
const HANDEDNESS: f32 = 0.15;
/// Within this many metres of its goal, a walker steps aside for those passing through.
const NEARLY_THERE: f32 = 1.0;
/// One who is gathered round a goal stands still rather than move slower than this.
const SHUFFLE: f32 = 0.1;
/// How far one that is not walking to a goal has left to go, which gives it right of way.
const NOT_WALKING: f32 = -1.0;

pub(super) struct Crowd {
    pub neighbourhood: Neighbourhood,
    motion: Motion,
    radius: f32,
    avoid: f32,
    horizon: f32,
    arrive: f32,
    /// Three state columns: the x and z that it last walked toward, and how far it had left to go.
    aim: Column,
}

/// Eight walkers, before they mind anyone.
struct Walkers<S: Simd> {
    pos: Flat<S>,
    aim: Flat<S>,
    direction: Flat<S>,
    speed: f32x8<S>,
    remaining: f32x8<S>,
    /// Those whose aim is the goal itself, not a corner on the way.
    on_last_leg: mask32x8<S>,
    id: u32x8<S>,
    /// What neighbours see of `remaining`, so that two always agree on who has right of way.
    shown_remaining: f32x8<S>,
}

/// The fastest that a walker may move toward a neighbour.
#[derive(Clone, Copy)]
struct Limit<S: Simd> {
    toward: Flat<S>,
    speed: f32x8<S>,
}

impl Crowd {
    pub fn new(layout: &mut LayoutBuilder<'_>, motion: &Motion, settings: model::Crowd) -> Self {
        let columns = [("crowd.aim.x", 0.0), ("crowd.aim.z", 0.0), ("crowd.remaining", NOT_WALKING)];
        let [aim, ..] = columns.map(|(name, default)| layout.state.add(name, Kind::Number, default.to_bits()));
        Self {
            neighbourhood: Neighbourhood::new(layout, settings.neighbours),
            motion: *motion,
            radius: layout.model.movement.radius.min(MAX_SETTING),
            avoid: settings.avoid.min(MAX_SETTING),
            horizon: settings.horizon.clamp(TINY, MAX_SETTING),
            arrive: settings.arrive,
            aim,
        }
    }

    pub fn shows(&self) -> [Column; SHOWN] {
        [body::VEL_X, body::VEL_Z, self.aim, self.aim + 1, self.aim + 2]
    }

    pub fn steer(&self, batch: &mut Batch<'_>, neighbours: &NeighbourIndex) {
        dispatch!(batch.simd, simd => for v in vectors(simd, batch.lanes) {
            self.steer_vector(v, batch, neighbours);
        });
    }

    #[inline(always)]
    fn steer_vector<S: Simd>(&self, v: Vector<S>, batch: &mut Batch<'_>, neighbours: &NeighbourIndex) {
        let walking = seeking(v, batch);
        let mut remaining = v.splat(NOT_WALKING);
        if walking.any_true() {
            let pace = v.numbers(batch.scratch, intent::SPEED).min(self.motion.top_speed);
            let walkers = self.walkers(v, batch, pace);
            let alone = walkers.direction * walkers.speed;
            let want =
                if self.avoid > 0.0 { self.among_others(v, batch, neighbours, walking, &walkers, pace) } else { alone };
            want.write(v, batch.scratch, self.motion.want, walking);
            walkers.aim.write(v, batch.state, self.aim, walking);
            remaining = walking.select(walkers.remaining, remaining);
        }
        let remaining = v.awake(batch.state).select(remaining, v.numbers(batch.state, self.aim + 2));
        v.set_numbers(batch.state, self.aim + 2, remaining);
    }

    #[inline(always)]
    fn walkers<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, pace: f32x8<S>) -> Walkers<S> {
        let (pos, to_aim) = (Flat::read(v, batch.state, body::POS, body::POS + 2), Flat::to_target(v, batch));
        let distance = to_aim.length();
        let beyond = match self.motion.beyond {
            Some(column) => v.numbers(batch.scratch, column),
            None => v.splat(0.0),
        };
        let remaining = (distance + beyond).min(f32::MAX);
        Walkers {
            pos,
            aim: pos + to_aim,
            direction: to_aim * (v.splat(1.0) / (distance + TINY)),
            speed: approach_speed(v, pace, remaining, self.arrive, &self.motion),
            remaining,
            on_last_leg: beyond.simd_eq(0.0),
            id: v.words(batch.state, body::ID),
            shown_remaining: v.numbers(batch.state, self.aim + 2),
        }
    }

    #[inline(always)]
    fn among_others<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &Batch<'_>,
        neighbours: &NeighbourIndex,
        walking: mask32x8<S>,
        walkers: &Walkers<S>,
        pace: f32x8<S>,
    ) -> Flat<S> {
        let found = self.neighbourhood.find(v, batch, neighbours, walking);
        let mut limits = [Limit { toward: Flat::zero(v), speed: v.splat(0.0) }; MAX_NEIGHBOURS];
        let (mut veer, mut push, mut gathered) = (v.splat(0.0), Flat::zero(v), mask32x8::splat(v.simd, false));
        for (rank, limit) in limits[..found.ranks].iter_mut().enumerate() {
            let other = found.neighbour(v, batch, neighbours, rank);
            let [vel_x, vel_z, aim_x, aim_z, remaining] = other.shown;
            let (vel, between_aims) = (Flat { x: vel_x, z: vel_z }, Flat { x: aim_x, z: aim_z } - walkers.aim);
            let is_walking = remaining.simd_ge(0.0);
            let same_aim = is_walking & between_aims.dot(between_aims).simd_lt(4.0 * self.radius * self.radius);
            veer = (other.present & !same_aim).select(veer + self.veer_from(v, walkers, &other), veer);

            let own = walkers.shown_remaining;
            let ahead = remaining.simd_lt(own) | remaining.simd_eq(own) & other.id.simd_lt(walkers.id);
            let passing_through =
                is_walking & !same_aim & (remaining.simd_lt(NEARLY_THERE) | own.simd_lt(NEARLY_THERE));
            let fellow = other.present & same_aim & walkers.on_last_leg;
            let gives_way = (ahead ^ passing_through) & !fellow;
            let kept = gives_way.select(v.splat(GIVING_WAY * self.radius), v.splat(SQUEEZING * self.radius));
            let toward = other.offset * (v.splat(1.0) / other.distance);
            let speed = (other.distance - kept) * (1.0 / HEADWAY) + vel.dot(toward) * TRUST;
            *limit = Limit { toward, speed: other.present.select(speed, v.splat(f32::MAX)) };

            let overlap = v.splat(AT_EASE * self.radius) - other.distance;
            let touching = fellow & overlap.simd_gt(0.0);
            push = (push - toward * (overlap * STIFFNESS)).or(touching, push);
            gathered |= touching & ahead;
        }

        let veer = (veer * self.avoid).max(-MAX_VEER).min(MAX_VEER);
        let mut want =
            (walkers.direction + walkers.direction.across() * veer) * (walkers.speed / (veer * veer + 1.0).sqrt());
        // Meeting one limit can break another, so they are gone through twice, ending on the nearest.
        for _ in 0..2 {
            for limit in limits[..found.ranks].iter().rev() {
                let excess = want.dot(limit.toward) - limit.speed;
                want = (want - limit.toward * excess).or(excess.simd_gt(0.0), want);
            }
        }
        want = want + push;
        let speed = want.length();
        let resting = gathered & speed.simd_lt(pace * SHUFFLE);
        Flat::zero(v).or(resting, (want * (pace / speed)).or(speed.simd_gt(pace), want))
    }

    /// How much to turn toward greater yaw to pass a neighbour, from -1 to 1.
    #[inline(always)]
    fn veer_from<S: Simd>(&self, v: Vector<S>, walkers: &Walkers<S>, other: &Neighbour<S>) -> f32x8<S> {
        let (one, separation) = (v.splat(1.0), self.neighbourhood.separation_radius);
        let [vel_x, vel_z, aim_x, aim_z, remaining] = other.shown;
        let closing = walkers.direction * walkers.speed - Flat { x: vel_x, z: vel_z };
        let closing_squared = closing.dot(closing) + TINY;
        let (closing_speed, until) =
            (closing_squared.sqrt(), (other.offset.dot(closing) / closing_squared).min(self.horizon));
        let miss = (other.offset - closing * until).length();
        let room_to_turn = walkers.remaining - other.distance;
        let threatens = until.simd_gt(0.0) & miss.simd_lt(separation) & room_to_turn.simd_gt(0.0);
        let urgency = (one - miss * (1.0 / separation)) * (one - until * (0.5 / self.horizon)) * room_to_turn.min(1.0);

        // Those going the same way are overtaken in the open, but queued behind on the way to a door.
        let its_way = Flat { x: aim_x, z: aim_z } - walkers.pos - other.offset;
        let along = its_way.dot(walkers.direction);
        let agrees = along.simd_gt(0.0) & remaining.simd_ge(NEARLY_THERE);
        let agreement = agrees.select(along * along / (its_way.dot(its_way) + TINY), v.splat(0.0));
        let conflict = one - walkers.on_last_leg.select(agreement * 0.5, agreement);

        // Turning helps only as far as the walker itself is doing the closing.
        let leverage = closing.dot(walkers.direction) / closing_speed.max(walkers.speed * 0.5);
        let beside = other.offset.dot(closing.across());
        let amount = urgency * conflict * leverage;
        let amount = beside.simd_gt(other.distance * closing_speed * -HANDEDNESS).select(-amount, amount);
        threatens.select(amount, v.splat(0.0))
    }
}
