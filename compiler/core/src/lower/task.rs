//! Tasks, as nested masks.
//!
//! Visiting a task lowers one think of it: given the lanes that reach it, it gives those in which it
//! succeeded and those in which it failed. It goes on running in the rest.
//!
//! Only one leaf of a tree runs at a time, so a whole tree keeps its progress in one [`Thread`]: a
//! column with the number of the running leaf, and a few registers that the tasks on the way to it
//! share with their siblings. A task is resumed if that number lies in its range, and otherwise
//! starts afresh. So aborting takes no code, and no stale progress can outlive an abort. Each child
//! of a parallel, and each state that can be suspended, has a thread of its own.
//!
//! The two things that must happen on an abort are left to the [`watch`].

mod choice;
mod crossing;
mod leaf;
mod machine;
mod outline;
mod path;
mod tally;
mod travel;
mod tree;
mod using;
mod watch;

use std::collections::HashMap;
use std::rc::Rc;

use super::builder::{Cell, Lane};
use super::command::Field;
use super::deciding::Decision;
use super::explain::Probe;
use super::rules::owner_name;
use super::{Lowering, named_from_one};
use crate::lane::{Column, Ty};
use crate::model::planning::Policy;
use crate::model::{Deed, Passes, QueryId, Slot, TaskId, TaskKind};
use crate::program::decision::FIRST_RULE;
use crate::program::{Kind, Site};
use outline::Outline;
use path::{Path, Paths};
use travel::Travel;
use watch::Watch;

/// What the tasks of a type share while they are lowered.
#[derive(Default)]
pub struct Tasks<'b> {
    /// By task.
    outlines: Vec<Outline>,
    /// In the thread of the slot being lowered, the start of the next rule's task.
    shared: Option<Start<'b>>,
    paths: Paths<'b>,
    watch: Watch<'b>,
    travel: Travel<'b>,
    /// The queries of the `task.using`s round the task being lowered.
    using: Vec<QueryId>,
    /// While a crossing's task is being lowered, the lanes in which `act.cross` is running.
    crossing: Option<Cell<'b>>,
    /// Where each goal's table starts among the constants.
    policies: HashMap<&'b Policy, u32>,
}

#[derive(Clone)]
struct Thread<'b> {
    name: Rc<str>,
    column: Option<Column>,
    /// The position at which it is running, counting from 1; or 0, or one of the two below.
    at: Cell<'b>,
}

impl Thread<'_> {
    /// Where a parent needs to remember how the thread's task ended.
    const SUCCEEDED: u32 = -1i32 as u32;
    const FAILED: u32 = -2i32 as u32;
}

/// Where a task that is inside no other keeps its progress. The fields are as in [`Visit`].
#[derive(Clone)]
struct Start<'b> {
    thread: Thread<'b>,
    was: Lane<'b>,
    first: u32,
}

impl<'b> Start<'b> {
    /// Clears the thread in the lanes of `mask`. The task that goes on running there sets it again.
    fn rewinding(thread: Thread<'b>, mask: Lane<'b>) -> Self {
        let was = thread.at.get();
        thread.at.assign(mask, 0);
        Start { thread, was, first: 1 }
    }

    /// The start of a task with this many positions. The next task follows it.
    fn take(&mut self, positions: u32) -> Self {
        let start = self.clone();
        self.first += positions;
        start
    }
}

/// One place in the code at which a task thinks.
#[derive(Clone)]
struct Visit<'b> {
    task: TaskId,
    /// Starts the names of the task's own columns. It changes whenever the shape around the task does.
    key: String,
    active: Lane<'b>,
    thread: Thread<'b>,
    /// Where the thread stood after the last think, or 0 in the lanes that start afresh.
    was: Lane<'b>,
    /// The task's first position, and the first register that its ancestors leave free.
    first: u32,
    register: u32,
    /// The tick, less the time spent suspended.
    now: Lane<'b>,
    path: Option<Path<'b>>,
    /// The slot of the task's rule.
    slot: Slot,
    /// Whether other leaves may be running too, and whether the task may have been suspended.
    has_company: bool,
    may_pause: bool,
    is_hook: bool,
    passes: Passes,
    /// Guesses at the share of all lanes that reach the task, and that stay in it.
    tried: f32,
    stays: f32,
}

