//! Pulls a chain of regions into a taut line.
//!
//! Each portal gives a gate, whose ends are set back a little from the walls to leave room for turning. The funnel
//! algorithm (Lee and Preparata, 1984) finds the shortest line through the gates. Where regions meet in open ground that
//! line can bend round nothing, and a last pass removes such bends.

use super::{Leg, Walkable, Way};
use crate::graph::{Jump, Portal, Region, RegionId, Spot};
use crate::math::{Flat, clamp, flat_distance};
use crate::spec::{DoorId, Passage};

/// In metres.
const TURNING_ROOM: f32 = 0.05;
/// How far outside a shut door a body waits, in metres.
const DOORSTEP: f32 = 0.05;

#[derive(Clone, Copy)]
pub(super) enum Crossing {
    /// Out of this region.
    Portal(RegionId, Portal),
    Jump(Jump),
}

/// A place at which the line may bend.
#[derive(Clone, Copy)]
struct Corner {
    spot: Spot,
    /// The corner of the obstacle that it is set back from.
    wall: Option<Flat>,
}

/// Memory to reuse.
#[derive(Default)]
pub(super) struct Funnel {
    pub crossings: Vec<Crossing>,
    /// The ends of each, to the left and to the right of the way through.
    gates: Vec<[Corner; 2]>,
    corners: Vec<Corner>,
}

/// A part of a route that is not simply walked.
struct Interruption {
    /// The crossings that it takes the place of.
    crossings: std::ops::Range<usize>,
    ends: [Spot; 2],
    way: Way,
}

impl Corner {
    fn open(spot: Spot) -> Self {
        Self { spot, wall: None }
    }
}

