//! npcc beside its peers. Contenders take turns within one run, so ratios hold on a noisy machine.

mod behaviors;
mod guard;
mod kernel;
mod measure;
mod node;
mod report;
mod stage;
mod suites;

use std::process::ExitCode;

use suites::SUITES;

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|name| SUITES.iter().all(|suite| suite.0 != *name)) {
        println!("suites: {}", SUITES.iter().map(|suite| suite.0).collect::<Vec<_>>().join(" "));
        return ExitCode::from(if unknown == "--list" { 0 } else { 2 });
    }
    let mut report = report::Report::start();
    for (_, run) in SUITES.iter().filter(|suite| wanted.is_empty() || wanted.iter().any(|name| name == suite.0)) {
        run(&mut report);
    }
    report.finish();
    ExitCode::SUCCESS
}
