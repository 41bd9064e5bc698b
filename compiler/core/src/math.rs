//! Arithmetic outside kernels that must give the same bits on every platform.

use crate::model::Point;

pub const TICKS_PER_SECOND: f32 = 60.0;

/// What a fact or an action argument keeps of a number: NaN and -0 become 0, and infinities finite.
pub fn storable(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) + 0.0 }
}

#[inline]
pub fn distance(a: Point, b: Point) -> f32 {
    let (x, y, z) = (b[0] - a[0], b[1] - a[1], b[2] - a[2]);
    (x * x + y * y + z * z).sqrt()
}

/// The distance between two points, ignoring height.
#[inline]
pub fn ground_distance(a: Point, b: Point) -> f32 {
    let (x, z) = (b[0] - a[0], b[2] - a[2]);
    (x * x + z * z).sqrt()
}

/// The sine and cosine of an angle in radians: for a yaw, its heading's x and z.
pub fn sin_cos(radians: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincos(f64::from(radians));
    [sin as f32, cos as f32]
}

/// The same for degrees, and exact at right angles, where the edges of cones and arcs often lie.
pub fn sin_cos_degrees(degrees: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
    [sin, cos].map(|value| if value.abs() < 1e-12 { 0.0 } else { value as f32 })
}

/// The yaw of a direction, in (-pi, pi].
pub fn atan2(x: f32, z: f32) -> f32 {
    let yaw = libm::atan2(f64::from(x), f64::from(z)) as f32;
    if yaw <= -std::f32::consts::PI { std::f32::consts::PI } else { yaw + 0.0 }
}

/// The unit vector of a yaw. Rounding is nudged, where it can be, so that [`atan2`] gives the yaw back exactly.
pub fn heading(yaw: f32) -> [f32; 2] {
    let [x, z] = sin_cos(yaw);
    let around = |value: f32| [value, value.next_up(), value.next_down()];
    let mut candidates = around(x).into_iter().flat_map(|x| around(z).map(|z| [x, z]));
    candidates.find(|&[x, z]| atan2(x, z) == yaw).unwrap_or([x, z])
}

/// Well-mixed bits from a list of words (the SplitMix64 finaliser, once for each).
pub fn mix(words: &[u64]) -> u64 {
    words.iter().fold(0, |state: u64, &word| {
        let mut bits = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    })
}

/// A replayable draw in [0, 1) from words such as the seed, an id, the tick and a purpose.
pub fn draw(words: &[u64]) -> f32 {
    (mix(words) >> 40) as f32 / (1 << 24) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yaw_survives_being_kept_as_a_heading() {
        for step in -314..=314 {
            let yaw = step as f32 / 100.0;
            let [x, z] = heading(yaw);
            assert_eq!(atan2(x, z), yaw);
        }
    }

    #[test]
    fn stored_numbers_are_finite_and_never_negative_zero() {
        let stored = [f32::NAN, -0.0, f32::INFINITY, f32::NEG_INFINITY].map(|value| storable(value).to_bits());
        assert_eq!(stored, [0.0, 0.0, f32::MAX, f32::MIN].map(f32::to_bits));
    }
}
