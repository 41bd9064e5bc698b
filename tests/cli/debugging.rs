//! `npcc test`, `npcc why`, and the tutorial that teaches them. The page itself is tested in `tests/browser`.

mod server;
mod tutorial;

use serde_json::{Value, json};

use crate::scenes::{SENTRY, player, project, sentry, trace};
use crate::support::Project;

/// The player comes into view on tick 10, into reach on tick 20, and is gone on tick 30.
fn visit(expect: Value) -> Value {
    json!({
        "ticks": 40,
        "entities": [sentry("gate"), player(20.0)],
        "timeline": [
            { "tick": 10, "move": "player", "to": [0, 0, 6] },
            { "tick": 20, "move": "player", "to": [0, 0, 1] },
            { "tick": 30, "remove": "player" },
        ],
        "expect": expect,
    })
}

#[test]
fn each_time_and_claim_passes_and_fails_where_it_should() {
    let cases = [
        (json!({ "at": 10, "npc": "gate", "rule": "watch" }), None),
        (json!({ "at": 9, "npc": "gate", "rule": "watch" }), Some(9)),
        (json!({ "by": 20, "npc": "gate", "rule": "attack" }), None),
        (json!({ "by": 19, "npc": "gate", "rule": "attack" }), Some(19)),
        (json!({ "always": [10, 19], "npc": "gate", "rule": "watch" }), None),
        (json!({ "always": [10, 25], "npc": "gate", "rule": "watch" }), Some(20)),
        (json!({ "always": [0, 19], "event": "npc.attack", "not": true }), None),
        (json!({ "always": [0, 39], "npc": "gate", "event": "npc.attack", "not": true }), Some(20)),
        (json!({ "by": 39, "event": "npc.attack", "data": { "target": "player" } }), None),
        (json!({ "by": 39, "event": "npc.attack", "data": { "target": "gate" } }), Some(39)),
        (json!({ "at": 15, "npc": "gate", "facts": { "foe": "player", "hp": { "min": 10 }, "mood": "calm" } }), None),
        (json!({ "at": 15, "npc": "gate", "facts": { "foe": "player", "hp": { "max": 9 } } }), Some(15)),
        (json!({ "at": 20, "npc": "gate", "near": "player", "within": 1 }), None),
        (json!({ "at": 30, "npc": "gate", "near": "player", "within": 1 }), Some(30)),
        (json!({ "at": 99, "npc": "gate", "near": [0, 0, 2], "within": 1.9, "not": true }), None),
    ];
    let project = project(&visit(cases.iter().map(|(expectation, _)| expectation.clone()).collect()));
    let results = project.npcc(&["test", ".", "--format", "json"]).exits(1).json();
    for (index, (expectation, failed_on)) in cases.iter().enumerate() {
        let verdict = &results["scenes"][0]["expectations"][index];
        assert_eq!(verdict["failure"]["tick"].as_u64(), *failed_on, "{expectation}");
    }
    assert_eq!((&results["passed"], &results["failed"]), (&json!(8), &json!(7)));
}

#[test]
fn a_misspelt_key_of_an_event_cannot_make_a_denial_pass() {
    let denial = json!({ "always": [0, 39], "event": "npc.attack", "data": { "traget": "player" }, "not": true });
    project(&visit(json!([denial]))).npcc(&["test", "scenes"]).exits(1).says("did you mean `target`?");
}

#[test]
fn a_label_is_claimed_and_explained() {
    let project = project(&visit(
        json!([{ "at": 4, "npc": "gate", "label": "yawn" }, { "at": 5, "npc": "gate", "label": "yawn" }]),
    ));
    let task = r#"({ act, task }) => task.sequence([act.wait(5).named("yawn"), act.idle().named("rest")])"#;
    project.write("behaviors/sentry.ts", SENTRY.replace("({ act }) => act.idle()", task));
    let output = project.npcc(&["test", "scenes"]).exits(1).stdout;
    for expected in ["1 passed, 1 failed", "on tick 5, gate was in otherwise > rest", "idle \"rest\": running"] {
        assert!(output.contains(expected), "{expected:?} is not in:\n{output}");
    }
}

#[test]
fn a_failure_says_what_happened_and_why() {
    let project = project(&visit(json!([{ "by": 15, "npc": "gate", "rule": "attack" }])));
    insta::assert_snapshot!(project.npcc(&["test", "scenes"]).exits(1).stdout);
}

#[test]
fn a_rule_has_never_won_only_if_no_scene_saw_it_win() {
    let project = project(&visit(json!([])));
    let never_won = || project.npcc(&["test", "scenes", "--format", "json"]).succeeds().json()["neverWon"].take();
    assert_eq!((never_won()[0]["rule"].clone(), never_won()[0]["place"]["line"].clone()), (json!("listen"), json!(11)));
    let noise = json!({ "tick": 1, "emit": "npc.stimulus", "data": { "pos": [0, 0, 0], "loudness": 5 } });
    project.write(
        "scenes/noise.json",
        json!({ "entities": [sentry("a")], "timeline": [noise], "expect": [] }).to_string(),
    );
    assert_eq!(never_won(), json!([]));
}

