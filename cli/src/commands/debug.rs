//! `npcc debug`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::options::Engine;
use crate::debugger::{Server, Session};
use crate::exit::Outcome;
use crate::report;
use crate::scene::Scene;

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
    let scene = Scene::open(&args.scene, args.engine.backend())?;
    let play = args.engine.start(&scene).map_err(|error| scene.file.fail(*error))?;
    let session = Session::new(play, args.engine.backend(), args.engine.threads());
    let server = Server::bind(args.port)?;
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
