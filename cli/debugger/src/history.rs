//! A play that can be taken to any tick, with the user's edits and reloads at the ticks where they were made.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use npcc_runtime::Checkpoint;
use npcc_scene::{Command, Entry, Error, Playback, Scene, SceneState, expect};
use serde_json::Value;

use crate::flashes::Flashes;
use crate::request::MAX_SEEK_TIME;

/// Checkpoints start this many ticks apart, and are thinned whenever they outgrow their memory or their number.
const FIRST_SPACING: u64 = 30;
const MAX_BYTES: usize = 512 << 20;
const MAX_CHECKPOINTS: usize = 256;

pub struct History {
    pub playback: Playback,
    pub flashes: Flashes,
    /// By tick, as the timeline would list them.
    pub edits: BTreeMap<u64, Vec<Edit>>,
    /// The scene with the behaviours that took over before each tick.
    pub reloads: BTreeMap<u64, Arc<Scene>>,
    /// What the last ticks could not do, for the user.
    pub notices: Vec<String>,
    /// By the tick that each comes before. The one for tick 0 is never dropped.
    checkpoints: BTreeMap<u64, Keyframe>,
    spacing: u64,
    /// The play has run a tick that has since been changed.
    is_stale: bool,
}

pub struct Edit {
    pub entry: Entry,
    /// As it is written in a scene.
    pub text: String,
}

struct Keyframe {
    world: Checkpoint,
    state: SceneState,
    scene: Arc<Scene>,
    flashes: Flashes,
}

impl History {
    /// Takes over a play that has not begun.
    pub fn new(playback: Playback) -> Self {
        let mut history = Self {
            playback,
            flashes: Flashes::default(),
            edits: BTreeMap::new(),
            reloads: BTreeMap::new(),
            notices: Vec::new(),
            checkpoints: BTreeMap::new(),
            spacing: FIRST_SPACING,
            is_stale: false,
        };
        history.keep_checkpoint();
        history
    }

    /// The scene whose behaviours run on `tick`.
    pub fn scene_at(&self, tick: u64) -> &Arc<Scene> {
        self.reloads.range(..=tick).next_back().map_or(&self.checkpoints[&0].scene, |(_, scene)| scene)
    }

    pub fn edit(&mut self, edit: Edit) {
        let tick = edit.entry.tick;
        // Dragging again from an earlier tick is a new take, which the old one's moves would only spoil.
        if let Command::Move { who, .. } = &edit.entry.command {
            for edits in self.edits.range_mut(tick..).map(|(_, edits)| edits) {
                edits.retain(|old| !matches!(&old.entry.command, Command::Move { who: moved, .. } if moved == who));
            }
        }
        self.edits.entry(tick).or_default().push(edit);
        self.forget_from(tick);
    }

    /// Takes all the edits out, in order.
    pub fn discard_edits(&mut self) -> Vec<Edit> {
        self.forget_from(0);
        std::mem::take(&mut self.edits).into_values().flatten().collect()
    }

    /// Puts earlier edits before the present ones, less those that no longer make sense.
    pub fn restore_edits(&mut self, edits: Vec<Edit>) {
        for Edit { entry, text } in edits.into_iter().rev() {
            match self.scene_at(entry.tick).read_entry(&text) {
                Ok(entry) => self.edits.entry(entry.tick).or_default().insert(0, Edit { entry, text }),
                Err(mistake) => self.notices.push(format!("An edit was dropped: {mistake}")),
            }
        }
        self.forget_from(0);
    }

    /// Runs `scene`'s behaviours from `tick` on. The past keeps the code that it ran.
    pub fn reload(&mut self, tick: u64, scene: Arc<Scene>) {
        self.reloads.split_off(&tick);
        self.reloads.insert(tick, scene);
        self.forget_from(tick);
    }

