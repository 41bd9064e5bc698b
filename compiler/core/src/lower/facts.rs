//! Reads and writes of facts.
//!
//! Facts are written in place. Within a slot that is safe, since a lane runs one rule, which works
//! out all its values before it writes any. Only a fact that one slot writes and a later one reads
//! needs a copy from before the tick's thinking.

use std::collections::{BTreeMap, BTreeSet};

use super::Lowering;
use super::arithmetic::Vector;
use super::builder::{Cell, Lane};
use super::columns::lane_type_of;
use super::explain::Probe;
use super::survey::Uses;
use crate::lane::{Table, Ty};
use crate::math::TICKS_PER_SECOND;
use crate::model::{FactId, FactKind, MAX_COORDINATE, Query, Scope, Slot, TaskId, Write};
use crate::program::{Site, Uniform, body};

/// Where to read the facts whose columns may already hold another slot's writes.
#[derive(Default)]
pub struct FactViews<'b> {
    snapshots: BTreeMap<FactId, Vector<'b>>,
    /// A snapshot with the writes of the task being lowered.
    of_task: BTreeMap<FactId, Vec<Cell<'b>>>,
    is_in_task: bool,
}

/// Writes whose values have been worked out.
pub type Pending<'b> = Vec<(Write, Vector<'b>)>;

impl<'b> Lowering<'b> {
    pub(super) fn apply_rates_and_update(&mut self) {
        for (id, fact) in self.behavior.facts.iter().enumerate() {
            if let FactKind::Number { per_second, .. } = fact.kind
                && per_second != 0.0
            {
                let next = self.read_fact(id)[0] + per_second / TICKS_PER_SECOND;
                self.write_fact(id, self.awake, [next; 3]);
            }
        }
        let update = self.work_out(&self.behavior.update);
        self.probe_update(&update);
        self.apply(update, self.awake);
        self.evaluator.forget();
    }

    pub(super) fn test_gone(&mut self) {
        if let Some(gone) = self.behavior.gone {
            let is_gone = self.awake & self.value(gone);
            self.probe_condition(gone, self.awake, Probe::Gone);
            self.emit(Site::Gone, is_gone, &[]);
        }
    }

    /// A thing's `at`.
    pub(super) fn put_thing(&mut self) {
        let Some(at) = self.behavior.at else { return };
        for (column, axis) in (body::POS..).zip(self.point(at)) {
            self.state(Ty::F32, column).assign(self.awake, axis.storable().max(-MAX_COORDINATE).min(MAX_COORDINATE));
        }
    }

