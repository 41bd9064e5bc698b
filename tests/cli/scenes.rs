//! `npcc run`: reading scenes, the timeline and the trace.

mod mistakes;

use serde_json::{Value, json};

use crate::support::Project;

pub const SENTRY: &str = r#"import { npc, t } from "@npcc/sdk" // npcc-allow-file unused
export default npc({
  name: "sentry",
  facts: { hp: t.num(10), mood: t.enum(["calm", "cross"]), foe: t.entity(), drift: t.num() },
  props: { reach: t.num(1.5), beat: t.route() },
  senses: { sight: { range: 10 }, hearing: {} },
  update: ({ fact, event, sensed }) => ({ hp: fact.hp.sub(event.damage), drift: sensed.target.vel.z }),
  rules: ({ prop, sensed, act, rule }) => [
    rule("attack").when(sensed.targetDist.lt(prop.reach)).do(act.attack(sensed.target, 2, 30)),
    rule("watch").when(sensed.seen).do(act.face(sensed.target), { foe: sensed.target }),
    rule("listen").when(sensed.heard).do(act.idle()),
  ],
  otherwise: ({ act }) => act.idle(),
})
"#;

pub fn sentry(id: &str) -> Value {
    json!({ "id": id, "components": [{ "type": "script", "module": "behaviors/sentry" }] })
}

pub fn player(z: f32) -> Value {
    json!({ "id": "player", "pos": [0, 0, z], "components": [{ "type": "player" }] })
}

pub fn project(scene: &Value) -> Project {
    Project::new(&[("behaviors/sentry.ts", SENTRY), ("scenes/s.json", &format!("{scene:#}"))])
}

pub fn trace(project: &Project, extra: &[&str]) -> Vec<Value> {
    project.npcc(&[&["run", "scenes/s.json", "--trace", "-"], extra].concat()).succeeds().json_lines()
}

/// Each new value at a pointer into the lines, as `value@tick`.
fn changes(lines: &[Value], pointer: &str) -> String {
    let at = |line: &Value| line.pointer(pointer).map_or("-".into(), |value| value.to_string().replace('"', ""));
    let runs = lines.chunk_by(|a, b| at(a) == at(b)).map(|run| format!("{}@{}", at(&run[0]), run[0]["tick"]));
    runs.collect::<Vec<_>>().join(" ")
}

fn troop(id: &str, count: u32, area: [i32; 4]) -> Value {
    let mut troop = sentry(id);
    (troop["count"], troop["scatter"]) = (count.into(), json!(area));
    troop
}

#[test]
fn a_trace_line_holds_the_state_after_its_tick() {
    let project = project(&json!({ "ticks": 1, "entities": [sentry("gate"), player(1.0)] }));
    let mut line = trace(&project, &[]).remove(0);
    let result = project.npcc(&["run", "scenes/s.json", "--format", "json"]).succeeds().json();
    assert_eq!((&result["hash"], &result["backend"]), (&line["hash"].take(), &json!("native")));
    let npc = json!({
        "id": "gate", "type": "sentry", "pos": [0.0, 0.0, 0.0], "vel": [0.0, 0.0, 0.0], "yaw": 0.0,
        "rules": { "move": "attack", "aim": null, "upper": null, "voice": null }, "path": ["attack"], "anim": null,
        "facts": { "hp": 10.0, "mood": "calm", "foe": null, "drift": 0.0 },
    });
    let event = json!({ "name": "npc.attack", "by": "gate", "data": { "target": "player" } });
    assert_eq!(line, json!({ "tick": 0, "hash": null, "npcs": [npc], "events": [event] }));
}

#[test]
fn the_timeline_applies_before_its_tick_and_in_list_order() {
    let project = project(&json!({
        "ticks": 12,
        "entities": [sentry("gate"), player(20.0)],
        "timeline": [
            { "tick": 9, "remove": "player" },
            { "tick": 1, "emit": "npc.stimulus", "data": { "pos": [1, 0, 0], "loudness": 5 } },
            { "tick": 3, "move": "player", "to": [0, 0, 6] },
            { "tick": 5, "set": "player", "visibility": 0.5 },
            { "tick": 6, "set": "player", "visibility": 1 },
            { "tick": 7, "set": "gate", "props": { "reach": 8 }, "facts": { "hp": 1 } },
            { "tick": 7, "set": "gate", "facts": { "hp": 6 } },
            { "tick": 8, "emit": "npc.damaged", "data": { "npc": "gate", "by": 1, "amount": 4 } },
            { "tick": 10, "spawn": troop("relief", 2, [50, 50, 60, 60]) },
            { "tick": 11, "set": "relief", "facts": { "mood": "cross", "foe": "relief.0" } },
        ],
    }));
    let lines = trace(&project, &[]);
    let rules = "otherwise@0 listen@1 otherwise@2 watch@3 otherwise@5 watch@6 attack@7 otherwise@9";
    assert_eq!(changes(&lines, "/npcs/0/rules/move"), rules);
    assert_eq!(changes(&lines, "/npcs/0/facts/hp"), "10.0@0 6.0@7 2.0@8");
    assert_eq!(changes(&lines, "/npcs/0/facts/foe"), "null@0 player@3 null@9");
    assert_eq!(changes(&lines, "/npcs/2/facts/foe"), "-@0 null@10 relief.0@11");
    assert_eq!(changes(&trace(&project, &["--trace-every", "5"]), "/npcs/2/id"), "-@0 relief.1@10");
}

