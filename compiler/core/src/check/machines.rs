//! `task.machine`: states, their hooks and their transitions.

use super::checker::{Checker, all, origin};
use super::names::Names;
use super::tasks::Setting;
use crate::diagnostic::Code;
use crate::json::{Json, Member};
use crate::model::{Destination, Ending, Machine, State, TaskId, TaskKind, Transition};

const DESTINATIONS: [&str; 4] = ["state", "push", "pop", "end"];

impl<'j> Checker<'j> {
    pub fn machine(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<Machine> {
        let machine = self.reader.object(json, field, &["initial", "states"])?;
        let declared = self.required(&machine, "states", Self::declarations)?;
        if declared.is_empty() {
            return self.fail(
                self.at_range(Code::WrongValue, machine.key_range("states"), "needs at least one state"),
                &machine.field("states"),
            );
        }
        let mut names = Names::new("state", Code::UnknownState, "states");
        declared.iter().for_each(|state| names.add(state, false));
        let initial =
            self.required(&machine, "initial", |checker, json, field| checker.state_named(&mut names, json, field));
        let states =
            all(declared.iter().map(|state| self.state(state, &mut names, &format!("{field}.{}", state.key), setting)));
        let machine = Machine { initial: initial?, states: states? };
        self.warn_of_unreachable_states(&machine, &names, field);
        Some(machine)
    }

    fn state_named(&mut self, names: &mut Names<'j>, json: &'j Json, field: &str) -> Option<usize> {
        let name = self.reader.string(json, field)?;
        self.lookup_in(names, name, json.range, field)
    }

    fn state(&mut self, member: &'j Member, names: &mut Names<'j>, field: &str, setting: Setting) -> Option<State> {
        let state = self.reader.object(&member.value, field, &["do", "to", "enter", "exit"])?;
        let task = self.optional(&state, "do", |checker, json, field| checker.task(json, field, setting));
        let [enter, exit] = ["enter", "exit"]
            .map(|key| self.optional(&state, key, |checker, json, field| checker.hook(json, field, setting)));
        let transitions = match state.get("to").or(state.misspelt("to")) {
            None => Vec::new(),
            Some(_) => self.optional(&state, "to", |checker, json, field| {
                checker.each(json, field, |checker, json, field| checker.transition(json, field, names))
            })?,
        };
        if let Some((task, index)) = task.zip(transitions.iter().position(|transition| transition.done.is_some()))
            && let Some(done) = state.get("to").and_then(|to| to.as_array()?.get(index)?.member("done"))
            && let Some(warning) = self.waiting_for_ever(task, done.key_range, "this transition is never taken")
        {
            self.report(warning, &format!("{field}.to[{index}].done"));
        }
        Some(State { name: member.key.to_string(), task, enter, exit, transitions })
    }

    /// Fact writes, or a task that ends at once.
    fn hook(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<TaskId> {
        if json.get("$task").is_none() {
            let writes = self.writes(json, field)?;
            return Some(self.add_task(TaskKind::Set(writes), None, json.range));
        }
        let task = self.task(json, field, setting)?;
        if self.tasks.outcomes[task].instant {
            return Some(task);
        }
        let error = self.at(Code::InvalidTask, json, "enter and exit take fact writes, or a task that ends at once");
        self.fail(error.label("this may go on for more than one think").help("put it in the state's `do`"), field)
    }

    fn transition(&mut self, json: &'j Json, field: &str, names: &mut Names<'j>) -> Option<Transition> {
        let transition = self.reader.object(json, field, &["state", "push", "pop", "end", "when", "done", "on"])?;
        let when = self.optional(&transition, "when", Self::bool_expr);
        let trigger = self.optional(&transition, "on", Self::owned_name);
        let done = self.optional(&transition, "done", |checker, json, field| match json.as_bool() {
            Some(true) => Some(Ending::Either),
            Some(false) => checker.reader.expected(json, field, "true, \"success\" or \"failure\""),
            None => {
                checker.succeeds(json, field).map(|success| if success { Ending::Success } else { Ending::Failure })
            }
        });
        let mut written = DESTINATIONS.into_iter().filter(|key| transition.has(key));
        let (Some(key), None) = (written.next(), written.next()) else {
            let error = self.at(Code::InvalidTask, json, "a transition needs exactly one of state, push, pop and end");
            return self.fail(error.help("write, for instance, `{ state: \"fight\", when: sensed.seen }`"), field);
        };
        let to = self.optional(&transition, key, |checker, json, field| match key {
            "state" => checker.state_named(names, json, field).map(Destination::State),
            "push" => checker.state_named(names, json, field).map(Destination::Push),
            "pop" if json.as_bool() == Some(true) => Some(Destination::Pop),
            "pop" => checker.reader.expected(json, field, "true"),
            _ => checker.succeeds(json, field).map(|success| Destination::End { success }),
        });
        Some(Transition { to: to?, when, done, trigger, origin: origin(json.range) })
    }

    fn succeeds(&mut self, json: &'j Json, field: &str) -> Option<bool> {
        self.reader.choice(json, field, "ending", &["success", "failure"]).map(|index| index == 0)
    }

    fn warn_of_unreachable_states(&mut self, machine: &Machine, names: &Names<'j>, field: &str) {
        let mut reached = vec![false; machine.states.len()];
        let mut frontier = vec![machine.initial];
        while let Some(state) = frontier.pop() {
            if !std::mem::replace(&mut reached[state], true) {
                frontier.extend(machine.states[state].transitions.iter().filter_map(
                    |transition| match transition.to {
                        Destination::State(next) | Destination::Push(next) => Some(next),
                        Destination::Pop | Destination::End { .. } => None,
                    },
                ));
            }
        }
        let initial = &machine.states[machine.initial].name;
        for state in names.declared.iter().zip(reached).filter(|(_, reached)| !reached).map(|(state, _)| state) {
            let warning = self
                .at_range(
                    Code::UnreachableState,
                    state.at,
                    format!("no transition leads from {initial} to the state {}", state.name),
                )
                .label("never entered")
                .help(format!(
                    "add `{{ state: \"{}\", when: ... }}` to another state's `to`, or remove it",
                    state.name
                ));
            self.report(warning, &format!("{field}.{}", state.name));
        }
    }
}
