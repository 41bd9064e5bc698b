//! One type's finds: their requests, their answers, and the claims that those hold.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{Behavior, Find, QueryId};
use npcc_core::program::body;

use super::claims::{Applicant, Claim, GivenUp, Ledger};
use super::find_report::{FindNotes, FindReport};
use super::finding::{FindContext, FindKernel, FindRequest, Finder};
use super::{Prepared, Queries, QueryContext};
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::{Directory, entity_in};
use crate::storage::population::{Population, flags};
use crate::storage::poses::Poses;
use crate::values::Entity;

pub(super) struct PreparedFind {
    pub model: Find,
    pub sought: String,
    kernel: Option<FindKernel>,
    /// The claim's name, and the column of its place.
    claim: Option<(Arc<str>, Column)>,
}

/// The world's record of claims, which serving a find changes.
pub(crate) struct Claims<'a> {
    pub ledger: &'a mut Ledger,
    pub poses: &'a mut Poses,
    pub given_up: &'a mut Vec<GivenUp>,
    pub directory: &'a Directory,
}

impl PreparedFind {
    pub fn new(model: &Behavior, find: &Find, place: Option<Column>, kernel: Option<FindKernel>) -> Self {
        let claim = find.claim.map(|claim| model.claims[claim.name].as_str().into()).zip(place);
        Self { model: find.clone(), sought: model.traits[find.sought].name.clone(), kernel, claim }
    }

    fn has_both(&self) -> bool {
        self.model.claim.is_some_and(|claim| claim.both)
    }

    fn applicant(&self, query: QueryId, holder: Entity, ledger: &Ledger) -> Option<Applicant> {
        self.claim.as_ref().map(|(name, _)| Applicant { name: ledger.name(name), holder, query })
    }
}

impl Queries {
    fn finds(&self) -> impl Iterator<Item = (QueryId, &Prepared, &PreparedFind)> {
        self.queries.iter().enumerate().filter_map(|(id, prepared)| Some((id, prepared, prepared.find()?)))
    }

    /// The name of the trait that a query seeks, if it is a find.
    pub fn sought(&self, query: QueryId) -> Option<&str> {
        self.queries[query].find().map(|find| &*find.sought)
    }

    /// The places that an NPC holds.
    pub fn claims(&self, state: &[Cells], lane: usize, directory: &Directory) -> impl Iterator<Item = Claim> {
        self.finds().filter_map(move |(_, prepared, find)| {
            let (name, place) = find.claim.as_ref()?;
            let entity = directory.entity(state.word(prepared.columns.answer, lane))?;
            let (holder, place) = (entity_in(state, lane), state.number(*place, lane) as u32);
            Some(Claim { name: name.clone(), holder, entity, place, both: find.has_both() })
        })
    }

    /// Between ticks: the NPC's claims end on `tick`.
    pub fn give_up_claims(
        &self,
        state: &[Cells],
        lane: usize,
        directory: &Directory,
        tick: u64,
        given_up: &mut Vec<GivenUp>,
    ) {
        self.claims(state, lane, directory).for_each(|claim| claim.give_up(tick, given_up));
    }

    /// Enters the claims of all the type's NPCs.
    pub fn enter_claims(&self, population: &Population, directory: &Directory, ledger: &mut Ledger, poses: &mut Poses) {
        for (query, prepared, find) in self.finds() {
            let Some((name, place)) = find.claim.as_ref().map(|(name, place)| (ledger.name(name), *place)) else {
                continue;
            };
            for (index, batch) in population.batches.iter().enumerate() {
                let state = &*batch.state;
                let answers = &state.words(prepared.columns.answer)[..population.lanes(index)];
                for (lane, &target) in answers.iter().enumerate() {
                    if directory.if_present(target) != 0 && state.word(body::FLAGS, lane) & flags::LIVE != 0 {
                        let applicant = Applicant { name, holder: entity_in(state, lane), query };
                        ledger.enter(applicant, target, state.number(place, lane) as u32, find.has_both(), poses);
                    }
                }
            }
        }
    }

