//! `npcc completions`.

use std::io::{self, Write};

use clap::CommandFactory;

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Outcome {
    // The generator panics if it cannot write, so it is given memory rather than a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "npcc", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
