//! Spreading batches over threads. Which thread takes a batch never shows in a result.

use std::sync::{Arc, Mutex, PoisonError};

use npcc_core::lane::{BATCH, Records};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Work;
use super::float_mode::FloatMode;
use super::profile::{Stopwatch, Tally};
use crate::blueprint::Blueprint;
use crate::columns::Columns;
use crate::population::Batch;
use crate::world::{Common, World};

/// With fewer NPCs than this, waking other threads costs more than they save.
const PARALLEL_FROM: usize = 4096;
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
    scratch: Columns,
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
        let (profiling, threads) = (workers.profiling, pool.as_ref().map_or(1, |pool| pool.current_num_threads()));
        if workers.locals.len() < threads {
            workers.locals.resize_with(threads, Default::default);
        }
        let Some(pool) = pool else {
            let local = workers.first();
            for (ty, population) in
                self.populations.iter_mut().enumerate().filter(|(ty, _)| wanted(&common.types[*ty].blueprint))
            {
                for (index, batch) in population.batches.iter_mut().enumerate() {
                    local.run(job, common, Rows { ty, first: index * BATCH, end: population.rows }, batch, profiling);
                }
            }
            return;
        };
        let locals = &workers.locals;
        pool.install(|| {
            let populations = self.populations.par_iter_mut().enumerate().with_max_len(1);
            populations.filter(|(ty, _)| wanted(&common.types[*ty].blueprint)).for_each(|(ty, population)| {
                let end = population.rows;
                // Short runs let a thread that started late or was slowed be made up for.
                population.batches.par_iter_mut().enumerate().with_max_len(8).for_each(|(index, batch)| {
                    let _mode = FloatMode::set();
                    let local = &locals[rayon::current_thread_index().unwrap_or(0)];
                    let mut local = local.lock().unwrap_or_else(PoisonError::into_inner);
                    local.run(job, common, Rows { ty, first: index * BATCH, end }, batch, profiling);
                });
            });
        });
    }
}

type Job = fn(&mut Work<'_>, &mut Stopwatch<'_>);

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
    fn run(&mut self, job: Job, common: &Common, rows: Rows, batch: &mut Batch, profiling: bool) {
        let entry = &common.types[rows.ty];
        let blueprint = &*entry.blueprint;
        let scratch = if blueprint.grouping.is_some() { &mut batch.scratch } else { &mut self.scratch };
        scratch.grow_to(blueprint.scratch_columns);
        let mut work = Work {
            common,
            entry,
            blueprint,
            ty: rows.ty,
            first_row: rows.first,
            lanes: (rows.end - rows.first).min(BATCH),
            state: &mut batch.state,
            scratch,
            outbox: &mut batch.outbox,
            buffers: &mut self.buffers,
        };
        job(&mut work, &mut Stopwatch::start(profiling.then_some(&mut self.tally), Some(rows.ty)));
    }
}
