//! The broad phase of sight and hearing, which rules out most NPCs: those that are near none of a few points.

use npcc_core::model::Point;
use npcc_core::program::body;

use crate::storage::batch::Batch;
use crate::storage::simd::*;

/// Keeps a test of squared distances from refusing what the exact one would take.
pub(super) const REACH_SLACK: f32 = 1.0001;
/// How many circles one pass over a batch tests, which is as many as fit in registers.
const AT_ONCE: usize = 4;

/// A circle on the ground.
#[derive(Clone, Copy)]
pub(super) struct Circle {
    x: f32,
    z: f32,
    squared_radius: f32,
}

impl Circle {
    const NOWHERE: Self = Self { x: 0.0, z: 0.0, squared_radius: -1.0 };

    #[inline(always)]
    pub fn new([x, _, z]: Point, squared_radius: f32) -> Self {
        Self { x, z, squared_radius }
    }
}

/// Marks the lanes, awake or not, that stand in any of the circles.
#[inline(always)]
pub(super) fn mark_inside<S: Simd>(
    simd: S,
    batch: &mut Batch<'_>,
    mut circles: impl ExactSizeIterator<Item = Circle>,
    marked: &mut LaneSet,
) {
    let state = &*batch.state;
    while circles.len() > 0 {
        let mut some = [Circle::NOWHERE; AT_ONCE];
        some.iter_mut().zip(&mut circles).for_each(|(place, circle)| *place = circle);
        let ahead = batch.prefetch.for_pass();
        for v in batch.awake.vectors(simd) {
            ahead.at_lane(v.first_lane);
            let (x, z) = (v.numbers(state, body::POS), v.numbers(state, body::POS + 2));
            let mut inside = S::mask32s::splat(simd, false);
            for circle in some {
                let (dx, dz) = (x - circle.x, z - circle.z);
                inside |= (dx * dx + dz * dz).simd_le(circle.squared_radius);
            }
            marked.mark(v, inside);
        }
    }
}
