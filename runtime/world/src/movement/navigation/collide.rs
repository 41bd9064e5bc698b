//! Keeps each step on the floor and out of walls, and says how the move went.

use npcc_core::lane::Column;
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};
use npcc_nav::{Level, Walkable};

use super::columns::{CORNER, DOUBTED, ON_LINK, PURPOSE, ROUTED, RouteColumns, SHORT, WALLED_OFF};
use super::free_floor::FreeFloor;
use super::{Navigation, NavigationContext, Report, distance, ground_distance, is_mode};
use crate::movement::motion::offset_to;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::population::flags;
use crate::storage::simd::*;

/// A fleeing body is cornered when walls leave it less than this share of the speed it wants.
const CORNERED_SHARE: f32 = 0.1;

pub(super) fn steps(
    navigation: &Navigation,
    level: &Level,
    before: Column,
    floor: FreeFloor,
    batch: &mut Batch<'_>,
    context: &NavigationContext<'_>,
) {
    floor.forget_changed(batch.state, batch.lanes, &context.state.changes, navigation.body.radius);
    let (state, scratch) = (&*batch.state, &*batch.scratch);
    let mut marked = LaneSet::default();
    dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
        let from = [v.numbers(scratch, before), v.numbers(scratch, before + 1)];
        let to = [v.numbers(state, body::POS), v.numbers(state, body::POS + 2)];
        let is_free = floor.holds(v, state, [from, to], v.numbers(state, body::POS + 1));
        let mut unsettled = !is_free & !v.any_of(state, body::FLAGS, flags::HOST_MOVED);
        if let Some(route) = &navigation.route {
            unsettled |= v.any_of(state, route.flags, ON_LINK);
        }
        marked.mark(v, unsettled & v.awake(state));
    });

    let mut walkable = None;
    for lane in marked.lanes() {
        let y = batch.state.number(body::POS + 1, lane);
        let from = [batch.scratch.number(before, lane), y, batch.scratch.number(before + 1, lane)];
        match navigation.route.as_ref().filter(|route| batch.state.word(route.flags, lane) & ON_LINK != 0) {
            Some(route) => cross_link(navigation, route, batch, context, lane, from),
            None => {
                let walkable = walkable.get_or_insert_with(|| navigation.mobility.walkable(level, false));
                floor.advise(batch.state, lane, walkable);
                slide(navigation, walkable, floor, batch, lane, from);
            }
        }
    }
}

fn slide(
    navigation: &Navigation,
    walkable: &Walkable<'_>,
    floor: FreeFloor,
    batch: &mut Batch<'_>,
    lane: usize,
    from: Point,
) {
    let step = [0, 2].map(|axis| batch.state.number(body::POS + axis, lane) - from[axis as usize]);
    let direct = walkable.slide(from, step);
    // It was put in the air or in a wall, or a wall was put on it.
    let slide = direct.or_else(|| walkable.slide(walkable.snap(from)?, step));
    batch.state.set_point(body::POS, lane, slide.map_or(from, |slide| slide.position));
    slide.inspect(|slide| floor.remember(batch.state, lane, slide, slide.position[1]));
    if direct.is_some_and(|slide| slide.stopped == [false; 2]) {
        return;
    }
    let along_walls = |velocity| slide.map_or([0.0; 2], |slide| along_walls(velocity, slide.walls));
    let [x, z] = along_walls([body::VEL_X, body::VEL_Z].map(|column| batch.state.number(column, lane)));
    batch.state.set_number(body::VEL_X, lane, x);
    batch.state.set_number(body::VEL_Z, lane, z);
    let want = [0, 1].map(|axis| batch.scratch.number(navigation.motion.want + axis, lane));
    let free = along_walls(want);
    if let Some(route) = &navigation.route {
        batch.state.words_mut(route.flags)[lane] |= DOUBTED;
    }
    let speed = |[x, z]: [f32; 2]| (x * x + z * z).sqrt();
    if let Some(Report { status: Some(status), mode, .. }) = navigation.report
        && is_mode(batch.scratch.word(mode, lane), Mode::Flee)
        && speed(free) < CORNERED_SHARE * speed(want)
    {
        batch.state.words_mut(status)[lane] |= status::CORNERED;
    }
}

/// What is left of a velocity against up to two walls, each given by its normal.
pub(super) fn along_walls(velocity: [f32; 2], [first, second]: [[f32; 2]; 2]) -> [f32; 2] {
    let into = |[x, z]: [f32; 2], wall: [f32; 2]| (x * wall[0] + z * wall[1]).min(0.0);
    let along = |velocity: [f32; 2], wall: [f32; 2]| {
        [0, 1].map(|axis| velocity[axis] - wall[axis] * into(velocity, wall) + 0.0)
    };
    let left = along(along(velocity, second), first);
    if into(left, second) < -1.0e-4 { [0.0; 2] } else { left }
}

