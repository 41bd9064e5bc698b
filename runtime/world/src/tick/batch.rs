//! What a tick does to one batch, on whichever thread takes it.

use npcc_core::lane::{Call, Records, Walls};
use npcc_core::model::Point;
use npcc_core::program::body;

use super::archetype::Archetype;
use super::outbox::Requests;
use super::profile::{Phase, Stopwatch};
use super::simulation::{Globals, TypeEntry};
use super::workers::Buffers;
use crate::movement::fixed;
use crate::movement::navigation::{NavigationContext, is_walled_off};
use crate::senses::SenseContext;
use crate::society::mailboxes::MailContext;
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::population::flags;

/// In a staggered type, NPCs take their turns to think in blocks of this many ids.
const IDS_PER_TURN: u32 = 64;

/// One batch, with the parts of the world from which its features get their contexts.
pub(super) struct BatchJob<'a> {
    pub globals: &'a Globals,
    pub entry: &'a TypeEntry,
    pub archetype: &'a Archetype,
    pub batch: Batch<'a>,
    pub requests: &'a mut Requests,
    /// This thread's, to reuse.
    pub buffers: &'a mut Buffers,
}

pub(super) fn collect_rays(job: &mut BatchJob<'_>, stopwatch: &mut Stopwatch<'_>) {
    job.clear_removed_entities();
    if job.batch.any_awake() {
        job.tune_senses();
        job.archetype.senses.collect_rays(&job.batch, &job.sense_context(), &mut job.requests.rays);
        stopwatch.lap(Phase::Sense);
    }
}

pub(super) fn sense(job: &mut BatchJob<'_>, stopwatch: &mut Stopwatch<'_>) {
    job.clear_removed_entities();
    if job.batch.any_awake() {
        job.tune_senses();
        if let Some(watch) = &job.globals.watch {
            watch.before_sensing(job);
        }
        job.fill_inputs();
        stopwatch.lap(Phase::Sense);
    }
}

pub(super) fn run(job: &mut BatchJob<'_>, stopwatch: &mut Stopwatch<'_>) {
    if job.archetype.groups.is_none() {
        sense(job, stopwatch);
    }
    if !job.batch.any_awake() {
        return;
    }
    if let Some(watch) = &job.globals.watch {
        watch.before_deciding(job);
    }
    let mut records = std::mem::take(&mut job.buffers.records);
    let prefetch = job.batch.prefetch.for_kernel();
    job.archetype.compiled.code.run_prefetching(job.call(&mut records), prefetch);
    stopwatch.lap(Phase::Decide);
    job.apply_records(&records);
    job.buffers.records = records;
    if !job.archetype.model().is_thing {
        job.act();
    }
    stopwatch.lap(Phase::Move);
}

