//! What users wrote and stored with earlier releases. When one of these fails, fix the code, never the files.

use std::fs;

use npcc_runtime::{Behavior, Traveller, Value as Fact, World};
use serde_json::json;

use crate::support::{Project, repository};

fn program(path: &str) -> String {
    repository("tests/fixtures/programs-0.1").join(path).display().to_string()
}

#[test]
fn the_ir_scene_and_snapshot_of_the_first_release_still_open() {
    let (project, folder) = (Project::new(&[]), repository("tests/fixtures/release-0.1"));
    let [ir, scene, snapshot] =
        ["soldier.npc.json", "scene.json", "world.snap"].map(|name| folder.join(name).display().to_string());
    project.npcc(&["check", &ir]).succeeds();
    project.npcc(&["test", &scene]).succeeds();

    let run = project.npcc(&["run", &scene, "--restore", &snapshot, "--ticks", "15", "--trace", "-"]).succeeds();
    assert!(!run.stderr.contains("type soldier:") && !run.stderr.contains("type worker:"), "{}", run.stderr);
    let lines = run.json_lines();
    let npc =
        |line: usize, id: &str| lines[line]["npcs"].as_array().unwrap().iter().find(|npc| npc["id"] == id).cloned();
    let blue = npc(0, "blue").unwrap();
    assert_eq!((&lines[0]["tick"], npc(0, "red.2")), (&json!(60), None));
    assert_eq!([&blue["rules"]["move"], &blue["facts"]["mood"], &blue["facts"]["foe"]], ["hide", "angry", "player"]);
    assert_eq!(npc(14, "ann").unwrap()["facts"]["wood"], 1.0, "the host action that was open has been answered");
}

#[test]
fn the_first_releases_behaviours_and_packs_have_no_warnings_and_their_scenes_pass() {
    let project = Project::new(&[]);
    project.npcc(&["check", &program("examples/behaviors"), &program("ts-sdk/packs"), "--deny-warnings"]).succeeds();
    project.npcc(&["test", &program("examples/scenes")]).succeeds();
}

#[test]
fn the_first_releases_snapshots_open_whole_and_go_on_with_its_ir() {
    let project = Project::new(&[]);
    for file in walkdir::WalkDir::new(program("built")).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(program("built")).unwrap();
            project.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
    }
    let snapshots = fs::read_dir(program("saves")).unwrap().map(|entry| entry.unwrap().path());
    let snapshots: Vec<_> = snapshots.filter(|path| path.extension().unwrap() == "snap").collect();
    assert_eq!(snapshots.len(), 13);
    for snapshot in snapshots {
        let scene = format!("examples/scenes/{}.json", snapshot.file_stem().unwrap().display());
        project.write(&scene, fs::read(program(&scene)).unwrap());
        let run = project.npcc(&["run", &scene, "--restore", snapshot.to_str().unwrap(), "--ticks", "120"]).succeeds();
        assert!(!run.stderr.contains("warning"), "{scene}: {}", run.stderr);
    }
}

#[test]
fn the_first_releases_saved_npc_arrives_whole() {
    let mut world = World::new(0);
    let worker = world.add_type(&Behavior::load(program("built/examples/hosts/behaviors"), "worker").unwrap()).unwrap();
    let traveller = Traveller::from_bytes(fs::read(program("saves/worker.npc")).unwrap()).unwrap();
    let (npc, losses) = world.put_npc(worker, &traveller).unwrap();
    assert_eq!(losses, []);
    assert_eq!(world.get(npc, world.fact(worker, "logs").unwrap()).unwrap(), Fact::Number(7.0));
    assert_eq!(world.get(npc, world.prop(worker, "tree").unwrap()).unwrap(), Fact::Point([5.0, 0.0, 9.0]));
}

#[test]
fn the_ir_scene_snapshot_and_recording_of_the_second_release_still_open() {
    let (project, folder) = (Project::new(&[]), repository("tests/fixtures/release-0.2"));
    let [scene, snapshot, recording] =
        ["scene.json", "world.snap", "game.npcrec"].map(|name| folder.join(name).display().to_string());
    project.npcc(&["check", &folder.display().to_string(), "--deny-warnings"]).succeeds();
    project.npcc(&["test", &scene]).succeeds();

    // The snapshot was taken while the keeper waited to be let into the vault, and the folk held their claims.
    let restored = project.npcc(&["run", &scene, "--restore", &snapshot, "--ticks", "30", "--trace", "-"]).succeeds();
    assert!(!restored.stderr.contains("warning"), "{}", restored.stderr);
    let replayed = project.npcc(&["run", &recording, "--trace", "-"]).succeeds();
    for lines in [restored.json_lines(), replayed.json_lines()] {
        let npcs = lines.iter().find(|line| line["tick"] == 60).unwrap()["npcs"].as_array().unwrap();
        let npc = |id: &str| npcs.iter().find(|npc| npc["id"] == id).unwrap();
        assert_eq!([&npc("keeper")["path"][1], &npc("folk.1")["path"][2]], ["vault", "raid a crate"]);
        assert_eq!(npc("keeper")["facts"]["lead"], json!([1.0, 0.0, 2.0]));
        let mut events = lines.iter().flat_map(|line| line["events"].as_array().unwrap());
        assert!(events.any(|event| event["data"] == json!({ "id": "vault", "open": true })));
    }
}

#[test]
fn the_games_of_the_second_release_have_no_warnings_and_pass() {
    let (project, games) = (Project::new(&[]), repository("tests/fixtures/programs-0.2/examples/games"));
    project.npcc(&["check", games.to_str().unwrap(), "--deny-warnings"]).succeeds();
    project.npcc(&["test", games.to_str().unwrap()]).succeeds();
}
