//! Keeps each step on the floor and out of walls, and says how the move went.

use npcc_core::lane::Column;
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};
use npcc_nav::{Level, Walkable};

use super::plan::{CORNER, DOUBTED, ON_LINK, PURPOSE, Plan, ROUTED, SHORT};
use super::{Navigation, Report, distance, ground_distance, is_mode};
use crate::columns::Lanes;
use crate::motion::offset_to;
use crate::population::flags;
use crate::simd::*;
use crate::tick::Work;

/// A fleeing body is cornered when walls leave it less than this share of the speed it wants.
const CORNERED_SHARE: f32 = 0.1;

pub(super) fn steps(navigation: &Navigation, level: &Level, before: Column, work: &mut Work<'_>) {
    let walkable = level.walkable(navigation.body);
    let (state, scratch, used) = (&*work.state, &*work.scratch, work.lanes);
    let mut marked = LaneSet::default();
    dispatch!(work.common.simd, simd => for v in vectors(simd, used) {
        let from = [v.numbers(scratch, before), v.numbers(state, body::POS + 1), v.numbers(scratch, before + 1)];
        let to = [v.numbers(state, body::POS), v.numbers(state, body::POS + 2)];
        let open = u32x8::from_slice(simd, &walkable.are_open(from.map(Into::into), to.map(Into::into)));
        let mut unsettled = open.simd_eq(0) & !v.any_of(state, body::FLAGS, flags::HOST_MOVED);
        if let Some(plan) = &navigation.plan {
            unsettled |= v.any_of(state, plan.flags, ON_LINK);
        }
        marked.mark(v, unsettled & v.awake(state));
    });

    for lane in marked.lanes() {
        let y = work.state.number(body::POS + 1, lane);
        let from = [work.scratch.number(before, lane), y, work.scratch.number(before + 1, lane)];
        match navigation.plan.as_ref().filter(|plan| work.state.word(plan.flags, lane) & ON_LINK != 0) {
            Some(plan) => cross_link(navigation, plan, work, lane, from),
            None => slide(navigation, &walkable, work, lane, from),
        }
    }
}

fn slide(navigation: &Navigation, walkable: &Walkable<'_>, work: &mut Work<'_>, lane: usize, from: Point) {
    let step = [body::VEL_X, body::VEL_Z].map(|column| work.state.number(column, lane) * (1.0 / TICKS_PER_SECOND));
    let direct = walkable.slide(from, step);
    // It was put in the air or in a wall, or a wall was put on it.
    let slide = direct.or_else(|| walkable.slide(walkable.snap(from)?, step));
    let (position, stopped) = slide.map_or((from, [true; 2]), |slide| (slide.position, slide.stopped));
    work.state.set_point(body::POS, lane, position);
    if direct.is_some() && stopped == [false; 2] {
        return;
    }
    let want = [0, 1].map(|axis| work.scratch.number(navigation.motion.want + axis, lane));
    let mut free = want;
    for (axis, column) in [body::VEL_X, body::VEL_Z].into_iter().enumerate().filter(|&(axis, _)| stopped[axis]) {
        work.state.set_number(column, lane, 0.0);
        free[axis] = 0.0;
    }
    if let Some(plan) = &navigation.plan {
        work.state.words_mut(plan.flags)[lane] |= DOUBTED;
    }
    let speed = |[x, z]: [f32; 2]| (x * x + z * z).sqrt();
    if let Some(Report { status: Some(status), mode, .. }) = navigation.report
        && is_mode(work.scratch.word(mode, lane), Mode::Flee)
        && speed(free) < CORNERED_SHARE * speed(want)
    {
        work.state.words_mut(status)[lane] |= status::CORNERED;
    }
}

