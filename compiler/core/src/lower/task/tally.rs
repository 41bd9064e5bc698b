//! The wait of a loaded graph, which adds up the time for which it is reached.

use super::super::Lowering;
use super::super::builder::{Cell, Lane};
use super::{Outcome, Visit};
use crate::model::{NodeId, TaskKind};
use crate::program::{Cadence, Kind};

impl<'b> Lowering<'b> {
    /// Its columns are its own and not its thread's, so that they outlast an abort.
    pub(super) fn tally(&mut self, visit: &Visit<'b>, ticks: NodeId) -> Outcome<'b> {
        let [count, reached] =
            ["count", "reached"].map(|name| self.cell(format!("{}.{name}", visit.key), Kind::Word, None));
        // A `repeat` may start it again on the think that it ended, which must not count twice.
        let stamp = self.stamp();
        let total = count.get() + reached.get().eq(stamp).select(0, self.ticks_of_think());
        let success = visit.active & total.ge(self.value(ticks).ticks());
        count.assign(visit.active, success.select(0, total));
        reached.assign(visit.active, stamp);
        let running = visit.active & !success;
        visit.settle(running);
        self.tasks.paths.show(visit.path.as_ref(), running);
        Outcome { success, failure: self.code.lane(false) }
    }

    pub(super) fn note_think(&mut self) {
        let has_tally = self.behavior.tasks.iter().any(|task| matches!(task.kind, TaskKind::Tally { .. }));
        if has_tally && self.cadence == Cadence::Staggered {
            self.last_think().assign(self.thinking, self.stamp());
        }
    }

    /// The ticks since the think before this one, so that `thinkEvery` does not lengthen a wait.
    fn ticks_of_think(&mut self) -> Lane<'b> {
        if self.cadence == Cadence::EveryTick {
            return self.code.lane(1);
        }
        let last = self.last_think().get();
        last.eq(0).select(1, self.stamp() - last)
    }

    fn last_think(&mut self) -> Cell<'b> {
        self.cell("tally.lastThink".to_owned(), Kind::Word, None)
    }

    /// The tick counted from 1, which leaves 0 to mean never.
    fn stamp(&mut self) -> Lane<'b> {
        self.tick() + 1
    }
}
