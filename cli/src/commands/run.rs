//! `npcc run`.

mod sample;
mod summary;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use npcc_runtime::Snapshot;
use npcc_scene::{MAX_WHOLE, Play, Playback, trace};

use super::options::{Engine, Format};
use super::subject::{Playing, Subject, refuse_flag};
use crate::exit::{Failure, Outcome};
use crate::files::{self, Staged};
use crate::report;
pub use sample::Sample;
use summary::Summary;

/// A run that is over sooner shows no progress bar.
const LONG_RUN: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// A scene, or a recording (.npcrec)
    scene: PathBuf,
    /// How many ticks to run, at 60 a second [default: the scene's "ticks", or 600; all of a recording]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_WHOLE as u64))]
    ticks: Option<u64>,
    /// Write the state after each tick as a line of JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only the ticks that are multiples of N
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    trace_every: u64,
    /// Write a replay as one web page that needs nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a snapshot after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start from a snapshot; ticks and the timeline go on from there
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Write a recording, as a game would
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording with the behaviours under PATH in place of their recorded namesakes; may be repeated
    #[arg(long, value_name = "PATH")]
    behaviors: Vec<PathBuf>,
    /// Show the time spent in each phase of the tick, by type
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    engine: Engine,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    args.refuse_conflicts()?;
    let (trace_path, traces_to_stdout) = (args.trace_file(), args.traces_to_stdout());
    let subject = Subject::open(&args.scene, &args.behaviors, &args.engine)?;
    let mut play = subject.start(&args.engine)?;
    let snapshot = match &mut play {
        Playing::Scene(playback) => args.restore.as_deref().map(|path| restore(playback, path)).transpose()?,
        Playing::Recording(_) => {
            refuse_flag(&args.scene, "--restore", args.restore.is_some())?;
            refuse_flag(&args.scene, "--record", args.record.is_some())?;
            None
        }
    };
    // Outputs are opened first and named last, so that a bad path wastes no run and a failed run leaves no file.
    let mut trace_file = trace_path.map(Staged::create).transpose()?;
    let mut save_file = args.save.as_deref().map(Staged::create).transpose()?;
    let mut html_file = args.html.as_deref().map(Staged::create).transpose()?;
    let mut stdout = traces_to_stdout.then(|| BufWriter::with_capacity(1 << 16, io::stdout().lock()));

    if let (Playing::Scene(playback), Some(path)) = (&mut play, &args.record) {
        playback.record_to_file(path).map_err(|error| Failure::Unable(error.to_string()))?;
    }
    let mut summary = Summary::new(play.view());
    let ticks = subject.length(args.ticks);
    let mut progress = Progress::new(ticks);
    play.set_profiling(args.profile);
    for _ in 0..ticks {
        play.prepare_tick()?;
        let tick = play.view().world.next_tick();
        summary.time(&mut *play)?;
        if tick % args.trace_every == 0 {
            if let (Some(file), Some(path)) = (&mut trace_file, trace_path) {
                trace::write_line(play.view(), file).map_err(|error| Failure::io("write", path, error))?;
            }
            stdout.as_mut().map(|out| trace::write_line(play.view(), out)).transpose()?;
        }
        progress.advance();
    }
    drop(progress);
    if let Playing::Scene(playback) = &mut play {
        playback.world.stop_recording().map_err(|error| Failure::Unable(error.to_string()))?;
    }
    stdout.map(|mut out| out.flush()).transpose()?;

    if let Some(file) = &mut save_file {
        file.fill(play.snapshot().as_bytes())?;
    }
    if let Some(file) = &mut html_file {
        let page = npcc_debugger::replay(&|| start_again(&subject, snapshot.as_ref()), ticks, summary.npc_ticks);
        file.fill(page?.as_bytes())?;
    }
    [trace_file, save_file, html_file].into_iter().flatten().try_for_each(Staged::commit)?;
    play.show_warnings();
    if args.format == Format::Json {
        return report::print_json(&summary.json(&play, args.profile));
    }
    let mut out: Box<dyn Write> = if traces_to_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    Ok(out.write_all(report::printable(&summary.text(&play, args.profile)).as_bytes())?)
}

impl Args {
    fn traces_to_stdout(&self) -> bool {
        self.trace.as_deref() == Some(Path::new("-"))
    }

    fn trace_file(&self) -> Option<&Path> {
        self.trace.as_deref().filter(|_| !self.traces_to_stdout())
    }

    fn refuse_conflicts(&self) -> Outcome {
        if self.traces_to_stdout() && self.format == Format::Json {
            return Err(Failure::Unable(
                "--trace - and --format json both need stdout; send the trace to a file".into(),
            ));
        }
        if self.html.is_some() && self.ticks == Some(0) {
            return Err(Failure::Unable("--html needs at least one tick to show".into()));
        }
        let (trace, html, record) = (self.trace_file(), self.html.as_deref(), self.record.as_deref());
        files::refuse_overwriting(&self.scene, &[trace, self.save.as_deref(), html, record])?;
        // Only --save may replace the snapshot that the run starts from.
        self.restore.iter().try_for_each(|snapshot| files::refuse_overwriting(snapshot, &[trace, html, record]))
    }
}

/// A second run like the first, for `--html` to sample.
fn start_again(subject: &Subject, from: Option<&Snapshot>) -> npcc_scene::Result<Box<dyn Play>> {
    Ok(match subject {
        Subject::Scene(scene) => {
            let mut playback = Playback::start(scene, 1)?;
            from.map(|snapshot| playback.restore(snapshot)).transpose().expect("the run restored this snapshot");
            Box::new(playback)
        }
        Subject::Recording(file, behaviors) => Box::new(file.play(behaviors.clone(), 1)?),
    })
}

fn restore(playback: &mut Playback, path: &Path) -> Outcome<Snapshot> {
    let refused = |error| Failure::Input(format!("cannot restore {}: {error}", path.display()));
    let snapshot = Snapshot::from_bytes(files::read_snapshot_bytes(path)?).map_err(refused)?;
    for loss in playback.restore(&snapshot).map_err(refused)?.losses {
        report::warn(format!("{}: {loss}", path.display()));
    }
    Ok(snapshot)
}

/// A bar on stderr, if that is a terminal, once a run has turned out to be long.
struct Progress {
    started: Instant,
    done: u64,
    ticks: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn new(ticks: u64) -> Self {
        Self { started: Instant::now(), done: 0, ticks, bar: None }
    }

    fn advance(&mut self) {
        self.done += 1;
        if let Some(bar) = &self.bar {
            bar.set_position(self.done);
        } else if self.started.elapsed() > LONG_RUN {
            let style = ProgressStyle::with_template("{bar:40} tick {human_pos} of {human_len}, {eta} left");
            let bar =
                ProgressBar::new(self.ticks).with_position(self.done).with_style(style.expect("the template is valid"));
            bar.reset_eta();
            self.bar = Some(bar);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
