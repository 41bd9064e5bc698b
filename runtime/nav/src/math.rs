//! Points, and arithmetic that gives the same bits on every platform.

/// A position: x, y (up) and z.
pub type Point = [f32; 3];

pub(crate) fn distance(a: Point, b: Point) -> f32 {
    let (x, y, z) = (b[0] - a[0], b[1] - a[1], b[2] - a[2]);
    (x * x + y * y + z * z).sqrt()
}

/// A position or a direction on the ground: x and z.
pub(crate) type Flat = [f32; 2];

/// Heights this close are the same height.
pub(crate) const HAIR: f32 = 1.0e-3;

#[inline]
pub(crate) fn flat([x, _, z]: Point) -> Flat {
    [x, z]
}

#[inline]
pub(crate) fn flat_distance(a: Flat, b: Flat) -> f32 {
    let (x, z) = (b[0] - a[0], b[1] - a[1]);
    (x * x + z * z).sqrt()
}

#[inline]
pub(crate) fn raised([x, y, z]: Point, height: f32) -> Point {
    [x, y + height, z]
}

#[inline]
pub(crate) fn lerp<const N: usize>(from: [f32; N], to: [f32; N], fraction: f32) -> [f32; N] {
    std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * fraction)
}

/// Unlike `f32::clamp` it never panics: NaN gives `low`, and so do bounds in the wrong order.
#[inline]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > high { high } else { value };
    if value > low { value } else { low }
}

/// Turns -0 into 0, so that equal numbers have equal bits.
#[inline]
pub(crate) fn unsigned_zero(value: f32) -> f32 {
    value + 0.0
}

/// By `libm`, since the platform's differs from machine to machine.
pub(crate) fn cosine(degrees: f64) -> f64 {
    libm::cos((degrees % 360.0).to_radians())
}

/// A rectangle on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub min: Flat,
    pub max: Flat,
}

impl Rect {
    pub const EMPTY: Self = Self { min: [f32::MAX; 2], max: [f32::MIN; 2] };

    pub fn at(point: Flat) -> Self {
        Self { min: point, max: point }
    }

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |rect, point| rect.union(Self::at(flat(point))))
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min.map(|edge| edge - by), max: self.max.map(|edge| edge + by) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: [0, 1].map(|i| self.min[i].min(other.min[i])), max: [0, 1].map(|i| self.max[i].max(other.max[i])) }
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: [0, 1].map(|i| self.min[i].max(other.min[i])), max: [0, 1].map(|i| self.max[i].min(other.max[i])) }
    }

    /// A line or a point is not empty.
    pub fn is_empty(self) -> bool {
        !self.meets(self)
    }

    /// Touching counts.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    #[inline]
    pub fn contains(self, point: Flat) -> bool {
        self.meets(Self::at(point))
    }

    /// 0 along an axis on which it is empty.
    pub fn size(self) -> Flat {
        [0, 1].map(|axis| (self.max[axis] - self.min[axis]).max(0.0))
    }

    #[inline]
    pub fn distance(self, point: Flat) -> f32 {
        flat_distance(point, self.clamp(point))
    }

    /// The nearest position inside.
    #[inline]
    pub fn clamp(self, point: Flat) -> Flat {
        [0, 1].map(|axis| clamp(point[axis], self.min[axis], self.max[axis]))
    }
}
