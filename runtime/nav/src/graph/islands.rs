//! Which regions can be reached from which, without a search.
//!
//! An island is a set of regions joined by portals. Jumps may be one-way, so they are arcs between islands.

use super::{Graph, RegionId};

#[derive(Clone, Default)]
pub(super) struct Islands {
    /// For each cluster, how many parts come before it.
    parts_before: Vec<u32>,
    of_part: Vec<u32>,
    count: usize,
    /// Sorted, with no repeats.
    arcs: Vec<(u32, u32)>,
}

/// The islands that can be reached from one.
#[derive(Default)]
pub(crate) struct Reach {
    islands: Vec<u32>,
    is_reached: Vec<bool>,
}

impl Graph {
    pub(super) fn build_seams(&mut self, index: usize) {
        let cluster = &self.clusters[index];
        let mut seams = Vec::new();
        for region in &cluster.regions {
            let portals = &cluster.portals[region.portals.start as usize..region.portals.end as usize];
            let onward = portals.iter().filter(|portal| portal.to.cluster() > index);
            seams.extend(onward.map(|portal| (region.part, portal.to.cluster() as u16, self.region(portal.to).part)));
        }
        seams.sort_unstable();
        seams.dedup();
        self.clusters[index].seams = seams;
    }

    pub(super) fn build_islands(&mut self) {
        let mut parts_before = Vec::with_capacity(self.clusters.len());
        let mut total = 0;
        for cluster in &self.clusters {
            parts_before.push(total);
            total += u32::from(cluster.parts);
        }
        let mut sets = Sets::new(total as usize);
        let part = |cluster: usize, part: u16| parts_before[cluster] as usize + usize::from(part);
        for (index, cluster) in self.clusters.iter().enumerate() {
            for &(own, other_cluster, other) in &cluster.seams {
                sets.join(part(index, own), part(usize::from(other_cluster), other));
            }
        }
        let (of_part, count) = sets.into_labels();
        self.islands = Islands { parts_before, of_part, count, arcs: Vec::new() };
        let jumps = self.clusters.iter().flat_map(|cluster| &cluster.jumps_out);
        let mut arcs: Vec<_> = jumps.map(|jump| (self.island(jump.from), self.island(jump.to))).collect();
        arcs.retain(|(from, to)| from != to);
        arcs.dedup();
        arcs.sort_unstable();
        arcs.dedup();
        self.islands.arcs = arcs;
    }

    #[inline]
    pub fn island(&self, region: RegionId) -> u32 {
        let part = self.islands.parts_before[region.cluster()] + u32::from(self.region(region).part);
        self.islands.of_part[part as usize]
    }

    /// The island of each part of a cluster.
    pub fn islands_in(&self, cluster: usize) -> &[u32] {
        let first = self.islands.parts_before[cluster] as usize;
        &self.islands.of_part[first..first + usize::from(self.clusters[cluster].parts)]
    }
}

impl Reach {
    /// Starts again from `region`.
    pub fn spread(&mut self, graph: &Graph, region: RegionId) {
        for island in self.islands.drain(..) {
            self.is_reached[island as usize] = false;
        }
        self.is_reached.resize(self.is_reached.len().max(graph.islands.count), false);
        self.add(graph.island(region));
        let arcs = &graph.islands.arcs;
        let mut done = 0;
        while let Some(&island) = self.islands.get(done) {
            let leaving = arcs[arcs.partition_point(|arc| arc.0 < island)..].iter().take_while(|arc| arc.0 == island);
            leaving.for_each(|arc| self.add(arc.1));
            done += 1;
        }
    }

    fn add(&mut self, island: u32) {
        if !std::mem::replace(&mut self.is_reached[island as usize], true) {
            self.islands.push(island);
        }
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
