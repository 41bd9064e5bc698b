//! Ordinary buildings at default settings: doors, stairs, turned rooms, thin walls and seams.

use fastrand::Rng;
use npcc_nav::{Body, Door, Level, LevelSpec, Mesh, Point, RouteStatus, Terrain};

use crate::support::*;

const PERSON: Body = Body::new(0.35, 1.8);

type Quad = [Point; 4];

fn floor([left, top, right, bottom]: [f32; 4], y: f32) -> Quad {
    [[left, y, top], [left, y, bottom], [right, y, bottom], [right, y, top]]
}

fn sheet([x, z]: [f32; 2], [far_x, far_z]: [f32; 2], [low, high]: [f32; 2]) -> Quad {
    [[x, low, z], [far_x, low, far_z], [far_x, high, far_z], [x, high, z]]
}

/// Turns and shifts a building at random.
fn placing(seed: u64) -> impl Fn(Point) -> Point {
    let rng = &mut Rng::with_seed(seed);
    let ((sin, cos), shift) = ((seed as f32 * 7.5).to_radians().sin_cos(), [rng.f32(), rng.f32()]);
    move |[x, y, z]| [x * cos - z * sin + shift[0], y, x * sin + z * cos + shift[1]]
}

fn building(quads: &[Quad], place: impl Fn(Point) -> Point) -> Level {
    let vertices = quads.as_flattened().iter().copied().map(place).collect();
    let triangles =
        (0..quads.len() as u32).flat_map(|i| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| 4 * i + corner)));
    built(LevelSpec::from_terrain(Terrain::Mesh(Mesh { vertices, triangles: triangles.collect() })))
}

#[test]
fn a_body_passes_a_door_a_little_wider_than_itself_at_any_angle_and_never_a_narrower_one() {
    for seed in 0..24 {
        for (half, status) in [(0.45, RouteStatus::Found), (0.3, RouteStatus::Unreachable)] {
            let walls = [sheet([0.0, -5.0], [0.0, -half], [0.0, 3.0]), sheet([0.0, half], [0.0, 5.0], [0.0, 3.0])];
            let place = placing(seed);
            let level = building(&[floor([-5.0, -5.0, 5.0, 5.0], 0.0), walls[0], walls[1]], &place);
            let route = level.walkable(PERSON).route(place([-3.0, 0.0, 3.0]), place([3.0, 0.0, 3.0]));
            assert_eq!(route.status, status, "seed {seed}");
            let knees = |point: Point| [point[0], 0.5, point[2]];
            assert!(
                route
                    .waypoints
                    .windows(2)
                    .all(|leg| level.line_of_sight(knees(leg[0].position), knees(leg[1].position)))
            );
            assert!(status != RouteStatus::Found || route.length < 9.2, "seed {seed}: {route:?}");
        }
    }
}

/// The ground, and a slab 3 m up with a hole of this length and width in it.
fn stairwell(length: f32, width: f32) -> Vec<Quad> {
    let side = width / 2.0;
    let mut quads = vec![floor([-4.0, -3.0, 8.0, 3.0], 0.0)];
    for part in [[0.0, -3.0, length, -side], [0.0, side, length, 3.0], [length, -3.0, 8.0, 3.0]] {
        let mut underside = floor(part, 2.8);
        underside.reverse();
        quads.extend([floor(part, 3.0), underside]);
    }
    quads
}

#[test]
fn a_ramp_through_a_narrow_hole_is_climbed_at_any_angle() {
    let mut quads = stairwell(3.8, 1.3);
    quads.push([[0.0, 0.0, -0.65], [0.0, 0.0, 0.65], [3.8, 3.0, 0.65], [3.8, 3.0, -0.65]]);
    for seed in 0..24 {
        let place = placing(seed);
        let route = building(&quads, &place).walkable(PERSON).route(place([-2.0, 0.0, 0.0]), place([6.0, 3.0, 0.0]));
        assert_eq!(route.status, RouteStatus::Found, "seed {seed}");
    }
}

