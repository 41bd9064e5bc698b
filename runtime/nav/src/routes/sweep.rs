//! Moves a body in a straight line until something stops it, from region to region.

use std::hint::select_unpredictable;

use super::Walkable;
use crate::graph::{Portal, RegionId, Side, Spot};
use crate::math::{Flat, Point, clamp, flat, flat_distance, lerp};

/// A goal in plain view within this many metres is walked to straight, though cheaper ground lies beside the way.
const NO_DETOUR_WITHIN: f32 = 10.0;

/// Where a move ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    pub position: Point,
    /// Whether a wall or a ledge cut the move short along x, and along z.
    pub stopped: [bool; 2],
    /// The x and z of the unit vector away from each of the walls that it ended against; zero for none.
    #[doc(hidden)]
    pub walls: [[f32; 2]; 2],
    /// The least x, least z, greatest x and greatest z of level floor round `position`, in which the body can move
    /// freely until the level is edited. It may be empty.
    #[doc(hidden)]
    pub free: [f32; 4],
    /// For [`Walkable::expect_in`].
    #[doc(hidden)]
    pub region: u32,
}

/// Where a sweep was stopped.
struct Hit {
    region: RegionId,
    fraction: f32,
    side: Side,
}

impl Walkable<'_> {
    /// Moves the body by `step` (x and z), along any wall or ledge in its way, and follows the floor. It is `None`
    /// if the body has no room at `from`; see [`Self::snap`].
    pub fn slide(&self, from: Point, mut step: [f32; 2]) -> Option<Slide> {
        const MAX_WALLS: usize = 4;
        /// A longer step, or NaN, moves nothing, so that no product below can overflow.
        const MAX_STEP: f32 = 1.0e15;
        let (graph, mut spot) = (&*self.graph, self.locate(from)?);
        let (wanted, mut walls, mut stopped) = (step, [[0.0; 2]; 2], [false; 2]);
        for _ in (0..MAX_WALLS).take_while(|_| wanted.iter().all(|part| part.abs() < MAX_STEP)) {
            let to = [spot.at[0] + step[0], spot.at[1] + step[1]];
            let Hit { region: id, fraction, side } = match self.sweep(spot, to, |_, _| {}) {
                Ok(id) => {
                    spot = self.inside(Spot { at: to, region: id });
                    break;
                }
                Err(hit) => hit,
            };
            let normal = graph.region(id).normal(side);
            let at = lerp(spot.at, to, fraction);
            let at = [0, 1].map(|axis| at[axis] + normal[axis] * graph.grid.tolerance);
            spot = Spot { at: graph.region(id).nearest(at, 0.0), region: id };
            stopped = [0, 1].map(|axis| stopped[axis] || normal[axis] != 0.0);
            walls = [normal, walls[0]];
            let along = (step[1] * normal[0] - step[0] * normal[1]) * (1.0 - fraction);
            step = [-normal[1] * along, normal[0] * along];
            // In a corner, the way along one wall leads back into the other.
            if dot(step, wanted) <= 0.0 || dot(step, walls[1]) < 0.0 {
                break;
            }
        }
        Some(Slide { position: self.point(spot), stopped, walls, free: self.free_floor(spot), region: spot.region.0 })
    }

    /// A sweep may end just outside its region: in the next one, or in a wall.
    #[inline]
    fn inside(&self, spot: Spot) -> Spot {
        if self.graph.region(spot.region).depth(spot.at) >= 0.0 {
            return spot;
        }
        let next = self
            .locate([spot.at[0], self.graph.rough_height(spot), spot.at[1]])
            .filter(|next| !self.is_shut_in(next.region));
        let region = next.unwrap_or(spot).region;
        Spot { at: self.graph.region(region).nearest(spot.at, 0.0), region }
    }

    fn free_floor(&self, spot: Spot) -> [f32; 4] {
        let region = self.graph.region(spot.region);
        if !region.is_level() {
            return [f32::MAX, f32::MAX, f32::MIN, f32::MIN];
        }
        let reach = if region.is_rectangle() {
            f32::MAX
        } else {
            0.7 * region.depths(spot.at)[0].min(region.depths(spot.at)[2]).max(0.0)
        };
        let [near, far] = [-reach, reach].map(|offset| clamp(spot.at[1] + offset, region.z[0], region.z[1]));
        let (a, b) = (region.span(near), region.span(far));
        [a[0].max(b[0]), near, a[1].min(b[1]), far]
    }

    /// Whether the body, standing at `from`, can walk straight to the floor under `to`, and has no reason to go round.
    /// A stealthy body needs the way to be dark.
    pub fn is_straight(&self, from: Point, to: Point) -> bool {
        let Some(end) = self.locate(from).and_then(|start| self.straight_to(start, flat(to))) else { return false };
        let y = self.point(end)[1];
        y == to[1] || (y - self.grounded(to)[1]).abs() <= self.graph.height_slack(true).min(self.graph.size.storey)
    }

    /// Where a straight walk ends, if nothing stops it and no other way can be cheaper.
    pub(super) fn straight_to(&self, start: Spot, to: Flat) -> Option<Spot> {
        let [least, most] = self.graph.weights;
        let plain = if flat_distance(start.at, to) <= NO_DETOUR_WITHIN { 1.0 } else { least };
        let mut is_cheap = true;
        let region = self.sweep(start, to, |region, share| {
            is_cheap &= most <= plain || share <= 0.0 || self.graph.region(region).weight <= plain
        });
        region.ok().filter(|_| is_cheap).map(|region| Spot { at: to, region })
    }

    /// Whether the body, standing at `from`, can walk straight to stand at `to`, whatever that costs.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        let Some(region) = self.locate(from).and_then(|start| self.sweep(start, flat(to), |_, _| {}).ok()) else {
            return false;
        };
        self.is_at_height(Spot { at: flat(to), region }, to[1])
    }

    /// What a straight walk costs, if nothing stops it. A metre of plain floor costs 1.
    #[doc(hidden)]
    pub fn line_cost(&self, from: Point, to: Point) -> Option<f32> {
        self.straight_cost(self.locate(from)?, self.locate(to)?)
    }

    /// What a straight walk costs, if it ends on the floor that `to` is on.
    pub(super) fn straight_cost(&self, from: Spot, to: Spot) -> Option<f32> {
        let mut weight = 0.0;
        let region =
            self.sweep(from, to.at, |region, share| weight += share * self.graph.region(region).weight).ok()?;
        let arrives = region == to.region || self.is_at_height(Spot { region, ..to }, self.point(to)[1]);
        arrives.then(|| weight * flat_distance(from.at, to.at))
    }

    pub(super) fn is_at_height(&self, spot: Spot, y: f32) -> bool {
        (self.point(spot)[1] - y).abs() <= self.graph.size.storey.max(self.graph.size.step)
    }

    /// The region in which a straight move ends. `visit` is given each region on the way, and its share of the move.
    #[inline]
    fn sweep(&self, from: Spot, to: Flat, mut visit: impl FnMut(RegionId, f32)) -> Result<RegionId, Hit> {
        let (graph, tolerance) = (&*self.graph, self.graph.grid.tolerance);
        let (mut id, mut entered) = (from.region, 0.0f32);
        // The regions met since the move last got anywhere. At a corner it may pass through several.
        let (mut met, mut met_count, mut met_at) = ([id; 8], 1, 0.0);
        let progress = 4.0 * tolerance / flat_distance(from.at, to);
        loop {
            let region = graph.region(id);
            let (fraction, side) = exit(region.depths(from.at), region.depths(to), tolerance);
            let fraction = fraction.max(entered);
            visit(id, fraction.min(1.0) - entered);
            if fraction > 1.0 {
                return Ok(id);
            }
            if fraction - met_at > progress {
                (met[0], met_count, met_at) = (id, 1, fraction);
            }
            let is_usable = |portal: &Portal| {
                met[..met_count].iter().all(|&region| region != portal.to)
                    && (!portal.is_gated || self.doors_entered(id, portal.to).next().is_none())
            };
            let at = region.bounds().clamp(lerp(from.at, to, fraction));
            let portal = portal_at(graph.portals(id), at, side, tolerance, is_usable);
            let Some(portal) = portal.filter(|_| met_count < met.len()) else {
                return Err(Hit { region: id, fraction, side });
            };
            (id, entered, met[met_count], met_count) = (portal.to, fraction, portal.to, met_count + 1);
        }
    }
}

