//! A scene being debugged: the user's edits, and the files that may change under it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use npcc_scene::{MAX_WHOLE, Playback, Scene, SceneFile, files};
use serde_json::Value;

use crate::history::{Edit, History};
use crate::notices::Notices;
use crate::project::{Project, describe};
use crate::request::{Order, Request, Session};
use crate::saving;
use crate::stamps::Stamps;
use crate::status::{Mark, Status};
use crate::view;

/// The most of the play's notices that one view passes on.
const MAX_NOTICES: usize = 5;

pub struct SceneSession {
    history: History,
    /// The last version of the files that had no errors.
    latest: Arc<Scene>,
    project: Arc<dyn Project>,
    threads: usize,
    stamps: Stamps,
    errors: Option<String>,
    revision: u64,
    /// The tick that the page shows.
    shown: u64,
    /// The furthest tick shown since one within the scene's length was.
    furthest: u64,
    /// The edits that were last discarded.
    discarded: Vec<Edit>,
    /// Replaying a tick brings up its notices again, and once is enough.
    told: HashSet<String>,
    notices: Notices,
}

impl SceneSession {
    pub fn new(playback: Playback, project: Arc<dyn Project>, threads: usize) -> Self {
        let (latest, mut stamps) = (playback.scene.clone(), Stamps::default());
        stamps.watch(files_of(&latest));
        Self {
            stamps,
            history: History::new(playback),
            latest,
            project,
            threads,
            errors: None,
            revision: 0,
            shown: 0,
            furthest: 0,
            told: HashSet::new(),
            notices: Notices::default(),
            discarded: Vec::new(),
        }
    }
}

impl Session for SceneSession {
    fn view(&mut self, mut request: Request) -> Vec<u8> {
        let tick = request.tick.min(MAX_WHOLE as u64);
        let noticed = request.noticed.unwrap_or(self.notices.count());
        for order in std::mem::take(&mut request.orders) {
            self.carry_out(order, tick);
        }
        self.history.seek(tick, request.selected);
        if !request.peek {
            self.shown = self.history.playback.world.next_tick() - 1;
            self.furthest = if self.shown > self.last_planned_tick() { self.furthest.max(self.shown) } else { 0 };
        }
        let fresh = self.history.notices.drain(..).filter(|notice| self.told.insert(notice.clone()));
        fresh.take(MAX_NOTICES).for_each(|notice| self.notices.push(notice));
        let status = self.status(noticed);
        view::tick_packet(&mut self.history.playback, &self.history.flashes, status, &mut request)
    }

    fn news(&mut self) -> Value {
        if self.stamps.renew() {
            self.read_again();
            self.revision += 1;
            self.told.clear();
        }
        self.revision.into()
    }

    fn behaviors(&self) -> (Arc<dyn Project>, Vec<PathBuf>) {
        (self.project.clone(), behaviors_of(&self.latest))
    }
}

impl SceneSession {
    fn carry_out(&mut self, order: Order, tick: u64) {
        self.revision += 1;
        match order {
            Order::Entry(entry) => {
                // What was typed belongs to the tick that was shown, even if a click has since asked for another.
                let tick = entry.get("tick").and_then(Value::as_u64).unwrap_or(tick);
                self.told.clear();
                let entry = [("tick".to_owned(), tick.into())]
                    .into_iter()
                    .chain(entry.into_iter().filter(|(key, _)| key != "tick"));
                let text = saving::one_line(&entry.collect());
                match self.history.scene_at(tick).read_entry(&text) {
                    Ok(entry) => self.history.edit(Edit { entry, text }),
                    Err(mistake) => self.notices.push(mistake),
                }
            }
            Order::Save(name) => {
                let notice = self.save(&name).unwrap_or_else(|cause| format!("Not saved: {cause}"));
                self.notices.push(notice);
            }
            Order::Restart => self.start_again(self.latest.clone()),
            Order::Discard => self.discarded = self.history.discard_edits(),
            Order::Restore => self.history.restore_edits(std::mem::take(&mut self.discarded)),
        }
    }

    fn save(&self, name: &str) -> Result<String, String> {
        let entries: Vec<&str> = self.history.edits.values().flatten().map(|edit| &*edit.text).collect();
        let ticks = self.furthest.max(self.last_planned_tick()) + 1;
        let mut notice = saving::save(&*self.project, &self.latest, name, &entries, ticks)?;
        if let Some(tick) = self.history.reloads.keys().next_back() {
            notice += &format!(
                "\nThe ticks before {tick} ran older code here, so it may play differently. Rerun with new code shows how."
            );
        }
        Ok(notice)
    }

    fn read_again(&mut self) {
        match SceneFile::open(&self.latest.file.path).and_then(|file| self.project.read(file)) {
            Ok(scene) => {
                self.stamps.watch(files_of(&scene));
                self.adopt(scene);
            }
            Err(failure) => {
                self.stamps.watch_for_a_fix(&failure);
                self.errors = Some(describe(&*self.project, &failure));
            }
        }
    }

    /// Reloads the behaviours on the tick that is shown if only they have changed, and otherwise starts again.
    fn adopt(&mut self, scene: Arc<Scene>) {
        let setting = |scene: &Scene| {
            (scene.file.text().to_owned(), scene.level().map(|level| Arc::clone(level.spec())), behaviors_of(scene))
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
        let changed: Vec<&str> =
            types.filter(|(new, old)| new.is_edited_since(old)).map(|(new, _)| new.behavior.name()).collect();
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
        self.history.restore_edits(before.discard_edits());
        self.latest = scene;
    }

    fn start(&mut self, scene: &Arc<Scene>) -> Option<Playback> {
        let started = Playback::start(scene, self.threads);
        // Starting the last good version again does not mend the files.
        if !Arc::ptr_eq(scene, &self.latest) {
            self.errors = started.as_ref().err().map(|error| describe(&*self.project, error));
        }
        started.ok()
    }

    /// The scene's last tick, or that of a later edit or reload.
    fn last_planned_tick(&self) -> u64 {
        let History { edits, reloads, .. } = &self.history;
        edits.keys().chain(reloads.keys()).copied().fold(self.latest.length().saturating_sub(1), u64::max)
    }

    fn status(&self, noticed: usize) -> Status {
        let History { edits, reloads, .. } = &self.history;
        let mut status = Status::of(&self.history.playback, 0, self.furthest.max(self.last_planned_tick()));
        status
            .marks
            .extend(edits.iter().filter_map(|(&tick, edits)| Some(Mark::of(tick, "edit", &edits.last()?.text))));
        status.marks.extend(reloads.keys().map(|&tick| Mark::of(tick, "reload", "the behaviours were reloaded")));
        Status {
            revision: self.revision,
            news: self.revision.into(),
            edits: edits.values().map(Vec::len).sum(),
            errors: self.errors.clone(),
            discarded: self.discarded.len(),
            notices: self.notices.after(noticed),
            noticed: self.notices.count(),
            ..status
        }
    }
}

fn behaviors_of(scene: &Scene) -> Vec<PathBuf> {
    scene.modules.types.iter().map(|scene_type| scene_type.path.clone()).collect()
}

fn files_of(scene: &Scene) -> impl Iterator<Item = PathBuf> {
    let modules =
        scene.modules.types.iter().flat_map(|scene_type| scene_type.sources.iter()).map(|(name, _)| name.into());
    let level = scene.level_file().map(|file| files::beside(&scene.file.path, file));
    modules.chain(level).chain([scene.file.path.clone()])
}
