//! The level's bounds, cut into the square clusters that are mapped and rebuilt together.

use crate::error::LevelError;
use crate::math::{Flat, Rect};
use crate::spec::check_grid_size;

/// Cells along a cluster's side.
pub(crate) const SIDE: i32 = 32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub bounds: Rect,
    pub cell_size: f32,
    /// In cells. The last may reach past the bounds.
    pub size: [i32; 2],
    pub clusters: [i32; 2],
    /// Positions this close are the same position. It grows far from the origin, as rounding does.
    pub tolerance: f32,
    clusters_per_metre: f32,
}

impl Grid {
    pub fn new([min_x, min_z, max_x, max_z]: [f32; 4], cell_size: f32) -> Result<Self, LevelError> {
        // Decimal coordinates are rarely exact in binary, so a hundredth of a cell is no cell.
        const SLACK: f64 = 0.01;
        let bounds = Rect { min: [min_x, min_z], max: [max_x, max_z] };
        let cells =
            [0, 1].map(|axis| (f64::from(bounds.max[axis]) - f64::from(bounds.min[axis])) / f64::from(cell_size));
        let [columns, rows] = cells.map(|cells| if cells > SLACK { (cells + SLACK).floor().max(1.0) } else { 0.0 });
        check_grid_size(columns, rows)?;
        let size = cells.map(|cells| (cells - SLACK).ceil() as i32);
        let farthest = [min_x, min_z, max_x, max_z].into_iter().map(f32::abs).fold(0.0, f32::max);
        Ok(Self {
            bounds,
            cell_size,
            size,
            clusters: size.map(|cells| (cells + SIDE - 1) / SIDE),
            tolerance: (0.002 * cell_size).min(0.001).max(4.0 * f32::EPSILON * farthest),
            clusters_per_metre: 1.0 / (SIDE as f32 * cell_size),
        })
    }

    pub fn cluster_count(&self) -> usize {
        (self.clusters[0] * self.clusters[1]) as usize
    }

    /// Where the cell with this column or row begins.
    pub fn line(&self, axis: usize, cell: i32) -> f32 {
        if cell >= self.size[axis] {
            self.bounds.max[axis]
        } else {
            self.bounds.min[axis] + cell as f32 * self.cell_size
        }
    }

    /// A position, in clusters from the least corner.
    #[inline]
    pub fn in_clusters(&self, at: Flat) -> Flat {
        [0, 1].map(|axis| (at[axis] - self.bounds.min[axis]) * self.clusters_per_metre)
    }

    /// The column and row of the cluster nearest to a position.
    #[inline]
    pub fn cluster_near(&self, at: Flat) -> [i32; 2] {
        let at = self.in_clusters(at);
        [0, 1].map(|axis| (at[axis] as i32).clamp(0, self.clusters[axis] - 1))
    }

    /// The index of the cluster in this column and row, if there is one.
    #[inline]
    pub fn cluster(&self, [x, z]: [i32; 2]) -> Option<usize> {
        ((x as u32) < self.clusters[0] as u32 && (z as u32) < self.clusters[1] as u32)
            .then(|| (z * self.clusters[0] + x) as usize)
    }

    pub fn column_and_row(&self, cluster: usize) -> [i32; 2] {
        [cluster as i32 % self.clusters[0], cluster as i32 / self.clusters[0]]
    }

    /// Neighbours share their edges to the bit.
    pub fn cluster_rect(&self, cluster: usize) -> Rect {
        let place = self.column_and_row(cluster);
        let corner = |offset: i32| [0, 1].map(|axis| self.line(axis, (place[axis] + offset) * SIDE));
        Rect { min: corner(0), max: corner(1) }
    }

    /// The clusters nearest to any part of a rectangle, in ascending order.
    pub fn clusters_in(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let ([left, top], [right, bottom], across) =
            (self.cluster_near(rect.min), self.cluster_near(rect.max), self.clusters[0]);
        (top..=bottom).flat_map(move |z| (left..=right).map(move |x| (z * across + x) as usize))
    }

    /// How many whole cells would fit in the part of a rectangle that is within the bounds. A thin one counts its length.
    pub fn cells_under(&self, rect: Rect) -> u64 {
        let [across, down] = rect.within(self.bounds).size().map(|metres| ((metres / self.cell_size) as u64).max(1));
        if rect.meets(self.bounds) { across * down } else { 0 }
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