impl Walkable<'_> {
    /// Gives `visit` the legs from `start` along the crossings, and returns the work done.
    pub(super) fn pull(&self, memory: &mut Funnel, mut start: Spot, end: Spot, mut visit: impl FnMut(Leg)) -> u32 {
        let (Funnel { crossings, gates, corners }, mut sweeps) = (memory, 0);
        let mut rest = &crossings[..];
        loop {
            let interruption = self.first_interruption(rest);
            let (stretch, stop) =
                interruption.as_ref().map_or((rest, end), |it| (&rest[..it.crossings.start], it.ends[0]));
            self.list_gates(start, stretch, stop, gates);
            corners.clear();
            corners.push(Corner::open(start));
            funnel(gates, corners);
            corners.push(Corner::open(stop));
            corners.dedup_by_key(|corner| corner.spot.at);
            sweeps += self.straighten(corners);
            corners[1..].iter().for_each(|corner| visit(Leg { end: self.point(corner.spot), way: Way::Walk }));
            let Some(Interruption { crossings, ends: [_, landing], way }) = interruption else { break };
            visit(Leg { end: self.point(landing), way });
            (start, rest) = (landing, &rest[crossings.end..]);
        }
        crossings.len() as u32 / 2 + 2 * sweeps
    }

    fn first_interruption(&self, crossings: &[Crossing]) -> Option<Interruption> {
        crossings.iter().enumerate().find_map(|(index, crossing)| match *crossing {
            Crossing::Jump(Jump { start, end, link, .. }) => {
                let way = if link == Passage::NONE { Way::Drop } else { Way::Through(link) };
                Some(Interruption { crossings: index..index + 1, ends: [start, end], way })
            }
            Crossing::Portal(from, portal) => {
                let door = self.doors_entered(from, portal.to).next().filter(|_| portal.is_gated)?;
                Some(self.through_door(crossings, index, (from, portal), door))
            }
        })
    }

    /// From just outside the portal that leads into a shut door to just past the one that leads out of it.
    fn through_door(
        &self,
        crossings: &[Crossing],
        first: usize,
        (from, entry): (RegionId, Portal),
        door: DoorId,
    ) -> Interruption {
        let (mut exit, mut end, mut common) = (entry, first + 1, entry.ends);
        while let Some(&Crossing::Portal(_, next)) =
            crossings.get(end).filter(|_| self.graph.doors(exit.to).contains(&door))
        {
            if next.side.axis() == entry.side.axis() {
                common = [common[0].max(next.ends[0]), common[1].min(next.ends[1])];
            }
            (exit, end) = (next, end + 1);
        }
        let beside = |portal: Portal, region: RegionId, toward: f32| {
            let ends = if portal.side.axis() == entry.side.axis() { common } else { portal.ends };
            let mut at = portal.point(clamp((ends[0] + ends[1]) * 0.5, portal.ends[0], portal.ends[1]));
            at[portal.side.axis()] += toward * portal.side.sign() * DOORSTEP;
            Spot { at: self.graph.region(region).clamped(at, 2.0 * self.graph.grid.tolerance), region }
        };
        let ends = [beside(entry, from, -1.0), beside(exit, exit.to, 1.0)];
        Interruption { crossings: first..end, ends, way: Way::Through(Passage::of_door(door)) }
    }

    fn list_gates(&self, start: Spot, crossings: &[Crossing], stop: Spot, gates: &mut Vec<[Corner; 2]>) {
        let graph = &*self.graph;
        // Not quite on a side, since the funnel cannot start or end on a gate.
        let inside = |spot: Spot| {
            [Corner::open(Spot { at: graph.region(spot.region).clamped(spot.at, 0.5 * graph.grid.tolerance), ..spot });
                2]
        };
        gates.clear();
        gates.push(inside(start));
        let mut last: Option<&Portal> = None;
        for crossing in crossings {
            let Crossing::Portal(from, portal) = crossing else { continue };
            let (across, along) = (portal.side.axis(), 1 - portal.side.axis());
            let has_room = [start, stop].iter().all(|end| {
                (end.at[across] - portal.line).abs() > 1.5 * TURNING_ROOM || ![*from, portal.to].contains(&end.region)
            });
            let regions = [graph.region(*from), graph.region(portal.to)];
            let corner = |end| corner(portal, *from, regions, end, has_room);
            let mut gate = [corner(0), corner(1)];
            if (portal.side.sign() > 0.0) == (across == 0) {
                gate.reverse();
            }
            // A gate narrowed to whichever of its ends is nearer to a position.
            let nearer = |gate: [Corner; 2], to: Flat| {
                [gate[usize::from(
                    (gate[1].spot.at[along] - to[along]).abs() < (gate[0].spot.at[along] - to[along]).abs(),
                )]; 2]
            };
            let (before, weights) = (gates.len() - 1, [regions[0].weight, regions[1].weight]);
            if last.is_some_and(|last| last.side == portal.side.opposite()) {
                // Leaving by the side that it came in by, the line has to run along that side.
                let entered = gates[before];
                (gates[before], gate) = (nearer(entered, gate[0].spot.at), nearer(gate, entered[0].spot.at));
            } else if weights[0] != weights[1] && weights[0].min(weights[1]) < 1.0 {
                // A road is joined as soon as it can be, and left as late.
                let toward = if weights[1] < weights[0] { gates[before][0].spot.at } else { stop.at };
                let at = portal.point(clamp(toward[along], portal.ends[0], portal.ends[1]));
                let region = if weights[1] < weights[0] { portal.to } else { *from };
                gate = [Corner::open(Spot { at: graph.region(region).clamped(at, TURNING_ROOM), region }); 2];
            }
            gates.push(gate);
            last = Some(portal);
        }
        gates.push(inside(stop));
    }

    /// Drops each corner that can be cut, and returns how many sweeps that took.
    fn straighten(&self, corners: &mut Vec<Corner>) -> u32 {
        let (mut kept, mut sweeps, is_weighted) = (0, 0, self.graph.weights != [1.0; 2]);
        for index in 1..corners.len() {
            let (from, corner) = (corners[kept].spot, corners[index]);
            let can_cut = corners.get(index + 1).is_some_and(|&Corner { spot: to, .. }| {
                if corner.wall.is_some_and(|wall| is_in_triangle(wall, [from.at, corner.spot.at, to.at])) {
                    return false;
                }
                sweeps += 1 + flat_distance(from.at, to.at) as u32 / 16;
                let round = || Some(self.straight_cost(from, corner.spot)? + self.straight_cost(corner.spot, to)?);
                self.straight_cost(from, to)
                    .is_some_and(|cost| !is_weighted || round().is_none_or(|round| cost <= round * 1.0001))
            });
            if !can_cut {
                kept += 1;
                corners[kept] = corner;
            }
        }
        corners.truncate(kept + 1);
        sweeps
    }
}

