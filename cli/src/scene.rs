//! Scenes: a level, a cast and a timeline, read from JSON and played on a world.

mod cast;
mod entities;
mod messages;
mod modules;
mod play;
mod scatter;
mod timeline;
pub mod trace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{self, Diagnostic, Sources};
use npcc_core::json::{self, Json, Reader};
use npcc_nav::Level;
use npcc_runtime::Backend;

pub use cast::Cast;
pub use modules::SceneType;
pub use play::{Play, Stage};
pub use timeline::Cue;

use crate::exit::{Failure, Outcome};
use crate::{files, level, report};
use entities::Spawn;
use modules::Modules;
use timeline::Declared;

const KEYS: [&str; 8] = ["seed", "ticks", "level", "types", "entities", "timeline", "expect", "$schema"];
const DEFAULT_TICKS: u64 = 600;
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

impl SceneFile {
    pub fn open(path: &Path) -> Outcome<Self> {
        if path.is_dir() {
            return Err(Failure::Unable(format!("{} is a folder; name a scene file in it", path.display())));
        }
        if files::has_suffix(path, ".ts") || files::has_suffix(path, ".npc.json") {
            return Err(Failure::Input(format!(
                "{} is a behaviour, not a scene; a scene is a JSON file whose entities name it as their module",
                path.display()
            )));
        }
        let (name, text): (Arc<str>, _) = (files::display_name(path).into(), files::read_text(path)?);
        let parsed = json::parse(&name, &text);
        let sources = Sources::single(name.clone(), text);
        match parsed {
            Ok(json) => Ok(Self { path: path.to_owned(), name, sources, json }),
            Err(error) => report::show(&[*error], &sources).and(Err(Failure::Reported)),
        }
    }

    /// Shows problems with this file in source order, and fails if any is an error.
    pub fn show(&self, mut diagnostics: Vec<Diagnostic>) -> Outcome {
        diagnostic::sort(&mut diagnostics);
        report::show(&diagnostics, &self.sources)
    }

    /// Shows an error that playing the scene ran into.
    pub fn fail(&self, error: Box<Diagnostic>) -> Failure {
        self.show(vec![*error]).err().unwrap_or(Failure::Reported)
    }
}

impl Scene {
    pub fn open(path: &Path, backend: Backend) -> Outcome<Arc<Self>> {
        Self::read(SceneFile::open(path)?, backend)
    }

    /// Reports all the mistakes of a scene together, after those of its behaviours.
    pub fn read(file: SceneFile, backend: Backend) -> Outcome<Arc<Self>> {
        let reader = &mut Reader::new(file.name.clone());
        let Some(root) = reader.object(&file.json, "", &KEYS) else {
            return file.show(std::mem::take(&mut reader.diagnostics)).and(Err(Failure::Reported));
        };
        let seed =
            reader.optional(&root, "seed", |reader, json, field| reader.whole(json, field, -MAX_WHOLE..=MAX_WHOLE));
        let ticks = reader.optional(&root, "ticks", tick);
        let modules = Modules::load(reader, &file, backend)
            .or_else(|failure| file.show(std::mem::take(&mut reader.diagnostics)).and(Err(failure)))?;
        let level = root.get("level").and_then(|json| level::read(reader, json, &file.path));

        let mut declared = Declared::of(&file.json, &modules);
        let listed = reader.optional(&root, "entities", Reader::array).unwrap_or_default().iter().enumerate();
        let entities: Vec<Spawn> = listed
            .filter_map(|(index, json)| Spawn::read(reader, json, &format!("entities[{index}]"), &modules, &declared))
            .collect();
        let timeline = timeline::read(reader, root.get("timeline"), &modules, &mut declared);
        file.show(std::mem::take(&mut reader.diagnostics))?;
        let seed = seed.unwrap_or(0) as u64;
        Ok(Arc::new(Self { file, seed, ticks, level, modules, entities, timeline, declared }))
    }

    pub fn length(&self) -> u64 {
        self.ticks.unwrap_or(DEFAULT_TICKS)
    }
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
