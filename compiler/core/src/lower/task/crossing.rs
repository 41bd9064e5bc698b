//! Crossings: which kinds an NPC may use, and the task that takes it over one while its move waits.

use super::super::arithmetic::Vector;
use super::super::builder::{Lane, SELDOM};
use super::super::command::Field;
use super::super::explain::Probe;
use super::super::{Lowering, named_from_one};
use super::{Outcome, Start, Visit};
use crate::lane::{Column, Ty};
use crate::model::{CrossingField, NodeId, Slot, TaskId};
use crate::program::crossing::{CrossingColumns, order, progress};
use crate::program::intent::{MODE_BITS, Mode};
use crate::program::{Cadence, Kind};

/// How long `act.cross` waits at a shut door, in ticks.
const DOOR_WAIT_TICKS: u32 = 60;

impl<'b> Lowering<'b> {
    pub(in super::super) fn declare_crossing(&mut self) {
        if self.behavior.crossings.is_empty() {
            return;
        }
        let kinds = named_from_one(self.behavior.crossings.iter().map(|crossing| crossing.kind.clone()));
        let kind = self.column("crossing.kind".to_owned(), kinds, None);
        let [from, to, door] =
            [CrossingField::From, CrossingField::To, CrossingField::Door].map(|field| self.crossing_column(field));
        let mut column = |name: &str, kind| self.column(format!("crossing.{name}"), kind, None);
        self.program.crossing = Some(CrossingColumns {
            allowed: column("allowed", Kind::Word),
            kind,
            from,
            to,
            door,
            order: column("order", Kind::Word),
            speed: column("speed", Kind::Number),
            progress: column("progress", Kind::Word),
        });
    }

    fn crossing_column(&mut self, field: CrossingField) -> Column {
        let end = match field {
            CrossingField::From => "from",
            CrossingField::To => "to",
            CrossingField::Door => return self.column("crossing.door".to_owned(), Kind::Entity, None),
        };
        ["x", "y", "z"].map(|axis| self.column(format!("crossing.{end}.{axis}"), Kind::Number, None))[0]
    }

    pub(in super::super) fn read_crossing(&mut self, field: CrossingField) -> Vector<'b> {
        let column = self.crossing_column(field);
        if field == CrossingField::Door { [self.state(Ty::I32, column).get(); 3] } else { self.state_point(column) }
    }

    /// Tests each crossing's `when`.
    pub(in super::super) fn allow_crossings(&mut self) {
        let Some(columns) = self.program.crossing else { return };
        let mut allowed = self.code.lane(0);
        for (index, crossing) in self.behavior.crossings.iter().enumerate() {
            let holds = crossing.when.map_or(self.code.lane(true), |when| self.value(when));
            crossing.when.inspect(|&when| self.probe_condition(when, self.awake, Probe::Crossing(index)));
            allowed = allowed | holds.select(1 << index, 0);
        }
        self.state(Ty::I32, columns.allowed).assign(self.awake, allowed);
    }

    /// One think of the task of the crossing that has begun. Call once every slot has its command.
    pub(in super::super) fn run_crossings(&mut self) {
        let owner = |kind: &str| format!("crossing {}", serde_json::Value::from(kind));
        let with_tasks = self.behavior.crossings.iter().zip(0..).filter_map(|(it, index)| Some((index, it, it.task?)));
        let (indexes, tasks): (Vec<u32>, Vec<(String, TaskId)>) =
            with_tasks.map(|(index, crossing, task)| (index, (owner(&crossing.kind), task))).unzip();
        let Some(columns) = self.program.crossing.filter(|_| !tasks.is_empty()) else { return };

        let asks_of_rules = self.save_asks(Slot::Move);
        asks_of_rules.iter().for_each(|(cell, _)| cell.set(0));
        self.while_thinking(|this| {
            let [kind, allowed, last_order] =
                [columns.kind, columns.allowed, columns.order].map(|column| this.state(Ty::I32, column).get());
            let mut start = Start::rewinding(this.thread("crossing", &tasks), this.thinking);
            let has_begun = this.thinking & kind.ne(0);
            this.when(has_begun, SELDOM, |this| {
                // Where the move has stopped, the runtime is about to end the crossing.
                let goes_on = has_begun & this.follows_a_route();
                start.was = last_order.eq(order::NONE).select(0, start.was);
                for (index, (owner, task)) in indexes.into_iter().zip(&tasks) {
                    let active = goes_on & kind.eq(index + 1) & allowed.has(1 << index);
                    let visit = this.root_visit(owner, *task, active, start.take(this.positions(*task)));
                    this.run_crossing(visit, columns);
                }
            });
        });
        // The move slot's command has been saved already, so what a crossing asks is kept apart between thinks.
        for (word, (cell, of_rules)) in asks_of_rules.into_iter().enumerate() {
            if self.cadence == Cadence::Staggered {
                let kept = self.cell(format!("crossing.asks({word})"), Kind::Word, None);
                kept.assign(self.thinking, cell.get());
                cell.set(kept.get());
            }
            cell.include(of_rules);
        }
    }

    fn run_crossing(&mut self, visit: Visit<'b>, columns: CrossingColumns) {
        let (active, is_crossing) = (visit.active, self.code.var(false));
        self.tasks.crossing = Some(is_crossing);
        self.with_own_writes(visit.task, |this| {
            let Outcome { success, failure } = this.visit(visit);
            let running = is_crossing.get().select(order::CROSS, order::WAIT);
            let order = success.select(order::SUCCEEDED, failure.select(order::FAILED, running));
            this.state(Ty::I32, columns.order).assign(active, order);
        });
        self.tasks.crossing = None;
    }

    fn follows_a_route(&self) -> Lane<'b> {
        let commands = [&self.commands, &self.guests].map(|commands| &commands[Slot::Move as usize]);
        let modes = commands.map(|command| command.get(Field::Mode) & MODE_BITS);
        let tests = [Mode::Go, Mode::FleeRouted, Mode::DriveTo].map(|routed| modes.map(|mode| mode.eq(routed as u32)));
        self.code.any(tests.into_iter().flatten())
    }

    /// `act.cross`. It fails if the body is still at the near end when its time is up, which only a shut door can cause.
    pub(super) fn cross(&mut self, visit: &mut Visit<'b>, acting: Lane<'b>, speed: NodeId) -> Outcome<'b> {
        let never = self.code.lane(false);
        let Some((columns, is_crossing)) = self.program.crossing.zip(self.tasks.crossing) else {
            return Outcome { success: never, failure: acting };
        };
        let (register, reached) = (self.register(visit), self.state(Ty::I32, columns.progress).get());
        // The clock does not run while it waits for a query.
        let deadline = (self.resumed(visit) & acting).select(register.get(), visit.now + DOOR_WAIT_TICKS);
        let is_late = !(deadline - visit.now).gt(0);
        let success = acting & reached.eq(progress::FAR_END);
        let failure = acting & reached.eq(progress::NEAR_END) & is_late;

        register.assign(visit.active & !(success | failure), deadline);
        let going = acting & !(success | failure);
        is_crossing.include(going);
        let speed = self.value(speed).magnitude();
        self.state(Ty::F32, columns.speed).assign(going, speed);
        Outcome { success, failure }
    }
}
