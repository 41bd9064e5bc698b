//! `check --watch` and `build --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Project, Running};

fn walker(import: &str) -> String {
    format!(
        "import {{ npc }} from '@npcc/sdk'\nimport {{ speed }} from '{import}'\n\
         export default npc({{ name: 'a', otherwise: ({{ act, me }}) => act.moveTo(me.home, speed) }})"
    )
}

struct Watching {
    _process: Running,
    lines: Receiver<String>,
}

impl Watching {
    fn start(project: &Project, args: &[&str]) -> Self {
        let mut process = Running::start(project.command(args).arg("--watch").stderr(Stdio::piped()));
        let (stderr, (sender, lines)) = (BufReader::new(process.0.stderr.take().unwrap()), channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { _process: process, lines }
    }

    /// Waits for a round that says `text` to end.
    #[track_caller]
    fn says(&self, text: &str) {
        for text in [text, "Watching for changes"] {
            let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_secs(60)).ok());
            assert!(lines.any(|line| line.contains(text)), "it never said {text}");
        }
    }
}

#[test]
fn a_tsconfig_and_a_missing_import_are_noticed_when_they_appear() {
    let project = Project::new(&[("src/a.ts", &walker("@tuning"))]);
    let watching = Watching::start(&project, &["check", "src"]);
    watching.says("cannot find module @tuning");
    project.write("tsconfig.json", r#"{ "compilerOptions": { "paths": { "@tuning": ["./lib/deep/tuning.ts"] } } }"#);
    watching.says("cannot find module @tuning");
    project.write("lib/deep/tuning.ts", "export const speed = 1");
    watching.says("no problems");
}

#[test]
fn a_folder_that_is_replaced_is_still_watched() {
    let source = walker("./tuning");
    let project = Project::new(&[("src/a.ts", &source), ("src/tuning.ts", "export const speed = 1")]);
    let watching = Watching::start(&project, &["check", "src"]);
    watching.says("no problems");
    project.write("new/a.ts", &source);
    project.write("new/tuning.ts", "export const speed = 99");
    fs::rename(project.path("src"), project.path("old")).unwrap();
    fs::rename(project.path("new"), project.path("src")).unwrap();
    watching.says("speed-capped");
    project.write("src/tuning.ts", "export const speed = 2");
    watching.says("no problems");
}

#[test]
fn a_build_folder_is_kept_fresh_and_a_mistake_leaves_it_alone() {
    let project = Project::new(&[("a.ts", &walker("./tuning")), ("tuning.ts", "export const speed = 1.25")]);
    let watching = Watching::start(&project, &["build", "-o", "out"]);
    watching.says("Built 1 type");
    project.write("tuning.ts", "export const speed = ");
    watching.says("Nothing was written");
    assert!(project.read("out/a.npc.json").contains("1.25"));
    project.write("tuning.ts", "export const speed = 1.75");
    watching.says("Built 1 type");
    assert!(project.read("out/a.npc.json").contains("1.75"));
}
