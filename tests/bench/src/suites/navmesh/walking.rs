//! Walks a route over a mesh's own triangles, with none of npcc's code, to see whether it goes through any.

use std::collections::HashMap;

use npcc_nav::{Mesh, Point};

use super::detour::Settings;

const STRIDE: f32 = 0.05;
/// How many strides may have no floor under them, for the cracks that a foot spans.
const MAX_IN_THE_AIR: u32 = 8;

/// Triangles, by the squares of a metre that they come near.
pub struct Faces(HashMap<[i32; 2], Vec<[Point; 3]>>);

impl Faces {
    pub fn new(mesh: &Mesh) -> Self {
        let mut squares = HashMap::<_, Vec<_>>::new();
        for corners in mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize])) {
            let [columns, rows] = [0, 2].map(|axis| {
                let [a, b, c] = corners.map(|corner| corner[axis]);
                (a.min(b).min(c) - STRIDE).floor() as i32..=(a.max(b).max(c) + STRIDE).floor() as i32
            });
            for row in rows {
                columns.clone().for_each(|column| squares.entry([column, row]).or_default().push(corners));
            }
        }
        Self(squares)
    }

    /// Follows the floor from corner to corner. Nothing may come between the knees and the head.
    pub fn walk(&self, corners: &[Point], body: Settings) -> Result<(), String> {
        let (mut feet, mut in_the_air, reach) = (corners[0], 0, body.step + 2.0 * STRIDE);
        for [from, to] in corners.array_windows() {
            let strides = ((to[0] - from[0]).hypot(to[2] - from[2]) / STRIDE).ceil();
            for stride in 1..=strides as u32 {
                let [x, z] = [0, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * stride as f32 / strides);
                let floor = self
                    .first_hit([x, feet[1] + reach, z], [x, feet[1] - reach, z])
                    .map(|share| feet[1] + reach * (1.0 - 2.0 * share));
                in_the_air = if floor.is_some() { 0 } else { in_the_air + 1 };
                let next = [x, floor.unwrap_or(feet[1]), z];
                let (knees, head) = (feet[1].max(next[1]) + reach, feet[1].min(next[1]) + body.height - 2.0 * STRIDE);
                let lines = [knees, (knees + head) / 2.0, head].map(|y| ([feet[0], y, feet[2]], [x, y, z]));
                if lines
                    .into_iter()
                    .chain([([x, knees, z], [x, head, z])])
                    .any(|(from, to)| self.first_hit(from, to).is_some())
                {
                    return Err(format!("it goes through a face at {next:?}"));
                }
                if in_the_air > MAX_IN_THE_AIR {
                    return Err(format!("it leaves the floor at {next:?}"));
                }
                feet = next;
            }
            if (feet[1] - to[1]).abs() > reach {
                return Err(format!("it comes to {feet:?} and not to {to:?}"));
            }
        }
        Ok(())
    }

    /// How far along a line, no wider than a stride, it first meets a triangle (Möller and Trumbore, 1997).
    fn first_hit(&self, from: Point, to: Point) -> Option<f32> {
        let minus = |a: Point, b: Point| [0, 1, 2].map(|axis| f64::from(a[axis]) - f64::from(b[axis]));
        let volume = |a: [f64; 3], b: [f64; 3], c: [f64; 3]| {
            (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>()
        };
        let hit = |&[a, b, c]: &[Point; 3]| {
            let (back, first, second, start) = (minus(from, to), minus(b, a), minus(c, a), minus(from, a));
            let whole = volume(back, first, second);
            let [share, u, v] = [volume(start, first, second), volume(back, start, second), volume(back, first, start)]
                .map(|part| part / whole);
            ((0.0..=1.0).contains(&share) && u >= -1.0e-6 && v >= -1.0e-6 && u + v <= 1.0 + 1.0e-6)
                .then_some(share as f32)
        };
        self.0.get(&[to[0].floor() as i32, to[2].floor() as i32])?.iter().filter_map(hit).min_by(f32::total_cmp)
    }
}