    /// What others can read of a thing, and its `at` or its `update` can change.
    pub(super) fn shown_to_others(&self) -> Vec<Lane<'b>> {
        let written = self.behavior.update.iter().map(|write| write.fact).filter(|&fact| self.behavior.is_public(fact));
        let position = self.behavior.at.into_iter().flat_map(|_| self.position());
        written.flat_map(|fact| self.fact_cells(fact)).map(Cell::get).chain(position).collect()
    }

    pub(super) fn snapshot_facts(&mut self) {
        let behavior = self.behavior;
        let mut later = Uses::default();
        later.nodes.extend(behavior.queries.iter().flat_map(Query::inputs));
        let mut read_later = later.facts_read(behavior);
        // Crossings run after every slot.
        let mut of_crossings = Uses::default();
        behavior.crossings.iter().filter_map(|it| it.task).for_each(|task| of_crossings.add_task(behavior, task));
        let mut contested = BTreeSet::from_iter(of_crossings.written.intersection(&read_later).copied());
        read_later.extend(of_crossings.facts_read(behavior));
        for slot in Slot::ALL.into_iter().rev() {
            let mut uses = Uses::default();
            self.survey.bodies(behavior, slot).for_each(|body| uses.add_body(behavior, body));
            contested.extend(uses.written.intersection(&read_later));
            if slot != Slot::Move {
                read_later.extend(uses.facts_read(behavior));
            }
        }
        for fact in contested.into_iter().filter(|&fact: &FactId| behavior.facts[fact].scope == Scope::Own) {
            let value = self.read_fact(fact);
            self.facts.snapshots.insert(fact, value);
        }
    }

    /// Lowers `body` so that what it reads includes what the task has written.
    pub(super) fn with_own_writes(&mut self, task: TaskId, body: impl FnOnce(&mut Self)) {
        let mut uses = Uses::default();
        uses.add_task(self.behavior, task);
        for &fact in &uses.written {
            if let Some(snapshot) = self.facts.snapshots.get(&fact) {
                self.facts.of_task.insert(fact, snapshot.iter().map(|&axis| self.code.var(axis)).collect());
            }
        }
        self.facts.is_in_task = true;
        body(self);
        self.facts.is_in_task = false;
        self.facts.of_task.clear();
        if !uses.written.is_empty() {
            self.evaluator.forget();
        }
    }

    pub(super) fn read_fact(&mut self, id: FactId) -> Vector<'b> {
        let fact = &self.behavior.facts[id];
        let number = match fact.scope {
            Scope::World => self.uniform(Ty::F32, Uniform::WorldFact(id)),
            Scope::Faction => {
                (self.uniform(Ty::I32, Uniform::FactionFact(id)) + self.faction()).look_up(Ty::F32, Table::Shared)
            }
            Scope::Own => {
                let cells = match (self.facts.of_task.get(&id), self.facts.snapshots.get(&id)) {
                    (Some(cells), _) => cells.clone(),
                    (None, Some(&snapshot)) => return snapshot,
                    (None, None) => self.fact_cells(id),
                };
                return [0, 1, 2].map(|axis| cells[axis % cells.len()].get().known_storable());
            }
        };
        [match fact.kind {
            FactKind::Bool(_) => number.ne(0.0),
            FactKind::Enum { .. } => number.int(),
            _ => number.known_storable(),
        }; 3]
    }

    pub(super) fn work_out(&mut self, writes: &[Write]) -> Pending<'b> {
        writes.iter().map(|write| (*write, self.point(write.value))).collect()
    }

    pub(super) fn apply(&mut self, writes: Pending<'b>, mask: Lane<'b>) {
        for (write, value) in writes {
            if self.behavior.facts[write.fact].scope == Scope::Own {
                self.write_fact(write.fact, mask, value);
                continue;
            }
            let operand = match value[0].ty() {
                Ty::F32 => value[0].storable(),
                Ty::I32 => value[0].float(),
                Ty::Mask => value[0].select(1.0, 0.0),
            };
            self.emit(Site::Merge(write.fact, write.merge), mask, &[operand]);
        }
    }

    pub(super) fn write_fact(&mut self, id: FactId, mask: Lane<'b>, value: Vector<'b>) {
        let kind = &self.behavior.facts[id].kind;
        let cells = self.fact_cells(id);
        let copies = self.facts.of_task.get(&id);
        for (axis, cell) in cells.into_iter().enumerate() {
            let kept = fit(kind, value[axis]);
            cell.assign(mask, kept);
            copies.inspect(|copies| copies[axis].assign(mask, kept));
        }
        if self.facts.is_in_task {
            self.evaluator.forget();
        }
    }

    fn fact_cells(&self, id: FactId) -> Vec<Cell<'b>> {
        let first = self.program.facts[id].expect("an own fact has columns");
        let kind = &self.behavior.facts[id].kind;
        let (ty, width) = (lane_type_of(kind), kind.width() as u32);
        (first..first + width).map(|column| self.state(ty, column)).collect()
    }
}

/// What a column of this kind keeps of a value.
pub fn fit<'b>(kind: &FactKind, value: Lane<'b>) -> Lane<'b> {
    match *kind {
        FactKind::Number { whole, min, max, .. } => {
            let value = if whole { value.floor() } else { value };
            // A bound of 0 or more also takes the place of NaN and -0.
            let raised = match min {
                0.0.. => value.at_least(min + 0.0),
                f32::MIN => value.storable(),
                _ => value.storable().max(min),
            };
            if max < f32::MAX || !raised.is_finite() { raised.min(max + 0.0) } else { raised }.known_storable()
        }
        FactKind::Point(_) => value.storable(),
        _ => value,
    }
}
