//! `npcc build`: what it writes, what it reuses, and what it leaves when something goes wrong.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::diagnostics::behaviour;
use crate::support::Project;

fn walker(speed: &str) -> String {
    behaviour(&format!("otherwise: ({{ act }}) => act.moveTo([9, 0, 0], {speed}),"))
}

fn town() -> Project {
    let baker = format!("import {{ pace }} from \"./pace\"\n{}", walker("pace"));
    Project::new(&[
        ("src/guard.ts", &walker("3")),
        ("src/town/baker.ts", &baker),
        ("src/town/pace.ts", "export const pace = 1"),
    ])
}

/// Whether each type was cached, in order of module.
fn build(project: &Project) -> Vec<bool> {
    let built = project.npcc(&["build", "src", "--format", "json"]).succeeds().json();
    built["types"].as_array().unwrap().iter().map(|built| built["cached"].as_bool().unwrap()).collect()
}

fn output(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let root = project.path(".npcc");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(&root).unwrap().to_string_lossy().into(), fs::read(file.path()).unwrap()))
        .collect()
}

#[test]
fn each_type_gets_ir_at_its_path_with_nothing_of_this_machine_in_it() {
    let project = town();
    let built = project.npcc(&["build", "src", "--format", "json"]).succeeds().json();
    let baker = json!({ "name": "guard", "module": "town/baker", "ir": ".npcc/town/baker.npc.json", "cached": false });
    assert_eq!((&built["types"][1], built["types"].as_array().unwrap().len()), (&baker, 2));
    project.npcc(&["check", ".npcc"]).succeeds().says("Checked 2 types");

    let elsewhere = town();
    elsewhere.npcc(&["build", elsewhere.path("src").to_str().unwrap()]).succeeds();
    assert!(output(&project) == output(&elsewhere));
}

#[test]
fn only_a_change_of_meaning_rebuilds_a_type() {
    let project = town();
    assert_eq!(build(&project), [false, false]);
    project.write("src/guard.ts", format!("// A comment.\n{}", walker("1 + 2")));
    assert_eq!(build(&project), [true, true]);
    project.write("src/town/pace.ts", "export const pace = 2");
    assert_eq!(build(&project), [true, false]);
}

#[test]
fn output_is_replaced_while_a_game_has_it_open() {
    let project = town();
    build(&project);
    let (before, open) =
        (project.read(".npcc/guard.npc.json"), fs::File::open(project.path(".npcc/guard.npc.json")).unwrap());
    project.write("src/guard.ts", walker("2"));
    build(&project);
    assert_ne!(project.read(".npcc/guard.npc.json"), before);
    assert_eq!(std::io::read_to_string(open).unwrap(), before);
}

#[test]
fn damaged_output_is_made_again() {
    let project = town();
    build(&project);
    let whole = output(&project);
    for (name, bytes) in &whole {
        project.write(&format!(".npcc/{name}"), &bytes[..bytes.len() / 2]);
    }
    assert_eq!(build(&project), [false, false]);
    assert!(output(&project) == whole);
}

#[test]
fn an_error_in_one_type_leaves_all_the_output_as_it_was() {
    let project = town();
    project.write("src/broken.ts", walker("\"fast\""));
    project.npcc(&["build", "src"]).exits(1).says("Nothing was written");
    assert!(!project.path(".npcc").exists());

    fs::remove_file(project.path("src/broken.ts")).unwrap();
    build(&project);
    let before = output(&project);
    project.write("src/town/pace.ts", "export const pace = 9");
    project.npcc(&["build", "src", "--deny-warnings"]).exits(1);
    project.write("src/guard.ts", walker("\"fast\""));
    let report = project.npcc(&["build", "src", "--format", "json"]).exits(1).json();
    assert_eq!((&report["types"], &report["diagnostics"][0]["code"]), (&json!([]), &json!("stray-symbol")));
    assert!(output(&project) == before);
}

