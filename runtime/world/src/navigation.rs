//! Moving in a level: routes, walls and floors.
//!
//! Before motion, [`steer`] replaces each far goal with the next waypoint toward it. After motion, [`settle`] keeps
//! the step out of walls. Whatever needs a search waits for [`service`], which runs once all batches have.

mod level;
mod plan;
mod service;
mod settle;
mod steer;
mod stops;
mod wander;

use std::collections::VecDeque;

use npcc_core::lane::Column;
use npcc_core::math::{distance, ground_distance};
use npcc_core::model::Controller;
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};
use npcc_nav::{Body, Edits, Search, Waypoint};
use serde::{Deserialize, Serialize};

pub(crate) use level::{after_restore, after_rollback, level_version, validate};
pub(crate) use service::serve;

use crate::blueprint::Draft;
use crate::columns::Lanes;
use crate::entities::Place;
use crate::motion::Motion;
use crate::reuse::clone_in_place;
use crate::tick::Work;
use crate::world::World;
use level::Change;
use plan::Plan;
use service::{Field, Job, Searcher, Ticket};
use stops::Stops;
use wander::Wander;

/// Hashed, saved and checkpointed with the rest of the state.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct NavigationState {
    /// That of the level which all the rest belongs to.
    fingerprint: Option<u64>,
    edits: Edits,
    version: u32,
    /// Where the level has changed since the last tick.
    changes: Vec<Change>,
    budget: Option<u32>,
    /// Oldest first.
    queue: VecDeque<Ticket>,
    /// The search for the head of the queue, if it ran out of budget.
    job: Option<Job>,
    fields: Vec<Field>,
    stops: Stops,
}
clone_in_place!(NavigationState { fingerprint, edits, version, changes, budget, queue, job, fields, stops });

/// Never changes a result.
#[derive(Default)]
pub(crate) struct NavigationCache {
    job: Searcher,
    /// One for each of the state's fields.
    fields: Vec<Searcher>,
    waypoints: Vec<Waypoint>,
}

#[derive(Default)]
pub(crate) struct NavigationBuffers {
    search: Search,
}

/// A batch's requests, for [`serve`] to take.
#[derive(Default)]
pub(crate) struct NavigationOutbox {
    tickets: Vec<Ticket>,
}

/// One type's settings and columns.
pub(crate) struct Navigation {
    body: Body,
    motion: Motion,
    wander: Option<Wander>,
    /// In a level, if the type ever needs a route.
    plan: Option<Plan>,
    flees_by_route: bool,
    drives_by_route: bool,
    /// A type that feels for walls walks straight at goals beyond this.
    horizon: f32,
    /// If the kernel reads how its move went.
    report: Option<Report>,
}

#[derive(Clone, Copy)]
struct Report {
    status: Option<Column>,
    shortfall: Option<Column>,
    /// Scratch columns that keep the intent's mode and target as the kernel wrote them.
    mode: Column,
    target: Column,
}

impl Navigation {
    pub fn new(draft: &mut Draft<'_>, motion: &Motion) -> Self {
        let (model, program) = (draft.model, draft.program);
        let uses = |mode| program.modes.contains(&mode);
        let drives_by_route = uses(Mode::DriveTo) && matches!(model.movement.controller, Some(Controller::Crowd(_)));
        let routes = drives_by_route || [Mode::Go, Mode::Wander, Mode::FleeRouted].into_iter().any(uses);
        let sight = model.senses.sight.as_ref().map_or(0.0, |sight| sight.range);
        let (status, shortfall) = (program.move_status, program.move_shortfall);
        let reports = status.or(shortfall).is_some() && (draft.has_level || uses(Mode::Wander));
        Self {
            body: Body::new(model.movement.radius, model.movement.height).with_stealth(model.movement.stealth),
            motion: *motion,
            wander: uses(Mode::Wander).then(|| Wander::new(draft)),
            plan: (draft.has_level && routes).then(|| Plan::new(draft, uses(Mode::FleeRouted))),
            flees_by_route: uses(Mode::FleeRouted),
            drives_by_route,
            horizon: if model.senses.wall_ahead > 0.0 { (1.5 * sight).max(20.0) } else { f32::INFINITY },
            report: reports.then(|| Report { status, shortfall, mode: draft.scratch(1), target: draft.scratch(3) }),
        }
    }

    /// Before motion, which knows only `Face`, `Go` and `Flee`: rewrites `Wander` and `FleeRouted` as
    /// those (on open ground too), and in a level puts the next waypoint in the intent's target, for a
    /// crowd's `DriveTo` as well, with the rest of the route's length in `motion.beyond`.
    pub fn steer(&self, work: &mut Work<'_>) {
        if let Some(report) = self.report {
            work.scratch[report.mode as usize] = *work.scratch.words(intent::MODE);
            let target = intent::TARGET as usize;
            work.scratch.copy_within(target..target + 3, report.target as usize);
        }
        if let Some(wander) = &self.wander {
            wander.steer(self, work);
        }
        match (&self.plan, &work.common.level, self.motion.beyond) {
            (Some(plan), Some(level), Some(beyond)) => steer::along_routes(self, plan, level, beyond, work),
            (.., Some(beyond)) => work.scratch.fill_column(beyond, work.lanes, 0),
            _ if self.flees_by_route => {
                let modes = work.scratch.words_mut(intent::MODE)[..work.lanes].iter_mut();
                modes
                    .filter(|word| is_mode(**word, Mode::FleeRouted))
                    .for_each(|word| *word = with_mode(*word, Mode::Flee));
            }
            _ => {}
        }
    }

    /// After motion: in a level, slides the step from `motion.before` along walls, follows the floor,
    /// and corrects `move_status` and `move_shortfall`. It never moves a `HOST_MOVED` lane.
    pub fn settle(&self, work: &mut Work<'_>) {
        if let Some((level, before)) = work.common.level.as_ref().zip(self.motion.before) {
            settle::steps(self, level, before, work);
        }
        if let Some(report) = self.report {
            settle::report(self, report, work);
        }
    }
}

fn is_mode(word: u32, mode: Mode) -> bool {
    word & intent::MODE_BITS == mode as u32
}

fn with_mode(word: u32, mode: Mode) -> u32 {
    word & !intent::MODE_BITS | mode as u32
}

/// The NPC is leaving, falling asleep or changing type.
pub(crate) fn release(world: &mut World, place: Place) {
    let (state, lane) = world.populations[place.ty].row_mut(place.row);
    world.common.state.navigation.stops.free(state.word(body::REFERENCE, lane));
    if let Some(plan) = &world.common.types[place.ty].blueprint.navigation.plan {
        state.set_word(plan.flags, lane, 0);
    }
}

/// The host has put the NPC somewhere, from where its route may be no use.
pub(crate) fn displaced(world: &mut World, place: Place) {
    if let Some(plan) = &world.common.types[place.ty].blueprint.navigation.plan {
        let (state, lane) = world.populations[place.ty].row_mut(place.row);
        state.words_mut(plan.flags)[lane] |= plan::DOUBTED;
    }
}
