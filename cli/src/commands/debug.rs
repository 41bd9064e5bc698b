//! `npcc debug`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use npcc_debugger::{RecordingSession, SceneSession, Server, Session};
use npcc_runtime::Loader;
use npcc_scene::RecordingFile;

use super::options::Engine;
use super::subject::refuse_flag;
use crate::exit::{Failure, Outcome};
use crate::scenes::Project;
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// A scene, or a recording (.npcrec)
    scene: PathBuf,
    /// Keep up with a recording that a game is still writing
    #[arg(long)]
    follow: bool,
    /// Offer to rerun a recording with the behaviours under PATH; may be repeated
    #[arg(long, value_name = "PATH")]
    behaviors: Vec<PathBuf>,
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
    let session = if args.follow || RecordingFile::is_at(&args.scene) {
        recording_session(&args)?
    } else {
        scene_session(&args)?
    };
    let server = Server::bind(args.port)
        .map_err(|error| Failure::Unable(format!("cannot listen on 127.0.0.1:{}: {error}", args.port)))?;
    writeln!(io::stdout(), "{}", server.address())?;
    report::say(format!("Debugging {} at that address. Ctrl-C stops.", files::display_name(&args.scene)));
    if !args.no_open && io::stdout().is_terminal() {
        open_browser(&server.address());
    }
    server.serve(session);
    Ok(())
}

fn scene_session(args: &Args) -> Outcome<Box<dyn Session>> {
    refuse_flag(&args.scene, "--behaviors", !args.behaviors.is_empty())?;
    let project = Project(args.engine.backend());
    let playback = args.engine.start(&project.open_scene(&args.scene)?)?;
    Ok(Box::new(SceneSession::new(playback, Arc::new(project), args.engine.threads())))
}

fn recording_session(args: &Args) -> Outcome<Box<dyn Session>> {
    refuse_flag(&args.scene, "--follow", !RecordingFile::is_at(&args.scene))?;
    crate::project::find(&args.behaviors, None)?;
    let open = || RecordingFile::open(&args.scene, &Loader::default().backend(args.engine.backend()));
    let has_begun = || args.scene.exists() && open().map_or(true, |file| !file.recording.ticks().is_empty());
    if args.follow && !has_begun() {
        report::say(format!("Waiting for a game to record its first tick in {}...", files::display_name(&args.scene)));
        while !has_begun() {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
    let (threads, project) = (args.engine.threads(), Arc::new(Project(args.engine.backend())));
    let play = open()?.play(None, threads)?;
    Ok(Box::new(RecordingSession::new(play, project, args.behaviors.clone(), args.follow, threads)))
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
