//! 10,000 who cross a town of square blocks, with `avoid`, against DetourCrowd on a navmesh of the same town.

use npcc_nav::{Body, Level, LevelSpec, Mesh, Terrain};
use npcc_runtime::World;
use serde_json::{Value, json};

use super::detour::Detour;
use super::quality::judge;
use super::{Crowd, Place, RADIUS, Trip, WARM_UP, ours};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};
use crate::suites::navmesh;

const WALKERS: usize = 10_000;
/// Blocks along each side, and in metres a block and a street. That leaves 4 m² of street for each walker.
const BLOCKS: usize = 18;
const BLOCK: f32 = 8.0;
const STREET: f32 = 6.0;
const SIDE: f32 = BLOCKS as f32 * (BLOCK + STREET);
/// How far a goal may be along each axis, which keeps DetourCrowd's run to a few minutes.
const REACH: f32 = 14.0;

pub fn run(report: &mut Report) {
    let (mesh, trips, pedestrian) = (mesh(), trips(), behaviors::load("pedestrian"));
    let level = Level::new(LevelSpec::from_terrain(Terrain::Mesh(mesh.clone()))).unwrap();
    let navmesh = navmesh::Detour::new(&mesh, navmesh::PERSON);
    let start = || (ours(&pedestrian, &trips, Some(level.clone())), Detour::new(&trips, Some(&navmesh)));

    let (mut world, mut detour) = start();
    // The queue of routes is served first, so that everyone is walking while the ticks are timed.
    for _ in 0..3 * WARM_UP {
        Crowd::tick(&mut world);
        detour.tick();
    }
    let times = in_turns(8, 10, [&mut || time(|| Crowd::tick(&mut world)), &mut || time(|| detour.tick())]);
    let [our_time, their_time] = times.map(|times| times.per(WALKERS));
    let work = format!("Crowd in a town, {}", grouped(WALKERS));
    report.versus(&work, our_time, "DetourCrowd", their_time, Target::AtLeast(10.0));

    let walkable = level.walkable(Body::new(RADIUS, 1.8));
    let length = |trip: &Trip| walkable.route([trip.from[0], 0.0, trip.from[1]], [trip.to[0], 0.0, trip.to[1]]).length;
    let lengths = Vec::from_iter(trips.iter().map(length));
    let (mut world, mut detour) = start();
    report.figure(&format!("{work}, npcc"), &judge(&mut world, &trips, &lengths));
    report.figure(&format!("{work}, DetourCrowd"), &judge(&mut detour, &trips, &lengths));
}

/// The walkers of a quarter of the town, and the same for a peer.
pub fn for_the_web() -> (World, Value) {
    let (mesh, mut trips) = (mesh(), trips());
    trips.retain(|trip| trip.from.iter().all(|&along| along < SIDE / 2.0));
    let description = json!({
        "mesh": { "vertices": mesh.vertices.as_flattened(), "indices": mesh.triangles.as_flattened() },
        "trips": Vec::from_iter(trips.iter().map(|trip| [trip.from, trip.to].map(|[x, z]| [x, 0.0, z]))),
    });
    let level = Level::new(LevelSpec::from_terrain(Terrain::Mesh(mesh))).unwrap();
    (ours(&behaviors::load("pedestrian"), &trips, Some(level)), description)
}

/// The ground, and a steep pyramid for each block, since a flat roof would be a floor that nobody can reach.
fn mesh() -> Mesh {
    let square = |[x, z]: Place, side| [[x, 0.0, z], [x, 0.0, z + side], [x + side, 0.0, z + side], [x + side, 0.0, z]];
    let mut mesh = Mesh { vertices: square([0.0; 2], SIDE).into(), triangles: vec![[0, 1, 2], [0, 2, 3]] };
    for block in 0..BLOCKS * BLOCKS {
        let corner = [block % BLOCKS, block / BLOCKS].map(|line| line as f32 * (BLOCK + STREET) + STREET / 2.0);
        let (first, [x, z]) = (mesh.vertices.len() as u32, corner.map(|start| start + BLOCK / 2.0));
        mesh.vertices.extend(square(corner, BLOCK).into_iter().chain([[x, 10.0 * BLOCK, z]]));
        mesh.triangles.extend((0..4).map(|side| [first + side, first + (side + 1) % 4, first + 4]));
    }
    mesh
}

/// Starts and goals are on a lattice of a metre, so that no two are the same.
fn trips() -> Vec<Trip> {
    let mut random = fastrand::Rng::with_seed(8);
    let is_street = |along: f32| (along % (BLOCK + STREET) - (BLOCK + STREET) / 2.0).abs() > BLOCK / 2.0 + 1.0;
    let lattice = (1..SIDE as usize).flat_map(|z| (1..SIDE as usize).map(move |x| [x as f32, z as f32]));
    let mut starts = Vec::from_iter(lattice.filter(|place| place.iter().any(|&along| is_street(along))));
    random.shuffle(&mut starts);
    let mut goals = starts.clone();
    random.shuffle(&mut goals);
    let trip = |&from: &Place| {
        let apart = |to: &Place| (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
        let goal = goals.iter().position(|to| (REACH / 2.0..=REACH).contains(&apart(to))).unwrap();
        Trip { from, to: goals.swap_remove(goal) }
    };
    starts[..WALKERS].iter().map(trip).collect()
}
