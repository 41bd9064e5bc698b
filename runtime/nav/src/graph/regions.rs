//! Gathers nodes into rectangles, and finds where the rectangles meet.

use std::ops::Range;

use super::islands::Sets;
use super::{Graph, Node, RegionId, Side, Spot, TILE};
use crate::geometry::Geometry;
use crate::geometry::grid::{Area, CLUSTER_CELLS, SIDE};

/// A rectangle of nodes, each joined to all its neighbours, that cost the same to cross.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub tiles: Area,
    pub layer: u8,
    /// Which of its cluster's parts it is in.
    pub part: u16,
    /// What a metre costs here, from 1.
    pub weight: f32,
    /// Its place in the cluster's list.
    pub portals: Range<u32>,
}

/// A stretch of a region's side that opens onto another region.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portal {
    pub to: RegionId,
    /// The border between tiles that it lies on.
    pub line: u16,
    /// The borders between tiles at which it starts and ends.
    pub ends: [u16; 2],
    pub side: Side,
}

impl Region {
    /// The nearest spot at which a body that reaches `margin` units from its centre is wholly inside.
    #[inline]
    pub fn nearest(&self, at: [i32; 2], margin: i32) -> Spot {
        let clamp = |axis: usize| {
            at[axis].clamp(self.tiles.min[axis] * TILE + margin, (self.tiles.max[axis] + 1) * TILE - 1 - margin)
        };
        Spot { at: [clamp(0), clamp(1)], layer: self.layer }
    }

    /// Whether such a body is wholly inside at both of two positions, and so all the way between them.
    #[inline]
    pub fn holds(&self, positions: [[i32; 2]; 2], margin: i32) -> bool {
        positions.into_iter().all(|at| self.nearest(at, margin).at == at)
    }

    /// The tiles along one side, in ascending order.
    pub(super) fn edge(&self, side: Side) -> impl Iterator<Item = [i32; 2]> + use<> {
        let (mut edge, axis) = (self.tiles, side.axis());
        if side.sign() > 0 {
            edge.min[axis] = edge.max[axis];
        } else {
            edge.max[axis] = edge.min[axis];
        }
        edge.cells()
    }
}

/// One layer of a cluster while it is being divided.
struct Sheet<'a> {
    nodes: &'a mut [Node],
    layer: u8,
    /// For each node that no region has yet, its grade of light.
    free: [Option<u8>; CLUSTER_CELLS],
}

const ROW: usize = SIDE as usize;

impl Graph {
    pub(super) fn build_regions(&mut self, cluster: usize, geometry: &Geometry) {
        let corner = self.grid.cluster_area(cluster).min;
        let tile_of = |place: usize| [corner[0] + (place % ROW) as i32, corner[1] + (place / ROW) as i32];
        let mut nodes = std::mem::take(&mut self.clusters[cluster].nodes);
        let mut regions = Vec::new();
        for (layer, nodes) in (0..).zip(nodes.chunks_mut(CLUSTER_CELLS)) {
            let free = std::array::from_fn(|place| {
                nodes[place].exists().then(|| self.light_grade(tile_of(place), nodes[place].y, geometry))
            });
            let mut sheet = Sheet { nodes, layer, free };
            for first in 0..CLUSTER_CELLS {
                let Some(grade) = sheet.free[first] else { continue };
                let last = sheet.claim(first, regions.len() as u16);
                let tiles = Area { min: tile_of(first), max: tile_of(last) };
                let weight = 1.0 + f32::from(grade) * f32::from(grade) * 0.25;
                regions.push(Region { tiles, layer, part: 0, weight, portals: 0..0 });
            }
        }
        self.clusters[cluster].nodes = nodes;
        self.clusters[cluster].regions = regions;
    }

    /// Light in steps that are finest near darkness, so that regions can be larger than a tile.
    fn light_grade(&self, tile: [i32; 2], y: f32, geometry: &Geometry) -> u8 {
        if !self.shape.stealth {
            return 0;
        }
        let [x, z] = self.in_metres(Spot::centre_of(tile, 0).at);
        ((geometry.stealth_cost * geometry.lights.at([x, y, z])).sqrt() * 2.0 + 0.5) as u8
    }

    pub(super) fn build_portals(&mut self, cluster: usize) {
        let mut regions = std::mem::take(&mut self.clusters[cluster].regions);
        let mut portals: Vec<Portal> = Vec::new();
        let mut parts = Sets::new(regions.len());
        for (index, region) in regions.iter_mut().enumerate() {
            let first = portals.len();
            for side in Side::ALL {
                for tile in region.edge(side) {
                    let layer = self.node(tile, region.layer).next[usize::from(side.0)];
                    if layer == Node::NO_LAYER {
                        continue;
                    }
                    let to = self.region_at(side.step(tile, 1), layer);
                    let along = tile[1 - side.axis()] as u16;
                    match portals[first..].last_mut() {
                        Some(last) if last.to == to && last.side == side && last.ends[1] == along => last.ends[1] += 1,
                        _ => {
                            let line = (tile[side.axis()] + side.sign().max(0)) as u16;
                            portals.push(Portal { to, line, ends: [along, along + 1], side });
                            if to.cluster() == cluster {
                                parts.join(index, to.index());
                            }
                        }
                    }
                }
            }
            region.portals = first as u32..portals.len() as u32;
        }
        let (labels, count) = parts.into_labels();
        regions.iter_mut().zip(labels).for_each(|(region, label)| region.part = label as u16);
        let cluster = &mut self.clusters[cluster];
        (cluster.regions, cluster.portals, cluster.parts) = (regions, portals, count as u16);
    }
}

impl Sheet<'_> {
    /// Grows a rectangle from `first`, along x and then along z, and returns its last place.
    fn claim(&mut self, first: usize, region: u16) -> usize {
        let width = self.run(first);
        let mut rows = 1;
        while first + rows * ROW < CLUSTER_CELLS {
            let start = first + rows * ROW;
            let joined = (start..start + width).all(|place| self.continues(place - ROW, 1));
            // A doorway that ran on into the room behind it would cut the room in three.
            if !joined || self.run(start) < width || (rows <= 2 && self.run(self.run_start(start)) > 2 * width) {
                break;
            }
            rows += 1;
        }
        for place in (0..rows).flat_map(|row| first + row * ROW..first + row * ROW + width) {
            self.free[place] = None;
            self.nodes[place].region = region;
        }
        first + (rows - 1) * ROW + width - 1
    }

    /// Whether the next node along `axis` could share a region with this one.
    fn continues(&self, place: usize, axis: usize) -> bool {
        self.nodes[place].next[axis] == self.layer && self.free[place + [1, ROW][axis]] == self.free[place]
    }

    fn run(&self, start: usize) -> usize {
        1 + (start..start - start % ROW + ROW - 1).take_while(|&place| self.continues(place, 0)).count()
    }

    fn run_start(&self, place: usize) -> usize {
        place - (place - place % ROW..place).rev().take_while(|&place| self.continues(place, 0)).count()
    }
}
