//! Finds the nearest place to stand.

use super::Walkable;
use crate::geometry::grid::{Area, SIDE};
use crate::graph::{Reach, Spot, TILE};
use crate::math::{Point, distance};

/// In snapping, a metre of height counts as this many along the ground, so that a point keeps to its own storey.
const HEIGHT_WEIGHT: f32 = 2.0;

impl Walkable<'_> {
    /// The spot nearest to `point`, among the islands in `reach` if given, and how far off it is. It looks through
    /// ever wider rings of clusters, and adds what it looked at to `work`.
    pub(super) fn nearest(&self, point: Point, reach: Option<&Reach>, work: &mut u32) -> Option<(Spot, f32)> {
        let graph = &*self.graph;
        let at = graph.in_units([point[0], point[2]]);
        let centre = graph.grid.nearest_cell(Spot { at, layer: 0 }.tile()).map(|tile| tile / SIDE);
        let clusters = Area { min: [0, 0], max: graph.grid.clusters.map(|count| count - 1) };
        let mut best: Option<(Spot, f32)> = None;
        let mut looked_at = 0;
        let height_weight = if reach.is_some() { 1.0 } else { HEIGHT_WEIGHT };
        for ring in 0..graph.grid.clusters[0].max(graph.grid.clusters[1]) {
            if best.is_some_and(|(_, gap)| gap <= ((ring - 1) * SIDE) as f32 * graph.grid.cell_size) {
                break;
            }
            for [x, z] in outline(centre, ring).filter(|&cluster| clusters.contains(cluster)) {
                looked_at += 1;
                let [near_x, near_z] = graph.in_metres([0, 1].map(|axis| {
                    let first = [x, z][axis] * SIDE * TILE;
                    at[axis].clamp(first, first + SIDE * TILE)
                }));
                let cluster = (z * graph.grid.clusters[0] + x) as usize;
                let islands = graph.islands_in(cluster);
                let is_wanted = |island: u32| reach.is_none_or(|reach| reach.has(island));
                if best.is_some_and(|(_, gap)| gap < distance(point, [near_x, point[1], near_z]))
                    || !islands.iter().copied().any(is_wanted)
                {
                    continue;
                }
                let regions = graph.clusters[cluster].regions.iter();
                for region in regions.filter(|region| is_wanted(islands[usize::from(region.part)])) {
                    looked_at += 1;
                    let spot = region.nearest(at, self.margins.leg);
                    let ([x, z], y) = (graph.in_metres(spot.at), graph.node(spot.tile(), spot.layer).y);
                    let gap = distance(point, [x, point[1] + (y - point[1]) * height_weight, z]);
                    if best.is_none_or(|(_, least)| gap < least) {
                        best = Some((spot, gap));
                    }
                }
            }
        }
        *work += looked_at / 8;
        best
    }
}

/// The squares that are exactly `ring` steps from `centre`, counting diagonals as one.
fn outline([x, z]: [i32; 2], ring: i32) -> impl Iterator<Item = [i32; 2]> {
    (-ring..=ring).flat_map(move |row| {
        let stride = if row.abs() == ring { 1 } else { 2 * ring as usize };
        (-ring..=ring).step_by(stride).map(move |column| [x + column, z + row])
    })
}
