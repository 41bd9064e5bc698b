//! Moving in a level: routes, walls and floors.
//!
//! Before motion, [`steer`] replaces each far goal with the next waypoint toward it. After motion, [`collide`] keeps
//! the step out of walls. Whatever needs a search waits for [`service`], which runs once all batches have.

mod collide;
mod columns;
mod crossings;
mod doors;
mod fields;
mod flicker;
mod forecasts;
mod free_floor;
mod level;
mod report;
mod requests;
mod service;
mod steer;
mod wander;
mod waypoints;

use std::collections::VecDeque;

use npcc_core::lane::{BATCH, Cells};
use npcc_core::model::{Controller, Point};
use npcc_core::program::body;
use npcc_core::program::intent::{self, Mode};
use npcc_nav::{Agent, Body, DoorId, Edits, Leg, Level, Search};
use serde::{Deserialize, Serialize};

pub(crate) use level::{Change, LevelEditor};
pub(crate) use requests::{Askers, QueuedRequest};
pub(crate) use service::RouteService;

use super::avoidance::{RouteEnd, StanceColumns};
use super::modes::{is_mode, with_mode};
use super::motion::Motion;
use super::shoves::Shove;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::entities::Roster;
use crate::storage::layout::LayoutBuilder;
use crate::storage::mobility::Mobility;
use crate::storage::population::Population;
use crate::storage::reuse::clone_in_place;
use columns::{PURPOSE, RouteColumns};
use crossings::Crossings;
use fields::FlowField;
use flicker::Flicker;
use forecasts::Forecasts;
use free_floor::FreeFloor;
use report::Report;
use service::{Job, Searcher};
use wander::Wander;
use waypoints::WaypointPool;

/// Keeps a division finite when the length or rate that it divides by is 0.
const LEAST_DIVISOR: f32 = 1.0e-6;
/// A type that feels for walls finds routes only to goals within this many times its sight, or this many metres if
/// more.
const HORIZON_SIGHTS: f32 = 1.5;
const MIN_HORIZON: f32 = 20.0;

/// Hashed, saved and checkpointed with the rest of the state.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct NavigationState {
    /// The fingerprint of the level that the rest of this belongs to.
    fingerprint: Option<u64>,
    edits: Edits,
    version: u32,
    /// Where the level has changed since the last tick.
    changes: Vec<Change>,
    #[serde(default)]
    flickers: Vec<Flicker>,
    /// The doors that have opened or shut since routes were last steered along.
    #[serde(default)]
    pub switched_doors: Vec<DoorId>,
    /// Steps of search in a tick, if the host has set that.
    budget: Option<u32>,
    /// Oldest first.
    queue: VecDeque<QueuedRequest>,
    /// The search for the head of the queue, if it ran out of budget.
    job: Option<Job>,
    fields: Vec<FlowField>,
    stops: WaypointPool,
}
clone_in_place!(NavigationState {
    fingerprint,
    edits,
    version,
    changes,
    flickers,
    switched_doors,
    budget,
    queue,
    job,
    fields,
    stops
});

/// The memory of searches. It is not saved, and losing it never changes a result.
#[derive(Default)]
pub(crate) struct NavigationCache {
    job: Searcher,
    /// One for each of the state's fields.
    fields: Vec<Searcher>,
    legs: Vec<Leg>,
    forecasts: Forecasts,
}

/// What navigation reads of the world beyond its batch.
pub(crate) struct NavigationContext<'a> {
    pub level: Option<&'a Level>,
    pub state: &'a NavigationState,
    pub roster: &'a Roster,
    pub seed: u64,
}

impl NavigationState {
    /// Changes whenever the level does.
    pub fn level_version(&self) -> u32 {
        self.version
    }

    pub fn set_budget(&mut self, steps: Option<u32>) {
        self.budget = steps.map(|steps| steps.max(1));
    }

    /// How many NPCs are waiting for a route.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    pub fn enqueue(&mut self, requests: &mut Vec<QueuedRequest>) {
        self.queue.extend(requests.drain(..));
    }
}

