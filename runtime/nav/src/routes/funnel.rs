//! Pulls a chain of regions into a taut line.
//!
//! Each portal gives two gates, one a body's margin before it and one after, so that whatever passes through the
//! gates clears the corners. The funnel algorithm (Lee and Preparata, 1984) finds the shortest line through them.
//! Where regions meet in open ground that line can bend round nothing, and a last pass removes such bends.

use super::search::Search;
use super::{Walkable, Waypoint};
use crate::geometry::grid::floor;
use crate::graph::{Jump, Portal, RegionId, Spot, TILE};

#[derive(Clone, Copy)]
pub(super) enum Crossing {
    /// Out of this region.
    Portal(RegionId, Portal),
    Jump(Jump),
}

/// Its ends, to the left and to the right of the way through.
pub(super) type Gate = [Spot; 2];

impl Walkable<'_> {
    /// Gives `visit` the waypoints after `start` along the search's crossings, and returns the work done.
    pub(super) fn pull(&self, search: &mut Search, mut start: Spot, end: Spot, mut visit: impl FnMut(Waypoint)) -> u32 {
        let Search { crossings, gates, corners, .. } = search;
        let mut tiles_swept = 0;
        for stretch in crossings.split_inclusive(|crossing| matches!(crossing, Crossing::Jump(_))).chain([&[][..]]) {
            let inside = |region, at| self.graph.region(region).nearest(at, self.margins.corner);
            let jump = match stretch.last() {
                Some(Crossing::Jump(jump)) => Some((inside(jump.from, jump.start), inside(jump.to, jump.end))),
                _ => None,
            };
            let stop = jump.map_or(end, |(take_off, _)| take_off);
            self.list_gates(start, stretch, stop, gates);
            corners.clear();
            corners.push(start);
            funnel(gates, corners);
            corners.push(stop);
            corners.dedup();
            tiles_swept += self.straighten(corners);
            corners[1..].iter().for_each(|&corner| visit(Waypoint { position: self.point(corner), by_link: false }));
            let Some((_, landing)) = jump else { break };
            visit(Waypoint { position: self.point(landing), by_link: true });
            start = landing;
        }
        crossings.len() as u32 / 2 + tiles_swept / 8
    }

    fn list_gates(&self, start: Spot, crossings: &[Crossing], stop: Spot, gates: &mut Vec<Gate>) {
        let margin = self.margins.corner;
        // A little deeper in than any gate, since the funnel cannot start or end on one.
        let inside = |spot: Spot| [self.graph.region(self.region_of(spot)).nearest(spot.at, margin + 2); 2];
        gates.clear();
        gates.push(inside(start));
        let mut last_side = None;
        for crossing in crossings {
            let Crossing::Portal(from, portal) = crossing else { continue };
            let (axis, sign) = (portal.side.axis(), portal.side.sign());
            let mut ends =
                [i32::from(portal.ends[0]) * TILE + margin + 1, i32::from(portal.ends[1]) * TILE - margin - 2];
            if (sign > 0) == (axis == 0) {
                ends.reverse();
            }
            let gate = |region: RegionId, toward: i32| {
                let line = i32::from(portal.line) * TILE + if toward > 0 { margin } else { -margin - 1 };
                let layer = self.graph.region(region).layer;
                ends.map(|end| Spot { at: if axis == 0 { [line, end] } else { [end, line] }, layer })
            };
            let before = gate(*from, -sign);
            // Leaving by the side that it came in by, the line has to run along that side.
            if last_side == Some(portal.side.opposite()) {
                let (entered, along) = (gates[gates.len() - 1], 1 - axis);
                let nearest = |gate: Gate, to: Spot| {
                    gate[usize::from(
                        (gate[1].at[along] - to.at[along]).abs() < (gate[0].at[along] - to.at[along]).abs(),
                    )]
                };
                gates.pop();
                gates.extend([[nearest(entered, before[0]); 2], [nearest(before, entered[0]); 2]]);
            } else {
                gates.push(before);
            }
            gates.push(gate(portal.to, sign));
            last_side = Some(portal.side);
        }
        gates.push(inside(stop));
    }

    /// Drops each corner that can be cut, and returns how many tiles that took to find out.
    fn straighten(&self, corners: &mut Vec<Spot>) -> u32 {
        let (mut kept, mut tiles) = (0, 0);
        for index in 1..corners.len() {
            let (from, corner) = (corners[kept], corners[index]);
            let can_cut = corners.get(index + 1).is_some_and(|&to| {
                if self.is_wrapped(from, corner, to) {
                    return false;
                }
                tiles += (from.at[0].abs_diff(to.at[0]) + from.at[1].abs_diff(to.at[1])) / TILE as u32;
                // The ends of a route may be nearer to a wall than its corners ever are.
                let is_end = kept == 0 || index + 2 == corners.len();
                self.connects(from, to, if is_end { self.margins.touch } else { self.margins.leg })
                    && self.exposure(from, to) <= self.exposure(from, corner) + self.exposure(corner, to)
            });
            if !can_cut {
                kept += 1;
                corners[kept] = corner;
            }
        }
        corners.truncate(kept + 1);
        tiles
    }

    /// Whether the line plainly bends round a wall: just inside the bend, the body has no room.
    fn is_wrapped(&self, from: Spot, corner: Spot, to: Spot) -> bool {
        let reach = self.margins.corner + 4;
        let wall_side = corner.at.map(|units| if units & (TILE - 1) < TILE / 2 { -1 } else { 1 });
        let wall = [0, 1].map(|axis| corner.at[axis] + wall_side[axis] * reach);
        let bend = turn(from.at, corner.at, to.at).signum();
        let is_inside = |a: Spot, b: Spot| turn(a.at, b.at, wall).signum() == bend;
        // Past the straight line from `from` to `to`, the wall would not be in its way.
        is_inside(from, corner) && is_inside(corner, to) && is_inside(to, from) && self.stance(corner, reach).is_none()
    }

    /// What light adds to the cost of a straight leg, for a stealthy body.
    pub(super) fn exposure(&self, from: Spot, to: Spot) -> f32 {
        if !self.graph.shape.stealth {
            return 0.0;
        }
        let (from, to) = (self.point(from), self.point(to));
        let length = crate::math::distance(from, to);
        let samples = floor(length / self.graph.grid.cell_size) + 1;
        let light = (0..samples).fold(0.0, |sum, sample| {
            let fraction = (sample as f32 + 0.5) / samples as f32;
            sum + self.geometry.lights.at([0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * fraction))
        });
        light * self.geometry.stealth_cost * length / samples as f32
    }
}