#[test]
fn a_move_with_a_speed_has_a_velocity_and_survives_a_snapshot() {
    let timeline = json!([{ "tick": 2, "move": "player", "to": [0, 0, 8], "speed": 30 }]);
    let project = project(&json!({ "entities": [sentry("gate"), player(4.0)], "timeline": timeline }));
    let whole = trace(&project, &["--ticks", "14"]);
    assert_eq!(changes(&whole, "/npcs/0/facts/drift"), "0.0@0 30.0@2 0.0@10");
    trace(&project, &["--ticks", "5", "--save", "cut.snap"]);
    assert_eq!(trace(&project, &["--ticks", "9", "--restore", "cut.snap"]), whole[5..]);
}

#[test]
fn a_door_opens_and_shuts_by_its_id() {
    let door = json!({ "id": "door", "min": [-2, 0, 2], "max": [2, 3, 3] });
    let project = project(&json!({
        "ticks": 8,
        "level": { "bounds": [-10, -10, 10, 10], "boxes": [{ "min": [8, 0, 8], "max": [9, 1, 9] }, door] },
        "entities": [sentry("gate"), player(6.0)],
        "timeline": [{ "tick": 2, "removeBox": "door" }, { "tick": 4, "addBox": door }, { "tick": 6, "removeBox": "door" }],
    }));
    let whole = trace(&project, &[]);
    assert_eq!(changes(&whole, "/npcs/0/rules/move"), "otherwise@0 watch@2 otherwise@4 watch@6");
    trace(&project, &["--ticks", "5", "--save", "shut.snap"]);
    assert_eq!(trace(&project, &["--ticks", "3", "--restore", "shut.snap"]), whole[5..]);
}

#[test]
fn a_troop_is_scattered_on_the_ground_by_the_seed() {
    let places = |seed: u32| {
        let level = json!({ "bounds": [0, 0, 10, 10], "boxes": [{ "min": [0, 0, 0], "max": [7, 3, 10] }] });
        let scene =
            json!({ "seed": seed, "ticks": 1, "level": level, "entities": [troop("mob", 200, [-50, 0, 50, 10])] });
        let npcs = trace(&project(&scene), &[]).remove(0)["npcs"].take();
        npcs.as_array()
            .unwrap()
            .iter()
            .map(|npc| serde_json::from_value(npc["pos"].clone()).unwrap())
            .collect::<Vec<[f32; 3]>>()
    };
    let first = places(1);
    assert_eq!(first.len(), 200);
    assert!(first.iter().all(|&[x, y, _]| (7.3..10.0).contains(&x) && y == 0.0), "{first:?}");
    assert_eq!(first, places(1));
    assert_ne!(first, places(2));
}

#[test]
fn every_spelling_of_a_module_is_one_type() {
    let spelt = |id: &str, module: &str| json!({ "id": id, "components": [{ "type": "script", "module": module }] });
    let entities =
        [spelt("a", "behaviors/sentry"), spelt("b", "behaviors\\sentry.ts"), spelt("c", "../behaviors/sentry")];
    let output = project(&json!({ "entities": entities })).npcc(&["run", "scenes/s.json"]).succeeds();
    assert!(output.stdout.starts_with("scenes/s.json: 3 NPCs for 600 ticks (10.0 s of play)"), "{}", output.stdout);
    assert!(output.stdout.contains("3 sentry  ending in otherwise 3"), "{}", output.stdout);
}

#[test]
fn the_profile_gives_each_phase_of_each_type() {
    let project = project(&json!({ "entities": [troop("mob", 300, [0, 0, 9, 9]), player(3.0)] }));
    let result =
        project.npcc(&["run", "scenes/s.json", "--ticks", "20", "--profile", "--format", "json"]).succeeds().json();
    for phase in ["sense", "decide", "move"] {
        let is_wanted = |timing: &&Value| timing["phase"] == phase && timing["type"] == "sentry";
        assert_eq!(result["profile"].as_array().unwrap().iter().filter(is_wanted).count(), 1, "{result}");
    }
}
