//! Any level file gets an error or gives a level that answers questions.

#![no_main]

use std::sync::LazyLock;

use npcc_nav::formats::{Blocking, read_terrain};
use npcc_nav::{Body, Level, LevelSpec, Point, Solid, Terrain};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let extension = match data.first() {
        Some(b'<') => "tmx",
        Some(b'{') => "tmj",
        Some(b't') => "map",
        _ => "obj",
    };
    // A map that names other files is left out, so that only this folder is ever read.
    if [&b"source"[..], b"template"].iter().any(|key| data.windows(key.len()).any(|window| window == *key)) {
        return;
    }
    let path = FOLDER.path().join("level").with_extension(extension);
    std::fs::write(&path, data).unwrap();
    let Ok(terrain) = read_terrain(&path, &Blocking::default()) else { return };
    // Vast terrain is allowed, but would leave no time for anything else.
    let is_mesh = matches!(terrain, Terrain::Mesh(_));
    let mut spec = LevelSpec::from_terrain(terrain);
    spec.bounds = is_mesh.then_some([-4.0, -4.0, 12.0, 12.0]);
    if let Some(level) = Level::new(spec).ok().filter(|level| level.size().iter().product::<usize>() < 20_000) {
        explore(level, &mut fastrand::Rng::with_seed(data.len() as u64));
    }
});

fn explore(mut level: Level, random: &mut fastrand::Rng) {
    let [left, top, right, bottom] = level.bounds();
    let body = Body::new(0.1 + random.f32(), 1.8);
    let mut somewhere =
        || -> Point { [left + random.f32() * (right - left), random.f32() * 4.0, top + random.f32() * (bottom - top)] };
    for _ in 0..4 {
        let (from, to) = (somewhere(), somewhere());
        let route = level.walkable(body).route(from, to);
        assert!(
            route.length.is_finite()
                && route.waypoints.iter().flat_map(|waypoint| waypoint.position).all(f32::is_finite)
        );
        std::hint::black_box((
            level.line_of_sight(from, to),
            level.floor_at(to),
            level.blocked_ahead(from, [0.6, 0.8], 2.0, 1.8),
        ));
        let _ = level.add_box(Solid { min: to, max: to.map(|along| along + 1.0) });
    }
}
