//! A mesh, with a tree of bounding boxes over its triangles.

use super::grid::Grid;
use super::polygon::Polygon;
use crate::error::LevelError;
use crate::limits;
use crate::math::{Flat, HAIR, Point, Rect, cosine, unsigned_zero};
use crate::spec::{Mesh, Solid};

const FACES_PER_LEAF: usize = 4;
/// Marks the index of a triangle that is no steeper than a floor may be.
const WALKABLE: u32 = 1 << 31;
/// Triangles reach this share of their size past their edges, so that nothing slips between two of them.
const EDGE_SLACK: f64 = 1.0e-5;

const TOO_LARGE: &str = "if it is in centimetres, set scale to 0.01; otherwise use a larger cellSize";
pub(crate) const ON_ITS_SIDE: &str = "if its Z is up, set axes to \"y,z,x\"";

pub(crate) struct IndexedMesh {
    mesh: Mesh,
    /// Each triangle's index, with [`WALKABLE`], in the order of the leaves.
    faces: Vec<u32>,
    /// Depth first, so that a node's first child follows it.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Solid,
    /// The node that comes after all those under this one.
    next: u32,
    /// A leaf's faces. Other nodes have none.
    faces: std::ops::Range<u32>,
    /// Whether any face under it is walkable.
    has_floor: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Face {
    /// Its place in the mesh as it was given.
    pub index: usize,
    pub corners: [Point; 3],
    pub is_walkable: bool,
}

impl IndexedMesh {
    pub fn new(mesh: Mesh, grid: &Grid, max_slope: f32) -> Result<Self, LevelError> {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize]);
        let cells = mesh.triangles.iter().map(corners).map(|corners| {
            let footprint = Rect::around(corners);
            let [across, down] = footprint.within(grid.bounds).size().map(|metres| metres / grid.cell_size);
            let area = Polygon::of(&corners).ground_area() / (grid.cell_size * grid.cell_size);
            if footprint.meets(grid.bounds) { area.min(across * down).max(across.max(down)) as u64 } else { 0 }
        });
        if cells.sum::<u64>() > limits::COVERED_CELLS as u64 {
            let limit = limits::COVERED_CELLS;
            return Err(LevelError::new(format!(
                "the mesh's faces cover more than the limit of {limit} cells; {TOO_LARGE}"
            )));
        }
        // Slightly low, so that a slope of exactly this angle is walkable.
        let least_upright = cosine(f64::from(max_slope)) - 1.0e-6;
        let face = |(index, corners): (u32, [Point; 3])| {
            let centre = [0, 1, 2].map(|axis| corners[0][axis] + corners[1][axis] + corners[2][axis]);
            (centre, index | if uprightness(corners) >= least_upright { WALKABLE } else { 0 })
        };
        let mut faces: Vec<_> = (0..).zip(mesh.triangles.iter().map(corners)).map(face).collect();
        let mut indexed = Self { mesh, faces: Vec::with_capacity(faces.len()), nodes: Vec::new() };
        indexed.add_node(&mut faces);
        Ok(indexed)
    }

    pub fn footprint(&self) -> Rect {
        self.nodes[0].bounds.footprint()
    }

    pub fn has_floor(&self) -> bool {
        self.nodes[0].has_floor
    }

    /// Halves the faces along the axis on which their centres are most spread out.
    fn add_node(&mut self, faces: &mut [(Point, u32)]) -> Solid {
        let (index, first) = (self.nodes.len(), self.faces.len() as u32);
        let has_floor = faces.iter().any(|face| face.1 & WALKABLE != 0);
        self.nodes.push(Node { bounds: bounds_of([]), next: 0, faces: first..first, has_floor });
        let bounds = if faces.len() <= FACES_PER_LEAF {
            self.faces.extend(faces.iter().map(|face| face.1));
            self.nodes[index].faces.end = self.faces.len() as u32;
            bounds_of(faces.iter().flat_map(|face| self.face(face.1).corners))
        } else {
            let Solid { min, max } = bounds_of(faces.iter().map(|face| face.0));
            let axis = (0..3).max_by(|&a, &b| (max[a] - min[a]).total_cmp(&(max[b] - min[b]))).unwrap_or(0);
            let half = faces.len() / 2;
            faces.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
            let (low, high) = faces.split_at_mut(half);
            let (low, high) = (self.add_node(low), self.add_node(high));
            bounds_of([low.min, low.max, high.min, high.max])
        };
        (self.nodes[index].bounds, self.nodes[index].next) = (bounds, self.nodes.len() as u32);
        bounds
    }

    #[inline]
    fn face(&self, face: u32) -> Face {
        let index = (face & !WALKABLE) as usize;
        let corners = self.mesh.triangles[index].map(|corner| self.mesh.vertices[corner as usize]);
        Face { index, corners, is_walkable: face & WALKABLE != 0 }
    }

    /// Visits the faces under the nodes whose bounds are `wanted`, in no order that a result may depend on.
    #[inline]
    pub fn for_each(&self, wanted: impl Fn(&Solid) -> bool, mut visit: impl FnMut(Face)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if wanted(&node.bounds) {
                node.faces.clone().for_each(|face| visit(self.face(self.faces[face as usize])));
                index += 1;
            } else {
                index = node.next as usize;
            }
        }
    }

    /// Visits the walkable faces at a position, each by its index and with its height there.
    #[inline]
    pub fn for_each_floor(&self, [x, z]: Flat, mut visit: impl FnMut(usize, f32)) {
        let mut index = 0;
        while let Some(Node { bounds: Solid { min, max }, next, faces, has_floor }) = self.nodes.get(index) {
            let is_wanted = has_floor & (min[0] <= x) & (x <= max[0]) & (min[2] <= z) & (z <= max[2]);
            index = std::hint::select_unpredictable(is_wanted, index + 1, *next as usize);
            if is_wanted & !faces.is_empty() {
                let floors =
                    self.faces[faces.start as usize..faces.end as usize].iter().filter(|&face| face & WALKABLE != 0);
                floors
                    .map(|&face| self.face(face))
                    .for_each(|face| _ = face.height_at([x, z]).map(|y| visit(face.index, y)));
            }
        }
    }

    /// The faces whose footprints meet a rectangle, in the order that they were given.
    pub fn over(&self, rect: Rect) -> Vec<Face> {
        let mut faces = Vec::new();
        self.for_each(
            |bounds| bounds.footprint().meets(rect),
            |face| faces.extend(Rect::around(face.corners).meets(rect).then_some(face)),
        );
        faces.sort_unstable_by_key(|face| face.index);
        faces
    }
}

