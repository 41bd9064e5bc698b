//! How far a goal may move before the route to it is planned again, given the metres of route that are left.
//!
//! That is a tenth of them nearby, and nears a quarter far off, where a new route costs the most and would start much
//! as the old one did.

use crate::storage::simd::*;

const NEAR_SHARE: f32 = 0.1;
const FAR_SHARE: f32 = 0.25;
/// In metres.
const FAR_DISCOUNT: f32 = 2.0;

pub(super) fn of(left: f32) -> f32 {
    (left * NEAR_SHARE).max(left * FAR_SHARE - FAR_DISCOUNT)
}

#[inline(always)]
pub(super) fn in_lanes<S: Simd>(left: S::f32s) -> S::f32s {
    (left * NEAR_SHARE).max(left * FAR_SHARE - FAR_DISCOUNT)
}
