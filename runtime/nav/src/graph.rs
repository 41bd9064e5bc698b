//! The level as one body finds it: a navigation mesh of the places where its centre can be.
//!
//! Each cluster is mapped by itself, in three stages. [`survey`] finds its floors and which of them join,
//! [`obstacles`] finds the walls and ledges among them, and [`carving`] cuts what is a radius or more from those into
//! [`Region`]s. Searches cross from region to region by *portals* and *jumps*, and *islands* say what can be reached
//! without a search. Nothing later needs to know the size of the body, which is a point among regions.
//!
//! An edit maps only the clusters near it again, and leaves exactly what a fresh build would.

mod carving;
mod islands;
mod jumps;
mod lines;
mod obstacles;
mod portals;
mod region;
mod strips;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use islands::{Gate, Reach};
pub(crate) use jumps::Jump;
pub(crate) use portals::Portal;
pub(crate) use region::{Region, Side};

use self::survey::{Survey, Zone};
use crate::geometry::Geometry;
use crate::geometry::floors::floors;
use crate::geometry::grid::Grid;
use crate::geometry::lights::Rings;
use crate::limits;
use crate::math::{Flat, HAIR, Point, Rect, clamp, flat};
use crate::spec::{Agent, DoorId};

/// Buckets along a cluster's side, for finding the region at a position.
const BUCKETS: usize = 12;
/// The most that light multiplies a cost by, which keeps sums finite.
const DEAREST_LIGHT: f32 = 16_000.0;

/// A cluster in the high half, and a region's place in it in the low half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegionId(pub u32);

/// A position in a region.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spot {
    pub at: Flat,
    pub region: RegionId,
}

