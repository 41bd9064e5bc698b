//! `npcc bundle`, with which `@npcc/runtime` reads source files. Its output holds only between equal versions.
//!
//! Mistakes go to stderr as `npcc check` shows them, and one JSON document to stdout.

use std::path::{Path, PathBuf};

use npcc_nav::Level;
use serde_json::{Value, json};

use super::path::loading;
use crate::exit::Outcome;
use crate::{project, report};

#[derive(clap::Args)]
pub struct Args {
    path: PathBuf,
    /// The file is a level, or a scene with one, and not a behaviour
    #[arg(long)]
    level: bool,
    #[command(flatten)]
    settings: loading::Flags,
}

pub fn run(Args { path, level, settings }: Args) -> Outcome {
    if level {
        let (file, _) = loading::load(&path, &settings, |spec| Level::new(spec.clone()))?;
        return report::print_json(
            &json!({ "version": env!("CARGO_PKG_VERSION"), "level": json!(file.spec).to_string() }),
        );
    }
    report::print_json(&behavior(&path)?)
}

/// A helper module has no `ir`, and no errors either.
fn behavior(path: &Path) -> Outcome<Value> {
    let compiled = project::compile_file(path, project::Origins::Wanted)?;
    // The caller acts on the diagnostics, and needs what was consulted even when there are errors.
    let _ = report::show(&compiled.diagnostics, &compiled.sources);
    let source = compiled.behavior.as_ref().map(|model| {
        let files = model.files.iter().map(|name| (name, model.sources.get(name).unwrap_or_default()));
        json!({ "ir": compiled.ir, "placedIr": model.ir, "files": Vec::from_iter(files) })
    });
    Ok(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "behavior": source,
        "diagnostics": report::records(&compiled.diagnostics, &compiled.sources),
        "consulted": Vec::from_iter(compiled.consulted.iter().map(|path| path.to_string_lossy())),
    }))
}
