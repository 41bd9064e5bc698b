//! Sites with a few buildings, each turned by its own angle: storeys of rooms, with doors of any width anywhere along
//! their walls, stairs, ramps and crates.

use fastrand::Rng;
use npcc_nav::{Mesh, Point};

const STOREY: f32 = 3.0;
const SLAB: f32 = 0.2;
const DOOR_HEIGHT: f32 = 2.2;
/// The side of the square that each building stands in.
const PLOT: f32 = 42.0;

struct Builder {
    mesh: Mesh,
    random: Rng,
    /// Where what is being built is, and its angle in radians.
    origin: [f32; 2],
    angle: f32,
}

pub fn site(seed: u64) -> Mesh {
    let mut builder = Builder { mesh: Mesh::default(), random: Rng::with_seed(seed), origin: [0.0; 2], angle: 0.0 };
    builder.quad([[0.0, 0.0, 0.0], [0.0, 0.0, PLOT], [2.0 * PLOT, 0.0, PLOT], [2.0 * PLOT, 0.0, 0.0]]);
    for plot in 0..2 {
        builder.origin =
            [(plot as f32 + 0.5) * PLOT + builder.between(-1.0, 1.0), PLOT / 2.0 + builder.between(-1.0, 1.0)];
        builder.angle = match (seed + plot) % 4 {
            0 => 0.0,
            1 => std::f32::consts::FRAC_PI_4,
            _ => builder.between(0.0, std::f32::consts::TAU),
        };
        builder.building();
    }
    builder.mesh
}

impl Builder {
    fn building(&mut self) {
        let (xs, zs) = (self.walls_along(3, 9.0, 10.5), self.walls_along(3, 3.5, 6.5));
        let (storeys, thickness) = (self.random.usize(2..=3), [0.0, 0.1, 0.3][self.random.usize(..3)]);
        for storey in 0..storeys {
            let y = storey as f32 * STOREY;
            for (axis, lines, others) in [(0, &xs, &zs), (2, &zs, &xs)] {
                for (index, &line) in lines.iter().enumerate() {
                    let is_outside = index == 0 || index + 1 == lines.len();
                    for &[from, to] in others.array_windows() {
                        let has_door =
                            if is_outside { storey == 0 && self.random.f32() < 0.3 } else { self.random.f32() < 0.8 };
                        self.wall(axis, [line - thickness / 2.0, line + thickness / 2.0], [from, to], y, has_door);
                    }
                }
            }
            // Flights on one storey are in other rooms than those on the next.
            let flights = if storey + 1 < storeys { [storey, 5 + storey] } else { [usize::MAX; 2] };
            for room in 0..9 {
                let (x, z) = ([xs[room % 3], xs[room % 3 + 1]], [zs[room / 3], zs[room / 3 + 1]]);
                match flights.iter().position(|&flight| flight == room) {
                    Some(which) => self.stairwell(x, z, y, which == 0),
                    None => {
                        self.slab(x, z, y);
                        self.crates(x, z, y);
                    }
                }
            }
        }
    }

    /// Where the walls of so many rooms in a row are, about 0.
    fn walls_along(&mut self, rooms: usize, least: f32, most: f32) -> Vec<f32> {
        let mut walls = vec![0.0];
        (0..rooms).for_each(|room| walls.push(walls[room] + self.between(least, most)));
        walls.iter().map(|wall| wall - walls[rooms] / 2.0).collect()
    }

    /// `across` is its two faces along `axis`, and `along` its ends along the other.
    fn wall(&mut self, axis: usize, across: [f32; 2], [from, to]: [f32; 2], y: f32, has_door: bool) {
        let width = self.between(0.9, 1.6);
        let start = self.between(from + 0.3, to - 0.3 - width);
        let whole = [(from, to, 0.0)];
        let pierced = [(from, start, 0.0), (start, start + width, DOOR_HEIGHT), (start + width, to, 0.0)];
        for &(from, to, bottom) in if has_door { &pierced[..] } else { &whole } {
            let (x, z) = if axis == 0 { (across, [from, to]) } else { ([from, to], across) };
            self.block(x, [y + bottom, y + STOREY - SLAB], z);
        }
    }

    /// The ceiling of a room whose floor is at `y`.
    fn slab(&mut self, x: [f32; 2], z: [f32; 2], y: f32) {
        self.block(x, [y + STOREY - SLAB, y + STOREY], z);
    }

    /// A room with stairs or a ramp along one wall, and a hole above that.
    fn stairwell(&mut self, x: [f32; 2], z: [f32; 2], y: f32, has_stairs: bool) {
        let (steps, tread) = [(12, 0.3), (18, 0.28), (15, 0.25)][self.random.usize(..3)];
        let run = if has_stairs { steps as f32 * tread } else { self.between(3.6, 5.8) };
        let ([foot, head], sides) = ([x[0] + 1.5, x[0] + 1.5 + run], [z[0], z[0] + self.between(1.3, 2.0)]);
        if has_stairs {
            for step in (0..steps).map(|step| step as f32) {
                self.block(
                    [foot + step * tread, foot + (step + 1.0) * tread],
                    [y, y + (step + 1.0) * STOREY / steps as f32],
                    sides,
                );
            }
        } else {
            self.quad([
                [foot, y, sides[0]],
                [foot, y, sides[1]],
                [head, y + STOREY, sides[1]],
                [head, y + STOREY, sides[0]],
            ]);
        }
        self.slab([x[0], foot], z, y);
        self.slab([head, x[1]], z, y);
        self.slab([foot, head], [sides[1], z[1]], y);
    }

    /// Things to step on, and things to go round.
    fn crates(&mut self, x: [f32; 2], z: [f32; 2], y: f32) {
        let (origin, angle) = (self.origin, self.angle);
        for _ in 0..self.random.usize(..3) {
            let place = [self.between(x[0] + 1.0, x[1] - 1.0), 0.0, self.between(z[0] + 1.0, z[1] - 1.0)];
            let [centre_x, _, centre_z] = self.placed(place);
            (self.origin, self.angle) = ([centre_x, centre_z], self.between(0.0, 3.0));
            let (half, height) =
                ([self.between(0.15, 0.9), self.between(0.15, 0.5)], [0.25, 0.8, 2.0][self.random.usize(..3)]);
            self.block([-half[0], half[0]], [y, y + height], [-half[1], half[1]]);
            (self.origin, self.angle) = (origin, angle);
        }
    }

    /// With its faces outward, which Recast needs.
    fn block(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        let corner = |bits: usize| [x[bits & 1], y[bits >> 1 & 1], z[bits >> 2]];
        for face in [[2, 6, 7, 3], [0, 1, 5, 4], [0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5]] {
            self.quad(face.map(corner));
        }
    }

    fn quad(&mut self, corners: [Point; 4]) {
        let (first, corners) = (self.mesh.vertices.len() as u32, corners.map(|corner| self.placed(corner)));
        self.mesh.vertices.extend(corners);
        self.mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }

    fn placed(&self, [x, y, z]: Point) -> Point {
        let (sin, cos) = self.angle.sin_cos();
        [self.origin[0] + x * cos - z * sin, y, self.origin[1] + x * sin + z * cos]
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + self.random.f32() * (most - least)
    }
}
