//! Lines through the level: sight, and walls between two points.

use super::Geometry;
use super::mesh::IndexedMesh;
use crate::math::{HAIR, Point, clamp, distance, flat, flat_distance, lerp, raised};
use crate::spec::{Blocks, Body, Door, Solid};

/// What stops a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstruction {
    Sight,
    Movement,
    /// As `Movement`, with every door open. A graph asks this, so that it never depends on a door.
    Fixed,
}

/// A mesh has no inside. A point counts as being in a solid if faces close it in on four sides within this many metres.
const SOLID_REACH: f32 = 2.0;

impl Geometry {
    /// Whether anything lies between two points, other than a solid that holds `except`. Nothing outside the bounds does.
    #[inline]
    pub fn is_obstructed(&self, from: Point, to: Point, by: Obstruction, except: Option<Point>) -> bool {
        if !from.iter().chain(&to).all(|part| part.is_finite()) {
            return true;
        }
        // One order for both directions, so that rounding never lets only one of two see the other.
        let (mut first, mut last) = if from <= to { (from, to) } else { (to, from) };
        let bounds = self.grid.bounds;
        if !bounds.contains(flat(first)) || !bounds.contains(flat(last)) {
            let whole =
                Solid { min: [bounds.min[0], f32::MIN, bounds.min[1]], max: [bounds.max[0], f32::MAX, bounds.max[1]] };
            let Some((enters, leaves)) = overlap(first, last, &whole, 0.0) else { return false };
            [first, last] = [enters, leaves].map(|fraction| {
                let point = lerp(first, last, fraction);
                [0, 1, 2].map(|axis| clamp(point[axis], whole.min[axis], whole.max[axis]))
            });
        }
        let lower = if first[1] < last[1] { first } else { last };
        (lower[1] < -HAIR && self.base_at(flat(lower)).is_some())
            || self
                .tiles
                .as_ref()
                .is_some_and(|tiles| tiles.block(flat(first), flat(last), except.map(|point| tiles.at(flat(point)))))
            || self.is_boxed(first, last, by, except)
            || self.mesh.as_ref().is_some_and(|mesh| {
                first_crossing(mesh, first, last).is_some()
                    && except.is_none_or(|_| is_more_than_its_solid(mesh, from, to))
            })
    }

    /// Whether a wall lies between two points on floors, other than a solid that holds `to`.
    #[inline]
    pub fn wall_between_feet(&self, from: Point, to: Point) -> bool {
        self.is_obstructed(raised(from, self.knee()), raised(to, self.knee()), Obstruction::Movement, Some(to))
    }

    #[inline]
    fn is_boxed(&self, from: Point, to: Point, by: Obstruction, except: Option<Point>) -> bool {
        if self.boxes_near.is_unused() && self.doors_near.is_unused() {
            return false;
        }
        let (slack, ignored) =
            (self.grid.tolerance * 0.25, if by == Obstruction::Sight { Blocks::Movement } else { Blocks::Sight });
        let any = |test: &mut dyn FnMut(&Solid) -> bool| {
            let mut test = |solid: &Solid| except.is_none_or(|point| !solid.holds(point, HAIR)) && test(solid);
            self.boxes_near
                .any_along(flat(from), flat(to), |(_, placed)| placed.blocks != ignored && test(&placed.solid))
                || by != Obstruction::Fixed
                    && self
                        .doors_near
                        .any_along(flat(from), flat(to), |&(id, ())| !self.door(id).open && test(&self.door(id).bounds))
        };
        let mut grazes = false;
        let is_hit = any(&mut |solid| {
            let touches = overlap(from, to, solid, 2.0 * slack).is_some();
            grazes |= touches;
            touches && overlap(from, to, solid, -slack).is_some()
        });
        if is_hit || !grazes {
            return is_hit;
        }
        // A line may run along one face. In the seam between two boxes it meets one of them whichever way it is moved.
        let (length, ends) = (flat_distance(flat(from), flat(to)), (8.0 * slack / distance(from, to)).min(0.5));
        let aside =
            if length > 0.0 { [(to[2] - from[2]) / length, 1.0, (from[0] - to[0]) / length] } else { [1.0, 0.0, 1.0] };
        [4.0 * slack, -4.0 * slack].into_iter().all(|shift| {
            let [from, to] = [ends, 1.0 - ends].map(|fraction| {
                let point = lerp(from, to, fraction);
                [0, 1, 2].map(|axis| point[axis] + aside[axis] * shift)
            });
            any(&mut |solid| overlap(from, to, solid, -slack).is_some())
        })
    }
}

impl Door {
    /// Whether a body whose feet go straight from one point to another touches the door, open or shut.
    #[doc(hidden)]
    #[inline]
    pub fn meets(&self, from: Point, to: Point, body: Body) -> bool {
        let (Solid { min, max }, radius) = (self.bounds, body.radius);
        let min = [min[0] - radius, min[1] - body.height + HAIR, min[2] - radius];
        overlap(from, to, &Solid { min, max: [max[0] + radius, max[1] - HAIR, max[2] + radius] }, 0.0).is_some()
    }
}

/// For a segment that crosses the mesh: whether it crosses more than the skin of a solid that `to` is in.
fn is_more_than_its_solid(mesh: &IndexedMesh, from: Point, to: Point) -> bool {
    let is_closed = |[x, z]: [f32; 2]| {
        first_crossing(mesh, to, [to[0] + x * SOLID_REACH, to[1], to[2] + z * SOLID_REACH]).is_some()
    };
    let skin = first_crossing(mesh, to, from)
        .filter(|_| [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].into_iter().all(is_closed));
    skin.is_none_or(|fraction| first_crossing(mesh, from, lerp(to, from, fraction)).is_some())
}

fn first_crossing(mesh: &IndexedMesh, from: Point, to: Point) -> Option<f32> {
    let first = std::cell::Cell::new(f32::INFINITY);
    mesh.for_each(
        |bounds| overlap(from, to, bounds, HAIR).is_some_and(|(enters, _)| enters < first.get()),
        |face| first.set(first.get().min(face.crossing(from, to).unwrap_or(f32::INFINITY))),
    );
    Some(first.get()).filter(|fraction| fraction.is_finite())
}

/// The fractions of a segment between which it is inside a box grown by `margin`. Shrinking stops at no thickness.
#[inline]
fn overlap(from: Point, to: Point, solid: &Solid, margin: f32) -> Option<(f32, f32)> {
    let (mut enters, mut leaves) = (0.0f32, 1.0f32);
    for axis in 0..3 {
        let margin = margin.max((solid.min[axis] - solid.max[axis]) * 0.5);
        let (low, high, length) =
            (solid.min[axis] - margin - from[axis], solid.max[axis] + margin - from[axis], to[axis] - from[axis]);
        if length == 0.0 {
            if low > 0.0 || high < 0.0 {
                return None;
            }
            continue;
        }
        let (a, b) = (low / length, high / length);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (enters <= leaves).then_some((enters, leaves))
}
