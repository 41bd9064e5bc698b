//! Strolling: picks a point, and makes the intent a walk to it.

use npcc_core::lane::Column;
use npcc_core::math::{draw, sin_cos_degrees};
use npcc_core::model::Point;
use npcc_core::program::intent::{self, Mode};
use npcc_core::program::{Kind, body};

use super::plan::SHORT;
use super::{Navigation, with_mode};
use crate::blueprint::Draft;
use crate::columns::Lanes;
use crate::motion::has_mode;
use crate::simd::*;
use crate::tick::Work;

/// It picks its next point from this near the last, in metres.
const NEAR_ENOUGH: f32 = 0.2;
/// The fewest ticks between picks, which bounds the work for one that has nowhere to go.
const LEAST_TICKS: u32 = 15;
/// Keeps these draws apart from every other use of the seed.
const STREAM: u64 = u64::from_le_bytes(*b"  wander");

pub(super) struct Wander {
    point: Column,
    /// Ticks since the pick, counted up to [`LEAST_TICKS`]; 0 when it is not wandering.
    age: Column,
}

impl Wander {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        Self {
            point: draft.state.add_point("wander.point", [0.0; 3]),
            age: draft.state.add("wander.age", Kind::Word, 0),
        }
    }

    pub fn steer(&self, navigation: &Navigation, work: &mut Work<'_>) {
        let mut marked = LaneSet::default();
        let (state, scratch, used) = (&mut *work.state, &mut *work.scratch, work.lanes);
        dispatch!(work.common.simd, simd => for v in vectors(simd, used) {
            let wandering = v.awake(state) & has_mode(v, scratch, Mode::Wander);
            let point = [v.numbers(state, self.point), v.numbers(state, self.point + 1), v.numbers(state, self.point + 2)];
            let (x, z) = (point[0] - v.numbers(state, body::POS), point[2] - v.numbers(state, body::POS + 2));
            let mut is_done = (x * x + z * z).simd_le(NEAR_ENOUGH * NEAR_ENOUGH);
            let (x, z) = (point[0] - v.numbers(scratch, intent::TARGET), point[2] - v.numbers(scratch, intent::TARGET + 2));
            // Twice the radius, since a centre that is the NPC itself moves away from the point on a detour.
            is_done |= (x * x + z * z).sqrt().simd_gt(v.numbers(scratch, intent::RANGE) * 2.0 + 1.0);
            if let Some(plan) = &navigation.plan {
                is_done |= v.any_of(state, plan.flags, SHORT);
            }
            let age = v.words(state, self.age);
            let is_ripe = age.simd_ge(LEAST_TICKS);
            let picking = wandering & (age.simd_eq(0) | is_ripe & is_done);
            let older = picking.select(v.splat_word(1), is_ripe.select(age, age + 1));
            v.set_words(state, self.age, v.awake(state).select(wandering.select(older, v.splat_word(0)), age));

            let mode = v.words(scratch, intent::MODE);
            v.set_words(scratch, intent::MODE, wandering.select(mode & !intent::MODE_BITS | with_mode(0, Mode::Go), mode));
            for (column, part) in (intent::TARGET..).zip(point) {
                v.set_numbers(scratch, column, (wandering & !picking).select(part, v.numbers(scratch, column)));
            }
            marked.mark(v, picking);
        });
        for lane in marked.lanes() {
            let point = pick(navigation, work, lane);
            work.state.set_point(self.point, lane, point);
            work.scratch.set_point(intent::TARGET, lane, point);
        }
    }
}

fn pick(navigation: &Navigation, work: &mut Work<'_>, lane: usize) -> Point {
    let (world, id) = (&work.common.state, u64::from(work.state.word(body::ID, lane)));
    let mut draws = 0;
    let mut next = || {
        draws += 1;
        draw(&[world.seed, STREAM, world.tick, id, draws])
    };
    let centre = work.scratch.point(intent::TARGET, lane);
    let radius = work.scratch.number(intent::RANGE, lane).min(crate::MAX_COORDINATE);
    let Some(level) = &work.common.level else {
        let (out, [x, z]) = (radius * next().sqrt(), sin_cos_degrees(360.0 * next()));
        return [centre[0] + out * x, centre[1], centre[2] + out * z];
    };
    let pos = work.state.point(body::POS, lane);
    level
        .walkable(navigation.body)
        .stroll(pos, centre, radius, next, &mut work.buffers.navigation.search)
        .unwrap_or(pos)
}
