//! A query's candidates and what became of each, for the debugger.

use npcc_core::model::{Filter, Point};
use npcc_core::program::body;
use serde::Serialize;

use super::answering::{QuerySolver, Verdict};
use super::reservations::Reservations;
use super::{Queries, QueryContext};
use crate::storage::columns::Lanes;
use crate::storage::population::Population;

/// One query that an NPC is asking.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct QueryReport {
    /// As declared.
    pub name: String,
    /// Whether its request is waiting to be served.
    pub pending: bool,
    /// The point that it was last given.
    pub answer: Option<Point>,
    /// The radius in metres that it holds around its answer.
    pub reserved: Option<f32>,
    /// In the order that they were generated.
    pub candidates: Vec<QueryCandidate>,
}

/// A point that a query weighed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct QueryCandidate {
    /// Where it is.
    pub pos: Point,
    /// None if it was refused before scoring.
    pub score: Option<f32>,
    /// `chosen`, `outscored`, or why it was refused.
    pub verdict: &'static str,
}

impl Queries {
    /// Tries the last request of each query that an NPC is asking again, and keeps what became of each candidate.
    pub(crate) fn reports(&self, context: QueryContext<'_>, population: &Population, row: usize) -> Vec<QueryReport> {
        let ((state, lane), now) = (population.row(row), context.tick as u32);
        let (mut reservations, mut solver) = (Reservations::default(), QuerySolver::default());
        reservations.gather(self, population, now);
        let mut reports = Vec::new();
        for (id, prepared) in self.queries.iter().enumerate() {
            let Some(position) = prepared.position() else { continue };
            let (query, columns) = (&position.model, prepared.columns);
            let [pending, served] = [columns.pending, columns.served].map(|column| state.word(column, lane) != 0);
            if !pending && !served {
                continue;
            }
            let (answer, served_at) = (prepared.answer(state, lane), state.word(columns.served_at, lane));
            let tick = if pending { now } else { served_at };
            let request = prepared.request(position, state, row, state.point(body::POS, lane), tick);
            let walkable = context.level.map(|level| self.mobility.walkable_for(level, state, lane));
            solver.answer(context, walkable, (id, position), &request, &reservations);
            let reserve = query.reserve.filter(|reserve| answer.is_some() && now.wrapping_sub(served_at) < reserve.ttl);
            let candidates = solver.candidates.iter().map(|candidate| QueryCandidate {
                pos: candidate.pos,
                score: candidate.score,
                verdict: describe(candidate.verdict),
            });
            let (name, reserved) = (prepared.name.clone(), reserve.map(|reserve| reserve.radius));
            reports.push(QueryReport { name, pending, answer, reserved, candidates: candidates.collect() });
        }
        reports
    }
}

fn describe(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Chosen => "chosen",
        Verdict::Open => "outscored",
        Verdict::OutOfRays => "out of rays",
        Verdict::NoPath | Verdict::Refused(Filter::Reachable(_)) => "not reachable",
        Verdict::Refused(Filter::Clear) => "not clear",
        Verdict::Refused(Filter::Hidden(_)) => "not hidden",
        Verdict::Refused(Filter::Visible(_)) => "not visible",
        Verdict::Refused(Filter::Range { .. }) => "out of range",
        Verdict::Refused(Filter::Unreserved) => "reserved",
    }
}
