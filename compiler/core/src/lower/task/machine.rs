//! State machines and their stack.
//!
//! A think takes a transition and then runs a state. If that state's task ends and no transition has
//! been taken, the same code runs once more, for the `done` transitions alone.
//!
//! A state is on the stack at most once, so the stack is one column for each state that can push:
//! its depth there, or 0. Such a state has its own thread and clock, and the rest share a thread.

use super::super::builder::{Cell, Lane};
use super::super::explain::Probe;
use super::super::{Lowering, index_in, named_from_one};
use super::{Outcome, Thread, Visit, pause_or_resume};
use crate::lane::Ty;
use crate::model::{Destination, Ending, Machine, State, TaskId, Transition};
use crate::program::Kind;

/// Of the lanes in a state, the share guessed to leave it on one think.
const LEAVING: f32 = 0.02;

/// Where a state keeps its progress.
struct Storage<'b> {
    key: String,
    task: Option<StateTask<'b>>,
    /// Only in a state that can push.
    suspension: Option<Suspension<'b>>,
}

#[derive(Clone)]
struct StateTask<'b> {
    task: TaskId,
    thread: Thread<'b>,
    /// The task's first position in the thread.
    first: u32,
}

#[derive(Clone, Copy)]
struct Suspension<'b> {
    depth: Cell<'b>,
    clock: Cell<'b>,
}

/// One pass over a machine. States are numbered from 1.
struct Pass<'a, 'b> {
    visit: &'a Visit<'b>,
    machine: &'b Machine,
    storages: &'a [Storage<'b>],
    state: Cell<'b>,
    is_second: Lane<'b>,
    /// The depth of the state that a pop would resume.
    top: Lane<'b>,
    /// The state that a transition starts afresh, or 0.
    entering: Cell<'b>,
    popping: Cell<'b>,
    success: Cell<'b>,
    failure: Cell<'b>,
}

impl<'b> Lowering<'b> {
    pub(super) fn machine(&mut self, outer: &Visit<'b>, machine: &'b Machine) -> Outcome<'b> {
        let code = self.code;
        let visit = &Visit {
            passes: outer.passes.inside(&self.behavior.tasks[outer.task].kind),
            path: outer.path.as_ref().map(|path| path.diverted(code.var(0))),
            ..outer.clone()
        };
        let names = named_from_one(machine.states.iter().map(|state| state.name.clone()));
        let state = self.cell(format!("{}.state", visit.key), names, None);
        let storages = self.storages(visit, machine);
        let suspensions = || storages.iter().filter_map(|storage| storage.suspension);

        let has_state = (state.get() - 1).below_unsigned(storages.len() as u32);
        let fresh = visit.active & !(self.resumed(visit) & has_state);
        self.when(fresh, LEAVING, |this| {
            state.assign(fresh, machine.initial as u32 + 1);
            suspensions().for_each(|suspension| suspension.depth.assign(fresh, 0));
            this.enter(visit, machine, &storages, machine.initial, fresh);
        });

        let [is_second, success, failure] = [false; 3].map(|it| code.var(it));
        let lanes = code.var(visit.active);
        let loops = machine.states.iter().flat_map(|state| &state.transitions).any(|it| it.done.is_some());
        if loops {
            code.begin_loop(visit.passes.all);
            self.evaluator.forget();
        }
        let top = suspensions().fold(code.lane(0), |top, suspension| top.max(suspension.depth.get()));
        let (entering, popping) = (code.var(0), code.var(false));
        let pass = Pass {
            visit,
            machine,
            storages: &storages,
            state,
            is_second: is_second.get(),
            top,
            entering,
            popping,
            success,
            failure,
        };
        let again = self.pass(&pass, lanes.get());
        if loops {
            lanes.set(again);
            is_second.set(true);
            code.again_while(again);
        }

