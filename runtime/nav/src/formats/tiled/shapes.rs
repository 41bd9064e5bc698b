//! Turns the objects of a Tiled map into blocked tiles.

use super::{Map, Object, Outline};
use crate::geometry::grid::{floor, trace};
use crate::math::cosine;
use crate::spec::Mask;

/// A shape drawn by hand may spill this far, in tiles, into a tile without blocking it.
const SPILL: f32 = 0.1;
const ELLIPSE_CORNERS: u32 = 32;
/// Corners farther out than this, in tiles, are drawn in, which bounds the time that an edge takes.
const FARTHEST: f64 = 1.0e6;

pub(super) fn block(mask: &mut Mask, [column, row]: [i32; 2]) {
    if mask.is_blocked(column, row).is_some() {
        mask.blocked[(row - mask.first[1]) as usize * mask.size[0] + (column - mask.first[0]) as usize] = true;
    }
}

/// Blocks the tiles under an object, and returns how many it looked at.
pub(super) fn draw(mask: &mut Mask, object: &Object, offset: [f64; 2], map: &Map) -> usize {
    let corners = corners(object, offset, map);
    let Some(&first) = corners.first() else { return 0 };
    let is_closed = !matches!(object.outline, Some(Outline::Line(_)));
    let edges = || corners.iter().copied().zip(corners[1..].iter().copied().chain(is_closed.then_some(first)));
    let extreme = |pick: fn(f32, f32) -> f32| corners.iter().fold(first, |a, b| [pick(a[0], b[0]), pick(a[1], b[1])]);
    let (low, high) = (extreme(f32::min), extreme(f32::max));
    let is_thin = !is_closed || (high[0] - low[0]).min(high[1] - low[1]) <= 2.0 * SPILL;

    let mut work = 0;
    for (from, to) in edges() {
        trace(from, to, |tile, enters, leaves| {
            let middle = [0, 1].map(|i| from[i] + (to[i] - from[i]) * (enters + leaves) * 0.5 - tile[i] as f32);
            if is_thin || middle.iter().all(|part| (SPILL..=1.0 - SPILL).contains(part)) {
                block(mask, tile);
            }
            work += 1;
            work <= crate::limits::COVERED_CELLS
        });
    }

    let end = |axis: usize| mask.first[axis] + mask.size[axis] as i32;
    let (first, end) = (mask.first, [end(0), end(1)]);
    let mut crossings = Vec::new();
    for row in (floor(low[1]).max(first[1])..(floor(high[1]) + 1).min(end[1])).filter(|_| is_closed) {
        let y = row as f32 + 0.5;
        let crossing = edges().filter(|(from, to)| (from[1] <= y) != (to[1] <= y));
        crossings.clear();
        crossings.extend(crossing.map(|(from, to)| from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1])));
        crossings.sort_by(f32::total_cmp);
        for &[left, right] in crossings.as_chunks().0 {
            let columns = floor(left + 0.5).max(first[0])..floor(right + 0.5).min(end[0]);
            work += columns.len();
            columns.for_each(|column| block(mask, [column, row]));
        }
        work += corners.len();
        if work > crate::limits::COVERED_CELLS {
            break;
        }
    }
    work
}

/// An object's outline, in tiles.
fn corners(object: &Object, offset: [f64; 2], map: &Map) -> Vec<[f32; 2]> {
    let is_isometric = map.orientation == "isometric";
    let (tile, offset) = if is_isometric { ([map.tile_size[1]; 2], [0.0; 2]) } else { (map.tile_size, offset) };
    let [width, height] = [0, 1].map(|axis| object.size[axis].or(object.tile.map(|_| tile[axis])).unwrap_or(0.0));
    let turned = |degrees: f64| [cosine(degrees), cosine(degrees - 90.0)];
    let points = match &object.outline {
        Some(Outline::Polygon(points) | Outline::Line(points)) => points.clone(),
        Some(Outline::Nothing) => Vec::new(),
        _ if width == 0.0 && height == 0.0 => Vec::new(),
        Some(Outline::Ellipse) => (0..ELLIPSE_CORNERS)
            .map(|corner| turned(f64::from(corner) * 360.0 / f64::from(ELLIPSE_CORNERS)))
            .map(|[x, y]| [(1.0 + x) * width / 2.0, (1.0 + y) * height / 2.0])
            .collect(),
        None => {
            // A tile stands on its position; every other object hangs from it.
            let far = if object.tile.is_some() { -height } else { height };
            vec![[0.0, 0.0], [width, 0.0], [width, far], [0.0, far]]
        }
    };
    let [cos, sin] = turned(object.rotation.unwrap_or(0.0));
    let place = |[x, y]: [f64; 2]| {
        let pixels = [x * cos - y * sin, x * sin + y * cos];
        [0, 1].map(|i| ((pixels[i] + object.position[i] + offset[i]) / tile[i]).clamp(-FARTHEST, FARTHEST) as f32)
    };
    points.into_iter().map(place).collect()
}
