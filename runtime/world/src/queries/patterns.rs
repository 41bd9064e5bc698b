//! Generators: where candidates lie around the centre. They are worked out once for each type.

use npcc_core::math::sin_cos_degrees;
use npcc_core::model::{Generator, MAX_QUERY_POINTS};

/// In degrees. Turning by it again and again covers a disc evenly.
const GOLDEN_ANGLE: f64 = 137.507_764_050_037_85;

/// The x and z of each candidate, in the order that settles ties.
pub(super) fn offsets(generator: Generator) -> Vec<[f32; 2]> {
    match generator {
        Generator::Ring { radius, count } => {
            first(count, |index| polar(360.0 * f64::from(index) / f64::from(count), radius.into()))
        }
        Generator::Around { inner, outer, count } => first(count, |index| {
            // Spacing the squares of the radii gives each candidate an equal area.
            let [inner, outer] = [inner, outer].map(|radius| f64::from(radius) * f64::from(radius));
            polar(GOLDEN_ANGLE * f64::from(index), spread(inner, outer, index, count).sqrt())
        }),
        Generator::Grid { half, step } => {
            let side = Generator::grid_side(half, step);
            let [half, step] = [half, step].map(f64::from);
            let along = |index: u32| if index + 1 == side { half } else { f64::from(index) * step - half } as f32;
            first(side.saturating_mul(side), |index| [along(index % side), along(index / side)])
        }
        Generator::Arc { from, to, inner, outer, count, mirror } => {
            let unmirrored = if mirror { count.div_ceil(2) } else { count };
            first(count, |index| {
                let (side, index, count) = match index.checked_sub(unmirrored) {
                    None => (1.0, index, unmirrored),
                    Some(index) => (-1.0, index, count - unmirrored),
                };
                polar(
                    side * spread(from.into(), to.into(), index, count),
                    spread(inner.into(), outer.into(), index, count),
                )
            })
        }
    }
}

fn first(count: u32, offset: impl Fn(u32) -> [f32; 2]) -> Vec<[f32; 2]> {
    (0..count).take(MAX_QUERY_POINTS).map(offset).collect()
}

/// One of `count` evenly spaced values that include both ends. A lone one lies midway.
fn spread(first: f64, last: f64, index: u32, count: u32) -> f64 {
    let share = if count > 1 { f64::from(index) / f64::from(count - 1) } else { 0.5 };
    first + (last - first) * share
}

fn polar(degrees: f64, radius: f64) -> [f32; 2] {
    sin_cos_degrees((degrees % 360.0) as f32).map(|along| along * radius as f32)
}
