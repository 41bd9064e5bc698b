//! Tasks as the manual describes them, in the plainest way: a tree of objects that each keep their
//! own progress, walked recursively, and told when they are aborted or suspended.

use std::collections::BTreeSet;

use super::plans::{Conditions, Operator, cheapest};

pub const FLAGS: usize = 4;
pub const LOG_MODULUS: u32 = 9973;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Running,
    Success,
    Failure,
}

/// One NPC's facts, and what passes between it and the host.
#[derive(Clone, Default)]
pub struct Npc {
    pub tick: u32,
    pub flags: [bool; FLAGS],
    pub scores: [f32; 3],
    /// A digest of the marks made, in order.
    pub log: u32,
    pub triggers: BTreeSet<usize>,
    pub answers: Vec<(usize, bool)>,
    pub open: BTreeSet<usize>,
    /// Of this think.
    pub starts: BTreeSet<usize>,
    pub cancels: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
pub enum Condition {
    Flag(usize, bool),
    LogIsEven,
}

#[derive(Clone)]
pub enum Kind {
    Check {
        condition: Condition,
        once: bool,
    },
    Mark(u32),
    Give(usize, bool),
    Wait(u32),
    Pose {
        id: usize,
        ticks: Option<u32>,
    },
    Host(usize),
    Selector,
    Sequence {
        restart: bool,
    },
    Parallel {
        any: bool,
    },
    Invert,
    Succeed,
    Repeat(u32),
    Cooldown(u32),
    Timeout(u32),
    /// The next three have one child for each state, score or operator.
    Machine(Vec<State>),
    Utility {
        scores: Vec<usize>,
        commitment: Commitment,
    },
    Plan {
        goals: Vec<(usize, Conditions)>,
        operators: Vec<Operator>,
        commitment: Commitment,
    },
}

#[derive(Clone)]
pub struct State {
    pub enter: Option<u32>,
    pub exit: Option<u32>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Copy)]
pub struct Transition {
    pub to: Destination,
    pub when: Option<Condition>,
    /// With `Running` for either ending.
    pub done: Option<Status>,
    pub trigger: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Destination {
    State(usize),
    Push(usize),
    Pop,
    End(Status),
}

#[derive(Clone, Copy)]
pub struct Commitment {
    pub momentum: f32,
    pub commit: u32,
    pub retry: u32,
}

#[derive(Clone)]
pub struct Task {
    pub kind: Kind,
    pub label: Option<String>,
    pub children: Vec<Task>,
    progress: Progress,
    /// When a cooldown ends, or each option may be tried again. These outlive an abort.
    ready_at: [u32; 4],
    suspended_at: Option<u32>,
}

#[derive(Clone, Default)]
struct Progress {
    running: bool,
    child: Option<usize>,
    goal: Option<usize>,
    deadline: u32,
    count: u32,
    ended: Vec<Option<Status>>,
    stack: Vec<usize>,
}

impl Npc {
    pub fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::Flag(flag, value) => self.flags[flag] == value,
            Condition::LogIsEven => self.log.is_multiple_of(2),
        }
    }

    fn all_hold(&self, conditions: &Conditions) -> bool {
        conditions.iter().all(|&(flag, value)| self.flags[flag] == value)
    }

    fn mark(&mut self, mark: Option<u32>) {
        self.log = mark.map_or(self.log, |mark| (self.log * 31 + mark) % LOG_MODULUS);
    }

    fn withdraw(&mut self, action: usize) {
        self.starts.remove(&action);
        if self.open.remove(&action) {
            self.cancels.insert(action);
        }
    }
}

impl Task {
    pub fn new(kind: Kind, label: Option<String>, children: Vec<Task>) -> Task {
        Task { kind, label, children, progress: Progress::default(), ready_at: [0; 4], suspended_at: None }
    }

    pub fn think(&mut self, npc: &mut Npc) -> Status {
        let status = self.step(npc);
        self.progress.running = status == Status::Running;
        if !self.progress.running {
            self.abort(npc);
        }
        status
    }