#[test]
fn flicker_is_quick_changing_between_two_rules() {
    let flicker = |period: u32| {
        let peek = |turn: u32| json!({ "tick": 5 + turn * period, "move": "player", "to": [0, 0, 6 + turn % 2 * 20] });
        let timeline: Vec<Value> = (0..12).map(peek).collect();
        let scene = json!({ "entities": [sentry("gate"), player(20.0)], "timeline": timeline, "expect": [] });
        project(&scene).npcc(&["test", "scenes", "--format", "json"]).succeeds().json()["scenes"][0]["flicker"].take()
    };
    assert_eq!(
        flicker(2),
        json!([{ "npc": "gate", "others": 0, "slot": "move", "rules": ["watch", "otherwise"], "tick": 5 }])
    );
    assert_eq!(flicker(30), json!([]));
}

#[test]
fn a_rule_that_beats_its_cooldown_by_retaking_its_slot_is_told_the_fix() {
    let report = |keeps_cooldown: bool| {
        let dodge = |turn: u32| json!({ "tick": 5 * turn, "move": "player", "to": [0, 0, 1 + turn % 2 * 3] });
        let timeline: Vec<Value> = (1..12).map(dodge).collect();
        let gate = json!({ "id": "gate", "components": [{ "type": "script", "module": "./striker.ts" }] });
        let scene = json!({ "ticks": 60, "entities": [gate, player(1.0)], "timeline": timeline, "expect": [] });
        let striker = format!(
            "import {{ npc }} from '@npcc/sdk'
            export default npc({{ name: 'striker', senses: {{ sight: {{ range: 9, fov: 360 }} }},
              rules: ({{ sensed, act, rule }}) => [rule('strike').when(sensed.targetDist.lt(1.5))
                .do(act.attack(sensed.target, 1.5, 30, {{ keepCooldown: {keeps_cooldown} }}))] }})"
        );
        Project::new(&[("a.json", &scene.to_string()), ("striker.ts", &striker)]).npcc(&["test", "a.json"]).succeeds()
    };
    let warning = "rule strike (striker.ts:4) struck faster than its cooldown 5 times, by losing and retaking its slot: \
        on tick 10, gate struck after 10 of 30 ticks; give the attack { keepCooldown: true }";
    let hasty = report(false).stdout;
    assert!(hasty.contains(warning), "{hasty}");
    assert!(!report(true).stdout.contains("cooldown"));
}

#[test]
fn a_scene_that_cannot_run_fails_without_stopping_the_others() {
    let project = project(&visit(json!([{ "at": 0, "npc": "gate", "rule": "otherwise" }])));
    project.write("scenes/a.json", visit(json!([{ "at": 0, "npc": "gate", "rule": "atack" }])).to_string());
    project.write("scenes/b.json", r#"{ "entities": [], "expects": [] }"#);
    project.write("scenes/c.json", r#"{ "expect": [ "#);
    project.write("package.json", r#"{ "scripts": { "test": "expect" } }"#);
    let output = project.npcc(&["test"]).exits(1).says("did you mean `attack`?").says("did you mean `expect`?");
    assert!(output.stdout.ends_with("1 passed, 0 failed, 3 scenes could not be run\n"), "{}", output.stdout);
    project.npcc(&["test", "behaviors"]).exits(1).says("found no scene");
}

#[test]
fn names_stay_text_in_junit_xml() {
    let name = "</failure><b a=\"&\u{1}";
    let project =
        project(&visit(json!([{ "at": 0, "npc": "gate", "rule": name }, { "by": 20, "event": "npc.attack" }])));
    project.write("behaviors/sentry.ts", SENTRY.replace("\"watch\"", &json!(name).to_string()));
    project.npcc(&["test", "scenes", "--junit", "results.xml"]).exits(1);
    let xml = project.read("results.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases: Vec<_> = document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    assert_eq!(cases[0].attribute("name"), Some("at tick 0, gate is in rule </failure><b a=\"&\u{fffd}"));
    assert_eq!(cases.iter().map(|case| case.first_element_child().is_some()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn why_names_the_rule_that_the_trace_has() {
    let project = project(&visit(json!([])));
    let lines = trace(&project, &[]);
    for tick in [0, 10, 20, 30] {
        let why =
            project.npcc(&["why", "scenes/s.json", "--npc", "gate", "--tick", &tick.to_string(), "--format", "json"]);
        assert_eq!(why.succeeds().json()["slots"][0]["current"], lines[tick]["npcs"][0]["rules"]["move"]);
    }
    insta::assert_snapshot!(project.npcc(&["why", "scenes/s.json", "--npc", "gate", "--tick", "3"]).succeeds().stdout);
}

#[test]
fn why_says_when_there_is_no_one_to_ask() {
    let project = project(&visit(json!([])));
    let why = |npc| project.npcc(&["why", "scenes/s.json", "--npc", npc, "--tick", "3"]).exits(1);
    why("gaet").says("did you mean `gate`?");
    why("player").says("player is a player");
}
