//! Random nestings of every form of task, as the model's objects and as source.

use fastrand::Rng;

use super::model::*;
use super::plans::{Operator, conditions_source};

pub const TRIGGERS: usize = 2;

pub struct Generator {
    pub random: Rng,
    /// Each leaf that the host can see gets a number of its own.
    pub hosts: usize,
    poses: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), hosts: 0, poses: 0 }
    }

    pub fn task(&mut self, depth: u32) -> Task {
        let count = self.random.usize(2..=3);
        let (kind, children) = match if depth == 0 { usize::MAX } else { self.random.usize(..17) } {
            0 | 1 => (Kind::Selector, count),
            2..=4 => (Kind::Sequence { restart: self.random.u8(..5) == 0 }, count),
            5 | 6 => (Kind::Parallel { any: self.random.bool() }, count),
            7 => (if self.random.bool() { Kind::Invert } else { Kind::Succeed }, 1),
            8 => (Kind::Repeat(self.random.u32(..4)), 1),
            9 => (Kind::Cooldown(self.random.u32(1..9)), 1),
            10 => (Kind::Timeout(self.random.u32(1..9)), 1),
            11 | 12 => (Kind::Machine((0..count).map(|state| self.state(state, count)).collect()), count),
            13 => (Kind::Utility { scores: (0..count).collect(), commitment: self.commitment() }, count),
            14 => (self.plan(), 3),
            _ => (self.leaf(), 0),
        };
        let mut children: Vec<Task> = (0..children).map(|_| self.task(depth - 1)).collect();
        match &kind {
            Kind::Sequence { .. } if self.random.bool() => {
                children.insert(0, Task::new(self.check(), None, Vec::new()))
            }
            // Most actions keep their promise.
            Kind::Plan { operators, .. } => {
                for (child, operator) in children.iter_mut().zip(operators).filter(|_| self.random.u8(..4) > 0) {
                    let gives = operator
                        .gives
                        .iter()
                        .map(|&(flag, value)| Task::new(Kind::Give(flag, value), None, Vec::new()));
                    *child = Task::new(
                        Kind::Sequence { restart: false },
                        None,
                        [child.clone()].into_iter().chain(gives).collect(),
                    );
                }
            }
            _ => {}
        }
        Task::new(kind, (self.random.u8(..3) == 0).then(|| format!("n{}", self.random.u8(..))), children)
    }

    fn leaf(&mut self) -> Kind {
        match self.random.u8(..11) {
            0 | 1 => self.check(),
            2 | 3 => Kind::Mark(self.random.u32(1..100)),
            4 => Kind::Give(self.random.usize(..FLAGS), self.random.bool()),
            5 | 6 => Kind::Wait(self.random.u32(..6)),
            7 | 8 => {
                self.poses += 1;
                Kind::Pose { id: self.poses, ticks: (self.random.u8(..5) > 0).then(|| self.random.u32(1..7)) }
            }
            _ => {
                self.hosts += 1;
                Kind::Host(self.hosts - 1)
            }
        }
    }

    fn check(&mut self) -> Kind {
        Kind::Check { condition: self.condition(), once: self.random.u8(..4) == 0 }
    }

    fn condition(&mut self) -> Condition {
        match self.random.usize(..=FLAGS) {
            FLAGS => Condition::LogIsEven,
            flag => Condition::Flag(flag, self.random.bool()),
        }
    }

    fn state(&mut self, index: usize, count: usize) -> State {
        let transition = |order: usize| {
            let (next, any) = ((index + 1) % count, self.random.usize(..count));
            let to = match self.random.u8(..if order == 0 { 2 } else { 7 }) {
                0 => Destination::State(next),
                1 => Destination::Push(next),
                2 => Destination::State(any),
                3 => Destination::Push(any),
                4 | 5 => Destination::Pop,
                _ => Destination::End(if self.random.bool() { Status::Success } else { Status::Failure }),
            };
            let endings = [Status::Running, Status::Success, Status::Failure];
            let done = (self.random.u8(..5) < 2).then(|| endings[self.random.usize(..3)]);
            let trigger = (self.random.u8(..3) == 0).then(|| self.random.usize(..TRIGGERS));
            let is_bare = done.is_none() && trigger.is_none();
            Transition { to, when: (is_bare || self.random.u8(..4) == 0).then(|| self.condition()), done, trigger }
        };
        let transitions = (0..3).map(transition).collect();
        let [enter, exit] = [(); 2].map(|()| self.random.bool().then(|| self.random.u32(1..100)));
        State { enter, exit, transitions }
    }

    fn commitment(&mut self) -> Commitment {
        let [commit, retry] = [(); 2].map(|()| self.random.u32(..3) * 3);
        Commitment { momentum: f32::from(self.random.u8(..3)) * 0.25, commit, retry }
    }

    /// Operator `i` gives flag `i` and needs only earlier ones, so that every goal has a plan.
    fn plan(&mut self) -> Kind {
        let random = &mut self.random;
        let operator = |flag: usize| Operator {
            needs: (0..flag).filter(|_| random.bool()).map(|earlier| (earlier, true)).collect(),
            gives: [(flag, true), ((flag + 1) % FLAGS, random.bool())][..random.usize(1..=2)].to_vec(),
            cost: random.u32(1..4),
        };
        let operators = (0..3).map(operator).collect();
        let goals = (0..2).map(|score| (score, vec![(random.usize(..3), true)])).collect();
        Kind::Plan { goals, operators, commitment: self.commitment() }
    }
}

