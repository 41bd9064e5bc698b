//! Points, and arithmetic that gives the same bits on every platform.

/// A position: x, y (up) and z.
pub type Point = [f32; 3];

pub(crate) fn distance(a: Point, b: Point) -> f32 {
    let (x, y, z) = (b[0] - a[0], b[1] - a[1], b[2] - a[2]);
    (x * x + y * y + z * z).sqrt()
}

pub(crate) fn flat_distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    let (x, z) = (b[0] - a[0], b[1] - a[1]);
    (x * x + z * z).sqrt()
}

/// By its series, since the platform's differs from machine to machine.
pub(crate) fn cosine(degrees: f64) -> f64 {
    let angle = (degrees % 360.0) * (std::f64::consts::PI / 180.0);
    (1..=20).rev().fold(1.0, |rest, n| 1.0 - rest * angle * angle / f64::from(2 * n * (2 * n - 1)))
}
