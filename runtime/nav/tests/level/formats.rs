//! Level files.

mod gltf;
mod ldtk;
mod tiled;

use std::io::Write;
use std::path::Path;

use base64::Engine;
use npcc_nav::formats::{Blocking, LevelFile, ReadOptions, read_level, read_terrain};
use npcc_nav::{Body, Level, LevelError, LevelSpec, RouteStatus, Terrain};

use crate::support::built;

/// Reads the first of some files with `reader`.
fn read_with<T>(files: &[(&str, &[u8])], reader: impl Fn(&Path) -> Result<T, LevelError>) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files.iter().map(|(name, bytes)| (folder.path().join(name), bytes)) {
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    reader(&folder.path().join(files[0].0)).map_err(|error| error.to_string().replace(&prefix, ""))
}

fn read(files: &[(&str, &[u8])], blocking: &Blocking) -> Result<Terrain, String> {
    read_with(files, |path| read_terrain(path, blocking))
}

fn open(files: &[(&str, &str)], set: impl FnOnce(&mut ReadOptions)) -> Result<LevelFile, String> {
    let mut options = ReadOptions::default();
    set(&mut options);
    read_with(&Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_bytes()))), |path| {
        read_level(path, &options)
    })
}

fn level(files: &[(&str, &str)]) -> Level {
    built(open(files, |_| ()).unwrap().spec)
}

/// A level sampled so many times to a metre, as rows with a space between. An area shows as its first letter.
fn sampled(level: &Level, per_metre: usize) -> String {
    let [columns, rows] = level.size().map(|tiles| (0..tiles * per_metre).map(|n| (n as f32 + 0.5) / per_metre as f32));
    let symbol = |point| level.floor_at(point).map_or("#", |_| level.area_at(point).map_or(".", |kind| &kind[..1]));
    rows.map(|z| columns.clone().map(|x| symbol([x, 0.0, z])).collect::<String>()).collect::<Vec<_>>().join(" ")
}

fn warnings(file: &LevelFile) -> Vec<&str> {
    file.warnings.iter().map(|warning| &*warning.message).collect()
}

/// The tiles near the origin, as rows with a space between.
fn drawn(terrain: Result<Terrain, String>) -> String {
    let Terrain::Mask(mask) = terrain.unwrap() else { panic!("not tiles") };
    let row = |z| (-8..16).filter_map(|x| mask.is_blocked(x, z)).map(|wall| if wall { '#' } else { '.' }).collect();
    (-8..16).map(row).filter(|row: &String| !row.is_empty()).collect::<Vec<_>>().join(" ")
}

fn one(name: &str, text: &str) -> Result<Terrain, String> {
    read(&[(name, text.as_bytes())], &Blocking::default())
}

fn tmx(columns: u32, rows: u32, content: &str) -> String {
    format!("<map width=\"{columns}\" height=\"{rows}\" tilewidth=\"16\" tileheight=\"16\">\n{content}\n</map>")
}

