//! Explains a think after the fact, at no cost to the kernel that games run.
//!
//! An [`Explainer`] is a second lowering of a behaviour, which decides exactly as the first does and
//! also reports what it finds on the way. Run on a copy of a batch, its records for one lane become
//! a [`Thinking`].

mod clauses;
mod probes;
mod report;
mod tasks;
mod text;
mod updates;

pub(super) use probes::Probe;
pub use report::*;

use std::collections::{HashMap, HashSet};

use crate::lane::{Record, Records};
use crate::model::{Behavior, Body, Deed, NodeId, QueryId, Slot, TaskId};
use crate::program::decision::{FALLBACK, FIRST_RULE};
use crate::program::find::FindProgram;
use crate::program::{Cadence, Program, Site};
use clauses::{Values, clause_nodes};
use tasks::Findings;

#[doc(hidden)]
pub struct Explainer {
    program: Program,
    probes: Vec<Probe>,
}

impl Explainer {
    pub fn new(behavior: &Behavior, cadence: Cadence) -> Explainer {
        let (program, probes) = super::lower_with(behavior, cadence, Some(Vec::new()));
        Explainer { program, probes }
    }

    /// It has the state, inputs, uniforms and constants of the plain program, and sites of its own.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// A find's kernel that also leaves the parts of its `where`, for [`failing_clauses`].
    pub fn find(&self, behavior: &Behavior, query: QueryId) -> Option<FindProgram> {
        let condition = behavior.queries[query].find()?.condition;
        let clauses = condition.map(|condition| clause_nodes(behavior, condition, &mut HashSet::new()));
        super::finds::lower(behavior, &super::Survey::new(behavior), &self.program, query, &clauses.unwrap_or_default())
    }

    /// Reads what a run of [`Self::program`] emitted for one lane. `name_entity` is never given 0, which is none.
    pub fn explain(
        &self,
        behavior: &Behavior,
        records: &Records,
        lane: usize,
        name_entity: &dyn Fn(i32) -> String,
    ) -> Thinking {
        let mut reading = Reading {
            behavior,
            values: Values { behavior, bits: HashMap::new(), name_entity },
            slots: Vec::new(),
            cooling: HashMap::new(),
            conditions: HashMap::new(),
            tasks: HashMap::new(),
            refusals: HashMap::new(),
            path: 0,
            updates: Vec::new(),
            gone: None,
        };
        records.for_each(|record| {
            if let (true, Site::Probe(probe)) = (record.lane == lane, &self.program.sites[record.site as usize]) {
                reading.read(self.probes[*probe as usize], record);
            }
        });
        Thinking {
            thought: reading.slots.iter().any(|slot| slot.thought),
            slots: reading.slots.iter().map(|slot| reading.explain_slot(slot)).collect(),
            path: self.program.paths.get(reading.path).cloned().unwrap_or_default(),
            crossings: (0..behavior.crossings.len()).map(|index| reading.explain_crossing(index)).collect(),
            updates: reading.updates,
            gone: reading.gone,
        }
    }
}

/// The parts of a false condition that made it so, given the bits of each part's value.
#[doc(hidden)]
pub fn failing_clauses(
    behavior: &Behavior,
    condition: NodeId,
    bits: &[(NodeId, u32)],
    name_entity: &dyn Fn(i32) -> String,
) -> Vec<Clause> {
    Values { behavior, bits: bits.iter().copied().collect(), name_entity }.failing(condition)
}

/// One lane's records, gathered.
struct Reading<'a> {
    behavior: &'a Behavior,
    values: Values<'a>,
    slots: Vec<SlotFindings>,
    /// By rule: the ticks left of a cooldown, and the clauses that fail where it is false.
    cooling: HashMap<usize, u32>,
    conditions: HashMap<usize, Vec<Clause>>,
    tasks: HashMap<TaskId, Findings>,
    /// By crossing, the clauses that fail where its `when` is false.
    refusals: HashMap<usize, Vec<Clause>>,
    path: usize,
    updates: Vec<UpdateThinking>,
    gone: Option<GoneThinking>,
}

struct SlotFindings {
    slot: Slot,
    thought: bool,
    held: bool,
    was_holding: bool,
    before: u32,
    after: u32,
    hold_left: i32,
}