/// An agent's measurements, in metres, as mapping uses them.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// A little under the body's, so that it fits a gap of exactly its width.
    pub radius: f32,
    pub height: f32,
    /// The tallest step.
    pub step: f32,
    /// Floors that are nearer to each other than this, up or down, are on one storey.
    pub storey: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Cluster {
    pub regions: Vec<Region>,
    pub portals: Vec<Portal>,
    /// Sorted by the region that they leave.
    pub jumps_out: Vec<Jump>,
    /// Sorted by the region that they reach.
    pub jumps_in: Vec<Jump>,
    /// The sets of doors that regions lie in, counted from 1.
    door_sets: Vec<Vec<DoorId>>,
    /// The regions that a light reaches, lit or not, and the sets of rings that their zones count from 1.
    lit: Vec<(usize, Zone)>,
    ring_sets: Vec<Rings>,
    /// The height samples of uneven regions.
    heights: Vec<f32>,
    /// Ledges that might be dropped from: a point on the upper floor, and one on the lower.
    ledges: Vec<[Point; 2]>,
    /// By bucket, where its regions start in `bucket_regions`; then their end.
    bucket_starts: Vec<u32>,
    bucket_regions: Vec<u16>,
    /// How many sets of regions are joined within the cluster, without passing in or out of a door.
    parts: u16,
    seams: Vec<islands::Seam>,
    /// The least and the greatest weight of a region.
    weights: [f32; 2],
    /// Whether a body of another height would find it any different.
    depends_on_height: bool,
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub agent: Agent,
    pub size: Size,
    pub grid: Grid,
    /// Graphs for like bodies share those that they agree on.
    pub clusters: Vec<Arc<Cluster>>,
    /// For each cluster, how many regions come before it; then the total.
    pub regions_before: Vec<u32>,
    /// The least and the greatest cost of a metre, which is 1 on plain floor.
    pub weights: [f32; 2],
    islands: islands::Islands,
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

impl Size {
    fn of(agent: &Agent, geometry: &Geometry) -> Self {
        let (body, Grid { tolerance, cell_size, .. }) = (agent.body, geometry.grid);
        let radius = clamp(body.radius, 0.0, limits::BODY_CELLS as f32 * 0.5 * cell_size);
        let height = clamp(body.height, 0.01, limits::COORDINATE);
        Self {
            radius: (radius - 4.0 * tolerance).max(3.0 * tolerance),
            height,
            step: clamp(body.fly, geometry.step_height, limits::COORDINATE),
            storey: (0.6 * height).max(geometry.step_height) + HAIR,
        }
    }

    /// How far from a cluster the matter that shapes it may lie.
    fn margin(&self) -> f32 {
        self.radius + survey::CRACK + 0.1
    }
}

impl Graph {
    /// `known` are graphs of the same geometry, from which it takes what it can.
    pub fn new(agent: &Agent, geometry: &Geometry, known: &[Arc<Self>]) -> Self {
        let (grid, size, body) = (geometry.grid, Size::of(agent, geometry), agent.body);
        let is_alike = |other: &&Arc<Self>| {
            (other.size.radius, other.size.step, &other.agent.areas) == (size.radius, size.step, &agent.areas)
        };
        let likeness =
            |other: &&Arc<Self>| (other.size.height == size.height, other.agent.body.stealth == body.stealth);
        let Some(alike) = known.iter().filter(is_alike).max_by_key(likeness) else {
            let mut graph = Self {
                agent: agent.clone(),
                size,
                grid,
                clusters: vec![Arc::default(); grid.cluster_count()],
                regions_before: Vec::new(),
                weights: [1.0; 2],
                islands: islands::Islands::default(),
            };
            graph.remap(&(0..grid.cluster_count()).collect(), &[], geometry);
            return graph;
        };
        let (same_height, same_stealth) = likeness(&alike);
        let differs = |&cluster: &usize| {
            !same_height && alike.clusters[cluster].depends_on_height
                || !same_stealth && geometry.lights.footprints(cluster).next().is_some()
        };
        let mut graph = Self { agent: agent.clone(), size, ..Self::clone(alike) };
        graph.remap(&(0..grid.cluster_count()).filter(differs).collect(), &[], geometry);
        graph
    }

    /// Takes in a change to what stands on some rectangles of ground, and links that have come or gone at some points.
    pub fn update(&mut self, changed: impl Iterator<Item = Rect>, link_ends: &[Point], geometry: &Geometry) {
        let (grid, margin) = (self.grid, self.size.margin());
        let changed = changed.map(|rect| rect.grown(margin)).filter(|rect| rect.meets(grid.bounds));
        let clusters: BTreeSet<usize> = changed.flat_map(|rect| grid.clusters_in(rect)).collect();
        if !clusters.is_empty() || !link_ends.is_empty() {
            self.remap(&clusters, link_ends, geometry);
        }
    }

    /// Takes in that the lights which fall on some rectangles of ground have been switched or dimmed.
    pub fn relight(&mut self, changed: &[Rect], geometry: &Geometry) {
        for index in changed.iter().flat_map(|&rect| geometry.grid.clusters_in(rect)) {
            Arc::make_mut(&mut self.clusters[index]).weigh(index, geometry);
        }
        self.sum_up_weights();
    }

    fn sum_up_weights(&mut self) {
        self.weights = span(self.clusters.iter().flat_map(|cluster| cluster.weights));
    }

    fn remap(&mut self, clusters: &BTreeSet<usize>, link_ends: &[Point], geometry: &Geometry) {
        let grid = self.grid;
        for &index in clusters {
            let survey = Survey::new(index, geometry, &self.agent, self.size);
            let (obstacles, ledges) = obstacles::find(&survey);
            let mut cluster = carving::carve(&survey, &obstacles);
            let old = &self.clusters[index];
            cluster.depends_on_height |= !ledges.is_empty();
            (cluster.ledges, cluster.jumps_out, cluster.jumps_in) =
                (ledges, old.jumps_out.clone(), old.jumps_in.clone());
            cluster.fill_buckets(&grid, index);
            cluster.weigh(index, geometry);
            self.clusters[index] = Arc::new(cluster);
        }
        // Regions are renumbered throughout those clusters, so whatever leads into them is stale.
        let around = |reach: f32| -> BTreeSet<usize> {
            clusters.iter().flat_map(|&index| grid.clusters_in(grid.cluster_rect(index).grown(reach))).collect()
        };
        let beside = around(grid.cell_size);
        beside.iter().for_each(|&cluster| self.build_portals(cluster, geometry));
        beside.iter().for_each(|&cluster| self.build_seams(cluster));
        self.build_jumps(around(self.jump_reach() + grid.cell_size), link_ends, geometry);
        self.regions_before.clear();
        self.regions_before.push(0);
        for (index, cluster) in self.clusters.iter().enumerate() {
            self.regions_before.push(self.regions_before[index] + cluster.regions.len() as u32);
        }
        self.sum_up_weights();
        self.build_islands();
    }

    #[inline]
    pub fn region(&self, id: RegionId) -> &Region {
        &self.clusters[id.cluster()].regions[id.index()]
    }

    #[inline]
    pub fn portals(&self, id: RegionId) -> &[Portal] {
        let cluster = &*self.clusters[id.cluster()];
        let [first, end] = cluster.regions[id.index()].portals;
        &cluster.portals[first as usize..end as usize]
    }

    /// The doors that a body in this region is in.
    #[inline]
    pub fn doors(&self, id: RegionId) -> &[DoorId] {
        let cluster = &*self.clusters[id.cluster()];
        usize::from(cluster.regions[id.index()].doors).checked_sub(1).map_or(&[], |set| &cluster.door_sets[set])
    }

    /// The regions that may hold a position, on any storey.
    #[inline]
    pub fn regions_near(&self, at: Flat) -> impl Iterator<Item = (RegionId, &Region)> {
        let place = self.grid.cluster_near(at);
        let index = (place[1] * self.grid.clusters[0] + place[0]) as usize;
        let (cluster, bucket) = (&*self.clusters[index], bucket(&self.grid, place, at));
        let [first, end] = [0, 1].map(|next| cluster.bucket_starts[bucket[1] * BUCKETS + bucket[0] + next] as usize);
        let regions = cluster.bucket_regions[first..end].iter().map(|&region| usize::from(region));
        regions.map(move |region| (RegionId::new(index, region), &cluster.regions[region]))
    }

    /// The height of a region at a position, to within what a slope rises in a cell.
    #[inline]
    pub fn rough_height(&self, Spot { at, region: id }: Spot) -> f32 {
        let cluster = &*self.clusters[id.cluster()];
        let region = &cluster.regions[id.index()];
        if region.is_level() { region.y[0] } else { cluster.heights[region.sample_at(at, self.grid.cell_size)] }
    }

    /// The point on the floor at a spot.
    #[inline]
    pub fn point(&self, spot: Spot, geometry: &Geometry) -> Point {
        let region = self.region(spot.region);
        [spot.at[0], if region.is_level() { region.y[0] } else { self.uneven_height(spot, geometry) }, spot.at[1]]
    }

    fn uneven_height(&self, spot: Spot, geometry: &Geometry) -> f32 {
        let (rough, [low, high]) = (self.rough_height(spot), self.region(spot.region).y);
        let stack = geometry.stack_at(spot.at);
        let roomy = floors(&stack).filter(|(floor, ceiling)| ceiling - floor.high >= 0.9 * self.size.height);
        let own = roomy.map(|(floor, _)| floor.high).filter(|y| (low - 0.01..=high + 0.01).contains(y));
        // Over a crack, or just past a ledge, there is none.
        let nearest = own.min_by(|a, b| (a - rough).abs().total_cmp(&(b - rough).abs()));
        nearest.filter(|y| (y - rough).abs() <= self.height_slack(false)).unwrap_or(rough)
    }

    /// How far from a region's rough height something may be and still be on it.
    #[inline]
    pub fn height_slack(&self, is_level: bool) -> f32 {
        if is_level { self.size.step + HAIR } else { 2.0 * (self.size.step + self.grid.cell_size) }
    }

    /// The spot in a cluster that is nearest to a point by `gap`, among those that are nearer than `best`.
    #[inline]
    pub fn nearest_in(
        &self,
        cluster: usize,
        point: Point,
        best: &mut (f32, Option<Spot>),
        mut gap: impl FnMut(Spot, f32) -> Option<f32>,
    ) {
        for (index, region) in self.clusters[cluster].regions.iter().enumerate() {
            if region.bounds().distance(flat(point)).min(f32::MAX / 2.0) < best.0 {
                let spot = Spot {
                    at: region.nearest(flat(point), self.grid.tolerance),
                    region: RegionId::new(cluster, index),
                };
                if let Some(gap) = gap(spot, best.0).filter(|&gap| gap < best.0) {
                    *best = (gap, Some(spot));
                }
            }
        }
    }
}

impl Cluster {
    fn weigh(&mut self, index: usize, geometry: &Geometry) {
        for &(region, zone) in &self.lit {
            let light = geometry.lights.in_rings(index, &self.ring_sets[zone.rings as usize - 1]);
            self.regions[region].weight = zone.weight * clamp(1.0 + geometry.stealth_cost * light, 1.0, DEAREST_LIGHT);
        }
        self.weights = span(self.regions.iter().map(|region| region.weight));
    }

    fn fill_buckets(&mut self, grid: &Grid, cluster: usize) {
        let (place, mut entries) = (grid.column_and_row(cluster), Vec::new());
        for (index, region) in self.regions.iter().enumerate() {
            let bounds = region.bounds().grown(grid.tolerance);
            let ([left, top], [right, bottom]) = (bucket(grid, place, bounds.min), bucket(grid, place, bounds.max));
            entries.extend((top..=bottom).flat_map(|z| (left..=right).map(move |x| (z * BUCKETS + x, index as u16))));
        }
        entries.sort_unstable();
        self.bucket_starts =
            (0..=BUCKETS * BUCKETS).map(|bucket| entries.partition_point(|entry| entry.0 < bucket) as u32).collect();
        self.bucket_regions = entries.into_iter().map(|entry| entry.1).collect();
    }
}

/// The least and the greatest of some weights and of plain floor's.
fn span(weights: impl Iterator<Item = f32>) -> [f32; 2] {
    weights.fold([1.0; 2], |[least, most], weight| [least.min(weight), most.max(weight)])
}

/// The column and row of a position's bucket in the cluster at `place`.
#[inline]
fn bucket(grid: &Grid, place: [i32; 2], at: Flat) -> [usize; 2] {
    let at = grid.in_clusters(at);
    [0, 1].map(|axis| (((at[axis] - place[axis] as f32) * BUCKETS as f32) as i32).clamp(0, BUCKETS as i32 - 1) as usize)
}