    pub fn abort(&mut self, npc: &mut Npc) {
        match self.kind {
            Kind::Cooldown(ticks) if self.progress.running => self.ready_at[0] = npc.tick + ticks,
            Kind::Host(action) => {
                npc.withdraw(action);
                npc.answers.retain(|&(answered, _)| answered != action);
            }
            _ => {}
        }
        (self.progress, self.suspended_at) = (Progress::default(), None);
        self.children.iter_mut().for_each(|child| child.abort(npc));
    }

    pub fn suspend(&mut self, npc: &mut Npc) {
        self.suspended_at = Some(npc.tick);
        self.each(&mut |task| {
            if let Kind::Host(action) = task.kind {
                npc.withdraw(action);
            }
        });
    }

    pub fn resume(&mut self, npc: &Npc) {
        if let Some(since) = self.suspended_at.take() {
            self.delay(npc.tick - since);
        }
    }

    /// Leaves alone what is itself suspended, which catches up when it is resumed.
    fn delay(&mut self, ticks: u32) {
        self.progress.deadline += ticks;
        self.children.iter_mut().filter(|child| child.suspended_at.is_none()).for_each(|child| child.delay(ticks));
    }

    pub fn each(&mut self, visit: &mut impl FnMut(&Task)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.each(visit));
    }

    fn running_children(&self) -> impl Iterator<Item = &Task> {
        self.children.iter().filter(|child| child.progress.running && child.suspended_at.is_none())
    }

    pub fn path(&self) -> Vec<String> {
        let named = |prefix: &str, index: Option<usize>| index.map(|index| format!("{prefix}{index}"));
        let own = match self.kind {
            Kind::Machine(_) => [named("state", self.progress.child), None],
            Kind::Utility { .. } => [named("choice", self.progress.child), None],
            Kind::Plan { .. } => [named("goal", self.progress.goal), named("action", self.progress.child)],
            _ => [None, None],
        };
        let below = self.running_children().map(Task::path).find(|path| !path.is_empty()).unwrap_or_default();
        let path = self.label.clone().into_iter().chain(own.into_iter().flatten()).chain(below);
        path.filter(|_| self.progress.running).collect()
    }

    /// The first running leaf that claims the slot.
    pub fn pose(&self) -> Option<usize> {
        match self.kind {
            Kind::Pose { id, .. } => self.progress.running.then_some(id),
            _ => self.running_children().find_map(Task::pose),
        }
    }

    fn is_condition(&self) -> bool {
        match self.kind {
            Kind::Check { once, .. } => !once,
            Kind::Selector | Kind::Sequence { .. } | Kind::Parallel { .. } | Kind::Invert | Kind::Succeed => {
                self.children.iter().all(Task::is_condition)
            }
            _ => false,
        }
    }

    fn is_time_up(&mut self, npc: &Npc, ticks: u32) -> bool {
        if !self.progress.running {
            self.progress.deadline = npc.tick + ticks;
        }
        npc.tick >= self.progress.deadline
    }

    /// Makes a child the running one, aborting the last if that was another.
    fn switch_to(&mut self, npc: &mut Npc, child: Option<usize>) {
        if let Some(last) = self.progress.child.filter(|&last| Some(last) != child) {
            self.children[last].abort(npc);
        }
        self.progress.child = child;
    }

    fn step(&mut self, npc: &mut Npc) -> Status {
        use Status::*;
        match self.kind.clone() {
            Kind::Check { condition, .. } => return if npc.holds(condition) { Success } else { Failure },
            Kind::Mark(mark) => npc.mark(Some(mark)),
            Kind::Give(flag, value) => npc.flags[flag] = value,
            Kind::Wait(ticks) | Kind::Pose { ticks: Some(ticks), .. } if self.is_time_up(npc, ticks) => {}
            Kind::Wait(_) | Kind::Pose { .. } => return Running,
            Kind::Host(action) => match npc.answers.iter().find(|&&(answered, _)| answered == action) {
                Some(&(_, ok)) => return if ok { Success } else { Failure },
                None => {
                    npc.starts.extend((!npc.open.contains(&action)).then_some(action));
                    return Running;
                }
            },
            Kind::Selector => return self.in_order(npc, Failure, 0),
            Kind::Sequence { restart } => {
                return self.in_order(npc, Success, self.progress.child.filter(|_| !restart).unwrap_or(0));
            }
            Kind::Parallel { any } => {
                return self.parallel(npc, if any { [Success, Failure] } else { [Failure, Success] });
            }
            Kind::Invert => return [Running, Failure, Success][self.children[0].think(npc) as usize],
            Kind::Succeed => return [Running, Success, Success][self.children[0].think(npc) as usize],
            Kind::Repeat(times) => return self.repeat(npc, times),
            Kind::Cooldown(_) if !self.progress.running && npc.tick < self.ready_at[0] => return Failure,
            Kind::Cooldown(ticks) => {
                let status = self.children[0].think(npc);
                if status == Success || (status == Failure && self.progress.running) {
                    self.ready_at[0] = npc.tick + ticks;
                }
                return status;
            }
            Kind::Timeout(ticks) => {
                return if self.is_time_up(npc, ticks) { Failure } else { self.children[0].think(npc) };
            }
            Kind::Machine(states) => return self.machine(npc, &states),
            Kind::Utility { scores, commitment } => return self.utility(npc, &scores, commitment),
            Kind::Plan { goals, operators, commitment } => return self.plan(npc, &goals, &operators, commitment),
        }
        Success
    }

    /// Goes on to the next child for as long as they end with `onward`. Before `from`, only conditions run.
    fn in_order(&mut self, npc: &mut Npc, onward: Status, from: usize) -> Status {
        for index in 0..self.children.len() {
            if index >= from || self.children[index].is_condition() {
                let status = self.children[index].think(npc);
                if status != onward {
                    self.switch_to(npc, Some(index));
                    return status;
                }
            }
        }
        onward
    }

    fn parallel(&mut self, npc: &mut Npc, [decisive, otherwise]: [Status; 2]) -> Status {
        self.progress.ended.resize(self.children.len(), None);
        for (child, ended) in
            self.children.iter_mut().zip(&mut self.progress.ended).filter(|(_, ended)| ended.is_none())
        {
            match child.think(npc) {
                Status::Running => {}
                status if status == decisive => return status,
                status => *ended = Some(status),
            }
        }
        if self.progress.ended.contains(&None) { Status::Running } else { otherwise }
    }

    fn repeat(&mut self, npc: &mut Npc, times: u32) -> Status {
        loop {
            let is_starting = !self.children[0].progress.running;
            let status = self.children[0].think(npc);
            self.progress.count += u32::from(status == Status::Success);
            if status != Status::Success || self.progress.count == times {
                return status;
            }
            if is_starting {
                return Status::Running;
            }
        }
    }

    fn machine(&mut self, npc: &mut Npc, states: &[State]) -> Status {
        if !self.progress.running {
            self.progress.ended = vec![None; states.len()];
            self.enter(npc, states, 0);
        }
        let mut taken = self.transition(npc, states, false);
        for may_move in [taken.is_none(), false] {
            if let Some(Destination::End(status)) = taken {
                return status;
            }
            let state = self.progress.child.unwrap();
            if self.progress.ended[state].is_some() {
                break;
            }
            self.progress.ended[state] = Some(self.children[state].think(npc)).filter(|&it| it != Status::Running);
            taken = if may_move && self.progress.ended[state].is_some() {
                self.transition(npc, states, true)
            } else {
                None
            };
            if taken.is_none() {
                break;
            }
        }
        Status::Running
    }

    fn transition(&mut self, npc: &mut Npc, states: &[State], only_done: bool) -> Option<Destination> {
        let (state, stack) = (self.progress.child.unwrap(), &self.progress.stack);
        let taken = states[state].transitions.iter().find(|transition| {
            let is_time = transition.done.map_or(!only_done, |wanted| {
                self.progress.ended[state].is_some_and(|ended| wanted == Status::Running || wanted == ended)
            });
            let is_possible = match transition.to {
                Destination::Push(next) => next != state && !stack.contains(&next),
                Destination::Pop => !stack.is_empty(),
                _ => true,
            };
            let is_fired = transition.trigger.is_none_or(|trigger| npc.triggers.contains(&trigger));
            is_time && is_possible && is_fired && transition.when.is_none_or(|when| npc.holds(when))
        })?;
        npc.triggers.retain(|&trigger| Some(trigger) != taken.trigger);
        if let Destination::Push(_) = taken.to {
            self.children[state].suspend(npc);
            self.progress.stack.push(state);
        } else {
            npc.mark(states[state].exit);
            self.children[state].abort(npc);
        }
        match taken.to {
            Destination::State(next) | Destination::Push(next) => self.enter(npc, states, next),
            Destination::Pop => {
                self.progress.child = self.progress.stack.pop();
                self.children[self.progress.child.unwrap()].resume(npc);
            }
            Destination::End(_) => {}
        }
        Some(taken.to)
    }

    fn enter(&mut self, npc: &mut Npc, states: &[State], state: usize) {
        if let Some(depth) = self.progress.stack.iter().position(|&suspended| suspended == state) {
            self.progress.stack.drain(depth..).for_each(|above| self.children[above].abort(npc));
        }
        (self.progress.child, self.progress.ended[state]) = (Some(state), None);
        npc.mark(states[state].enter);
    }

    fn utility(&mut self, npc: &mut Npc, scores: &[usize], commitment: Commitment) -> Status {
        let current = self.progress.child;
        let scores = with_momentum(scores.iter().map(|&score| npc.scores[score]), current, commitment);
        let is_committed = current.is_some() && npc.tick < self.progress.deadline;
        let chosen = if is_committed { current } else { best(&scores, |choice| npc.tick >= self.ready_at[choice]) };
        self.switch_to(npc, chosen);
        let Some(choice) = chosen else { return Status::Failure };
        if chosen != current {
            self.progress.deadline = npc.tick + commitment.commit;
        }
        let status = self.children[choice].think(npc);
        if status == Status::Failure {
            self.ready_at[choice] = npc.tick + commitment.retry;
        }
        status
    }

    fn plan(
        &mut self,
        npc: &mut Npc,
        goals: &[(usize, Conditions)],
        operators: &[Operator],
        commitment: Commitment,
    ) -> Status {
        let mut started = BTreeSet::new();
        loop {
            let current = self.progress.goal;
            if self.progress.child.is_none() && current.is_some_and(|goal| npc.all_hold(&goals[goal].1)) {
                return Status::Success;
            }
            let ongoing = self.progress.child.filter(|&action| npc.all_hold(&operators[action].needs));
            let first_action = |goal: usize| {
                let plan = cheapest(operators, &goals[goal].1, &npc.flags).filter(|_| npc.tick >= self.ready_at[goal]);
                plan.and_then(|(_, first)| first)
            };
            let scores = with_momentum(goals.iter().map(|&(score, _)| npc.scores[score]), current, commitment);
            let rival = best(&scores, |goal| first_action(goal).is_some());
            let is_kept = |&goal: &usize| {
                let is_committed =
                    npc.tick < self.progress.deadline && (ongoing.is_some() || first_action(goal).is_some());
                is_committed || ongoing.is_some() && rival.is_none_or(|rival| scores[rival] <= scores[goal])
            };
            let Some(goal) = current.filter(is_kept).or(rival) else { return Status::Failure };
            let ongoing = ongoing.filter(|_| Some(goal) == current);
            let action = ongoing.or(first_action(goal)).unwrap();
            if Some(goal) != current {
                (self.progress.goal, self.progress.deadline) = (Some(goal), npc.tick + commitment.commit);
            }
            self.switch_to(npc, ongoing);
            if ongoing.is_none() && !started.insert(action) {
                return Status::Running;
            }
            match self.children[action].think(npc) {
                Status::Success => self.progress.child = None,
                Status::Running => {
                    self.progress.child = Some(action);
                    return Status::Running;
                }
                Status::Failure => {
                    self.ready_at[goal] = npc.tick + commitment.retry;
                    return Status::Failure;
                }
            }
        }
    }
}

fn with_momentum(scores: impl Iterator<Item = f32>, current: Option<usize>, commitment: Commitment) -> Vec<f32> {
    let raised =
        |(index, score)| if Some(index) == current && score > 0.0 { score + commitment.momentum } else { score };
    scores.enumerate().map(raised).collect()
}

fn best(scores: &[f32], is_open: impl Fn(usize) -> bool) -> Option<usize> {
    let open = (0..scores.len()).filter(|&index| scores[index] > 0.0 && is_open(index));
    open.reduce(|leader, next| if scores[next] > scores[leader] { next } else { leader })
}
