//! Scenes that are wrong, and what their authors are told.

use serde_json::json;

use super::{player, project, sentry, troop};
use crate::support::{Output, Running};

#[test]
fn all_mistakes_are_reported_together_and_placed() {
    let project = project(&json!({}));
    project.write(
        "scenes/s.json",
        r#"{
  "sead": 1,
  "entities": [
    { "id": "a", "components": [{ "type": "script", "module": "behaviors/sentyr" }] },
    { "id": "b", "components": [{ "type": "script", "module": "behaviors/sentry",
      "props": { "raech": 1, "beat": [0, 0, 0] }, "facts": { "mood": "crsos" } }] },
    { "id": "c", "components": [] }
  ],
  "timeline": [
    { "tick": 1.5, "move": "b", "to": [0, 0] },
    { "tick": 2, "emit": "npc.damage" },
    { "tick": 3, "remove": "bb" },
    { "tick": 4, "light": "torch", "lit": true }
  ]
}"#,
    );
    insta::assert_snapshot!(project.npcc(&["run", "scenes/s.json"]).exits(1).stderr);
}

#[test]
fn ignored_data_is_counted_and_placed() {
    let project = project(&json!({}));
    project.write(
        "scenes/s.json",
        r#"{
  "entities": [{ "id": "gate", "components": [{ "type": "script", "module": "behaviors/sentry" }] }],
  "timeline": [
    { "tick": 1, "emit": "npc.damaged", "data": { "npc": "gaet", "amount": 1 } },
    { "tick": 2, "emit": "npc.damaged", "data": { "npc": "gate", "by": "ghost", "amount": 1 } },
    { "tick": 3, "emit": "npc.trigger", "data": { "npc": "gate", "name": "greeted" } },
    { "tick": 4, "remove": "gate" },
    { "tick": 5, "set": "gate", "facts": { "hp": 1 } }
  ]
}"#,
    );
    let output = project.npcc(&["run", "scenes/s.json", "--format", "json"]).succeeds();
    assert_eq!(output.json()["ignored"], 4);
    insta::assert_snapshot!(output.stderr);
}

#[test]
fn an_id_is_used_once_at_a_time() {
    let run = |scene| project(&scene).npcc(&["run", "scenes/s.json", "--ticks", "3"]);
    let mob = troop("mob", 3, [0, 0, 1, 1]);
    run(json!({ "entities": [sentry("a"), sentry("a")] })).exits(1).says("already an entity with the id a");
    run(json!({ "entities": [mob, sentry("mob.2")] })).exits(1).says("with the id mob.2");
    run(json!({ "entities": [sentry("mob.2"), mob] })).exits(1).says("with the id mob.2");
    run(json!({ "entities": [mob], "timeline": [{ "tick": 1, "remove": "mob.3" }] }))
        .exits(1)
        .says("mob has 3 members");
    let timeline = json!([{ "tick": 1, "remove": "player" }, { "tick": 1, "spawn": sentry("player") }]);
    assert!(run(json!({ "entities": [player(0.0)], "timeline": timeline })).succeeds().stdout.contains("1 NPC for"));
}

#[test]
fn a_scatter_with_no_room_is_an_error() {
    let scene = json!({ "level": { "bounds": [0, 0, 10, 10] }, "entities": [troop("mob", 3, [20, 20, 30, 30])] });
    project(&scene).npcc(&["run", "scenes/s.json"]).exits(1).says("the scatter area of mob has no ground");
}