    /// Makes `tick` the last that has run, with the NPC of this number watched through it. When that would take
    /// long, it stops at an earlier tick.
    pub fn seek(&mut self, tick: u64, watched: Option<u32>) {
        let (&nearest, _) = self.checkpoints.range(..=tick).next_back().expect("there is always a first checkpoint");
        if self.is_stale || !(nearest..=tick).contains(&self.playback.world.next_tick()) {
            self.roll_back(nearest);
        }
        let started = Instant::now();
        while self.playback.world.next_tick() < tick && started.elapsed() < MAX_SEEK_TIME {
            self.step(None);
        }
        self.step(watched);
    }

    fn step(&mut self, watched: Option<u32>) {
        let tick = self.playback.world.next_tick();
        if tick.is_multiple_of(self.spacing) && !self.checkpoints.contains_key(&tick) {
            self.keep_checkpoint();
        }
        if let Some(scene) = self.reloads.get(&tick) {
            self.notices.extend(self.playback.reload(scene).unwrap_or_else(|error| vec![error.to_string()]));
        }
        let edits: Vec<&Entry> = self.edits.get(&tick).into_iter().flatten().map(|edit| &edit.entry).collect();
        // What would stop `npcc run` only gets a notice here, since the user has come to look into it.
        let prepared = self.playback.prepare(&edits);
        self.notices.extend(clamped(&self.playback, self.edits.get(&tick).map_or(&[], Vec::as_slice)));
        let npc = watched.and_then(|number| self.playback.names().numbered(number));
        let prepared = prepared.and(self.flashes.run_tick(&mut self.playback, npc));
        self.notices.extend(prepared.err().map(|error| format!("tick {tick}: {}", cause(&error))));
        self.notices.extend(self.playback.warnings.drain(..).map(|warning| warning.sentence()));
    }

    fn forget_from(&mut self, tick: u64) {
        self.checkpoints.split_off(&(tick + 1));
        self.is_stale |= self.playback.world.next_tick() > tick;
    }

    fn roll_back(&mut self, tick: u64) {
        let keyframe = &self.checkpoints[&tick];
        let restored =
            self.playback.reload(&keyframe.scene).and_then(|_| self.playback.world.roll_back(&keyframe.world));
        self.notices.extend(restored.err().map(|error| format!("cannot rewind to tick {tick}: {error}")));
        (self.playback.state, self.flashes, self.is_stale) = (keyframe.state.clone(), keyframe.flashes.clone(), false);
    }

    fn keep_checkpoint(&mut self) {
        let mut world = Checkpoint::default();
        self.playback.world.checkpoint(&mut world);
        let room = (MAX_BYTES / world.size().max(1)).clamp(2, MAX_CHECKPOINTS);
        let keyframe = Keyframe {
            world,
            state: self.playback.state.clone(),
            scene: self.playback.scene.clone(),
            flashes: self.flashes.clone(),
        };
        self.checkpoints.insert(self.playback.world.next_tick(), keyframe);
        while self.checkpoints.len() > room {
            self.spacing *= 2;
            self.checkpoints.retain(|tick, _| tick.is_multiple_of(self.spacing));
        }
    }
}

/// A notice for each number that these edits, which have just been applied, could not set as it was given.
fn clamped(playback: &Playback, edits: &[Edit]) -> Vec<String> {
    let (mut notices, mut seen) = (Vec::new(), HashSet::new());
    for edit in edits.iter().rev() {
        let Command::Set { who, .. } = &edit.entry.command else { continue };
        let npc = playback.entity(who);
        let written: Value = serde_json::from_str(&edit.text).unwrap_or_default();
        for (name, wanted) in written["facts"].as_object().into_iter().flatten() {
            if let Some(npcc_runtime::Value::Number(kept)) = npc.and_then(|npc| expect::fact(playback, npc, name))
                && seen.insert((who, name.clone()))
                && wanted.as_f64().is_some_and(|wanted| wanted as f32 != kept)
            {
                notices.push(format!("{name} cannot be {wanted}, so it was set to {kept}"));
            }
        }
    }
    notices
}

/// An error without its place in the scene's file, which an edit does not have.
pub fn cause(error: &Error) -> String {
    match error {
        Error::Invalid(report) => report.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
        _ => error.to_string(),
    }
}
