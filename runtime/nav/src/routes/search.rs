//! Best-first search over regions, one step at a time so that it can be spread over many frames.
//!
//! Each region is entered at one point, and a step settles the cheapest region and looks through its portals and
//! jumps. Aimed at a goal this is A*. Spread backward from a goal it is a flow field: every settled region knows its
//! way there, whoever asks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Walkable;
use super::funnel::{Crossing, Funnel};
use crate::graph::{Gate, Graph, Jump, Portal, Reach, RegionId, Spot};
use crate::math::{Flat, clamp, flat_distance, lerp};

/// A search in progress, and the memory that it works in. Reusing one saves allocating.
///
/// It belongs to one [`Walkable`] of an unchanged level from one `begin` to the next.
#[derive(Default)]
pub struct Search {
    visits: Vec<Visit>,
    /// Visits from earlier searches have a lower stamp. A settled one has this stamp plus one.
    stamp: u32,
    /// The estimate in the high half and the region in the low, so that ties break the same way everywhere.
    open: BinaryHeap<Reverse<u64>>,
    /// An entry less than all in `open`. A step often takes what the last one offered, so keeping that here spares the heap.
    next: Option<u64>,
    steps: u32,
    pub(super) aim: Aim,
    pub(super) reach: Reach,
    pub(super) funnel: Funnel,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Aim {
    /// At a position in a region.
    Toward(RegionId, Flat),
    /// Outward from a goal, against the direction of travel.
    #[default]
    Backward,
    /// Outward, paying extra to come nearer to a point than this distance.
    Shunning(Flat, f32),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    stamp: u32,
    pub cost: f32,
    /// The cost with the estimate of what is left.
    total: f32,
    pub entry: Flat,
    parent: RegionId,
    /// The portal in the parent's cluster; or the jump, marked with [`JUMP`]; or [`ORIGIN`].
    via: u32,
}

/// Beyond so many metres from the goal, each metre that is left is estimated at this much more. Across a large level that
/// settles several times fewer regions, for routes about one percent longer.
const FAR: f32 = 32.0;
const GREED: f32 = 0.2;

const JUMP: u32 = 1 << 31;
const ORIGIN: u32 = u32::MAX;

impl Search {
    /// How many regions have been settled since the search began.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Goes on until `steps` have been taken in all, which brings a new search to where a saved one was.
    pub fn catch_up(&mut self, walkable: &Walkable, steps: u32) {
        while self.steps < steps && self.step(walkable).is_some() {}
    }

    pub(super) fn begin(&mut self, walkable: &Walkable, origin: Spot, aim: Aim) {
        let graph = &*walkable.graph;
        if self.stamp >= u32::MAX - 4 {
            self.visits.clear();
            self.stamp = 0;
        }
        let regions = graph.regions_before[graph.clusters.len()] as usize;
        self.visits.resize(self.visits.len().max(regions), Visit::default());
        self.stamp += 2;
        self.open.clear();
        self.next = None;
        (self.steps, self.aim) = (0, aim);
        let region = origin.region;
        let visit = Visit { stamp: self.stamp, cost: 0.0, total: 0.0, entry: origin.at, parent: region, via: ORIGIN };
        self.offer(graph, region, visit);
    }

    /// How the search reached a region, once that is final.
    #[inline]
    pub(super) fn settled(&self, graph: &Graph, region: RegionId) -> Option<&Visit> {
        self.visits.get(slot(graph, region)).filter(|visit| visit.stamp == self.stamp + 1)
    }

    /// Settles one more region, if any is left.
    pub(super) fn step(&mut self, walkable: &Walkable) -> Option<(RegionId, Visit)> {
        let graph = &*walkable.graph;
        let (id, here) = loop {
            let id = RegionId(self.next.take().or_else(|| Some(self.open.pop()?.0))? as u32);
            let visit = &mut self.visits[slot(graph, id)];
            if visit.stamp == self.stamp {
                visit.stamp += 1;
                break (id, *visit);
            }
        };
        self.steps += 1;
        let cluster = &graph.clusters[id.cluster()];
        let region = &cluster.regions[id.index()];
        let is_backward = matches!(self.aim, Aim::Backward);
        for via in region.portals[0]..region.portals[1] {
            let portal = &cluster.portals[via as usize];
            if self.settled(graph, portal.to).is_some() {
                continue;
            }
            let gate = if is_backward { Gate::Doors(portal.to, id) } else { Gate::Doors(id, portal.to) };
            let Some(toll) = (if portal.is_gated { walkable.toll(gate) } else { Some(0.0) }) else { continue };
            let entry = self.entry(graph, portal, here.entry, region.weight);
            let cost = here.cost + self.leg_cost(here.entry, entry) * region.weight + toll;
            self.offer(graph, portal.to, Visit { stamp: self.stamp, cost, total: 0.0, entry, parent: id, via });
        }
        let jumps = self.jumps(graph, id);
        let ends = |jump: &Jump| if is_backward { (jump.end, jump.start) } else { (jump.start, jump.end) };
        let first = jumps.partition_point(|jump| ends(jump).0.region < id);
        for (index, jump) in jumps.iter().enumerate().skip(first).take_while(|(_, jump)| ends(jump).0.region == id) {
            let (Some(toll), (near, far)) = (walkable.toll(Gate::Jump(jump.link)), ends(jump)) else { continue };
            let cost = here.cost + self.leg_cost(here.entry, near.at) * region.weight + jump.length + toll;
            self.offer(
                graph,
                far.region,
                Visit { stamp: self.stamp, cost, total: 0.0, entry: far.at, parent: id, via: JUMP | index as u32 },
            );
        }
        Some((id, here))
    }

