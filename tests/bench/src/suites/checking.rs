//! Checking 200 behaviours, beside `tsc --noEmit` on the same files. Both are timed as whole commands.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::behaviors::{npcc, path};
use crate::measure::{in_turns, time};
use crate::report::{Report, Target};

const FILES: usize = 200;

pub fn run(report: &mut Report) {
    let compiler = path("../../ts-sdk/node_modules/typescript/bin/tsc");
    assert!(compiler.exists(), "run `npm ci` in ts-sdk first");
    let project = tempfile::tempdir().unwrap();
    let folder = project.path();
    succeed(npcc().arg("init"), folder);
    fs::remove_file(folder.join("behaviors/guard.ts")).unwrap();

    let packs = fs::read_dir(path("../../ts-sdk/packs")).unwrap();
    let mut packs: Vec<String> = packs.map(|pack| fs::read_to_string(pack.unwrap().path()).unwrap()).collect();
    packs.sort();
    for (index, pack) in packs.iter().cycle().take(FILES).enumerate() {
        let renamed = pack.replacen("name: \"", &format!("name: \"{index} "), 1);
        fs::write(folder.join(format!("behaviors/{index}.ts")), renamed).unwrap();
    }

    let tsc = |flag| succeed(Command::new("node").arg(&compiler).arg(flag), folder);
    let mut check = || time(|| drop(succeed(npcc().args(["check", "behaviors"]), folder)));
    let [ours, theirs] = in_turns(5, 1, [&mut check, &mut || time(|| drop(tsc("--noEmit")))]);
    let [ours, theirs] = [ours, theirs].map(|samples| samples.per(1) / 1e6);
    let version = tsc("--version").replace("Version", "tsc");
    let measured = format!("{ours:.0} ms; {} {theirs:.0} ms", version.trim());
    report.ratio(&format!("Checking {FILES} behaviours"), &measured, theirs / ours, Target::AtLeast(1.0));
}

fn succeed(command: &mut Command, folder: &Path) -> String {
    let output = command.current_dir(folder).output().expect("the command should start");
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}
