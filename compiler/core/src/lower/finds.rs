//! Finds: what an NPC's own kernel does about their answers, and the kernels that weigh their candidates.

use super::arithmetic::Vector;
use super::builder::{Builder, Lane, RARE};
use super::survey::Survey;
use super::{Lowering, index_in};
use crate::lane::{Op, Region, Ty};
use crate::model::{Behavior, ClaimId, Find, NodeId, QueryId};
use crate::program::find::{self, FindProgram, Source};
use crate::program::{Plane, Program, body};

#[derive(Default)]
pub struct Finds<'b> {
    /// The argument of the `where`, `score` or `capacity` that is being lowered.
    pub candidate: Option<Candidate<'b>>,
    /// The entities on which the NPC held a place when the kernel began, or 0, each with the claim's name.
    held: Vec<(ClaimId, Lane<'b>)>,
}

#[derive(Clone, Copy)]
pub struct Candidate<'b> {
    pub entity: Lane<'b>,
    /// These two are at hand without a look-up in the find's own kernel.
    pub id: Option<Lane<'b>>,
    pub position: Option<Vector<'b>>,
}

/// The kernel of a query of the NPC's `program`. There is none unless it is a find with a function of the candidate.
/// It also leaves the value of each `explained` node in scratch.
pub fn lower(
    behavior: &Behavior,
    survey: &Survey,
    program: &Program,
    query: QueryId,
    explained: &[NodeId],
) -> Option<FindProgram> {
    let find = behavior.queries[query].find().filter(|find| find.functions().next().is_some())?;
    let builder = Builder::default();
    let mut lowering = Lowering::new(behavior, survey, &builder);
    lowering.program = Program {
        state: program.state.clone(),
        uniforms: program.uniforms.clone(),
        facts: program.facts.clone(),
        props: program.props.clone(),
        queries: program.queries.clone(),
        faction: program.faction,
        role: program.role,
        decisions: program.decisions,
        ..Program::default()
    };
    lowering.columns = program.state.columns.iter().map(|spec| spec.name.clone()).zip(0..).collect();
    lowering.scratch_columns = find::COLUMNS;
    lowering.weigh_candidates(find);
    let mut clauses = Vec::new();
    for &node in explained {
        let (value, column) = (lowering.value(node), lowering.add_scratch(1));
        lowering.scratch(value.ty(), column).set(value);
        clauses.push((node, column));
    }

    // There is one asker for all lanes, so each of its columns becomes a uniform.
    let (mut kernel, mut uniforms) = (lowering.finish_kernel(), Vec::new());
    for op in &mut kernel.ops {
        match *op {
            Op::Uniform(ty, index) => *op = Op::Uniform(ty, index_in(&mut uniforms, Source::Uniform(index))),
            Op::Load(ty, Region::State, column) => {
                *op = Op::Uniform(ty, index_in(&mut uniforms, Source::Asker(column)))
            }
            _ => {}
        }
    }
    (kernel.state_columns, kernel.uniforms) = (0, uniforms.len() as u32);
    Some(FindProgram { kernel, uniforms, clauses })
}

impl<'b> Lowering<'b> {
    fn weigh_candidates(&mut self, find: &Find) {
        self.note_last_takeover();
        self.note_own_claims();
        let [entity, id] = [find::REFERENCE, find::ID].map(|column| self.scratch(Ty::I32, column).get());
        let pos = [0, 1, 2].map(|axis| self.scratch(Ty::F32, find::POS + axis).get().known_finite());
        self.finds.candidate = Some(Candidate { entity, id: Some(id), position: Some(pos) });

        let cell = self.scratch(Ty::F32, find::SCORE);
        let score = find.score.map_or(cell.get(), |score| self.value(score).storable());
        let passes = find.condition.map_or(self.code.lane(true), |condition| self.value(condition));
        cell.set(passes.select(score, find::REFUSED));
        if let Some(capacity) = find.claim.and_then(|claim| claim.capacity) {
            let capacity = self.value(capacity).magnitude();
            self.scratch(Ty::F32, find::CAPACITY).set(capacity);
        }
    }

    /// Call before any answer can be dropped: the counts of places that the runtime publishes include these.
    pub(super) fn note_own_claims(&mut self) {
        for (query, find) in self.behavior.finds() {
            let Some(claim) = find.claim else { continue };
            let answer = self.state(Ty::I32, self.program.queries[query].answer).get();
            self.finds.held.push((claim.name, answer));
            if claim.both {
                let me = self.state(Ty::I32, body::REFERENCE).get();
                self.finds.held.push((claim.name, answer.ne(0).select(me, 0)));
            }
        }
    }

    /// `entity.claims(name)`.
    pub(super) fn claims_of_others(&mut self, entity: Lane<'b>, name: ClaimId) -> Lane<'b> {
        let all = self.plane(Ty::I32, Plane::Claims(name), entity);
        let own = self.finds.held.iter().filter(|held| held.0 == name);
        own.fold(all, |left, &(_, held)| left - held.eq(entity).select(1, 0)).max(0).float()
    }

    /// Loses each answer whose entity has gone, no longer has the trait, or fails `where`.
    pub(super) fn retest_answers(&mut self) {
        for (query, find) in self.behavior.finds() {
            let columns = self.program.queries[query];
            let has_answer = self.thinking & self.state(Ty::Mask, columns.found).get();
            self.when(has_answer, 0.5, |this| {
                let entity = this.state(Ty::I32, columns.answer).get();
                this.finds.candidate = Some(Candidate { entity, id: None, position: None });
                this.evaluator.forget();
                // The results go unused, but this gives the type every column and uniform that its find's kernel reads.
                find.functions().for_each(|node| _ = this.value(node));
                let passes = find.condition.map_or(this.code.lane(true), |condition| this.value(condition));
                this.finds.candidate = None;
                let lost = has_answer & !(passes & this.plane(Ty::Mask, Plane::Has(find.sought), entity));
                this.when(lost, RARE, |this| this.drop_answer(query, lost));
            });
            self.program.reads_any_entity = true;
            self.evaluator.forget();
        }
    }
}
