//! `npcc run --record`, and `run` and `why` on what it or a game writes.

use std::fs;

use npcc_runtime::{Behavior, World};
use serde_json::{Value, json};

use crate::scenes::{SENTRY, player, project, sentry, trace};
use crate::support::Project;

fn recorded() -> Project {
    let troop = json!({ "id": "mob", "count": 3, "pos": [30, 0, 0], "components": sentry("")["components"] });
    let project = project(&json!({
        "ticks": 40,
        "level": {
            "bounds": [-40, -40, 40, 40],
            "boxes": [{ "min": [-1, 0, 7], "max": [1, 3, 8] }],
            "doors": [{ "id": "wicket", "min": [1, 0, 7], "max": [3, 3, 8] }],
        },
        "entities": [sentry("gate"), troop, player(9.0)],
        "timeline": [
            { "tick": 10, "move": "player", "to": [0, 0, 1], "speed": 30 },
            { "tick": 12, "spawn": sentry("late") },
            { "tick": 15, "emit": "npc.damaged", "data": { "npc": "mob.1", "by": "player", "amount": 4 } },
            { "tick": 16, "door": "wicket", "open": true },
            { "tick": 17, "set": "mob.2", "facts": { "foe": "wicket" } },
            { "tick": 30, "remove": "mob.0" },
        ],
    }));
    project.npcc(&["run", "scenes/s.json", "--record", "out/play.npcrec"]).succeeds();
    project
}

fn why(project: &Project, file: &str, npc: &str, more: &[&str]) -> Value {
    project.npcc(&[&["why", file, "--npc", npc, "--tick", "20", "--format", "json"], more].concat()).succeeds().json()
}

#[test]
fn a_recording_needs_no_other_file_to_play_as_its_scene_did() {
    let project = recorded();
    let alone = Project::new(&[]);
    alone.write("copy", fs::read(project.path("out/play.npcrec")).unwrap());
    let output =
        alone.npcc(&["run", "copy", "--trace", "-", "--html", "page.html", "--backend", "interpreter"]).succeeds();
    let lines = output.json_lines();
    assert_eq!(lines, trace(&project, &[]));
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
    for npc in ["gate", "late", "mob.2"] {
        assert_eq!(why(&alone, "copy", npc, &[]), why(&project, "scenes/s.json", npc, &[]));
    }
    let summary = alone.npcc(&["run", "copy", "--ticks", "900", "--format", "json"]).succeeds().json();
    assert_eq!(
        [&summary["ticks"], &summary["hash"], &summary["differs"]],
        [&json!(40), &lines[39]["hash"], &Value::Null]
    );
}

#[test]
fn the_same_inputs_are_played_against_a_fix() {
    let project = recorded();
    project.write("behaviors/sentry.ts", SENTRY.replace("t.num(1.5)", "t.num(7)"));
    let paths = [&[][..], &["--behaviors", "behaviors"]]
        .map(|more| why(&project, "out/play.npcrec", "gate", more)["path"][0].take());
    assert_eq!(paths, ["watch", "attack"]);
    project.write("behaviors/sentry.ts", SENTRY.replace("prop.reach", "prop.raech"));
    project.npcc(&["run", "out/play.npcrec", "--behaviors", "behaviors"]).exits(1).says("raech");
}

#[test]
fn what_cannot_be_done_with_a_recording_is_said() {
    let project = recorded();
    let bytes = fs::read(project.path("out/play.npcrec")).unwrap();
    project.write("cut.npcrec", &bytes[..bytes.len() - 40]);
    project.npcc(&["run", "cut.npcrec"]).succeeds().says("cut.npcrec is cut short after tick 38");
    project.write("early.npcrec", &bytes[..100]);
    project.npcc(&["run", "early.npcrec"]).exits(1).says("ends before its first tick");
    project.write("holed.npcrec", [&bytes[..bytes.len() - 90], &bytes[bytes.len() - 89..]].concat());
    project.npcc(&["debug", "holed.npcrec"]).exits(1).says("holed.npcrec: the recording is damaged");
    project.write("text.npcrec", "{}");
    project.npcc(&["run", "text.npcrec"]).exits(1).says("not an npcc recording");
    project.npcc(&["run", "absent.npcrec"]).exits(2).says("cannot read absent.npcrec");

    let file = "out/play.npcrec";
    project.npcc(&["why", file, "--npc", "gate", "--tick", "40"]).exits(1).says("no tick 40; it runs from 0 to 39");
    project.npcc(&["why", file, "--npc", "gaet", "--tick", "4"]).exits(1).says("did you mean");
    project.npcc(&["why", file, "--npc", "\x1b[2J", "--tick", "4"]).exits(1).says("no NPC \u{fffd}[2J");
    project.npcc(&["run", file, "--record", file]).exits(2).says("named twice");
    project.npcc(&["run", file, "--record", "again.npcrec"]).exits(2).says("--record is for a scene");
    let resume = |output| project.npcc(&["run", "scenes/s.json", "--ticks=1", "--restore=a.snap", output, "a.snap"]);
    project.npcc(&["run", "scenes/s.json", "--ticks=1", "--save=a.snap"]).succeeds();
    for output in ["--trace", "--html", "--record"] {
        resume(output).exits(2).says("a.snap is named twice");
    }
    resume("--save").succeeds();
    project.npcc(&["debug", "scenes/s.json", "--follow"]).exits(2).says("--follow is for a recording");
    if cfg!(target_os = "linux") {
        project.npcc(&["run", "scenes/s.json", "--record", "/dev/full"]).exits(2).says("No space left");
    }
}

/// Two guards of one name, in a game that goes back ten ticks.
fn game(project: &Project) {
    let mut world = World::new(0);
    let ty = world.add_type(&Behavior::load(project.path(".npcc"), "sentry").unwrap()).unwrap();
    for x in [0.0, 5.0] {
        let npc = world.spawn(ty, [x, 0.0, 0.0], 0.0).unwrap();
        world.set_name(npc, "guard").unwrap();
    }
    world.record_to_file(project.path("game.npcrec")).unwrap();
    let start = world.snapshot();
    (0..10).for_each(|_| world.tick());
    world.restore(&start).unwrap();
    (0..15).for_each(|_| world.tick());
}

#[test]
fn a_game_has_its_names_and_its_ticks_and_the_source_only_if_its_build_did() {
    let project = project(&json!({}));
    let place = |flags: &[&str]| {
        project.npcc(&[&["build", "behaviors"], flags].concat()).succeeds();
        game(&project);
        why(&project, "game.npcrec", "guard", &[])["slots"][0]["rules"][0]["place"].take()
    };
    let with_source = place(&["--sources"]);
    assert_eq!([&with_source["file"], &with_source["line"]], [&json!("behaviors/sentry.ts"), &json!(9)]);
    assert_eq!(place(&[]), Value::Null);
    assert!(!project.path(".npcc/sentry.npc.map").exists());

    let second = why(&project, "game.npcrec", "#1", &[]);
    assert_eq!([&second["npc"], &second["tick"], &second["gameTick"]], [&json!("guard#1"), &json!(20), &json!(10)]);
}
