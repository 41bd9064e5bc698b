//! What must happen when a task loses its place: a host action is cancelled, and a cooldown starts.
//!
//! Each such task has a bit, which it sets on every think that leaves it running. After all slots
//! have run, one test finds the lanes in which a bit has gone or an action wants to start. Since
//! starts wait for this sweep too, they follow every cancel, and an action that is started and
//! aborted in one think is never heard of.

use std::collections::BTreeMap;

use super::super::builder::{Cell, Lane, OCCASIONAL, SELDOM};
use super::super::columns::Cooldown;
use super::super::facts::fit;
use super::super::{Lowering, fingerprint};
use super::{Outcome, Visit};
use crate::lane::Ty;
use crate::model::{Action, FactKind, Leaf, NodeId, TaskId, TaskKind, children};
use crate::program::{HostLeaf, Kind, Site};

#[derive(Default)]
pub struct Watch<'b> {
    /// The index of each watched task's bit.
    bits: BTreeMap<TaskId, usize>,
    /// By word: the tasks that are running now, and those that started in this think.
    pub alive: Vec<Cell<'b>>,
    started: Vec<Cell<'b>>,
    /// By bit, each with its key.
    watched: BTreeMap<usize, (String, Watched<'b>)>,
}

enum Watched<'b> {
    Host { leaf: usize, status: Cell<'b>, arguments: Vec<Cell<'b>> },
    Cooldown { has_run: Cell<'b>, cooldown: Cooldown<'b> },
}

impl<'b> Watch<'b> {
    fn mark(&self, task: TaskId, running: Lane<'b>, starting: Lane<'b>) {
        set_bit(&self.alive, self.bits[&task], running);
        set_bit(&self.started, self.bits[&task], starting);
    }
}

pub fn set_bit<'b>(words: &[Cell<'b>], bit: usize, mask: Lane<'b>) {
    words[bit / 32].include(mask.select(1 << (bit % 32), 0));
}

pub fn has_bit<'b>(words: &[Cell<'b>], bit: usize) -> Lane<'b> {
    (words[bit / 32].get() << (31 - bit % 32) as u8).sign_bit()
}

impl<'b> Lowering<'b> {
    pub(super) fn open_watch(&mut self) {
        let is_watched = |&task: &TaskId| match self.behavior.tasks[task].kind {
            TaskKind::Leaf(Leaf { action: Action::Host { .. }, .. }) => true,
            TaskKind::Cooldown { child, .. } => self.positions(child) > 0,
            _ => false,
        };
        let bits: BTreeMap<_, _> = (0..self.behavior.tasks.len()).filter(is_watched).zip(0..).collect();
        let words = || (0..bits.len().div_ceil(32)).map(|_| self.code.var(0)).collect();
        self.tasks.watch = Watch { alive: words(), started: words(), bits, watched: BTreeMap::new() };
    }

    /// A cooldown inside a suspended task has not stopped, so it stays watched.
    pub(super) fn keep_watching(&self, task: TaskId, suspended: Lane<'b>) {
        let kind = &self.behavior.tasks[task].kind;
        if let (TaskKind::Cooldown { .. }, Some(&bit)) = (kind, self.tasks.watch.bits.get(&task)) {
            set_bit(&self.tasks.watch.alive, bit, suspended);
        }
        children(kind).into_iter().for_each(|child| self.keep_watching(child, suspended));
    }

    pub(super) fn host_action(
        &mut self,
        visit: &Visit<'b>,
        acting: Lane<'b>,
        action: usize,
        args: &[NodeId],
    ) -> Outcome<'b> {
        let column = self.column(format!("{}.status", visit.key), Kind::Word, None);
        let (status, resumed) = (self.state(Ty::I32, column), self.resumed(visit));
        // An answer that an earlier run never read is not this run's.
        status.assign(visit.active & !resumed & status.get().ne(HostLeaf::OPEN), HostLeaf::IDLE);
        let success = acting & status.get().eq(HostLeaf::SUCCEEDED);
        let failure = acting & status.get().eq(HostLeaf::FAILED);
        let starting = acting & (!resumed | status.get().eq(HostLeaf::IDLE));
        status.assign(success | failure, HostLeaf::IDLE);
        self.tasks.watch.mark(visit.task, acting & !(success | failure), starting);

