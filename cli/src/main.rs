//! The `npcc` command: everything that touches the disk, the terminal or the clock.

mod commands;
mod exit;
mod files;
mod graphs;
mod object;
mod project;
mod report;
mod scenes;
mod watch;

use std::process::ExitCode;

use clap::Parser;

/// Checks, builds, runs and debugs NPC behaviours written in TypeScript.
#[derive(Parser)]
#[command(name = "npcc", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::code(Cli::parse().command.run().inspect_err(exit::Failure::show))
}
