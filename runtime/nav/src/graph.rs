//! The level as one size of body finds it.
//!
//! A body `width` cells across stands on a block of `width` by `width` floors. Each such block is a *node*, named
//! by its least cell, its *tile*. Among nodes every body is at most one tile wide, so the rest of the crate needs to
//! know nothing more of its size. Nodes are gathered into rectangular *regions*, which searches cross in one step by
//! *portals* and *jumps*, and regions into *islands*, which say what is reachable without a search.
//!
//! Everything is stored by cluster and numbered within it, so an edit rebuilds only the clusters near it and leaves
//! exactly what a fresh build would.

mod islands;
mod jumps;
mod nodes;
mod regions;

use std::collections::BTreeSet;

pub(crate) use islands::Reach;
pub(crate) use jumps::Jump;
pub(crate) use nodes::Node;
pub(crate) use regions::{Portal, Region};

use crate::geometry::Geometry;
use crate::geometry::grid::{Area, CLUSTER_CELLS, Grid, floor};
use crate::limits;
use crate::spec::{Body, Link};

/// Positions among tiles are whole numbers of this fraction of a tile, so that collisions are exact.
pub(crate) const UNIT_BITS: u32 = 10;
pub(crate) const TILE: i32 = 1 << UNIT_BITS;

/// All that a graph depends on in a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub width: i32,
    pub height: f32,
    pub stealth: bool,
}

/// A cluster in the high half, and a region's place in it in the low half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegionId(pub u32);

/// A position in units, on one of the nodes of its tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spot {
    pub at: [i32; 2],
    pub layer: u8,
}

/// One of the four ways out of a tile: +x, +z, -x, -z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Side(pub u8);

#[derive(Clone, Default)]
pub(crate) struct Cluster {
    /// Layer by layer, a node for each tile.
    nodes: Vec<Node>,
    pub regions: Vec<Region>,
    pub portals: Vec<Portal>,
    /// Sorted by the region that they leave.
    pub jumps_out: Vec<Jump>,
    /// Sorted by the region that they reach.
    pub jumps_in: Vec<Jump>,
    /// How many sets of regions are joined within the cluster.
    parts: u16,
    /// Each part that touches a part of a later cluster: (own part, that cluster, its part).
    seams: Vec<(u16, u16, u16)>,
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub shape: Shape,
    pub grid: Grid,
    /// Where tile (0, 0) has its least corner, for the centre of a body.
    pub origin: [f32; 2],
    pub units_per_metre: f32,
    pub clusters: Vec<Cluster>,
    /// For each cluster, how many regions come before it; then the total.
    pub regions_before: Vec<u32>,
    /// For each tile, row by row, [`Node::summary`] of its lowest node.
    pub summaries: Vec<u32>,
    islands: islands::Islands,
}

impl Shape {
    pub fn of(body: Body, cell_size: f32) -> Self {
        let width = (2.0 * body.radius / cell_size - 1.0e-3).ceil() as i32;
        Self { width: width.clamp(1, limits::BODY_CELLS as i32), height: body.height.max(0.01), stealth: body.stealth }
    }
}

impl RegionId {
    pub fn new(cluster: usize, index: usize) -> Self {
        Self((cluster << 16 | index) as u32)
    }

    #[inline]
    pub fn cluster(self) -> usize {
        (self.0 >> 16) as usize
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & 0xffff) as usize
    }
}

impl Spot {
    #[inline]
    pub fn tile(self) -> [i32; 2] {
        self.at.map(|units| units >> UNIT_BITS)
    }

    fn centre_of(tile: [i32; 2], layer: u8) -> Self {
        Self { at: tile.map(|tile| tile * TILE + TILE / 2), layer }
    }
}

impl Side {
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    #[inline]
    pub fn along(axis: usize, forward: bool) -> Self {
        Self(axis as u8 + if forward { 0 } else { 2 })
    }

    #[inline]
    pub fn axis(self) -> usize {
        usize::from(self.0 & 1)
    }

    #[inline]
    pub fn sign(self) -> i32 {
        1 - i32::from(self.0 & 2)
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 2)
    }

    #[inline]
    pub fn step(self, mut tile: [i32; 2], tiles: i32) -> [i32; 2] {
        tile[self.axis()] += self.sign() * tiles;
        tile
    }
}