#[test]
fn a_failure_to_write_leaves_no_ir_without_its_code() {
    let project = town();
    project.write(".npcc/native", "in the way");
    project.npcc(&["build", "src"]).exits(2).says("cannot write .npcc/native");
    assert_eq!(output(&project).into_keys().collect::<Vec<_>>(), [".npcc-lock", "native"]);
}

#[test]
fn ir_whose_source_is_gone_is_removed_and_nothing_else() {
    let project = town();
    project.write("extra/rat.ts", walker("1"));
    project.npcc(&["build", "extra"]).succeeds();
    project.write(".npcc/mine.npc.json", "{}");
    build(&project);
    fs::remove_file(project.path("src/town/baker.ts")).unwrap();
    project.npcc(&["build", "src"]).succeeds().says("Removed .npcc/town/baker.npc.json");
    let left: Vec<String> = output(&project).into_keys().filter(|name| name.ends_with(".npc.json")).collect();
    assert_eq!(left, ["guard.npc.json", "mine.npc.json", "rat.npc.json"]);
}

#[test]
fn a_build_does_not_read_its_own_output() {
    for folder in ["src/out", "src"] {
        let project = town();
        project.npcc(&["build", "src", "-o", folder]).succeeds();
        project.npcc(&["build", "src", "-o", folder]).succeeds().says("Built 2 types").says("(2 cached)");
    }
}

#[test]
fn two_files_cannot_share_an_output() {
    let project = Project::new(&[("a/guard.ts", &walker("1")), ("b/Guard.ts", &walker("2"))]);
    project.npcc(&["build", "a", "b"]).exits(2).says("a/guard.ts and b/Guard.ts would both be written");
}

#[test]
fn builds_that_overlap_or_are_killed_leave_only_whole_files() {
    let clean = town();
    build(&clean);
    let project = town();
    let start = || project.command(&["build", "src"]).stderr(Stdio::null()).spawn().unwrap();
    for round in 0..12 {
        let mut doomed = start();
        std::thread::sleep(std::time::Duration::from_millis(round * 8));
        doomed.kill().unwrap();
        doomed.wait().unwrap();
        let (whole, now) = (output(&clean), output(&project));
        assert!(now.iter().all(|(name, bytes)| whole.get(name).is_none_or(|expected| expected == bytes)));
    }
    project.write(".npcc/town/.npcc-unfinished-left", "{");
    build(&project);
    assert!(output(&project) == output(&clean));
    let _ = fs::remove_dir_all(project.path(".npcc"));
    for mut build in [start(), start(), start()] {
        assert!(build.wait().unwrap().success());
    }
    assert!(output(&project) == output(&clean));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_report_is_a_failure() {
    let project = town();
    project.npcc(&["init"]).succeeds();
    for command in [&["build", "src", "--format", "json"][..], &["test", "scenes"]] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        crate::support::Output::of(project.command(command).stdout(full)).exits(2).says("cannot write the output");
    }
}

/// A limit on the size of files stands in for a disk that fills part of the way through one.
#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_last_build() {
    let project = town();
    build(&project);
    let before = output(&project);
    project.write("src/guard.ts", behaviour("anims: Array.from({ length: 2000 }, (_, i) => `wave ${i}`),"));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" build src", env!("CARGO_BIN_EXE_npcc")]);
    crate::support::Output::of(limited.current_dir(project.path("")))
        .exits(2)
        .says("cannot write .npcc/guard.npc.json");
    assert!(output(&project) == before);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_written_over_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new(&[("s.json", r#"{ "entities": [] }"#), ("x.snap", "")]);
    std::fs::set_permissions(project.path("x.snap"), PermissionsExt::from_mode(0o600)).unwrap();
    project.npcc(&["run", "s.json", "--ticks", "1", "--save", "x.snap"]).succeeds();
    let written = project.path("x.snap").metadata().unwrap();
    assert_eq!((written.permissions().mode() & 0o777, written.len() > 0), (0o600, true));
}
