//! Which regions can be reached from which, without a search.
//!
//! An island is a set of regions joined by portals. Jumps may be one-way, and doors open and shut, so those are arcs
//! between islands, which each walker follows or not.

use std::sync::Arc;

use super::{Graph, RegionId};
use crate::spec::Passage;

#[derive(Clone, Default)]
pub(super) struct Islands {
    /// For each cluster, how many parts come before it.
    parts_before: Vec<u32>,
    of_part: Vec<u32>,
    count: usize,
    /// From one island to another. They are sorted, with no repeats.
    arcs: Vec<(u32, u32, Gate)>,
}

/// What lies between two islands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gate {
    /// A link, or with none a drop.
    Jump(Passage),
    /// A step from one region to another that is in different doors.
    Doors(RegionId, RegionId),
}

/// A region's portal to a later cluster, or through the edge of a door.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    from: RegionId,
    to: RegionId,
    is_gated: bool,
}

/// The islands that can be reached from one.
#[derive(Default)]
pub(crate) struct Reach {
    islands: Vec<u32>,
    is_reached: Vec<bool>,
}

impl Graph {
    pub(super) fn build_seams(&mut self, index: usize) {
        let mut seams = Vec::new();
        for id in (0..self.clusters[index].regions.len()).map(|place| RegionId::new(index, place)) {
            let onward = self.portals(id).iter().filter(|portal| portal.is_gated || portal.to.cluster() > index);
            seams.extend(onward.map(|portal| Seam { from: id, to: portal.to, is_gated: portal.is_gated }));
        }
        let parts = |&Seam { from, to, .. }: &Seam| (self.region(from).part, to.cluster(), self.region(to).part);
        seams.sort_by_key(parts);
        seams.dedup_by_key(|seam| parts(seam));
        Arc::make_mut(&mut self.clusters[index]).seams = seams;
    }

    pub(super) fn build_islands(&mut self) {
        let mut total = 0;
        self.islands.parts_before.clear();
        for cluster in &self.clusters {
            self.islands.parts_before.push(total);
            total += u32::from(cluster.parts);
        }
        let mut sets = Sets::new(total as usize);
        let seams = || self.clusters.iter().flat_map(|cluster| &cluster.seams);
        seams().filter(|seam| !seam.is_gated).for_each(|seam| sets.join(self.part(seam.from), self.part(seam.to)));
        let (of_part, count) = sets.into_labels();
        let island = |region| of_part[self.part(region)];
        let doors = seams()
            .filter(|seam| seam.is_gated)
            .map(|&Seam { from, to, .. }| (island(from), island(to), Gate::Doors(from, to)));
        let jumps = self.clusters.iter().flat_map(|cluster| &cluster.jumps_out);
        let jumps = jumps.map(|jump| (island(jump.start.region), island(jump.end.region), Gate::Jump(jump.link)));
        let mut arcs: Vec<_> = doors.chain(jumps).filter(|(from, to, _)| from != to).collect();
        // The drops along one ledge come together, so this leaves far fewer to sort.
        arcs.dedup();
        arcs.sort_unstable();
        arcs.dedup();
        (self.islands.of_part, self.islands.count, self.islands.arcs) = (of_part, count, arcs);
    }

    #[inline]
    fn part(&self, region: RegionId) -> usize {
        self.islands.parts_before[region.cluster()] as usize + usize::from(self.region(region).part)
    }

    #[inline]
    pub fn island(&self, region: RegionId) -> u32 {
        self.islands.of_part[self.part(region)]
    }

    /// The island of each part of a cluster.
    pub fn islands_in(&self, cluster: usize) -> &[u32] {
        let first = self.islands.parts_before[cluster] as usize;
        &self.islands.of_part[first..first + usize::from(self.clusters[cluster].parts)]
    }
}

impl Reach {
    /// Starts again from `region`, through the gates that are open to the walker. It stops once it has come to `wanted`,
    /// and returns how many islands it went through.
    pub fn spread(
        &mut self,
        graph: &Graph,
        region: RegionId,
        wanted: Option<u32>,
        is_open: impl Fn(Gate) -> bool,
    ) -> u32 {
        for island in self.islands.drain(..) {
            self.is_reached[island as usize] = false;
        }
        self.is_reached.resize(self.is_reached.len().max(graph.islands.count), false);
        self.add(graph.island(region));
        let (arcs, mut done) = (&graph.islands.arcs, 0);
        while let Some(&island) = self.islands.get(done).filter(|_| wanted.is_none_or(|wanted| !self.has(wanted))) {
            for arc in arcs[arcs.partition_point(|arc| arc.0 < island)..].iter().take_while(|arc| arc.0 == island) {
                if !self.has(arc.1) && is_open(arc.2) {
                    self.add(arc.1);
                }
            }
            done += 1;
        }
        done as u32
    }

    fn add(&mut self, island: u32) {
        self.is_reached[island as usize] = true;
        self.islands.push(island);
    }

    #[inline]
    pub fn has(&self, island: u32) -> bool {
        self.is_reached[island as usize]
    }
}

/// Disjoint sets, each led by its least member.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(members: usize) -> Self {
        Self((0..members as u32).collect())
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Each member's set, numbered from 0, and the number of sets.
    pub fn into_labels(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // A member points at an earlier one, which by then holds its label.
        for member in 0..self.0.len() {
            let earlier = self.0[member] as usize;
            self.0[member] = if earlier == member { count } else { self.0[earlier] };
            count += u32::from(earlier == member);
        }
        (self.0, count as usize)
    }
}
