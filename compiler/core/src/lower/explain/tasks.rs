//! The tree of a task, with how each part of it fared.

use std::collections::HashMap;

use super::text::{action_name, describe, describe_arguments};
use super::{Clause, Probe, Reading, Status, TaskThinking, TransitionThinking};
use crate::lane::Record;
use crate::model::{Conditions, Destination, Ending, Machine, NodeId, Plan, TaskId, TaskKind, Transition, children};

/// What was reported of one task. Where a think came to it twice, the later report stands.
#[derive(Default)]
pub struct Findings {
    status: Status,
    clauses: Vec<Clause>,
    /// By state and order there: why a transition's condition was false, and why that of one that was taken was true.
    transitions: HashMap<(usize, usize), Vec<Clause>>,
    taken: HashMap<(usize, usize), Vec<Clause>>,
    /// The payload of its `Machine` or `Bids` probe.
    words: Vec<u32>,
}

impl Reading<'_> {
    pub(super) fn read_task(&mut self, probe: Probe, record: Record) {
        let (Probe::Task(task)
        | Probe::Check(task)
        | Probe::Transition(task, ..)
        | Probe::Taken(task, ..)
        | Probe::Machine(task)
        | Probe::Bids(task)) = probe
        else {
            return;
        };
        let condition = match (probe, &self.behavior.tasks[task].kind) {
            (Probe::Check(_), &TaskKind::Check { condition, .. }) => Some(condition),
            (Probe::Transition(_, state, order) | Probe::Taken(_, state, order), TaskKind::Machine(it)) => {
                it.states[state].transitions[order].when
            }
            _ => None,
        };
        let is_wanted = |_: &NodeId| matches!(probe, Probe::Taken(..)) || record.word(0) == 0;
        let clauses = condition.filter(is_wanted).map(|node| self.failing(node)).unwrap_or_default();
        let found = self.tasks.entry(task).or_default();
        match probe {
            Probe::Task(_) if record.word(0) != 0 => found.status = Status::Succeeded,
            Probe::Task(_) if record.word(1) != 0 => found.status = Status::Failed,
            Probe::Task(_) => found.status = Status::Running,
            Probe::Check(_) => found.clauses = clauses,
            Probe::Transition(_, state, order) => _ = found.transitions.insert((state, order), clauses),
            Probe::Taken(_, state, order) => _ = found.taken.insert((state, order), clauses),
            _ => found.words = (0..record.len()).map(|index| record.word(index)).collect(),
        }
    }

    /// Without `parent_runs`, a task that was running has been aborted since.
    pub(super) fn explain_task(&self, id: TaskId, parent_runs: bool) -> TaskThinking {
        let (task, nothing) = (&self.behavior.tasks[id], Findings::default());
        let found = self.tasks.get(&id).unwrap_or(&nothing);
        let status = if found.status == Status::Running && !parent_runs { Status::Idle } else { found.status };
        let (kind, text) = self.heading(&task.kind);
        let mut thinking = TaskThinking {
            id: id.to_string(),
            kind,
            label: task.label.clone(),
            text,
            status,
            clauses: found.clauses.clone(),
            origin: task.origin,
            ..TaskThinking::default()
        };
        let runs = status == Status::Running;
        match &task.kind {
            TaskKind::Machine(machine) => thinking.children = self.explain_states(id, machine, found, runs),
            TaskKind::Plan(plan) => self.explain_plan(&mut thinking, plan, &found.words),
            TaskKind::Utility { choices, .. } => {
                for (index, choice) in choices.iter().enumerate() {
                    let mut option = self.explain_bid(&thinking, "choice", index, choice.score, &found.words);
                    let task = self.explain_task(choice.task, runs);
                    (option.label, option.status, option.children) =
                        (Some(choice.name.clone()), task.status, vec![task]);
                    thinking.children.push(option);
                }
            }
            kind => {
                thinking.children = children(kind).into_iter().map(|child| self.explain_task(child, runs)).collect()
            }
        }
        thinking
    }

    fn heading(&self, kind: &TaskKind) -> (&'static str, String) {
        let behavior = self.behavior;
        let flag = |is_set: bool, word: &str| if is_set { word } else { "" }.to_owned();
        match *kind {
            TaskKind::Leaf(ref leaf) => {
                let modifiers = [("for", leaf.duration), ("within", leaf.within)].into_iter();
                let modifiers =
                    modifiers.filter_map(|(name, node)| Some(format!("{name} {}", describe(behavior, node?))));
                let parts = [describe_arguments(behavior, &leaf.action)].into_iter().chain(modifiers);
                (action_name(leaf.action.kind()), Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", "))
            }
            TaskKind::Check { condition, once } => ("check", describe(behavior, condition) + &flag(once, ", once")),
            TaskKind::Set(ref writes) => {
                ("set", Vec::from_iter(writes.iter().map(|write| behavior.facts[write.fact].name.as_str())).join(", "))
            }
            TaskKind::Forget => ("forget", String::new()),
            TaskKind::Selector(_) => ("selector", String::new()),
            TaskKind::Sequence { restart, .. } => ("sequence", flag(restart, "restart")),
            TaskKind::Parallel { any, .. } => ("parallel", if any { "any" } else { "all" }.to_owned()),
            TaskKind::Tally { ticks } => ("wait", describe(behavior, ticks)),
            TaskKind::Invert(_) => ("invert", String::new()),
            TaskKind::Succeed(_) => ("succeed", String::new()),
            TaskKind::Repeat { times, .. } => match describe(behavior, times) {
                times if times == "0" => ("repeat", "for ever".to_owned()),
                times => ("repeat", times),
            },
            TaskKind::Cooldown { ticks, .. } => ("cooldown", describe(behavior, ticks)),
            TaskKind::Timeout { ticks, .. } => ("timeout", describe(behavior, ticks)),
            TaskKind::Using { query, .. } => ("using", format!("query.{}", behavior.queries[query].name)),
            TaskKind::Machine(_) => ("machine", String::new()),
            TaskKind::Utility { .. } => ("utility", String::new()),
            TaskKind::Plan(_) => ("plan", String::new()),
        }
    }

    fn explain_states(&self, id: TaskId, machine: &Machine, found: &Findings, runs: bool) -> Vec<TaskThinking> {
        let word = |index: usize| found.words.get(index).copied().filter(|_| runs).unwrap_or(0);
        let states = machine.states.iter().enumerate().map(|(index, state)| {
            let status = match word(0) == index as u32 + 1 {
                true => Status::Running,
                false if word(index + 1) != 0 => Status::Suspended,
                false => Status::Idle,
            };
            let transitions = state.transitions.iter().enumerate().map(|(order, transition)| TransitionThinking {
                to: match transition.to {
                    Destination::State(to) | Destination::Push(to) => Some(machine.states[to].name.clone()),
                    _ => None,
                },
                text: self.describe_transition(transition),
                clauses: found.transitions.get(&(index, order)).cloned().unwrap_or_default(),
                taken: found.taken.get(&(index, order)).cloned(),
                origin: transition.origin,
            });
            TaskThinking {
                id: format!("{id}.state{index}"),
                kind: "state",
                label: Some(state.name.clone()),
                text: if index == machine.initial { "initial" } else { "" }.to_owned(),
                status,
                transitions: transitions.collect(),
                origin: self.behavior.tasks[state.task.unwrap_or(id)].origin,
                children: Vec::from_iter(state.task.map(|task| self.explain_task(task, status == Status::Running))),
                ..TaskThinking::default()
            }
        });
        states.collect()
    }

    fn describe_transition(&self, transition: &Transition) -> String {
        let verb = match transition.to {
            Destination::State(_) => None,
            Destination::Push(_) => Some("push"),
            Destination::Pop => Some("pop"),
            Destination::End { success } => Some(if success { "succeed" } else { "fail" }),
        };
        let done = transition.done.map(|ending| match ending {
            Ending::Either => "once done",
            Ending::Success => "on success",
            Ending::Failure => "on failure",
        });
        let trigger = transition.trigger.as_ref().map(|name| format!("on {name:?}"));
        let when = transition.when.map(|node| format!("when {}", describe(self.behavior, node)));
        let parts: Vec<String> = verb.into_iter().chain(done).map(str::to_owned).chain(trigger).chain(when).collect();
        if parts.is_empty() { "at once".to_owned() } else { parts.join(" ") }
    }

    fn explain_bid(
        &self,
        parent: &TaskThinking,
        kind: &'static str,
        index: usize,
        score: NodeId,
        words: &[u32],
    ) -> TaskThinking {
        let origin = self.behavior.nodes[score].origin.or(parent.origin);
        let set_aside = (words.get(2 * index + 1) == Some(&0)).then(|| "set aside after failing".to_owned());
        TaskThinking {
            id: format!("{}.{kind}{index}", parent.id),
            kind,
            text: describe(self.behavior, score),
            score: words.get(2 * index).map(|&bits| crate::math::storable(f32::from_bits(bits))),
            clauses: Vec::from_iter(set_aside.map(|text| Clause { text, origin })),
            origin,
            ..TaskThinking::default()
        }
    }

    fn explain_plan(&self, thinking: &mut TaskThinking, plan: &Plan, words: &[u32]) {
        let picks = words.get(2 * plan.goals.len()..).unwrap_or_default();
        let pick = |index: usize| picks.get(index).and_then(|&number| (number as usize).checked_sub(1));
        let state: Vec<bool> = picks.iter().skip(2).map(|&word| word != 0).collect();
        for (index, goal) in plan.goals.iter().enumerate() {
            let mut bid = self.explain_bid(thinking, "goal", index, goal.score, words);
            bid.label = Some(goal.name.clone());
            let policy = (!state.is_empty()).then_some(&goal.policy);
            if let Some(clause) = bid.clauses.first_mut() {
                if goal.wants.iter().all(|&(name, value)| state[name] == value) {
                    clause.text = "already met".to_owned();
                } else if policy.is_some_and(|policy| policy.actions_from(&plan.actions, &state).is_empty()) {
                    clause.text = "no plan reaches it from here".to_owned();
                }
            }
            if let (Some(policy), Some(action), true) = (policy, pick(1), pick(0) == Some(index)) {
                let mut promised = state.clone();
                plan.actions[action].gives.iter().for_each(|&(name, value)| promised[name] = value);
                let actions = [action].into_iter().chain(policy.actions_from(&plan.actions, &promised));
                thinking.plan = actions.map(|action| plan.actions[action].name.clone()).collect();
                bid.status = thinking.status;
            }
            thinking.children.push(bid);
        }
        for index in 0..plan.actions.len() {
            thinking.children.push(self.explain_plan_action(thinking, plan, index, &state));
        }
    }

    fn explain_plan_action(&self, parent: &TaskThinking, plan: &Plan, index: usize, state: &[bool]) -> TaskThinking {
        let action = &plan.actions[index];
        let task = self.explain_task(action.task, parent.status == Status::Running);
        // State names past the declared ones stand for the actions that have a `retry`.
        let is_left_out =
            action.needs.iter().any(|&(name, _)| name >= plan.state.len() && state.get(name) == Some(&false));
        let promises = [("needs", &action.needs), ("gives", &action.gives)]
            .into_iter()
            .filter(|(_, it)| it.iter().any(|&(name, _)| name < plan.state.len()));
        let promises = promises.map(|(word, conditions)| format!("{word} {}", describe_conditions(plan, conditions)));
        TaskThinking {
            id: format!("{}.action{index}", parent.id),
            kind: "action",
            label: Some(action.name.clone()),
            text: Vec::from_iter(promises).join("; "),
            status: task.status,
            clauses: Vec::from_iter(
                is_left_out.then(|| Clause { text: "left out after failing".to_owned(), origin: task.origin }),
            ),
            origin: task.origin,
            children: vec![task],
            ..TaskThinking::default()
        }
    }
}

fn describe_conditions(plan: &Plan, conditions: &Conditions) -> String {
    let declared = conditions.iter().filter(|&&(name, _)| name < plan.state.len());
    let named = declared.map(|&(name, value)| format!("{}{}", if value { "" } else { "not " }, plan.state[name].0));
    Vec::from_iter(named).join(", ")
}
