//! Spreading batches over threads. Which thread takes a batch never shows in a result.

use std::sync::{Mutex, PoisonError};

use npcc_core::lane::{BATCH, Records};
use npcc_nav::{FloatMode, Search};
use rayon::prelude::*;

use super::archetype::Archetype;
use super::batch::BatchJob;
use super::outbox::Outbox;
use super::profile::{Stopwatch, Totals};
use super::simulation::{Globals, Simulation};
use crate::storage::batch::Batch;
use crate::storage::columns::Columns;
use crate::storage::packing::Packing;
use crate::storage::population::StoredBatch;
use crate::storage::prefetch::{self, Prefetch};
use crate::storage::simd::*;
use crate::storage::threads::{Crew, Threads};

/// Threads take runs of batches. Short runs let the others make up for a thread that started late or was slowed.
const RUNS_PER_THREAD: usize = 16;
const MAX_BATCHES_PER_RUN: usize = 32;
/// After a batch with fewer awake, most of the next is likely to be passed over.
const PREFETCH_FROM_AWAKE: usize = 16;

#[derive(Default)]
pub(crate) struct Workers {
    pub threads: Threads,
    pub(super) crew: Crew,
    /// By thread. No lock is ever contended; they only let a thread reach its own.
    pub(super) locals: Vec<Mutex<Local>>,
    pub(super) profiling: bool,
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Local {
    scratch: Columns,
    buffers: Buffers,
    pub totals: Totals,
}

/// Memory that one thread reuses from batch to batch.
#[derive(Default)]
pub(super) struct Buffers {
    pub records: Records,
    pub search: Search,
    pub letters: Vec<u32>,
    pub packing: Packing,
}

/// One pass over the batches.
#[derive(Clone, Copy)]
struct Pass<'a> {
    globals: &'a Globals,
    job: fn(&mut BatchJob<'_>, &mut Stopwatch<'_>),
    profiling: bool,
    prefetches: bool,
}

/// Consecutive batches of one type.
struct Run<'a> {
    ty: usize,
    first_row: usize,
    /// The rows of the whole population.
    rows: usize,
    batches: &'a mut [StoredBatch],
    outboxes: &'a mut [Outbox],
}

impl Simulation {
    /// Runs a stretch of a tick on the world's pool, if it has enough NPCs. Other threads then stay awake from one
    /// phase to the next.
    pub(super) fn with_crew(&mut self, work: impl FnOnce(&mut Self) + Send) {
        let npcs = self.count_where(|entry| !entry.rests);
        let Some(pool) = self.workers.threads.pool_for(npcs) else { return work(self) };
        pool.install(|| {
            let _mode = FloatMode::set();
            self.workers.crew.has_pool = true;
            work(self);
            self.workers.crew.has_pool = false;
        });
    }

    /// Runs `job` on every batch of the types that are `wanted`.
    pub(super) fn for_each_batch(
        &mut self,
        wanted: fn(&Archetype) -> bool,
        job: fn(&mut BatchJob<'_>, &mut Stopwatch<'_>),
    ) {
        let npcs = self.count_where(|entry| !entry.rests);
        let (globals, workers) = (&self.globals, &mut self.workers);
        let pass = Pass { globals, job, profiling: workers.profiling, prefetches: npcs >= prefetch::FROM_NPCS };
        let is_wanted = |ty: usize| !globals.types[ty].rests && wanted(&globals.types[ty].archetype);
        if !workers.crew.has_pool {
            let types = self.populations.iter_mut().zip(&mut self.outboxes).enumerate();
            for (ty, (population, outboxes)) in types.filter(|&(ty, _)| is_wanted(ty)) {
                let run = Run { ty, first_row: 0, rows: population.rows, batches: &mut population.batches, outboxes };
                workers.first().run(pass, run);
            }
            return;
        }
        let threads = workers.crew.size();
        if workers.locals.len() < threads {
            workers.locals.resize_with(threads, Default::default);
        }
        let (locals, crew) = (&workers.locals, workers.crew);
        let types = self.populations.par_iter_mut().zip(&mut self.outboxes).enumerate().with_max_len(1);
        types.filter(|&(ty, _)| is_wanted(ty)).for_each(|(ty, (population, outboxes))| {
            let rows = population.rows;
            let length = (population.batches.len() / (RUNS_PER_THREAD * threads)).clamp(1, MAX_BATCHES_PER_RUN);
            let runs = population.batches.par_chunks_mut(length).zip(outboxes.par_chunks_mut(length));
            runs.enumerate().with_max_len(1).for_each(|(index, (batches, outboxes))| {
                let _mode = FloatMode::set();
                let local = &locals[crew.thread_index()];
                let mut local = local.lock().unwrap_or_else(PoisonError::into_inner);
                local.run(pass, Run { ty, first_row: index * length * BATCH, rows, batches, outboxes });
            });
        });
    }
}

impl Workers {
    pub(super) fn first(&mut self) -> &mut Local {
        if self.locals.is_empty() {
            self.locals.push(Mutex::default());
        }
        self.locals[0].get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Local {
    fn run(&mut self, pass: Pass<'_>, run: Run<'_>) {
        let (globals, entry) = (pass.globals, &pass.globals.types[run.ty]);
        let archetype = &*entry.archetype;
        for (index, Outbox { effects, requests }) in run.outboxes.iter_mut().enumerate() {
            let [stored, later @ ..] = &mut run.batches[index..] else { break };
            let scratch = if archetype.groups.is_some() { &mut stored.scratch } else { &mut self.scratch };
            scratch.grow_to(archetype.scratch_columns);
            let first_row = run.first_row + index * BATCH;
            let (lanes, mut awake) = ((run.rows - first_row).min(BATCH), LaneSet::default());
            dispatch!(globals.simd, simd => for v in vectors(simd, lanes) {
                awake.mark(v, v.awake(&stored.state));
            });
            let next = later.first().filter(|_| pass.prefetches && awake.len() >= PREFETCH_FROM_AWAKE);
            let batch = Batch {
                simd: globals.simd,
                tick: globals.state.tick,
                ty: run.ty,
                first_row,
                lanes,
                awake,
                state: &mut stored.state,
                scratch,
                think: archetype.think,
                effects,
                prefetch: next
                    .map(|next| Prefetch { cells: &next.state, pieces: &archetype.busy_pieces })
                    .unwrap_or_default(),
            };
            let mut job = BatchJob { globals, entry, archetype, batch, requests, buffers: &mut self.buffers };
            (pass.job)(&mut job, &mut Stopwatch::start(pass.profiling.then_some(&mut self.totals), Some(run.ty)));
        }
    }
}