/// One end of a portal's gate. At a square corner it is set back from both faces, if there is room.
#[inline(always)]
fn corner(portal: &Portal, from: RegionId, regions: [&Region; 2], end: usize, has_room: bool) -> Corner {
    let back = TURNING_ROOM.min((portal.ends[1] - portal.ends[0]) * 0.4);
    let at = portal.point(portal.ends[end] + if end == 0 { back } else { -back });
    let mut corner = Corner {
        spot: Spot { at, region: portal.to },
        wall: portal.is_walled[end].then(|| portal.point(portal.ends[end])),
    };
    if portal.is_walled[end] && has_room {
        let overhang = |region: &&Region| (region.span(portal.line)[end] - portal.ends[end]).abs() > 2.0 * back;
        if let Some(wider) = regions.iter().position(overhang) {
            let depth = back.min((regions[wider].z[1] - regions[wider].z[0]) * 0.4);
            let toward = if wider == 0 { -portal.side.sign() } else { portal.side.sign() };
            let at = [at[0], at[1] + toward * depth];
            if regions[wider].depth(at) > 0.0 {
                corner.spot = Spot { at, region: [from, portal.to][wider] };
            }
        }
    }
    corner
}

/// Adds the corners of the shortest line from the first gate to the last, which are both single points.
fn funnel(gates: &[[Corner; 2]], corners: &mut Vec<Corner>) {
    let mut apex = gates[0][0];
    corners.push(apex);
    // The corner that bounds the funnel on each side, and its gate.
    let mut bounds = [(apex, 0); 2];
    let mut next = 1;
    'gates: while let Some(&gate) = gates.get(next) {
        let is_first = bounds.iter().all(|(bound, _)| bound.spot.at == apex.spot.at);
        let gate = if is_first { facing(gate, apex) } else { gate };
        for (side, inward) in [(0, -1.0), (1, 1.0)] {
            let past = |(bound, _): (Corner, usize)| turn(apex.spot.at, bound.spot.at, gate[side].spot.at) * inward;
            if past(bounds[side]) < 0.0 {
                continue;
            }
            let other = bounds[1 - side];
            if past(other) > 0.0 {
                (apex, bounds, next) = (other.0, [other; 2], other.1 + 1);
                corners.push(apex);
                continue 'gates;
            }
            bounds[side] = (gate[side], next);
        }
        next += 1;
    }
    corners.push(gates[gates.len() - 1][0]);
}

/// The part of a gate that is still to be passed. One whose ends have been set back may face away from the corner before
/// it, and would then open the funnel to all that lies behind the wall.
fn facing(gate: [Corner; 2], apex: Corner) -> [Corner; 2] {
    let (at, [left, right]) = (apex.spot.at, gate.map(|end| end.spot.at));
    if turn(at, left, right) <= 0.0 {
        return gate;
    }
    let is_beyond = |end: Flat, other: Flat| (0..2).map(|i| (at[i] - end[i]) * (other[i] - end[i])).sum::<f32>() < 0.0;
    [if is_beyond(left, right) {
        gate[0]
    } else if is_beyond(right, left) {
        gate[1]
    } else {
        apex
    }; 2]
}

fn is_in_triangle(point: Flat, [a, b, c]: [Flat; 3]) -> bool {
    let bend = turn(a, b, c);
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| turn(from, to, point) * bend > 0.0)
}

/// Positive if `c` is to the left of the way from `a` to `b`, with x to the right and z up the page.
#[inline]
fn turn(a: Flat, b: Flat, c: Flat) -> f64 {
    f64::from(b[0] - a[0]) * f64::from(c[1] - a[1]) - f64::from(b[1] - a[1]) * f64::from(c[0] - a[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_that_faces_away_from_a_corner_does_not_hide_those_after_it() {
        let ends = [
            [[2.0, 2.0]; 2],
            [[0.0, 0.001]; 2],
            [[-0.034, 0.0], [-0.051, -0.034]],
            [[-4.0, -2.0], [-4.5, -2.0]],
            [[-4.0, -3.0], [-4.5, -3.0]],
            [[-60.0, -4.0]; 2],
        ];
        let gates = ends.map(|gate| gate.map(|at| Corner::open(Spot { at, ..Spot::default() })));
        let mut corners = Vec::new();
        funnel(&gates, &mut corners);
        assert!(corners.iter().any(|corner| corner.spot.at == [-4.5, -3.0]));
    }
}
