//! Diagnostics for people and machines.

mod human;

use std::borrow::Cow;
use std::fs;
use std::io::{self, IsTerminal, Write};

use npcc_core::diagnostic::{Diagnostic, Sources, Span, has_errors};
use npcc_scene::Report;
use serde::Serialize;

use crate::exit::{Failure, Outcome};

/// The most diagnostics shown to a person at once; errors are given the room first.
const MAX_SHOWN: usize = 200;

/// Shows diagnostics to a person, on stderr, and fails if any is an error.
pub fn show(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let mut warnings = 0..MAX_SHOWN.saturating_sub(errors);
    let shown = diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || warnings.next().is_some());
    let colour = wants_colour();
    let mut text: String =
        shown.take(MAX_SHOWN).map(|diagnostic| human::render(diagnostic, sources, colour) + "\n").collect();
    if diagnostics.len() > MAX_SHOWN {
        text += &format!("... and {} more; `npcc check --format json` lists them all\n", diagnostics.len() - MAX_SHOWN);
    }
    // The verdict stands whether or not anyone is still reading.
    let _ = io::stderr().write_all(text.as_bytes());
    verdict(diagnostics)
}

/// Shows a report, whose errors the caller has already acted on.
pub fn show_all(report: &Report) {
    let _ = show(&report.diagnostics, &report.sources);
}

/// One diagnostic as a person reads it, without colour.
pub fn plain(diagnostic: &Diagnostic, sources: &Sources) -> String {
    human::render(diagnostic, sources, false)
}

pub fn verdict(diagnostics: &[Diagnostic]) -> Outcome {
    if has_errors(diagnostics) { Err(Failure::Reported) } else { Ok(()) }
}

/// Tells a person something on stderr, if anyone is still reading.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

pub fn warn(message: impl std::fmt::Display) {
    say(format!("warning: {message}"));
}

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && !matches!(c, '\t' | '\n');
    if text.contains(is_command) { text.replace(is_command, "\u{fffd}").into() } else { text.into() }
}

fn wants_colour() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    io::stderr().is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// Prints one JSON document on stdout.
pub fn print_json(document: &impl Serialize) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, document).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// A diagnostic as `--format json` writes it.
#[derive(Serialize)]
pub struct Record<'a> {
    severity: &'static str,
    code: &'static str,
    message: String,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    npc_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> Place<'a> {
    fn new(span: &'a Span, sources: &Sources) -> Self {
        let (start, end) = (sources.position(span), sources.position_at(&span.file, span.end));
        Self { file: &span.file, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

pub fn records<'a>(diagnostics: &'a [Diagnostic], sources: &Sources) -> Vec<Record<'a>> {
    let record = |diagnostic: &'a Diagnostic| Record {
        severity: diagnostic.severity().name(),
        code: diagnostic.code.name(),
        message: diagnostic.sentence(),
        place: Place::new(&diagnostic.primary.span, sources),
        npc_type: diagnostic.npc_type.as_deref(),
        rule: diagnostic.rule.as_deref(),
        field: diagnostic.field.as_deref(),
        help: diagnostic.help.as_deref(),
        related: (diagnostic.related.iter())
            .map(|label| Related { message: &label.text, place: Place::new(&label.span, sources) })
            .collect(),
    };
    diagnostics.iter().map(record).collect()
}

/// Prints diagnostics on stdout as the commands that GitHub Actions turns into annotations.
pub fn print_annotations(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let mut out = io::BufWriter::new(io::stdout().lock());
    for diagnostic in diagnostics {
        let Place { file, line, column, end_line, end_column } = Place::new(&diagnostic.primary.span, sources);
        let file = data(&from_workspace(file)).replace(':', "%3A").replace(',', "%2C");
        // GitHub takes columns only for an annotation of one line.
        let extent = if line == end_line {
            format!("col={column},endColumn={end_column}")
        } else {
            format!("endLine={end_line}")
        };
        let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let (severity, code, message) =
            (diagnostic.severity().name(), diagnostic.code, data(&format!("{diagnostic}{help}")));
        writeln!(out, "::{severity} file={file},line={line},{extent},title=npcc {code}::{message}")?;
    }
    Ok(out.flush()?)
}

/// GitHub looks for a file from the root of its workspace, whatever folder the step ran in.
fn from_workspace(file: &str) -> Cow<'_, str> {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").and_then(|folder| fs::canonicalize(folder).ok());
    let Some((workspace, real)) = workspace.zip(fs::canonicalize(file).ok()) else { return file.into() };
    real.strip_prefix(workspace).unwrap_or(&real).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}
