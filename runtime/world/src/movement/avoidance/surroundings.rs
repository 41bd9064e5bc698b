//! What all of a body's neighbours add up to, and the velocity that they leave it.

use npcc_core::program::intent::ARRIVAL;

use super::Avoidance;
use super::bodies::{BY_TOUCH, FIXED, LEFTWARD, PARKED, WALKING};
use super::pairs::{NEARLY_THERE, Pairs};
use super::stuck::{RESIGNED, SEEKING, SQUEEZE_START, UNDECIDED, WEDGED};
use super::walkers::Walkers;
use crate::movement::flat::{Flat, TINY};
use crate::movement::neighbours::{Found, MAX_NEIGHBOURS};
use crate::storage::batch::Batch;
use crate::storage::simd::*;

/// The room in metres that `movement.avoid` tries to leave in passing.
const BERTH: f32 = 0.3;
/// Within this many metres of their goal, those who are held up spread round it rather than queue.
pub(super) const GATHERING: f32 = 10.0;
/// The distance that one who gives way keeps, as a share of that at which two touch.
const GIVING_WAY: f32 = 1.05;
/// The same for one who has right of way.
const HAVING_WAY: f32 = 0.86;
/// The same for one who shoulders past those nearer to its own goal. Any less would squash a large crowd.
const SHOULDERING: f32 = 0.96;
/// Metres a second at which each metre of a gap may be closed.
const CLOSING_RATE: f32 = 8.0;
/// The share of its acceleration that a walker counts on for braking.
const BRAKING: f32 = 0.5;
/// The share of a neighbour's speed that a walker allows for, when that is moving away and when it is coming nearer.
const TRUST_RECEDING: f32 = 0.8;
const TRUST_APPROACHING: f32 = 0.5;
/// Metres a second of push for each metre of overlap. Six neighbours together must not overshoot in a tick.
const STIFFNESS: f32 = 16.0;
/// Metres a second at which one who stands steps out of a walker's line.
const SIDESTEP: f32 = 1.0;
/// The tangent of the most that a walker veers.
const MAX_VEER: f32 = 1.5;
/// Within this sine of dead ahead, everyone passes on the same hand.
const HANDEDNESS: f32 = 0.15;
/// The gap at which two count as touching, in metres beyond the distance that is kept in giving way.
const TOUCH: f32 = 0.08;
/// The gap at which one is in the other's way.
const CLOSE: f32 = 0.2;
/// The gap at which one who is parked behind another sets off again.
const PARTED: f32 = 0.35;
/// The cosine of the widest angle from its way at which a neighbour blocks a walker.
const BLOCKING: f32 = 0.45;
/// The same for one of its fellows, whom it goes round only if nearly dead ahead, since most gaps between them lead
/// nowhere.
const FELLOW_BLOCKING: f32 = 0.7;
/// A body is at the rim of a crowd when the unit vectors to its fellows, within `RIM_REACH` times the distance of
/// touching, add up to a length of `RIM`. Any less would count those inside a stream, who would then circle on to the
/// far side.
const RIM_REACH: f32 = 2.5;
const RIM: f32 = 1.8;
/// The rim is a *slope*, along which the goal gets nearer, if the cosine between that sum and the body's way is in this
/// range.
const MIN_SLOPE_COSINE: f32 = -0.3;
const MAX_SLOPE_COSINE: f32 = 0.9;
/// The tangent of the angle by which it steers out from a slope, to clear those ahead.
const CLEARING: f32 = 0.3;
/// A walker ahead holds it up when going at less than this share of its own speed.
const DAWDLING: f32 = 0.4;
/// How much each metre a second that it is already going to one side counts in choosing a side.
const MOMENTUM: f32 = 2.0;
/// Slower than this, in metres a second, is standing.
const STANDING: f32 = 0.3;

/// The fastest that a walker may move toward a neighbour.
#[derive(Clone, Copy)]
struct Limit<S: Simd> {
    toward: Flat<S>,
    speed: S::f32s,
}

