//! `task.using`: a task that runs with one answer of a query.

use super::super::Lowering;
use super::super::builder::SELDOM;
use super::{Outcome, Visit, restore};
use crate::model::{QueryField, QueryId, TaskId};

impl<'b> Lowering<'b> {
    /// The task's first position is its own, at which it waits for the answer. The child's follow.
    pub(super) fn using(&mut self, visit: &Visit<'b>, query: QueryId, task: TaskId) -> Outcome<'b> {
        let asks = self.save_asks(visit.slot);
        let mut child = Visit { first: visit.first + 1, ..visit.child(0, task, visit.active) };
        let (has_begun, found) = (visit.active & self.resumed(&child), self.read_query(query, QueryField::Found)[0]);

        // The task's clock falls behind the world's only while it is suspended.
        let lag = self.tick() - visit.now;
        let register = visit.may_pause.then(|| self.register(&mut child));
        let was_suspended = register.map_or(self.code.lane(false), |register| register.get().ne(lag));
        let lost = has_begun & (!found | was_suspended);
        let unanswered = visit.active & !has_begun & self.has_no_answer(query);
        let (running, waiting) = (visit.active & found & !lost, visit.active & !found & !has_begun & !unanswered);

        let is_outermost = !self.tasks.using.contains(&query);
        self.tasks.using.push(query);
        let own = self.visit(Visit { active: running, ..child });
        self.tasks.using.pop();

        let ended = own.ended() | lost;
        register.inspect(|register| register.assign(running & !ended, lag));
        restore(&asks, ended);
        self.keep_answer(visit.slot, running & !ended, query);
        // Like a leaf, it goes on asking after it has found nothing, so that the query's `retry` is kept.
        self.ask(visit.slot, waiting | unanswered, [query]);
        if is_outermost {
            self.when(ended, SELDOM, |this| this.drop_answer(query, ended));
            self.evaluator.forget();
        }
        visit.settle(waiting);
        self.tasks.paths.show(visit.path.as_ref(), waiting);
        Outcome { success: own.success, failure: own.failure | lost | unanswered }
    }
}
