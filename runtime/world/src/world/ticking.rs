//! Running ticks, and the threads and time that they take.

use std::sync::Arc;

use rayon::ThreadPool;

use super::World;
use crate::senses::Ray;
use crate::storage::threads::Threads;
use crate::tick::profile::Timing;

impl World {
    /// Advances the world by a sixtieth of a second.
    pub fn tick(&mut self) {
        self.simulation.tick(None);
    }

    /// As [`World::tick`], with the host's physics in place of the level for line of sight.
    ///
    /// `cast` is called at most once, on this thread, with all of the tick's rays. It sets the matching
    /// flag of each ray that nothing blocks.
    pub fn tick_with_rays(&mut self, mut cast: impl FnMut(&[Ray], &mut [bool])) {
        self.simulation.tick(Some(&mut cast));
    }

    /// Sets how many threads a tick may use; 0 is one for each core, which is the default. With 1 no
    /// thread is ever started, and neither is one for a small world.
    pub fn set_threads(&mut self, threads: usize) {
        *self.simulation.threads_mut() = Threads::new(threads);
    }

    /// Runs ticks on the host's own pool.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        *self.simulation.threads_mut() = Threads::lent(pool);
    }

    /// For tests of determinism: senses and moves with vectors of at most 4, 8 or 16 lanes.
    #[doc(hidden)]
    pub fn limit_vector_width(&mut self, lanes: usize) {
        self.simulation.limit_vector_width(lanes);
    }

    /// Starts or stops timing ticks, and sets the counters to zero.
    pub fn set_profiling(&mut self, on: bool) {
        self.simulation.set_profiling(on);
    }

    /// The time spent since profiling started, in order of phase and then of type.
    pub fn profile(&self) -> Vec<Timing> {
        self.simulation.profile()
    }
}
