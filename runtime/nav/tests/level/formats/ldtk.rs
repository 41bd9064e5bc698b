//! LDtk projects.

use serde_json::{Value, json};

use super::{level, open, sampled, warnings};
use crate::support::built;

/// `rows` has a space between rows.
fn layer(name: &str, side: u32, rows: &str) -> Value {
    let cells: Vec<_> = rows.chars().filter_map(|digit| digit.to_digit(10)).collect();
    let height = rows.split(' ').count();
    json!({ "__identifier": name, "__type": "IntGrid", "__cWid": cells.len() / height, "__cHei": height,
        "__gridSize": side, "layerDefUid": 7, "intGridCsv": cells })
}

fn room(name: &str, layers: &[Value]) -> Value {
    json!({ "identifier": name, "pxWid": 64, "pxHei": 32, "layerInstances": layers })
}

fn project(key: &str, items: &[Value]) -> String {
    let values = json!([{ "value": 1, "identifier": "stone" }, { "value": 2, "identifier": "mud" }, { "value": 3, "identifier": null }]);
    json!({ "defs": { "layers": [{ "uid": 7, "intGridValues": values }] }, key: items }).to_string()
}

#[test]
fn names_say_what_blocks_and_other_values_are_areas_whatever_their_grid() {
    let mut shifted = layer("Puddles", 8, "00000000 00000200 00000000 00000000");
    shifted["__pxTotalOffsetY"] = 16.into();
    let entities = json!({ "__identifier": "Colliders", "__type": "Entities", "__cWid": 4, "__cHei": 2, "__gridSize": 16, "layerDefUid": 1 });
    let layers = [entities, shifted, layer("Collisions", 16, "0002 0000"), layer("Ground", 32, "13")];
    let file = open(&[("a.ldtk", &project("levels", &[room("Hall", &layers)]))], |_| ()).unwrap();
    assert_eq!(
        file.summary,
        [r#"level: "Hall""#, r#"walls: layer "Collisions""#, r#"other layers: "Puddles", "Ground""#]
    );
    assert_eq!(sampled(&built(file.spec), 1), "ss.# ssm.");
}

#[test]
fn the_only_layer_blocks_unless_values_are_listed() {
    let text = project("levels", &[room("Hall", &[layer("Terrain", 16, "1200 0030")])]);
    assert_eq!(sampled(&level(&[("a.ldtk", &text)]), 1), "##.. ..#.");
    let file = open(&[("a.ldtk", &text)], |options| options.blocking.tiles = Some(vec![1])).unwrap();
    assert_eq!(sampled(&built(file.spec), 1), "#m.. ....");
}

#[test]
fn a_level_is_chosen_by_name_in_any_world_or_file() {
    let outside = json!({ "identifier": "Cave", "pxWid": 64, "pxHei": 32, "layerInstances": null, "externalRelPath": "a/Cave.ldtkl" });
    let hall = |rows| room("Hall", &[layer("Walls", 16, rows)]);
    let worlds = [
        json!({ "identifier": "Day", "levels": [hall("1000 0000"), outside] }),
        json!({ "identifier": "Night", "levels": [hall("0100 0000")] }),
    ];
    let (text, cave) = (project("worlds", &worlds), room("Cave", &[layer("Walls", 16, "0010 0000")]).to_string());
    let named = |name: Option<&str>| {
        open(&[("a.ldtk", &text), ("a/Cave.ldtkl", &cave)], |options| options.level_name = name.map(String::from))
    };
    for (name, walls) in [(None, "#... ...."), (Some("Night/Hall"), ".#.. ...."), (Some("Cave"), "..#. ....")] {
        let file = named(name).unwrap();
        assert_eq!(warnings(&file).concat().starts_with("the first of 3 levels was read"), name.is_none());
        assert_eq!(sampled(&built(file.spec), 1), walls);
    }
    let levels = r#"(levels: "Day/Hall", "Day/Cave", "Night/Hall")"#;
    assert_eq!(
        named(Some("Hall")).unwrap_err(),
        format!(r#"a.ldtk: levelName: several worlds have a level "Hall" {levels}"#)
    );
    assert_eq!(
        named(Some("cave")).unwrap_err(),
        format!(r#"a.ldtk: levelName: the project has no level "cave" {levels}"#)
    );
}

#[test]
fn a_project_that_cannot_be_read_rightly_is_refused() {
    let changed = |key: &str, value: Value| {
        let mut layer = layer("Walls", 16, "1000 0000");
        layer[key] = value;
        vec![layer]
    };
    for (layers, refusal) in [
        (
            changed("__type", "Tiles".into()),
            r#"level "Hall" has no IntGrid layer to take walls from (layers: "Walls")"#,
        ),
        (changed("__type", "intgrid".into()), r#"layer "Walls": unknown type "intgrid""#),
        (changed("__cWid", 5.into()), r#"layer "Walls": 5 by 2 needs 10 cells, but there are 8"#),
        (changed("intGridCsv", Value::Null), "save the project with LDtk 0.8 or later"),
        (changed("__gridSize", 0.into()), "__gridSize must be above 0"),
        (vec![layer("Ground", 16, "1111 2222")], r#"no floor: every tile is a wall (layer "Ground")"#),
        (
            vec![layer("A", 32, "10"), layer("B", 32, "01")],
            r#"nothing says what blocks; name the walls in blockedLayers (layers: "A", "B")"#,
        ),
    ] {
        let error = open(&[("a.ldtk", &project("levels", &[room("Hall", &layers)]))], |_| ()).unwrap_err();
        assert!(error.contains(refusal), "{error}");
    }
}
