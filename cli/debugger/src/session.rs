//! A live session: what the page asks for, and the files that may change under it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use npcc_scene::{Error, MAX_WHOLE, Playback, Scene, SceneFile, files};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::history::{Edit, History};
use crate::notices::Notices;
use crate::project::Project;
use crate::saving;
use crate::view::{self, Ground, Mark, Status, packet};

const MAX_NOTICES: usize = 5;
const MAX_ERRORS: usize = 10;

pub struct Session {
    history: History,
    /// The last version of the files that had no errors.
    latest: Arc<Scene>,
    project: Arc<dyn Project>,
    threads: usize,
    /// The files that matter, each as it was when last read.
    stamps: BTreeMap<PathBuf, Option<(SystemTime, u64)>>,
    errors: Option<String>,
    revision: u64,
    shown: u64,
    /// The furthest tick shown since one within the scene's length was.
    furthest: u64,
    /// The edits that were last discarded, as text.
    discarded: Vec<String>,
    /// Replaying a tick brings up its notices again, and once is enough.
    noticed: HashSet<String>,
    notices: Notices,
}

#[derive(Deserialize)]
pub struct Request {
    tick: u64,
    selected: Option<u32>,
    orders: Vec<Instruction>,
    /// The keys of the parts that the page already has.
    known: HashSet<String>,
    /// How many notices the page has had. A new one gets none of the past's.
    noticed: Option<usize>,
    /// The page is looking something up, and goes on showing the tick that it was.
    #[serde(default)]
    peek: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Instruction {
    #[serde(rename = "cue")]
    Entry(Map<String, Value>),
    Save(String),
    Restart,
    Discard,
    Restore,
}

impl Session {
    pub fn new(playback: Playback, project: Arc<dyn Project>, threads: usize) -> Self {
        let latest = playback.scene.clone();
        Self {
            stamps: files_of(&latest).map(stamped).collect(),
            history: History::new(playback),
            latest,
            project,
            threads,
            errors: None,
            revision: 0,
            shown: 0,
            furthest: 0,
            noticed: HashSet::new(),
            notices: Notices::default(),
            discarded: Vec::new(),
        }
    }

    /// Carries out a request's orders on its tick, and gives the packet that shows that tick.
    pub fn view(&mut self, mut request: Request) -> Vec<u8> {
        let tick = request.tick.min(MAX_WHOLE as u64);
        let noticed = request.noticed.unwrap_or(self.notices.count());
        for order in request.orders {
            self.carry_out(order, tick);
        }
        self.history.seek(tick, request.selected);
        if !request.peek {
            self.shown = self.history.playback.world.next_tick() - 1;
            self.furthest = if self.shown > self.last_of_note() { self.furthest.max(self.shown) } else { 0 };
        }
        let fresh = self.history.notices.drain(..).filter(|notice| self.noticed.insert(notice.clone()));
        fresh.take(MAX_NOTICES).for_each(|notice| self.notices.push(notice));

        let status = self.status(noticed);
        let playback = &self.history.playback;
        let detail =
            request.selected.and_then(|number| view::detail(playback.view(), playback.names().numbered(number)?));
        let frame =
            view::frame(playback.view(), Ground::of(&playback.scene), &self.history.flashes, &mut request.known);
        packet(&json!({ "frame": frame, "detail": detail, "status": status }), &view::crowd(playback.view()))
    }

    /// Takes in any file that has been saved, and gives a number that changes whenever the page has to ask again.
    pub fn news(&mut self) -> u64 {
        if self.stamps.iter().any(|(path, stamp)| stamp_of(path) != *stamp) {
            self.read_again();
            self.revision += 1;
            self.noticed.clear();
        }
        self.revision
    }

    /// The project, and the files of the scene's behaviours.
    pub(crate) fn behaviors(&self) -> (Arc<dyn Project>, Vec<PathBuf>) {
        (self.project.clone(), self.latest.modules.types.iter().map(|scene_type| scene_type.path.clone()).collect())
    }

    fn carry_out(&mut self, order: Instruction, tick: u64) {
        self.revision += 1;
        match order {
            Instruction::Entry(entry) => {
                // What was typed belongs to the tick that was shown, even if a click has since asked for another.
                let tick = entry.get("tick").and_then(Value::as_u64).unwrap_or(tick);
                self.noticed.clear();
                let entry = [("tick".to_owned(), tick.into())]
                    .into_iter()
                    .chain(entry.into_iter().filter(|(key, _)| key != "tick"));
                let text = saving::one_line(&entry.collect());
                match self.history.scene_at(tick).read_entry(&text) {
                    Ok(entry) => self.history.edit(Edit { entry, text }),
                    Err(mistake) => self.notices.push(mistake),
                }
            }
            Instruction::Save(name) => {
                let notice = self.save(&name).unwrap_or_else(|cause| format!("Not saved: {cause}"));
                self.notices.push(notice);
            }
            Instruction::Restart => self.start_again(self.latest.clone()),
            Instruction::Discard => self.discarded = self.history.discard_edits(),
            Instruction::Restore => {
                let texts = std::mem::take(&mut self.discarded);
                self.history.take_on(texts);
            }
        }
    }