pub(super) struct Surroundings<S: Simd> {
    limits: [Limit<S>; MAX_NEIGHBOURS],
    /// How many of the limits are in use.
    ranks: usize,
    /// The tangent of a turn toward greater yaw.
    veer: S::f32s,
    /// The way along the edge of whatever blocks it and will not move, where there is any.
    edge: Flat<S>,
    has_edge: S::mask32s,
    /// How far those blockers lie to the side of greater yaw, in sum.
    lean: S::f32s,
    pub push: Flat<S>,
    pub touches_target: S::mask32s,
    touches_any: S::mask32s,
    /// It touches its target, which is standing.
    rests_on_target: S::mask32s,
    /// It touches one who holds a place nearer to its goal.
    rests_on_fellow: S::mask32s,
    /// The sum of the directions to its fellows. At the rim of a crowd, that points into it.
    inward: Flat<S>,
    is_behind_walker: S::mask32s,
    /// It is beside one who is parked at its goal.
    pub is_by_fellow: S::mask32s,
}

impl<S: Simd> Surroundings<S> {
    #[inline(always)]
    pub fn of(
        avoidance: &Avoidance,
        v: Vector<S>,
        walkers: &Walkers<S>,
        batch: &Batch<'_>,
        found: &Found<'_, S>,
    ) -> Self {
        let (zero, nowhere, never) = (v.splat(0.0), Flat::zero(v), S::mask32s::splat(v.simd, false));
        let mut around = Self {
            limits: [Limit { toward: nowhere, speed: zero }; MAX_NEIGHBOURS],
            ranks: found.ranks,
            veer: zero,
            edge: walkers.body.direction,
            has_edge: never,
            lean: zero,
            push: nowhere,
            touches_target: never,
            touches_any: never,
            rests_on_target: never,
            rests_on_fellow: never,
            inward: nowhere,
            is_behind_walker: never,
            is_by_fellow: never,
        };
        let any_walk = walkers.is_walking.any_true();
        for rank in 0..found.ranks {
            let pairs = Pairs::new(v, walkers, &found.neighbour(v, batch, rank));
            if any_walk {
                let is_near = pairs.is_present & pairs.is_fellow & pairs.distance.simd_lt(pairs.touching * RIM_REACH);
                let is_near = is_near & walkers.is_walking;
                around.inward = around.inward + pairs.toward.or(is_near, nowhere);
                around.limits[rank] = limit(avoidance, v, walkers, &pairs);
                let is_passed = pairs.is_present & !pairs.is_target & !(pairs.is_fellow & pairs.other.has(WALKING));
                if is_passed.any_true() {
                    around.veer += is_passed.select(veer(avoidance, v, walkers, &pairs), zero);
                }
            }
            if (pairs.is_present & (pairs.distance - pairs.touching * GIVING_WAY).simd_lt(PARTED)).any_true() {
                around.push = around.push + push(v, walkers, &pairs);
                around.note_contact(v, walkers, &pairs);
            }
        }
        around
    }

    #[inline(always)]
    fn note_contact(&mut self, v: Vector<S>, walkers: &Walkers<S>, pairs: &Pairs<S>) {
        let (me, other) = (&walkers.body, &pairs.other);
        let gap = pairs.is_present.select(pairs.distance - pairs.touching * GIVING_WAY, v.splat(f32::MAX));
        let (is_close, is_still) = (gap.simd_lt(CLOSE), other.vel.dot(other.vel).simd_lt(STANDING * STANDING));
        let touches_target = pairs.is_target & gap.simd_lt(me.has(PARKED).select(v.splat(CLOSE), v.splat(TOUCH)));
        self.touches_any |= is_close;
        self.touches_target |= touches_target;
        self.rests_on_target |= touches_target & is_still & walkers.receding.simd_lt(STANDING);
        // One who is much nearer by its route is on the other side of a wall.
        let is_next = pairs.is_ahead & (me.rank - other.rank).simd_lt(pairs.touching * 2.0 + 1.0);
        let is_next = is_next | walkers.remaining.simd_lt(pairs.touching);
        let touches = gap.simd_lt(me.has(PARKED).select(v.splat(PARTED), v.splat(TOUCH)));
        self.rests_on_fellow |= pairs.holds_place & is_next & touches;

        let blocks = is_close & pairs.toward.dot(me.direction).simd_gt(BLOCKING);
        self.is_behind_walker |= blocks & pairs.is_in_front;
        self.is_by_fellow |= pairs.holds_place & gap.simd_lt(PARTED);
        let is_gathering = pairs.is_fellow & walkers.on_last_leg & walkers.remaining.simd_lt(GATHERING);
        let is_held_up =
            is_gathering & pairs.is_in_front & other.vel.dot(other.direction).simd_lt(walkers.speed * DAWDLING);
        let is_seeking = (pairs.holds_place | is_held_up)
            & !pairs.has_way
            & walkers.stuck.simd_lt(SEEKING)
            & pairs.toward.dot(me.direction).simd_gt(FELLOW_BLOCKING);
        let is_wall = blocks & !pairs.is_target & (other.has(FIXED) | is_seeking);
        let edge = pairs.toward.across() * me.has(LEFTWARD).select(v.splat(-1.0), v.splat(1.0));
        self.edge = edge.or(is_wall & edge.dot(me.direction).simd_lt(self.edge.dot(me.direction)), self.edge);
        self.has_edge |= is_wall;
        self.lean += is_wall.select(pairs.toward.dot(me.direction.across()), v.splat(0.0));
    }

