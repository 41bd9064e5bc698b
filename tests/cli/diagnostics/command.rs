//! Which files `npcc check` reads, and how it reports.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use super::{Project, behaviour, codes_in, deed, when};

const IR: &str = r#"{ "npcIr": 1, "name": "a",
  "rules": [{ "name": "r", "when": { "$expr": 0 }, "do": { "$task": 0 } }],
  "exprs": [{ "op": "fact", "name": "x" }],
  "tasks": [{ "op": "act", "name": "idle", "args": [] }] }"#;

#[test]
fn a_folder_is_searched_for_behaviours_and_ir_alone() {
    let good = behaviour("");
    let project =
        Project::new(&[("a.ts", &good), ("deep/é b.TS", &good), ("ir.JSON", r#"{ "npcIr": 1.0, "name": "c" }"#)]);
    for junk in ["x.d.ts", "x.test.ts", "node_modules/m/x.ts", ".hidden/x.ts", "._a.ts", "notes.txt", "broken.json"] {
        project.write(junk, "(((");
    }
    project.write("helper.ts", "export const k = 1");
    project.write("package.json", r#"{ "keywords": ["npcIr"] }"#);
    project.npcc(&["check", ".", "a.ts"]).succeeds().says("Checked 3 types");
    project.npcc(&["check", "helper.ts", "a.ts"]).succeeds();
    project.npcc(&["check", "helper.ts"]).exits(1).says("found no NPC type in helper.ts");
    project.npcc(&["check", "package.json"]).exits(1).says("no npcIr key");
    project.npcc(&["check", "missing"]).exits(2).says("cannot read missing");
    project.npcc(&["check", "notes.txt"]).exits(2);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_end() {
    let project = Project::new(&[("src/z/a.ts", &behaviour("")), ("common/b.ts", &behaviour(""))]);
    for (link, target) in [
        ("src/z/up", ".."),
        ("src/top", ".."),
        ("src/alias", "z"),
        ("src/me", "me"),
        ("src/gone", "nowhere"),
        ("src/common", "../common"),
        ("common/back", "../src"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.npcc(&["check", "src"]).succeeds().says("Checked 2 types");
}

#[test]
fn a_broken_file_hides_nothing_and_a_broken_helper_is_reported_once() {
    let user = format!("import {{ k }} from \"./helper\"\nconsole.log(k)\n{}", behaviour(""));
    let project = Project::new(&[
        ("a.ts", &user),
        ("b.ts", &user),
        ("helper.ts", "export const k = = 1"),
        ("z.ts", &when("fact.x")),
    ]);
    assert_eq!(codes_in(&project.npcc(&["check"]).exits(1)), ["syntax", "unknown-fact"]);
}

#[test]
fn a_mistake_in_a_helper_is_shown_there_with_its_call() {
    let main = "import { hurt } from \"./lib/conditions\"\n".to_owned()
        + &behaviour(
            "facts: { hp: t.num() },\nrules: ({ fact, act, rule }) => [rule(\"flee\").when(hurt(fact)).do(act.idle())],",
        );
    let helper = "export function hurt(fact: any) {\n  return fact.hq.lt(10)\n}\n";
    let project = Project::new(&[("guard.ts", &main), ("lib/conditions.ts", helper)]);
    insta::assert_snapshot!(project.npcc(&["check"]).exits(1).stderr);
    let expected = json!({ "diagnostics": [{
        "severity": "error", "code": "unknown-fact", "message": "rule flee field when: unknown fact hq (declared: hp)",
        "file": "lib/conditions.ts", "line": 2, "column": 10, "endLine": 2, "endColumn": 17,
        "type": "guard", "rule": "flee", "field": "when", "help": "did you mean `hp`?",
        "related": [{ "message": "in this call", "file": "guard.ts", "line": 6, "column": 54, "endLine": 6, "endColumn": 64 }],
    }] });
    let output = project.npcc(&["check", "--format", "json"]).exits(1);
    assert_eq!((output.json(), output.stderr.as_str()), (expected, ""));
}

#[test]
fn ir_gets_the_same_errors_placed_in_the_json_from_a_file_or_a_pipe() {
    let project = Project::new(&[("a.npc.json", IR)]);
    let from_file = project.npcc(&["check", "--format", "json"]).exits(1).json();
    let error = &from_file["diagnostics"][0];
    assert_eq!(error["message"], "rule r field when: unknown fact x (declared: none)");
    assert_eq!((&error["line"], &error["column"]), (&json!(3), &json!(13)));

    let mut child = project.command(&["check", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(IR.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("<stdin>:3:13"));
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_report() {
    for (name, text) in [("a.ts", format!("// é\n{}", when("fact.x"))), ("a.npc.json", format!("// é\n{IR}"))] {
        let project = Project::new(&[(name, &text)]);
        let clean = project.npcc(&["check"]).exits(1).stderr;
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            project.write(name, bytes);
            assert_eq!(project.npcc(&["check"]).stderr, clean);
        }
    }
}

#[test]
fn warnings_fail_only_when_denied() {
    let project = Project::new(&[("a.ts", &deed("act.moveTo(me.home, 9)"))]);
    project.npcc(&["check"]).succeeds().says("Checked 1 type: 1 warning");
    project.npcc(&["check", "--deny-warnings"]).exits(1);
}

#[test]
fn users_text_cannot_command_a_terminal_or_a_workflow() {
    let project = Project::new(&[("a,b.ts", &when(r#"fact["100%\n::error::\u001b[2J"]"#))]);
    let human = project.npcc(&["check"]).exits(1);
    assert!(!human.stderr.contains('\u{1b}') && human.stdout.is_empty(), "{human:?}");
    let github = project.npcc(&["check", "--format", "github"]).exits(1).stdout;
    assert!(github.starts_with("::error file=a%2Cb.ts,line=8,col="), "{github}");
    assert!(github.contains("100%25%0A::error::") && github.lines().count() == 1, "{github}");
}

#[test]
fn a_closed_pipe_does_not_change_the_verdict() {
    let project = Project::new(&[("a.ts", &when("fact.x"))]);
    for (args, code) in [
        (&["check"][..], 1),
        (&["check", "--format", "json"], 1),
        (&["explain", "unused"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = project.command(args).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
}

#[test]
fn watching_checks_again_when_an_import_outside_the_folder_changes() {
    let main = format!("import {{ speed }} from \"../lib/tuning\"\n{}", deed("act.moveTo(me.home, speed)"));
    let project = Project::new(&[("src/a.ts", &main), ("lib/tuning.ts", "export const speed = 1")]);
    let mut child = project.command(&["check", "src", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stderr = BufReader::new(child.stderr.take().unwrap());
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let says = |text: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok())
            .any(|line| line.contains(text))
    };

    let started = says("no problems") && says("Watching");
    project.write("lib/tuning.ts", "export const speed = 9");
    let noticed_edit = says("speed-capped");
    project.write("src/b.ts", when("fact.x"));
    let noticed_file = says("unknown-fact");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((started, noticed_edit, noticed_file), (true, true, true));
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Project::new(&[]).npcc(&["completions", shell]).succeeds().stdout;
        assert!(script.contains("explain") && script.contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn labels_far_apart_are_shown_apart() {
    let padding = "// A line between.\n".repeat(12);
    let keys = format!("{padding}facts: {{ fear: t.num() }},\n{padding}update: () => ({{ fear: true }}),");
    let report = Project::new(&[("guard.ts", &behaviour(&keys))]).npcc(&["check"]).exits(1).stderr;
    insta::assert_snapshot!(report);
}

#[test]
fn an_annotation_names_its_file_from_the_workspace() {
    let project = Project::new(&[("game/src/a.ts", &when("fact.x"))]);
    let mut command = project.command(&["check", "src", "--format", "github"]);
    command.current_dir(project.path("game")).env("GITHUB_WORKSPACE", project.path(""));
    let output = crate::support::Output::of(&mut command).exits(1);
    assert!(output.stdout.starts_with("::error file=game/src/a.ts,"), "{}", output.stdout);
}
