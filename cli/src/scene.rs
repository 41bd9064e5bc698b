//! Scenes: a level, a cast and a timeline, read from JSON and played on a world.

mod cast;
mod entities;
pub mod expect;
mod messages;
mod modules;
mod play;
mod scatter;
mod timeline;
pub mod trace;
pub mod why;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{self, Diagnostic, Sources};
use npcc_core::json::{self, Json, Reader};
use npcc_nav::Level;
use npcc_runtime::Backend;

pub use cast::Cast;
pub use modules::SceneType;
pub use play::{Play, Played, Stage};
pub use timeline::{Cue, Deed};

use crate::exit::{Failure, Outcome};
use crate::{files, level, report};
use entities::Spawn;
use modules::Modules;
use timeline::Declared;

const KEYS: [&str; 8] = ["seed", "ticks", "level", "types", "entities", "timeline", "expect", "$schema"];
const DEFAULT_TICKS: u64 = 600;
/// The most NPCs and players present at once. It is below a world's limit, so that a slip in a `count` is refused
/// and does not use up the memory.
const MAX_PRESENT: usize = 4_000_000;
/// After this many mistakes the rest of a list goes unread: a generated scene repeats the same few.
const MOST_MISTAKES: usize = 100;
/// Up to here JSON holds every whole number exactly.
pub const MAX_WHOLE: i64 = 1 << 53;

/// A scene that has been checked, with its behaviours compiled.
pub struct Scene {
    pub file: SceneFile,
    pub seed: u64,
    /// How long it runs unless told otherwise, if it says.
    pub ticks: Option<u64>,
    pub level: Option<Level>,
    pub modules: Modules,
    entities: Vec<Spawn>,
    /// In order of tick, and then as listed.
    pub timeline: Vec<Cue>,
    declared: Declared,
}

/// The text of a scene, parsed.
pub struct SceneFile {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: Arc<str>,
    pub sources: Sources,
    pub json: Json,
}

/// Where the problems met in loading go. It fails if any is an error, as [`report::show`] does.
pub type Show<'a> = &'a mut dyn FnMut(&[Diagnostic], &Sources) -> Outcome;

impl SceneFile {
    fn open(path: &Path, show: Show) -> Outcome<Self> {
        if path.is_dir() {
            return Err(Failure::Unable(format!("{} is a folder; name a scene file in it", path.display())));
        }
        let (name, text): (Arc<str>, _) = (files::display_name(path).into(), files::read_text(path)?);
        if files::has_suffix(path, ".ts") || files::has_suffix(path, ".npc.json") {
            return Err(Failure::Input(format!(
                "{name} is a behaviour, not a scene; a scene is a JSON file whose entities name it as their module"
            )));
        }
        let parsed = json::parse(&name, &text);
        let sources = Sources::single(name.clone(), text);
        match parsed {
            Ok(json) => Ok(Self { path: path.to_owned(), name, sources, json }),
            Err(error) => show(&[*error], &sources).and(Err(Failure::Reported)),
        }
    }

    pub fn text(&self) -> &str {
        self.sources.get(&self.name).unwrap_or_default()
    }

    /// The text of a part of it.
    pub fn written(&self, range: json::Range) -> &str {
        self.text().get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    /// Shows what a reader has found wrong with this file, in source order.
    pub fn flush(&self, reader: &mut Reader, show: Show) -> Outcome {
        diagnostic::sort(&mut reader.diagnostics);
        show(&std::mem::take(&mut reader.diagnostics), &self.sources)
    }

    /// Shows an error that playing the scene ran into.
    pub fn fail(&self, error: Diagnostic) -> Failure {
        report::show(&[error], &self.sources).err().unwrap_or(Failure::Reported)
    }
}

impl Scene {
    pub fn open(path: &Path, backend: Backend) -> Outcome<Arc<Self>> {
        Self::open_with(path, backend, &mut report::show)
    }

    /// Shows all the mistakes of a scene together, after those of its behaviours.
    pub fn open_with(path: &Path, backend: Backend, show: Show) -> Outcome<Arc<Self>> {
        Self::read(SceneFile::open(path, show)?, backend, show)
    }

