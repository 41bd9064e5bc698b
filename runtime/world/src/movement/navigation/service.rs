//! Finds routes, oldest request first, until the tick's budget is spent.
//!
//! A search that runs out of budget goes on next tick. The state records only what it is for and how many steps it
//! has taken: that is enough to bring a lost search back to the same point, so a restore changes nothing.

use npcc_core::math::mix;
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode};
use npcc_nav::{Body, Leg, Level, Passage, Permits, RouteStatus, Search, Trip, Walkable, Way};
use serde::{Deserialize, Serialize};

use super::columns::{CARRIED, DOUBTED, ON_LINK, OUTDATED, PURPOSE, PURSUING, QUEUED, SHORT, WALLED_OFF, WANTS_ROUTE};
use super::{Navigation, NavigationCache, NavigationState, crossings, ground_distance, is_mode, is_walled_off};
use crate::storage::columns::Lanes;
use crate::storage::entities::Directory;
use crate::storage::population::Population;
use crate::values::Entity;

/// Steps of search in a tick, unless the host says otherwise; a large world gets one more for every so many NPCs.
const BUDGET: u32 = 8192;
const NPCS_PER_EXTRA_STEP: usize = 8;
/// What taking a request costs, in steps, and how many cells of a straight line cost one.
const REQUEST_COST: u32 = 4;
const CELLS_PER_STEP: f32 = 8.0;
/// This many requests for one goal, among the next so many, get a flow field.
const CROWD: usize = 8;
const LOOK_AHEAD: usize = 64;
pub(super) const MAX_FLOW_FIELDS: usize = 4;
/// A pursuer may take a field that leads to where its goal was, if that is within this share of its distance.
const FIELD_LAG: f32 = 0.08;
/// A flight aims this far past its distance, in metres, since a walker stops short of its aim.
const FLIGHT_MARGIN: f32 = 0.25;

/// A place in the queue. What the NPC wants is read when its turn comes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct QueuedRequest {
    npc: Entity,
    /// A hash of the goal, for spotting crowds.
    goal: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Request {
    npc: Entity,
    purpose: u32,
    body: Body,
    #[serde(default)]
    terms: Terms,
    from: Point,
    goal: Point,
    /// For a flight.
    range: f32,
}

/// All that a search depends on, besides the body and the level.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Terms {
    /// Stands for the costs of the type's areas and crossings.
    costs: u64,
    permits: Permits,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Job {
    request: Request,
    steps: u32,
}

/// A search outward from one goal, which every NPC bound there shares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct FlowField {
    body: Body,
    #[serde(default)]
    terms: Terms,
    end: Point,
    steps: u32,
    pub last_used: u64,
}

/// The memory of a [`Job`] or a [`FlowField`].
#[derive(Default)]
pub(super) struct Searcher {
    search: Search,
    /// Whether the search is where the state says.
    pub is_current: bool,
}

pub(crate) struct RouteService<'a> {
    state: &'a mut NavigationState,
    cache: &'a mut NavigationCache,
    tick: u64,
    /// Steps left. A route that is found is always delivered, so this can fall below 0.
    budget: i64,
}

enum Progress {
    /// The legs are in the cache. There is no trip if the body fits nowhere.
    Done(Option<Trip>),
    OutOfBudget,
}

impl QueuedRequest {
    pub fn new(npc: Entity, goal: Point) -> Self {
        Self { npc, goal: mix(&goal.map(|part| u64::from(part.to_bits()))) as u32 }
    }
}

impl<'a> RouteService<'a> {
    /// The service for one tick of a world of `npcs` NPCs.
    pub fn new(state: &'a mut NavigationState, cache: &'a mut NavigationCache, tick: u64, npcs: usize) -> Self {
        let budget = state.budget.unwrap_or(BUDGET + (npcs / NPCS_PER_EXTRA_STEP) as u32).into();
        Self { state, cache, tick, budget }
    }

