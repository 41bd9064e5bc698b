//! A game's recording being debugged, perhaps while the game is still writing it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use npcc_runtime::Behavior;
use npcc_runtime::recording::Growth;
use npcc_scene::{Play, RecordedPlay, RecordingFile};
use serde_json::{Value, json};

use crate::flashes::{FLASH_TICKS, Flashes};
use crate::notices::Notices;
use crate::project::{Project, describe};
use crate::request::{MAX_SEEK_TIME, Order, Request, Session};
use crate::stamps::Stamps;
use crate::status::{RecordingStatus, Status};
use crate::view;

pub struct RecordingSession {
    play: RecordedPlay,
    flashes: Flashes,
    /// The tick that the play has just run, and the NPC that was watched through it.
    shown: Option<(u64, Option<u32>)>,
    threads: usize,
    /// Whether what the game goes on to write is taken in.
    follows: bool,
    project: Arc<dyn Project>,
    /// Where the project's behaviours are, and the last version of them that had no errors.
    folders: Vec<PathBuf>,
    behaviors: Vec<(PathBuf, Behavior)>,
    stamps: Stamps,
    is_rerun: bool,
    errors: Option<String>,
    /// Why the recording could not be played or followed any further.
    failure: Option<String>,
    revision: u64,
    notices: Notices,
}

impl RecordingSession {
    /// The behaviours in `folders`, if any are given, are what a rerun plays with.
    pub fn new(
        play: RecordedPlay,
        project: Arc<dyn Project>,
        folders: Vec<PathBuf>,
        follows: bool,
        threads: usize,
    ) -> Self {
        let mut session = Self {
            play,
            flashes: Flashes::default(),
            shown: None,
            threads,
            follows,
            project,
            folders,
            behaviors: Vec::new(),
            stamps: Stamps::default(),
            is_rerun: false,
            errors: None,
            failure: None,
            revision: 0,
            notices: Notices::default(),
        };
        if !session.folders.is_empty() {
            session.compile();
        }
        session
    }

    fn compile(&mut self) {
        self.errors = None;
        match self.project.compile_folders(&self.folders) {
            Ok(behaviors) => {
                let sources = behaviors.iter().flat_map(|(_, behavior)| behavior.model().sources.iter());
                self.stamps.watch(sources.map(|(name, _)| name.into()).chain(self.folders.clone()));
                self.behaviors = behaviors;
            }
            Err(failure) => {
                self.stamps.watch_for_a_fix(&failure);
                self.errors = Some(describe(&*self.project, &failure));
            }
        }
    }

    fn start_again(&mut self, file: &RecordingFile, is_rerun: bool) {
        let behaviors = is_rerun.then(|| self.behaviors.iter().map(|(_, behavior)| behavior.clone()).collect());
        match file.play(behaviors, self.threads) {
            Ok(play) => (self.play, self.is_rerun, self.shown, self.failure) = (play, is_rerun, None, None),
            Err(error) => self.notices.push(error.to_string()),
        }
        self.revision += 1;
    }

    fn rerun(&mut self) {
        let types = self.play.view().types;
        let is_used = |new: &Behavior| types.iter().any(|old| old.behavior.name() == new.name());
        if !self.behaviors.iter().any(|(_, new)| is_used(new)) {
            self.notices
                .push("None of the project's behaviours has the name of a type in the game on this tick".into());
        }
        self.start_again(&self.play.file.clone(), true);
    }

    fn catch_up(&mut self) {
        let RecordingFile { path, loader, recording } = &self.play.file;
        match self.follows.then(|| recording.refresh()) {
            None | Some(Ok(Growth::Continued)) => {}
            // Until the new one has a tick, this is tried again.
            Some(Ok(Growth::Replaced)) => {
                if let Some(file) =
                    RecordingFile::open(path, loader).ok().filter(|file| !file.recording.ticks().is_empty())
                {
                    self.start_again(&file, self.is_rerun);
                    self.notices.push("The game has started a new recording".into());
                }
            }
            Some(Err(error)) => self.failure = Some(error.to_string()),
        }
    }

    /// Makes `tick` the last that has run. When that would take long, it stops at an earlier one.
    fn seek(&mut self, tick: u64, watched: Option<u32>) -> npcc_scene::Result<()> {
        if self.shown == Some((tick, watched)) {
            return Ok(());
        }
        let started = Instant::now();
        let may_go_on = || started.elapsed() < MAX_SEEK_TIME;
        // The ticks just before are run for their flashes.
        let from = tick.saturating_sub(FLASH_TICKS);
        if self.shown.take().is_none() || !(from..=tick).contains(&self.play.view().next_tick) {
            self.flashes = Flashes::default();
            self.play.seek(from, may_go_on)?;
        }
        while self.shown.is_none() {
            let next = self.play.view().next_tick;
            let is_last = next >= tick || !may_go_on();
            self.play.prepare_tick()?;
            let npc = watched.filter(|_| is_last).and_then(|number| self.play.roll_call().numbered(number));
            self.flashes.run_tick(&mut self.play, npc)?;
            self.shown = is_last.then_some((next, watched));
        }
        Ok(())
    }

    /// What [`Session::news`] answers.
    fn state(&self) -> Value {
        let recording = &self.play.file.recording;
        json!([self.revision, recording.ticks().end, recording.is_finished(), self.failure]).to_string().into()
    }

    fn status(&self, noticed: usize) -> Status {
        let (recording, ticks) = (&self.play.file.recording, self.play.file.recording.ticks());
        Status {
            revision: self.revision,
            news: self.state(),
            errors: self.errors.clone(),
            notices: self.notices.after(noticed),
            noticed: self.notices.count(),
            recording: Some(RecordingStatus {
                is_growing: self.follows && !recording.is_finished(),
                can_rerun: !self.behaviors.is_empty(),
                is_rerun: self.is_rerun,
                warning: self.failure.clone().or_else(|| Some(self.play.divergence()?.1)),
            }),
            ..Status::of(&self.play, ticks.start, ticks.end - 1)
        }
    }
}

impl Session for RecordingSession {
    fn view(&mut self, mut request: Request) -> Vec<u8> {
        let noticed = request.noticed.unwrap_or(self.notices.count());
        for order in std::mem::take(&mut request.orders) {
            match order {
                Order::Restart => self.rerun(),
                Order::Discard => self.start_again(&self.play.file.clone(), false),
                _ => self.notices.push("A recording cannot be edited".into()),
            }
        }
        self.catch_up();
        let ticks = self.play.file.recording.ticks();
        let tick = if request.latest { u64::MAX } else { request.tick }.clamp(ticks.start, ticks.end - 1);
        if let Err(error) = self.seek(tick, request.selected) {
            self.failure = Some(error.to_string());
        }
        let status = self.status(noticed);
        view::tick_packet(&mut self.play, &self.flashes, status, &mut request)
    }

    fn news(&mut self) -> Value {
        self.catch_up();
        if self.stamps.renew() {
            self.compile();
            self.revision += 1;
            if self.is_rerun && self.errors.is_none() {
                self.notices.push("Reloaded, and played again from the start".into());
                self.rerun();
            }
        }
        self.state()
    }

    fn behaviors(&self) -> (Arc<dyn Project>, Vec<PathBuf>) {
        (self.project.clone(), self.behaviors.iter().map(|(path, _)| path.clone()).collect())
    }
}
