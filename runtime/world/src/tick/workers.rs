//! Spreading batches over threads. Which thread takes a batch never shows in a result.

use std::sync::{Arc, Mutex, PoisonError};

use npcc_core::lane::{BATCH, Records};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Work;
use super::float_mode::FloatMode;
use super::prefetch::{self, Ahead};
use super::profile::{Stopwatch, Tally};
use crate::blueprint::Blueprint;
use crate::columns::Columns;
use crate::population::Batch;
use crate::world::{Common, World};

/// With fewer NPCs than this, waking other threads costs more than they save.
const PARALLEL_FROM: usize = 4096;
const RUNS_PER_THREAD: usize = 16;
/// In batches.
const LONGEST_RUN: usize = 32;
const MAX_THREADS: usize = 256;

#[derive(Default)]
pub(crate) struct Workers {
    /// None is one for each core.
    threads: Option<usize>,
    /// Started when first needed, unless the host lent it.
    pool: Option<Arc<ThreadPool>>,
    /// By thread. No lock is ever contended; they only let a thread reach its own.
    pub(super) locals: Vec<Mutex<Local>>,
    pub(super) profiling: bool,
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Local {
    pub scratch: Columns,
    pub buffers: Buffers,
    pub tally: Tally,
}

/// Room that one thread reuses from batch to batch.
#[derive(Default)]
pub(crate) struct Buffers {
    pub records: Records,
    pub navigation: crate::navigation::NavigationBuffers,
}

impl World {
    /// Sets how many threads a tick may use; 0 is one for each core, which is the default. With 1 no
    /// thread is ever started, and neither is one for a small world.
    pub fn set_threads(&mut self, threads: usize) {
        self.workers.threads = (threads > 0).then_some(threads.min(MAX_THREADS));
        self.workers.pool = None;
    }

    /// Runs ticks on the host's own pool.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        self.workers.threads = Some(pool.current_num_threads());
        self.workers.pool = Some(pool);
    }

    /// For tests of determinism: senses and moves with the least instruction set of the platform.
    #[doc(hidden)]
    pub fn use_baseline_instructions(&mut self) {
        self.common.simd = crate::simd::SimdLevel::baseline();
    }

    /// Runs `job` on every batch of the types that are `wanted`.
    pub(super) fn for_each_batch(&mut self, wanted: fn(&Blueprint) -> bool, job: Job) {
        let npcs = self.len();
        let (common, workers) = (&self.common, &mut self.workers);
        let pool = if npcs >= PARALLEL_FROM { workers.pool() } else { None };
        let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let pace = Pace { profiling: workers.profiling, prefetches: npcs >= prefetch::FROM_NPCS };
        if workers.locals.len() < threads {
            workers.locals.resize_with(threads, Default::default);
        }
        let Some(pool) = pool else {
            let local = workers.first();
            for (ty, population) in
                self.populations.iter_mut().enumerate().filter(|(ty, _)| wanted(&common.types[*ty].blueprint))
            {
                local.run(job, common, Rows { ty, first: 0, end: population.rows }, &mut population.batches, pace);
            }
            return;
        };
        let locals = &workers.locals;
        pool.install(|| {
            let populations = self.populations.par_iter_mut().enumerate().with_max_len(1);
            populations.filter(|(ty, _)| wanted(&common.types[*ty].blueprint)).for_each(|(ty, population)| {
                let end = population.rows;
                // Short runs let a thread that started late or was slowed be made up for.
                let run = (population.batches.len() / (RUNS_PER_THREAD * threads)).clamp(1, LONGEST_RUN);
                population.batches.par_chunks_mut(run).enumerate().with_max_len(1).for_each(|(index, batches)| {
                    let _mode = FloatMode::set();
                    let local = &locals[rayon::current_thread_index().unwrap_or(0)];
                    let mut local = local.lock().unwrap_or_else(PoisonError::into_inner);
                    local.run(job, common, Rows { ty, first: index * run * BATCH, end }, batches, pace);
                });
            });
        });
    }
}

type Job = fn(&mut Work<'_>, &mut Stopwatch<'_>);

/// Never changes a result.
#[derive(Clone, Copy)]
struct Pace {
    profiling: bool,
    prefetches: bool,
}

struct Rows {
    ty: usize,
    first: usize,
    /// Of the whole population.
    end: usize,
}

impl Workers {
    /// Fills one output for each NPC, in runs that any thread may take. `job` gets a run and where it starts.
    pub(crate) fn fill<T: Send>(&mut self, outputs: &mut [T], job: impl Fn(usize, &mut [T]) + Sync) {
        const RUN: usize = 1024;
        let Some(pool) = (outputs.len() >= PARALLEL_FROM).then(|| self.pool()).flatten() else {
            return job(0, outputs);
        };
        pool.install(|| {
            outputs.par_chunks_mut(RUN).enumerate().for_each(|(index, run)| {
                let _mode = FloatMode::set();
                job(index * RUN, run);
            });
        });
    }

    /// The pool to use, if there is to be more than one thread and they can be started.
    fn pool(&mut self) -> Option<Arc<ThreadPool>> {
        let threads = *self.threads.get_or_insert_with(|| std::thread::available_parallelism().map_or(1, usize::from));
        if self.pool.is_none() && threads > 1 {
            let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("npcc-{index}"));
            self.pool = builder.build().ok().map(Arc::new);
            if self.pool.is_none() {
                self.threads = Some(1);
            }
        }
        self.pool.clone().filter(|_| threads > 1)
    }

    pub(super) fn first(&mut self) -> &mut Local {
        if self.locals.is_empty() {
            self.locals.push(Mutex::default());
        }
        self.locals[0].get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Local {
    fn run(&mut self, job: Job, common: &Common, rows: Rows, batches: &mut [Batch], pace: Pace) {
        let entry = &common.types[rows.ty];
        let blueprint = &*entry.blueprint;
        for index in 0..batches.len() {
            let [batch, later @ ..] = &mut batches[index..] else { break };
            let scratch = if blueprint.grouping.is_some() { &mut batch.scratch } else { &mut self.scratch };
            scratch.grow_to(blueprint.scratch_columns);
            let ahead = later
                .first()
                .filter(|_| pace.prefetches)
                .map(|next| Ahead { cells: &next.state, pieces: &blueprint.busy_pieces });
            let first_row = rows.first + index * BATCH;
            let mut work = Work {
                common,
                entry,
                blueprint,
                ty: rows.ty,
                first_row,
                lanes: (rows.end - first_row).min(BATCH),
                state: &mut batch.state,
                scratch,
                outbox: &mut batch.outbox,
                buffers: &mut self.buffers,
                ahead: ahead.unwrap_or_default(),
            };
            job(&mut work, &mut Stopwatch::start(pace.profiling.then_some(&mut self.tally), Some(rows.ty)));
        }
    }
}
