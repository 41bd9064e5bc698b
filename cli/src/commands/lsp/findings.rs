//! The worker's side of a check: compiles files, and puts what it finds in the protocol's terms.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ls_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range, TextEdit, Uri,
};
use npcc_core::diagnostic::{Diagnostic, Sources, Span};
use npcc_typescript::{Unsaved, names_sdk};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fixes;
use super::workspace::real;
use crate::exit::Outcome;
use crate::project::{self, Compiled};
use crate::{files, report};

/// An editor slows down under more than this, and they are mostly the same few mistakes.
const MAX_DIAGNOSTICS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Round {
    /// The most urgent come first.
    pub paths: Vec<PathBuf>,
    pub unsaved: BTreeMap<PathBuf, String>,
}

/// What came of checking one file that may be a behaviour.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub path: PathBuf,
    /// It or one of its imports names the SDK. Other TypeScript in the workspace is none of npcc's business.
    pub uses_sdk: bool,
    pub imports: BTreeSet<PathBuf>,
    pub consulted: BTreeSet<PathBuf>,
    pub found: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub file: PathBuf,
    pub diagnostic: ls_types::Diagnostic,
    pub fix: Option<TextEdit>,
}

impl Round {
    /// Prints a line for each file as soon as it is done, so that one that never ends holds up no other.
    pub fn run(self) -> Outcome {
        let unsaved: Unsaved = self.unsaved.into_iter().map(|(path, text)| (path, text.into())).collect();
        // A module that never ends takes a thread, even on a machine with one core.
        let threads = std::thread::available_parallelism().map_or(1, usize::from) + 1;
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        self.paths.into_iter().par_bridge().try_for_each(|path| report::print_json(&Findings::of(path, &unsaved)))
    }
}

impl Findings {
    fn of(path: PathBuf, unsaved: &Unsaved) -> Self {
        let is_json = files::has_suffix(&path, ".json");
        let Compiled { diagnostics, sources, consulted, .. } = match is_json {
            true => compile_if_ir(&path, unsaved).unwrap_or_default(),
            false => project::compile_unsaved(&path, unsaved),
        };
        let read = sources.iter().map(|(name, _)| real(Path::new(name)));
        Self {
            uses_sdk: is_json || sources.iter().any(|(_, text)| names_sdk(text)),
            imports: read.filter(|import| *import != path).collect(),
            consulted: consulted.into_iter().filter(|path| path.to_str().is_some()).collect(),
            found: diagnostics.iter().take(MAX_DIAGNOSTICS).map(|found| Finding::of(found, &sources)).collect(),
            path,
        }
    }
}

fn compile_if_ir(path: &Path, unsaved: &Unsaved) -> Option<Compiled> {
    let read = || unsaved.get(path).map(|text| text.as_bytes().to_vec()).or_else(|| files::read_text_bytes(path).ok());
    project::is_ir(path).then(read)?.map(|bytes| project::compile_ir(&path.to_string_lossy(), &bytes))
}

impl Finding {
    fn of(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let related = diagnostic.related.iter().filter_map(|label| {
            let uri = Uri::from_file_path(real(Path::new(&*label.span.file)))?;
            let location = Location { uri, range: range_of(&label.span, sources) };
            Some(DiagnosticRelatedInformation { location, message: label.text.clone() })
        });
        let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let fix = fixes::fix(diagnostic, sources);
        Self {
            file: real(Path::new(&*diagnostic.primary.span.file)),
            diagnostic: ls_types::Diagnostic {
                range: range_of(&diagnostic.primary.span, sources),
                severity: Some(if diagnostic.is_error() {
                    DiagnosticSeverity::ERROR
                } else {
                    DiagnosticSeverity::WARNING
                }),
                code: Some(NumberOrString::String(diagnostic.code.name().into())),
                source: Some("npcc".into()),
                message: format!("{diagnostic}{help}"),
                related_information: Some(related.collect()),
                ..Default::default()
            },
            fix: fix.map(|(span, new_text)| TextEdit { range: range_of(&span, sources), new_text }),
        }
    }
}

/// The protocol counts lines from 0, and columns in UTF-16 units.
fn range_of(span: &Span, sources: &Sources) -> Range {
    let position = |offset| {
        let at = sources.position_at(&span.file, offset);
        let line = sources.get(&span.file).zip(sources.line_range(&span.file, at.line)).map(|(text, line)| &text[line]);
        let units: usize = line.unwrap_or_default().chars().take(at.column - 1).map(char::len_utf16).sum();
        Position::new(at.line as u32 - 1, units as u32)
    };
    Range::new(position(span.start), position(span.end))
}
