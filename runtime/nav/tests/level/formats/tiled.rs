//! Tilesets, templates and shapes in Tiled maps.

use npcc_nav::{Body, Level, LevelSpec, RouteStatus, Terrain};

use super::{csv, level, open, sampled, tmj, tmx, warnings};
use crate::support::built;

const SOLID: &str = r#"<properties><property name="solid" type="bool" value="true"/></properties>"#;

fn tileset(attributes: &str, content: &str) -> String {
    format!(r#"<tileset firstgid="1" tilewidth="16" tileheight="16" {attributes}>{content}</tileset>"#)
}

/// The first tile, with collision shapes.
fn shaped(shapes: &str) -> String {
    format!(r#"<tile id="0"><objectgroup>{shapes}</objectgroup></tile>"#)
}

fn objects(layer: &str, content: &str) -> String {
    format!(r#"<objectgroup name="{layer}">{content}</objectgroup>"#)
}

fn isometric(map: &str) -> String {
    map.replace("<map", r#"<map orientation="isometric""#).replacen(r#"tilewidth="16""#, r#"tilewidth="32""#, 1)
}

fn shown(map: &str, per_metre: usize) -> String {
    sampled(&level(&[("a.tmx", map)]), per_metre)
}

fn reaches(level: &Level, from: [f32; 2], to: [f32; 2]) -> bool {
    level.walkable(Body::default()).route([from[0], 0.0, from[1]], [to[0], 0.0, to[1]]).status == RouteStatus::Found
}

#[test]
fn a_tile_object_is_placed_as_its_tileset_says() {
    let image = r#"<tile id="0"><image source="house.png" width="32" height="32"/></tile>"#;
    for (attributes, content, object, walls) in [
        ("", "", "", ".... ..#. .... ...."),
        (r#"objectalignment="topleft""#, "", "", ".... .... ..#. ...."),
        (r#"objectalignment="bottomright""#, "", "", ".... .#.. .... ...."),
        (r#"objectalignment="center""#, image, "", ".... .##. .##. ...."),
        ("", image, "", "..## ..## .... ...."),
        ("", image, r#"width="16" height="32""#, "..#. ..#. .... ...."),
        ("", r#"<tileoffset x="-16" y="16"/>"#, "", ".... .... .#.. ...."),
        ("", r#"<tileoffset x="-16"/>"#, r#"width="32" height="16""#, ".... ##.. .... ...."),
        (r#"fillmode="preserve-aspect-fit""#, "", r#"width="16" height="48""#, "..#. .... .... ...."),
        ("", "", r#"rotation="180""#, ".... .... .#.. ...."),
    ] {
        let map = tmx(
            4,
            4,
            &(tileset(attributes, content)
                + &objects("ShelvesCollide", &format!(r#"<object gid="1" x="32" y="32" {object}/>"#))),
        );
        assert_eq!(shown(&map, 1), walls, "{map}");
    }
}

#[test]
fn collision_shapes_are_followed_within_a_tile_however_it_is_flipped() {
    let set =
        tileset("", &shaped(r#"<object x="0" y="0" width="8" height="4"/><object x="15" y="15"><point/></object>"#));
    for (flips, walls) in [
        (0u32, "##.. .... .... ...."),
        (0b100, "..## .... .... ...."),
        (0b010, ".... .... .... ##.."),
        (0b001, "#... #... .... ...."),
        (0b101, "...# ...# .... ...."),
    ] {
        assert_eq!(
            shown(&tmx(1, 1, &(set.clone() + &csv("ground", &(flips << 29 | 1).to_string()))), 4),
            walls,
            "{flips:b}"
        );
    }
    let doubled = objects("props", r#"<object gid="1" x="0" y="32" width="32" height="32"/>"#);
    assert_eq!(shown(&tmx(2, 2, &(set + &doubled)), 2), "##.. .... .... ....");
}

#[test]
fn a_tall_tile_stands_on_its_cell_and_shapes_count_only_if_nothing_else_is_said() {
    let set = r#"{ "tilewidth": 16, "tileheight": 32, "tileoffset": { "x": 16, "y": 0 },
        "tiles": [{ "id": 0, "objectgroup": { "objects": [{ "x": 0, "y": 0, "width": 16, "height": 16, "capsule": true }] } }] }"#;
    let map = tmj(r#""tilesets": [{ "firstgid": 1, "source": "set.tsj" }], // trees
        "layers": [{ "type": "tilelayer", "name": "trees", "data": [0, 0, 0, /* second row */ 1, 0, 0,], },],"#);
    let files = [("a.tmj", &*map), ("set.tsj", set)];
    let file = open(&files, |_| ()).unwrap();
    assert_eq!(file.summary, ["walls: the collision shapes of tiles", r#"other layers: "trees""#]);
    assert_eq!(sampled(&built(file.spec), 1), ".#. ...");
    let file = open(&files, |options| options.blocking.layers = Some(vec!["trees".into()])).unwrap();
    assert_eq!((&*sampled(&built(file.spec), 1), &*file.wall_layers), ("... #..", &["trees".to_owned()][..]));
}

#[test]
fn a_template_counts_its_tile_in_its_own_tileset() {
    let sets = r#"<tileset firstgid="1"/><tileset firstgid="9" source="set.tsx"/>"#;
    let placed =
        r#"<object x="0" y="16" template="parts/crate.tx"/><object x="32" y="16" gid="2" template="parts/crate.tx"/>"#;
    let map = tmx(3, 1, &format!("{sets}{}", objects("props", placed)));
    let set = tileset("", &format!(r#"<tile id="1">{SOLID}</tile>"#));
    let template = r#"<template><tileset firstgid="1" source="../set.tsx"/><object gid="2"/></template>"#;
    let files = [("a.tmx", &*map), ("set.tsx", &set), ("parts/crate.tx", template)];
    assert_eq!(sampled(&level(&files), 1), "#..");
    for (id, walls) in [(10, "#.."), (2, "..#")] {
        assert_eq!(
            sampled(&built(open(&files, |options| options.blocking.tiles = Some(vec![id])).unwrap().spec), 1),
            walls
        );
    }
}

#[test]
fn a_missing_file_is_an_error_if_the_walls_need_it_and_otherwise_a_warning() {
    let props = objects("props", r#"<object template="gone.tx"/>"#);
    let map = tmx(2, 1, &format!(r#"<tileset firstgid="1" source="gone.tsx"/>{}{props}"#, csv("rocks", "1,0")));
    let with = |layer: &str| open(&[("a.tmx", &map)], |options| options.blocking.layers = Some(vec![layer.into()]));
    let file = with("rocks").unwrap();
    assert!(file.warnings.len() == 2 && warnings(&file)[0].ends_with("the level was read without this file"));
    assert!(with("props").unwrap_err().starts_with("gone.tx: cannot read it"));
}

#[test]
fn isometric_objects_stand_and_turn_on_the_screen() {
    let map = |set: &str, layer: &str| isometric(&tmx(4, 4, &format!("{set}{layer}")));
    let tree = r#"<tileset firstgid="1" tilewidth="32" tileheight="64"/>"#;
    assert_eq!(
        shown(&map(tree, &objects("collision", r#"<object gid="1" x="48" y="32"/>"#)), 1),
        ".... ..#. .... ...."
    );
    // Along x, it points down and right on the screen. A quarter turn points it down and left, more steeply than z does.
    let turned = level(&[(
        "a.tmx",
        &map("", &objects("collision", r#"<object x="16" y="0" width="24" height="8" rotation="90"/>"#)),
    )]);
    assert_eq!(
        [[1.4, 1.1], [0.6, 1.3], [2.2, 0.3]].map(|[x, z]| turned.floor_at([x, 0.0, z]).is_none()),
        [true, false, false]
    );
    let diamond = shaped(r#"<object x="0" y="48"><polygon points="16,0 32,8 16,16 0,8"/></object>"#);
    let on_grid = format!(
        r#"<grid orientation="isometric" width="32" height="16"/>{}"#,
        shaped(r#"<object width="16" height="16"/>"#)
    );
    for content in [diamond, on_grid] {
        let set = tree.replace("/>", &format!(">{content}</tileset>"));
        assert_eq!(shown(&map(&set, &csv("a", "0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0")), 1), ".... ..#. .... ....");
    }
}

#[test]
fn a_capsule_has_round_ends_and_straight_sides() {
    let map = tmx(12, 4, &objects("collision", r#"<object width="192" height="64"><capsule/></object>"#));
    let level = level(&[("a.tmx", &map)]);
    assert_eq!(
        [[0.2, 0.2], [11.8, 3.8], [2.1, 0.1], [0.1, 2.0]].map(|[x, z]| level.floor_at([x, 0.0, z]).is_some()),
        [true, true, false, false]
    );
}

#[test]
fn a_line_along_the_edge_of_a_tile_is_a_thin_wall() {
    for railing in [
        r#"<object x="0" y="16"><polyline points="0,0 64,0"/></object>"#,
        r#"<object x="1" y="17"><polyline points="0,0 30,-1.5 62,0"/></object>"#,
        r#"<object x="0" y="15" width="64" height="2"/>"#,
        r#"<object x="0" y="16" width="64"/>"#,
    ] {
        let spec = open(&[("a.tmx", &tmx(4, 2, &objects("collision", railing)))], |_| ()).unwrap().spec;
        let Some(Terrain::Mask(mask)) = spec.terrain.clone() else { panic!("not tiles") };
        let moved = built(LevelSpec::from_terrain(Terrain::Mask(mask.starting_at(0, 5))));
        assert!(!reaches(&moved, [0.5, 5.5], [0.5, 6.5]), "{railing}");
        let level = built(spec);
        assert_eq!(sampled(&level, 2), ["........"; 4].join(" "), "{railing}");
        assert!(reaches(&level, [0.5, 0.5], [3.5, 0.5]) && reaches(&level, [0.5, 1.5], [3.5, 1.5]), "{railing}");
        assert!(
            !reaches(&level, [0.5, 0.5], [0.5, 1.5]) && !level.line_of_sight([1.5, 1.0, 0.5], [2.5, 1.0, 1.5]),
            "{railing}"
        );
    }
}

#[test]
fn a_door_that_is_off_the_grid_is_as_wide_as_it_was_drawn_and_any_line_is_sealed() {
    let walls = r#"<object x="0" y="16" width="24" height="16"/><object x="40" y="16" width="24" height="16"/>"#;
    assert!(reaches(&level(&[("a.tmx", &tmx(4, 3, &objects("collision", walls)))]), [0.5, 0.5], [0.5, 2.5]));
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut y = 64.0;
        let mut point = |x: u32| {
            y = if random.bool() { y } else { 32.0 + 64.0 * random.f32() };
            format!("{},{y}", x as f32 * 16.0 + 6.0 * random.f32() - 6.0 * f32::from(x == 0))
        };
        let line = format!(
            r#"<object><polyline points="{}"/></object>"#,
            (0..=8).map(&mut point).collect::<Vec<_>>().join(" ")
        );
        let level = level(&[("a.tmx", &tmx(8, 8, &objects("collision", &line)))]);
        assert_eq!(
            level.walkable(Body::new(0.02, 1.0)).route([4.0, 0.0, 0.5], [4.0, 0.0, 7.5]).status,
            RouteStatus::Unreachable,
            "{line}"
        );
    }
}

#[test]
fn an_area_is_named_on_a_layer_a_tile_or_an_object_and_later_ones_lie_on_top() {
    let area = |kind: &str| format!(r#"<properties><property name="area" value="{kind}"/></properties>"#);
    let set = tileset(
        "",
        &format!(r#"<tile id="1">{}</tile><tile id="2">{}</tile><tile id="3">{SOLID}</tile>"#, area("water"), area("")),
    );
    let ground =
        format!("<group>{}{}</group>{}", area("mud"), csv("ground", "1,1,2,2,0,4"), csv("over", "0,1,0,3,0,0"));
    let road = objects("roads", &format!(r#"<object x="8" y="0" width="8" height="16">{}</object>"#, area("road")));
    assert_eq!(shown(&tmx(6, 1, &(set + &ground + &road)), 2), "mrmmww....## mrmmww....##");
    let map = tmj(r#""layers": [{ "type": "tilelayer", "name": "collision", "data": [0, 0, 0, 0, 0, 1] },
        { "type": "tilelayer", "data": [1, 0, 0, 0, 0, 0], "properties": [{ "name": "area", "type": "string", "value": "ice" }] },
        { "type": "tilelayer", "data": [0, 1, 0, 0, 0, 0], "properties": [{ "name": "area", "type": "int", "value": 12 }] }]"#);
    assert_eq!(sampled(&level(&[("a.tmj", &map)]), 1), "i.. ..#");
}

#[test]
fn a_map_that_is_too_large_for_fine_shapes_says_so() {
    let post = objects("collision", r#"<object x="4" y="4" width="8" height="8"/>"#);
    let warned = |columns| warnings(&open(&[("a.tmx", &tmx(columns, 2, &post))], |_| ()).unwrap()).concat();
    assert!(warned(4000).is_empty() && warned(5000).starts_with("objects and collision shapes fill whole tiles"));
}

#[test]
fn only_the_part_of_a_far_flung_shape_that_is_near_the_map_counts_as_work() {
    let line = |reach: u32| {
        format!(r#"<object x="32" y="36"><polyline points="-{reach},-{reach} {reach},{reach}"/></object>"#)
    };
    let map = |lines: &str| tmx(4, 4, &objects("collision", lines));
    let near = shown(&map(&line(64)), 1);
    assert!(near.contains('#') && near.contains('.'), "{near}");
    assert_eq!(shown(&map(&line(8_000_000).repeat(100)), 1), near);
}
