//! Ways between regions that leave the floor: links, and drops from ledges.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Graph, Spot};
use crate::geometry::Geometry;
use crate::geometry::rays::Obstruction;
use crate::math::{HAIR, Point, Rect, distance, flat, flat_distance, raised};
use crate::spec::{Link, Passage};

/// How far the end of a link may be from a place where the body can stand, beyond the body's own radius.
const LINK_REACH: f32 = 1.0;
/// Likewise for the ends of a drop, beyond what the body's corners need.
const DROP_REACH: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Jump {
    pub start: Spot,
    pub end: Spot,
    /// In metres.
    pub length: f32,
    /// None for a drop.
    pub link: Passage,
}

impl Graph {
    /// How far from a ledge or the end of a link a jump may start or end.
    pub(super) fn jump_reach(&self) -> f32 {
        2.0 * (LINK_REACH.max(self.grid.cell_size) + 2.0 * self.size.radius)
    }

    /// Builds afresh every jump that leaves one of these clusters, or belongs to a link with an end in one of them or
    /// near one of `link_ends`.
    pub(super) fn build_jumps(&mut self, mut sources: BTreeSet<usize>, link_ends: &[Point], geometry: &Geometry) {
        let (grid, reach) = (self.grid, self.jump_reach() * 0.5);
        let near = |end: Point| grid.clusters_in(Rect::at(flat(end)).grown(reach));
        let touches = |link: &Link, clusters: &BTreeSet<usize>| {
            near(link.from).chain(near(link.to)).any(|it| clusters.contains(&it))
        };
        let links = || geometry.fixtures.links.iter().map(|(&id, placed)| (id, &placed.link));
        let ends: Vec<Point> =
            links().filter(|(_, link)| touches(link, &sources)).flat_map(|(_, link)| [link.from, link.to]).collect();
        sources.extend(ends.iter().chain(link_ends).flat_map(|&end| near(end)));

        let mut jumps = Vec::new();
        // A ledge is listed by the cluster that its edge is in, which may be beside the one that it is left from.
        let listing: BTreeSet<usize> =
            sources.iter().flat_map(|&source| grid.clusters_in(grid.cluster_rect(source).grown(reach))).collect();
        let ledges = listing.iter().flat_map(|&cluster| &self.clusters[cluster].ledges);
        let is_near_a_source = |ledge: &&[Point; 2]| near(ledge[0]).any(|cluster| sources.contains(&cluster));
        jumps.extend(ledges.filter(is_near_a_source).filter_map(|&ledge| self.drop_from(ledge, geometry)));
        for (id, link) in links().filter(|(_, link)| touches(link, &sources)) {
            let reach = [self.size.radius + LINK_REACH.max(grid.cell_size), LINK_REACH.max(grid.cell_size)];
            let [Some(start), Some(end)] = [link.from, link.to].map(|end| self.landing(end, reach, geometry)) else {
                continue;
            };
            let jump = Jump { start, end, length: distance(link.from, link.to), link: Passage::of_link(id) };
            jumps.extend(
                [jump, Jump { start: end, end: start, ..jump }].into_iter().take(1 + usize::from(link.both_ways)),
            );
        }
        jumps.retain(|jump| sources.contains(&jump.start.region.cluster()));
        self.replace_jumps(&sources, jumps);
    }

    fn replace_jumps(&mut self, sources: &BTreeSet<usize>, mut jumps: Vec<Jump>) {
        let old = sources.iter().flat_map(|&source| &self.clusters[source].jumps_out);
        let targets: BTreeSet<usize> = old.chain(&jumps).map(|jump| jump.end.region.cluster()).collect();
        for &source in sources {
            if !self.clusters[source].jumps_out.is_empty() {
                Arc::make_mut(&mut self.clusters[source]).jumps_out.clear();
            }
        }
        for &target in &targets {
            Arc::make_mut(&mut self.clusters[target])
                .jumps_in
                .retain(|jump| !sources.contains(&jump.start.region.cluster()));
        }
        jumps.sort_by_key(|jump| jump.start.region);
        for jump in jumps {
            Arc::make_mut(&mut self.clusters[jump.start.region.cluster()]).jumps_out.push(jump);
            Arc::make_mut(&mut self.clusters[jump.end.region.cluster()]).jumps_in.push(jump);
        }
        for target in targets {
            Arc::make_mut(&mut self.clusters[target]).jumps_in.sort_by_key(|jump| (jump.end.region, jump.start.region));
        }
    }

    /// The nearest spot to the end of a jump, within a reach along the ground and one up or down, on its side of any wall.
    fn landing(&self, end: Point, [reach, rise]: [f32; 2], geometry: &Geometry) -> Option<Spot> {
        let (mut best, knee) = ((f32::MAX, None), geometry.knee());
        for cluster in self.grid.clusters_in(Rect::at(flat(end)).grown(reach)) {
            self.nearest_in(cluster, end, &mut best, |spot, to_beat| {
                if flat_distance(spot.at, flat(end)) > reach || !self.doors(spot.region).is_empty() {
                    return None;
                }
                let [x, y, z] = self.point(spot, geometry);
                // Height counts for more, so that a link onto a low ledge does not end at the ledge's foot.
                let gap = distance(end, [x, end[1] + (y - end[1]) * 4.0, z]);
                let is_walled = || {
                    geometry.is_obstructed([x, y + knee, z], [end[0], y + knee, end[2]], Obstruction::Fixed, Some(end))
                };
                ((y - end[1]).abs() <= rise && gap < to_beat && !is_walled()).then_some(gap)
            });
        }
        best.1
    }

    fn drop_from(&self, [top, foot]: [Point; 2], geometry: &Geometry) -> Option<Jump> {
        let reach = [DROP_REACH + 0.5 * self.size.radius, geometry.step_height.max(0.1)];
        let (start, end) = (self.landing(top, reach, geometry)?, self.landing(foot, reach, geometry)?);
        let (from, to) = (self.point(start, geometry), self.point(end, geometry));
        // Its middle and both its shoulders must pass over the ledge, at the knee and at the head.
        let scale = 0.9 * self.size.radius / flat_distance(start.at, end.at).max(HAIR);
        let shoulder = [(end.at[1] - start.at[1]) * scale, (start.at[0] - end.at[0]) * scale];
        let is_barred = |(side, height): (f32, f32)| {
            let [a, b] = [start.at, end.at]
                .map(|[x, z]| raised([x + side * shoulder[0], from[1], z + side * shoulder[1]], height));
            geometry.is_obstructed(a, b, Obstruction::Fixed, None)
        };
        let heights = [geometry.step_height.min(self.size.height * 0.5) + 2.0 * HAIR, self.size.height * 0.95];
        let mut lines = [0.0, -1.0, 1.0].into_iter().flat_map(|side| heights.map(|height| (side, height)));
        (from[1] - to[1] > self.size.step && !lines.any(is_barred)).then(|| Jump {
            start,
            end,
            length: distance(from, to),
            link: Passage::NONE,
        })
    }
}