        let outcome = Outcome { success: success.get(), failure: failure.get() };
        let running = visit.active & !outcome.ended();
        visit.settle(running);
        if let Some((outer, own)) = outer.path.as_ref().zip(visit.path.as_ref()) {
            outer.cell.assign(running, own.cell.get());
        }
        let depths = storages.iter().map(|storage| storage.suspension.map_or(code.lane(0), |it| it.depth.get()));
        let depths: Vec<_> = depths.collect();
        for (storage, depth) in storages.iter().zip(&depths) {
            storage.task.as_ref().inspect(|it| self.keep_watching(it.task, running & depth.ne(0)));
        }
        self.probe(Probe::Machine(visit.task), running, &[&[state.get()], &depths[..]].concat());
        outcome
    }

    fn storages(&mut self, visit: &Visit<'b>, machine: &Machine) -> Vec<Storage<'b>> {
        let states = || machine.states.iter().map(|state| (format!("{}/{:?}", visit.key, state.name), state));
        let pushes = |transitions: &[Transition]| transitions.iter().any(|it| matches!(it.to, Destination::Push(_)));
        let sharing = states().filter(|(_, state)| !pushes(&state.transitions));
        let sharing: Vec<_> = sharing.filter_map(|(key, state)| Some((key, state.task?))).collect();
        let (shared, mut next) = (self.lasting_thread(&visit.key, &sharing), 1);
        let storage = |(key, state): (String, &State)| {
            let suspension = pushes(&state.transitions).then(|| Suspension {
                depth: self.cell(format!("{key}.depth"), Kind::Word, None),
                clock: self.clock(&key),
            });
            let task = state.task.map(|task| match suspension {
                Some(_) => StateTask { task, thread: self.lasting_thread(&key, &[(key.clone(), task)]), first: 1 },
                None => {
                    next += self.positions(task);
                    StateTask { task, thread: shared.clone(), first: next - self.positions(task) }
                }
            });
            Storage { key, task, suspension }
        };
        states().map(storage).collect()
    }

    /// Gives the lanes whose state has just ended and may still take a `done` transition.
    fn pass(&mut self, pass: &Pass<'_, 'b>, lanes: Lane<'b>) -> Lane<'b> {
        let share = 1.0 / pass.storages.len() as f32;
        for index in 0..pass.storages.len() {
            let in_state = lanes & pass.state.get().eq(index as u32 + 1);
            self.when(in_state, share, |this| this.leave(pass, index, in_state));
        }
        let moved = pass.entering.get().ne(0) | pass.popping.get();
        self.when(moved, LEAVING, |this| this.change_state(pass));

        let running = lanes & !(pass.success.get() | pass.failure.get()) & (moved | !pass.is_second);
        let again = self.code.var(false);
        for (index, state) in pass.machine.states.iter().enumerate() {
            let in_state = running & pass.state.get().eq(index as u32 + 1);
            self.when(in_state, share, |this| {
                let ended = this.run_state(pass, index, in_state);
                if state.transitions.iter().any(|transition| transition.done.is_some()) {
                    again.include(ended & !moved);
                }
            });
        }
        again.get()
    }

    /// Takes the first of a state's transitions that holds, as far as leaving the state.
    fn leave(&mut self, pass: &Pass<'_, 'b>, index: usize, mut open: Lane<'b>) {
        let (state, storage) = (&pass.machine.states[index], &pass.storages[index]);
        let (mut exiting, mut pushing) = (self.code.lane(false), self.code.lane(false));
        for (order, transition) in state.transitions.iter().enumerate() {
            let taken = open & self.holds(pass, index, transition);
            if let Some(when) = transition.when {
                self.probe_condition(when, open, Probe::Transition(pass.visit.task, index, order));
            }
            self.probe(Probe::Taken(pass.visit.task, index, order), taken, &[]);
            open = open & !taken;
            transition.trigger.as_ref().inspect(|name| self.trigger(name).assign(taken, false));
            match transition.to {
                Destination::State(next) | Destination::Push(next) => pass.entering.assign(taken, next as u32 + 1),
                Destination::Pop => pass.popping.include(taken),
                Destination::End { success: true } => pass.success.include(taken),
                Destination::End { success: false } => pass.failure.include(taken),
            }
            let leaving = if matches!(transition.to, Destination::Push(_)) { &mut pushing } else { &mut exiting };
            *leaving = *leaving | taken;
        }
        if let Some(Suspension { depth, clock }) = storage.suspension {
            depth.assign(pushing, pass.top + 1);
            pause_or_resume(clock, pushing, pass.visit.now);
        }
        if let Some(hook) = state.exit {
            self.hook(pass.visit, format!("{}.exit", storage.key), hook, exiting);
        }
    }

    fn holds(&mut self, pass: &Pass<'_, 'b>, index: usize, transition: &Transition) -> Lane<'b> {
        let code = self.code;
        // A state with nothing to do has done it.
        let at = pass.storages[index].task.as_ref().map_or(code.lane(Thread::SUCCEEDED), |it| it.thread.at.get());
        let is_time = match transition.done {
            None => !pass.is_second,
            Some(Ending::Either) => at.sign_bit(),
            Some(Ending::Success) => at.eq(Thread::SUCCEEDED),
            Some(Ending::Failure) => at.eq(Thread::FAILED),
        };
        let is_possible = match transition.to {
            Destination::Push(next) if next == index => code.lane(false),
            Destination::Push(next) => {
                pass.storages[next].suspension.map_or(code.lane(true), |it| it.depth.get().eq(0))
            }
            Destination::Pop => pass.top.gt(0),
            _ => code.lane(true),
        };
        let is_true = transition.when.map_or(code.lane(true), |when| self.value(when));
        let is_fired = transition.trigger.as_ref().map_or(code.lane(true), |name| self.trigger(name).get());
        is_time & is_possible & is_true & is_fired
    }

    /// The second half of a transition: the stack, and the new state's `enter`.
    fn change_state(&mut self, pass: &Pass<'_, 'b>) {
        let (entering, popping) = (pass.entering.get(), pass.popping.get());
        let suspensions =
            || pass.storages.iter().zip(1..).filter_map(|(storage, number)| Some((number, storage.suspension?)));
        let cut =
            suspensions().fold(self.code.lane(0), |cut, (number, it)| entering.eq(number).select(it.depth.get(), cut));
        for (number, Suspension { depth, clock }) in suspensions() {
            let resuming = popping & depth.get().eq(pass.top);
            pass.state.assign(resuming, number);
            pause_or_resume(clock, resuming, pass.visit.now);
            depth.assign(resuming | (cut.ne(0) & depth.get().ge(cut)), 0);
        }
        pass.state.assign(entering.ne(0), entering);
        for index in 0..pass.storages.len() {
            self.enter(pass.visit, pass.machine, pass.storages, index, entering.eq(index as u32 + 1));
        }
    }

    fn enter(&mut self, visit: &Visit<'b>, machine: &Machine, storages: &[Storage<'b>], index: usize, mask: Lane<'b>) {
        storages[index].task.as_ref().inspect(|it| it.thread.at.assign(mask, 0));
        if let Some(hook) = machine.states[index].enter {
            self.hook(visit, format!("{}.enter", storages[index].key), hook, mask);
        }
    }

    fn hook(&mut self, visit: &Visit<'b>, name: String, task: TaskId, active: Lane<'b>) {
        let share = self.code.share() * LEAVING;
        self.visit(Visit {
            task,
            key: self.unit_key(&name, task),
            active,
            thread: Thread { name: name.into(), column: None, at: self.code.var(0) },
            was: self.code.lane(0),
            path: None,
            is_hook: true,
            tried: share,
            stays: share,
            ..visit.clone()
        });
    }

    /// Gives the lanes in which the state's task ended on this pass.
    fn run_state(&mut self, pass: &Pass<'_, 'b>, index: usize, in_state: Lane<'b>) -> Lane<'b> {
        let (visit, storage) = (pass.visit, &pass.storages[index]);
        let path = visit.path.as_ref().map(|path| path.with(&pass.machine.states[index].name));
        self.tasks.paths.show(path.as_ref(), in_state);
        let Some(StateTask { task, thread, first }) = storage.task.clone() else { return self.code.lane(false) };
        let (at, share) = (thread.at, self.code.share());
        self.keep_asking(visit, task, in_state);
        let outcome = self.visit(Visit {
            task,
            key: self.unit_key(&storage.key, task),
            active: in_state & !at.get().sign_bit(),
            was: at.get(),
            thread,
            first,
            register: 0,
            now: storage.suspension.map_or(visit.now, |suspension| visit.now - suspension.clock.get()),
            path,
            may_pause: visit.may_pause || storage.suspension.is_some(),
            tried: share,
            stays: share,
            ..visit.clone()
        });
        at.assign(outcome.success, Thread::SUCCEEDED);
        at.assign(outcome.failure, Thread::FAILED);
        outcome.ended()
    }

    fn trigger(&mut self, name: &str) -> Cell<'b> {
        let column = self.column(format!("trigger.{name}"), Kind::Mask, None);
        index_in(&mut self.program.triggers, (name.to_owned(), column));
        self.state(Ty::Mask, column)
    }
}
