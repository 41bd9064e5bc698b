//! Any level file gets an error or gives a level that answers questions, and edits leave what a fresh build would.
//!
//! An input is a file, then up to two more that it names as `1` and `2`, with a line of `--` between. After a Moving AI
//! map, the next is its scenario. JSON with a `spec` is a level and its edits as a recording holds them, which is how
//! settings, boxes, links, lights, areas and doors get wild values.

#![no_main]

use std::sync::LazyLock;

use fastrand::Rng;
use npcc_nav::formats::{ReadOptions, optimal_lengths, read_level, read_scenario_for};
use npcc_nav::{
    Agent, Area, Blocks, Body, Door, Edits, Level, LevelSpec, Light, Link, Permits, Point, Route, Search, Solid,
    Terrain,
};
use serde_json::Value;

const SEPARATOR: &[u8] = b"\n--\n";
/// Vast levels are allowed, but would leave no time for anything else.
const MAX_CELLS: usize = 20_000;
const AREA_KINDS: [(&str, Option<f32>); 3] = [("mud", Some(3.0)), ("road", Some(0.5)), ("stone", None)];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let random = &mut Rng::with_seed(data.len() as u64);
    let described = if after(data, b"\"spec\"").next().is_some() { recorded(data) } else { read(data, random) };
    let Some((spec, edits)) = described else { return };
    let Some(mut level) = Level::new(spec).ok().filter(|level| level.size().iter().product::<usize>() < MAX_CELLS)
    else {
        return;
    };
    let (mut fresh, agent) = (level.clone(), agent(random));
    if level.set_edits(&edits).is_err() {
        return;
    }
    for _ in 0..4 {
        ask(&level, &agent, random);
        (0..3).for_each(|_| edit(&mut level, random));
    }
    fresh.set_edits(level.edits()).unwrap();
    assert_eq!(ask(&level, &agent, &mut random.clone()), ask(&fresh, &agent, random));
});

fn recorded(data: &[u8]) -> Option<(LevelSpec, Edits)> {
    let json: Value = serde_json::from_slice(data).ok()?;
    let edits = serde_json::from_value(json["edits"].clone()).unwrap_or_default();
    Some((serde_json::from_value(json["spec"].clone()).ok()?, edits))
}

fn read(data: &[u8], random: &mut Rng) -> Option<(LevelSpec, Edits)> {
    if may_name_another_file(data) {
        return None;
    }
    let has = |text: &[u8]| after(data, text).next().is_some();
    let extension = match data.first() {
        Some(b'<') => "tmx",
        Some(b'{') if has(b"asset") => "gltf",
        Some(b'{') if has(b"defs") => "ldtk",
        Some(b'{') => "tmj",
        Some(b't') => "map",
        _ if data.starts_with(b"glTF") => "glb",
        _ => "obj",
    };
    let paths = [&format!("level.{extension}"), "1", "2"].map(|name| FOLDER.path().join(name));
    let mut rest = data;
    for path in &paths {
        let (next, gap) = after(rest, SEPARATOR).next().map_or((&[][..], 0), |next| (next, SEPARATOR.len()));
        std::fs::write(path, &rest[..rest.len() - next.len() - gap]).unwrap();
        rest = next;
    }
    // Options that do not suit the file would hide the rest of it.
    let file = read_level(&paths[0], &options(random)).or_else(|_| read_level(&paths[0], &ReadOptions::default()));
    let mut spec = file.ok()?.spec;
    match &spec.terrain {
        Some(Terrain::Mesh(_)) => spec.bounds = Some([-4.0, -4.0, 12.0, 12.0]),
        Some(Terrain::Mask(mask)) if extension == "map" => {
            optimal_lengths(mask, &read_scenario_for(&paths[1], mask).unwrap_or_default());
        }
        _ => {}
    }
    // No file has doors, and no edit adds one.
    spec.doors = (0..random.usize(..3)).map(|_| Door::new("gate", solid([0.0, 0.0, 6.0, 6.0], random))).collect();
    Some((spec, Edits::default()))
}

/// Only the input's own files may ever be read. An escape or UTF-16 could hide a name.
fn may_name_another_file(data: &[u8]) -> bool {
    let own = [r#"="1""#, r#"="2""#, r#"":"1""#, r#"":"2""#, r#"":"data:"#, ">"];
    let is_own = |rest: &[u8]| own.iter().any(|start| rest.starts_with(start.as_bytes()));
    ["source", "template", "externalRelPath", "uri"].iter().any(|key| !after(data, key.as_bytes()).all(is_own))
        || [b"\\u", b"\xff\xfe", b"\xfe\xff"].iter().any(|&mark| after(data.get(1..).unwrap_or(data), mark).count() > 0)
}

/// What follows each place where `text` is.
fn after<'a>(data: &'a [u8], text: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    (0..data.len()).filter_map(move |start| data[start..].strip_prefix(text))
}

