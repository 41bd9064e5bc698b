//! Spending a type's budget on the requests that wait.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use npcc_core::lane::BATCH;
use npcc_core::model::QueryId;
use npcc_core::program::body;

use super::answering::QuerySolver;
use super::finding::{FindContext, Finder};
use super::finds::Claims;
use super::reservations::Reservations;
use super::{Prepared, Queries, QueryContext};
use crate::storage::batch::Batch;
use crate::storage::columns::{Columns, Lanes};
use crate::storage::population::Population;

/// Memory that serving reuses. It never changes a result.
#[derive(Default)]
pub(crate) struct QueryCache {
    turns: BinaryHeap<Turn>,
    reservations: Reservations,
    solver: QuerySolver,
    finder: Finder,
}

/// The oldest requests for one query in one batch. The greatest turn is served first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    waited: u32,
    query: Reverse<QueryId>,
    batch: Reverse<usize>,
}

/// What a batch with waiting requests leaves for [`Queries::serve`].
#[derive(Default)]
pub(crate) struct QueryOutbox {
    /// Each query that has any, with how long the oldest has waited.
    waiting: Vec<(QueryId, u32)>,
    /// Where its NPCs stood before they moved.
    positions: Columns,
}

impl QueryOutbox {
    /// The queries that have requests waiting.
    pub fn waiting(&self) -> impl Iterator<Item = QueryId> {
        self.waiting.iter().map(|&(query, _)| query)
    }
}

impl Queries {
    /// Between the kernel and movement: notes what is waiting, so that [`Queries::serve`] reads no idle batch.
    pub fn note_waiting(&self, batch: &Batch<'_>, outbox: &mut QueryOutbox) {
        let tick = batch.tick as u32;
        let oldest =
            |(query, prepared): (_, &Prepared)| Some((query, prepared.oldest(batch.state, batch.lanes, tick)?));
        outbox.waiting.extend(self.queries.iter().enumerate().filter_map(oldest));
        if !outbox.waiting.is_empty() {
            outbox.positions.grow_to(3);
            outbox.positions.copy_points(0, batch.lanes, batch.state, body::POS);
        }
    }

    /// Answers requests until the type's budget is spent: the oldest first, then by query, then in spawn order. Call
    /// after all batches have run.
    pub fn serve(
        &self,
        (context, finds): (QueryContext<'_>, FindContext<'_>),
        population: &mut Population,
        outboxes: &mut [impl AsMut<QueryOutbox>],
        claims: &mut Claims<'_>,
        cache: &mut QueryCache,
    ) {
        let QueryCache { turns, reservations, solver, finder } = cache;
        let (tick, mut budget) = (context.tick as u32, self.budget);
        let turn = |waited, query, batch| Turn { waited, query: Reverse(query), batch: Reverse(batch) };
        turns.clear();
        for (index, outbox) in outboxes.iter_mut().enumerate() {
            turns.extend(outbox.as_mut().waiting.drain(..).map(|(query, waited)| turn(waited, query, index)));
        }
        if !turns.is_empty() {
            reservations.gather(self, population, tick);
        }
        while let Some(Turn { waited, query: Reverse(query), batch: Reverse(index) }) = turns.pop() {
            let (prepared, lanes) = (&self.queries[query], population.lanes(index));
            let state = &mut *population.batches[index].state;
            for lane in 0..lanes {
                if prepared.waited(state, lane, tick) != waited {
                    continue;
                }
                let Some(left) = budget.checked_sub(1) else { return };
                budget = left;
                let Some(position) = prepared.position() else {
                    self.serve_find((context, finds), query, (state, lane), claims, finder);
                    continue;
                };
                let (row, me) = (index * BATCH + lane, outboxes[index].as_mut().positions.point(0, lane));
                let request = prepared.request(position, state, row, me, tick);
                let walkable = context.level.map(|level| self.mobility.walkable_for(level, state, lane));
                let answer = solver.answer(context, walkable, (query, position), &request, reservations);
                reservations.replace(&position.model, query, row, prepared.answer(state, lane), answer);
                prepared.mark_served(state, lane, tick, answer.is_some());
                state.set_point(prepared.columns.answer, lane, answer.unwrap_or_default());
            }
            turns.extend(prepared.oldest(state, lanes, tick).map(|waited| turn(waited, query, index)));
        }
    }
}
