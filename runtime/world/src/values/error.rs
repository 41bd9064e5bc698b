//! What a call on the runtime can refuse. A refused call changes nothing.

use std::path::{Path, PathBuf};

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// IR is malformed or does not pass the checker.
    #[error("{0}")]
    Ir(String),
    /// The entity has been removed, or never was in this world.
    #[error("the entity has been removed, or is not of this world")]
    StaleEntity,
    /// A fact, prop, enum value, faction or handle that does not exist.
    #[error("{0}")]
    Unknown(String),
    /// A value or an entity of the wrong type.
    #[error("{0}")]
    WrongType(String),
    /// A number that is not finite or is out of range.
    #[error("{0}")]
    OutOfRange(String),
    /// Two types declare one shared fact, trait or message differently.
    #[error("{0}")]
    Conflict(String),
    /// A snapshot or checkpoint is damaged, or does not suit this world.
    #[error("{0}")]
    Snapshot(String),
    /// A level or an edit to it is not valid, or there is no level.
    #[error("{0}")]
    Level(String),
    /// A recording is damaged, could not be written, or is not being made.
    #[error("{0}")]
    Recording(String),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }

    /// An unknown name, with the names that would have done.
    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown(format!("unknown {what} {name} (declared: {})", listed(known)))
    }

    /// Likewise, for a name that is looked for in `owner`.
    pub(crate) fn lacking<'a>(owner: &str, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown(format!("{owner} has no {what} {name} (declared: {})", listed(known)))
    }
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

impl From<npcc_nav::LevelError> for Error {
    fn from(error: npcc_nav::LevelError) -> Self {
        Self::Level(error.to_string())
    }
}
