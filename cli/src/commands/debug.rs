//! `npcc debug`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use npcc_debugger::{Server, Session};

use super::options::Engine;
use crate::exit::{Failure, Outcome};
use crate::report;
use crate::scenes::Project;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// The port to listen on, at 127.0.0.1; 0 is any free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Only print the address, without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(args: Args) -> Outcome {
    let scene = Project(args.engine.backend()).open_scene(&args.scene)?;
    let playback = args.engine.start(&scene)?;
    let session = Session::new(playback, Arc::new(Project(args.engine.backend())), args.engine.threads());
    let server = Server::bind(args.port)
        .map_err(|error| Failure::Unable(format!("cannot listen on 127.0.0.1:{}: {error}", args.port)))?;
    writeln!(io::stdout(), "{}", server.address())?;
    report::say(format!("Debugging {} at that address. Ctrl-C stops.", scene.file.name));
    if !args.no_open && io::stdout().is_terminal() {
        open_browser(&server.address());
    }
    server.serve(session);
    Ok(())
}

/// The address has been printed, so a machine with no browser loses nothing.
fn open_browser(address: &str) {
    let opener = if cfg!(windows) {
        "explorer"
    } else if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    let mut command = Command::new(opener);
    command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || command.status());
}