    #[inline(always)]
    fn offer(&mut self, graph: &Graph, region: RegionId, visit: Visit) {
        let total = match self.aim {
            Aim::Toward(last, goal) if last == region => {
                visit.cost + flat_distance(visit.entry, goal) * graph.region(region).weight
            }
            Aim::Toward(_, goal) => {
                let left = flat_distance(visit.entry, goal);
                visit.cost + (left + GREED * clamp(left - FAR, 0.0, f32::MAX)) * graph.weights[0]
            }
            Aim::Backward | Aim::Shunning(..) => visit.cost,
        };
        let known = &mut self.visits[slot(graph, region)];
        if known.stamp < self.stamp || (known.stamp == self.stamp && total < known.total) {
            *known = Visit { total, ..visit };
            let key = u64::from(total.to_bits()) << 32 | u64::from(region.0);
            let least = self.next.or(self.open.peek().map(|top| top.0));
            let later = if least.is_none_or(|least| key < least) { self.next.replace(key) } else { Some(key) };
            later.inspect(|&key| self.open.push(Reverse(key)));
        }
    }

    /// The point of a portal on the shortest way from `from` to the goal. With no goal, or onto cheaper ground, it is the
    /// nearest.
    #[inline]
    fn entry(&self, graph: &Graph, portal: &Portal, from: Flat, weight: f32) -> Flat {
        let (across, along) = (portal.side.axis(), 1 - portal.side.axis());
        let mut best = from[along];
        if let Aim::Toward(_, goal) = self.aim
            && (graph.weights[0] >= 1.0 || graph.region(portal.to).weight >= weight)
        {
            let (near, far) = ((portal.line - from[across]).abs(), (goal[across] - portal.line).abs());
            best += (goal[along] - from[along]) * (near / (near + far + 1.0e-6));
        }
        portal.point(clamp(best, portal.ends[0], portal.ends[1]))
    }

    #[inline]
    pub(super) fn leg_cost(&self, from: Flat, to: Flat) -> f32 {
        /// How much more a metre costs right at the danger.
        const DREAD: f32 = 8.0;
        let length = flat_distance(from, to);
        let Aim::Shunning(danger, radius) = self.aim else { return length };
        let ahead = (danger[0] - from[0]) * (to[0] - from[0]) + (danger[1] - from[1]) * (to[1] - from[1]);
        let fraction = (ahead / (length * length + 1.0e-6)).clamp(0.0, 1.0);
        let closest = flat_distance(lerp(from, to, fraction), danger);
        length * (1.0 + DREAD * (1.0 - closest / (radius + 1.0e-6)).max(0.0))
    }

    #[inline]
    fn jumps<'a>(&self, graph: &'a Graph, region: RegionId) -> &'a [Jump] {
        let cluster = &graph.clusters[region.cluster()];
        if matches!(self.aim, Aim::Backward) { &cluster.jumps_in } else { &cluster.jumps_out }
    }

    /// Lists the crossings between the origin and a settled region, in the order of travel. If `until` is on the way, it
    /// takes the place of the origin; returns whether it was.
    pub(super) fn retrace(
        &self,
        graph: &Graph,
        mut region: RegionId,
        until: Option<RegionId>,
        crossings: &mut Vec<Crossing>,
    ) -> bool {
        let backward = matches!(self.aim, Aim::Backward);
        crossings.clear();
        loop {
            let Visit { parent, via, .. } = self.visits[slot(graph, region)];
            let crossing = if via == ORIGIN || until == Some(region) {
                break;
            } else if via & JUMP != 0 {
                Crossing::Jump(self.jumps(graph, parent)[(via & !JUMP) as usize])
            } else {
                let portal = graph.clusters[parent.cluster()].portals[via as usize];
                match backward {
                    true => Crossing::Portal(region, Portal { to: parent, side: portal.side.opposite(), ..portal }),
                    false => Crossing::Portal(parent, portal),
                }
            };
            crossings.push(crossing);
            region = parent;
        }
        if !backward {
            crossings.reverse();
        }
        until == Some(region)
    }
}

#[inline]
fn slot(graph: &Graph, region: RegionId) -> usize {
    graph.regions_before[region.cluster()] as usize + region.index()
}