fn tmj(content: &str) -> String {
    format!(r#"{{ "width": 3.0, "height": 2, "tilewidth": 16, "tileheight": 16, {content} }}"#)
}

fn csv(name: &str, ids: &str) -> String {
    format!(r#"<layer name="{name}"><data encoding="csv">{ids}</data></layer>"#)
}

#[test]
fn a_moving_ai_map_reads_however_it_was_saved() {
    let text = "type octile\nheight 2\nwidth 4\nmap\n.G@O\nSTW.\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let saved = [text.into(), text.replace('\n', "\r\n").into(), format!("\u{feff}{}", text.trim()).into(), utf16];
    for bytes in saved {
        assert_eq!(drawn(read(&[("Höhle 1.MAP", &bytes)], &Blocking::default())), "..## .##.");
    }
}

#[test]
fn every_tiled_encoding_gives_the_same_walls() {
    let ids: [u32; 6] = [0, 1, 0, 0xe000_0002, 0x8000_0000, 0];
    let bytes: Vec<u8> = ids.into_iter().flat_map(u32::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&bytes).and(zlib.write_all(&bytes)).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let list = ids.map(|id| id.to_string()).join(",");
    let elements = ids.map(|id| format!(r#"<tile gid="{id}"/>"#)).concat();
    let mut maps = vec![
        tmx(3, 2, &csv("a", &list)),
        tmx(3, 2, &format!("<layer><data>{elements}</data></layer>")),
        tmj(&format!(r#""layers": [{{ "type": "tilelayer", "data": [{list}] }}]"#)),
    ];
    for (name, packed) in
        [("", bytes), ("gzip", gzip.finish().unwrap()), ("zlib", zlib.finish().unwrap()), ("zstd", zstd)]
    {
        let text = base64::engine::general_purpose::STANDARD.encode(packed);
        maps.push(tmx(
            3,
            2,
            &format!("<layer><data encoding='base64' compression='{name}'>\n {text}\n</data></layer>"),
        ));
        maps.push(tmj(&format!(r#""layers": [{{ "type": "tilelayer", "compression": "{name}", "data": "{text}" }}]"#)));
    }
    for map in maps {
        assert_eq!(drawn(one("a.tmx", &map)), ".#. #..", "{map}");
    }
}

#[test]
fn an_infinite_map_keeps_its_negative_coordinates() {
    let chunk = |x, y, data| format!(r#"{{ "x": {x}, "y": {y}, "width": 2, "height": 1, "data": {data} }}"#);
    let chunks = [chunk(-2, -1, "[1, 0]"), chunk(0, 0, "[0, 1]")].join(",");
    let map = one(
        "a.json",
        &tmj(&format!(r#""infinite": true, "layers": [{{ "type": "tilelayer", "chunks": [{chunks}] }}]"#)),
    );
    assert_eq!(built(LevelSpec::from_terrain(map.clone().unwrap())).bounds(), [-2.0, -1.0, 2.0, 1.0]);
    assert_eq!(drawn(map), "#... ...#");
}

#[test]
fn names_and_properties_say_what_blocks_unless_the_scene_does() {
    let group = format!(r#"<group name="Colliders">{}</group>"#, csv("rocks", "0,0,0,3"));
    let map = tmx(4, 1, &format!(r#"<tileset firstgid="5" source="set.tsj"/>{}{group}"#, csv("ground", "5,6,7,5")));
    let set = r#"{ "tiles": [{ "id": 1, "properties": [{ "name": "solid", "value": true }] },
        { "id": 2, "properties": [{ "name": "collides", "value": false }] }] }"#;
    let walls = |layers: Option<&[&str]>, tiles: Option<&[u32]>| {
        let mut blocking = Blocking::default();
        blocking.layers = layers.map(|names| names.iter().map(|&name| name.into()).collect());
        blocking.tiles = tiles.map(<[u32]>::to_vec);
        read(&[("a.tmx", map.as_bytes()), ("set.tsj", set.as_bytes())], &blocking)
    };
    assert_eq!(drawn(walls(None, None)), ".#.#");
    assert_eq!(drawn(walls(Some(&["rocks"]), Some(&[7]))), "..##");
    assert_eq!(drawn(walls(Some(&[]), None)), "....");
    assert_eq!(
        walls(Some(&["Rocks"]), None).unwrap_err(),
        r#"a.tmx: blockedLayers: the map has no layer "Rocks" (layers: "ground", "Colliders", "rocks")"#
    );
}

#[test]
fn objects_block_the_tiles_they_cover() {
    let template = r#"<template><object width="32" height="16"/></template>"#;
    for (object, walls) in [
        (r#"<object x="15" y="16" width="34" height="16"/>"#, ".... .##. .... ...."),
        (r#"<object x="32" y="0" width="48" height="16" rotation="90"/>"#, ".#.. .#.. .#.. ...."),
        (r#"<object x="0" y="32" width="16" height="32" gid="1"/>"#, "#... #... .... ...."),
        (r#"<object x="0" y="0"><polygon points="0,0 64,0 0,64"/></object>"#, "#### ###. ##.. #..."),
        (r#"<object x="8" y="8"><polyline points="0,0 32,0 32,16"/></object>"#, "###. ..#. .... ...."),
        (r#"<object x="16" y="16" width="32" height="32"><ellipse/></object>"#, ".... .##. .##. ...."),
        (r#"<object x="16" y="48" template="crate.tx"/>"#, ".... .... .... .##."),
        (r#"<object x="8" y="8"><point/></object>"#, ".... .... .... ...."),
    ] {
        let map = tmx(4, 4, &format!(r#"<objectgroup name="collision">{object}</objectgroup>"#));
        let files = [("a.tmx", map.as_bytes()), ("crate.tx", template.as_bytes())];
        assert_eq!(drawn(read(&files, &Blocking::default())), walls, "{object}");
    }
}

#[test]
fn a_mesh_has_storeys_and_its_concave_faces_keep_their_shape() {
    let house = "mtllib missing.mtl\nv 0 0 0\nv 12 0 0\nv 12 0 12\nv 0 0 12\nf 1/1 2//1 3/1/1 \\\n 4 # ground\n\
        v 12 3 4\nv 8 3 4\nv 8 3 12\nv 4 3 12\nv 4 3 0\nv 12 3 0\nf -6 -5 -4 -3 -2 -1\n\
        v 1 0 1\nv 4 0 1\nv 4 3 9\nv 1 3 9\nv 4 3 12\nv 1 3 12\nf 11 12 13 14\nf 14 13 15 16\n";
    let level = built(LevelSpec::from_terrain(one("a.obj", house).unwrap()));
    assert_eq!([level.floor_at([10.0, 4.0, 2.0]), level.floor_at([9.0, 4.0, 5.0])], [Some(3.0), Some(0.0)]);
    let route = level.walkable(Body::default()).route([10.0, 0.0, 2.0], [10.0, 3.0, 2.0]);
    assert!(route.status == RouteStatus::Found && route.length > 20.0, "{route:?}");
}

#[test]
fn a_broken_file_is_refused_with_its_name_and_the_place() {
    let header = "type octile\nheight 2\nwidth 2\nmap\n";
    for (name, text, refusal) in [
        ("a.map", format!("{header}..\n.x\n"), r#"a.map:6:2: expected one of . G S @ O T W, got "x""#),
        ("a.map", format!("{header}..\n...\n"), "a.map:6:1: this row has 3 tiles, but the width is 2"),
        ("a.map", format!("{header}..\n"), "a.map:5:1: the map ends after 1 of its 2 rows"),
        (
            "a.map",
            "height 90000\nwidth 90000\nmap".into(),
            "a.map:3:1: the level is 90000 by 90000 cells, and the limit",
        ),
        ("a.obj", "v 0 0 0\nf 1 1 2".into(), "a.obj:2:7: there is no vertex 2; 1 come before this face"),
        ("a.obj", "v 0 nan 0".into(), "a.obj:1:5: expected a number within the limit"),
        ("a.obj", "v 0 0 0".into(), "a.obj: the mesh has no faces"),
        ("a.tmx", String::new(), "a.tmx: the file is empty"),
        ("a.tmj", tmj(r#""layers": [{ "name": "a", "type": "tiles" }]"#), r#"a.tmj: layer "a": unknown type "tiles""#),
        ("a.tmx", tmx(2, 2, &csv("a", "1,2,3")), r#"a.tmx:2:17: layer "a": 2 by 2 needs 4 tiles, but there are 3"#),
        ("a.tmx", tmx(1, 1, &(csv("a", "1") + &csv("b", "1"))), "a.tmx: nothing says what blocks"),
        ("a.tmx", tmx(1, 1, r#"<tileset firstgid="1" source="b.tsx"/>"#), "b.tsx: cannot read it"),
        ("a.tmx", tmx(1, 1, &"<group>".repeat(100_000)), "a.tmx:2:1: elements nest deeper than the limit of 64"),
        (
            "a.tmx",
            tmx(1, 1, &"<group/>".repeat(10_001)),
            "a.tmx:2:80001: there are more than the limit of 10000 layers",
        ),
        ("a.tmj", tmj(&format!(r#""layers": [{{ "name": "{:257}" }}]"#, "a")), r#"a.tmj: the name that starts "a "#),
        ("a.tmx", "<map>\n<layer>".into(), "a.tmx:2:1: the XML is cut short"),
        ("a.tmj", "{\n\"width\": \"wide\"".into(), "a.tmj:2:15: not a Tiled map: invalid type"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1".into(), "a.glb: this is a Git LFS pointer"),
        ("a.obj", "v\0 \x000\0".into(), "a.obj: the file holds zero bytes"),
        ("a.tmj", "{ // a\n\"width\": 1,".into(), "a.tmj:2:11: the JSON is cut short"),
        (
            "a.tmx",
            tmx(2, 1, &csv("Meadow", "1,2")),
            r#"a.tmx: the level has no floor: every tile is a wall (layer "Meadow")"#,
        ),
        ("a.fbx", String::new(), "a.fbx: a level file must end in"),
    ] {
        let error = one(name, &text).unwrap_err();
        assert!(error.starts_with(refusal), "{error}");
    }
}

#[test]
fn offsets_of_groups_and_layers_add_up_and_an_isometric_map_ignores_them() {
    let layer = csv("a", "1,0,0,0,0,0").replace("<layer", r#"<layer offsetx="16" offsety="16""#);
    let map = tmx(3, 2, &format!(r#"<group offsetx="16">{layer}</group>"#));
    assert_eq!(drawn(one("a.tmx", &map)), "... ..#");
    assert_eq!(drawn(one("a.tmx", &map.replace("<map", r#"<map orientation="isometric""#))), "#.. ...");
    let hexagonal = one("a.tmx", &map.replace("<map", r#"<map orientation="hexagonal""#));
    assert!(hexagonal.unwrap_err().starts_with(r#"a.tmx: the map is "hexagonal""#));
}

#[test]
fn a_json_map_has_groups_objects_and_templates_and_may_use_an_xml_tileset() {
    let map = tmj(r#""tilesets": [{ "firstgid": 1, "source": "set.tsx" }], "layers": [
        { "type": "imagelayer", "name": "sky" },
        { "type": "tilelayer", "name": "ground", "data": [1, 1, 2, 1, 1, 1] },
        { "type": "group", "name": "COLLISION", "offsety": 16, "layers": [
            { "type": "objectgroup", "objects": [{ "x": 0, "y": 0, "template": "crate.tj" }] }] }]"#);
    let set =
        r#"<tileset><tile id="1"><properties><property name="collides" value="true"/></properties></tile></tileset>"#;
    let files = [("a.tmj", &*map), ("set.tsx", set), ("crate.tj", r#"{ "object": { "width": 32, "height": 16 } }"#)];
    assert_eq!(drawn(read(&files.map(|(name, text)| (name, text.as_bytes())), &Blocking::default())), "..# ##.");
}

#[test]
fn a_mesh_in_other_axes_and_units_is_converted_and_its_materials_are_areas() {
    let yard = "v 0 0 50\nv 0 200 50\nv 100 200 50\nv 100 0 50\nv 0 300 50\nv 100 300 50\nv 0 400 50\nv 100 400 50\n\
        f 1 2 3 4\nusemtl wet mud\nf 2 5 6 3\nusemtl\nf 5 7 8 6\n";
    let file = open(&[("a.obj", yard)], |options| {
        (options.axes, options.scale, options.navmesh) = (" -Y, z,+x".parse().unwrap(), 0.01, true);
    });
    let spec = file.unwrap().spec;
    assert!(spec.navmesh);
    let level = built(spec);
    assert_eq!(level.bounds(), [-4.0, 0.0, 0.0, 1.0]);
    assert_eq!([-1.0, -2.5, -3.5].map(|x| level.area_at([x, 0.5, 0.5])), [None, Some("wet mud"), None]);
    assert!(open(&[("a.obj", yard)], |options| options.scale = 0.0).unwrap_err().starts_with("scale: it must be"));
    for axes in ["x,y", "x,x,z", "x,y,w", "--x,y,z", "x,y,z,x"] {
        assert!(axes.parse::<npcc_nav::Axes>().is_err(), "{axes}");
    }
}

#[test]
fn a_material_whose_name_is_too_long_for_a_kind_gets_a_warning() {
    let mesh = format!("v 0 0 0\nv 9 0 0\nv 0 0 9\nusemtl {}\nf 1 2 3", "m".repeat(257));
    let file = open(&[("a.obj", &mesh)], |_| ()).unwrap();
    assert!(warnings(&file).concat().ends_with("is plain floor, since the limit is 65535 kinds of 256 bytes each"));
    assert_eq!(built(file.spec).area_at([1.0, 0.0, 1.0]), None);
}

#[test]
fn a_saved_map_whose_finer_tiles_are_damaged_is_refused() {
    let post = r#"<objectgroup name="collision"><object x="4" y="4" width="8" height="8"/></objectgroup>"#;
    let mut saved = serde_json::to_value(open(&[("a.tmx", &tmx(2, 2, post))], |_| ()).unwrap().spec).unwrap();
    assert!(Level::new(serde_json::from_value(saved.clone()).unwrap()).is_ok());
    saved["terrain"]["Mask"]["finer"]["blocked"].as_array_mut().unwrap().truncate(1);
    assert_eq!(
        Level::new(serde_json::from_value(saved).unwrap()).unwrap_err().message,
        "the tiles do not fit their grid"
    );
}

#[test]
fn an_option_for_another_format_gets_a_warning() {
    let file = open(&[("a.map", "height 1\nwidth 1\nmap\n.")], |options| options.scale = 2.0).unwrap();
    assert_eq!(
        file.warnings[0].to_string(),
        "scale: this has no effect without a mesh file; the side of a tile is cellSize"
    );
}

#[test]
fn a_mesh_in_the_wrong_axes_or_units_is_refused_with_the_key_that_cures_it() {
    for (corners, cure) in [
        ("v 0 0 0\nv 9 0 0\nv 0 9 0", r#"no floor: the mesh is flat and upright; if its Z is up, set axes"#),
        ("v 0 0 0\nv 9 0 1\nv 0 9 0", r#"no floor: every face of the mesh is steeper than maxSlope; if its Z is up"#),
        ("v 0 0 0\nv 9000 0 0\nv 0 0 9000", "on a side; if it is in centimetres, set scale to 0.01"),
    ] {
        let spec = open(&[("a.obj", &format!("{corners}\nf 1 2 3"))], |_| ()).unwrap().spec;
        let error = Level::new(spec).unwrap_err().to_string();
        assert!(error.contains(cure), "{error}");
    }
}
