//! How a command ends, and the exit code for each ending.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use npcc_scene::Report;

use crate::report;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The input has errors or a test failed, and the user has been shown them.
    Reported,
    /// The input has these errors, which have yet to be shown.
    Invalid(Report),
    /// The input has this error.
    Input(String),
    /// The command could not do its job: a missing path, an unwritable output.
    Unable(String),
    /// Whoever was reading the output has gone, which is no fault.
    ClosedPipe,
}

impl Failure {
    /// A failed file operation, as in `Failure::io("read", path, error)`.
    pub fn io(verb: &str, path: &Path, error: impl Display) -> Self {
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Self::Unable(format!("cannot {verb} {path}: {error}"))
    }

    /// Tells a person whatever they have not been told yet.
    pub fn show(&self) {
        match self {
            Self::Invalid(mistakes) => report::show_all(mistakes),
            Self::Input(message) | Self::Unable(message) => report::say(format!("error: {message}")),
            Self::Reported | Self::ClosedPipe => {}
        }
    }

    /// What went wrong. It is empty if that is for diagnostics to say.
    pub fn message(self) -> String {
        match self {
            Self::Input(message) | Self::Unable(message) => message,
            _ => String::new(),
        }
    }
}

impl From<npcc_scene::Error> for Failure {
    fn from(error: npcc_scene::Error) -> Self {
        match error {
            npcc_scene::Error::Invalid(report) => Self::Invalid(report),
            npcc_scene::Error::Io { .. } => Self::Unable(error.to_string()),
            _ => Self::Input(error.to_string()),
        }
    }
}

/// For writes to the standard streams; errors on files name them through [`Failure::io`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Unable(format!("cannot write the output: {error}")),
        }
    }
}

pub fn code(outcome: Outcome) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => 0,
        Err(Failure::Reported | Failure::Invalid(_) | Failure::Input(_)) => 1,
        Err(Failure::Unable(_)) => 2,
    })
}
