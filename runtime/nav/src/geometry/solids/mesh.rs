//! Cuts triangles into the spans of the cells that they cross.

use super::{Span, Stacks};
use crate::error::LevelError;
use crate::geometry::grid::{Area, Grid};
use crate::limits;
use crate::math::{Point, cosine};
use crate::spec::Mesh;

/// A triangle cut by up to four sides of a cell. X and z are in cells.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [Point; 8],
    count: usize,
}

pub(super) fn rasterise(mesh: &Mesh, grid: &Grid, step_height: f32, max_slope: f32) -> Result<Vec<Stacks>, LevelError> {
    let corners = |triangle: u32| mesh.triangles[triangle as usize].map(|index| mesh.vertices[index as usize]);
    let too_much = || {
        let limit = limits::COVERED_CELLS;
        LevelError::new(format!("the mesh's faces cover more than the limit of {limit} cells; use a larger cellSize"))
    };
    let mut by_cluster = vec![Vec::new(); grid.cluster_count()];
    let mut work = 0;
    for triangle in 0..mesh.triangles.len() as u32 {
        for cluster in grid.clusters_in(footprint(grid, corners(triangle))) {
            by_cluster[cluster].push(triangle);
            work += 1;
        }
        if work > limits::COVERED_CELLS {
            return Err(too_much());
        }
    }

    // Slightly low, so that a slope of exactly this angle is walkable.
    let least_upright = cosine(f64::from(max_slope)) - 1.0e-6;
    let mut pieces = Vec::new();
    let mut clusters = Vec::with_capacity(by_cluster.len());
    for (cluster, triangles) in by_cluster.into_iter().enumerate() {
        pieces.clear();
        for corners in triangles.into_iter().map(corners) {
            let area = footprint(grid, corners).within(grid.cluster_area(cluster)).within(grid.whole());
            let before = pieces.len();
            cut(grid, corners, area, uprightness(corners) >= least_upright, &mut pieces);
            work += (pieces.len() - before).max((area.max[1] - area.min[1]).max(0) as usize);
            if work > limits::COVERED_CELLS {
                return Err(too_much());
            }
        }
        clusters.push(Stacks::new(&mut pieces, step_height));
    }
    Ok(clusters)
}

fn footprint(grid: &Grid, [a, b, c]: [Point; 3]) -> Area {
    grid.covered([0, 2].map(|i| a[i].min(b[i]).min(c[i])), [0, 2].map(|i| a[i].max(b[i]).max(c[i])))
}

fn cut(grid: &Grid, corners: [Point; 3], area: Area, walkable: bool, pieces: &mut Vec<(u16, Span)>) {
    // Cells overlap a little, so that a wall exactly on a border is not lost between them.
    const OVERLAP: f32 = 2.0e-3;
    let mut triangle = Polygon::default();
    for [x, y, z] in corners {
        let [x, z] = grid.in_cells([x, z]);
        triangle.push([x, y, z]);
    }
    let overlap = if walkable { 0.0 } else { OVERLAP };
    let slice = |polygon: Polygon, axis, cell: i32| {
        polygon.clipped(axis, cell as f32 - overlap, 1.0).clipped(axis, cell as f32 + 1.0 + overlap, -1.0)
    };
    for z in area.min[1]..=area.max[1] {
        let row = slice(triangle, 2, z);
        let Some((left, right)) = row.range(0) else { continue };
        for x in area.min[0].max((left - overlap).floor() as i32)..=area.max[0].min((right + overlap).floor() as i32) {
            if let Some((bottom, top)) = slice(row, 0, x).range(1) {
                let fall = if walkable { top - bottom } else { -1.0 };
                pieces.push((grid.address([x, z]).1 as u16, Span { bottom, top, fall }));
            }
        }
    }
}

/// The cosine of a triangle's slope; 0 for one with no area.
fn uprightness([a, b, c]: [Point; 3]) -> f64 {
    let edge = |to: Point| [0, 1, 2].map(|axis| f64::from(to[axis]) - f64::from(a[axis]));
    let (u, v) = (edge(b), edge(c));
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    let length = normal.iter().map(|part| part * part).sum::<f64>().sqrt();
    if length > 0.0 { normal[1].abs() / length } else { 0.0 }
}

impl Polygon {
    fn push(&mut self, corner: Point) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    /// The part on the `side` (1 or -1) of a plane across `axis`.
    fn clipped(&self, axis: usize, plane: f32, side: f32) -> Self {
        let mut kept = Self::default();
        let corners = &self.corners[..self.count];
        let Some(mut from) = corners.last().copied() else { return kept };
        for &to in corners {
            let (before, after) = ((from[axis] - plane) * side, (to[axis] - plane) * side);
            if before * after < 0.0 {
                let fraction = before / (before - after);
                kept.push([0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * fraction));
            }
            if after >= 0.0 {
                kept.push(to);
            }
            from = to;
        }
        kept
    }

    fn range(&self, axis: usize) -> Option<(f32, f32)> {
        let values = self.corners[..self.count].iter().map(|corner| corner[axis]);
        (self.count >= 3).then(|| values.fold((f32::MAX, f32::MIN), |(low, high), v| (low.min(v), high.max(v))))
    }
}
