//! Levels to test on.

use fastrand::Rng;
use npcc_nav::{Level, LevelSpec, Link, Mask, Point, Solid, Terrain};

pub fn wall(min_x: f32, min_z: f32, max_x: f32, max_z: f32, height: f32) -> Solid {
    Solid { min: [min_x, 0.0, min_z], max: [max_x, height, max_z] }
}

/// Ground that reaches 20 m each way from the origin.
pub fn yard(boxes: &[Solid]) -> LevelSpec {
    let mut spec = LevelSpec::flat([-20.0, -20.0, 20.0, 20.0]);
    spec.boxes = boxes.to_vec();
    spec
}

pub fn built(spec: LevelSpec) -> Level {
    Level::new(spec).unwrap()
}

pub fn tiles(mask: Mask) -> Level {
    built(LevelSpec::from_terrain(Terrain::Mask(mask)))
}

pub fn between(rng: &mut Rng, least: f32, most: f32) -> f32 {
    least + rng.f32() * (most - least)
}

pub fn random_point(rng: &mut Rng) -> Point {
    [between(rng, -20.0, 20.0), [0.0, 0.0, 3.0][rng.usize(..3)], between(rng, -20.0, 20.0)]
}

/// A wall, a step, a ledge or a roof.
pub fn random_box(rng: &mut Rng) -> Solid {
    let [x, _, z] = random_point(rng);
    let (long, short) = (between(rng, 1.0, 12.0), between(rng, 0.05, 4.0));
    let [across, down] = if rng.bool() { [long, short] } else { [short, long] };
    let (bottom, top) =
        [(0.0, 3.0), (0.0, 3.0), (0.0, 0.3), (0.0, 0.7), (0.0, 1.1), (2.7, 3.0), (1.0, 1.2)][rng.usize(..7)];
    Solid { min: [x, bottom, z], max: [x + across, top, z + down] }
}

pub fn random_link(rng: &mut Rng) -> Link {
    Link { from: random_point(rng), to: random_point(rng), both_ways: rng.bool() }
}

pub fn random_yard(rng: &mut Rng) -> LevelSpec {
    let mut spec = yard(&(0..rng.usize(10..70)).map(|_| random_box(rng)).collect::<Vec<_>>());
    spec.cell_size = [0.25, 0.5, 1.0][rng.usize(..3)];
    spec.links = (0..rng.usize(..6)).map(|_| random_link(rng)).collect();
    spec
}

pub fn gap(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}