        let mut arguments = Vec::new();
        self.when(starting, OCCASIONAL, |this| {
            for (&node, (_, kind)) in args.iter().zip(&this.behavior.host_actions[action].params) {
                for value in this.lanes(node) {
                    let column = this.add_scratch(1);
                    let cell = this.scratch(value.ty(), column);
                    let is_fraction = matches!(kind, FactKind::Number { whole: false, .. });
                    cell.assign(starting, if is_fraction { value.storable() } else { fit(kind, value) });
                    arguments.push(cell);
                }
            }
        });
        self.program.host_leaves.push(HostLeaf { action, status: column });
        let watched = Watched::Host { leaf: self.program.host_leaves.len() - 1, status, arguments };
        self.tasks.watch.watched.insert(self.tasks.watch.bits[&visit.task], (visit.key.clone(), watched));
        Outcome { success, failure }
    }

    pub(super) fn cooldown(&mut self, visit: &Visit<'b>, ticks: NodeId, child: TaskId) -> Outcome<'b> {
        let (cooldown, tick) = (self.task_cooldown(&visit.key, ticks), self.tick());
        let has_run = (self.positions(child) > 0).then(|| self.cell(format!("{}.hasRun", visit.key), Kind::Mask, None));
        let resumed = self.resumed(visit);
        if let Some(has_run) = has_run {
            // It was aborted earlier in this think, and the sweep has not come yet.
            let stopped = visit.active & !resumed & has_run.get();
            cooldown.start(stopped, tick);
            has_run.assign(stopped, false);
        }
        let cooling = visit.active & !resumed & cooldown.is_cooling(tick);
        let open = visit.active & !cooling;
        cooldown.set_length(open, self.value(ticks).ticks());
        let outcome = self.visit(visit.child(0, child, open));
        cooldown.start(outcome.success | (outcome.failure & resumed), tick);
        if let Some(has_run) = has_run {
            let running = open & !outcome.ended();
            has_run.assign(open, running);
            self.tasks.watch.mark(visit.task, running, running & !resumed);
            let watched = (visit.key.clone(), Watched::Cooldown { has_run, cooldown });
            self.tasks.watch.watched.insert(self.tasks.watch.bits[&visit.task], watched);
        }
        Outcome { success: outcome.success, failure: outcome.failure | cooling }
    }

    pub(super) fn sweep(&mut self) {
        let Watch { alive, started, watched, .. } = std::mem::take(&mut self.tasks.watch);
        if watched.is_empty() {
            return;
        }
        // The bits only save work. After an edit they start all set, so the first think looks at everything.
        let layout = fingerprint(&format!("{:?}", Vec::from_iter(watched.iter().map(|(bit, (key, _))| (bit, key)))));
        let mut changes = self.code.lane(0);
        for (index, (alive, started)) in alive.iter().zip(&started).enumerate() {
            let column = self.column(format!("watch.{index} #{layout}"), Kind::Word, None);
            self.program.state.columns[column as usize].default = u32::MAX;
            let before = self.state(Ty::I32, column);
            changes = changes | (before.get() & !alive.get()) | started.get();
            before.assign(self.thinking, alive.get());
        }
        let changed = self.thinking & changes.ne(0);
        self.when(changed, SELDOM, |this| {
            for (&bit, (_, watched)) in &watched {
                let gone = changed & !has_bit(&alive, bit);
                match *watched {
                    Watched::Host { leaf, status, .. } => {
                        let cancelled = (gone | has_bit(&started, bit)) & status.get().eq(HostLeaf::OPEN);
                        status.assign(cancelled, HostLeaf::IDLE);
                        this.emit(Site::HostCancel(leaf), cancelled, &[]);
                    }
                    Watched::Cooldown { has_run, cooldown } => {
                        cooldown.start(gone & has_run.get(), this.tick());
                        has_run.assign(gone, false);
                    }
                }
            }
            for (&bit, (_, watched)) in &watched {
                if let Watched::Host { leaf, status, arguments } = watched {
                    let starting = has_bit(&started, bit) & has_bit(&alive, bit);
                    status.assign(starting, HostLeaf::OPEN);
                    let arguments = Vec::from_iter(arguments.iter().map(|cell| cell.get()));
                    this.emit(Site::HostStart(*leaf), starting, &arguments);
                }
            }
        });
    }
}
