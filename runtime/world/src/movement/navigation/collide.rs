//! Keeps each step on the floor and out of walls.

use npcc_core::lane::Column;
use npcc_core::math::{TICKS_PER_SECOND, distance, ground_distance};
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};
use npcc_nav::{Level, Walkable};

use super::columns::{CORNER, DOUBTED, ON_LINK, RouteColumns};
use super::free_floor::FreeFloor;
use super::report::Report;
use super::{LEAST_DIVISOR, Navigation, NavigationContext};
use crate::movement::modes::is_mode;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::population::flags;
use crate::storage::simd::*;

/// A fleeing body is cornered when walls leave it less than this share of the speed it wants.
const CORNERED_SHARE: f32 = 0.1;

/// Corrects each step from the position in the columns at `before`. Most stay inside their free floor, and are left
/// alone.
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
    if let Some(slide) = &slide {
        floor.remember(batch.state, lane, slide);
    }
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
    let direction = [0, 1, 2].map(|axis| (stop.position[axis] - from[axis]) / left.max(LEAST_DIVISOR));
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
        match stops.after(stop) {
            Some((index, next)) => route.head_for(batch.state, lane, index, next),
            None => batch.state.words_mut(route.flags)[lane] &= !(ON_LINK | CORNER),
        }
    }
}
