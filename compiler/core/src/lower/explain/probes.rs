//! The reports that an explaining kernel makes. None of them changes the layout, since each reads
//! only what deciding has read already.

use std::collections::HashSet;

use super::super::Lowering;
use super::super::builder::Lane;
use super::super::facts::{Pending, fit};
use super::clauses::clause_nodes;
use super::updates::explaining_nodes;
use crate::lane::Ty;
use crate::model::{NodeId, Scope, Slot, TaskId};
use crate::program::Site;

/// Each lists its payload.
#[derive(Clone, Copy, Debug)]
pub enum Probe {
    /// The node's value, for the conditions that follow.
    Value(NodeId),
    /// For a write of `update`, three words of the fact before it and three of the value.
    Update(usize),
    /// Whether `gone` holds.
    Gone,
    /// The index of the active path.
    Path,
    /// Whether it thinks, is held, and was held before interruptions; the decision before and after;
    /// and the ticks left of the hold, this one included.
    Slot(Slot),
    /// The ticks until the rule may take over.
    Cooling(usize),
    /// For these three, whether the condition is true. A transition is given by its state and its order there.
    Rule(usize),
    Check(TaskId),
    Transition(TaskId, usize, usize),
    /// Likewise, for the `when` of one of the type's crossings.
    Crossing(usize),
    /// The transition was taken. It has no payload.
    Taken(TaskId, usize, usize),
    /// Whether it succeeded, and whether it failed.
    Task(TaskId),
    /// The current state from 1, then each state's depth on the stack.
    Machine(TaskId),
    /// Each option's score and whether it is open, then the one picked from 1. A plan adds its next
    /// action from 1, and its state.
    Bids(TaskId),
}

impl<'b> Lowering<'b> {
    pub(in super::super) fn probe(&mut self, probe: Probe, mask: Lane<'b>, payload: &[Lane<'b>]) {
        if let Some(probes) = &mut self.probes {
            probes.push(probe);
            let site = Site::Probe(probes.len() as u32 - 1);
            self.emit(site, mask, payload);
        }
    }

    /// Every rule's condition, whether or not deciding got as far as it.
    pub(in super::super) fn probe_rules(&mut self) {
        if self.probes.is_none() {
            return;
        }
        let mut reported = HashSet::new();
        for (index, rule) in self.behavior.rules.iter().enumerate() {
            self.report(rule.when, self.awake, Probe::Rule(index), &mut reported);
            if let Some(cooldown) = self.rule_cooldown(index) {
                let tick = self.tick();
                let is_cooling = self.awake & cooldown.is_cooling(tick);
                self.probe(Probe::Cooling(index), is_cooling, &[cooldown.ends.get() - tick]);
            }
        }
    }

    pub(in super::super) fn probe_condition(&mut self, condition: NodeId, mask: Lane<'b>, probe: Probe) {
        if self.probes.is_some() {
            self.report(condition, mask, probe, &mut HashSet::new());
        }
    }

    pub(in super::super) fn probe_update(&mut self, writes: &Pending<'b>) {
        if self.probes.is_none() {
            return;
        }
        for (index, &(write, value)) in writes.iter().enumerate() {
            for node in explaining_nodes(self.behavior, write.value) {
                let value = self.value(node);
                self.probe(Probe::Value(node), self.awake, &[value]);
            }
            let fact = &self.behavior.facts[write.fact];
            let written = value.map(|axis| fit(&fact.kind, axis));
            // Reading a shared fact would take a uniform that the real kernel may not have.
            let before = if fact.scope == Scope::Own { self.read_fact(write.fact) } else { written };
            self.probe(Probe::Update(index), self.awake, &[before, written].concat());
        }
    }

    pub(in super::super) fn probe_path(&mut self) {
        if let Some(column) = self.program.path {
            self.probe(Probe::Path, self.awake, &[self.state(Ty::I32, column).get()]);
        }
    }

    fn report(&mut self, condition: NodeId, mask: Lane<'b>, probe: Probe, reported: &mut HashSet<NodeId>) {
        for node in clause_nodes(self.behavior, condition, reported) {
            let value = self.value(node);
            self.probe(Probe::Value(node), mask, &[value]);
        }
        let is_true = self.value(condition);
        self.probe(probe, mask, &[is_true]);
    }
}
