//! The text of a scene, parsed but not yet understood.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{self, Code, Diagnostic, Sources};
use npcc_core::json::{self, Json, Reader};

use crate::error::{Error, Report, Result};
use crate::files;

pub struct SceneFile {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: Arc<str>,
    pub sources: Sources,
    pub json: Json,
}

impl SceneFile {
    pub fn open(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        if files::has_suffix(path, ".ts") || files::has_suffix(path, ".npc.json") {
            return Err(Error::Refused(format!(
                "{} is a behaviour, not a scene; a scene is a JSON file whose entities name it as their module",
                files::display_name(path)
            )));
        }
        Self::parse(path, text)
    }

    /// Takes `text` as the contents of a file at `path`, from which the paths in it are followed.
    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let name: Arc<str> = files::display_name(path).into();
        let parsed = json::parse(&name, &text);
        let sources = Sources::single(name.clone(), text);
        match parsed {
            Ok(json) => Ok(Self { path: path.to_owned(), name, sources, json }),
            Err(error) => Err(Error::Invalid(Report { diagnostics: vec![*error], sources })),
        }
    }

    pub fn text(&self) -> &str {
        self.sources.get(&self.name).unwrap_or_default()
    }

    /// The text of a part of it.
    pub fn written(&self, range: json::Range) -> &str {
        self.text().get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    pub fn reader(&self) -> Reader {
        Reader::new(self.name.clone())
    }

    /// Adds what a reader has found wrong with this file to a report, in source order.
    pub fn report(&self, reader: &mut Reader, mut report: Report) -> Report {
        diagnostic::sort(&mut reader.diagnostics);
        report.add(reader.diagnostics.drain(..), &self.sources);
        report
    }

    pub(crate) fn diagnostic(&self, code: Code, range: json::Range, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, range.in_file(self.name.clone()), message)
    }

    /// One mistake in this file, as an error.
    pub(crate) fn error(&self, mistake: Diagnostic) -> Error {
        Error::Invalid(Report { diagnostics: vec![mistake], sources: self.sources.clone() })
    }
}
