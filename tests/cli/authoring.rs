//! Starting a project, and copying starter packs into it.

mod examples;
mod recipes;

use std::fs;

use crate::support::{Project, repository};

#[test]
fn a_new_project_checks_builds_and_passes_its_test() {
    let project = Project::new(&[]);
    project.npcc(&["init", "my game"]).succeeds().says("wrote my game/behaviors/guard.ts");
    project.npcc(&["check", "my game", "--deny-warnings"]).succeeds();
    project.npcc(&["build", "my game"]).succeeds();
    project.npcc(&["test", "my game"]).succeeds();
}

#[test]
fn a_new_web_game_asks_for_this_version_and_says_how_to_get_it() {
    let project = Project::new(&[]);
    project.npcc(&["init", "--template", "web"]).succeeds().says("cli/npm/pack PACKED").says("npm run dev");
    let manifest = project.read("package.json");
    for package in ["npcc", "@npcc/runtime", "@npcc/sdk"] {
        assert!(manifest.contains(&format!(r#""{package}": "{}""#, env!("CARGO_PKG_VERSION"))), "{manifest}");
    }
}

#[test]
fn init_keeps_the_authors_files_and_renews_the_types() {
    let project =
        Project::new(&[("behaviors/guard.ts", "mine"), ("tsconfig.json", "{}"), ("types/npcc/index.d.ts", "stale")]);
    project.npcc(&["init"]).succeeds().says("kept  behaviors/guard.ts").says(r#""paths""#);
    assert_eq!([project.read("behaviors/guard.ts"), project.read("tsconfig.json")], ["mine", "{}"]);
    for file in fs::read_dir(repository("ts-sdk/types")).unwrap().flatten() {
        let written = project.read(&format!("types/npcc/{}", file.file_name().display()));
        assert_eq!(written, fs::read_to_string(file.path()).unwrap());
    }
}

#[test]
fn init_writes_no_file_unless_it_can_write_them_all() {
    let project = Project::new(&[("types", "in the way")]);
    project.npcc(&["init"]).exits(2).says("cannot write");
    assert!(!project.path("behaviors/guard.ts").exists() && !project.path("tsconfig.json").exists());
}

#[test]
fn the_graph_packs_do_what_they_say() {
    let project = Project::new(&[]);
    for pack in ["guard-tree", "coward-tree", "sentry-tree", "hunter-machine"] {
        project.npcc(&["new", pack]).succeeds().says(&format!("wrote behaviors/{pack}.graph.json"));
    }
    project.npcc(&["check", "behaviors", "--deny-warnings"]).succeeds();
    project.write("s.json", include_str!("authoring/graph-packs.json"));
    project.npcc(&["test", "s.json"]).succeeds();

    fs::remove_file(project.path("behaviors/sentry-tree.ts")).unwrap();
    project.npcc(&["new", "sentry-tree"]).exits(2).says("sentry-tree.graph.json already exists");
    assert!(!project.path("behaviors/sentry-tree.ts").exists());
}

#[test]
fn every_pack_can_be_copied_once_and_has_no_warnings() {
    let project = Project::new(&[]);
    for file in fs::read_dir(repository("ts-sdk/packs")).unwrap().flatten() {
        project.npcc(&["new", file.path().file_stem().unwrap().to_str().unwrap()]).succeeds();
    }
    project.npcc(&["check", "behaviors", "--deny-warnings"]).succeeds();

    project.write("behaviors/racer.ts", "mine");
    project.npcc(&["new", "racer"]).exits(2).says("already exists");
    assert_eq!(project.read("behaviors/racer.ts"), "mine");
    project.npcc(&["new", "raser"]).exits(2).says("racer");
}
