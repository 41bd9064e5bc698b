//! The geometry of sight. Every path through sight asks here, so they all agree to the bit.

use npcc_core::lane::Cells;
use npcc_core::math::sin_cos_degrees;
use npcc_core::model::{self, Point};
use npcc_core::program::body;

use crate::storage::columns::Lanes;
use crate::storage::simd::*;
use crate::storage::spatial::{Area, greater, lesser};

/// How far above its position a target is looked at.
pub(super) const CHEST: f32 = 1.0;
/// Keeps a target on the very edge of the cone inside it, whatever the rounding of a heading.
const EDGE_SLACK: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Cone {
    pub settings: model::Sight,
    /// Of half the field of view.
    sin: f32,
    cos: f32,
}

/// Where an NPC looks from: of one, with `f32`, or of eight.
#[derive(Clone, Copy)]
pub(super) struct Eye<T> {
    pub pos: [T; 3],
    pub heading: [T; 2],
}

impl Eye<f32> {
    /// To the chest of a target at this position.
    #[inline(always)]
    pub fn distance_to(&self, [x, y, z]: Point) -> f32 {
        let (dx, dy, dz) = (x - self.pos[0], y + CHEST - self.pos[1], z - self.pos[2]);
        (dx * dx + dz * dz + dy * dy).sqrt()
    }

    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S) -> Eye<f32x8<S>> {
        let ([x, y, z], [ahead_x, ahead_z]) = (self.pos, self.heading);
        Eye {
            pos: [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)],
            heading: [f32x8::splat(simd, ahead_x), f32x8::splat(simd, ahead_z)],
        }
    }
}

/// How one target lies from one eye.
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    pub distance: f32,
    /// 1 at the eye and 0 at the range.
    pub near: f32,
    /// 1 dead ahead and 0 at the edge of the cone.
    pub central: f32,
}

impl Cone {
    pub fn new(settings: model::Sight) -> Self {
        let [sin, cos] = sin_cos_degrees(settings.fov / 2.0);
        Self { settings, sin, cos }
    }

    #[inline(always)]
    pub fn eye(&self, state: &[Cells], lane: usize) -> Eye<f32> {
        let [x, y, z] = state.point(body::POS, lane);
        let heading = [state.number(body::HEADING_X, lane), state.number(body::HEADING_Z, lane)];
        Eye { pos: [x, y + self.settings.eye_height, z], heading }
    }

    #[inline(always)]
    pub fn eyes<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> Eye<f32x8<S>> {
        let [x, y, z] = super::points(v, state, body::POS);
        let heading = [v.numbers(state, body::HEADING_X), v.numbers(state, body::HEADING_Z)];
        Eye { pos: [x, y + self.settings.eye_height, z], heading }
    }

    /// A squared distance past which nothing of this visibility is seen.
    #[inline(always)]
    pub fn reach_squared(&self, visibility: f32) -> f32 {
        let reach = greater(self.settings.range, self.settings.close_range) * visibility;
        reach * reach * 1.0001
    }

    /// The squared distance from eye to chest, and whether range, cone and light let the target be seen.
    #[inline(always)]
    pub fn admits<S: Simd>(
        &self,
        eye: &Eye<f32x8<S>>,
        [x, y, z]: [f32x8<S>; 3],
        visibility: f32x8<S>,
        lit: mask32x8<S>,
    ) -> (f32x8<S>, mask32x8<S>) {
        let (dx, dy, dz) = (x - eye.pos[0], y + CHEST - eye.pos[1], z - eye.pos[2]);
        let flat = dx * dx + dz * dz;
        let squared = flat + dy * dy;
        let distance = squared.sqrt();
        let ahead = dx * eye.heading[0] + dz * eye.heading[1];
        // Squaring while keeping the sign saves a second root.
        let edge = self.cos - EDGE_SLACK;
        let in_cone = (ahead * ahead.abs()).simd_ge(flat * (edge * edge.abs()));
        let mut admitted = in_cone & lit & distance.simd_le(visibility * self.settings.range);
        if self.settings.close_range > 0.0 {
            admitted |= distance.simd_le(visibility * self.settings.close_range);
        }
        (squared, admitted)
    }

    #[inline(always)]
    pub fn bearing(&self, eye: &Eye<f32>, pos: Point, visibility: f32) -> Bearing {
        let (dx, dz) = (pos[0] - eye.pos[0], pos[2] - eye.pos[2]);
        let (flat, distance) = (dx * dx + dz * dz, eye.distance_to(pos));
        let cos = if flat > 0.0 { (dx * eye.heading[0] + dz * eye.heading[1]) / flat.sqrt() } else { 1.0 };
        Bearing {
            distance,
            near: greater(1.0 - distance / (visibility * self.settings.range), 0.0),
            central: greater(lesser((cos - self.cos) / (1.0 - self.cos), 1.0), 0.0),
        }
    }

    /// The rectangle round a cone of length 1, with a margin.
    #[inline(always)]
    pub fn outline(&self, [x, z]: [f32; 2]) -> Area {
        let all_round = self.settings.close_range > 0.0;
        let toward = |along: f32, across: f32| {
            let edge = along * self.cos + across.abs() * self.sin;
            0.01 + if all_round || along >= self.cos { 1.0 } else { greater(edge, 0.0) }
        };
        Area { min: [-toward(-x, z), -toward(-z, x)], max: [toward(x, z), toward(z, x)] }
    }
}

impl Bearing {
    /// What seeing it for a tick adds to awareness.
    #[inline(always)]
    pub fn gain(&self, settings: &model::Awareness) -> f32 {
        settings.sight_rate * self.near * (1.0 - settings.angle_bias * (1.0 - self.central))
    }

    #[inline(always)]
    pub fn salience(&self) -> f32 {
        self.near * (1.0 + self.central) / 2.0
    }
}