    pub fn read(file: SceneFile, backend: Backend, show: Show) -> Outcome<Arc<Self>> {
        let reader = &mut Reader::new(file.name.clone());
        let Some(root) = reader.object(&file.json, "", &KEYS) else {
            return file.flush(reader, show).and(Err(Failure::Reported));
        };
        let seed =
            reader.optional(&root, "seed", |reader, json, field| reader.whole(json, field, -MAX_WHOLE..=MAX_WHOLE));
        let ticks = reader.optional(&root, "ticks", tick);
        let modules = Modules::load(reader, &file, backend, show);
        let modules = modules.or_else(|failure| file.flush(reader, show).and(Err(failure)))?;
        let level = root.get("level").and_then(|json| level::read(reader, json, &file.path));

        let mut declared = Declared::of(&file.json, &modules);
        let listed = reader.optional(&root, "entities", Reader::array).unwrap_or_default().iter().enumerate();
        let entities = read_each(reader, listed, |reader, (index, json)| {
            Spawn::read(reader, json, &format!("entities[{index}]"), &modules, &declared)
        });
        let timeline = timeline::read(reader, root.get("timeline"), &modules, &mut declared);
        file.flush(reader, show)?;
        let seed = seed.unwrap_or(0) as u64;
        Ok(Arc::new(Self { file, seed, ticks, level, modules, entities, timeline, declared }))
    }

    pub fn length(&self) -> u64 {
        self.ticks.unwrap_or(DEFAULT_TICKS)
    }

    /// The timeline's entries for some ticks.
    pub fn cues(&self, ticks: std::ops::Range<u64>) -> &[Cue] {
        let first_from = |tick| self.timeline.partition_point(|cue| cue.tick < tick);
        &self.timeline[first_from(ticks.start)..first_from(ticks.end)]
    }

    /// Reads one more entry for the timeline. The error is what is wrong with it, in words.
    pub fn read_cue(&self, text: &str) -> Result<Cue, String> {
        let json = json::parse("", text).map_err(|error| error.sentence())?;
        let mut reader = Reader::new("");
        let cue = Cue::read(&mut reader, &json, "", &self.modules, &self.declared);
        let mistakes: Vec<String> = reader.diagnostics.iter().map(Diagnostic::sentence).collect();
        cue.filter(|_| mistakes.is_empty()).ok_or_else(|| mistakes.join("; "))
    }

    /// The mesh or map that its level is built from, as written.
    pub fn level_file(&self) -> Option<&str> {
        self.file.json.get("level")?.get("file")?.as_str()
    }

    /// Whether its level stands on flat ground at a height of 0.
    pub fn has_flat_ground(&self) -> bool {
        let ground = self.file.json.get("level").and_then(|level| level.get("ground")?.as_bool());
        ground.unwrap_or(!self.level_file().is_some_and(|file| files::has_suffix(file.as_ref(), ".obj")))
    }
}

/// The items that could be read, up to [`MOST_MISTAKES`].
fn read_each<Item, Read>(
    reader: &mut Reader,
    items: impl IntoIterator<Item = Item>,
    mut read: impl FnMut(&mut Reader, Item) -> Option<Read>,
) -> Vec<Read> {
    let enough = reader.diagnostics.len() + MOST_MISTAKES;
    let items = items.into_iter().map_while(|item| (reader.diagnostics.len() < enough).then(|| read(reader, item)));
    items.flatten().collect()
}

/// Reads a tick's number, or a count of ticks.
pub fn tick(reader: &mut Reader, json: &Json, field: &str) -> Option<u64> {
    reader.whole(json, field, 0..=MAX_WHOLE).map(|tick| tick as u64)
}

/// Reads a position that a world accepts.
pub fn position(reader: &mut Reader, json: &Json, field: &str) -> Option<[f32; 3]> {
    coordinates(reader, json, field)
}

fn coordinates<const N: usize>(reader: &mut Reader, json: &Json, field: &str) -> Option<[f32; N]> {
    let numbers = reader.numbers(json, field)?;
    if numbers.iter().any(|number| number.abs() > npcc_runtime::MAX_COORDINATE) {
        let message = format!("coordinates must be within {:e} of 0", npcc_runtime::MAX_COORDINATE);
        reader.error(diagnostic::Code::OutOfRange, json, field, message);
        return None;
    }
    Some(numbers)
}

pub fn at_least_zero(reader: &mut Reader, json: &Json, field: &str) -> Option<f32> {
    reader.number_where(json, field, ">= 0", |number| number >= 0.0)
}

/// Reports that `name` is none of `known`, with the nearest of them.
pub fn unknown_name<'a, T>(
    reader: &mut Reader,
    span: diagnostic::Span,
    field: &str,
    (what, name): (&str, &str),
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<T> {
    let message = format!("unknown {what} {name} (declared: {})", diagnostic::list(known.clone()));
    let error = Diagnostic::new(diagnostic::Code::UnknownName, span, message).field(field);
    reader.report(error.maybe_help(diagnostic::did_you_mean(name, known)));
    None
}

/// Every entity that a scene's JSON declares, well formed or not: those it starts with, then those it spawns.
fn entity_trees(root: &Json) -> impl Iterator<Item = &Json> {
    let items = |key| root.get(key).and_then(Json::as_array).unwrap_or_default().iter();
    items("entities").chain(items("timeline").filter_map(|cue| cue.get("spawn")))
}
