//! Finds the nearest place to stand.

use super::Walkable;
use crate::graph::{Reach, Spot};
use crate::math::{Point, distance, flat};

/// In snapping, a metre of height counts as this many along the ground, so that a point keeps to its own storey.
const HEIGHT_WEIGHT: f32 = 2.0;
/// How much farther, in metres, a point is moved rather than be put through a wall.
const DETOUR: f32 = 6.0;

impl Walkable<'_> {
    /// Where a point stands or snaps to, and how far it had to snap.
    pub(super) fn settle(&self, point: Point, work: &mut u32) -> Option<(Spot, f32)> {
        let point = Some(self.grounded(point)).filter(|point| point.iter().all(|part| part.is_finite()))?;
        if let Some(spot) = self.standing_spot(point) {
            return Some((spot, 0.0));
        }
        let (nearest, gap) = self.nearest(point, None, f32::MAX, work, |_| true)?;
        let is_on_its_side = |spot| !self.is_walled_off(spot, point);
        let spot = match is_on_its_side(nearest) {
            true => nearest,
            false => self.nearest(point, None, gap + DETOUR, work, is_on_its_side).map_or(nearest, |(spot, _)| spot),
        };
        Some((spot, distance(point, self.point(spot))))
    }

    /// Whether a wall lies between a spot and a point, other than the solid that the point is in.
    pub(super) fn is_walled_off(&self, spot: Spot, point: Point) -> bool {
        self.geometry.wall_between_feet(self.point(spot), point)
    }

    /// The `wanted` spot nearest to `point` and within `most` of it, among the islands in `reach` if given, and how far
    /// off it is. It looks through ever wider rings of clusters, and adds what it looked at to `work`.
    pub(super) fn nearest(
        &self,
        point: Point,
        reach: Option<&Reach>,
        most: f32,
        work: &mut u32,
        wanted: impl Fn(Spot) -> bool,
    ) -> Option<(Spot, f32)> {
        let (graph, grid) = (&*self.graph, self.graph.grid);
        let (centre, mut best, mut looked_at) = (grid.cluster_near(flat(point)), (most, None), 0);
        let height_weight = if reach.is_some() { 1.0 } else { HEIGHT_WEIGHT };
        let is_reached = |island: u32| reach.is_none_or(|reach| reach.has(island));
        for ring in 0..grid.clusters[0].max(grid.clusters[1]) {
            let mut is_in_range = false;
            for cluster in outline(centre, ring).filter_map(|place| grid.cluster(place)) {
                looked_at += 1;
                if grid.cluster_rect(cluster).distance(flat(point)).min(f32::MAX / 2.0) >= best.0 {
                    continue;
                }
                is_in_range = true;
                if !graph.islands_in(cluster).iter().copied().any(is_reached) {
                    continue;
                }
                looked_at += graph.clusters[cluster].regions.len() as u32 / 2;
                graph.nearest_in(cluster, point, &mut best, |spot, to_beat| {
                    let y = point[1] + (graph.rough_height(spot) - point[1]) * height_weight;
                    let gap = distance(point, [spot.at[0], y, spot.at[1]]).min(f32::MAX / 2.0);
                    let is_free = || is_reached(graph.island(spot.region)) && !self.is_shut_in(spot.region);
                    (gap < to_beat && is_free() && wanted(spot)).then_some(gap)
                });
            }
            if !is_in_range {
                break;
            }
        }
        *work += looked_at / 8;
        Some((best.1?, best.0))
    }
}

/// The squares that are exactly `ring` steps from `centre`, counting diagonals as one.
fn outline([x, z]: [i32; 2], ring: i32) -> impl Iterator<Item = [i32; 2]> {
    (-ring..=ring).flat_map(move |row| {
        let stride = if row.abs() == ring { 1 } else { 2 * ring as usize };
        (-ring..=ring).step_by(stride).map(move |column| [x + column, z + row])
    })
}