    /// Serves requests until the budget is spent. Call after all batches have run.
    pub fn serve<'n>(
        mut self,
        level: &Level,
        directory: &Directory,
        populations: &mut [Population],
        navigation_of: impl Fn(usize) -> &'n Navigation,
    ) {
        self.state.changes.clear();
        let mut walkable: Option<((usize, bool), Walkable<'_>)> = None;
        while let Some(&QueuedRequest { npc, .. }) = self.state.queue.front().filter(|_| self.budget > 0) {
            let unfinished = self.state.job.take();
            let location = directory.locate(npc).ok();
            let navigation = location.map(|location| navigation_of(location.ty));
            let Some(((location, navigation), route)) =
                location.zip(navigation).zip(navigation.and_then(|n| n.route.as_ref()))
            else {
                self.state.queue.pop_front();
                continue;
            };
            let (columns, lane) = populations[location.ty].row_mut(location.row);
            let flags = columns.word(route.flags, lane);
            if flags & (WANTS_ROUTE | ON_LINK | CARRIED) != WANTS_ROUTE {
                // One that is on a link plans again when it lands, since its goal then seems new.
                let forgotten = if flags & WANTS_ROUTE != 0 { PURPOSE | WANTS_ROUTE } else { 0 };
                columns.set_word(route.flags, lane, flags & !(QUEUED | forgotten));
                self.state.queue.pop_front();
                continue;
            }
            let (mobility, stealth) = (&navigation.mobility, flags & intent::STEALTH != 0);
            let permits = match flags & intent::ON_FOOT {
                0 => mobility.permits(columns, lane),
                _ => Permits { walks_only: true, ..Permits::default() },
            };
            // A host action may be carrying it over, so one that waits at a crossing is routed from the near end.
            let waiting = navigation.crossings.as_ref().and_then(|it| Some((it, it.waiting_at(columns, lane)?)));
            let request = Request {
                npc,
                purpose: flags & PURPOSE,
                body: mobility.agent(stealth).body,
                terms: Terms { costs: mobility.terms, permits },
                from: waiting.map_or(columns.point(body::POS, lane), |(_, (_, from))| from),
                goal: columns.point(route.goal, lane),
                range: route.range.map_or(0.0, |column| columns.number(column, lane)),
            };
            let unfinished = unfinished.filter(|job| job.request.matches(&request));
            let request = unfinished.map_or(request, |job| job.request);
            let walker = (location.ty, stealth);
            walkable.take_if(|(known, _)| *known != walker);
            let (_, walkable) = walkable.get_or_insert_with(|| (walker, mobility.walkable(level, stealth)));
            mobility.permit(walkable, permits);
            let progress = self.find(walkable, request, unfinished, flags & PURSUING != 0, level.cell_size());
            let Progress::Done(trip) = progress else { break };
            self.state.queue.pop_front();

            let shortfall = request.shortfall(trip, level);
            let is_short = shortfall > 0.9 * ARRIVAL;
            if let Some(trip) = trip.filter(|_| shortfall > 0.0 && !is_short) {
                // The goal is just too near a wall to stand on, but leaning toward it is near enough to arrive.
                self.cache.legs.push(walk_to([request.goal[0], trip.end()[1], request.goal[2]]));
            }
            let start = trip.map_or(request.from, |trip| trip.start());
            let is_walled = |trip: Trip| route.shortfall.is_some() && is_walled_off(level, trip.end(), request.goal);
            let short = if is_short { SHORT | if trip.is_some_and(is_walled) { WALLED_OFF } else { 0 } } else { 0 };
            columns.set_point(route.goal, lane, request.goal);
            route.shortfall.inspect(|&column| columns.set_number(column, lane, shortfall.max(ARRIVAL.next_up())));
            if let Some((crossings, (passage, _))) = waiting {
                if crossings::is_on_route(passage, level, start, &self.cache.legs) {
                    columns.set_word(
                        route.flags,
                        lane,
                        flags & !(QUEUED | WANTS_ROUTE | SHORT | WALLED_OFF) | OUTDATED | short,
                    );
                    continue;
                }
                crossings.end(columns, lane);
            }
            crossings::unmark_plain_links(level, &mut self.cache.legs);
            let first = self.state.stops.store(npc.reference as u32, start, &self.cache.legs);
            // The NPC has walked on while a long search ran.
            let doubted = if unfinished.is_some() || waiting.is_some() { DOUBTED } else { 0 };
            columns.set_word(route.flags, lane, request.purpose | doubted | short);
            route.aim_at(columns, lane, start);
            first.inspect(|(index, stop)| route.head_for(columns, lane, *index, stop));
        }
    }
}

