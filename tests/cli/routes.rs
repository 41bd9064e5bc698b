//! `npcc path`.

use crate::support::Project;

const KEEP: &str = "type octile\nheight 4\nwidth 7\nmap\n...@...\n...@...\n.....@@\n.....@.\n";

fn path(project: &Project, arguments: &str) -> crate::support::Output {
    project.npcc(&["path"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

#[test]
fn a_route_is_drawn_as_text_and_as_svg() {
    let project = Project::new(&[("keep.map", KEEP)]);
    let output = path(&project, "keep.map --from 0.5,0,0.5 --to 6.5,0,0.5 --svg keep.svg").succeeds();
    assert!(output.stdout.contains("\nA..#..B\n.*.#**.\n..***##\n.....#.\n"), "{}", output.stdout);
    assert!(output.stdout.contains("found: 7.64 m"), "{}", output.stdout);
    let svg = project.read("keep.svg");
    assert!(svg.starts_with("<svg ") && svg.contains("<polyline points=\"0.50,0.50 ") && svg.ends_with("</svg>\n"));
    path(&project, "keep.map --svg keep.map").exits(2).says("would overwrite");
}

#[test]
fn an_unreachable_goal_is_an_answer_and_not_an_error() {
    let project = Project::new(&[("keep.map", KEEP)]);
    let route = path(&project, "keep.map --from -3,0,0.5 --to 6.5,0,3.5 --format json").succeeds().json();
    assert_eq!(route["status"], "unreachable");
    assert!((route["points"][0][0].as_f64().unwrap() - 0.35).abs() < 0.01, "{route}");
}

#[test]
fn a_body_of_any_size_is_told_of_the_one_gap_that_stops_it() {
    let walls = r#"[{ "min": [-20, 0, 10], "max": [-2, 3, 11] }, { "min": [2, 0, 10], "max": [20, 3, 11] }]"#;
    let scene = format!(r#"{{ "level": {{ "bounds": [-20, -20, 20, 30], "boxes": {walls} }} }}"#);
    let project = Project::new(&[("a.json", &scene)]);
    for radius in ["3", "30", "1e9", "1e30"] {
        let said = path(&project, &format!("a.json --from 0,0,0 --to 0,0,20 --radius {radius}")).succeeds().stdout;
        assert!(said.contains("a gap of 4.00 m") && !said.contains("something else"), "{said}");
    }
}

#[test]
fn a_scene_gives_its_level_with_a_file_beside_it() {
    let scene = r#"{ "level": { "file": "maps\\keep.map", "cellSize": 2, "boxes": [{ "min": [6, 1, 4], "max": [8, 2, 8] }] } }"#;
    let project = Project::new(&[("scenes/a.json", scene), ("scenes/maps/keep.map", KEEP)]);
    for (height, status) in [(0.9, "found"), (1.8, "unreachable")] {
        let arguments = format!("scenes/a.json --from 1,0,1 --to 13,0,1 --height {height} --format json");
        assert_eq!(path(&project, &arguments).succeeds().json()["status"], status);
    }
}

#[test]
fn a_scenario_gives_the_optimal_length_of_each_row() {
    let rows =
        "version 1\r\n0\told dir/keep.map\t7\t4\t0\t0\t6\t0\t0\r\n0 keep.map 7 4 0 0 6 3 0\r\n0 k 7 4 1 1 1 1 0\r\n";
    let project = Project::new(&[("keep.map", KEEP), ("keep.scen", rows)]);
    let lengths = &path(&project, "keep.map --scen keep.scen --format json").succeeds().json()["lengths"];
    assert!((lengths[0].as_f64().unwrap() - (4.0 + 3.0 * 2f64.sqrt())).abs() < 1e-9, "{lengths}");
    assert_eq!((lengths[1].is_null(), lengths[2].as_f64()), (true, Some(0.0)));
    project.write("large.scen", "version 1\n0 keep.map 14 8 0 0 6 0 0\n");
    path(&project, "keep.map --scen large.scen")
        .exits(1)
        .says("large.scen:2:12")
        .says("14 by 8, but the map is 7 by 4");
}

#[test]
fn faults_name_the_file_and_the_place() {
    let project = Project::new(&[
        ("bad.map", "height 1\nwidth 2\nmap\n.?\n"),
        ("uses.json", r#"{ "level": { "file": "bad.map" } }"#),
        ("typo.json", r#"{ "level": { "cellsize": 1 } }"#),
        ("vast.json", r#"{ "level": { "bounds": [0, 0, 90000, 90000] } }"#),
    ]);
    path(&project, "bad.map").exits(1).says("bad.map:4:2");
    path(&project, "uses.json").exits(1).says("uses.json:1:22").says("bad.map:4:2");
    path(&project, "typo.json").exits(1).says("cellSize");
    path(&project, "vast.json").exits(1).says("vast.json:1:24").says("16777216");
    path(&project, "absent.map").exits(2).says("absent.map");
    path(&project, "bad.map --from 1,2 --to 0,0,0").exits(2).says("three numbers");
}

/// A floor of 12 by 8 m with these boxes on it.
fn yard(boxes: &str, more: &str) -> String {
    format!(r#"{{ "level": {{ "bounds": [0, 0, 12, 8], "boxes": [{boxes}] {more} }} }}"#)
}

fn solid(min: [f32; 3], max: [f32; 3]) -> String {
    format!(r#"{{ "min": {min:?}, "max": {max:?} }}"#)
}

/// A wall along x = 6, with a gap from z = 5.
fn wall_with_gap(width: f32) -> String {
    [solid([6.0, 0.0, 0.0], [6.2, 3.0, 5.0]), solid([6.0, 0.0, 5.0 + width], [6.2, 3.0, 8.0])].join(",")
}

#[test]
fn an_unreachable_goal_gets_its_cause_and_the_place() {
    let door = r#", "doors": [{ "id": "gate", "kind": "oak", "min": [6, 0, 5], "max": [6.2, 3, 6] }]"#;
    let ladder = r#", "links": [{ "kind": "ladder", "from": [5.5, 0, 5.5], "to": [6.5, 3, 5.5] }]"#;
    let river = r#", "areas": [{ "kind": "water", "min": [6, -1, 5], "max": [6.2, 1, 6] }]"#;
    let beam = solid([6.0, 1.5, 5.0], [6.2, 3.0, 6.0]);
    let stage = |height| solid([6.0, 0.0, 0.0], [12.0, height, 8.0]);
    for (scene, arguments, kind, words) in [
        (yard(&wall_with_gap(0.6), ""), "--to 10,0,1", "gap", "a gap of 0.60 m, which is 0.10 m too narrow"),
        (yard(&format!("{},{beam}", wall_with_gap(1.0)), ""), "--to 10,0,1", "ceiling", "the ceiling is 1.50 m up"),
        (yard(&format!("{},{beam}", wall_with_gap(0.5)), ""), "--to 10,0,1", "gap", "something else is in the way too"),
        (yard(&stage(0.6), ""), "--to 10,0.6,5.5", "step", "a step of 0.60 m, and the tallest that it takes is 0.45 m"),
        (yard(&solid([0.0, 0.0, 0.0], [6.0, 2.0, 8.0]), ""), "--to 10,0,5.5", "drop", "a drop of 2.00 m"),
        (yard(&wall_with_gap(1.0), door), "--to 10,0,1", "door", r#"the door "gate" is shut"#),
        (yard(&stage(3.0), ladder), "--to 10,3,1", "link", r#"a link of the kind "ladder""#),
        (yard(&wall_with_gap(1.0), river), "--to 10,0,1 --area water=false", "area", r#"over "water""#),
        (yard(&stage(3.0), ""), "--to 6.1,0,5.5", "goal", "inside or under something whose top is at y 3.00"),
    ] {
        let project = Project::new(&[("a.json", &scene)]);
        let arguments = format!("a.json --from 1,2,5.5 {arguments}");
        let cause = &path(&project, &format!("{arguments} --format json")).succeeds().json()["cause"];
        assert!(cause["kind"] == kind && cause["message"].as_str().unwrap().contains(words), "{scene}: {cause}");
        let [x, z] = [0, 2].map(|axis| cause["at"][axis].as_f64().unwrap());
        assert!((x - 6.1).hypot(z - 5.4) < 0.7, "{scene}: {cause}");
        let shown = path(&project, &format!("{arguments} --svg a.svg")).succeeds().stdout;
        assert!(shown.contains("X what stops it") && shown.contains("\nwhy: at "), "{shown}");
        assert!(project.read("a.svg").contains(r#"id="cause""#));
    }
}

#[test]
fn a_slope_that_is_too_steep_is_measured() {
    let hill =
        "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nv 6 3 4\nv 6 3 0\nv 9 3 4\nv 9 3 0\nf 1 2 3 4\nf 4 3 5 6\nf 6 5 7 8\n";
    let project = Project::new(&[("hill.obj", hill)]);
    let said = |flags: &str| path(&project, &format!("hill.obj --from 1,0,2 --to 8,3,2{flags}")).succeeds().stdout;
    assert!(said("").contains("slopes at 56 degrees, and maxSlope is 47"), "{}", said(""));
    assert!(said(" --max-slope 57").contains("found: "));
}

#[test]
fn areas_and_doors_are_drawn_and_honoured() {
    let more = r#", "doors": [{ "id": "gate", "kind": "oak", "min": [6, 0, 5], "max": [6.2, 3, 6] }],
        "areas": [{ "kind": "<mud>", "min": [2, -1, 0], "max": [3, 1, 6] }]"#;
    let project = Project::new(&[("a.json", &yard(&wall_with_gap(1.0), more))]);
    let shown = path(&project, "a.json --svg a.svg").succeeds().stdout;
    assert!(shown.contains("\n....aa......D.") && shown.contains("D shut door  a <mud>"), "{shown}");
    assert!(project.read("a.svg").contains(">&lt;mud&gt;</text>"));
    let length = |flags: &str| {
        let route = path(&project, &format!("a.json --from 1,0,1 --to 10,0,1 --format json {flags}")).succeeds().json();
        assert_eq!(route["status"], "found");
        route["length"].as_f64().unwrap()
    };
    assert!(length("--crossing oak=2 --area <mud>=20") > length("--crossing oak") + 1.0);
    path(&project, "a.json --crossing oka").exits(2).says("the level has no kind oka (it has: oak)");
    path(&project, "a.json --area mud").exits(2).says("mud=3");
}

#[test]
fn a_mesh_is_converted_by_keys_or_flags_and_a_flag_wins() {
    let floor = "v 0 0 0\nv 800 0 0\nv 800 1200 0\nv 0 1200 0\nf 1 2 3 4\n";
    let scene = r#"{ "level": { "file": "a.obj", "scale": 0.01, "axes": "y,z,x", "navmesh": true } }"#;
    let project = Project::new(&[("a.obj", floor), ("a.json", scene), ("b.json", &scene.replace("y,z,x", "y,z"))]);
    for (arguments, end) in
        [("a.json", 12.0), ("a.json --scale 0.005", 6.0), ("a.obj --scale 0.01 --axes y,z,x", 11.65)]
    {
        let route = path(&project, &format!("{arguments} --from 1,0,1 --to 20,0,1 --format json")).succeeds().json();
        assert!((route["points"][1][0].as_f64().unwrap() - end).abs() < 0.02, "{arguments}: {route}");
    }
    path(&project, "a.obj").exits(1).says("no floor").says("--axes");
    path(&project, "b.json").exits(1).says("b.json:1:").says("x, y and z once each");
    path(&project, "a.obj --axes -x,y").exits(2).says("x, y and z once each");
}

#[test]
fn the_layers_that_were_taken_as_walls_are_named() {
    let layer = |name, ids| format!(r#"<layer name="{name}"><data encoding="csv">{ids}</data></layer>"#);
    let fence = r#"<objectgroup name="Colliders"><object x="8"><polyline points="0,0 0,8"/></object></objectgroup>"#;
    let map = format!(
        r#"<map width="3" height="1" tilewidth="8" tileheight="8">{}{}{fence}</map>"#,
        layer("Grass", "1,1,1"),
        layer("Rocks", "0,0,2")
    );
    let project = Project::new(&[("a.tmx", &map)]);
    let shown = path(&project, "a.tmx").succeeds().stdout;
    assert!(
        shown.contains("\n.|.\n")
            && shown.ends_with("walls: layer \"Colliders\"\nother layers: \"Grass\", \"Rocks\"\n"),
        "{shown}"
    );
    let route =
        path(&project, "a.tmx --blocked-layer Rocks --from 0.5,0,0.5 --to 1.5,0,0.5 --format json").succeeds().json();
    assert_eq!((&route["status"], &route["wallLayers"][0]), (&"found".into(), &"Rocks".into()));
    path(&project, "a.tmx --blocked-tile 1")
        .exits(1)
        .says("every tile is a wall (tiles 1)")
        .says("--blocked-layer or --blocked-tile");
    path(&project, "a.tmx --navmesh").succeeds().says("--navmesh: this has no effect without a mesh file");
}
