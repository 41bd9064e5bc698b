//! The composites and decorators of behaviour trees.

use super::super::Lowering;
use super::super::command::Field;
use super::{Outcome, Thread, Visit, restore, save};
use crate::model::{Expr, NodeId, TaskId};

/// Of the lanes that stay in a sequence, the share guessed to pass an instant child on one think.
const PASSING: f32 = 0.05;

impl<'b> Lowering<'b> {
    pub(super) fn selector(&mut self, visit: &Visit<'b>, children: &[TaskId]) -> Outcome<'b> {
        let mut outcome = Outcome { success: self.code.lane(false), failure: visit.active };
        let (mut first, mut tried) = (visit.first, visit.tried);
        for (index, &task) in children.iter().enumerate() {
            let stays = self.share_staying(visit, task);
            let own = self.visit(Visit { first, tried, stays, ..visit.child(index, task, outcome.failure) });
            outcome = Outcome { success: outcome.success | own.success, failure: own.failure };
            first += self.positions(task);
            tried = (tried - stays).max(tried * PASSING);
        }
        outcome
    }

    pub(super) fn sequence(&mut self, visit: &Visit<'b>, children: &[TaskId], restart: bool) -> Outcome<'b> {
        // Most lanes that try a sequence fail the conditions that lead it, so the rest is one block.
        let guards = children.iter().take_while(|&&child| self.tasks.outlines[child].is_condition).count();
        let mut guarded = Outcome { success: visit.active, failure: self.code.lane(false) };
        for (index, &task) in children[..guards].iter().enumerate() {
            guarded.success = self.visit(visit.child(index, task, guarded.success)).success;
            guarded.failure = visit.active & !guarded.success;
        }
        let tried = if guards == 0 { visit.tried } else { visit.stays.max(visit.tried * PASSING) };
        let rest = Visit { active: guarded.success, tried, ..visit.clone() };
        let own = self.guarded(rest.active, tried, |this| this.steps(&rest, children, guards, restart));
        Outcome { success: own.success, failure: guarded.failure | own.failure }
    }

    /// A sequence's children from `start` on.
    fn steps(&mut self, visit: &Visit<'b>, children: &[TaskId], start: usize, restart: bool) -> Outcome<'b> {
        let never = self.code.lane(false);
        let last = visit.first + self.positions(visit.task) - 1;
        let is_elsewhere = visit.was.gt(last);
        let mut outcome = Outcome { success: visit.active, failure: never };
        let mut first = visit.first;
        for (index, &task) in children.iter().enumerate().skip(start) {
            let next = first + self.positions(task);
            let always_runs = restart || self.tasks.outlines[task].is_condition;
            let is_past = if always_runs || next > last { never } else { visit.was.gt(next - 1) & !is_elsewhere };
            let (skipped, stays) = (outcome.success & is_past, self.share_staying(visit, task));
            let turned_away = if index == 0 { visit.tried - visit.stays } else { 0.0 };
            let tried = if always_runs { visit.tried } else { stays + turned_away + visit.stays * PASSING };
            let own = self.visit(Visit { first, tried, stays, ..visit.child(index, task, outcome.success & !is_past) });
            self.keep_asking(visit, task, skipped);
            outcome = Outcome { success: own.success | skipped, failure: outcome.failure | own.failure };
            first = next;
        }
        outcome
    }

    /// Every position is taken to be as likely as any other.
    fn share_staying(&self, visit: &Visit<'b>, child: TaskId) -> f32 {
        visit.stays * self.positions(child) as f32 / self.positions(visit.task).max(1) as f32
    }

    pub(super) fn parallel(&mut self, visit: &Visit<'b>, children: &[TaskId], any: bool, restart: bool) -> Outcome<'b> {
        let (code, resumed, can_run) = (self.code, self.resumed(visit), self.positions(visit.task) > 0);
        let claims =
            self.commands.iter().chain(&self.guests).flat_map(|command| Field::CLAIM.map(|it| command.cell(it)));
        let before = save(claims.chain(self.tasks.watch.alive.iter().copied()).chain(self.tasks.crossing));
        let own_path = visit.path.as_ref().map_or(code.lane(0), |path| self.tasks.paths.number(path));

        let (mut undecided, mut running, mut shown) = (visit.active, code.lane(false), own_path);
        for (index, &task) in children.iter().enumerate() {
            let mut child = Visit { first: 1, register: 0, has_company: true, ..visit.child(index, task, undecided) };
            child.thread = self.thread(&format!("{}.branch", child.key), &[("child".to_owned(), task)]);
            let at = child.thread.at;
            child.was = resumed.select(at.get(), 0);
            let has_ended = if self.positions(task) == 0 { resumed } else { child.was.sign_bit() };
            child.active = if restart { visit.active } else { undecided & !has_ended };
            child.path = visit.path.as_ref().map(|path| path.diverted(code.var(own_path)));
            let (active, path) = (child.active, child.path.clone());

            let own = self.visit(child);
            at.assign(own.ended(), if restart { 0 } else { Thread::SUCCEEDED });
            self.keep_asking(visit, task, undecided);
            running = running | (active & !own.ended());
            undecided = undecided & !if any { own.success } else { own.failure };
            // The path follows the first running child that has a label.
            shown = path.map_or(shown, |path| shown.eq(own_path).select(path.cell.get(), shown));
        }

        let running = if can_run { running & undecided } else { code.lane(false) };
        let (decided, exhausted) = (visit.active & !undecided, undecided & !running);
        restore(&before, decided);
        visit.settle(running);
        visit.path.as_ref().inspect(|path| path.cell.assign(running, shown));
        if any {
            Outcome { success: decided, failure: exhausted }
        } else {
            Outcome { success: exhausted, failure: decided }
        }
    }

    /// A child that starts and ends in one think starts again only on the next. The repeat's own position is for that wait.
    pub(super) fn repeat(&mut self, visit: &Visit<'b>, times: NodeId, task: TaskId) -> Outcome<'b> {
        let code = self.code;
        let mut child = Visit { first: visit.first + 1, ..visit.child(0, task, visit.active) };
        child.passes = visit.passes.inside(&self.behavior.tasks[visit.task].kind);
        let is_endless = matches!(self.behavior.nodes[times].expr, Expr::Number(..1.0));
        let times = self.value(times).ticks();
        let register = (!is_endless).then(|| self.register(&mut child));
        let count = code.var(register.map_or(times, |register| self.resumed(visit).select(register.get(), 0)));
        let [success, failure, between] = [false; 3].map(|it| code.var(it));
        let (active, was) = (code.var(visit.active), code.var(visit.was));

        let loops = self.positions(task) > 0;
        if loops {
            code.begin_loop(child.passes.all);
            self.evaluator.forget();
        }
        (child.active, child.was) = (active.get(), was.get());
        let had_started = self.resumed(&child);
        let own = self.visit(child);
        count.assign(own.success, count.get() + 1);
        let is_done = times.ne(0) & count.get().ge(times);
        success.include(own.success & is_done);
        failure.include(own.failure);
        between.include(own.success & !is_done & !had_started);
        if loops {
            let again = own.success & !is_done & had_started;
            active.set(again);
            was.set(0);
            code.again_while(again);
        }

        let outcome = Outcome { success: success.get() & times.ne(0), failure: failure.get() };
        register.inspect(|register| register.assign(visit.active & !outcome.ended(), count.get()));
        visit.settle(between.get());
        self.tasks.paths.show(visit.path.as_ref(), between.get());
        outcome
    }

    /// The child does not think on the tick that the time is up.
    pub(super) fn timeout(&mut self, visit: &Visit<'b>, ticks: NodeId, task: TaskId) -> Outcome<'b> {
        let mut child = visit.child(0, task, visit.active);
        let mut deadline = visit.now + self.value(ticks).ticks();
        let register = (self.positions(task) > 0).then(|| self.register(&mut child));
        if let Some(register) = register {
            deadline = self.resumed(visit).select(register.get(), deadline);
        }
        let in_time = visit.active & (deadline - visit.now).gt(0);
        let own = self.visit(Visit { active: in_time, ..child });
        register.inspect(|register| register.assign(in_time & !own.ended(), deadline));
        Outcome { success: own.success, failure: own.failure | (visit.active & !in_time) }
    }
}
