//! Why a level could not be read, built or changed.

use std::fmt;
use std::path::PathBuf;

/// A fault in a level, with its place where that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelError {
    pub message: String,
    pub file: Option<PathBuf>,
    /// The line and column in `file`, from 1.
    pub place: Option<(u32, u32)>,
    /// The setting at fault, as a scene spells it: `cellSize`, `boxes[3]`.
    pub setting: Option<String>,
}

impl LevelError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, place: None, setting: None }
    }

    pub(crate) fn of(mut self, setting: impl Into<String>) -> Self {
        self.setting = Some(setting.into());
        self
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.place) {
            (Some(file), Some((line, column))) => write!(f, "{}:{line}:{column}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        if let Some(setting) = &self.setting {
            write!(f, "{setting}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for LevelError {}