/// One type's settings and columns.
pub(crate) struct Navigation {
    body: Body,
    pub mobility: Mobility,
    /// Whether any of its moves may ask for a stealthy route.
    sneaks: bool,
    /// The level is not mapped for a body that never moves.
    is_fixed: bool,
    motion: Motion,
    wander: Option<Wander>,
    /// In a level, if the type ever needs a route.
    route: Option<RouteColumns>,
    /// With a route, if the type lists any.
    crossings: Option<Crossings>,
    /// In a level.
    free_floor: Option<FreeFloor>,
    flees_by_route: bool,
    drives_by_route: bool,
    /// Whether it walks among others under every action, and so seldom gets to touch a corner.
    jostles: bool,
    /// It walks straight at goals farther than this, in metres. Infinite unless the type feels for walls.
    horizon: f32,
    /// If the kernel reads how its move went.
    report: Option<Report>,
}

impl Navigation {
    pub fn new(
        layout: &mut LayoutBuilder<'_>,
        motion: &Motion,
        mobility: &Mobility,
        stance: Option<StanceColumns>,
    ) -> Self {
        let (model, program) = (layout.model, layout.program);
        let uses = |mode| program.modes.contains(&mode);
        let drives_by_route = uses(Mode::DriveTo) && matches!(model.movement.controller, Some(Controller::Crowd(_)));
        let routes = drives_by_route || [Mode::Go, Mode::Wander, Mode::FleeRouted].into_iter().any(uses);
        let jostles = model.movement.avoid.is_some();
        let sight = model.senses.sight.as_ref().map_or(0.0, |sight| sight.max_range);
        Self {
            body: mobility.agent(false).body,
            mobility: mobility.clone(),
            jostles,
            sneaks: program.sneaks,
            is_fixed: model.movement.is_fixed,
            motion: *motion,
            wander: uses(Mode::Wander).then(|| Wander::new(layout, stance.map(|columns| columns.stance))),
            route: (layout.has_level && routes)
                .then(|| RouteColumns::new(layout, uses(Mode::FleeRouted), jostles || drives_by_route)),
            crossings: routes.then(|| Crossings::new(layout, mobility)).flatten(),
            free_floor: layout.has_level.then(|| FreeFloor::new(layout)),
            flees_by_route: uses(Mode::FleeRouted),
            drives_by_route,
            horizon: if model.senses.wall_ahead > 0.0 {
                (HORIZON_SIGHTS * sight).max(MIN_HORIZON)
            } else {
                f32::INFINITY
            },
            report: Report::new(layout),
        }
    }

    pub fn route_end(&self) -> Option<RouteEnd> {
        self.route.as_ref().map(|route| RouteEnd { goal: route.goal, rest: route.rest })
    }

    /// The agents to map a level for beforehand, so that no tick has to.
    pub fn agents(&self) -> impl Iterator<Item = Agent> {
        [false, true]
            .into_iter()
            .filter(|&stealth| !stealth || self.sneaks)
            .map(|stealth| self.mobility.agent(stealth).clone())
    }

    /// Before motion, which knows only `Face`, `Go` and `Flee`: rewrites `Wander` and `FleeRouted` as
    /// those (on open ground too), and in a level puts the next waypoint in the intent's target, for a
    /// crowd's `DriveTo` as well, with the rest of the route's length in `motion.beyond`.
    pub fn steer(
        &self,
        batch: &mut Batch<'_>,
        context: &NavigationContext<'_>,
        search: &mut Search,
        requests: &mut Vec<QueuedRequest>,
    ) {
        if let Some(report) = self.report {
            report.keep_intent(batch);
        }
        if let Some(wander) = &self.wander {
            wander.steer(self, batch, context, search);
        }
        match (&self.route, context.level, self.motion.beyond) {
            (Some(route), Some(level), Some(beyond)) => {
                if let Some(crossings) = &self.crossings {
                    crossings.flag_routes(route, batch);
                }
                self.note_doors(route, level, batch, context.state);
                steer::along_routes(self, route, level, beyond, batch, context, requests)
            }
            (.., Some(beyond)) => batch.scratch.fill_column(beyond, batch.lanes, 0),
            _ if self.flees_by_route => {
                let modes = batch.scratch.words_mut(intent::MODE)[..batch.lanes].iter_mut();
                modes
                    .filter(|word| is_mode(**word, Mode::FleeRouted))
                    .for_each(|word| *word = with_mode(*word, Mode::Flee));
            }
            _ => {}
        }
    }

