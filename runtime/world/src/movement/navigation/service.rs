//! Finds routes, oldest request first, until the tick's budget is spent.
//!
//! A search that runs out of budget goes on next tick. The state records only what it is for and how many steps it
//! has taken: that is enough to bring a lost search back to the same point, so a restore changes nothing.

use npcc_core::math::ground_distance;
use npcc_nav::{Leg, Search, Trip, Walkable};
use serde::{Deserialize, Serialize};

use super::forecasts::{Forecast, Means, Outline, Outlook};
use super::requests::{Askers, LastWalkable, Request, walk_to};
use super::{NavigationCache, NavigationState};
use crate::storage::population::Population;
use crate::storage::threads::Crew;

/// Steps of search in a tick, unless the host says otherwise; a large world gets one more for every so many NPCs.
const BUDGET: u32 = 8192;
const NPCS_PER_EXTRA_STEP: usize = 8;
/// However small the budget, a search gets somewhere.
const MIN_STEPS: i64 = 16;
/// What taking a request costs, in steps, and how many cells of a straight line cost one.
const REQUEST_COST: u32 = 4;
const CELLS_PER_STEP: f32 = 8.0;
/// A flight aims this far past its distance, in metres, since a walker stops short of its aim.
const FLIGHT_MARGIN: f32 = 0.25;

/// A search that ran out of budget, and how far it got.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Job {
    request: Request,
    steps: u32,
}

/// The memory of a [`Job`] or of a flow field.
#[derive(Default)]
pub(super) struct Searcher {
    pub search: Search,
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

struct OutOfBudget;

impl Job {
    pub fn is_sound(&self) -> bool {
        self.request.from.iter().chain(&self.request.goal).all(|part| part.is_finite())
    }
}

impl<'a> RouteService<'a> {
    /// The service for one tick of a world of `npcs` NPCs.
    pub fn new(state: &'a mut NavigationState, cache: &'a mut NavigationCache, tick: u64, npcs: usize) -> Self {
        let budget = state.budget.unwrap_or(BUDGET + (npcs / NPCS_PER_EXTRA_STEP) as u32).into();
        Self { state, cache, tick, budget }
    }

    /// Serves requests until the budget is spent. Call after all batches have run.
    pub fn serve(mut self, askers: Askers<'_>, populations: &mut [Population], crew: Crew) {
        self.state.pass_on_changes(self.tick);
        let (mut forecasts, last) = (std::mem::take(&mut self.cache.forecasts), &mut LastWalkable::default());
        while let Some(npc) = self.state.queue.front().map(|queued| queued.npc).filter(|_| self.budget > 0) {
            let outlook = Outlook { askers, populations, state: self.state, fields: &self.cache.fields };
            forecasts.advance(outlook, self.budget, crew);
            let unfinished = self.state.job.take();
            if let Some(asker) = askers.get(npc) {
                let (columns, lane) = populations[asker.location.ty].row_mut(asker.location.row);
                if let Some(request) = asker.request(columns, lane) {
                    let unfinished = unfinished.filter(|job| job.request.matches(&request));
                    let request = &unfinished.map_or(request, |job| job.request);
                    let (walkable, forecast) = (asker.walkable(request, last), forecasts.current(request));
                    let Ok(trip) = self.find(walkable, request, unfinished, forecast, askers.level.cell_size()) else {
                        break;
                    };
                    let (legs, stops) = (&mut self.cache.legs, &mut self.state.stops);
                    asker.deliver((columns, lane), (request, unfinished.is_some()), trip, legs, stops);
                } else {
                    asker.dismiss(columns, lane);
                }
            }
            self.state.queue.pop_front();
        }
        forecasts.close(self.budget);
        self.cache.forecasts = forecasts;
    }

