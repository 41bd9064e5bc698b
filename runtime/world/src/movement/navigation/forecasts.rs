//! Working out the next requests in the queue on all threads, before their turns come.
//!
//! Requests are still served one by one. Each takes its forecast only if that is what it would have found itself, at
//! the same cost, so forecasts never show in a result.

use std::sync::{Mutex, PoisonError};

use npcc_core::model::Point;
use npcc_nav::{Leg, Search, Trip, Walkable};

use super::NavigationState;
use super::requests::{Askers, LastWalkable, Request};
use super::service::Searcher;
use crate::storage::population::Population;
use crate::storage::threads::Crew;
use crate::values::Entity;

/// The requests that are forecast together are a *wave*. One with too few is not worth waking threads for.
const MIN_WAVE: usize = 6;
const MAX_WAVE: usize = 256;
/// A wave is sized as if a request cost at least this many steps.
const MIN_USUAL_COST: u32 = 32;
/// A thread takes this many requests at a time.
const RUN: usize = 3;
/// A forecast's search is given up after `PATIENCE` times the usual cost, and `EXTRA_STEPS` more.
const PATIENCE: u32 = 4;
const EXTRA_STEPS: u32 = 512;

#[derive(Default)]
pub(super) struct Forecasts {
    /// Those from `next` up to `len` are yet to be asked for.
    wave: Vec<Forecast>,
    next: usize,
    len: usize,
    /// One for each thread. No lock is ever contended.
    searches: Vec<Mutex<Search>>,
    /// The budget when the wave began, and about what a request has lately cost.
    budget: i64,
    usual_cost: u32,
}

#[derive(Default)]
pub(super) struct Forecast {
    /// The request that it was made for, and its outline.
    outline: Option<(Request, Outline)>,
    found: Option<Found>,
    legs: Vec<Leg>,
}

/// Where a route starts and ends, and whether it is a straight walk that needs no search.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub trip: Trip,
    pub is_direct: bool,
}

/// How a route is found.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Means {
    /// By a search of its own.
    Alone,
    /// From the flow field with this index and this end.
    Field(usize, Point),
}

#[derive(Clone, Copy)]
struct Found {
    means: Means,
    steps: u32,
    /// What making legs of it cost.
    work: u32,
}

/// What forecasts are made from.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a, 'w> {
    pub askers: Askers<'w>,
    pub populations: &'a [Population],
    pub state: &'a NavigationState,
    pub fields: &'a [Searcher],
}

impl Outline {
    /// For any request but a flight. There is none if the body fits nowhere.
    pub fn of(walkable: &Walkable<'_>, request: &Request, search: &mut Search) -> Option<Self> {
        let trip = walkable.trip(request.from, request.goal, search)?;
        Some(Self { trip, is_direct: walkable.is_direct(&trip) })
    }
}

impl Forecasts {
    /// Call when a tick's service ends, with the budget that is left, since the world then moves on.
    pub fn close(&mut self, budget: i64) {
        if self.next > 0 {
            self.usual_cost = self.usual_cost.midpoint(((self.budget - budget) / self.next as i64) as u32);
        }
        (self.next, self.len) = (0, 0);
    }

    /// Moves on to the head of the queue. If the last wave has ended it begins another, of as many as the budget should
    /// serve.
    pub fn advance(&mut self, outlook: Outlook<'_, '_>, budget: i64, crew: Crew) {
        if self.next < self.len {
            self.next += 1;
            return;
        }
        self.close(budget);
        let queue = &outlook.state.queue;
        let wanted = (budget as usize / self.usual_cost.max(MIN_USUAL_COST) as usize).min(queue.len()).min(MAX_WAVE);
        (self.next, self.budget) = (1, budget);
        if !crew.has_pool || wanted < MIN_WAVE {
            return;
        }
        self.len = wanted;
        self.wave.resize_with(self.wave.len().max(self.len), Forecast::default);
        self.searches.resize_with(self.searches.len().max(crew.size()), Mutex::default);
        let allowance = self.usual_cost.saturating_mul(PATIENCE).saturating_add(EXTRA_STEPS).min(budget as u32);
        crew.share(&mut self.wave[..self.len], RUN, |first, forecasts| {
            let search = &mut *self.searches[crew.thread_index()].lock().unwrap_or_else(PoisonError::into_inner);
            let last = &mut LastWalkable::default();
            for (forecast, queued) in forecasts.iter_mut().zip(queue.range(first..)) {
                (forecast.outline, forecast.found) = (None, None);
                forecast.make(outlook, queued.npc, allowance, search, last);
            }
        });
    }

    /// The forecast for the head of the queue, if it was made for this very request.
    pub fn current(&self, request: &Request) -> Option<&Forecast> {
        let forecast = self.wave[..self.len].get(self.next.checked_sub(1)?)?;
        forecast.outline.is_some_and(|(known, _)| known == *request).then_some(forecast)
    }
}

impl Forecast {
    pub fn outline(&self) -> Option<Outline> {
        self.outline.map(|(_, outline)| outline)
    }

    /// Adds the legs and returns their whole cost, if they were found by these means in fewer steps than `allowance`.
    pub fn take(&self, means: Means, allowance: u32, legs: &mut Vec<Leg>) -> Option<u32> {
        let found = self.found.filter(|found| found.means == means && found.steps < allowance)?;
        legs.extend(&self.legs);
        Some(found.steps + found.work)
    }

    /// Fills in as much as it can, and stops with none at the first thing that it cannot work out.
    fn make<'w>(
        &mut self,
        Outlook { askers, populations, state, fields }: Outlook<'_, 'w>,
        npc: Entity,
        allowance: u32,
        search: &mut Search,
        last: &mut LastWalkable<'w>,
    ) -> Option<()> {
        let asker = askers.get(npc)?;
        let (columns, lane) = populations[asker.location.ty].row(asker.location.row);
        let request = asker.request(columns, lane).filter(|request| !request.is_flight())?;
        let walkable = asker.walkable(&request, last);
        let outline = Outline::of(walkable, &request, search)?;
        self.outline = Some((request, outline));
        self.legs.clear();
        let trip = Some(outline.trip).filter(|_| !outline.is_direct)?;
        self.found = Some(match request.may_share().then(|| state.field_for(walkable, &request, trip)).flatten() {
            Some((index, trip)) => {
                let field = fields.get(index).filter(|field| field.is_current)?;
                let work = search.legs_from(&field.search, walkable, &trip, &mut self.legs)?;
                Found { means: Means::Field(index, trip.end()), steps: 0, work }
            }
            None => {
                search.begin_route(walkable, &trip);
                search.advance(walkable, &trip, allowance).then_some(())?;
                Found { means: Means::Alone, steps: search.steps(), work: search.legs(walkable, &trip, &mut self.legs) }
            }
        });
        Some(())
    }
}
