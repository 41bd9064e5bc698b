//! Lines through the level: sight, and the probe for a wall or ledge ahead.

use super::{Floor, HAIR, Solids, Span};
use crate::geometry::grid::trace;
use crate::math::Point;
use crate::spec::Solid;

impl Solids {
    pub fn line_of_sight(&self, from: Point, to: Point) -> bool {
        if !from.iter().chain(&to).all(|part| part.is_finite()) {
            return false;
        }
        // One order for both directions, so that rounding never lets only one of two see the other.
        let (from, to) = if from <= to { (from, to) } else { (to, from) };
        let in_cells = |[x, y, z]: Point| {
            let [x, z] = self.grid.in_cells([x, z]);
            [x, y, z]
        };
        let size = self.grid.size.map(|cells| cells as f32);
        let (start, end) = (in_cells(from), in_cells(to));
        let Some((enters, leaves)) = overlap(start, end, [0.0, f32::MIN, 0.0], [size[0], f32::MAX, size[1]]) else {
            return true;
        };
        let along = |fraction: f32| {
            let [x, y, z] = [0, 1, 2].map(|axis| start[axis] + (end[axis] - start[axis]) * fraction);
            ([x.clamp(0.0, size[0]), z.clamp(0.0, size[1])], y)
        };
        let ((first, first_y), (last, last_y)) = (along(enters), along(leaves));
        let mut boxes_missed_in = usize::MAX;
        trace(first, last, |cell, enters, leaves| {
            let heights = [enters, leaves].map(|fraction| first_y + (last_y - first_y) * fraction);
            let (low, high) = (heights[0].min(heights[1]), heights[0].max(heights[1]));
            // A slope fills its cell to its highest point, except where the ray may start or end on it.
            let is_end = enters <= 0.0 || leaves >= 1.0;
            let crosses =
                |span: Span| low < if is_end { span.low() } else { span.top } - HAIR && high > span.bottom - 2.0 * HAIR;
            if !self.spans(cell).iter().any(|&span| crosses(span)) {
                return true;
            }
            let mut clear = true;
            self.for_each_base_span(cell, |span| clear &= !crosses(span));
            // Boxes grow to whole cells for walking, but hide only what they really cover.
            let cluster = self.grid.address(cell).0;
            if clear && cluster != boxes_missed_in {
                clear = !self.boxes[cluster].values().any(|solid| hits(solid, from, to));
                boxes_missed_in = cluster;
            }
            clear
        })
    }

    /// Whether a wall, a ledge or a low ceiling lies within `reach` of `from`, toward the unit vector `direction`.
    pub fn blocked_ahead(&self, from: Point, direction: [f32; 2], reach: f32, height: f32) -> bool {
        let Some(mut floor) = self.floor_under(from) else { return true };
        let start = self.grid.in_cells([from[0], from[2]]);
        let end = self.grid.in_cells([from[0] + direction[0] * reach, from[2] + direction[1] * reach]);
        !trace(start, end, |cell, _, _| {
            let next = self.floors(cell).find(|&next: &Floor| floor.joins(next, self.step_height, height));
            next.map(|next| floor = next).is_some()
        })
    }
}

fn hits(solid: &Solid, from: Point, to: Point) -> bool {
    // Grazing a face is not a hit, but a box with no thickness still has to block.
    let inset = [0, 1, 2].map(|axis| ((solid.max[axis] - solid.min[axis]) * 0.5).min(0.1 * HAIR));
    let (min, max) = ([0, 1, 2].map(|i| solid.min[i] + inset[i]), [0, 1, 2].map(|i| solid.max[i] - inset[i]));
    overlap(from, to, min, max).is_some()
}

/// The fractions of a segment between which it is inside a box.
fn overlap(from: Point, to: Point, min: Point, max: Point) -> Option<(f32, f32)> {
    let (mut enters, mut leaves) = (0.0f32, 1.0f32);
    for axis in 0..3 {
        let length = to[axis] - from[axis];
        if length == 0.0 {
            if from[axis] < min[axis] || from[axis] > max[axis] {
                return None;
            }
            continue;
        }
        let (a, b) = ((min[axis] - from[axis]) / length, (max[axis] - from[axis]) / length);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (enters <= leaves).then_some((enters, leaves))
}
