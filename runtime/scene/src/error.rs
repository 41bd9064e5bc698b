//! Why a scene or a level could not be read or played.

use std::fmt;
use std::path::PathBuf;

use npcc_core::diagnostic::{Diagnostic, Sources};

/// The result of reading or playing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scene or a level could not be read or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file is too large, is not text, or is of the wrong kind.
    #[error("{0}")]
    Refused(String),
    /// There are mistakes in what a file says.
    #[error("{0}")]
    Invalid(Report),
}

/// Errors and warnings. It displays as a line for each, with its file, line and column.
#[derive(Clone, Debug, Default)]
pub struct Report {
    #[doc(hidden)]
    pub diagnostics: Vec<Diagnostic>,
    /// The files that they are about.
    #[doc(hidden)]
    pub sources: Sources,
}

impl Report {
    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    #[doc(hidden)]
    pub fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>, sources: &Sources) {
        self.diagnostics.extend(diagnostics);
        self.sources.extend(sources);
    }

    /// `value` with these warnings, unless there are errors among them or the value is missing.
    #[doc(hidden)]
    pub fn conclude<T>(self, value: Option<T>) -> Result<(T, Self)> {
        match value.filter(|_| !self.diagnostics.iter().any(Diagnostic::is_error)) {
            Some(value) => Ok((value, self)),
            None => Err(Error::Invalid(self)),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.diagnostics.iter().map(|diagnostic| {
            let (span, severity) = (&diagnostic.primary.span, if diagnostic.is_error() { "error" } else { "warning" });
            let at = self.sources.position(span);
            format!("{}:{}:{}: {severity}: {}", span.file, at.line, at.column, diagnostic.sentence())
        });
        out.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