#[test]
fn the_underside_of_a_slab_is_no_step_down_to_the_stairs_beside_it() {
    let mut quads = stairwell(3.75, 2.0);
    quads.extend(
        (0..15)
            .map(|step| step as f32)
            .map(|step| floor([step * 0.25, -1.0, (step + 1.0) * 0.25, 1.0], (step + 1.0) * 0.2)),
    );
    for seed in 0..24 {
        let place = placing(seed);
        let level = building(&quads, &place);
        let walkable = level.walkable(PERSON);
        for x in (0..40).map(|index| 2.0 + index as f32 * 0.04) {
            let [from, to] = [2.0, 0.0].map(|z| place([x, 3.0, z]));
            let stride = [(to[0] - from[0]) / 100.0, (to[2] - from[2]) / 100.0];
            (0..100).fold(from, |at, _| {
                let next = walkable.slide(at, stride).unwrap().position;
                assert!(at[1] - next[1] <= 0.451, "seed {seed}: from {at:?} to {next:?}");
                next
            });
        }
    }
}

#[test]
fn narrow_stairs_are_climbed_at_any_angle() {
    let mut quads = vec![floor([-4.0, -3.0, 0.0, 3.0], 0.0), floor([3.6, -3.0, 7.6, 3.0], 3.0)];
    for (x, y) in (0..12).map(|step| (step as f32 * 0.3, step as f32 * 0.25)) {
        quads.extend([sheet([x, -0.6], [x, 0.6], [y, y + 0.25]), floor([x, -0.6, x + 0.3, 0.6], y + 0.25)]);
    }
    for seed in 0..24 {
        let place = placing(seed);
        let level = building(&quads, &place);
        let (walkable, ends) = (level.walkable(PERSON), [[-2.0, 0.0, 2.0], [5.6, 3.0, -2.0]].map(&place));
        for [from, to] in [ends, [ends[1], ends[0]]] {
            let route = walkable.route(from, to);
            assert_eq!(route.status, RouteStatus::Found, "seed {seed}");
            let mut at = from;
            for leg in route.waypoints.windows(2) {
                let [from, to] = [leg[0].position, leg[1].position];
                let stride = [(to[0] - from[0]) / 100.0, (to[2] - from[2]) / 100.0];
                at = if leg[1].by_link {
                    to
                } else {
                    (0..100).fold(at, |at, _| walkable.slide(at, stride).unwrap().position)
                };
            }
            assert!(gap(at, to) < 0.05 && (at[1] - to[1]).abs() < 0.01, "seed {seed}: {at:?}");
        }
    }
}

#[test]
fn a_point_beside_a_thin_wall_snaps_to_its_own_side() {
    let level = built(yard(&[wall(0.0, -6.0, 0.05, 6.0, 3.0), wall(0.05, -1.0, 1.5, 1.0, 3.0)]));
    for (point, sign) in [([-0.01, 0.0, 3.0], -1.0), ([0.06, 0.0, 3.0], 1.0), ([0.1, 0.0, 0.0], 1.0)] {
        let snapped = level.walkable(PERSON).snap(point).unwrap();
        assert!(snapped[0] * sign > 0.3, "{point:?} went to {snapped:?}");
    }
}

#[test]
fn sight_passes_along_a_face_but_not_through_a_seam() {
    let (left, right) = (wall(-6.0, 0.0, 0.0, 1.0, 3.0), wall(0.0, 0.0, 6.0, 1.0, 3.0));
    let sees = |boxes: &[_]| built(yard(boxes)).line_of_sight([0.0, 1.6, -4.0], [0.0, 1.0, 4.0]);
    assert_eq!([sees(&[left]), sees(&[right]), sees(&[left, right])], [true, true, false]);
}

#[test]
fn a_heap_of_boxes_doors_or_faces_on_one_spot_is_mapped() {
    let edges = || (0..600).map(|index| [3.0 + index as f32 * 0.006, 13.0 - index as f32 * 0.006]);
    let solids = || edges().map(|[low, high]| wall(low, low, high, high, 3.0));
    let [mut boxes, mut doors] = [(); 2].map(|()| LevelSpec::flat([0.0, 0.0, 16.0, 16.0]));
    boxes.boxes.extend(solids());
    doors.doors.extend(solids().map(|solid| Door::new("", solid)));
    let slabs = edges().map(|[low, high]| floor([low, low, high, high], 1.0));
    let faces = building(&Vec::from_iter(slabs.chain([floor([0.0, 0.0, 16.0, 16.0], 0.0)])), |point| point);
    for level in [built(boxes), built(doors), faces] {
        let route = level.walkable(PERSON).route([1.0, 0.0, 1.0], [15.0, 0.0, 15.0]);
        assert!(route.status == RouteStatus::Found && (24.0..26.0).contains(&route.length), "{route:?}");
    }
}
