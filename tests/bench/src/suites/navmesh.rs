//! Routes through meshes, beside Recast and Detour: between random places that those connect, for the same body.

mod buildings;
mod detour;
mod walking;

use std::hint::black_box;
use std::path::PathBuf;

use npcc_nav::formats::{Blocking, read_terrain};
use npcc_nav::{Body, Level, LevelSpec, Mesh, Point, RouteStatus, Search, Terrain};

pub use self::detour::Detour;
use self::detour::Settings;
use self::walking::Faces;
use super::routes::maps::{Map, SIDE};
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

const SITES: u64 = 12;
const PAIRS: usize = 6000;
/// Our default body, with voxels of a third of its radius, which is the finest that Recast's manual advises.
pub const PERSON: Settings = Settings { radius: 0.35, height: 1.8, step: 0.45, slope: 47.0, voxel: [0.35 / 3.0, 0.05] };
/// What Recast's demo starts with.
const DEMO: Settings = Settings { radius: 0.6, height: 2.0, step: 0.9, slope: 45.0, voxel: [0.3, 0.2] };

/// Tiles need no finer voxel than a quarter of one.
const TILED: Settings = Settings { radius: 0.25, voxel: [0.25, 0.1], ..PERSON };

/// Sums over some meshes.
#[derive(Default)]
struct Tally {
    pairs: usize,
    connected: usize,
    through_walls: usize,
    length_ratios: Vec<f64>,
    /// In nanoseconds: ours, then Detour's.
    routing: [f64; 2],
    building: [f64; 2],
}

pub fn run(report: &mut Report) {
    let mut tally = Tally::default();
    for (seed, mesh) in (0..SITES).map(|seed| (seed, buildings::site(seed))) {
        tally.add(&format!("site {seed}"), &Terrain::Mesh(mesh.clone()), &mesh, PERSON, PAIRS / SITES as usize);
    }
    tally.report(report, "generated buildings");

    let mut compare = |name: &str, terrain: &Terrain, mesh: &Mesh, settings, count| {
        let mut tally = Tally::default();
        tally.add(name, terrain, mesh, settings, count);
        tally.report(report, name);
    };
    if let Some(path) = std::env::var_os("MESH").map(PathBuf::from) {
        let terrain = read_terrain(&path, &Blocking::default()).unwrap();
        let Terrain::Mesh(mesh) = &terrain else { panic!("MESH is not a mesh") };
        for settings in [PERSON, DEMO] {
            let name = format!("{}, radius {}", path.file_name().unwrap().display(), settings.radius);
            compare(&name, &terrain, mesh, settings, PAIRS / 3);
        }
    }
    for map in [Map::rooms(), Map::maze(), Map::terrain()] {
        compare(map.name, &Terrain::Mask(map.mask.clone()), &mesh_of(&map), TILED, PAIRS / 30);
    }
}

/// Ground with a ridge along each row of walls. Flat tops would give Recast floors that nobody can reach.
fn mesh_of(map: &Map) -> Mesh {
    // So that a wall does not spill into the next voxel.
    const INSET: f32 = 0.01;
    let side = SIDE as f32;
    let mut quads = vec![[[0.0, 0.0, 0.0], [0.0, 0.0, side], [side, 0.0, side], [side, 0.0, 0.0]]];
    for row in 0..SIDE as i32 {
        let (columns, z) = (Vec::from_iter(0..SIDE as i32), row as f32);
        let runs = columns.chunk_by(|&a, &b| map.is_open([a, row]) == map.is_open([b, row]));
        for wall in runs.filter(|run| !map.is_open([run[0], row])) {
            let (left, right) = (wall[0] as f32 + INSET, (wall[0] as usize + wall.len()) as f32 - INSET);
            let slope = |foot| [[left, 0.0, foot], [left, 3.0, z + 0.5], [right, 3.0, z + 0.5], [right, 0.0, foot]];
            quads.extend([z + INSET, z + 1.0 - INSET].map(slope));
        }
    }
    let halves = |quad: u32| [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|corner| 4 * quad + corner));
    Mesh { triangles: (0..quads.len() as u32).flat_map(halves).collect(), vertices: quads.into_flattened() }
}

