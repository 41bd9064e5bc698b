//! One module per subcommand, each with its arguments and its `run`.

mod build;
mod bundle;
mod check;
mod completions;
mod debug;
mod diff;
mod explain;
mod init;
mod inspect;
mod lsp;
mod mcp;
mod new;
mod options;
mod path;
mod run;
mod subject;
mod test;
mod why;
mod worker;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a project that checks, runs and has editor types at once
    Init(init::Args),
    /// Copy a starter pack into behaviors/
    New(new::Args),
    /// Find the mistakes in behaviours
    Check(check::Args),
    /// Write the IR and native code that a game loads
    Build(build::Args),
    /// Run a scene, or replay a recording
    Run(run::Args),
    /// Run every scene that has expectations
    Test(test::Args),
    /// Explain one NPC's decision on one tick
    Why(why::Args),
    /// Open a scene or a recording in the debugger
    Debug(debug::Args),
    /// Find a route through a level
    Path(path::Args),
    /// Name the first difference between two snapshots or traces
    Diff(diff::Args),
    /// Show a type's columns, lane code and machine code
    Inspect(inspect::Args),
    /// Explain an error or warning code
    Explain(explain::Args),
    /// Serve diagnostics to an editor, by the Language Server Protocol
    Lsp(lsp::Args),
    /// Serve tools and the manual to an assistant, by the Model Context Protocol
    Mcp(mcp::Args),
    /// Print a shell completion script
    Completions(completions::Args),
    #[command(hide = true)]
    Bundle(bundle::Args),
    #[command(hide = true)]
    Worker,
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Init(args) => init::run(args),
            Self::New(args) => new::run(args),
            Self::Check(args) => check::run(args),
            Self::Build(args) => build::run(args),
            Self::Run(args) => run::run(args),
            Self::Test(args) => test::run(args),
            Self::Why(args) => why::run(args),
            Self::Debug(args) => debug::run(args),
            Self::Path(args) => path::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Lsp(args) => lsp::run(args),
            Self::Mcp(args) => mcp::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Bundle(args) => bundle::run(args),
            Self::Worker => worker::run(),
        }
    }
}
