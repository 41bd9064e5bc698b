//! Diagnostics for people and machines.

use std::io::{self, Write};

use npcc_core::diagnostic::{Diagnostic, Sources, has_errors};

use crate::exit::{Failure, Outcome};

/// Shows diagnostics to a person, on stderr, and fails if any is an error.
pub fn show(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    for diagnostic in diagnostics {
        let _ = io::stderr().write_all(plain(diagnostic, sources).as_bytes());
    }
    if has_errors(diagnostics) { Err(Failure::Reported) } else { Ok(()) }
}

/// One diagnostic as a person reads it, without colour.
pub fn plain(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let span = &diagnostic.primary.span;
    let at = sources.position(span);
    format!("{}: {diagnostic} ({}:{}:{})\n", diagnostic.severity().name(), span.file, at.line, at.column)
}

/// Prints one JSON document on stdout.
pub fn print_json(document: &impl serde::Serialize) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, document).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
