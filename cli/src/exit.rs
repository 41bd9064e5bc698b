//! How a command ends, and the exit code for each ending.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The input has errors or a test failed, and the user has been shown them.
    Reported,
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
        Self::Unable(format!("cannot {verb} {}: {error}", path.display()))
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
    let (code, message) = match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => (0, None),
        Err(Failure::Reported) => (1, None),
        Err(Failure::Input(message)) => (1, Some(message)),
        Err(Failure::Unable(message)) => (2, Some(message)),
    };
    if let Some(message) = message {
        // With stderr gone too, the exit code is all that is left to say it with.
        let _ = writeln!(io::stderr(), "error: {message}");
    }
    ExitCode::from(code)
}