/// Goes straight through the air at the action's speed.
fn cross_link(navigation: &Navigation, plan: &Plan, work: &mut Work<'_>, lane: usize, from: Point) {
    let stops = &work.common.state.navigation.stops;
    let Some(stop) = plan.stop(work.state, lane, stops) else { return };
    let speed = work.scratch.number(intent::SPEED, lane).min(navigation.motion.top_speed);
    let (left, step) = (distance(from, stop.position), speed / TICKS_PER_SECOND);
    let direction = [0, 1, 2].map(|axis| (stop.position[axis] - from[axis]) / left.max(1.0e-6));
    work.state.set_number(body::VEL_X, lane, direction[0] * speed + 0.0);
    work.state.set_number(body::VEL_Z, lane, direction[2] * speed + 0.0);
    let has_landed = if work.state.word(body::FLAGS, lane) & flags::HOST_MOVED != 0 {
        let is_level = (from[1] - stop.position[1]).abs() < navigation.body.height;
        is_level && ground_distance(from, stop.position) <= navigation.body.radius.max(step).max(ARRIVAL)
    } else {
        let onward = [0, 1, 2].map(|axis| from[axis] + direction[axis] * step);
        work.state.set_point(body::POS, lane, if left <= step { stop.position } else { onward });
        left <= step
    };
    if has_landed {
        match stop.next.zip(stops.onward(stop).nth(1)) {
            Some((index, next)) => plan.head_for(work.state, lane, index, next),
            None => work.state.words_mut(plan.flags)[lane] &= !(ON_LINK | CORNER),
        }
    }
}

/// Motion judged the move by the waypoint that it was given; this judges it by the action's own target.
pub(super) fn report(navigation: &Navigation, report: Report, work: &mut Work<'_>) {
    let (state, scratch, used) = (&mut *work.state, &*work.scratch, work.lanes);
    let mut marked = LaneSet::default();
    dispatch!(work.common.simd, simd => for v in vectors(simd, used) {
        // Most are level with their targets and have a way there, and need no more than this.
        let mode = v.words(scratch, report.mode) & intent::MODE_BITS;
        let (going, awake) = (mode.simd_eq(Mode::Go as u32), v.awake(state));
        let aiming = going | mode.simd_eq(Mode::DriveTo as u32);
        let mut unusual = aiming & v.numbers(scratch, report.target + 1).simd_ne(v.numbers(state, body::POS + 1));
        if let Some(plan) = &navigation.plan {
            unusual |= v.any_of(state, plan.flags, SHORT);
        }
        if let Some(column) = report.status {
            let [x, z] = offset_to(v, state, scratch, report.target, report.target + 2);
            let arrived = (going & (x * x + z * z).sqrt().simd_le(ARRIVAL)).select(v.splat_word(status::ARRIVED), v.splat_word(0));
            let known = v.words(state, column);
            v.set_words(state, column, awake.select(known & status::CORNERED | status::SAME_FLOOR | arrived, known));
        }
        if let Some(column) = report.shortfall {
            v.set_numbers(state, column, awake.select(v.splat(0.0), v.numbers(state, column)));
        }
        marked.mark(v, awake & unusual);
    });
    for lane in marked.lanes() {
        let (mode, target) = (work.scratch.word(report.mode, lane), work.scratch.point(report.target, lane));
        let pos = work.state.point(body::POS, lane);
        let plan = navigation.plan.as_ref().map_or(0, |plan| work.state.word(plan.flags, lane));
        let is_short = plan & (PURPOSE | ROUTED | SHORT) == mode & PURPOSE | ROUTED | SHORT;
        let mut now = status::SAME_FLOOR;
        if is_mode(mode, Mode::Go) || is_mode(mode, Mode::DriveTo) {
            if let Some(level) = work.common.level.as_ref().filter(|_| target[1] != pos[1])
                && (level.floor_at(target).unwrap_or(target[1]) - pos[1]).abs() > navigation.body.height
            {
                now = 0;
            }
            if now != 0 && is_mode(mode, Mode::Go) && ground_distance(pos, target) <= ARRIVAL {
                now |= status::ARRIVED;
            } else if is_short {
                now |= status::UNREACHABLE;
            }
        } else if is_short && is_mode(mode, Mode::FleeRouted) {
            now |= status::CORNERED;
        }
        if let Some(column) = report.status {
            work.state.set_word(column, lane, work.state.word(column, lane) & status::CORNERED | now);
        }
        if let Some((column, known)) = report.shortfall.zip(navigation.plan.as_ref().and_then(|plan| plan.shortfall)) {
            let shortfall = if now & status::UNREACHABLE != 0 { work.state.number(known, lane) } else { 0.0 };
            work.state.set_number(column, lane, shortfall);
        }
    }
}