impl Job {
    pub fn is_sound(&self) -> bool {
        self.request.from.iter().chain(&self.request.goal).all(|part| part.is_finite())
    }
}

impl Request {
    fn is_on_foot(&self) -> bool {
        self.purpose & intent::ON_FOOT != 0
    }

    fn matches(&self, other: &Self) -> bool {
        (self.npc, self.purpose, self.body, self.terms) == (other.npc, other.purpose, other.body, other.terms)
    }

    /// How far from its goal the route ends; the largest number if on another storey, or if a flight is cornered.
    fn shortfall(&self, trip: Option<Trip>, level: &Level) -> f32 {
        let Some(trip) = trip else { return f32::MAX };
        if is_mode(self.purpose, Mode::FleeRouted) {
            let is_stuck = trip.status() != RouteStatus::Found && ground_distance(trip.start(), trip.end()) < 0.5;
            return if is_stuck { f32::MAX } else { 0.0 };
        }
        let floor = level.floor_at(self.goal).unwrap_or(self.goal[1]);
        if self.body.fly == 0.0 && (floor - trip.end()[1]).abs() > self.body.height {
            f32::MAX
        } else {
            ground_distance(trip.end(), self.goal).min(f32::MAX)
        }
    }
}

impl RouteService<'_> {
    fn find(
        &mut self,
        walkable: &Walkable<'_>,
        request: Request,
        unfinished: Option<Job>,
        pursues: bool,
        cell_size: f32,
    ) -> Progress {
        let Request { from, goal, range, .. } = request;
        let (search, legs) = (&mut self.cache.job.search, &mut self.cache.legs);
        let is_flight = is_mode(request.purpose, Mode::FleeRouted);
        let trip = match is_flight {
            true => walkable.flight(from, goal, range + FLIGHT_MARGIN, search),
            false => walkable.trip(from, goal, search),
        };

        legs.clear();

        let Some(trip) = trip else {
            self.budget -= i64::from(REQUEST_COST);
            legs.push(walk_to(from));
            return Progress::Done(None);
        };
        let cells = ground_distance(trip.start(), trip.end()) / cell_size;
        self.budget -= i64::from(REQUEST_COST + trip.work() + (cells / CELLS_PER_STEP) as u32);
        if is_flight {
            self.budget -= i64::from(search.legs(walkable, &trip, legs));
            return Progress::Done(Some(trip));
        }
        if walkable.is_direct(&trip) {
            legs.push(walk_to(trip.end()));
            return Progress::Done(Some(trip));
        }
        let may_share =
            unfinished.is_none() && !request.is_on_foot() && request.terms.permits.barred[0] == Passage::NONE;
        if let Some((field, lagging)) =
            (may_share && pursues).then(|| self.lagging_field(walkable, request, trip)).flatten()
        {
            let progress = self.follow_field(walkable, field, lagging);
            self.cache.legs.push(walk_to(trip.end()));
            return if matches!(progress, Progress::OutOfBudget) { progress } else { Progress::Done(Some(trip)) };
        }
        match may_share.then(|| self.field_for(request, trip.end())).flatten() {
            Some(field) => self.follow_field(walkable, field, trip),
            None => self.search_alone(walkable, request, unfinished, trip),
        }
    }

    fn search_alone(
        &mut self,
        walkable: &Walkable<'_>,
        request: Request,
        unfinished: Option<Job>,
        trip: Trip,
    ) -> Progress {
        let searcher = &mut self.cache.job;
        if unfinished.is_none() || !searcher.is_current {
            searcher.restart(walkable, &trip, Search::begin_route, unfinished.map_or(0, |job| job.steps));
        }
        let progress = searcher.advance(walkable, trip, &mut self.budget, &mut self.cache.legs);
        if matches!(progress, Progress::OutOfBudget) {
            self.state.job = Some(Job { request, steps: searcher.search.steps() });
        }
        progress
    }

    /// Of the fields that end a short walk from where a trip does, that which has spread the farthest, and the trip to its end.
    fn lagging_field(&self, walkable: &Walkable<'_>, request: Request, trip: Trip) -> Option<(usize, Trip)> {
        let lag = FIELD_LAG * ground_distance(trip.start(), trip.end());
        let fields = self.state.fields.iter().enumerate().filter(|(_, field)| {
            (field.body, field.terms) == (request.body, request.terms) && ground_distance(field.end, trip.end()) <= lag
        });
        let (index, field) =
            fields.max_by_key(|(_, field)| field.steps).filter(|(_, field)| field.end != trip.end())?;
        Some((index, walkable.trip_by(&trip, field.end)?))
    }

    /// The field that leads to `end`, which is begun if a crowd is waiting to go there.
    fn field_for(&mut self, Request { body, terms, .. }: Request, end: Point) -> Option<usize> {
        let NavigationState { fields, queue, .. } = &mut *self.state;
        if let Some(known) = fields.iter().position(|field| (field.body, field.terms, field.end) == (body, terms, end))
        {
            return Some(known);
        }
        let goal = queue.front()?.goal;
        if queue.iter().take(LOOK_AHEAD).filter(|ticket| ticket.goal == goal).count() < CROWD {
            return None;
        }
        let field = FlowField { body, terms, end, steps: 0, last_used: self.tick };
        let index = if fields.len() < MAX_FLOW_FIELDS {
            fields.push(field);
            fields.len() - 1
        } else {
            // With more crowds than fields, the rest search alone rather than tear down a field that is in use.
            let idle = fields.iter_mut().enumerate().filter(|(_, field)| field.last_used + 2 <= self.tick);
            let (index, oldest) = idle.min_by_key(|(_, field)| field.last_used)?;
            *oldest = field;
            index
        };
        if let Some(searcher) = self.cache.fields.get_mut(index) {
            searcher.is_current = false;
        }
        Some(index)
    }

    fn follow_field(&mut self, walkable: &Walkable<'_>, index: usize, trip: Trip) -> Progress {
        let searchers = &mut self.cache.fields;
        searchers.resize_with(searchers.len().max(index + 1), Searcher::default);
        let (field, searcher) = (&mut self.state.fields[index], &mut searchers[index]);
        if !searcher.is_current {
            searcher.restart(walkable, &trip, Search::begin_field, field.steps);
        }
        let progress = searcher.advance(walkable, trip, &mut self.budget, &mut self.cache.legs);
        (field.steps, field.last_used) = (searcher.search.steps(), self.tick);
        progress
    }
}

impl Searcher {
    /// Steps that were paid for on earlier ticks are taken again for nothing.
    fn restart(
        &mut self,
        walkable: &Walkable<'_>,
        trip: &Trip,
        begin: fn(&mut Search, &Walkable<'_>, &Trip),
        steps: u32,
    ) {
        begin(&mut self.search, walkable, trip);
        self.search.catch_up(walkable, steps);
        self.is_current = true;
    }

    fn advance(&mut self, walkable: &Walkable<'_>, trip: Trip, budget: &mut i64, legs: &mut Vec<Leg>) -> Progress {
        // However small the budget, a search gets somewhere.
        const MIN_STEPS: i64 = 16;
        let before = self.search.steps();
        let is_done = self.search.advance(walkable, &trip, (*budget).max(MIN_STEPS) as u32);
        *budget -= i64::from(self.search.steps() - before);
        if !is_done {
            return Progress::OutOfBudget;
        }
        *budget -= i64::from(self.search.legs(walkable, &trip, legs));
        Progress::Done(Some(trip))
    }
}

fn walk_to(end: Point) -> Leg {
    Leg { end, way: Way::Walk }
}