#[test]
fn a_run_that_fails_leaves_its_outputs_as_they_were() {
    let project = project(&json!({ "entities": [sentry("a")], "timeline": [{ "tick": 50, "spawn": sentry("a") }] }));
    project.write("out/trace.jsonl", "before");
    project
        .npcc(&["run", "scenes/s.json", "--trace", "out/trace.jsonl", "--save", "out/s", "--html", "out/h"])
        .exits(1);
    assert_eq!(project.read("out/trace.jsonl"), "before");
    assert_eq!(project.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn a_run_clears_away_an_interrupted_trace_but_not_a_live_one() {
    let project = project(&json!({ "entities": [sentry("a")] }));
    let run = |ticks| project.command(&["run", "scenes/s.json", "--trace", "out/t", "--ticks", ticks]);
    let files = || project.path("out").read_dir().into_iter().flatten().flatten();
    let mut endless = Running::start(&mut run("9000000000"));
    while !files().any(|file| file.metadata().unwrap().len() > 0) && endless.0.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Output::of(&mut run("1")).succeeds();
    assert_eq!(files().count(), 2);
    drop(endless);
    Output::of(&mut run("1")).succeeds();
    assert_eq!(files().count(), 1);
}

#[test]
fn a_command_that_cannot_run_exits_with_2() {
    let project = project(&json!({}));
    project.npcc(&["run", "scenes/none.json"]).exits(2).says("scenes/none.json");
    project.npcc(&["run", "scenes"]).exits(2).says("is a folder");
    project.npcc(&["inspect", "behaviors"]).exits(2).says("is a folder");
    project.npcc(&["run", "scenes/s.json", "--trace", "-", "--format", "json"]).exits(2).says("both need stdout");
    project.npcc(&["run", "scenes/s.json", "--trace", "./scenes/s.json"]).exits(2).says("would overwrite");
    project.npcc(&["run", "scenes/s.json", "--save", "scenes/s.json/inside"]).exits(2).says("cannot write");
}

#[test]
fn an_id_in_an_expectations_data_must_be_declared() {
    let run = |target| {
        let never = json!({ "always": [0, 2], "event": "npc.attack", "data": { "target": target }, "not": true });
        let scene = json!({ "entities": [sentry("gate"), sentry("thief")], "expect": [never] });
        project(&scene).npcc(&["test", "scenes/s.json"])
    };
    run("thief").succeeds();
    run("theif").exits(1).says("unknown entity theif").says("did you mean `thief`?");
}

#[test]
fn an_expectation_is_about_the_npc_that_has_the_id_on_its_tick() {
    let run = |expect| {
        let bones = json!({ "id": "a", "components": [{ "type": "script", "module": "behaviors/bones" }] });
        let timeline = json!([{ "tick": 5, "remove": "a" }, { "tick": 6, "spawn": bones }]);
        let project =
            project(&json!({ "ticks": 10, "entities": [sentry("a")], "timeline": timeline, "expect": expect }));
        let source =
            "import { npc, t } from '@npcc/sdk'\nexport default npc({ name: 'bones', facts: { ribs: t.num(3) } })";
        project.write("behaviors/bones.ts", source);
        project.npcc(&["test", "scenes/s.json"])
    };
    let ribs = |time: &str, tick: u32| json!({ time: tick, "npc": "a", "facts": { "ribs": 3 } });
    run(json!([ribs("at", 8), ribs("by", 8), { "at": 2, "npc": "a", "facts": { "hp": { "min": 1 } } }])).succeeds();
    run(json!([ribs("at", 2)])).exits(1).says("unknown fact ribs");
}

#[test]
fn an_npc_too_far_out_for_its_own_speed_is_warned_of() {
    let warning = |x: f32, pace: f32| {
        let script = json!([{ "type": "script", "module": "snail", "props": { "pace": pace } }]);
        let project = project(
            &json!({ "timeline": [{ "tick": 1, "spawn": { "id": "s", "pos": [0, 0, x], "components": script } }] }),
        );
        let snail = "npc({ name: 's', props: { pace: t.num(3) }, otherwise: $ => $.task.sequence([$.act.wander($.me.home, 5, $.prop.pace)]) })";
        project.write("snail.ts", format!("import {{ npc, t }} from '@npcc/sdk'\nexport default {snail}"));
        project.npcc(&["run", "scenes/s.json", "--ticks", "1"]).succeeds().stderr
    };
    assert_eq!([warning(-30e3, 1.4), warning(900.0, 0.001)], ["", ""]);
    assert!(warning(-30e3, 0.5).contains("off in speed"));
    assert!(warning(100e3, 0.2).contains("may not move at all"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_scene_too_large_for_its_memory_is_refused() {
    let horde = troop("horde", 3_900_000, [0, 0, 999, 999]);
    for scene in [json!({ "entities": [sentry("one"), horde] }), json!({ "timeline": [{ "tick": 2, "spawn": horde }] })]
    {
        let (project, mut limited) = (project(&scene), std::process::Command::new("sh"));
        limited.args(["-c", "ulimit -d 900000; exec \"$0\" run scenes/s.json", env!("CARGO_BIN_EXE_npcc")]);
        let limited = limited.current_dir(project.path("")).env("RAYON_NUM_THREADS", "2");
        Output::of(limited).exits(1).says("MB of memory").says("\"horde\"");
    }
}
