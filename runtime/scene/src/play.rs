//! What a scene and a recording have in common: each can be played a tick at a time, and looked at.

use std::ops::Range;

use npcc_runtime::{Entity, Snapshot};

use crate::error::Result;
use crate::names::EntityNames;
use crate::playback::Playback;
use crate::view::WorldView;

pub trait Play: Send {
    /// The file, as messages call it.
    fn name(&self) -> &str;

    fn view(&self) -> WorldView<'_>;

    /// The view's names, ready to say who is present.
    fn roll_call(&mut self) -> &EntityNames;

    /// Does all that comes before the next tick.
    fn prepare_tick(&mut self) -> Result<()>;

    /// Runs the tick that has been prepared. The world can then explain what `watched` decided.
    fn run_tick(&mut self, watched: Option<Entity>) -> Result<()>;

    /// Makes `tick`, which must be yet to come, the next to run.
    fn skip_to(&mut self, tick: u64) -> Result<()>;

    /// At most `most` of the things that happen on these ticks, each with a kind and a text for the timeline.
    fn marks(&self, ticks: Range<u64>, most: usize) -> Vec<(u64, &'static str, &str)>;

    /// How many inputs have had no effect.
    fn ignored(&self) -> u64;

    fn snapshot(&self) -> Snapshot;

    fn set_profiling(&mut self, on: bool);
}

impl Play for Playback {
    fn name(&self) -> &str {
        &self.scene.file.name
    }

    fn view(&self) -> WorldView<'_> {
        self.view()
    }

    fn roll_call(&mut self) -> &EntityNames {
        self.names()
    }

    fn prepare_tick(&mut self) -> Result<()> {
        self.prepare(&[])
    }

    fn run_tick(&mut self, watched: Option<Entity>) -> Result<()> {
        self.tick(watched);
        Ok(())
    }

    fn skip_to(&mut self, tick: u64) -> Result<()> {
        self.run_to(tick)
    }

    fn marks(&self, ticks: Range<u64>, most: usize) -> Vec<(u64, &'static str, &str)> {
        let entries = self.scene.entries_in(ticks).iter().take(most);
        entries.map(|entry| (entry.tick, "cue", self.scene.file.written(entry.range))).collect()
    }

    fn ignored(&self) -> u64 {
        self.ignored
    }

    fn snapshot(&self) -> Snapshot {
        self.snapshot()
    }

    fn set_profiling(&mut self, on: bool) {
        self.world.set_profiling(on);
    }
}