impl Face {
    /// Its height at a position, if it is over that or very nearly so.
    #[inline]
    pub fn height_at(&self, [x, z]: Flat) -> Option<f32> {
        let [a, b, c] =
            self.corners.map(|corner| [f64::from(corner[0]) - f64::from(x), f64::from(corner[2]) - f64::from(z)]);
        let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
        let total = weights[0] + weights[1] + weights[2];
        let [first, second, third] = self.corners.map(|corner| f64::from(corner[1]));
        let is_inside =
            weights.iter().fold(total != 0.0, |all, weight| all & (weight * total >= -EDGE_SLACK * total * total));
        is_inside.then(|| {
            unsigned_zero((first + ((second - first) * weights[1] + (third - first) * weights[2]) / total) as f32)
        })
    }

    /// The fraction of a segment at which it passes through. One that only ends on the face does not.
    #[inline]
    pub fn crossing(&self, from: Point, to: Point) -> Option<f32> {
        let ([a, b, c], along) = (self.corners.map(|corner| offset(from, corner)), offset(from, to));
        let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| dot(cross(p, q), along));
        let total = weights[0] + weights[1] + weights[2];
        if total == 0.0 || weights.iter().any(|weight| weight / total < -EDGE_SLACK) {
            return None;
        }
        let normal = normal(self.corners);
        let (before, after) = (dot(normal, a), dot(normal, a) - dot(normal, along));
        let is_clear_of_it = before.abs().min(after.abs()) > f64::from(HAIR) * dot(normal, normal).sqrt();
        (before * after < 0.0 && is_clear_of_it).then(|| (before / (before - after)) as f32)
    }
}

/// Adds the likely cause to an error about the size of a level that is as large as its mesh.
pub(crate) fn explain_size(mesh: &Mesh, error: LevelError) -> LevelError {
    let is_upright = Rect::around(mesh.vertices.iter().copied()).size().contains(&0.0);
    LevelError::new(match is_upright {
        true => format!("the level has no floor: the mesh is flat and upright; {ON_ITS_SIDE}"),
        false if error.message.contains("limit") => format!("{}; {TOO_LARGE}", error.message),
        false => error.message,
    })
}

fn bounds_of(points: impl IntoIterator<Item = Point>) -> Solid {
    points.into_iter().fold(Solid { min: [f32::MAX; 3], max: [f32::MIN; 3] }, |Solid { min, max }, point| Solid {
        min: [0, 1, 2].map(|axis| min[axis].min(point[axis])),
        max: [0, 1, 2].map(|axis| max[axis].max(point[axis])),
    })
}

/// The cosine of a triangle's slope; 0 for one with no area.
fn uprightness(corners: [Point; 3]) -> f64 {
    let normal = normal(corners);
    let length = dot(normal, normal).sqrt();
    if length > 0.0 { normal[1].abs() / length } else { 0.0 }
}

#[inline]
fn normal([a, b, c]: [Point; 3]) -> [f64; 3] {
    cross(offset(a, b), offset(a, c))
}

#[inline]
fn offset(from: Point, to: Point) -> [f64; 3] {
    [0, 1, 2].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

#[inline]
fn cross(u: [f64; 3], v: [f64; 3]) -> [f64; 3] {
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

#[inline]
fn dot(u: [f64; 3], v: [f64; 3]) -> f64 {
    u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
}