    /// Leaves the legs in the cache. There is no trip if the body fits nowhere.
    fn find(
        &mut self,
        walkable: &Walkable<'_>,
        request: &Request,
        unfinished: Option<Job>,
        forecast: Option<&Forecast>,
        cell_size: f32,
    ) -> Result<Option<Trip>, OutOfBudget> {
        let (search, legs) = (&mut self.cache.job.search, &mut self.cache.legs);
        let outline = if request.is_flight() {
            let trip = walkable.flight(request.from, request.goal, request.range + FLIGHT_MARGIN, search);
            trip.map(|trip| Outline { trip, is_direct: false })
        } else {
            forecast.and_then(Forecast::outline).or_else(|| Outline::of(walkable, request, search))
        };
        legs.clear();
        self.budget -= i64::from(REQUEST_COST);
        let Some(Outline { trip, is_direct }) = outline else {
            legs.push(walk_to(request.from));
            return Ok(None);
        };
        let cells = ground_distance(trip.start(), trip.end()) / cell_size;
        self.budget -= i64::from(trip.work() + (cells / CELLS_PER_STEP) as u32);
        if request.is_flight() {
            self.budget -= i64::from(search.legs(walkable, &trip, legs));
        } else if is_direct {
            legs.push(walk_to(trip.end()));
        } else if let Some((index, part)) =
            unfinished.is_none().then(|| self.field_for(walkable, request, trip)).flatten()
        {
            self.follow_field(walkable, index, part, forecast)?;
            self.cache.legs.extend((part.end() != trip.end()).then(|| walk_to(trip.end())));
        } else {
            self.search_alone(walkable, request, unfinished, trip, forecast)?;
        }
        Ok(Some(trip))
    }

    fn field_for(&mut self, walkable: &Walkable<'_>, request: &Request, trip: Trip) -> Option<(usize, Trip)> {
        if !request.may_share() {
            return None;
        }
        self.state.field_for(walkable, request, trip).or_else(|| {
            let index = self.state.begin_field(request, trip.end(), self.tick)?;
            if let Some(searcher) = self.cache.fields.get_mut(index) {
                searcher.is_current = false;
            }
            Some((index, trip))
        })
    }

    fn follow_field(
        &mut self,
        walkable: &Walkable<'_>,
        index: usize,
        trip: Trip,
        forecast: Option<&Forecast>,
    ) -> Result<(), OutOfBudget> {
        self.state.fields[index].last_used = self.tick;
        if self.take_forecast(forecast, Means::Field(index, trip.end())) {
            return Ok(());
        }
        let searchers = &mut self.cache.fields;
        searchers.resize_with(searchers.len().max(index + 1), Searcher::default);
        let (field, searcher) = (&mut self.state.fields[index], &mut searchers[index]);
        if !searcher.is_current {
            searcher.restart(walkable, &trip, Search::begin_field, field.steps);
        }
        let progress = searcher.advance(walkable, trip, &mut self.budget, &mut self.cache.legs);
        field.steps = searcher.search.steps();
        progress
    }

    fn search_alone(
        &mut self,
        walkable: &Walkable<'_>,
        &request: &Request,
        unfinished: Option<Job>,
        trip: Trip,
        forecast: Option<&Forecast>,
    ) -> Result<(), OutOfBudget> {
        if unfinished.is_none() && self.take_forecast(forecast, Means::Alone) {
            return Ok(());
        }
        let searcher = &mut self.cache.job;
        if unfinished.is_none() || !searcher.is_current {
            searcher.restart(walkable, &trip, Search::begin_route, unfinished.map_or(0, |job| job.steps));
        }
        let progress = searcher.advance(walkable, trip, &mut self.budget, &mut self.cache.legs);
        self.state.job = progress.is_err().then(|| Job { request, steps: searcher.search.steps() });
        progress
    }

    /// Takes a forecast's legs and pays for them, if these means would give the same within the budget. Says whether it
    /// did.
    fn take_forecast(&mut self, forecast: Option<&Forecast>, means: Means) -> bool {
        let cost = forecast.and_then(|it| it.take(means, allowance(self.budget), &mut self.cache.legs));
        cost.inspect(|&cost| self.budget -= i64::from(cost)).is_some()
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

    fn advance(
        &mut self,
        walkable: &Walkable<'_>,
        trip: Trip,
        budget: &mut i64,
        legs: &mut Vec<Leg>,
    ) -> Result<(), OutOfBudget> {
        let before = self.search.steps();
        let is_done = self.search.advance(walkable, &trip, allowance(*budget));
        *budget -= i64::from(self.search.steps() - before);
        if !is_done {
            return Err(OutOfBudget);
        }
        *budget -= i64::from(self.search.legs(walkable, &trip, legs));
        Ok(())
    }
}

fn allowance(budget: i64) -> u32 {
    budget.max(MIN_STEPS) as u32
}