impl Reading<'_> {
    fn read(&mut self, probe: Probe, record: Record) {
        let is_set = |index| record.word(index) != 0;
        match probe {
            Probe::Value(node) => _ = self.values.bits.insert(node, record.word(0)),
            Probe::Path => self.path = record.word(0) as usize,
            Probe::Cooling(rule) => _ = self.cooling.insert(rule, record.word(0)),
            Probe::Rule(rule) if is_set(0) => _ = self.conditions.remove(&rule),
            Probe::Rule(rule) => _ = self.conditions.insert(rule, self.failing(self.behavior.rules[rule].when)),
            Probe::Slot(slot) => self.slots.push(SlotFindings {
                slot,
                thought: is_set(0),
                held: is_set(1),
                was_holding: is_set(2),
                before: record.word(3),
                after: record.word(4),
                hold_left: record.word(5) as i32,
            }),
            Probe::Crossing(index) => {
                let when = self.behavior.crossings[index].when.filter(|_| !is_set(0));
                self.refusals.extend(when.map(|when| (index, self.failing(when))));
            }
            Probe::Update(write) => self.updates.push(self.explain_update(write, record)),
            Probe::Gone => {
                self.gone =
                    self.behavior.gone.map(|gone| GoneThinking { holds: is_set(0), clauses: self.failing(gone) })
            }
            _ => self.read_task(probe, record),
        }
    }

    fn failing(&self, condition: NodeId) -> Vec<Clause> {
        self.values.failing(condition)
    }

    fn explain_crossing(&self, index: usize) -> CrossingThinking {
        let (crossing, refusal) = (&self.behavior.crossings[index], self.refusals.get(&index));
        CrossingThinking {
            kind: crossing.kind.clone(),
            allowed: refusal.is_none(),
            clauses: refusal.cloned().unwrap_or_default(),
            task: crossing.task.filter(|task| self.tasks.contains_key(task)).map(|task| self.explain_task(task, true)),
            origin: crossing.origin,
        }
    }

    fn explain_slot(&self, found: &SlotFindings) -> SlotThinking {
        let rules = self.behavior.rules.iter().enumerate().filter(|(_, rule)| rule.slot == found.slot);
        let mut rules: Vec<RuleThinking> = rules.map(|(index, _)| self.explain_rule(found, Some(index))).collect();
        if found.slot == Slot::Move {
            rules.push(self.explain_rule(found, None));
        }
        let current = self.rule_of(found.slot, found.after);
        let task = current.and_then(|(_, body)| match body.deed {
            Deed::Task(task) => Some(self.explain_task(task, true)),
            Deed::Action(_) => None,
        });
        SlotThinking { slot: found.slot, current: current.map(|(name, _)| name.to_owned()), rules, task }
    }

    /// A rule, or with none, `otherwise`.
    fn explain_rule(&self, found: &SlotFindings, index: Option<usize>) -> RuleThinking {
        let rule = index.map(|index| &self.behavior.rules[index]);
        let decision = index.map_or(FALLBACK, |index| FIRST_RULE + index as u32);
        let current = self.rule_of(found.slot, found.after).map_or("no rule", |(name, _)| name);
        let clauses = index.and_then(|index| self.conditions.get(&index));
        let cooling = index.and_then(|index| self.cooling.get(&index)).filter(|_| found.before != decision);
        let hold = match found.hold_left {
            ..=0 => "until its task ends".to_owned(),
            1 => "through this tick".to_owned(),
            left => format!("for another {}", ticks(left as u32 - 1)),
        };
        let (verdict, summary) = match (found.after == decision, clauses, cooling) {
            (true, ..) if !found.thought => (Verdict::Kept, "goes on, since this is not a think turn".to_owned()),
            (true, ..) if found.held => (Verdict::Holding, format!("holds {hold}")),
            (true, ..) if found.was_holding => (Verdict::Won, "won by priority, interrupting a hold".to_owned()),
            (true, ..) if found.before == decision => (Verdict::Won, "won again".to_owned()),
            (true, ..) => (Verdict::Won, "won, and took over".to_owned()),
            (_, Some(clauses), _) => (Verdict::False, sentence(clauses)),
            (.., Some(&left)) => (Verdict::CoolingDown, format!("true, but may next take over in {}", ticks(left))),
            _ if !found.thought => (Verdict::HeldOff, "not looked at, since this is not a think turn".to_owned()),
            _ if found.held && rule.is_none() => (Verdict::HeldOff, format!("{current} holds {hold}")),
            _ if found.held => (Verdict::HeldOff, format!("true, but {current} holds {hold}")),
            _ if rule.is_none() => (Verdict::Lost, format!("not needed, since {current} won")),
            _ if found.was_holding => (Verdict::Lost, format!("true, but {current} interrupted the hold by priority")),
            _ => (Verdict::Lost, format!("true, but {current} comes first")),
        };
        RuleThinking {
            name: rule.map_or("otherwise", |rule| &rule.name).to_owned(),
            verdict,
            summary,
            clauses: clauses.filter(|_| verdict == Verdict::False).cloned().unwrap_or_default(),
            origin: rule.map_or(self.behavior.otherwise.origin, |rule| rule.origin),
        }
    }

    fn rule_of(&self, slot: Slot, decision: u32) -> Option<(&str, &Body)> {
        match decision.checked_sub(FIRST_RULE) {
            Some(index) => self.behavior.rules.get(index as usize).map(|rule| (rule.name.as_str(), &rule.body)),
            None => (slot == Slot::Move && decision == FALLBACK).then_some(("otherwise", &self.behavior.otherwise)),
        }
    }
}

fn ticks(count: u32) -> String {
    if count == 1 { "1 tick".to_owned() } else { format!("{count} ticks") }
}

fn sentence(clauses: &[Clause]) -> String {
    clauses.iter().map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(", and ")
}
