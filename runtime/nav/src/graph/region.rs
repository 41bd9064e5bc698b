//! The cells of the navigation mesh.

use crate::math::{Flat, Rect, clamp, flat_distance, lerp};

/// A trapezoid whose parallel sides run along x. A body's centre may be anywhere in it, at one cost for each metre.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub z: [f32; 2],
    /// The least and the greatest x, at each of those.
    pub left: [f32; 2],
    pub right: [f32; 2],
    /// The least and the greatest height of its floor.
    pub y: [f32; 2],
    pub weight: f32,
    /// Where its portals start and end in its cluster's list.
    pub portals: [u32; 2],
    /// Where its height samples start in its cluster's list, unless it is level.
    pub samples: u32,
    /// Which of its cluster's parts it is in.
    pub part: u16,
    /// Its set of doors in its cluster's list, or 0.
    pub doors: u16,
    /// Whether the left and the right side border other floor, rather than an obstacle.
    pub is_open: [bool; 2],
}

/// One of the four ways out of a region: right (+x), far (+z), left (-x) and near (-z).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side(pub u8);

impl Side {
    pub const RIGHT: Self = Self(0);
    pub const FAR: Self = Self(1);
    pub const LEFT: Self = Self(2);
    pub const NEAR: Self = Self(3);
    pub const ALL: [Self; 4] = [Self::RIGHT, Self::FAR, Self::LEFT, Self::NEAR];

    #[inline]
    pub fn axis(self) -> usize {
        usize::from(self.0 & 1)
    }

    #[inline]
    pub fn sign(self) -> f32 {
        if self.0 < 2 { 1.0 } else { -1.0 }
    }

    #[inline]
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 2)
    }
}

impl Region {
    #[inline]
    pub fn is_level(&self) -> bool {
        self.y[0] == self.y[1]
    }

    #[inline]
    pub fn is_rectangle(&self) -> bool {
        self.left[0] == self.left[1] && self.right[0] == self.right[1]
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        let (left, right) = (self.left, self.right);
        let (left, right) =
            (if left[0] < left[1] { left[0] } else { left[1] }, if right[0] > right[1] { right[0] } else { right[1] });
        Rect { min: [left, self.z[0]], max: [right, self.z[1]] }
    }

    pub fn corners(&self) -> [Flat; 4] {
        let Self { z, left, right, .. } = *self;
        [[left[0], z[0]], [right[0], z[0]], [right[1], z[1]], [left[1], z[1]]]
    }

    /// The unit vector that points inward from a side.
    #[inline]
    pub fn normal(&self, side: Side) -> Flat {
        let x = if side == Side::RIGHT { self.right } else { self.left };
        if side.axis() == 1 {
            [0.0, -side.sign()]
        } else if x[0] == x[1] {
            [-side.sign(), 0.0]
        } else {
            let scale = side.sign() / flat_distance([x[0], self.z[0]], [x[1], self.z[1]]);
            [(self.z[0] - self.z[1]) * scale, (x[1] - x[0]) * scale]
        }
    }

    /// By side, how far inside it a position is.
    #[inline]
    pub fn depths(&self, [x, z]: Flat) -> [f32; 4] {
        let mut depths = [self.right[0] - x, self.z[1] - z, x - self.left[0], z - self.z[0]];
        if !self.is_rectangle() {
            for side in [0, 2] {
                let normal = self.normal(Side(side as u8));
                depths[side] = depths[side] * normal[0].abs() + depths[3] * normal[1];
            }
        }
        depths
    }

    /// How far inside it a position is; negative outside.
    #[inline]
    pub fn depth(&self, at: Flat) -> f32 {
        let lesser = |a: f32, b: f32| if b < a { b } else { a };
        let [a, b, c, d] = self.depths(at);
        lesser(lesser(a, b), lesser(c, d))
    }

    /// The least and the greatest x at a z.
    #[inline]
    pub fn span(&self, z: f32) -> [f32; 2] {
        if self.is_rectangle() {
            return [self.left[0], self.right[0]];
        }
        lerp([self.left[0], self.right[0]], [self.left[1], self.right[1]], (z - self.z[0]) / (self.z[1] - self.z[0]))
    }

    /// Moves a position along z and then along x, until it is `inset` from each side, or in the middle.
    #[inline]
    pub fn clamped(&self, [x, z]: Flat, inset: f32) -> Flat {
        let inside = |value: f32, [low, high]: [f32; 2]| {
            let inset = clamp((high - low) * 0.5, 0.0, inset);
            clamp(value, low + inset, high - inset)
        };
        let z = inside(z, self.z);
        [inside(x, self.span(z)), z]
    }

    /// The position inside that is nearest to `at`, about `inset` from its sides.
    #[inline]
    pub fn nearest(&self, at: Flat, inset: f32) -> Flat {
        if self.is_rectangle() || self.depth(at) >= 0.0 {
            return self.clamped(at, inset);
        }
        let corners = self.corners();
        let on_side = |side: usize| {
            let (a, b) = (corners[side], corners[(side + 1) % 4]);
            let along = ((at[0] - a[0]) * (b[0] - a[0]) + (at[1] - a[1]) * (b[1] - a[1]))
                / flat_distance(a, b)
                / flat_distance(a, b);
            lerp(a, b, clamp(along, 0.0, 1.0))
        };
        let nearest = (0..4).map(on_side).min_by(|&a, &b| flat_distance(a, at).total_cmp(&flat_distance(b, at)));
        self.clamped(nearest.unwrap_or(at), inset)
    }

    /// How many height samples it has along x and along z, `spacing` apart.
    #[inline]
    pub fn sample_counts(&self, spacing: f32) -> [usize; 2] {
        self.bounds().size().map(|metres| (metres / spacing) as usize + 1)
    }

    /// The place in its cluster's list of the height sample that is nearest to a position.
    #[inline]
    pub fn sample_at(&self, at: Flat, spacing: f32) -> usize {
        let (corner, counts) = (self.bounds().min, self.sample_counts(spacing));
        let [x, z] = [0, 1].map(|axis| (((at[axis] - corner[axis]) / spacing) as usize).min(counts[axis] - 1));
        self.samples as usize + z * counts[0] + x
    }
}
