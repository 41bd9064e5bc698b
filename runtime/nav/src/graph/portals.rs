//! Finds where regions meet.

use std::sync::Arc;

use super::islands::Sets;
use super::{Graph, Region, RegionId, Side, Spot};
use crate::geometry::Geometry;
use crate::math::{Flat, HAIR, unsigned_zero};

/// A stretch of a region's side that opens onto another region.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portal {
    pub to: RegionId,
    /// Its coordinate on the side's axis, and those of its ends on the other.
    pub line: f32,
    pub ends: [f32; 2],
    pub side: Side,
    /// Whether each end is at an obstacle, rather than in the open.
    pub is_walled: [bool; 2],
    /// Whether it leads into or out of a door.
    pub is_gated: bool,
}

impl Portal {
    /// The position on it that has this coordinate along it.
    #[inline]
    pub fn point(&self, along: f32) -> Flat {
        if self.side.axis() == 0 { [self.line, along] } else { [along, self.line] }
    }
}

/// A side of a region that may have portals.
#[derive(Clone, Copy)]
struct Edge {
    region: RegionId,
    side: Side,
    line: f32,
    ends: [f32; 2],
}

impl Edge {
    fn of(id: RegionId, region: &Region, side: Side) -> Option<Self> {
        let (line, ends) = match side {
            Side::RIGHT => (region.is_open[1].then_some(region.right[0])?, region.z),
            Side::LEFT => (region.is_open[0].then_some(region.left[0])?, region.z),
            Side::FAR => (region.z[1], [region.left[1], region.right[1]]),
            _ => (region.z[0], [region.left[0], region.right[0]]),
        };
        Some(Self { region: id, side, line: unsigned_zero(line), ends })
    }

    fn key(&self) -> (Side, u32) {
        (self.side, self.line.to_bits())
    }
}

impl Graph {
    pub(super) fn build_portals(&mut self, index: usize, geometry: &Geometry) {
        let (edges, own) = (self.edges_around(index), &self.clusters[index]);
        let on_line = |key: (Side, u32)| {
            let rest = &edges[edges.partition_point(|edge| edge.key() < key)..];
            &rest[..rest.partition_point(|edge| edge.key() == key)]
        };
        let (mut portals, mut ranges, mut parts) = (Vec::new(), Vec::new(), Sets::new(own.regions.len()));
        for (place, region) in own.regions.iter().enumerate() {
            let (id, first) = (RegionId::new(index, place), portals.len() as u32);
            for edge in Side::ALL.into_iter().filter_map(|side| Edge::of(id, region, side)) {
                let facing = on_line((edge.side.opposite(), edge.line.to_bits()));
                for other in facing {
                    let ends = [edge.ends[0].max(other.ends[0]), edge.ends[1].min(other.ends[1])];
                    let (rivals, middle) = (|| [on_line(edge.key()), facing], (ends[0] + ends[1]) * 0.5);
                    if ends[0] >= ends[1] || !self.are_on_one_floor([&edge, other], rivals(), middle, geometry) {
                        continue;
                    }
                    let is_walled = |end: usize| {
                        let is_closed =
                            |edge: &Edge| edge.ends[end] == ends[end] && !self.region(edge.region).is_open[end];
                        edge.side.axis() == 1 && (is_closed(&edge) || is_closed(other))
                    };
                    let is_gated = self.doors(id) != self.doors(other.region);
                    portals.push(Portal {
                        to: other.region,
                        line: edge.line,
                        ends,
                        side: edge.side,
                        is_walled: [0, 1].map(is_walled),
                        is_gated,
                    });
                    if other.region.cluster() == index && !is_gated {
                        parts.join(place, other.region.index());
                    }
                }
            }
            ranges.push([first, portals.len() as u32]);
        }
        let ((labels, count), cluster) = (parts.into_labels(), Arc::make_mut(&mut self.clusters[index]));
        for ((region, range), label) in cluster.regions.iter_mut().zip(ranges).zip(labels) {
            (region.portals, region.part) = (range, label as u16);
        }
        portals.shrink_to_fit();
        (cluster.portals, cluster.parts) = (portals, count as u16);
    }

    /// The edges of a cluster's regions, and those of its neighbours' that face it, sorted by line.
    fn edges_around(&self, index: usize) -> Vec<Edge> {
        let edges = |cluster: usize, side: Side| {
            let regions = self.clusters[cluster].regions.iter().enumerate();
            regions.filter_map(move |(place, region)| Edge::of(RegionId::new(cluster, place), region, side))
        };
        let (rect, mut all) = (self.grid.cluster_rect(index), Vec::new());
        for side in Side::ALL {
            all.extend(edges(index, side));
            let mut place = self.grid.column_and_row(index);
            place[side.axis()] += side.sign() as i32;
            let border = if side.sign() > 0.0 { rect.max } else { rect.min }[side.axis()];
            let facing = self.grid.cluster(place).into_iter().flat_map(|beside| edges(beside, side.opposite()));
            all.extend(facing.filter(|edge| edge.line == border));
        }
        all.sort_by_key(Edge::key);
        all
    }

    /// Whether two edges that meet, as seen from above, are on one floor. An obstacle would have kept them apart, so
    /// they are unless they are on different storeys. `rivals` are all the edges on the same side and line as each.
    fn are_on_one_floor(&self, edges: [&Edge; 2], rivals: [&[Edge]; 2], along: f32, geometry: &Geometry) -> bool {
        let height = |edge: &Edge| {
            let at = if edge.side.axis() == 0 { [edge.line, along] } else { [along, edge.line] };
            let at = self.region(edge.region).clamped(at, 2.0 * self.grid.tolerance);
            self.point(Spot { at, region: edge.region }, geometry)[1]
        };
        let heights = edges.map(height);
        let gap = (heights[0] - heights[1]).abs();
        let has_nearer = |which: usize| {
            let mut here = rivals[which].iter().filter(|rival| rival.ends[0] <= along && along <= rival.ends[1]);
            here.any(|rival| (height(rival) - heights[1 - which]).abs() < gap - self.size.storey * 0.5)
        };
        gap <= HAIR || gap <= self.size.storey.max(self.size.step + HAIR) && !has_nearer(0) && !has_nearer(1)
    }
}
