//! Moves a body in a straight line until something stops it.
//!
//! Among tiles a body is a square less than a tile wide, so along each axis it is either within one tile or
//! straddles two. A sweep visits each change between the two in order, and so cannot pass through anything.

use super::Walkable;
use crate::graph::{Node, Side, Spot, TILE, UNIT_BITS};
use crate::math::Point;

/// Where a move ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    pub position: Point,
    /// Whether a wall or a ledge cut the move short along x, and along z.
    pub stopped: [bool; 2],
}

/// The node under a body's least corner, and whether the body reaches into the next tile along each axis.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    tile: [i32; 2],
    layer: u8,
    straddles: [bool; 2],
}

impl Walkable<'_> {
    /// A quick test of `N` short moves over level floor, laid out so that the compiler can use vectors. Where the
    /// answer is not 0, the body can go from `from` (x, y and z) to `to` (x and z) and stays at its height. For the
    /// rest, ask [`Self::slide`].
    #[inline(always)]
    #[doc(hidden)]
    pub fn are_open<const N: usize>(&self, from: [[f32; N]; 3], to: [[f32; N]; 2]) -> [u32; N] {
        // Adding this rounds a small number to a whole one and leaves it in the low bits, with no conversion.
        const ROUNDER: f32 = 12_582_912.0;
        let graph = &*self.graph;
        let size = graph.grid.size;
        // A little wider than the body, to cover any rounding that differs from a sweep's.
        let reach = (self.margins.touch + 2 + size[0].max(size[1]) / 2048) as f32 / TILE as f32;
        let per_metre = graph.units_per_metre / TILE as f32;
        let span = |axis: usize, a: f32, b: f32| {
            let tile = |at: f32, edge: f32| {
                let rounded = (at - graph.origin[axis]) * per_metre + (edge - 0.5) + ROUNDER;
                rounded.to_bits().wrapping_sub(ROUNDER.to_bits())
            };
            let (low, high) = if a < b { (a, b) } else { (b, a) };
            (tile(low, -reach), tile(high, reach).wrapping_sub(tile(low, -reach)))
        };
        let (mut places, mut stances) = ([0; N], [0; N]);
        for i in 0..N {
            let ((x, extra_x), (z, extra_z)) = (span(0, from[0][i], to[0][i]), span(1, from[2][i], to[1][i]));
            let is_short = (x < size[0] as u32) & (z < size[1] as u32) & ((extra_x | extra_z) <= 1);
            places[i] = if is_short { z * size[0] as u32 + x } else { 0 };
            stances[i] = if is_short { (1 + extra_x) * (1 + 3 * extra_z) } else { 0 };
        }
        let mut open = [0; N];
        for i in 0..N {
            open[i] = graph.summaries[places[i] as usize];
        }
        for i in 0..N {
            open[i] &= if open[i] ^ from[1][i].to_bits() <= Node::STANCE_BITS { stances[i] } else { 0 };
        }
        open
    }

    /// One of [`Self::are_open`], exactly.
    #[inline]
    pub(super) fn is_open(&self, from: Point, to: [f32; 2]) -> bool {
        let graph = &*self.graph;
        let (a, b) = (graph.in_units([from[0], from[2]]), graph.in_units(to));
        let low = [0, 1].map(|axis| (a[axis].min(b[axis]) - self.margins.touch) >> UNIT_BITS);
        let extra = [0, 1].map(|axis| ((a[axis].max(b[axis]) + self.margins.touch) >> UNIT_BITS) - low[axis]);
        if !graph.grid.contains(low) || (extra[0] | extra[1]) > 1 {
            return false;
        }
        let stance = Node::stance(extra.map(|tiles| tiles == 1));
        let summary = graph.summaries[(low[1] * graph.grid.size[0] + low[0]) as usize];
        summary & (!Node::STANCE_BITS | u32::from(stance)) == Node::summary(from[1], stance)
    }

    /// Moves the body by `step` (x and z), along any wall or ledge in its way, and follows the floor. It is `None`
    /// if the body has no room at `from`; see [`Self::snap`].
    pub fn slide(&self, from: Point, step: [f32; 2]) -> Option<Slide> {
        const MOST_PIECES: f32 = 64.0;
        let to = [from[0] + step[0], from[2] + step[1]];
        if self.is_open(from, to) {
            return Some(Slide { position: [to[0], from[1], to[1]], stopped: [false; 2] });
        }
        let mut spot = self.locate(from)?;
        if let Ok(end) = self.sweep(spot, self.graph.in_units(to), self.margins.touch) {
            return Some(Slide { position: self.standing(to, end), stopped: [false; 2] });
        }
        // One axis at a time, in pieces too short to go round anything.
        let longest = step[0].abs().max(step[1].abs());
        let pieces = (longest / self.graph.grid.cell_size + 1.0).min(MOST_PIECES) as u32;
        let order = if step[0].abs() >= step[1].abs() { [0, 1] } else { [1, 0] };
        let (mut position, mut stopped) = ([from[0], from[2]], [false; 2]);
        for axis in (0..pieces).flat_map(|_| order) {
            stopped[axis] = !self.push(&mut position, &mut spot, axis, step[axis] / pieces as f32);
        }
        Some(Slide { position: self.standing(position, spot), stopped })
    }

    /// Moves along one axis as far as there is room, and says whether that was the whole way.
    fn push(&self, position: &mut [f32; 2], spot: &mut Spot, axis: usize, metres: f32) -> bool {
        let mut to = *position;
        to[axis] += metres;
        let room = match self.sweep(*spot, self.graph.in_units(to), self.margins.touch) {
            Ok(end) => {
                (*position, *spot) = (to, end);
                return true;
            }
            // Stopping at the wider margin leaves the body where a route could start.
            Err(room) => room - (self.margins.leg - self.margins.touch),
        };
        if room > 0 {
            let mut stop = spot.at;
            stop[axis] += if metres < 0.0 { -room } else { room };
            to[axis] = self.graph.in_metres(stop)[axis];
            // Far from the origin, rounding may put even that inside the wall.
            if let Ok(end) = self.sweep(*spot, self.graph.in_units(to), self.margins.touch) {
                (*position, *spot) = (to, end);
            }
        }
        false
    }

    /// Whether the body, standing at `from`, can walk straight to the floor under `to`. A stealthy body also needs
    /// the way to be dark.
    pub fn is_straight(&self, from: Point, to: Point) -> bool {
        let Some(start) = self.footing(from) else { return false };
        let Ok(end) = self.sweep(start, self.graph.in_units([to[0], to[2]]), self.margins.touch) else { return false };
        let is_on_goal_floor =
            self.graph.node(end.tile(), end.layer).y == to[1] || self.footing(self.grounded(to)) == Some(end);
        is_on_goal_floor && self.exposure(start, end) == 0.0
    }

    /// Whether the body, standing at `from`, can walk straight to stand at `to`, however bright the way.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        self.footing(from).zip(self.footing(to)).is_some_and(|(from, to)| self.connects(from, to, self.margins.touch))
    }

    pub(super) fn connects(&self, from: Spot, to: Spot, margin: i32) -> bool {
        self.sweep(from, to.at, margin) == Ok(to)
    }

    /// How a body that reaches `margin` from `spot` stands, if it has room.
    #[inline]
    pub(super) fn stance(&self, spot: Spot, margin: i32) -> Option<Stance> {
        let mut stance = Stance { tile: spot.tile(), layer: spot.layer, straddles: [false; 2] };
        for axis in 0..2 {
            let (low, high) = ((spot.at[axis] - margin) >> UNIT_BITS, (spot.at[axis] + margin) >> UNIT_BITS);
            stance.straddles[axis] = low != high;
            if low < stance.tile[axis] {
                self.shift(&mut stance, Side::along(axis, false))?;
            }
        }
        self.allows(stance).then_some(stance)
    }

    #[inline]
    fn allows(&self, stance: Stance) -> bool {
        self.graph.node(stance.tile, stance.layer).stances & Node::stance(stance.straddles) != 0
    }

    #[inline]
    fn shift(&self, stance: &mut Stance, side: Side) -> Option<()> {
        stance.layer = self.graph.node(stance.tile, stance.layer).next[usize::from(side.0)];
        stance.tile = side.step(stance.tile, 1);
        (stance.layer != Node::NO_LAYER).then_some(())
    }

    /// The spot reached at `to`; or, if the way is barred, how many units were free along the axis that barred it.
    pub(super) fn sweep(&self, from: Spot, to: [i32; 2], margin: i32) -> Result<Spot, i32> {
        if self.graph.region(self.region_of(from)).holds([from.at, to], margin) {
            return Ok(Spot { at: to, ..from });
        }
        let mut stance = self.stance(from, margin).ok_or(0)?;
        let length = [0, 1].map(|axis| i64::from(to[axis] - from.at[axis]).abs());
        let forward = [0, 1].map(|axis| to[axis] > from.at[axis]);
        // How far along each axis the next change comes: the front edge enters a tile, or the back edge leaves one.
        let mut next = [0, 1].map(|axis| {
            let edge = from.at[axis] + if forward[axis] != stance.straddles[axis] { margin } else { -margin };
            i64::from(if forward[axis] { TILE - (edge & (TILE - 1)) } else { (edge & (TILE - 1)) + 1 })
        });
        loop {
            let axis = match [next[0] <= length[0], next[1] <= length[1]] {
                [false, false] => break,
                [true, true] => {
                    let (x_time, z_time) = (next[0] * length[1], next[1] * length[0]);
                    usize::from(z_time < x_time || (z_time == x_time && stance.straddles[1]))
                }
                [x_is_due, _] => usize::from(!x_is_due),
            };
            let room = next[axis] as i32 - 1;
            let enters = !stance.straddles[axis];
            stance.straddles[axis] = enters;
            if enters != forward[axis] {
                self.shift(&mut stance, Side::along(axis, forward[axis])).ok_or(room)?;
            }
            if enters && !self.allows(stance) {
                return Err(room);
            }
            next[axis] += i64::from(if enters { 2 * margin } else { TILE - 2 * margin });
        }
        for (axis, units) in to.into_iter().enumerate() {
            if stance.tile[axis] < units >> UNIT_BITS {
                self.shift(&mut stance, Side::along(axis, true)).ok_or(0)?;
            }
        }
        Ok(Spot { at: to, layer: stance.layer })
    }
}
