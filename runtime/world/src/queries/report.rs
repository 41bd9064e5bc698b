//! A query's candidates and what became of each, for the debugger.

use npcc_core::model::{Filter, Point};
use npcc_core::program::body;
use serde::Serialize;

use super::answering::{Verdict, Workbench};
use super::reservations::Reservations;
use crate::columns::Lanes;
use crate::entities::Entity;
use crate::error::Result;
use crate::world::World;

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
    /// The radius that it holds around its answer.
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

impl World {
    /// The queries that an NPC is asking. Each one's last request is tried again as things now stand,
    /// so the candidate chosen may not be the answer that it holds.
    pub fn query_reports(&self, npc: Entity) -> Result<Vec<QueryReport>> {
        let place = self.common.directory.place(npc)?;
        let (blueprint, population) = (&self.common.types[place.ty].blueprint, &self.populations[place.ty]);
        let ((state, lane), now) = (population.row(place.row), self.next_tick() as u32);
        let (mut reservations, mut workbench) = (Reservations::default(), Workbench::default());
        reservations.gather(blueprint, population, now);
        let mut reports = Vec::new();
        for (id, (query, prepared)) in blueprint.model().queries.iter().zip(&blueprint.queries.0).enumerate() {
            let columns = prepared.columns;
            let [pending, served] = [columns.pending, columns.served].map(|column| state.word(column, lane) != 0);
            if !pending && !served {
                continue;
            }
            let (answer, served_at) = (prepared.answer(state, lane), state.word(columns.served_at, lane));
            let request =
                prepared.request(state, place.row, state.point(body::POS, lane), if pending { now } else { served_at });
            workbench.answer(&self.common, blueprint, id, &request, &reservations);
            let reserve = query.reserve.filter(|reserve| answer.is_some() && now.wrapping_sub(served_at) < reserve.ttl);
            let candidates = workbench.candidates.iter().map(|candidate| QueryCandidate {
                pos: candidate.pos,
                score: candidate.score,
                verdict: describe(candidate.verdict),
            });
            let (name, reserved) = (query.name.clone(), reserve.map(|reserve| reserve.radius));
            reports.push(QueryReport { name, pending, answer, reserved, candidates: candidates.collect() });
        }
        Ok(reports)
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
