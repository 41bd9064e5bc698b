//! A find's candidates and what became of each, for `why` and the debugger.

use npcc_core::lower::explain::{Clause, failing_clauses};
use npcc_core::model::{Behavior, FindFilter, NodeId, Point, QueryId};
use npcc_core::program::find;

use super::claims::Status;
use super::finding::{FindRequest, Finder, NO_INNER_BOUND, Weighed};
use crate::storage::columns::Lanes;
use crate::values::Entity;

/// How many of the candidates that passed `where` are listed, besides those that filters were tried on, and how many of
/// those that failed it.
const MAX_LISTED: usize = 6;

/// One of an NPC's finds at the end of a tick, with its candidates as they would be weighed then.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FindReport {
    /// As declared.
    pub name: String,
    /// The name of the trait that it seeks.
    pub sought: String,
    /// Whether the NPC is asking it.
    pub asked: bool,
    /// Whether its request is waiting to be served.
    pub pending: bool,
    /// The entity that it was last given, which need not be the best now.
    pub answer: Option<Entity>,
    /// The number of the place that it holds, from 0.
    pub place: Option<u32>,
    /// How many entities with the trait are in range.
    pub in_range: usize,
    /// The best first, and then the nearest of those that failed `where`.
    pub candidates: Vec<FindCandidate>,
}

/// An entity that a find weighed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FindCandidate {
    /// Which it is.
    pub entity: Entity,
    /// Where it was at the start of the tick.
    pub pos: Point,
    /// None if it failed `where`. Without a `score`, it is minus the distance in metres.
    pub score: Option<f32>,
    /// How it fared.
    pub verdict: FindVerdict,
}

/// Why a candidate would, or would not, be a find's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FindVerdict {
    /// It would be.
    Best,
    /// A better one would be.
    Outscored,
    /// These parts of `where` refuse it.
    Refused(Vec<Clause>),
    /// It has no free place. These hold its places.
    Taken(Vec<Entity>),
    /// Its last free place has only just been given up.
    JustGivenUp,
    /// The claim has `both`, and the asker is taken.
    AskerTaken,
    /// It fails `q.reachable`.
    NotReachable,
    /// It fails `q.seen`.
    NotSeen,
    /// The filters had been tried on `tries` better ones.
    OutOfTries,
}

/// A report whose clauses are not yet in words, since those need the host's names for entities.
pub(crate) struct FindNotes {
    pub(super) query: QueryId,
    pub(super) report: FindReport,
    /// By candidate, the parts of `where` for one that failed it.
    pub(super) clauses: Vec<Vec<(NodeId, u32)>>,
}

impl FindNotes {
    pub fn report(&self, behavior: &Behavior, name: &dyn Fn(i32) -> String) -> FindReport {
        let mut report = self.report.clone();
        let condition = behavior.queries[self.query].find().and_then(|find| find.condition);
        for (candidate, bits) in report.candidates.iter_mut().zip(&self.clauses) {
            if let (FindVerdict::Refused(clauses), Some(condition)) = (&mut candidate.verdict, condition) {
                *clauses = failing_clauses(behavior, condition, bits, name);
            }
        }
        report
    }

    /// Weighs every candidate, with a kernel that was lowered to explain.
    pub(super) fn weigh(&mut self, request: &FindRequest<'_>) {
        let (mut finder, mut passed, mut refused) = (Finder::default(), Vec::new(), Vec::new());
        let pos = |entity: Entity| request.poses.pose(entity.reference as u32).pos;
        let parts = request.kernel.map_or(&[][..], |kernel| &kernel.program.clauses);
        finder.weigh(request, [NO_INNER_BOUND, request.find.within * request.find.within], &mut |scratch, lanes| {
            let candidates = (0..lanes).map(|lane| (lane, Weighed::in_lane(scratch, lane)));
            for (lane, weighed) in candidates.filter(|(_, weighed)| !request.is_asker(weighed.entity)) {
                if weighed.score == find::REFUSED {
                    let bits = Vec::from_iter(parts.iter().map(|&(node, column)| (node, scratch.word(column, lane))));
                    let score = -npcc_core::math::ground_distance(request.center, pos(weighed.entity));
                    refused.push((Weighed { score, ..weighed }, bits));
                } else {
                    passed.push((weighed, request.has_room(scratch, lane)));
                }
            }
        });
        passed.sort_by(|a, b| a.0.order(&b.0));
        refused.sort_by(|a, b| a.0.order(&b.0));
        self.report.in_range = passed.len() + refused.len();

        let (mut tries, mut has_best) = (request.find.tries, false);
        for (rank, (Weighed { entity, score }, has_room)) in passed.into_iter().enumerate() {
            let is_tried = has_room && !has_best && tries > 0 && !request.is_taken();
            let verdict = match () {
                () if is_tried => match finder.objection(request, entity) {
                    Some(FindFilter::Seen) => FindVerdict::NotSeen,
                    Some(FindFilter::Reachable(_)) => FindVerdict::NotReachable,
                    None => FindVerdict::Best,
                },
                () if rank >= MAX_LISTED && Some(entity) != self.report.answer => continue,
                () if request.is_taken() => FindVerdict::AskerTaken,
                () if !has_room => lack_of_room(request, entity),
                () if has_best => FindVerdict::Outscored,
                () => FindVerdict::OutOfTries,
            };
            (tries, has_best) = (tries - u32::from(is_tried), has_best || verdict == FindVerdict::Best);
            let score = if request.find.score.is_some() { score } else { 0.0 - (-score).sqrt() };
            self.report.candidates.push(FindCandidate { entity, pos: pos(entity), score: Some(score), verdict });
            self.clauses.push(Vec::new());
        }
        for (Weighed { entity, .. }, bits) in refused.into_iter().take(MAX_LISTED) {
            let verdict = FindVerdict::Refused(Vec::new());
            self.report.candidates.push(FindCandidate { entity, pos: pos(entity), score: None, verdict });
            self.clauses.push(bits);
        }
    }
}

fn lack_of_room(request: &FindRequest<'_>, entity: Entity) -> FindVerdict {
    let rivals =
        request.applicant.map(|applicant| request.ledger.rivals(applicant, entity.reference as u32, request.poses));
    let mut rivals: Vec<_> = rivals.into_iter().flatten().collect();
    if rivals.iter().any(|hold| hold.status == Status::GivenUp) {
        return FindVerdict::JustGivenUp;
    }
    rivals.sort_by_key(|hold| hold.place);
    FindVerdict::Taken(rivals.iter().map(|hold| hold.holder).collect())
}
