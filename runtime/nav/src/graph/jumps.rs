//! Ways between regions that leave the floor: links, and drops from ledges.

use std::collections::BTreeSet;

use super::{Graph, Node, RegionId, Side, Spot};
use crate::geometry::Geometry;
use crate::geometry::grid::{Area, SIDE};
use crate::geometry::solids::HAIR;
use crate::math::{Point, distance};
use crate::spec::Link;

/// How far the end of a link may be from a place where the body can stand, beyond the body's own width.
const LINK_REACH: f32 = 1.0;
/// Tiles between the drops along a ledge.
const DROP_SPACING: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Jump {
    pub from: RegionId,
    pub to: RegionId,
    /// In units, in or near those regions.
    pub start: [i32; 2],
    pub end: [i32; 2],
    /// In metres.
    pub length: f32,
}

impl Graph {
    /// Builds afresh every jump that leaves one of these clusters.
    pub(super) fn build_jumps(&mut self, sources: &BTreeSet<usize>, geometry: &Geometry) {
        let mut targets = BTreeSet::new();
        for &source in sources {
            let drops = self.drops(source, geometry);
            let old = std::mem::replace(&mut self.clusters[source].jumps_out, drops);
            targets.extend(old.iter().map(|jump| jump.to.cluster()));
        }
        for link in geometry.fixtures.links.values() {
            let mut clusters = self.link_ends(link).into_iter().flat_map(|end| self.grid.clusters_in(end));
            if clusters.any(|cluster| sources.contains(&cluster)) {
                for jump in self.link_jumps(link).filter(|jump| sources.contains(&jump.from.cluster())) {
                    self.clusters[jump.from.cluster()].jumps_out.push(jump);
                }
            }
        }
        for &target in &targets {
            self.clusters[target].jumps_in.retain(|jump| !sources.contains(&jump.from.cluster()));
        }
        for &source in sources {
            self.clusters[source].jumps_out.sort_by_key(|jump| jump.from);
            for index in 0..self.clusters[source].jumps_out.len() {
                let jump = self.clusters[source].jumps_out[index];
                self.clusters[jump.to.cluster()].jumps_in.push(jump);
                targets.insert(jump.to.cluster());
            }
        }
        for target in targets {
            self.clusters[target].jumps_in.sort_by_key(|jump| (jump.to, jump.from));
        }
    }

    /// The tiles in which each end of a link looks for a node.
    pub(super) fn link_ends(&self, link: &Link) -> [Area; 2] {
        let reach = self.shape.width / 2 + ((LINK_REACH / self.grid.cell_size) as i32).clamp(1, SIDE);
        [link.from, link.to].map(|[x, _, z]| Area::of(Spot { at: self.in_units([x, z]), layer: 0 }.tile()).grown(reach))
    }

    fn link_jumps(&self, link: &Link) -> impl Iterator<Item = Jump> + use<> {
        let [near_from, near_to] = self.link_ends(link);
        let ends = self.landing(link.from, near_from).zip(self.landing(link.to, near_to));
        let (length, ways) = (distance(link.from, link.to), 1 + usize::from(link.both_ways));
        let both = move |((from, start), (to, end))| {
            [Jump { from, to, start, end, length }, Jump { from: to, to: from, start: end, end: start, length }]
        };
        ends.into_iter().flat_map(both).take(ways)
    }

    fn landing(&self, end: Point, tiles: Area) -> Option<(RegionId, [i32; 2])> {
        let nodes = tiles.cells().flat_map(|tile| self.nodes_at(tile).map(move |(layer, node)| (tile, layer, node.y)));
        let reach = LINK_REACH.max(self.grid.cell_size);
        let (_, tile, layer) = nodes
            .filter(|&(_, _, y)| (y - end[1]).abs() <= reach)
            .map(|(tile, layer, y)| {
                let [x, z] = self.in_metres(Spot::centre_of(tile, layer).at);
                // Height counts for more, so that a link onto a low ledge does not end at the ledge's foot.
                (distance(end, [x, end[1] + (y - end[1]) * 4.0, z]), tile, layer)
            })
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((self.region_at(tile, layer), self.in_units([end[0], end[2]])))
    }

    fn drops(&self, cluster: usize, geometry: &Geometry) -> Vec<Jump> {
        let mut jumps = Vec::new();
        for (index, region) in self.clusters[cluster].regions.iter().enumerate() {
            for side in Side::ALL {
                let mut run = 0;
                for tile in region.edge(side) {
                    let node = self.node(tile, region.layer);
                    let Some((below, fall)) = self.drop_from(tile, node, side, geometry) else {
                        run = 0;
                        continue;
                    };
                    if run % DROP_SPACING == 0 {
                        jumps.push(Jump {
                            from: RegionId::new(cluster, index),
                            to: self.region_at(below.tile(), below.layer),
                            start: Spot::centre_of(tile, region.layer).at,
                            end: below.at,
                            length: distance([0.0; 3], [self.shape.width as f32 * self.grid.cell_size, fall, 0.0]),
                        });
                    }
                    run += 1;
                }
            }
        }
        jumps
    }

    /// Where a body that steps off this side of a node lands, and how far it falls.
    fn drop_from(&self, tile: [i32; 2], node: &Node, side: Side, geometry: &Geometry) -> Option<(Spot, f32)> {
        if node.next[usize::from(side.0)] != Node::NO_LAYER {
            return None;
        }
        let (solids, width) = (&geometry.solids, self.shape.width);
        let landing = side.step(tile, width);
        let (layer, below) =
            self.nodes_at(landing).filter(|(_, below)| below.y < node.y - solids.step_height).last()?;
        let fall = node.y - below.y;
        let (feet, head) = (below.y + solids.step_height, node.y + self.shape.height - HAIR);
        let is_open = |cell| solids.spans(cell).iter().all(|span| span.top <= feet || span.bottom >= head);
        let block = Area { min: landing, max: landing.map(|first| first + width - 1) };
        (fall <= geometry.drop_height + HAIR && block.cells().all(is_open))
            .then(|| (Spot::centre_of(landing, layer), fall))
    }
}
