//! The threads that a world may use. Which of them does a piece of work never shows in a result.

use std::sync::Arc;

use npcc_nav::FloatMode;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With fewer NPCs than this, waking other threads costs more than they save.
const PARALLEL_FROM: usize = 4096;
const MAX_THREADS: usize = 256;

#[derive(Default)]
pub(crate) struct Threads {
    /// None is one for each core.
    count: Option<usize>,
    /// Started when first needed, unless the host lent it.
    pool: Option<Arc<ThreadPool>>,
}

impl Threads {
    /// 0 is one for each core.
    pub fn new(count: usize) -> Self {
        Self { count: (count > 0).then_some(count.min(MAX_THREADS)), pool: None }
    }

    pub fn lent(pool: Arc<ThreadPool>) -> Self {
        Self { count: Some(pool.current_num_threads()), pool: Some(pool) }
    }

    /// The pool to use for this many NPCs, if more than one thread is worth it and they can be started.
    pub fn pool_for(&mut self, npcs: usize) -> Option<Arc<ThreadPool>> {
        if npcs < PARALLEL_FROM {
            return None;
        }
        let count = *self.count.get_or_insert_with(|| std::thread::available_parallelism().map_or(1, usize::from));
        if self.pool.is_none() && count > 1 {
            let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("npcc-{index}"));
            self.pool = builder.build().ok().map(Arc::new);
            if self.pool.is_none() {
                self.count = Some(1);
            }
        }
        self.pool.clone().filter(|_| count > 1)
    }
}

/// Shares work out within a tick, which runs on its pool if it has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Crew {
    pub has_pool: bool,
}

impl Crew {
    pub fn size(self) -> usize {
        if self.has_pool { rayon::current_num_threads() } else { 1 }
    }

    /// Below [`Crew::size`], and different on each of its threads.
    pub fn thread_index(self) -> usize {
        rayon::current_thread_index().filter(|_| self.has_pool).unwrap_or(0)
    }

    pub fn join(self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if !self.has_pool {
            first();
            return second();
        }
        rayon::join(|| in_float_mode(first), || in_float_mode(second));
    }

    /// Calls `job` on runs of `length` items, on any thread, each with the index of its first. Without a pool, all are
    /// one run.
    pub fn share<T: Send>(self, items: &mut [T], length: usize, job: impl Fn(usize, &mut [T]) + Sync) {
        if !self.has_pool || items.len() <= length {
            return job(0, items);
        }
        let runs = items.par_chunks_mut(length).enumerate().with_max_len(1);
        runs.for_each(|(index, run)| in_float_mode(|| job(index * length, run)));
    }
}

fn in_float_mode(work: impl FnOnce()) {
    let _mode = FloatMode::set();
    work();
}
