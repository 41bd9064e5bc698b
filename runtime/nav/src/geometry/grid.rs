//! Cells, and the square clusters of cells that are stored and rebuilt together.

use crate::error::LevelError;
use crate::spec::check_grid_size;

/// Cells along a cluster's side.
pub(crate) const SIDE: i32 = 32;
pub(crate) const CLUSTER_CELLS: usize = (SIDE * SIDE) as usize;

/// An edge this near a cell's border, in cells, is on it. Decimal coordinates are rarely exact in binary.
const SLACK: f64 = 1.0e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub origin: [f32; 2],
    pub cell_size: f32,
    pub size: [i32; 2],
    pub clusters: [i32; 2],
}

/// A rectangle of cells, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Grid {
    pub fn new(bounds: [f32; 4], cell_size: f32) -> Result<Self, LevelError> {
        let cells = |axis: usize| {
            ((f64::from(bounds[axis + 2]) - f64::from(bounds[axis])) / f64::from(cell_size) + 10.0 * SLACK).floor()
        };
        check_grid_size(cells(0), cells(1))?;
        let size = [cells(0) as i32, cells(1) as i32];
        Ok(Self { origin: [bounds[0], bounds[1]], cell_size, size, clusters: size.map(|n| (n + SIDE - 1) / SIDE) })
    }

    pub fn cluster_count(&self) -> usize {
        (self.clusters[0] * self.clusters[1]) as usize
    }

    #[inline]
    pub fn contains(&self, [x, z]: [i32; 2]) -> bool {
        (x as u32) < self.size[0] as u32 && (z as u32) < self.size[1] as u32
    }

    /// The cluster of a cell in the grid, and the cell's place in it.
    #[inline]
    pub fn address(&self, [x, z]: [i32; 2]) -> (usize, usize) {
        let (x, z, side) = (x as usize, z as usize, SIDE as usize);
        (z / side * self.clusters[0] as usize + x / side, z % side * side + x % side)
    }

    /// A ground position, in cells from the origin.
    #[inline]
    pub fn in_cells(&self, [x, z]: [f32; 2]) -> [f32; 2] {
        [(x - self.origin[0]) / self.cell_size, (z - self.origin[1]) / self.cell_size]
    }

    #[inline]
    pub fn cell_at(&self, position: [f32; 2]) -> [i32; 2] {
        self.in_cells(position).map(floor)
    }

    pub fn nearest_cell(&self, [x, z]: [i32; 2]) -> [i32; 2] {
        [x.clamp(0, self.size[0] - 1), z.clamp(0, self.size[1] - 1)]
    }

    pub fn whole(&self) -> Area {
        Area { min: [0, 0], max: self.size.map(|n| n - 1) }
    }

    /// The cells that a rectangle reaches into, at least one each way. They may lie outside the grid.
    pub fn covered(&self, min: [f32; 2], max: [f32; 2]) -> Area {
        let cells = |value: f32, axis: usize| {
            ((f64::from(value) - f64::from(self.origin[axis])) / f64::from(self.cell_size)).clamp(-1.0e6, 1.0e6)
        };
        let first = [0, 1].map(|axis| (cells(min[axis], axis) + SLACK).floor() as i32);
        let last = [0, 1].map(|axis| ((cells(max[axis], axis) - SLACK).floor() as i32).max(first[axis]));
        Area { min: first, max: last }
    }

    /// All of a cluster's cells, including any past the grid's edge.
    pub fn cluster_area(&self, cluster: usize) -> Area {
        let min = [cluster as i32 % self.clusters[0] * SIDE, cluster as i32 / self.clusters[0] * SIDE];
        Area { min, max: min.map(|first| first + SIDE - 1) }
    }

    /// The clusters that hold any of `area`, in ascending order.
    pub fn clusters_in(&self, area: Area) -> impl Iterator<Item = usize> + use<> {
        let area = area.within(self.whole());
        let across = self.clusters[0];
        let block = Area { min: area.min.map(|n| n / SIDE), max: area.max.map(|n| n.div_euclid(SIDE)) };
        block.cells().filter(move |_| area.count() > 0).map(move |[x, z]| (z * across + x) as usize)
    }
}

impl Area {
    pub fn of(cell: [i32; 2]) -> Self {
        Self { min: cell, max: cell }
    }

    pub fn grown(self, cells: i32) -> Self {
        Self { min: self.min.map(|n| n.saturating_sub(cells)), max: self.max.map(|n| n.saturating_add(cells)) }
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    pub fn count(self) -> usize {
        let along = |axis: usize| (i64::from(self.max[axis]) - i64::from(self.min[axis]) + 1).max(0) as usize;
        along(0) * along(1)
    }

    pub fn contains(self, [x, z]: [i32; 2]) -> bool {
        self.min[0] <= x && x <= self.max[0] && self.min[1] <= z && z <= self.max[1]
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = [i32; 2]> {
        (self.min[1]..=self.max[1]).flat_map(move |z| (self.min[0]..=self.max[0]).map(move |x| [x, z]))
    }
}

/// Rounds down without the library call that `f32::floor` is on baseline x86-64. The result leaves room for sums.
#[inline]
pub(crate) fn floor(value: f32) -> i32 {
    const MOST: f32 = 5.0e8;
    // Written so that NaN lands far outside every grid.
    let value = if value > -MOST { value.min(MOST) } else { -MOST };
    let toward_zero = value as i32;
    toward_zero - i32::from(toward_zero as f32 > value)
}

/// Visits the cells that a segment crosses, in order, each with the fractions at which it enters and leaves.
/// Both ends are in cells. It stops, and returns false, when `visit` does.
#[inline]
pub(crate) fn trace(from: [f32; 2], to: [f32; 2], mut visit: impl FnMut([i32; 2], f32, f32) -> bool) -> bool {
    let (mut cell, last) = (from.map(floor), to.map(floor));
    let step = [0, 1].map(|axis| (last[axis] - cell[axis]).signum());
    let per_cell = [0, 1].map(|axis| 1.0 / (to[axis] - from[axis]));
    let leaves_at = |cell: [i32; 2], axis: usize| match cell[axis] == last[axis] {
        true => f32::INFINITY,
        false => ((cell[axis] + i32::from(step[axis] > 0)) as f32 - from[axis]) * per_cell[axis],
    };
    let mut entered = 0.0;
    while cell != last {
        let leaves = [leaves_at(cell, 0), leaves_at(cell, 1)];
        let axis = usize::from(cell[0] == last[0] || (cell[1] != last[1] && leaves[1] < leaves[0]));
        if !visit(cell, entered, leaves[axis]) {
            return false;
        }
        entered = leaves[axis];
        cell[axis] += step[axis];
    }
    visit(cell, entered, 1.0)
}
