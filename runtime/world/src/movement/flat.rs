//! Vectors on the ground, for steering several NPCs at a time.

use npcc_core::lane::{Cells, Column};
use npcc_core::program::intent;

use super::motion::offset_to;
use crate::storage::batch::Batch;
use crate::storage::simd::*;

/// Keeps a division by a length from giving NaN when the length is 0.
pub(super) const TINY: f32 = 1e-9;
/// Weights, radii and spans of time are cut to this, so that sums of their squares stay finite.
pub(super) const MAX_SETTING: f32 = 1e6;

/// A vector on the ground for the NPC in each lane.
#[derive(Clone, Copy)]
pub(super) struct Flat<S: Simd> {
    pub x: S::f32s,
    pub z: S::f32s,
}

impl<S: Simd> Flat<S> {
    #[inline(always)]
    pub fn zero(v: Vector<S>) -> Self {
        Self { x: v.splat(0.0), z: v.splat(0.0) }
    }

    #[inline(always)]
    pub fn read(v: Vector<S>, columns: &[Cells], x: Column, z: Column) -> Self {
        Self { x: v.numbers(columns, x), z: v.numbers(columns, z) }
    }

    /// From the body to the intent's target.
    #[inline(always)]
    pub fn to_target(v: Vector<S>, batch: &Batch<'_>) -> Self {
        let [x, z] = offset_to(v, batch.state, batch.scratch, intent::TARGET, intent::TARGET + 2);
        Self { x, z }
    }

    /// Writes two columns in a row, in the lanes of `mask`.
    #[inline(always)]
    pub fn write(self, v: Vector<S>, columns: &mut [Cells], first: Column, mask: S::mask32s) {
        self.or(mask, Self::read(v, columns, first, first + 1)).store(v, columns, first);
    }

    /// Writes two columns in a row in every lane, so they must be scratch columns.
    #[inline(always)]
    pub fn store(self, v: Vector<S>, columns: &mut [Cells], first: Column) {
        v.set_numbers(columns, first, self.x);
        v.set_numbers(columns, first + 1, self.z);
    }

    /// Itself in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: S::mask32s, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), z: mask.select(self.z, other.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.x * other.x + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> S::f32s {
        self.dot(self).sqrt()
    }

    /// Shortened to `most` if it is longer.
    #[inline(always)]
    pub fn at_most(self, most: S::f32s) -> Self {
        let length = self.length();
        (self * (most / length)).or(length.simd_gt(most), self)
    }

    /// Turned a quarter, toward greater yaw.
    #[inline(always)]
    pub fn across(self) -> Self {
        Self { x: self.z, z: -self.x }
    }
}

impl<S: Simd> std::ops::Add for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl<S: Simd> std::ops::Sub for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl<S: Simd> std::ops::Mul<S::f32s> for Flat<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: S::f32s) -> Self {
        Self { x: self.x * scale, z: self.z * scale }
    }
}
