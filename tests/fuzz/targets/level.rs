//! Any level file gets an error or gives a level that answers questions.

#![no_main]

use std::sync::LazyLock;

use npcc_nav::formats::{ReadOptions, read_level};
use npcc_nav::{Body, Level, Point, Solid, Terrain};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let count = |text: &str| data.windows(text.len()).filter(|&window| window == text.as_bytes()).count();
    let extension = match data.first() {
        Some(b'<') => "tmx",
        Some(b'{') if count("asset") > 0 => "gltf",
        Some(b'{') if count("defs") > 0 => "ldtk",
        Some(b'{') => "tmj",
        Some(b't') => "map",
        _ if data.starts_with(b"glTF") => "glb",
        _ => "obj",
    };
    // A file that may name others is left out, so that only this folder is ever read.
    let names_a_buffer = count("uri") != count(r#""uri":"data:"#);
    if names_a_buffer || ["source", "template", "externalRelPath", "\\u"].into_iter().any(|key| count(key) > 0) {
        return;
    }
    let path = FOLDER.path().join("level").with_extension(extension);
    std::fs::write(&path, data).unwrap();
    let Ok(mut spec) = read_level(&path, &ReadOptions::default()).map(|file| file.spec) else { return };
    // Vast terrain is allowed, but would leave no time for anything else.
    let is_mesh = matches!(spec.terrain, Some(Terrain::Mesh(_)));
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
            level.area_at(to),
            level.blocked_ahead(from, [0.6, 0.8], 2.0, 1.8),
        ));
        let _ = level.add_box(Solid { min: to, max: to.map(|along| along + 1.0) });
    }
}
