//! What `run`, `why` and `debug` play: a scene, or a game's recording.

use std::ops::{Deref, DerefMut, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_debugger::Project as _;
use npcc_runtime::{Behavior, Loader};
use npcc_scene::{Play, Playback, RecordedPlay, RecordingFile, Scene};

use super::options::Engine;
use crate::exit::{Failure, Outcome};
use crate::scenes::{self, Project};
use crate::{files, report};

pub enum Subject {
    Scene(Arc<Scene>),
    /// With the behaviours to rerun it with, if any.
    Recording(RecordingFile, Option<Vec<Behavior>>),
}

pub enum Playing {
    Scene(Box<Playback>),
    Recording(Box<RecordedPlay>),
}

impl Subject {
    /// `behaviors` are the paths of `--behaviors`.
    pub fn open(path: &Path, behaviors: &[PathBuf], engine: &Engine) -> Outcome<Self> {
        let project = Project(engine.backend());
        if !RecordingFile::is_at(path) {
            refuse_flag(path, "--behaviors", !behaviors.is_empty())?;
            return project.open_scene(path).map(Self::Scene);
        }
        let file = RecordingFile::open(path, &Loader::default().backend(engine.backend()))?;
        let ticks = file.recording.ticks();
        if !file.recording.is_finished() && !ticks.is_empty() {
            let (name, last) = (files::display_name(path), ticks.end - 1);
            report::warn(format!("{name} is cut short after tick {last}: its game crashed, or is still running"));
        }
        let compiled = (!behaviors.is_empty()).then(|| project.compile_folders(behaviors)).transpose()?;
        Ok(Self::Recording(file, compiled.map(|all| all.into_iter().map(|(_, behavior)| behavior).collect())))
    }

    pub fn start(&self, engine: &Engine) -> Outcome<Playing> {
        Ok(match self {
            Self::Scene(scene) => Playing::Scene(Box::new(engine.start(scene)?)),
            Self::Recording(file, behaviors) => {
                Playing::Recording(Box::new(file.play(behaviors.clone(), engine.threads())?))
            }
        })
    }

    /// How many ticks to run, if `asked` for so many. A recording has no more than it has.
    pub fn length(&self, asked: Option<u64>) -> u64 {
        match self {
            Self::Scene(scene) => asked.unwrap_or(scene.length()),
            Self::Recording(file, _) => {
                let Range { start, end } = file.recording.ticks();
                asked.unwrap_or(u64::MAX).min(end - start)
            }
        }
    }

    /// Refuses a tick that a recording does not have.
    pub fn require_tick(&self, tick: u64) -> Outcome {
        let Self::Recording(file, _) = self else { return Ok(()) };
        let (ticks, name) = (file.recording.ticks(), files::display_name(&file.path));
        if ticks.contains(&tick) || ticks.is_empty() {
            return Ok(());
        }
        Err(Failure::Input(format!("{name} has no tick {tick}; it runs from {} to {}", ticks.start, ticks.end - 1)))
    }
}

/// Refuses a flag that is for the other kind of subject.
pub fn refuse_flag(path: &Path, flag: &str, is_given: bool) -> Outcome {
    if !is_given {
        return Ok(());
    }
    let (wanted, given) =
        if RecordingFile::is_at(path) { ("scene", "is a recording") } else { ("recording", "is not one") };
    Err(Failure::Unable(format!("{flag} is for a {wanted}, and {} {given}", path.display())))
}

impl Playing {
    /// Warns of inputs that had no effect, or of a replay that has left its game.
    pub fn show_warnings(&self) {
        match self {
            Self::Scene(playback) => scenes::show_ignored(playback),
            Self::Recording(play) => play.divergence().into_iter().for_each(|(_, sentence)| report::warn(sentence)),
        }
    }
}

impl Deref for Playing {
    type Target = dyn Play;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Scene(playback) => &**playback,
            Self::Recording(play) => &**play,
        }
    }
}

impl DerefMut for Playing {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Scene(playback) => &mut **playback,
            Self::Recording(play) => &mut **play,
        }
    }
}