    #[inline(always)]
    pub fn prefers_left(&self, walkers: &Walkers<S>) -> S::mask32s {
        (self.lean - walkers.body.vel.dot(walkers.body.direction.across()) * MOMENTUM).simd_gt(-HANDEDNESS)
    }

    /// Whether it is at the rim of the crowd round its goal, where walking along the rim would bring it nearer. That is
    /// what makes a stream of arrivals settle into a disc.
    #[inline(always)]
    pub fn is_on_slope(&self, walkers: &Walkers<S>) -> S::mask32s {
        let (depth, ahead) = (self.inward.length(), self.inward.dot(walkers.body.direction));
        self.is_by_fellow
            & depth.simd_gt(RIM)
            & ahead.simd_lt(depth * MAX_SLOPE_COSINE)
            & ahead.simd_gt(depth * MIN_SLOPE_COSINE)
    }

    #[inline(always)]
    pub fn is_queued(&self) -> S::mask32s {
        self.is_behind_walker & !self.rests_on_fellow
    }

    #[inline(always)]
    pub fn lets_park(&self, walkers: &Walkers<S>) -> S::mask32s {
        let (me, was_parked) = (&walkers.body, walkers.body.has(PARKED));
        // One that has been jostled off the very spot does not push its way back.
        let is_jostled =
            was_parked & me.has(BY_TOUCH) & self.touches_any & walkers.remaining.simd_le(me.radius + ARRIVAL);
        let is_there = walkers.remaining.simd_le(ARRIVAL) & !walkers.is_walking;
        is_there
            | is_jostled
            | self.rests_on_target
            | self.rests_on_fellow
                & (!self.is_on_slope(walkers) & (was_parked | walkers.stuck.simd_ge(RESIGNED))
                    | walkers.stuck.simd_ge(WEDGED))
    }

    /// The velocity that it is left with: turned aside, and then cut to every limit.
    #[inline(always)]
    pub fn steer(&self, avoidance: &Avoidance, v: Vector<S>, walkers: &Walkers<S>) -> Flat<S> {
        // Veering may be what holds it up, as at a door with someone standing beyond.
        let patience =
            ((v.splat(SQUEEZE_START) - walkers.stuck) * (1.0 / (SQUEEZE_START - RESIGNED))).max(0.0).min(1.0);
        let veer = (self.veer * patience * avoidance.settings.avoid).max(-MAX_VEER).min(MAX_VEER);
        let direction = walkers.body.direction;
        let veered = (direction + direction.across() * veer) * (v.splat(1.0) / (veer * veer + 1.0).sqrt());
        let inward = self.inward * (v.splat(1.0) / (self.inward.length() + TINY));
        let along = inward.across() * inward.across().dot(direction).simd_gt(0.0).select(v.splat(1.0), v.splat(-1.0));
        let down_slope = (along - inward * v.splat(CLEARING)).at_most(v.splat(1.0));
        let mut want = down_slope.or(self.is_on_slope(walkers), self.edge.or(self.has_edge, veered)) * walkers.speed;
        // Meeting one limit can break another, so they are gone through twice, ending on the nearest.
        for _ in 0..2 {
            for limit in self.limits[..self.ranks].iter().rev() {
                let excess = want.dot(limit.toward) - limit.speed;
                want = (want - limit.toward * excess).or(excess.simd_gt(0.0), want);
            }
        }
        want.or(walkers.is_walking, Flat::zero(v))
    }
}