/// The fraction of a line at which it leaves a region, and the side, from how deep its ends are by each side. The fraction is
/// the largest number if it stays inside. No branch depends on the side, which would be mispredicted.
#[inline(always)]
fn exit(before: [f32; 4], after: [f32; 4], tolerance: f32) -> (f32, Side) {
    let keys: [u64; 4] = std::array::from_fn(|side| {
        let fraction = clamp(before[side] / (before[side] - after[side]), 0.0, 1.0);
        let fraction = select_unpredictable(before[side] > 0.0, fraction, 0.0);
        u64::from(select_unpredictable(after[side] >= -tolerance, f32::MAX, fraction).to_bits()) << 2 | side as u64
    });
    let first = keys[0].min(keys[1]).min(keys[2].min(keys[3]));
    (f32::from_bits((first >> 2) as u32), Side(first as u8 & 3))
}

/// The portal through which a line leaves a region at a position on one side. A line that only grazes a corner takes any
/// portal that ends there.
#[inline(always)]
fn portal_at(
    portals: &[Portal],
    at: Flat,
    side: Side,
    tolerance: f32,
    is_usable: impl Fn(&Portal) -> bool,
) -> Option<&Portal> {
    let grazes = |portal: &&Portal| {
        let (along, slack) = (at[1 - portal.side.axis()], 1.5 * tolerance);
        ((at[portal.side.axis()] - portal.line).abs() <= slack)
            & (portal.ends[0] - slack <= along)
            & (along <= portal.ends[1] + slack)
            && is_usable(portal)
    };
    let along = at[1 - side.axis()];
    for portal in portals {
        if (portal.side == side) & (portal.ends[0] <= along) & (along <= portal.ends[1]) && is_usable(portal) {
            return Some(portal);
        }
    }
    portals.iter().filter(grazes).min_by_key(|portal| portal.side != side)
}

fn dot(a: Flat, b: Flat) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}