    /// After motion: in a level, slides the step from `motion.before` along walls, follows the floor,
    /// and corrects `move_status` and `move_shortfall`. It never moves a `HOST_MOVED` lane.
    pub fn collide(&self, batch: &mut Batch<'_>, context: &NavigationContext<'_>) {
        if let (Some(level), Some(before), Some(floor)) = (context.level, self.motion.before, self.free_floor) {
            collide::steps(self, level, before, floor, batch, context);
        }
        if let Some(report) = self.report {
            report.write(self, batch, context);
        }
    }

    /// Moves a body by a shove, along any wall in its way.
    pub fn shove(&self, level: Option<&Level>, columns: &mut [Cells], lane: usize, shove: &mut Shove) {
        let (pos, step) = (columns.point(body::POS, lane), shove.step());
        let Some(level) = level else {
            return columns.set_point(body::POS, lane, [pos[0] + step[0], pos[1], pos[2] + step[1]]);
        };
        let is_on_link =
            self.route.as_ref().is_some_and(|route| columns.word(route.flags, lane) & columns::ON_LINK != 0);
        if !is_on_link && let Some(slide) = self.mobility.walkable(level, false).slide(pos, step) {
            columns.set_point(body::POS, lane, slide.position);
            shove.deflect(|vel| collide::along_walls(vel, slide.walls));
            self.note_teleport(columns, lane);
        }
    }

    /// The points that an NPC has yet to walk to.
    pub fn remaining_route(&self, columns: &[Cells], lane: usize, state: &NavigationState) -> Vec<Point> {
        let route = self.route.as_ref().filter(|route| columns.word(route.flags, lane) & PURPOSE != 0);
        let Some(route) = route else { return Vec::new() };
        match route.stop(columns, lane, &state.stops) {
            Some(stop) => state.stops.onward(stop).map(|stop| stop.position).collect(),
            None if is_mode(columns.word(route.flags, lane), Mode::FleeRouted) => Vec::new(),
            None => vec![columns.point(route.goal, lane)],
        }
    }

    /// The NPC is leaving, falling asleep or changing type.
    pub fn release(&self, columns: &mut [Cells], lane: usize, state: &mut NavigationState) {
        state.stops.free(columns.word(body::REFERENCE, lane));
        if let Some(floor) = self.free_floor {
            floor.forget(columns, lane);
        }
        if let Some(crossings) = &self.crossings {
            crossings.end(columns, lane);
        }
        if let Some(route) = &self.route {
            columns.set_word(route.flags, lane, 0);
        }
    }

    /// The host has put the NPC somewhere, from where its route may be no use.
    pub fn note_teleport(&self, columns: &mut [Cells], lane: usize) {
        if let Some(route) = &self.route {
            columns.words_mut(route.flags)[lane] |= columns::DOUBTED;
        }
    }

    /// Has every NPC of the type plan anew.
    pub fn drop_routes(&self, population: &mut Population) {
        for batch in &mut population.batches {
            if let Some(route) = &self.route {
                batch.state.words_mut(route.flags).fill(0);
            }
            if let Some(crossings) = &self.crossings {
                (0..BATCH).for_each(|lane| crossings.forget(&mut batch.state, lane));
            }
            if let Some(floor) = self.free_floor {
                (0..BATCH).for_each(|lane| floor.forget(&mut batch.state, lane));
            }
        }
    }
}

/// Whether a wall keeps a body from a goal near it, other than the solid that the goal is in.
pub(crate) fn is_walled_off(level: &Level, pos: Point, goal: Point) -> bool {
    level.wall_between_feet(pos, [goal[0], level.floor_at(goal).unwrap_or(pos[1]), goal[2]])
}