fn options(random: &mut Rng) -> ReadOptions {
    let mut options = ReadOptions::default();
    match random.u8(..12) {
        0 => options.blocking.layers = Some(vec!["collision".into()]),
        1 => options.blocking.tiles = Some(vec![2]),
        2 => options.level_name = Some("Cave".into()),
        3 => (options.axes, options.scale) = ("z,y,-x".parse().unwrap(), 0.5),
        4 => options.navmesh = true,
        _ => {}
    }
    options
}

fn agent(random: &mut Rng) -> Agent {
    let body = Body::new(0.1 + random.f32(), 0.5 + 2.0 * random.f32()).with_stealth(random.bool());
    let areas = AREA_KINDS.iter().filter(|_| random.bool()).map(|&(kind, cost)| (kind.into(), cost)).collect();
    Agent { body: body.with_fly(if random.u8(..4) == 0 { 1.5 } else { 0.0 }), areas }
}

fn ask(level: &Level, agent: &Agent, random: &mut Rng) -> [Route; 2] {
    let [from, to] = [(); 2].map(|()| point(level.bounds(), random));
    let crossings = [("door".into(), 1.0), ("ladder".into(), 2.0)];
    let (mut walkable, search) = (level.walkable_for(agent), &mut Search::default());
    walkable.permit(&crossings, Permits { kinds: random.u16(..4), ..Permits::default() });
    let routes = [walkable.route(from, to), walkable.flee(from, to, 5.0)];
    let waypoints = routes.iter().flat_map(|route| &route.waypoints);
    assert!(routes.iter().all(|route| route.length.is_finite()));
    assert!(waypoints.flat_map(|waypoint| waypoint.position).all(f32::is_finite));
    if let Some(trip) = walkable.trip(from, to, search) {
        search.begin_field(&walkable, &trip);
        search.advance(&walkable, &trip, u32::MAX);
        search.legs(&walkable, &trip, &mut Vec::new());
        std::hint::black_box(walkable.slide(trip.start(), [to[0] - from[0], to[2] - from[2]]));
    }
    walkable.path_lengths(from, &[to], 100.0, search, &mut Vec::new());
    std::hint::black_box((
        walkable.approach_length(from, to, 1.0, 100.0, search),
        walkable.stroll(from, to, 3.0, || random.f32(), search),
        (level.line_of_sight(from, to), level.sees_thing(from, to), level.wall_between_feet(from, to)),
        (level.floor_at(to), level.area_at(to), level.light_at(to), level.floors(1, 1).count()),
        level.blocked_ahead(from, [0.6, 0.8], 2.0, 1.8),
    ));
    routes
}

/// An edit may be refused.
fn edit(level: &mut Level, random: &mut Rng) {
    let ([from, to], solid) = ([(); 2].map(|()| point(level.bounds(), random)), solid(level.bounds(), random));
    let (link, light) = (Link { from, to, both_ways: random.bool() }, Light::new(from, 0.1 + 6.0 * random.f32()));
    let (a_box, a_link, an_area) =
        (any_id(level.boxes(), random), any_id(level.links(), random), any_id(level.areas(), random));
    let (a_light, a_door) = (any_id(level.lights(), random), any_id(level.doors(), random));
    match random.u8(..11) {
        0 => _ = level.add_box_blocking(solid, [Blocks::All, Blocks::Movement, Blocks::Sight][random.usize(..3)]),
        1 => _ = level.add_link_of_kind(link, random.bool().then_some("ladder")),
        2 => _ = level.add_area(Area::new(AREA_KINDS[random.usize(..AREA_KINDS.len())].0, solid)),
        3 => _ = level.add_light(light),
        4 => _ = a_box.map(|id| level.remove_box(id)),
        5 => _ = a_link.map(|id| level.remove_link(id)),
        6 => _ = an_area.map(|id| level.remove_area(id)),
        7 => _ = a_light.map(|id| level.remove_light(id)),
        8 => _ = a_light.map(|id| level.set_light(id, light)),
        9 => _ = a_light.map(|id| level.set_lit(id, random.bool())),
        _ => _ = a_door.map(|id| level.set_door(id, random.bool())),
    }
}

fn any_id<Id, T>(items: impl Iterator<Item = (Id, T)>, random: &mut Rng) -> Option<Id> {
    random.choice(Vec::from_iter(items)).map(|(id, _)| id)
}

/// Half of them are on the ground.
fn point([left, top, right, bottom]: [f32; 4], random: &mut Rng) -> Point {
    let y = if random.bool() { 0.0 } else { 4.0 * random.f32() };
    [left + random.f32() * (right - left), y, top + random.f32() * (bottom - top)]
}

fn solid(bounds: [f32; 4], random: &mut Rng) -> Solid {
    let min = point(bounds, random);
    Solid { min, max: min.map(|along| along + 2.5 * random.f32()) }
}