impl Tally {
    /// `terrain` and `mesh` are one level, for us and for Recast. Each pair on which we fail is named on stderr.
    fn add(&mut self, name: &str, terrain: &Terrain, mesh: &Mesh, settings: Settings, count: usize) {
        let body = Body::new(settings.radius, settings.height);
        let mapped = || {
            let mut spec = LevelSpec::from_terrain(terrain.clone());
            // Detour has no drops, so we may take none.
            (spec.step_height, spec.drop_height, spec.max_slope) = (settings.step, 0.0, settings.slope);
            let level = Level::new(spec).unwrap();
            drop(level.walkable(body));
            level
        };
        let (mut level, mut detour) = (None, None);
        self.building[0] += time(|| level = Some(mapped())).as_nanos() as f64;
        self.building[1] += time(|| detour = Some(Detour::new(mesh, settings))).as_nanos() as f64;
        let (level, mut detour, faces) = (level.unwrap(), detour.unwrap(), Faces::new(mesh));
        let (walkable, mut search, random) =
            (level.walkable(body), Search::default(), &mut fastrand::Rng::with_seed(6));
        let connected_pair = |_| {
            let ends = [(); 2].map(|()| detour.random_point(random));
            Some((ends, length(detour.route(ends)?))).filter(|&(_, length)| length > 1.0)
        };
        let pairs: Vec<_> = (0..100 * count).filter_map(connected_pair).take(count).collect();

        for &([from, to], theirs) in &pairs {
            let route = walkable.route_with(from, to, &mut search);
            let points: Vec<_> = route.waypoints.iter().map(|waypoint| waypoint.position).collect();
            // Recast's floors are rounded to its voxels, so its places may be a little off ours.
            let is_near = |ours: Option<&Point>, [x, y, z]: Point| {
                ours.is_some_and(|ours| {
                    (ours[0] - x).hypot(ours[2] - z) <= settings.radius && (ours[1] - y).abs() <= 2.0 * settings.step
                })
            };
            if route.status != RouteStatus::Found || !is_near(points.first(), from) || !is_near(points.last(), to) {
                eprintln!("{name}: from {from:?} to {to:?}, we go from {:?} to {:?}", points.first(), points.last());
                continue;
            }
            self.connected += 1;
            self.length_ratios.push(f64::from(length(&points) / theirs));
            if let Err(fault) = faces.walk(&points, settings) {
                eprintln!("{name}: from {from:?} to {to:?}, {fault}");
                self.through_walls += 1;
            }
        }
        self.pairs += pairs.len();

        let mut ours = || {
            time(|| {
                pairs.iter().for_each(|&([from, to], _)| drop(black_box(walkable.route_with(from, to, &mut search))))
            })
        };
        let mut theirs = || time(|| pairs.iter().for_each(|&(ends, _)| _ = black_box(detour.route(ends))));
        for (total, times) in self.routing.iter_mut().zip(in_turns(5, 1, [&mut ours, &mut theirs])) {
            *total += times.per(1);
        }
    }

    fn report(&self, report: &mut Report, name: &str) {
        let share = 100.0 * self.connected as f64 / self.pairs as f64;
        let measured = format!("{} of Detour's {} pairs, in percent", grouped(self.connected), grouped(self.pairs));
        report.ratio(&format!("Connected, {name}"), &measured, share, Target::AtLeast(99.0));
        report.ratio(&format!("Through a wall, {name}"), "routes", self.through_walls as f64, Target::AtMost(0.0));
        let mean = self.length_ratios.iter().sum::<f64>() / self.length_ratios.len() as f64;
        let measured =
            format!("mean over Detour's; worst {:.2}", self.length_ratios.iter().copied().fold(0.0, f64::max));
        report.ratio(&format!("Length, {name}"), &measured, mean, Target::AtMost(1.03));
        let [ours, theirs] = self.routing.map(|total| total / self.pairs as f64 / 1000.0);
        report.ratio(
            &format!("Route, {name}"),
            &format!("{ours:.1} µs; Detour {theirs:.1} µs"),
            theirs / ours,
            Target::AtLeast(3.0),
        );
        let [ours, theirs] = self.building.map(|total| total / 1.0e6);
        report.ratio(
            &format!("Mapping, {name}"),
            &format!("{ours:.0} ms; Recast {theirs:.0} ms"),
            theirs / ours,
            Target::None,
        );
    }
}

fn length(points: &[Point]) -> f32 {
    points.array_windows().map(|[a, b]| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()).sum()
}
