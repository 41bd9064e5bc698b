//! Strolling: picks a point, and makes the intent a walk to it.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::{draw, sin_cos_degrees};
use npcc_core::model::Point;
use npcc_core::program::intent::{self, Mode};
use npcc_core::program::{Kind, body};
use npcc_nav::Search;

use super::columns::SHORT;
use super::{Navigation, NavigationContext};
use crate::movement::avoidance::PARKED;
use crate::movement::modes::{has_mode, with_mode};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::values::MAX_COORDINATE;

/// It picks its next point from this near the last, in metres.
const NEAR_ENOUGH: f32 = 0.2;
/// The fewest ticks between picks, which bounds the work for one that has nowhere to go.
const MIN_TICKS: u32 = 15;
/// Keeps these draws apart from every other use of the seed.
const STREAM: u64 = u64::from_le_bytes(*b"  wander");

pub(super) struct Wander {
    point: Column,
    /// Ticks since the pick, counted up to [`MIN_TICKS`]; 0 when it is not wandering.
    age: Column,
    /// For a type that avoids others. One that has parked is done, since someone may be standing on its point.
    stance: Option<Column>,
}

impl Wander {
    pub fn new(layout: &mut LayoutBuilder<'_>, stance: Option<Column>) -> Self {
        Self {
            stance,
            point: layout.state.add_point("wander.point", [0.0; 3]),
            age: layout.state.add("wander.age", Kind::Word, 0),
        }
    }

    pub fn steer(
        &self,
        navigation: &Navigation,
        batch: &mut Batch<'_>,
        context: &NavigationContext<'_>,
        search: &mut Search,
    ) {
        let mut marked = LaneSet::default();
        let (state, scratch) = (&mut *batch.state, &mut *batch.scratch);
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            marked.mark(v, self.steer_vector(navigation, v, state, scratch));
        });
        for lane in marked.lanes() {
            let point = pick(navigation, batch, context, search, lane);
            batch.state.set_point(self.point, lane, point);
            batch.scratch.set_point(intent::TARGET, lane, point);
        }
    }

    /// Sends each wanderer on to its point, and returns those that must pick a new one. Their intents keep the centre.
    #[inline(always)]
    fn steer_vector<S: Simd>(
        &self,
        navigation: &Navigation,
        v: Vector<S>,
        state: &mut [Cells],
        scratch: &mut [Cells],
    ) -> S::mask32s {
        let wandering = v.awake(state) & has_mode(v, scratch, Mode::Wander);
        let point = v.points(state, self.point);
        let (x, z) = (point[0] - v.numbers(state, body::POS), point[2] - v.numbers(state, body::POS + 2));
        let mut is_done = (x * x + z * z).simd_le(NEAR_ENOUGH * NEAR_ENOUGH);
        let (x, z) = (point[0] - v.numbers(scratch, intent::TARGET), point[2] - v.numbers(scratch, intent::TARGET + 2));
        // Twice the radius, since a centre that is the NPC itself moves away from the point on a detour.
        is_done |= (x * x + z * z).sqrt().simd_gt(v.numbers(scratch, intent::RANGE) * 2.0 + 1.0);
        if let Some(route) = &navigation.route {
            is_done |= v.any_of(state, route.flags, SHORT);
        }
        if let Some(stance) = self.stance {
            is_done |= v.any_of(state, stance, PARKED);
        }
        let age = v.words(state, self.age);
        let is_ripe = age.simd_ge(MIN_TICKS);
        let picking = wandering & (age.simd_eq(0) | is_ripe & is_done);
        let older = picking.select(v.splat_word(1), is_ripe.select(age, age + 1));
        v.blend_words(state, self.age, v.awake(state), wandering.select(older, v.splat_word(0)));

        let going = v.words(scratch, intent::MODE) & !intent::MODE_BITS | with_mode(intent::ON_FOOT, Mode::Go);
        v.blend_words(scratch, intent::MODE, wandering, going);
        v.blend_points(scratch, intent::TARGET, wandering & !picking, point);
        picking
    }
}

fn pick(
    navigation: &Navigation,
    batch: &mut Batch<'_>,
    context: &NavigationContext<'_>,
    search: &mut Search,
    lane: usize,
) -> Point {
    let (seed, tick, id) = (context.seed, batch.tick, u64::from(batch.state.word(body::ID, lane)));
    let mut draws = 0;
    let mut next = || {
        draws += 1;
        draw(&[seed, STREAM, tick, id, draws])
    };
    let centre = batch.scratch.point(intent::TARGET, lane);
    let radius = batch.scratch.number(intent::RANGE, lane).min(MAX_COORDINATE);
    let Some(level) = context.level else {
        let (out, [x, z]) = (radius * next().sqrt(), sin_cos_degrees(360.0 * next()));
        return [centre[0] + out * x, centre[1], centre[2] + out * z];
    };
    let pos = batch.state.point(body::POS, lane);
    navigation.mobility.walkable(level, false).stroll(pos, centre, radius, next, search).unwrap_or(pos)
}