#[inline(always)]
fn limit<S: Simd>(avoidance: &Avoidance, v: Vector<S>, walkers: &Walkers<S>, pairs: &Pairs<S>) -> Limit<S> {
    let shouldering = walkers.stuck.simd_lt(UNDECIDED).select(v.splat(SHOULDERING), v.splat(GIVING_WAY));
    let having_way = (pairs.is_fellow & pairs.is_ahead & pairs.other.has(WALKING) | pairs.holds_place)
        .select(shouldering, v.splat(HAVING_WAY));
    let gap = pairs.distance - pairs.touching * pairs.has_way.select(having_way, v.splat(GIVING_WAY));
    let can_stop = (gap.abs() * (2.0 * BRAKING * avoidance.motion.accel)).sqrt();
    let away = pairs.other.vel.dot(pairs.toward);
    let trusted = (away * TRUST_RECEDING).max(away * TRUST_APPROACHING);
    let trusted = pairs.is_target.select(away.max(walkers.receding), trusted);
    // It never backs away of itself, which would turn it round. It is pushed back instead.
    let speed = (gap * CLOSING_RATE).min(can_stop) + trusted;
    let is_solid = pairs.is_present & pairs.touching.simd_gt(TOUCH);
    Limit {
        toward: pairs.toward,
        speed: is_solid.select(speed.simd_gt(0.0).select(speed, v.splat(0.0)), v.splat(f32::MAX)),
    }
}

/// The velocity at which a neighbour moves a body: apart if they overlap, and out of the line of a walker.
#[inline(always)]
fn push<S: Simd>(v: Vector<S>, walkers: &Walkers<S>, pairs: &Pairs<S>) -> Flat<S> {
    let (me, other, zero) = (&walkers.body, &pairs.other, v.splat(0.0));
    let depth = pairs.touching - pairs.distance;
    // Braking takes time, so the speed at which they still close is taken out as well.
    let closing = (me.vel - other.vel).dot(pairs.toward);
    let speed = (depth * STIFFNESS + closing.simd_gt(0.0).select(closing, zero)) * pairs.share;
    let apart = pairs.toward * (pairs.is_present & depth.simd_gt(0.0)).select(-speed, zero);

    let is_in_line = depth.simd_gt(-CLOSE) & pairs.toward.dot(other.direction).simd_lt(-BLOCKING);
    let steps_aside = pairs.is_present
        & is_in_line
        & pairs.gives_way
        & other.has(WALKING)
        & !me.has(WALKING)
        & !pairs.is_sought
        & !pairs.is_fellow;
    let across = other.direction.across();
    let aside = pairs.toward.dot(across).simd_lt(HANDEDNESS).select(pairs.share * SIDESTEP, pairs.share * -SIDESTEP);
    apart + across * steps_aside.select(aside, zero)
}

/// How much to turn toward greater yaw to pass a neighbour, from -1 to 1.
#[inline(always)]
fn veer<S: Simd>(avoidance: &Avoidance, v: Vector<S>, walkers: &Walkers<S>, pairs: &Pairs<S>) -> S::f32s {
    let (me, other, one, horizon) = (&walkers.body, &pairs.other, v.splat(1.0), avoidance.settings.horizon);
    let berth = match avoidance.layer {
        Some(_) => pairs.touching + BERTH,
        None => v.splat(avoidance.settings.neighbours.separation_radius),
    };
    let closing = me.direction * walkers.speed - other.vel;
    let closing_squared = closing.dot(closing) + TINY;
    let (closing_speed, until) = (closing_squared.sqrt(), (pairs.offset.dot(closing) / closing_squared).min(horizon));
    let miss = (pairs.offset - closing * until).length();
    let room_to_turn = walkers.remaining - pairs.distance;
    let threatens = until.simd_gt(0.0) & miss.simd_lt(berth) & room_to_turn.simd_gt(0.0);
    let urgency = (one - miss / berth) * (one - until * (0.5 / horizon)) * room_to_turn.min(1.0);

    // Those going the same way are overtaken in the open, but queued behind on the way to a door.
    let along = other.direction.dot(me.direction);
    let agrees = other.has(WALKING) & along.simd_gt(0.0) & other.rank.simd_ge(NEARLY_THERE);
    let agreement = agrees.select(along * along, v.splat(0.0));
    let conflict = one - walkers.on_last_leg.select(agreement * 0.5, agreement);
    // Turning helps only as far as the walker itself is doing the closing, and the heavier leaves it to the lighter.
    let leverage = closing.dot(me.direction) / closing_speed.max(walkers.speed * 0.5);
    let duty = other.has(FIXED).select(one, (other.mass / me.mass).min(1.0));
    let amount = urgency * conflict * leverage * duty;
    let is_beside = pairs.offset.dot(closing.across()).simd_gt(pairs.distance * closing_speed * -HANDEDNESS);
    threatens.select(is_beside.select(-amount, amount), v.splat(0.0))
}