impl<'a> BatchJob<'a> {
    pub fn sense_context(&self) -> SenseContext<'a> {
        let globals = self.globals;
        SenseContext {
            index: &globals.senses,
            noises: &globals.state.noises,
            level: globals.level.as_ref(),
            directory: &globals.directory,
            poses: &globals.poses,
            visibility: &globals.state.visibility,
            factions: &self.entry.factions,
            host_rays: globals
                .has_host_rays
                .then(|| globals.clear_rays.get(self.requests.first_ray..).unwrap_or_default()),
        }
    }

    pub fn mail_context(&self) -> MailContext<'a> {
        let (globals, signals) = (self.globals, &self.archetype.signals);
        MailContext {
            mail: &globals.state.mail,
            index: &globals.mail,
            directory: &globals.directory,
            signals,
            factions: &self.entry.factions,
        }
    }

    pub fn call<'c>(&'c mut self, records: &'c mut Records) -> Call<'c> {
        let (uniforms, tables) = (&self.entry.uniforms.words, self.globals.tables(self.entry));
        Call {
            state: self.batch.state,
            scratch: self.batch.scratch,
            uniforms,
            tables,
            walls: self.globals.level.is_some().then_some(self.globals),
            lanes: self.batch.lanes,
            records,
        }
    }

    /// Works out the settings of senses that vary.
    fn tune_senses(&mut self) {
        if let Some(code) = &self.archetype.compiled.senses_code {
            let mut records = std::mem::take(&mut self.buffers.records);
            code.run(self.call(&mut records));
            self.buffers.records = records;
        }
    }

    fn clear_removed_entities(&mut self) {
        if !self.globals.state.roster.any_retiring() {
            return;
        }
        self.archetype.senses.note_removals(&mut self.batch, &self.globals.directory);
        for &column in &self.archetype.entity_columns {
            for reference in &mut self.batch.state.words_mut(column)[..self.batch.lanes] {
                if *reference != 0 && self.globals.directory.entity(*reference).is_none() {
                    *reference = 0;
                }
            }
        }
    }

    /// Fills the kernel's inputs, those of groups aside.
    fn fill_inputs(&mut self) {
        self.choose_thinkers();
        let (archetype, context) = (self.archetype, self.sense_context());
        archetype.incoming.fill(&mut self.batch, &self.globals.incoming);
        archetype.signals.fill(&mut self.batch, &self.globals.state.signals, &self.entry.factions);
        let mail = self.mail_context();
        archetype.mailboxes.fill(&mut self.batch, &mail, &mut self.buffers.letters);
        archetype.senses.perceive(&mut self.batch, &context);
        if let Some(areas) = &archetype.areas {
            areas.sense(&mut self.batch, context.level);
        }
    }

    /// In a staggered type, marks the lanes whose turn it is to think.
    fn choose_thinkers(&mut self) {
        let batch = &mut self.batch;
        let Some(think) = batch.think else { return };
        let every = u64::from(self.globals.state.types[batch.ty].think_every);
        // Ids rise along a batch, so the division is made once for each block.
        let (mut block, mut has_turn) = (u32::MAX, false);
        for lane in 0..batch.lanes {
            let index = batch.state.word(body::ID, lane) / IDS_PER_TURN;
            if index != block {
                (block, has_turn) = (index, (batch.tick + u64::from(index)).is_multiple_of(every));
            }
            let fresh = batch.state.word(body::FLAGS, lane) & flags::FRESH != 0;
            batch.scratch.set_word(think, lane, mask(batch.is_awake(lane) && (has_turn || fresh)));
        }
    }

    /// Turns the kernel's intent into movement.
    fn act(&mut self) {
        let archetype = self.archetype;
        archetype.queries.note_waiting(&self.batch, &mut self.requests.queries);
        if archetype.model().movement.is_fixed {
            self.turn_in_place();
        } else {
            self.walk();
        }
        archetype.senses.note_movement(&mut self.batch);
        if let Some(animation) = &archetype.animation {
            animation.pick(&mut self.batch, archetype.motion.want);
        }
    }

    fn turn_in_place(&mut self) {
        let (archetype, batch) = (self.archetype, &mut self.batch);
        fixed::hold_still(batch);
        archetype.motion.want(batch);
        if let Some(avoidance) = &archetype.avoidance {
            avoidance.steer(batch, &self.globals.layers, &mut self.buffers.packing);
        }
        archetype.motion.advance(batch);
        fixed::report(batch, archetype.program());
    }

    fn walk(&mut self) {
        let (globals, archetype, batch) = (self.globals, self.archetype, &mut self.batch);
        let context = NavigationContext {
            level: globals.level.as_ref(),
            state: &globals.state.navigation,
            roster: &globals.state.roster,
            seed: globals.state.seed,
        };
        archetype.hover.inspect(|hover| hover.set_down(batch));
        archetype.navigation.steer(batch, &context, &mut self.buffers.search, &mut self.requests.routes);
        archetype.areas.iter().for_each(|areas| areas.pace(batch));
        archetype.motion.want(batch);
        if let Some(controller) = &archetype.controller {
            controller.steer(batch, &self.entry.flock, &globals.routes);
        }
        if let Some(avoidance) = &archetype.avoidance {
            avoidance.steer(batch, &globals.layers, &mut self.buffers.packing);
        }
        archetype.motion.advance(batch);
        archetype.navigation.collide(batch, &context);
        archetype.avoidance.iter().for_each(|avoidance| avoidance.report(batch));
        archetype.hover.inspect(|hover| hover.lift(batch));
    }
}

impl Walls for Globals {
    fn is_between(&self, from: Point, to: Point) -> bool {
        self.level.as_ref().is_some_and(|level| is_walled_off(level, from, to))
    }
}