/// The lanes in which a task ended. Both lie within the visit's active lanes.
#[derive(Clone, Copy)]
struct Outcome<'b> {
    success: Lane<'b>,
    failure: Lane<'b>,
}

impl<'b> Outcome<'b> {
    fn ended(self) -> Lane<'b> {
        self.success | self.failure
    }
}

impl<'b> Visit<'b> {
    /// A visit to the `index`th child, in the same thread and at the same first position.
    fn child(&self, index: usize, task: TaskId, active: Lane<'b>) -> Visit<'b> {
        Visit { task, key: format!("{}/{index}", self.key), active, ..self.clone() }
    }

    /// Records that the thread is running at the task's first position.
    fn settle(&self, running: Lane<'b>) {
        self.thread.at.assign(running, self.first);
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn prepare_tasks(&mut self) {
        self.tasks.outlines = outline::of_every_task(self.behavior, self.survey);
        self.open_paths();
        self.open_watch();
        self.open_travel();
    }

    pub(super) fn finish_tasks(&mut self, moving: &Decision<'b>) {
        self.while_thinking(|this| {
            this.sweep();
            this.remember_dead_end();
            this.note_think();
            this.close_paths(moving.takeover());
        });
    }

    /// Opens the thread that a slot's rules share, and suspends and resumes those with their own.
    pub(super) fn begin_tasks_of(&mut self, decision: &Decision<'b>) {
        let (behavior, slot) = (self.behavior, decision.slot);
        let mut sharing = Vec::new();
        let rules = self.survey.rules[slot as usize].iter().map(|&index| (index, &behavior.rules[index]));
        for (index, rule) in rules {
            let Deed::Task(task) = rule.body.deed else { continue };
            if !rule.resumable {
                sharing.push((owner_name(Some(rule)), task));
                continue;
            }
            let [before, after] = [decision.before, decision.after].map(|it| it.eq(FIRST_RULE + index as u32));
            let (clock, tick) = (self.clock(&owner_name(Some(rule))), self.tick());
            pause_or_resume(clock, before ^ after, tick);
            self.keep_watching(task, self.thinking & !after);
        }
        if let (Slot::Move, Deed::Task(task)) = (slot, &behavior.otherwise.deed) {
            sharing.push((owner_name(None), *task));
        }
        self.tasks.shared = Some(Start::rewinding(self.thread(slot.name(), &sharing), self.thinking));
    }

    /// One think of a rule's task, or of that of `otherwise`. Gives the lanes in which it is still running.
    pub(super) fn run_task_of(&mut self, slot: Slot, rule: Option<usize>, task: TaskId, active: Lane<'b>) -> Lane<'b> {
        let rule = rule.map(|rule| &self.behavior.rules[rule]);
        let (owner, may_pause) = (owner_name(rule), rule.is_some_and(|rule| rule.resumable));
        let mut now = self.tick();
        let start = if may_pause {
            now = now - self.clock(&owner).get();
            Start::rewinding(self.thread(&owner, &[(owner.clone(), task)]), active)
        } else {
            let positions = self.positions(task);
            self.tasks.shared.as_mut().expect("the slot's tasks have begun").take(positions)
        };
        let path = self.tasks.paths.root().filter(|_| slot == Slot::Move);
        let visit = Visit { now, path, slot, may_pause, ..self.root_visit(&owner, task, active, start) };
        let mut running = active;
        self.with_own_writes(task, |this| running = active & !this.visit(visit).ended());
        running
    }

    fn root_visit(&mut self, owner: &str, task: TaskId, active: Lane<'b>, start: Start<'b>) -> Visit<'b> {
        let Start { thread, was, first } = start;
        Visit {
            task,
            key: self.unit_key(owner, task),
            active,
            thread,
            was,
            first,
            register: 0,
            now: self.tick(),
            path: None,
            slot: Slot::Move,
            has_company: false,
            may_pause: false,
            is_hook: false,
            passes: Passes::ONE,
            tried: self.code.share(),
            stays: self.code.share(),
        }
    }

    fn visit(&mut self, mut visit: Visit<'b>) -> Outcome<'b> {
        let task = &self.behavior.tasks[visit.task];
        if let Some(label) = &task.label {
            visit.path = visit.path.map(|path| path.with(label));
        }
        self.guarded(visit.active, visit.tried, |this| {
            let asks = this.save_asks(visit.slot);
            let outcome = this.think(&visit, &task.kind);
            // A task that ends stops asking the queries read inside it. A leaf's stay asked until its parent ends, so
            // that the steps after it keep the answers. `using` gives up its own.
            if !matches!(task.kind, TaskKind::Leaf(_) | TaskKind::Set(_) | TaskKind::Using { .. }) {
                restore(&asks, outcome.ended());
            }
            this.probe(Probe::Task(visit.task), visit.active, &[outcome.success, outcome.failure]);
            outcome
        })
    }

    fn think(&mut self, visit: &Visit<'b>, kind: &'b TaskKind) -> Outcome<'b> {
        let (active, never) = (visit.active, self.code.lane(false));
        match *kind {
            TaskKind::Leaf(_) | TaskKind::Set(_) => self.leaf(visit),
            TaskKind::Check { condition, .. } => {
                let is_true = self.value(condition);
                self.probe_condition(condition, active, Probe::Check(visit.task));
                Outcome { success: active & is_true, failure: active & !is_true }
            }
            TaskKind::Forget => {
                self.emit(Site::Forget, active, &[]);
                Outcome { success: active, failure: never }
            }
            TaskKind::Selector(ref children) => self.selector(visit, children),
            TaskKind::Sequence { ref children, restart } => self.sequence(visit, children, restart),
            TaskKind::Parallel { ref children, any, restart } => self.parallel(visit, children, any, restart),
            TaskKind::Tally { ticks } => self.tally(visit, ticks),
            TaskKind::Invert(child) => {
                let Outcome { success, failure } = self.visit(visit.child(0, child, active));
                Outcome { success: failure, failure: success }
            }
            TaskKind::Succeed(child) => {
                Outcome { success: self.visit(visit.child(0, child, active)).ended(), failure: never }
            }
            TaskKind::Repeat { times, child } => self.repeat(visit, times, child),
            TaskKind::Cooldown { ticks, child } => self.cooldown(visit, ticks, child),
            TaskKind::Timeout { ticks, child } => self.timeout(visit, ticks, child),
            TaskKind::Using { query, child } => self.using(visit, query, child),
            TaskKind::Machine(ref machine) => self.machine(visit, machine),
            TaskKind::Utility { ref choices, commitment } => self.utility(visit, choices, commitment),
            TaskKind::Plan(ref plan) => self.plan(visit, plan),
        }
    }

    /// Lowers `body` in a block for the lanes of `mask`, and carries its outcome out.
    fn guarded(&mut self, mask: Lane<'b>, share: f32, body: impl FnOnce(&mut Self) -> Outcome<'b>) -> Outcome<'b> {
        let code = self.code;
        let cells = [code.var(false), code.var(false)];
        code.begin(mask, share);
        let outcome = body(self);
        let inside = [outcome.success, outcome.failure];
        cells.iter().zip(inside).for_each(|(cell, lanes)| cell.set(lanes));
        code.end();
        let [success, failure] = [0, 1].map(|index| match inside[index] {
            lanes if lanes.is_zero() => code.lane(false),
            lanes if lanes.is_in_scope() => lanes,
            _ => cells[index].get(),
        });
        Outcome { success, failure }
    }

    /// The lanes in which the thread stood inside the task, whether or not they are active.
    fn resumed(&self, visit: &Visit<'b>) -> Lane<'b> {
        is_within(visit.was, visit.first, self.positions(visit.task))
    }

    fn positions(&self, task: TaskId) -> u32 {
        self.tasks.outlines[task].positions
    }

    /// Takes the visit's next register. It means something only in resumed lanes, and may be written
    /// only in those that go on running, since the others' belongs to another task.
    fn register(&mut self, visit: &mut Visit<'b>) -> Cell<'b> {
        visit.register += 1;
        self.cell(format!("{}.task.{}", visit.thread.name, visit.register), Kind::Word, visit.thread.column)
    }

    /// A thread for some tasks, of which one runs at a time. Their positions follow one another, and
    /// are named so that an edit to one task leaves the others' progress alone.
    fn thread(&mut self, name: &str, tasks: &[(String, TaskId)]) -> Thread<'b> {
        let steps = tasks.iter().flat_map(|(owner, task)| {
            let key = self.unit_key(owner, *task);
            (1..=self.positions(*task)).map(move |step| format!("{key} step {step}"))
        });
        let steps: Vec<String> = steps.collect();
        let column = (!steps.is_empty()).then(|| self.column(format!("{name}.task"), named_from_one(steps), None));
        let at = column.map_or_else(|| self.code.var(0), |column| self.state(Ty::I32, column));
        Thread { name: name.into(), column, at }
    }

    /// Like [`Self::thread`], but with a column even if no task can run, to remember how they ended.
    fn lasting_thread(&mut self, name: &str, tasks: &[(String, TaskId)]) -> Thread<'b> {
        let thread = self.thread(name, tasks);
        let column = thread.column.unwrap_or_else(|| self.column(format!("{name}.task"), named_from_one([]), None));
        Thread { column: Some(column), at: self.state(Ty::I32, column), ..thread }
    }

    /// The [`Visit::key`] of a task that starts a thread.
    fn unit_key(&self, owner: &str, task: TaskId) -> String {
        format!("{owner} #{}", self.tasks.outlines[task].shape)
    }

    /// The column that stops time for something that can be suspended; see [`pause_or_resume`].
    fn clock(&mut self, owner: &str) -> Cell<'b> {
        self.cell(format!("{owner}.clock"), Kind::Word, None)
    }

