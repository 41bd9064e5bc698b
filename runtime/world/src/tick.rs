//! One tick: a little serial work, every batch through sense, kernel and move while it is in cache,
//! and then what the batches left in their outboxes, in order.

mod batch;
mod deciding_alone;
mod deliver;
pub(crate) mod explain;
pub(crate) mod feed;
mod float_mode;
pub(crate) mod prefetch;
pub(crate) mod profile;
pub(crate) mod workers;

pub(crate) use batch::Work;

use crate::senses::Ray;
use crate::society::{groups, signals};
use crate::world::World;
use crate::{controllers, message, navigation, poses, queries, route_props, senses};
use float_mode::FloatMode;
use profile::Phase;

/// Answers a tick's sight rays.
type CastRays<'a> = &'a mut dyn FnMut(&[Ray], &mut [bool]);

impl World {
    /// Advances the world by a sixtieth of a second.
    pub fn tick(&mut self) {
        self.advance(None);
    }

    /// As [`World::tick`], with the host's physics in place of the level for line of sight.
    ///
    /// `cast` is called at most once, on this thread, with all of the tick's rays. It sets the matching
    /// flag of each ray that nothing blocks.
    pub fn tick_with_rays(&mut self, mut cast: impl FnMut(&[Ray], &mut [bool])) {
        self.advance(Some(&mut cast));
    }

    fn advance(&mut self, cast: Option<CastRays<'_>>) {
        let mode = FloatMode::set();
        self.timed(Phase::Prepare, Self::prepare);
        if let Some(cast) = cast {
            self.for_each_batch(|_| true, batch::collect_rays);
            self.answer_rays(|rays, clear| mode.as_the_host_had_it(|| cast(rays, clear)));
        }
        self.sense_and_think_in_groups();
        self.for_each_batch(|_| true, batch::run);
        self.timed(Phase::Events, deliver::all);
        self.timed(Phase::Queries, queries::serve);
        self.timed(Phase::Routes, navigation::serve);
        self.common.host_rays = false;
        self.common.state.roster.finish_retiring();
        self.common.state.tick += 1;
    }

    pub(crate) fn prepare(&mut self) {
        self.events.clear();
        self.ignored.clear();
        self.common.moments.clear();
        self.compact();
        route_props::sweep(self);
        self.apply_awake_limit();
        message::apply_all(self);
        signals::sort(&mut self.common.state.signals);
        poses::publish(self);
        feed::prepare(&mut self.common);
        senses::prepare(self);
        controllers::prepare(self);
        queries::prepare(self);
    }

    /// Group rules read what all members sensed, so types with groups sense in a pass of their own.
    pub(crate) fn sense_and_think_in_groups(&mut self) {
        if self.common.types.iter().any(|ty| ty.blueprint.grouping.is_some()) {
            self.for_each_batch(|blueprint| blueprint.grouping.is_some(), batch::sense);
            self.timed(Phase::Groups, groups::think);
        }
    }

    fn answer_rays(&mut self, cast: impl FnOnce(&[Ray], &mut [bool])) {
        let (rays, clear) = (&mut self.common.rays, &mut self.common.clear_rays);
        rays.clear();
        for batch in self.populations.iter_mut().flat_map(|population| &mut population.batches) {
            batch.outbox.first_ray = rays.len();
            rays.append(&mut batch.outbox.rays);
        }
        clear.clear();
        clear.resize(rays.len(), false);
        if !rays.is_empty() {
            cast(rays, clear);
        }
        self.common.host_rays = true;
    }
}
