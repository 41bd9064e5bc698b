//! `--save`, `--restore` and `npcc diff`.

use std::fs;

use serde_json::{Value, json};

use crate::support::Project;

const MINER: &str = r#"import { npc, t } from "@npcc/sdk"
export default npc({
  name: "miner",
  facts: { ore: t.int(), lamp: t.bool() },
  rules: ({ fact, act, rule }) => [rule("dig").when(true).do(act.wander([0, 0, 0], 5, 2), { ore: fact.ore.add(1) })],
  otherwise: ({ act }) => act.idle(),
})"#;

fn scene(timeline: Value) -> String {
    let miners = json!({ "id": "crew", "count": 3, "scatter": [-4, -4, 4, 4], "components": [{ "type": "script", "module": "miner" }] });
    json!({ "entities": [miners], "timeline": timeline }).to_string()
}

/// Two scenes that part on tick 12, each traced and saved after 20 ticks.
fn diverged() -> Project {
    let meddled = scene(json!([{ "tick": 12, "set": "crew.1", "facts": { "lamp": true } }]));
    let project = Project::new(&[("miner.ts", MINER), ("a.json", &scene(json!([]))), ("b.json", &meddled)]);
    for name in ["a", "b"] {
        let [scene, trace, save] = ["json", "jsonl", "snap"].map(|extension| format!("{name}.{extension}"));
        project.npcc(&["run", &scene, "--ticks", "20", "--trace", &trace, "--save", &save]).succeeds();
    }
    project
}

#[test]
fn a_restored_run_goes_on_as_the_unbroken_one() {
    let project = diverged();
    project.npcc(&["run", "b.json", "--ticks", "8", "--save", "early.snap"]).succeeds();
    let resumed = ["--ticks", "12", "--restore", "early.snap", "--trace", "rest.jsonl", "--save", "late.snap"];
    project.npcc(&[&["run", "b.json", "--backend", "interpreter"], &resumed[..]].concat()).succeeds();
    assert_eq!(project.npcc(&["diff", "b.snap", "late.snap"]).succeeds().stdout, "no difference\n");
    assert_eq!(
        project.npcc(&["diff", "b.jsonl", "rest.jsonl"]).succeeds().stdout,
        "no difference on the 12 ticks that both traces hold\n"
    );
}

#[test]
fn a_restore_says_what_an_edit_has_lost() {
    let project = diverged();
    project.write("miner.ts", MINER.replace(", lamp: t.bool()", ""));
    project
        .npcc(&["run", "a.json", "--ticks", "1", "--restore", "a.snap"])
        .succeeds()
        .says("type miner: fact lamp is gone (3 NPCs)");
}

#[test]
fn a_damaged_snapshot_is_refused_and_the_last_save_is_left_alone() {
    let project = diverged();
    let good = fs::read(project.path("a.snap")).unwrap();
    project.write("cut.snap", &good[..good.len() / 2]);
    project
        .npcc(&["run", "a.json", "--restore", "cut.snap", "--save", "a.snap"])
        .exits(1)
        .says("cut.snap: the snapshot is cut short");
    project.npcc(&["diff", "a.snap", "cut.snap"]).exits(1).says("cut.snap: the snapshot is cut short");
    assert!(fs::read(project.path("a.snap")).unwrap() == good);
}

#[test]
fn diff_names_the_first_npc_and_field() {
    let project = diverged();
    let snapshots = project.npcc(&["diff", "a.snap", "b.snap"]).exits(1).stdout;
    assert_eq!(snapshots, "after tick 19, NPC crew.1 (miner) differs in fact.lamp\n  a.snap  false\n  b.snap  true\n");
    let traces = project.npcc(&["diff", "a.jsonl", "b.jsonl", "--format", "json"]).exits(1).json();
    let expected =
        json!({ "tick": 12, "npc": "crew.1", "type": "miner", "field": "facts.lamp", "values": ["false", "true"] });
    assert_eq!(traces, json!({ "ticks": 13, "difference": expected }));
}

#[test]
fn diff_looks_at_npcs_then_events_then_the_hash() {
    let line = |hash: &str, ids: &[&str], events: Value| {
        json!({ "tick": 4, "hash": hash, "npcs": ids.iter().map(|id| json!({ "id": id })).collect::<Value>(), "events": events }).to_string()
    };
    let cases = [
        (line("b", &["y"], json!([1])), "NPC x differs in presence"),
        (line("b", &["x", "y"], json!([1])), "the world differs in events[0]"),
        (line("b", &["x", "y"], json!([])), "the world differs in hash"),
    ];
    for (other, expected) in cases {
        let project = Project::new(&[("a", &line("a", &["x", "y"], json!([]))), ("b", &other)]);
        let said = project.npcc(&["diff", "a", "b"]).exits(1).stdout;
        assert!(said.starts_with(&format!("after tick 4, {expected}\n")), "{said}");
    }
}

#[test]
fn diff_reads_a_trace_however_a_shell_saved_it() {
    let project = diverged();
    let text = format!("\u{feff}{}\r\n", project.read("a.jsonl").replace('\n', "\r\n"));
    project.write("utf8.txt", &text);
    project.write("utf16.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for copy in ["utf8.txt", "utf16.txt"] {
        assert!(project.npcc(&["diff", "a.jsonl", copy]).succeeds().stdout.contains("the 20 ticks"));
    }
}

#[test]
fn diff_refuses_what_it_cannot_compare() {
    let project = diverged();
    project.write("cut.jsonl", &project.read("a.jsonl")[..project.read("a.jsonl").find('\n').unwrap() + 40]);
    project.write("empty.jsonl", "");
    project.npcc(&["diff", "a.jsonl", "b.snap"]).exits(1).says("b.snap is a snapshot and a.jsonl is not");
    project.npcc(&["diff", "a.jsonl", "cut.jsonl"]).exits(1).says("cut.jsonl:2: this is not a line of a trace");
    project.npcc(&["diff", "a.jsonl", "empty.jsonl"]).exits(1).says("have no tick in common");
    project.npcc(&["diff", "a.snap", "missing.snap"]).exits(2).says("cannot read missing.snap");
}