/// Adds the corners of the shortest line from the first gate to the last, which are both single points.
fn funnel(gates: &[Gate], corners: &mut Vec<Spot>) {
    let mut apex = gates[0][0];
    corners.push(apex);
    // The gate that bounds the funnel on each side.
    let mut bounds = [0, 0];
    let mut next = 1;
    'gates: while let Some(gate) = gates.get(next) {
        for (side, inward) in [(0, -1), (1, 1)] {
            let (own, other) = (gates[bounds[side]][side], gates[bounds[1 - side]][1 - side]);
            if turn(apex.at, own.at, gate[side].at) * inward < 0 {
                continue;
            }
            if turn(apex.at, other.at, gate[side].at) * inward > 0 {
                apex = other;
                corners.push(apex);
                next = bounds[1 - side] + 1;
                bounds = [next; 2];
                if next == gates.len() {
                    return;
                }
                next += 1;
                continue 'gates;
            }
            bounds[side] = next;
        }
        next += 1;
    }
    corners.push(gates[gates.len() - 1][0]);
}

/// Positive if `c` is to the left of the way from `a` to `b`, with x to the right and z up the page.
fn turn(a: [i32; 2], b: [i32; 2], c: [i32; 2]) -> i64 {
    i64::from(b[0] - a[0]) * i64::from(c[1] - a[1]) - i64::from(b[1] - a[1]) * i64::from(c[0] - a[0])
}
