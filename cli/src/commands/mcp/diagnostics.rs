//! The `check` tool. It runs in a worker, whose current folder is the project's.

use std::path::PathBuf;

use npcc_core::diagnostic::Diagnostic;
use serde_json::{Value, json};

use super::reply::MAX_BYTES;
use crate::exit::Outcome;
use crate::project::{self, Origins};
use crate::report;

/// The document of `check --format json`. One that is too large loses whole diagnostics, warnings first.
pub fn diagnose(path: PathBuf) -> Outcome<Value> {
    let paths = [path];
    let compiled = project::compile_found(&project::find(&paths, None)?, &paths, Origins::Unneeded)?;
    let (mut diagnostics, sources) = project::gather(&compiled);
    let whole = json!({ "diagnostics": report::records(&diagnostics, &sources) });
    if whole.to_string().len() < MAX_BYTES {
        return Ok(whole);
    }
    diagnostics.sort_by_key(Diagnostic::severity);
    let mut records = report::records(&diagnostics, &sources);
    // The rest of the document takes less than this.
    let mut bytes = 100;
    records.retain(|record| {
        bytes += json!(record).to_string().len() + 1;
        bytes < MAX_BYTES
    });
    Ok(json!({ "diagnostics": records, "omitted": diagnostics.len() - records.len() }))
}