/// Goes straight through the air at the action's speed.
fn cross_link(
    navigation: &Navigation,
    route: &RouteColumns,
    batch: &mut Batch<'_>,
    context: &NavigationContext<'_>,
    lane: usize,
    from: Point,
) {
    let stops = &context.state.stops;
    let Some(stop) = route.stop(batch.state, lane, stops) else { return };
    let speed = batch.scratch.number(intent::SPEED, lane).min(navigation.motion.top_speed);
    let (left, step) = (distance(from, stop.position), speed / TICKS_PER_SECOND);
    let direction = [0, 1, 2].map(|axis| (stop.position[axis] - from[axis]) / left.max(1.0e-6));
    batch.state.set_number(body::VEL_X, lane, direction[0] * speed + 0.0);
    batch.state.set_number(body::VEL_Z, lane, direction[2] * speed + 0.0);
    let has_landed = if batch.state.word(body::FLAGS, lane) & flags::HOST_MOVED != 0 {
        let is_level = (from[1] - stop.position[1]).abs() < navigation.body.height;
        is_level && ground_distance(from, stop.position) <= navigation.body.radius.max(step).max(ARRIVAL)
    } else {
        let onward = [0, 1, 2].map(|axis| from[axis] + direction[axis] * step);
        batch.state.set_point(body::POS, lane, if left <= step { stop.position } else { onward });
        left <= step
    };
    if has_landed {
        match stop.next.zip(stops.onward(stop).nth(1)) {
            Some((index, next)) => route.head_for(batch.state, lane, index, next),
            None => batch.state.words_mut(route.flags)[lane] &= !(ON_LINK | CORNER),
        }
    }
}

/// Motion judged the move by the waypoint that it was given; this judges it by the action's own target.
pub(super) fn report(navigation: &Navigation, report: Report, batch: &mut Batch<'_>, context: &NavigationContext<'_>) {
    let (state, scratch) = (&mut *batch.state, &*batch.scratch);
    let mut marked = LaneSet::default();
    dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
        // Most are level with their targets and have a way there, and need no more than this.
        let mode = v.words(scratch, report.mode) & intent::MODE_BITS;
        let (aiming, awake) = (mode.simd_eq(Mode::Go as u32) | mode.simd_eq(Mode::DriveTo as u32), v.awake(state));
        let mut unusual = aiming & v.numbers(scratch, report.target + 1).simd_ne(v.numbers(state, body::POS + 1));
        if let Some(route) = &navigation.route {
            unusual |= v.any_of(state, route.flags, SHORT);
        }
        if let Some(column) = report.status {
            let [x, z] = offset_to(v, state, scratch, report.target, report.target + 2);
            let arrived = (aiming & (x * x + z * z).sqrt().simd_le(ARRIVAL)).select(v.splat_word(status::ARRIVED), v.splat_word(0));
            let known = v.words(state, column);
            v.set_words(state, column, awake.select(known & status::CORNERED | status::SAME_FLOOR | arrived, known));
        }
        if let Some(column) = report.shortfall {
            v.set_numbers(state, column, awake.select(v.splat(0.0), v.numbers(state, column)));
        }
        marked.mark(v, awake & unusual);
    });
    for lane in marked.lanes() {
        let (mode, target) = (batch.scratch.word(report.mode, lane), batch.scratch.point(report.target, lane));
        let pos = batch.state.point(body::POS, lane);
        let flags = navigation.route.as_ref().map_or(0, |route| batch.state.word(route.flags, lane));
        let is_short = flags & (PURPOSE | ROUTED | SHORT) == mode & PURPOSE | ROUTED | SHORT;
        let mut now = status::SAME_FLOOR;
        if is_mode(mode, Mode::Go) || is_mode(mode, Mode::DriveTo) {
            if let Some(level) = context.level.filter(|_| target[1] != pos[1] && navigation.body.fly == 0.0)
                && (level.floor_at(target).unwrap_or(target[1]) - pos[1]).abs() > navigation.body.height
            {
                now = 0;
            }
            if now != 0 && ground_distance(pos, target) <= ARRIVAL {
                now |= status::ARRIVED;
            } else if is_short {
                now |= status::UNREACHABLE | if flags & WALLED_OFF != 0 { status::WALLED_OFF } else { 0 };
            }
        } else if is_short && is_mode(mode, Mode::FleeRouted) {
            now |= status::CORNERED;
        }
        if let Some(column) = report.status {
            batch.state.set_word(column, lane, batch.state.word(column, lane) & status::CORNERED | now);
        }
        if let Some((column, known)) = report.shortfall.zip(navigation.route.as_ref().and_then(|route| route.shortfall))
        {
            let shortfall = if now & status::UNREACHABLE != 0 { batch.state.number(known, lane) } else { 0.0 };
            batch.state.set_number(column, lane, shortfall);
        }
    }
}
