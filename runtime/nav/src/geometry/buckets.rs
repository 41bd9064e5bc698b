//! Finding the boxes, areas or doors that are near a place.

use super::grid::{Grid, trace};
use crate::math::{Flat, Rect};

/// Buckets along a cluster's side.
const PER_CLUSTER: i32 = 4;

/// Squares of ground, each with a copy of the items that reach into it, in order of id. Those at the edge also hold all
/// that lies beyond.
#[derive(Clone)]
pub(crate) struct Buckets<Id, T> {
    grid: Grid,
    /// Empty until the first item comes.
    buckets: Vec<Vec<(Id, T)>>,
    /// The cells under each item, summed.
    pub covered: u64,
}

impl<Id: Ord + Copy, T: Clone> Buckets<Id, T> {
    pub fn new(grid: Grid) -> Self {
        Self { grid, buckets: Vec::new(), covered: 0 }
    }

    /// False once it has held anything.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.buckets.is_empty()
    }

    pub fn insert(&mut self, footprint: Rect, id: Id, item: &T) {
        self.covered += self.grid.cells_under(footprint);
        self.buckets.resize_with(self.grid.cluster_count() * (PER_CLUSTER * PER_CLUSTER) as usize, Vec::new);
        for index in self.indexes(footprint) {
            let bucket = &mut self.buckets[index];
            bucket.insert(bucket.partition_point(|known| known.0 < id), (id, item.clone()));
        }
    }

    pub fn remove(&mut self, footprint: Rect, id: Id) {
        self.covered -= self.grid.cells_under(footprint);
        self.indexes(footprint).for_each(|index| self.buckets[index].retain(|known| known.0 != id));
    }

    #[inline]
    pub fn at(&self, at: Flat) -> &[(Id, T)] {
        if self.is_unused() { &[] } else { &self.buckets[self.index(self.in_buckets(at).map(|along| along as i32))] }
    }

    /// Those that may reach into a rectangle, once each and in order of id.
    pub fn near(&self, rect: Rect) -> Vec<&(Id, T)> {
        let mut items: Vec<_> = self.indexes(rect).filter_map(|index| self.buckets.get(index)).flatten().collect();
        items.sort_by_key(|item| item.0);
        items.dedup_by_key(|item| item.0);
        items
    }

    /// Whether any item near a segment passes a test. The ends are within the bounds.
    #[inline]
    pub fn any_along(&self, from: Flat, to: Flat, mut test: impl FnMut(&(Id, T)) -> bool) -> bool {
        let is_clear = |place, _, _| !self.buckets[self.index(place)].iter().any(&mut test);
        !self.is_unused() && !trace(self.in_buckets(from), self.in_buckets(to), is_clear)
    }

    #[inline]
    fn in_buckets(&self, at: Flat) -> Flat {
        self.grid.in_clusters(at).map(|along| along * PER_CLUSTER as f32)
    }

    #[inline]
    fn index(&self, place: [i32; 2]) -> usize {
        let [x, z] = [0, 1].map(|axis| place[axis].clamp(0, self.grid.clusters[axis] * PER_CLUSTER - 1));
        (z * self.grid.clusters[0] * PER_CLUSTER + x) as usize
    }

    fn indexes(&self, rect: Rect) -> impl Iterator<Item = usize> + use<Id, T> {
        let (rect, across) = (rect.grown(2.0 * self.grid.tolerance), (self.grid.clusters[0] * PER_CLUSTER) as usize);
        let [first, last] = [rect.min, rect.max].map(|at| self.index(self.in_buckets(at).map(|along| along as i32)));
        (first / across..=last / across)
            .flat_map(move |row| row * across + first % across..=row * across + last % across)
    }
}
