//! Cutting triangles with planes along the axes.

use crate::math::{Point, Rect, lerp};

/// A triangle that has been cut by up to six planes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Polygon {
    corners: [Point; 9],
    count: usize,
}

impl Polygon {
    pub fn of(corners: &[Point]) -> Self {
        let mut polygon = Self::default();
        corners.iter().for_each(|&corner| polygon.push(corner));
        polygon
    }

    #[inline]
    pub fn corners(&self) -> &[Point] {
        &self.corners[..self.count]
    }

    /// Each corner, after the one before it.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let corners = self.corners();
        corners.last().into_iter().chain(corners).copied().zip(corners.iter().copied())
    }

    /// The part from `low` to `high` along an axis.
    #[inline]
    pub fn between(&self, axis: usize, low: f32, high: f32) -> Self {
        self.clipped(axis, low, 1.0).clipped(axis, high, -1.0)
    }

    pub fn over(&self, rect: Rect) -> Self {
        self.between(0, rect.min[0], rect.max[0]).between(2, rect.min[1], rect.max[1])
    }

    /// Its least and greatest coordinate along an axis, unless nothing is left of it.
    #[inline]
    pub fn range(&self, axis: usize) -> Option<(f32, f32)> {
        let values = self.corners().iter().map(|corner| (corner[axis], corner[axis]));
        values.reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
    }

    /// As seen from above.
    pub fn ground_area(&self) -> f32 {
        self.signed_ground_area().abs()
    }

    /// Negative if its corners go clockwise, with x to the right and z up the page.
    pub fn signed_ground_area(&self) -> f32 {
        let [x, _, z] = self.corners[0];
        self.edges().map(|(a, b)| (a[0] - x) * (b[2] - z) - (a[2] - z) * (b[0] - x)).sum::<f32>() * 0.5
    }

    #[inline]
    fn push(&mut self, corner: Point) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    /// The part on the `side` (1 or -1) of a plane across `axis`.
    #[inline]
    fn clipped(&self, axis: usize, plane: f32, side: f32) -> Self {
        let mut kept = Self::default();
        for (from, to) in self.edges() {
            let (before, after) = ((from[axis] - plane) * side, (to[axis] - plane) * side);
            if before * after < 0.0 {
                let mut crossing = lerp(from, to, before / (before - after));
                crossing[axis] = plane;
                kept.push(crossing);
            }
            if after >= 0.0 {
                kept.push(to);
            }
        }
        kept
    }
}