pub fn source(task: &Task) -> String {
    let children: Vec<String> = task.children.iter().map(source).collect();
    let list = children.join(", ");
    let each = |entry: &dyn Fn(usize) -> String| (0..children.len()).map(entry).collect::<Vec<_>>().join(",\n");
    let text = match &task.kind {
        Kind::Check { condition, once } => format!("task.check({}, {{ once: {once} }})", condition_source(*condition)),
        Kind::Mark(mark) => format!("task.set({})", mark_source(*mark)),
        Kind::Give(flag, value) => format!("task.set({{ f{flag}: {value} }})"),
        Kind::Wait(ticks) => format!("act.wait({ticks})"),
        Kind::Pose { id, ticks } => {
            format!("act.playAnim('p{id}'){}", ticks.map_or(String::new(), |it| format!(".for({it})")))
        }
        Kind::Host(action) => format!("act.host('h{action}', {{}})"),
        Kind::Selector => format!("task.selector([{list}])"),
        Kind::Sequence { restart } => format!("task.sequence([{list}], {{ restart: {restart} }})"),
        Kind::Parallel { any } => {
            format!("task.parallel([{list}], {{ policy: '{}' }})", if *any { "any" } else { "all" })
        }
        Kind::Invert => format!("task.invert({list})"),
        Kind::Succeed => format!("task.succeed({list})"),
        Kind::Repeat(times) => format!("task.repeat({times}, {list})"),
        Kind::Cooldown(ticks) => format!("task.cooldown({ticks}, {list})"),
        Kind::Timeout(ticks) => format!("task.timeout({ticks}, {list})"),
        Kind::Machine(states) => {
            let states =
                each(&|index| format!("state{index}: {{ do: {}, {} }}", children[index], state_source(&states[index])));
            format!("task.machine({{ initial: 'state0', states: {{\n{states} }} }})")
        }
        Kind::Utility { scores, commitment } => {
            let choices = each(&|index| {
                format!("{{ name: 'choice{index}', score: fact.s{}, do: {} }}", scores[index], children[index])
            });
            format!("task.utility([\n{choices}], {{ {} }})", commitment_source(commitment))
        }
        Kind::Plan { goals, operators, commitment } => {
            let state: String = (0..FLAGS).map(|flag| format!("f{flag}: fact.f{flag}, ")).collect();
            let goal = |(index, (score, wants)): (usize, &(usize, _))| {
                format!("{{ name: 'goal{index}', score: fact.s{score}, wants: {} }}, ", conditions_source(wants))
            };
            let goals: String = goals.iter().enumerate().map(goal).collect();
            let actions = each(&|index| {
                let Operator { needs, gives, cost } = &operators[index];
                let [needs, gives] = [needs, gives].map(conditions_source);
                format!(
                    "{{ name: 'action{index}', needs: {needs}, gives: {gives}, cost: {cost}, do: {} }}",
                    children[index]
                )
            });
            format!(
                "task.plan({{ state: {{ {state} }}, goals: [{goals}], actions: [\n{actions}], {} }})",
                commitment_source(commitment)
            )
        }
    };
    task.label.iter().fold(text, |text, label| format!("{text}.named('{label}')"))
}

fn state_source(state: &State) -> String {
    let transition = |transition: &Transition| {
        let to = match transition.to {
            Destination::State(next) => format!("state: 'state{next}'"),
            Destination::Push(next) => format!("push: 'state{next}'"),
            Destination::Pop => "pop: true".to_owned(),
            Destination::End(status) => format!("end: {}", ending_source(status)),
        };
        let when = transition.when.map(|when| format!("when: {}", condition_source(when)));
        let done = transition.done.map(|done| format!("done: {}", ending_source(done)));
        let trigger = transition.trigger.map(|trigger| format!("on: 't{trigger}'"));
        format!("{{ {} }}, ", [Some(to), when, done, trigger].into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    let hooks = [("enter", state.enter), ("exit", state.exit)];
    let hooks: String =
        hooks.into_iter().filter_map(|(key, mark)| Some(format!("{key}: {}, ", mark_source(mark?)))).collect();
    format!("{hooks}to: [{}]", state.transitions.iter().map(transition).collect::<String>())
}

fn ending_source(status: Status) -> &'static str {
    ["true", "'success'", "'failure'"][status as usize]
}

fn condition_source(condition: Condition) -> String {
    match condition {
        Condition::Flag(flag, value) => format!("fact.f{flag}{}", if value { "" } else { ".not()" }),
        Condition::LogIsEven => "fact.log.mod(2).eq(0)".to_owned(),
    }
}

fn mark_source(mark: u32) -> String {
    format!("{{ log: fact.log.mul(31).add({mark}).mod({LOG_MODULUS}) }}")
}

fn commitment_source(Commitment { momentum, commit, retry }: &Commitment) -> String {
    format!("momentum: {momentum}, commit: {commit}, retry: {retry}")
}
