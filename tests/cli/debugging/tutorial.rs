//! Follows `docs/tutorial.md` as its reader would.
//!
//! A `console` block is commands, each followed by lines that it must print, where `...` stands for any text.
//! A `diff` block is an edit to the file that its first line names.

use std::fs;

use crate::support::{Output, Project, Running, repository};

#[test]
fn the_tutorial_works_as_written() {
    let tutorial = fs::read_to_string(repository("docs/tutorial.md")).unwrap().replace("\r\n", "\n");
    let (project, mut folder, mut commands) = (Project::new(&[]), String::new(), 0);
    for (language, block) in tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language == "diff" {
            edit(&project, &folder, block);
        }
        for step in block.split("$ ").skip(1).filter(|_| language == "console") {
            let (command, printed) = step.split_once('\n').unwrap();
            match &command.split(' ').collect::<Vec<_>>()[..] {
                ["cd", inner] => folder = format!("{folder}{inner}/"),
                ["npcc", args @ ..] => run(&project, &folder, args, printed),
                _ => panic!("the test cannot run {command}"),
            }
            commands += 1;
        }
    }
    assert!(commands >= 8, "only {commands} commands were found");
}

fn edit(project: &Project, folder: &str, block: &str) {
    let (header, lines) = block.split_once('\n').unwrap();
    let path = format!("{folder}{}", header.strip_prefix("--- ").unwrap());
    let without =
        |sign| lines.lines().filter(|line| !line.starts_with(sign)).map(|line| format!("{}\n", &line[1..])).collect();
    let (before, after, text): (String, String, _) = (without('+'), without('-'), project.read(&path));
    assert_eq!(text.matches(&before).count(), 1, "{path} should have this once:\n{before}");
    project.write(&path, text.replace(&before, &after));
}

fn run(project: &Project, folder: &str, args: &[&str], printed: &str) {
    let mut command = project.command(args);
    command.current_dir(project.path(folder));
    let all = if args[0] == "debug" {
        Running::server(&mut command).1
    } else {
        let is_meant_to_fail = printed.contains("FAIL") || printed.contains("error");
        let output = Output::of(&mut command).exits(is_meant_to_fail.into());
        output.stderr + &output.stdout
    };
    let mut rest = &all[..];
    for piece in printed.lines().flat_map(|line| line.split("...")).map(str::trim) {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("npcc {args:?} did not print {piece:?}:\n{all}")).1;
    }
}
