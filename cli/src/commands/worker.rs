//! `npcc worker`: one job for the language server or the MCP server, in a process of its own.
//!
//! Nothing can stop a module that is stuck inside a built-in call, so a server that ran modules itself would lose a
//! thread to each. A process can be killed.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::lsp::Round;
use super::mcp::{EditGraph, ReadGraph, diagnose};
use super::run::Sample;
use crate::exit::{Failure, Outcome};
use crate::report;

#[derive(Serialize, Deserialize)]
pub enum Job {
    Check(Round),
    Diagnose(PathBuf),
    Run(Sample),
    ReadGraph(ReadGraph),
    EditGraph(EditGraph),
}

/// This program with all its streams piped. A worker takes a [`Job`] as JSON on its standard input.
pub fn npcc(subcommand: &str) -> Command {
    // Found once, since on Linux it can no longer be found after an upgrade has replaced the file.
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_exe().unwrap_or_else(|_| "npcc".into()));
    let mut command = Command::new(&*PROGRAM);
    command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run() -> Outcome {
    match serde_json::from_reader(io::stdin().lock()).map_err(|error| Failure::Unable(error.to_string()))? {
        Job::Check(round) => round.run(),
        Job::Diagnose(path) => report::print_json(&diagnose(path)?),
        Job::Run(sample) => report::print_json(&sample.take()?),
        Job::ReadGraph(request) => report::print_json(&request.answer()?),
        Job::EditGraph(request) => request.apply(),
    }
}
