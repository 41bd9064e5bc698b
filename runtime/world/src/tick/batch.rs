//! What a tick does to one batch, on whichever thread takes it.

use npcc_core::lane::{Call, Cells, Records};
use npcc_core::program::body;

use super::prefetch::Ahead;
use super::profile::{Phase, Stopwatch};
use super::workers::Buffers;
use crate::blueprint::Blueprint;
use crate::columns::{Lanes, mask};
use crate::outbox::{self, Outbox};
use crate::population::flags;
use crate::society::signals;
use crate::world::{Common, TypeEntry};

/// One batch, and all that may be read or written while working on it.
pub(crate) struct Work<'a> {
    pub common: &'a Common,
    pub entry: &'a TypeEntry,
    pub blueprint: &'a Blueprint,
    /// The index of the type.
    pub ty: usize,
    pub first_row: usize,
    /// The lanes in use. Those that are not awake must keep their state and emit nothing.
    pub lanes: usize,
    pub state: &'a mut [Cells],
    /// Starts with leftovers from another batch.
    pub scratch: &'a mut [Cells],
    pub outbox: &'a mut Outbox,
    /// This thread's, to reuse.
    pub buffers: &'a mut Buffers,
    pub ahead: Ahead<'a>,
}

pub(super) fn collect_rays(work: &mut Work<'_>, watch: &mut Stopwatch<'_>) {
    work.clear_removed_entities();
    if work.any_awake() {
        work.blueprint.senses.collect_rays(work);
        watch.lap(Phase::Sense);
    }
}

pub(super) fn sense(work: &mut Work<'_>, watch: &mut Stopwatch<'_>) {
    work.clear_removed_entities();
    if work.any_awake() {
        if let Some(watched) = &work.common.watch {
            watched.before_sensing(work);
        }
        work.sense();
        watch.lap(Phase::Sense);
    }
}

pub(super) fn run(work: &mut Work<'_>, watch: &mut Stopwatch<'_>) {
    if work.blueprint.grouping.is_none() {
        sense(work, watch);
    }
    if !work.any_awake() {
        return;
    }
    if let Some(watched) = &work.common.watch {
        watched.before_deciding(work);
    }
    let mut records = std::mem::take(&mut work.buffers.records);
    let ahead = work.ahead.for_kernel();
    work.blueprint.compiled.code.run_fetching(work.call(&mut records), ahead);
    watch.lap(Phase::Decide);
    outbox::collect(work, &records);
    work.buffers.records = records;
    work.act();
    watch.lap(Phase::Move);
}

impl Work<'_> {
    pub fn is_awake(&self, lane: usize) -> bool {
        self.state.word(body::FLAGS, lane) & flags::AWAKE != 0
    }

    /// Gives a lane of a staggered type an extra think on this tick.
    pub fn wake(&mut self, lane: usize) {
        if let Some(think) = self.blueprint.think {
            self.scratch.set_word(think, lane, mask(true));
        }
    }

    fn any_awake(&self) -> bool {
        (0..self.lanes).any(|lane| self.is_awake(lane))
    }

    pub fn clear_removed_entities(&mut self) {
        if !self.common.state.roster.any_retiring() {
            return;
        }
        for &column in &self.blueprint.entity_columns {
            for reference in &mut self.state.words_mut(column)[..self.lanes] {
                if *reference != 0 && self.common.directory.entity(*reference).is_none() {
                    *reference = 0;
                }
            }
        }
    }

    /// Fills the kernel's inputs, those of groups aside.
    pub fn sense(&mut self) {
        let blueprint = self.blueprint;
        self.take_turns();
        blueprint.moments.fill(self);
        signals::fill(self);
        blueprint.senses.perceive(self);
    }

    fn take_turns(&mut self) {
        let Some(think) = self.blueprint.think else { return };
        let (tick, every) = (self.common.state.tick, u64::from(self.common.state.types[self.ty].think_every));
        // Ids rise along a batch, so the division is made once for each block of 64.
        let mut block = (u32::MAX, false);
        for lane in 0..self.lanes {
            let index = self.state.word(body::ID, lane) / 64;
            if index != block.0 {
                block = (index, (tick + u64::from(index)).is_multiple_of(every));
            }
            let fresh = self.state.word(body::FLAGS, lane) & flags::FRESH != 0;
            self.scratch.set_word(think, lane, mask(self.is_awake(lane) && (block.1 || fresh)));
        }
    }

    pub fn call<'c>(&'c mut self, records: &'c mut Records) -> Call<'c> {
        let feed = &self.entry.feed;
        let tables = feed.tables(self.common);
        Call { state: self.state, scratch: self.scratch, uniforms: &feed.uniforms, tables, lanes: self.lanes, records }
    }

    /// Turns the kernel's intent into movement.
    fn act(&mut self) {
        let blueprint = self.blueprint;
        blueprint.queries.survey(self);
        blueprint.navigation.steer(self);
        blueprint.motion.want(self);
        if let Some(controller) = &blueprint.controller {
            controller.steer(self);
        }
        blueprint.motion.advance(self);
        blueprint.navigation.settle(self);
        blueprint.senses.note_movement(self);
        if let Some(animation) = &blueprint.animation {
            animation.pick(self);
        }
    }
}
