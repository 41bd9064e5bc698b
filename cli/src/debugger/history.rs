//! A play that can be taken to any tick, with the user's edits and reloads at the ticks where they were made.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use npcc_runtime::Checkpoint;

use super::view::Flashes;
use crate::scene::{Cue, Deed, Play, Played, Scene, Stage};

/// Checkpoints start this many ticks apart, and are thinned whenever they outgrow their memory or their number.
const FIRST_SPACING: u64 = 30;
const MOST_BYTES: usize = 512 << 20;
const MOST_CHECKPOINTS: usize = 256;
/// The longest that one seek runs, so that the page stays alive on the way to a distant tick.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct History {
    pub play: Play,
    pub flashes: Flashes,
    /// By tick, as the timeline would list them.
    pub edits: BTreeMap<u64, Vec<Edit>>,
    /// The scene with the behaviours that took over before each tick.
    pub reloads: BTreeMap<u64, Arc<Scene>>,
    /// What the last ticks could not do, for the user.
    pub notices: Vec<String>,
    /// By the tick that each comes before. The one for tick 0 is never dropped.
    checkpoints: BTreeMap<u64, Moment>,
    spacing: u64,
    /// The play has run a tick that has since been changed.
    is_stale: bool,
}

pub struct Edit {
    pub cue: Cue,
    /// As it is written in a scene.
    pub text: String,
}

struct Moment {
    world: Checkpoint,
    stage: Stage,
    scene: Arc<Scene>,
    flashes: Flashes,
}

impl History {
    /// Takes over a play that has not begun.
    pub fn new(play: Play) -> Self {
        let mut history = Self {
            play,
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
        let tick = edit.cue.tick;
        // Dragging again from an earlier tick is a new take, which the old one's moves would only spoil.
        if let Deed::Move { who, .. } = &edit.cue.deed {
            for edits in self.edits.range_mut(tick..).map(|(_, edits)| edits) {
                edits.retain(|old| !matches!(&old.cue.deed, Deed::Move { who: moved, .. } if moved == who));
            }
        }
        self.edits.entry(tick).or_default().push(edit);
        self.forget_from(tick);
    }

    pub fn discard_edits(&mut self) {
        self.edits.clear();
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
        if self.is_stale || !(nearest..=tick).contains(&self.play.world.next_tick()) {
            self.roll_back(nearest);
        }
        let started = Instant::now();
        while self.play.world.next_tick() < tick && started.elapsed() < PATIENCE {
            self.step(None);
        }
        self.step(watched);
    }

    fn step(&mut self, watched: Option<u32>) {
        let tick = self.play.world.next_tick();
        if tick.is_multiple_of(self.spacing) && !self.checkpoints.contains_key(&tick) {
            self.keep_checkpoint();
        }
        if let Some(scene) = self.reloads.get(&tick) {
            self.notices.extend(self.play.reload(scene).unwrap_or_else(|error| vec![error.to_string()]));
        }
        let edits: Vec<&Cue> = self.edits.get(&tick).into_iter().flatten().map(|edit| &edit.cue).collect();
        // What would stop `npcc run` only gets a notice here, since the user has come to look into it.
        let prepared: Played = self.play.prepare(&edits);
        self.play.tick(watched.and_then(|number| self.play.cast().numbered(number)));
        self.flashes.observe(&self.play, &edits);
        self.notices.extend(prepared.err().map(|error| format!("tick {tick}: {error}")));
        self.notices.extend(self.play.warnings.drain(..).map(|warning| warning.sentence()));
    }

    fn forget_from(&mut self, tick: u64) {
        self.checkpoints.split_off(&(tick + 1));
        self.is_stale |= self.play.world.next_tick() > tick;
    }

    fn roll_back(&mut self, tick: u64) {
        let moment = &self.checkpoints[&tick];
        let restored = self.play.reload(&moment.scene).and_then(|_| self.play.world.roll_back(&moment.world));
        self.notices.extend(restored.err().map(|error| format!("cannot rewind to tick {tick}: {error}")));
        (self.play.stage, self.flashes, self.is_stale) = (moment.stage.clone(), moment.flashes.clone(), false);
    }

    fn keep_checkpoint(&mut self) {
        let mut world = Checkpoint::default();
        self.play.world.checkpoint(&mut world);
        let room = (MOST_BYTES / world.size().max(1)).clamp(2, MOST_CHECKPOINTS);
        let moment = Moment {
            world,
            stage: self.play.stage.clone(),
            scene: self.play.scene.clone(),
            flashes: self.flashes.clone(),
        };
        self.checkpoints.insert(self.play.world.next_tick(), moment);
        while self.checkpoints.len() > room {
            self.spacing *= 2;
            self.checkpoints.retain(|tick, _| tick.is_multiple_of(self.spacing));
        }
    }
}
