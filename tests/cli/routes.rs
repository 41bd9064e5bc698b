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
