//! A game's recording being played, with names for its entities and the sources of its types.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_runtime::recording::{Mark, Recording, Replay};
use npcc_runtime::{Behavior, Entity, Loader, Snapshot};

use crate::error::{Error, Result};
use crate::files;
use crate::modules::SceneType;
use crate::names::EntityNames;
use crate::play::Play;
use crate::view::WorldView;

/// A recording that has been opened, from which any number of plays can start.
#[derive(Clone)]
pub struct RecordingFile {
    pub path: PathBuf,
    pub loader: Loader,
    pub recording: Arc<Recording>,
}

pub struct RecordedPlay {
    pub file: RecordingFile,
    name: String,
    replay: Replay,
    names: EntityNames,
    types: Vec<SceneType>,
}

impl RecordingFile {
    /// Whether a file is meant as a recording, by its name or its first bytes.
    pub fn is_at(path: &Path) -> bool {
        let start = || {
            let mut start = [0; 8];
            std::io::Read::read_exact(&mut std::fs::File::open(path).ok()?, &mut start).ok().map(|()| start)
        };
        files::has_suffix(path, ".npcrec")
            || path.is_file() && start().is_some_and(|start| Recording::is_recording(&start))
    }

    pub fn open(path: &Path, loader: &Loader) -> Result<Self> {
        let recording = Recording::open(path, loader).map_err(|error| refusal(path, error))?;
        Ok(Self { path: path.into(), loader: loader.clone(), recording: Arc::new(recording) })
    }

    /// A play before its first tick. Given `behaviors`, it is a rerun with those in place of their recorded namesakes.
    pub fn play(&self, behaviors: Option<Vec<Behavior>>, threads: usize) -> Result<RecordedPlay> {
        let name = files::display_name(&self.path);
        if self.recording.ticks().is_empty() {
            return Err(Error::Refused(format!("{name}: the recording ends before its first tick")));
        }
        let replay = match behaviors {
            Some(behaviors) => Replay::rerun(&self.recording, behaviors),
            None => Replay::new(&self.recording),
        };
        let mut replay = replay.map_err(|error| refusal(&self.path, error))?;
        replay.set_threads(threads);
        let mut play =
            RecordedPlay { file: self.clone(), name, replay, names: EntityNames::default(), types: Vec::new() };
        play.advance(|_| Ok(())).map(|()| play)
    }
}

impl RecordedPlay {
    /// Makes `tick` the next to run, unless `may_go_on` stops it on the way.
    pub fn seek(&mut self, tick: u64, may_go_on: impl FnMut() -> bool) -> Result<()> {
        self.advance(|replay| replay.seek(tick, may_go_on))
    }

    /// The ticks among which the play first differed from the game, and a sentence about it.
    pub fn divergence(&self) -> Option<([u64; 2], String)> {
        let divergence = self.replay.divergence()?;
        let (from, to) = divergence.ticks.clone().into_inner();
        let when = if from == to { format!("on tick {from}") } else { format!("between ticks {from} and {to}") };
        let cause = divergence.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
        let then = match divergence.resumed {
            Some(tick) => format!("and goes on from the keyframe at tick {tick}"),
            None => "and may be wrong from there to the next keyframe".into(),
        };
        let (theirs, ours) = (self.file.recording.release(), env!("CARGO_PKG_VERSION"));
        let releases =
            if theirs == ours { String::new() } else { format!("; npcc {theirs} recorded it, and this is {ours}") };
        Some(([from, to], format!("the replay first differs from the game {when}{cause}, {then}{releases}")))
    }

    /// Moves the replay, and brings the names and types up to date with it.
    fn advance(&mut self, act: impl FnOnce(&mut Replay) -> npcc_runtime::Result<()>) -> Result<()> {
        let acted = act(&mut self.replay);
        if self.replay.has_new_names() {
            self.names = EntityNames::given_by_host(self.replay.world());
        }
        let world = self.replay.world();
        self.names.note_doors(world);
        let behaviors = || world.types().filter_map(|ty| world.behavior(ty).ok());
        let model = |behavior: &Behavior| std::ptr::from_ref(behavior.model());
        if !behaviors().map(model).eq(self.types.iter().map(|known| model(&known.behavior))) {
            self.types = behaviors().map(SceneType::recorded).collect();
        }
        acted.map_err(|error| refusal(&self.file.path, error))
    }
}

impl Play for RecordedPlay {
    fn name(&self) -> &str {
        &self.name
    }

    fn view(&self) -> WorldView<'_> {
        WorldView {
            world: self.replay.world(),
            names: &self.names,
            types: &self.types,
            next_tick: self.replay.next_tick(),
        }
    }

    fn roll_call(&mut self) -> &EntityNames {
        self.names.attach(self.replay.world());
        &self.names
    }

    fn prepare_tick(&mut self) -> Result<()> {
        self.advance(Replay::prepare)
    }

    fn run_tick(&mut self, watched: Option<Entity>) -> Result<()> {
        self.advance(|replay| replay.tick(watched))
    }

    fn skip_to(&mut self, tick: u64) -> Result<()> {
        self.seek(tick, || true)
    }

    fn marks(&self, ticks: Range<u64>, most: usize) -> Vec<(u64, &'static str, &str)> {
        let marks = self.file.recording.marks(most).into_iter().filter(|(tick, _)| ticks.contains(tick));
        let described = marks.map(|(tick, mark)| match mark {
            Mark::Reload => (tick, "reload", "the game reloaded a behaviour"),
            Mark::Restore => (tick, "edit", "the game restored a snapshot"),
            Mark::RollBack => (tick, "edit", "the game rolled back"),
        });
        described.collect()
    }

    fn ignored(&self) -> u64 {
        self.replay.world().ignored_total()
    }

    fn snapshot(&self) -> Snapshot {
        self.replay.world().snapshot()
    }

    fn set_profiling(&mut self, on: bool) {
        self.replay.set_profiling(on);
    }
}

fn refusal(path: &Path, error: npcc_runtime::Error) -> Error {
    match error {
        npcc_runtime::Error::Io { path, source } => Error::Io { path, source },
        _ => Error::Refused(format!("{}: {error}", files::display_name(path))),
    }
}