    /// Ends the claim that a holder's find has on `target`.
    pub fn release_claim(&self, query: QueryId, holder: Entity, target: u32, tick: u64, claims: &mut Claims<'_>) {
        let applicant = self.queries[query].find().and_then(|find| find.applicant(query, holder, claims.ledger));
        if let Some((applicant, target)) = applicant.zip(claims.directory.entity(target)) {
            claims.ledger.release(applicant, target, tick, claims.given_up, claims.poses);
        }
    }

    /// Answers a lane's request, and its *look*, which asks only whether there would be an answer and takes no place.
    pub(super) fn serve_find(
        &self,
        (context, finds): (QueryContext<'_>, FindContext<'_>),
        query: QueryId,
        (state, lane): (&mut [Cells], usize),
        claims: &mut Claims<'_>,
        finder: &mut Finder,
    ) {
        let (prepared, holder) = (&self.queries[query], entity_in(state, lane));
        let (Some(find), columns, tick) = (prepared.find(), prepared.columns, context.tick as u32) else { return };
        let request = self.find_request((context, finds), (query, find), (state, lane), claims.ledger, claims.poses);
        let (answer, FindRequest { applicant, current, .. }) = (finder.answer(&request), request);
        if let Some(look) = columns.look {
            state.set_word(look.pending, lane, 0);
            state.set_word(look.available, lane, mask(answer.is_some()));
            state.set_word(look.due, lane, tick.wrapping_add(prepared.retry));
        }
        if state.word(columns.pending, lane) == 0 {
            return;
        }
        let reference = answer.map_or(0, |entity| entity.reference as u32);
        prepared.mark_served(state, lane, tick, answer.is_some());
        state.set_word(columns.answer, lane, reference);
        if let Some((applicant, column)) = applicant.zip(columns.place).filter(|_| reference != current) {
            self.release_claim(query, holder, current, context.tick, claims);
            let place =
                answer.map(|it| claims.ledger.grant(applicant, it, find.has_both(), claims.given_up, claims.poses));
            state.set_number(column, lane, place.unwrap_or(0) as f32);
        }
    }

    fn find_request<'a>(
        &'a self,
        (context, finds): (QueryContext<'a>, FindContext<'a>),
        (query, find): (QueryId, &'a PreparedFind),
        (state, lane): (&'a [Cells], usize),
        ledger: &'a Ledger,
        poses: &'a Poses,
    ) -> FindRequest<'a> {
        let prepared = &self.queries[query];
        FindRequest {
            context: finds,
            level: context.level,
            poses,
            ledger,
            find: &find.model,
            sought: &find.sought,
            kernel: find.kernel.as_ref(),
            mobility: &self.mobility,
            state,
            lane,
            center: state.point(prepared.center, lane),
            applicant: find.applicant(query, entity_in(state, lane), ledger),
            current: state.word(prepared.columns.answer, lane),
        }
    }

    /// Weighs the candidates of each find that an NPC is asking or looking for. `kernels` has, by query, those that
    /// explain.
    pub fn find_notes(
        &self,
        contexts: (QueryContext<'_>, FindContext<'_>),
        (state, lane): (&[Cells], usize),
        kernels: &[Option<FindKernel>],
        claims: &Claims<'_>,
    ) -> Vec<FindNotes> {
        let notes = |(query, prepared, find): (QueryId, &Prepared, &PreparedFind)| {
            let [pending, served] =
                [prepared.columns.pending, prepared.columns.served].map(|it| state.word(it, lane) != 0);
            let answer = claims.directory.entity(state.word(prepared.columns.answer, lane));
            let report = FindReport {
                name: prepared.name.clone(),
                sought: find.sought.clone(),
                asked: pending || served,
                pending,
                answer,
                place: answer.and(prepared.columns.place).map(|column| state.number(column, lane) as u32),
                in_range: 0,
                candidates: Vec::new(),
            };
            let mut notes = FindNotes { query, report, clauses: Vec::new() };
            if pending || served || prepared.columns.look.is_some() {
                let mut request =
                    self.find_request(contexts, (query, find), (state, lane), claims.ledger, claims.poses);
                request.kernel = kernels[query].as_ref();
                notes.weigh(&request);
            }
            notes
        };
        self.finds().map(notes).collect()
    }
}