    fn save_asks(&self, slot: Slot) -> Saved<'b> {
        let words = 0..self.survey.ask_words;
        save(words.map(|word| self.commands[slot as usize].cell(Field::Asks(word))))
    }
}

/// The rule whose task starts afresh when an NPC's `value` of the named `column` has no match after an edit.
pub fn rule_with_progress(column: &str, value: &str) -> Option<String> {
    let key = if column.ends_with(".task") { value } else { column.strip_suffix(".state")? };
    match key.strip_prefix("rule ") {
        Some(quoted) => serde_json::Deserializer::from_str(quoted).into_iter().next()?.ok(),
        None => key.starts_with("otherwise #").then(|| "otherwise".to_owned()),
    }
}

/// A clock holds how far it lags `now` while it runs, and its own time while it is stopped. One
/// subtraction turns either into the other.
fn pause_or_resume<'b>(clock: Cell<'b>, mask: Lane<'b>, now: Lane<'b>) {
    clock.assign(mask, now - clock.get());
}

fn is_within(position: Lane<'_>, first: u32, count: u32) -> Lane<'_> {
    match count {
        0 => position.builder().lane(false),
        1 => position.eq(first),
        _ => position.gt(first - 1) & !position.gt(first + count - 1),
    }
}

type Saved<'b> = Vec<(Cell<'b>, Lane<'b>)>;

fn save<'b>(cells: impl IntoIterator<Item = Cell<'b>>) -> Saved<'b> {
    cells.into_iter().map(|cell| (cell, cell.get())).collect()
}

fn restore<'b>(saved: &Saved<'b>, mask: Lane<'b>) {
    saved.iter().for_each(|&(cell, value)| cell.assign(mask, value));
}