    fn save(&self, name: &str) -> Result<String, String> {
        let entries: Vec<&str> = self.history.edits.values().flatten().map(|edit| &*edit.text).collect();
        let ticks = self.furthest.max(self.last_of_note()) + 1;
        let mut notice = saving::save(&*self.project, &self.latest, name, &entries, ticks)?;
        if let Some(tick) = self.history.reloads.keys().next_back() {
            notice += &format!(
                "\nThe ticks before {tick} ran older code here, so it may play differently. Rerun with new code shows how."
            );
        }
        Ok(notice)
    }

    fn read_again(&mut self) {
        // Stamped before they are read, so that a save made meanwhile is not missed.
        self.stamps.iter_mut().for_each(|(path, stamp)| *stamp = stamp_of(path));
        let opened = SceneFile::open(&self.latest.file.path).and_then(|file| self.project.read(file));
        let report = match &opened {
            Ok(scene) => Some(scene.warnings()),
            Err(Error::Invalid(report)) => Some(report),
            Err(_) => None,
        };
        let mut read: Vec<PathBuf> =
            report.into_iter().flat_map(|report| report.sources.iter()).map(|(name, _)| name.into()).collect();
        match opened {
            Ok(scene) => {
                read.extend(files_of(&scene));
                self.stamps.retain(|path, _| read.contains(path));
                self.adopt(scene);
            }
            Err(failure) => {
                // The fix may be a file that is not there yet, which shows as a change to its folder.
                read.extend(
                    read.iter().filter_map(|path| Some(Path::new(".").join(path.parent()?))).collect::<Vec<_>>(),
                );
                self.errors = Some(self.describe(&failure));
            }
        }
        for (path, stamp) in read.into_iter().map(stamped) {
            self.stamps.entry(path).or_insert(stamp);
        }
    }

    fn adopt(&mut self, scene: Arc<Scene>) {
        let setting = |scene: &Scene| {
            let paths: Vec<PathBuf> = scene.modules.types.iter().map(|scene_type| scene_type.path.clone()).collect();
            (scene.file.text().to_owned(), scene.level().map(|level| level.fingerprint()), paths)
        };
        if setting(&scene) != setting(&self.latest) || self.shown == 0 {
            self.start_again(scene);
            if self.errors.is_none() {
                self.notices.push("Reloaded, and played again from the start".into());
            }
            return;
        }
        // Types that cannot share a world are found out here, before the running one is touched.
        if self.start(&scene).is_none() {
            return;
        }
        let types = scene.modules.types.iter().zip(&self.latest.modules.types);
        let changed: Vec<&str> = types
            .filter(|(new, old)| !new.sources.iter().eq(old.sources.iter()))
            .map(|(new, _)| new.behavior.name())
            .collect();
        if !changed.is_empty() {
            self.notices.push(format!("Reloaded {} on tick {}", changed.join(", "), self.shown));
            self.history.reload(self.shown, scene.clone());
        }
        self.latest = scene;
    }

    /// Begins a new history with `scene`, keeping the edits that still make sense in it.
    fn start_again(&mut self, scene: Arc<Scene>) {
        let Some(playback) = self.start(&scene) else { return };
        let mut before = std::mem::replace(&mut self.history, History::new(playback));
        self.history.take_on(before.discard_edits());
        self.latest = scene;
    }

    fn start(&mut self, scene: &Arc<Scene>) -> Option<Playback> {
        let started = Playback::start(scene, self.threads);
        // Starting the last good version again does not mend the files.
        if !Arc::ptr_eq(scene, &self.latest) {
            self.errors = started.as_ref().err().map(|error| self.describe(error));
        }
        started.ok()
    }

    fn describe(&self, error: &Error) -> String {
        let Error::Invalid(report) = error else { return error.to_string() };
        let errors = report.diagnostics.iter().filter(|one| one.is_error()).take(MAX_ERRORS);
        errors.map(|error| self.project.render(error, &report.sources)).collect::<Vec<_>>().join("\n")
    }

    /// The scene's last tick, or that of a later edit or reload.
    fn last_of_note(&self) -> u64 {
        let History { edits, reloads, .. } = &self.history;
        edits.keys().chain(reloads.keys()).copied().fold(self.latest.length().saturating_sub(1), u64::max)
    }

    fn status(&self, noticed: usize) -> Status {
        let History { edits, reloads, .. } = &self.history;
        let mut status = Status::of(&self.latest, 0, self.furthest.max(self.last_of_note()));
        status
            .marks
            .extend(edits.iter().filter_map(|(&tick, edits)| Some(Mark::of(tick, "edit", &edits.last()?.text))));
        status.marks.extend(reloads.keys().map(|&tick| Mark::of(tick, "reload", "the behaviours were reloaded")));
        Status {
            revision: self.revision,
            edits: edits.values().map(Vec::len).sum(),
            errors: self.errors.clone(),
            discarded: self.discarded.len(),
            notices: self.notices.after(noticed),
            noticed: self.notices.count(),
            ..status
        }
    }
}

fn files_of(scene: &Scene) -> impl Iterator<Item = PathBuf> {
    let modules =
        scene.modules.types.iter().flat_map(|scene_type| scene_type.sources.iter()).map(|(name, _)| name.into());
    let level = scene.level_file().map(|file| files::beside(&scene.file.path, file));
    modules.chain(level).chain([scene.file.path.clone()])
}

fn stamped(path: PathBuf) -> (PathBuf, Option<(SystemTime, u64)>) {
    let stamp = stamp_of(&path);
    (path, stamp)
}

fn stamp_of(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
