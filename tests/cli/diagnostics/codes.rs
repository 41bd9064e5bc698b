//! Every code has an entry in the manual, whose wrong example gives that code alone and whose right one gives none.
//! The manual also names every action, read, command and flag.

use npcc_core::diagnostic::{Code, Severity};

use super::{Output, Project, behaviour, codes_in};
use crate::support::repository;

fn page(name: &str) -> String {
    Project::new(&[]).npcc(&["explain", "--page", name]).succeeds().stdout
}

/// The language and the text of the example in `code`'s entry that is marked `wrong` or `right`.
fn example<'a>(manual: &'a str, code: Code, mark: &str) -> Option<(&'a str, &'a str)> {
    let entry = manual.split("\n### ").find_map(|entry| entry.strip_prefix(&format!("{code}\n")));
    let mut blocks = entry.unwrap_or_else(|| panic!("{code} has no entry")).split("```").skip(1).step_by(2);
    blocks.find_map(|block| block.split_once(&format!(" {mark}\n")))
}

fn try_example((language, text): (&str, &str)) -> (String, Output) {
    let (file, source, command): (_, _, &[&str]) = match language {
        "ts" if text.starts_with("import") => ("guard.ts", text.to_owned(), &["check"]),
        "ts" => ("guard.ts", behaviour(text), &["check"]),
        "json" => ("guard.npc.json", text.to_owned(), &["check"]),
        _ => ("scene.json", text.to_owned(), &["run", "--ticks", "1"]),
    };
    let walker = behaviour("otherwise: ({ act, me }) => act.wander(me.home, 5, 1.4),");
    let output = Project::new(&[(file, &source), ("walker.ts", &walker)]).npcc(&[command, &[file]].concat());
    (source, output)
}

/// Text in another encoding cannot be shown in the manual.
fn try_bad_encoding() -> (String, Output) {
    let (project, source) = (Project::new(&[]), [b"// caf\xe9\n", behaviour("").as_bytes()].concat());
    project.write("guard.ts", &source);
    (String::from_utf8_lossy(&source).into(), project.npcc(&["check", "guard.ts"]))
}

#[test]
fn every_code_has_a_wrong_example_and_a_snapshot_of_its_message() {
    let manual = page("errors");
    for &code in Code::ALL {
        let (source, output) = match example(&manual, code, "wrong") {
            None if code == Code::Encoding => try_bad_encoding(),
            wrong => try_example(wrong.unwrap_or_else(|| panic!("{code} has no wrong example"))),
        };
        assert_eq!(codes_in(&output), [code.name()], "{source}\n{}", output.stderr);
        assert_eq!(output.code, i32::from(code.severity() == Severity::Error), "{code}");
        let message = output.stderr.split("\n\n").next().unwrap();
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(code.name(), format!("{source}\n{message}"));
        });
    }
}

#[test]
fn every_right_example_is_clean() {
    let manual = page("errors");
    for &code in Code::ALL.iter().filter(|&&code| code != Code::Encoding) {
        let (source, output) =
            try_example(example(&manual, code, "right").unwrap_or_else(|| panic!("{code} has no right example")));
        assert!(output.code == 0 && codes_in(&output).is_empty(), "{code}:\n{source}\n{}", output.stderr);
    }
}

#[test]
fn the_generated_pages_of_the_manual_are_current() {
    for name in ["errors", "vocabulary"] {
        let written = std::fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap().replace("\r\n", "\n");
        assert!(written == page(name), "run `npcc explain --page {name} > docs/{name}.md`");
    }
    assert_eq!(page("errors").matches("\n### ").count(), Code::ALL.len(), "an entry has no code");
}

#[test]
fn explain_prints_one_entry_and_suggests_a_spelling() {
    let project = Project::new(&[]);
    let entry = project.npcc(&["explain", "warning[speed-capped]"]).succeeds().stdout;
    assert!(entry.contains("    movement: { speed: 5 },") && entry.contains("npcc-allow speed-capped"), "{entry}");
    assert!(!entry.contains("unguarded"), "{entry}");
    let manual = page("errors");
    for &code in Code::ALL.iter().filter(|&&code| matches!(example(&manual, code, "wrong"), Some(("jsonc", _)))) {
        let entry = project.npcc(&["explain", code.name()]).succeeds().stdout;
        assert!(!entry.contains("npcc-allow"), "a comment in a scene silences nothing:\n{entry}");
    }
    assert_eq!(project.npcc(&["explain"]).succeeds().stdout.lines().count(), Code::ALL.len());
    project.npcc(&["explain", "unknown-fcat"]).exits(2).says("did you mean `unknown-fact`?");
}

#[test]
fn the_manual_has_every_command_and_flag() {
    let (project, manual) = (Project::new(&[]), std::fs::read_to_string(repository("docs/commands.md")).unwrap());
    let overview = project.npcc(&["-h"]).succeeds().stdout;
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"check"), "{overview}");
    for command in commands {
        let section = manual.split("\n## npcc ").find(|section| section.starts_with(command));
        let section = section.unwrap_or_else(|| panic!("{command} has no section"));
        let help = project.npcc(&[command, "-h"]).succeeds().stdout;
        let flags = help.lines().filter_map(|line| line.split_whitespace().take(2).find(|word| word.starts_with("--")));
        // These two are described once, for all the commands that play a scene.
        for flag in flags.filter(|flag| !["--help", "--threads", "--backend"].contains(flag)) {
            assert!(section.contains(flag), "docs/commands.md lacks npcc {command} {flag}");
        }
    }
}
