//! A scene that has been read and checked.

use std::path::Path;
use std::sync::Arc;

use npcc_core::diagnostic::Diagnostic;
use npcc_core::json::{self, Reader};
use npcc_nav::{Level, Terrain};
use npcc_runtime::Loader;

use crate::declared::Declared;
use crate::entities::Spawn;
use crate::error::{Error, Report, Result};
use crate::modules::{self, Compiler, Modules};
use crate::reading::{MAX_WHOLE, read_each, tick};
use crate::scene_file::SceneFile;
use crate::timeline::{self, Command, Entry};
use crate::{kinds, level, precision};

const KEYS: [&str; 8] = ["seed", "ticks", "level", "types", "entities", "timeline", "expect", "$schema"];
const DEFAULT_TICKS: u64 = 600;

/// A level, entities and a timeline, with the behaviours that they name compiled.
pub struct Scene {
    #[doc(hidden)]
    pub file: SceneFile,
    #[doc(hidden)]
    pub modules: Modules,
    pub(crate) seed: u64,
    ticks: Option<u64>,
    level: Option<Level>,
    pub(crate) entities: Vec<Spawn>,
    /// In order of tick, and then as listed.
    timeline: Vec<Entry>,
    pub(crate) declared: Declared,
    warnings: Report,
}

impl Scene {
    /// Reads a scene whose modules are `.npc.json` files, as `npcc build` writes them.
    ///
    /// # Errors
    /// With all the mistakes of the scene, after those of its behaviours.
    pub fn open(path: impl AsRef<Path>, loader: &Loader) -> Result<Arc<Self>> {
        Self::read(SceneFile::open(path.as_ref())?, loader, &modules::IrOnly)
    }

    #[doc(hidden)]
    pub fn read(file: SceneFile, loader: &Loader, compiler: &dyn Compiler) -> Result<Arc<Self>> {
        let reader = &mut file.reader();
        let Some(root) = reader.object(&file.json, "", &KEYS) else {
            return Err(Error::Invalid(file.report(reader, Report::default())));
        };
        let seed =
            reader.optional(&root, "seed", |reader, json, field| reader.whole(json, field, -MAX_WHOLE..=MAX_WHOLE));
        let ticks = reader.optional(&root, "ticks", tick);
        let (modules, report) = match Modules::load(reader, &file, loader, compiler) {
            Err(Error::Invalid(report)) => return Err(Error::Invalid(file.report(reader, report))),
            loaded => loaded?,
        };
        let level = root.get("level").and_then(|json| level::read(reader, json, &file.path));

        let mut declared = Declared::of(&file.json, &modules);
        let listed = reader.optional(&root, "entities", Reader::array).unwrap_or_default().iter().enumerate();
        let entities = read_each(reader, listed, |reader, (index, json)| {
            Spawn::read(reader, json, &format!("entities[{index}]"), &modules, &declared)
        });
        let timeline = timeline::read(reader, root.get("timeline"), &modules, &mut declared);
        if let Some(level) = &level {
            kinds::compare(reader, &file.json, level, &modules);
        }
        let later = timeline
            .iter()
            .filter_map(|entry| if let Command::Spawn(spawn) = &entry.command { Some(&**spawn) } else { None });
        precision::warn_if_far(reader, entities.iter().chain(later), &modules, level.as_ref());
        let ((), warnings) = file.report(reader, report).conclude(Some(()))?;
        let seed = seed.unwrap_or(0) as u64;
        Ok(Arc::new(Self { file, seed, ticks, level, modules, entities, timeline, declared, warnings }))
    }

    /// The warnings about the scene and its behaviours.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Its level, unless it is on open ground.
    pub fn level(&self) -> Option<&Level> {
        self.level.as_ref()
    }

    /// How many ticks it runs for, unless told otherwise.
    pub fn length(&self) -> u64 {
        self.ticks.unwrap_or(DEFAULT_TICKS)
    }

    /// The timeline's entries for some ticks.
    pub(crate) fn entries_in(&self, ticks: std::ops::Range<u64>) -> &[Entry] {
        let first_from = |tick| self.timeline.partition_point(|entry| entry.tick < tick);
        &self.timeline[first_from(ticks.start)..first_from(ticks.end)]
    }

    /// Reads one more entry for the timeline. The error is what is wrong with it, in words.
    #[doc(hidden)]
    pub fn read_entry(&self, text: &str) -> Result<Entry, String> {
        let json = json::parse("", text).map_err(|error| error.sentence())?;
        let mut reader = Reader::new("");
        let entry = Entry::read(&mut reader, &json, "", &self.modules, &self.declared);
        let mistakes: Vec<String> = reader.diagnostics.iter().map(Diagnostic::sentence).collect();
        entry.filter(|_| mistakes.is_empty()).ok_or_else(|| mistakes.join("; "))
    }

    /// The mesh or map that its level is built from, as written.
    #[doc(hidden)]
    pub fn level_file(&self) -> Option<&str> {
        self.file.json.get("level")?.get("file")?.as_str()
    }

    /// Whether its level stands on flat ground at a height of 0, as any but a mesh does unless it says otherwise.
    pub(crate) fn has_flat_ground(&self) -> bool {
        let is_mesh = self.level().is_some_and(|level| matches!(level.spec().terrain, Some(Terrain::Mesh(_))));
        self.file.json.get("level").and_then(|level| level.get("ground")?.as_bool()).unwrap_or(!is_mesh)
    }
}