impl Graph {
    pub fn new(shape: Shape, geometry: &Geometry) -> Self {
        let grid = geometry.solids.grid;
        let mut graph = Self {
            shape,
            grid,
            origin: grid.origin.map(|corner| corner + (shape.width - 1) as f32 * 0.5 * grid.cell_size),
            units_per_metre: TILE as f32 / grid.cell_size,
            clusters: vec![Cluster::default(); grid.cluster_count()],
            regions_before: Vec::new(),
            summaries: vec![0; grid.whole().count()],
            islands: islands::Islands::default(),
        };
        graph.update(grid.whole(), geometry);
        graph
    }

    /// Takes in a change to the matter or light of some cells.
    pub fn update(&mut self, cells: Area, geometry: &Geometry) {
        let grid = self.grid;
        let tiles = cells.grown(self.shape.width + 1).within(grid.whole());
        for cluster in grid.clusters_in(tiles) {
            self.build_nodes(cluster, geometry);
            self.build_regions(cluster, geometry);
        }
        // Regions are renumbered throughout those clusters, so whatever leads into them is stale.
        let [first, last] = [tiles.min, tiles.max].map(|tile| grid.cluster_area(grid.address(tile).0));
        let renumbered = Area { min: first.min, max: last.max };
        grid.clusters_in(renumbered.grown(1)).for_each(|cluster| self.build_portals(cluster));
        grid.clusters_in(renumbered.grown(1)).for_each(|cluster| self.build_seams(cluster));

        let mut sources: BTreeSet<usize> = grid.clusters_in(renumbered.grown(self.shape.width + 1)).collect();
        for link in geometry.fixtures.links.values() {
            let ends = self.link_ends(link);
            if ends.iter().any(|end| end.within(renumbered).count() > 0) {
                sources.extend(ends.into_iter().flat_map(|end| grid.clusters_in(end)));
            }
        }
        self.build_jumps(&sources, geometry);

        self.regions_before.clear();
        self.regions_before.push(0);
        for (index, cluster) in self.clusters.iter().enumerate() {
            self.regions_before.push(self.regions_before[index] + cluster.regions.len() as u32);
        }
        self.build_islands();
    }

    /// Takes in a link that has come or gone.
    pub fn update_link(&mut self, link: &Link, geometry: &Geometry) {
        let sources = self.link_ends(link).into_iter().flat_map(|end| self.grid.clusters_in(end)).collect();
        self.build_jumps(&sources, geometry);
        self.build_islands();
    }

    #[inline]
    pub fn in_units(&self, [x, z]: [f32; 2]) -> [i32; 2] {
        [floor((x - self.origin[0]) * self.units_per_metre), floor((z - self.origin[1]) * self.units_per_metre)]
    }

    /// The middle of a unit, so that converting back gives the same unit.
    #[inline]
    pub fn in_metres(&self, at: [i32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.origin[axis] + (at[axis] as f32 + 0.5) / self.units_per_metre)
    }

    /// A node that is known to exist.
    #[inline]
    pub fn node(&self, tile: [i32; 2], layer: u8) -> &Node {
        let (cluster, place) = self.grid.address(tile);
        &self.clusters[cluster].nodes[usize::from(layer) * CLUSTER_CELLS + place]
    }

    /// The nodes of any tile, lowest first, each with its layer.
    #[inline]
    pub fn nodes_at(&self, tile: [i32; 2]) -> impl Iterator<Item = (u8, &Node)> {
        let stack = self.grid.contains(tile).then(|| self.grid.address(tile));
        let nodes = stack.and_then(|(cluster, place)| self.clusters[cluster].nodes.get(place..)).unwrap_or_default();
        (0..).zip(nodes.iter().step_by(CLUSTER_CELLS)).filter(|(_, node)| node.exists())
    }

    #[inline]
    pub fn region_at(&self, tile: [i32; 2], layer: u8) -> RegionId {
        RegionId::new(self.grid.address(tile).0, usize::from(self.node(tile, layer).region))
    }

    #[inline]
    pub fn region(&self, id: RegionId) -> &Region {
        &self.clusters[id.cluster()].regions[id.index()]
    }
}
