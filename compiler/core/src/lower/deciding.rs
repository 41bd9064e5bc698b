//! Picks each slot's rule: first match, holds, priority and cooldowns.
//!
//! The pick is a number, made by one `select` per rule from the last to the first. Nothing that an
//! expression can read is written here, so every condition sees the tick as it began.

use std::cmp::Reverse;

use super::Lowering;
use super::builder::{Cell, Lane};
use super::columns::Cooldown;
use super::explain::Probe;
use crate::lane::Ty;
use crate::model::{Behavior, Binary, Expr, NodeId, Rule, Slot};
use crate::program::decision::{FALLBACK, FIRST_RULE};
use crate::program::{Kind, Site};

/// How many rules are tested between looks at whether every lane has decided.
const RULES_PER_LOOK: usize = 16;

/// How far into a condition's `and`s and `or`s its gates are looked for.
const GATE_DEPTH: u32 = 4;

/// The most rules with a timed hold for which testing the current rule against each is cheaper than a store.
const FEW_HOLDERS: usize = 3;

/// The share of lanes guessed to change their rule on one think.
const TAKEOVERS: f32 = 0.01;

/// What a slot decided on this tick.
pub struct Decision<'b> {
    pub slot: Slot,
    pub before: Lane<'b>,
    pub after: Lane<'b>,
    /// The lanes that think, but keep their rule without its winning.
    pub held: Lane<'b>,
}

/// A rule, as far as picking one goes.
#[derive(Clone, Copy)]
pub struct Contender {
    pub decision: u32,
    pub when: NodeId,
    /// The rule, if it has a cooldown.
    pub cools: Option<usize>,
}

impl<'b> Decision<'b> {
    pub fn takeover(&self) -> Lane<'b> {
        self.after.ne(self.before)
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn decide(&mut self, slot: Slot) -> Decision<'b> {
        let cell = self.decision(slot);
        let (before, held, was_holding) = (cell.get(), self.code.var(false), self.code.var(false));
        let after = self.code.var(before);
        self.while_thinking(|this| {
            let contenders = this.contenders(this.survey.rules[slot as usize].iter().copied());
            let holding = this.thinking & this.is_holding(slot, before);
            let first = this.first_match(slot, &contenders, this.thinking & !holding, before);
            let (interrupted, interrupter) = this.interruptions(slot, holding, before);
            was_holding.include(holding);
            held.include(holding & !interrupted);

            let won = this.thinking & !held.get();
            after.assign(won, interrupted.select(interrupter, first));
            let (takeover, tick, hold_end) = (after.get().ne(before), this.tick(), this.hold_end(slot));
            this.when(takeover, TAKEOVERS, |this| {
                cell.set(after.get());
                this.emit(Site::Takeover(slot), takeover, &[after.get()]);
                if slot == Slot::Move && this.survey.reads_ticks_since || this.survey.attacks(slot) {
                    this.takeover_tick(slot).assign(takeover, tick);
                }
                hold_end.inspect(|hold_end| hold_end.assign(takeover, tick));
            });
            if let Some(hold_end) = hold_end.filter(|_| this.timed_holders(slot).is_none()) {
                hold_end.assign(won, tick);
            }
        });
        let decision = Decision { slot, before, after: after.get(), held: held.get() };
        if self.probes.is_some() {
            let hold_left = self.hold_end(slot).map_or(self.code.lane(0), |hold| hold.get() - self.tick());
            let payload = [self.thinking, decision.held, was_holding.get(), before, decision.after, hold_left];
            self.probe(Probe::Slot(slot), self.awake, &payload);
        }
        decision
    }

    /// As [`Self::first_true`], but a vector tests the [`Self::reactions`] only if one of their [`gates`] is true in it.
    fn first_match(&mut self, slot: Slot, contenders: &[Contender], open: Lane<'b>, current: Lane<'b>) -> Lane<'b> {
        let (reactions, routine) = contenders.split_at(self.reactions(slot));
        let routine = self.first_true(routine, open, current);
        let chosen = self.code.var(routine);
        let behavior = self.behavior;
        let gates_of = |it: &Contender| gates(behavior, it.when, GATE_DEPTH).unwrap_or_else(|| vec![it.when]);
        let (mut any_gate, mut known) = (self.code.lane(false), Vec::new());
        for gate in reactions.iter().flat_map(gates_of) {
            if !known.contains(&&behavior.nodes[gate].expr) {
                known.push(&behavior.nodes[gate].expr);
                any_gate = any_gate | self.value(gate);
            }
        }
        self.code.begin_coherent(any_gate);
        chosen.set(self.pick(reactions, current, routine));
        self.code.end();
        chosen.get()
    }

    fn pick(&mut self, contenders: &[Contender], current: Lane<'b>, otherwise: Lane<'b>) -> Lane<'b> {
        let backward = contenders.iter().rev();
        backward
            .fold(otherwise, |pick, contender| self.is_eligible(contender, current).select(contender.decision, pick))
    }

    /// The decision of the first true contender, or else the fallback. It is right in the lanes of `open`.
    pub(super) fn first_true(&mut self, contenders: &[Contender], mut open: Lane<'b>, current: Lane<'b>) -> Lane<'b> {
        let chosen = self.code.var(FALLBACK);
        // The blocks nest, so that one test leaves the whole list and each sees the values made before it.
        let mut blocks = 0;
        for (index, run) in contenders.chunks(RULES_PER_LOOK).enumerate() {
            if index > 0 {
                self.code.begin_coherent(open);
                blocks += 1;
            }
            let pick = self.pick(run, current, self.code.lane(FALLBACK));
            if index == 0 {
                chosen.set(pick)
            } else {
                chosen.assign(open, pick)
            }
            open = open & pick.eq(FALLBACK);
        }
        (0..blocks).for_each(|_| self.code.end());
        chosen.get()
    }

    fn contenders(&self, rules: impl Iterator<Item = usize>) -> Vec<Contender> {
        let contender = |index: usize| {
            let Rule { when, cooldown, .. } = self.behavior.rules[index];
            Contender { decision: FIRST_RULE + index as u32, when, cools: (cooldown > 1).then_some(index) }
        };
        rules.map(contender).collect()
    }

    fn is_eligible(&mut self, contender: &Contender, current: Lane<'b>) -> Lane<'b> {
        let is_true = self.value(contender.when);
        match contender.cools.and_then(|rule| self.rule_cooldown(rule)) {
            Some(cooldown) => is_true & !(cooldown.is_cooling(self.tick()) & current.ne(contender.decision)),
            None => is_true,
        }
    }

    fn is_holding(&mut self, slot: Slot, current: Lane<'b>) -> Lane<'b> {
        let mut by_time = self.hold_end(slot).map_or(self.code.lane(false), |hold| (hold.get() - self.tick()).gt(0));
        if let Some(holders) = self.timed_holders(slot) {
            by_time = by_time & self.code.any(holders.into_iter().map(|holder| current.eq(holder)));
        }
        self.awaits_task(slot).map_or(by_time, |awaits| by_time | awaits.get())
    }

    /// The decisions that hold for a time, if they are few. The end of an old hold would lie ahead again once the tick
    /// wraps. So it is either heeded only under these decisions or, where they are many, rewritten on every win.
    fn timed_holders(&self, slot: Slot) -> Option<Vec<u32>> {
        let holders = self.numbered_rules(slot).filter(|(_, rule)| rule.hold > 1).map(|(number, _)| number);
        Some(Vec::from_iter(holders)).filter(|holders| holders.len() <= FEW_HOLDERS)
    }

    pub(super) fn numbered_rules(&self, slot: Slot) -> impl Iterator<Item = (u32, &'b Rule)> + use<'b> {
        let listed = self.survey.rules[slot as usize].iter().map(|&rule| FIRST_RULE + rule as u32);
        listed.chain([FALLBACK]).zip(self.rules_of(slot))
    }

    /// The lanes of `holding` in which a rule of higher priority is true, and the rule that wins there.
    fn interruptions(&mut self, slot: Slot, holding: Lane<'b>, current: Lane<'b>) -> (Lane<'b>, Lane<'b>) {
        let (rules, of_slot) = (&self.behavior.rules, &self.survey.rules[slot as usize]);
        let holders = self.numbered_rules(slot).filter(|(_, rule)| can_hold(rule));
        let holders: Vec<(u32, i32)> = holders.map(|(number, rule)| (number, rule.priority)).collect();
        let lowest = holders.iter().map(|&(_, priority)| priority).min().unwrap_or(i32::MAX);
        let mut urgent: Vec<usize> = of_slot.iter().copied().filter(|&rule| rules[rule].priority > lowest).collect();
        if urgent.is_empty() {
            return (self.code.lane(false), current);
        }
        urgent.sort_by_key(|&rule| Reverse(rules[rule].priority));

        let (interrupted, interrupter) = (self.code.var(false), self.code.var(FALLBACK));
        self.when(holding, holders.len() as f32 / (of_slot.len() + 1) as f32, |this| {
            let pick = this.first_true(&this.contenders(urgent.iter().copied()), holding, current);
            let priority_of = |decision: Lane<'b>, among: &[(u32, i32)]| {
                let raised = among.iter().filter(|&&(_, priority)| priority != lowest);
                raised.fold(this.code.lane(lowest as u32), |other, &(number, priority)| {
                    decision.eq(number).select(priority as u32, other)
                })
            };
            let urgent = Vec::from_iter(urgent.iter().map(|&rule| (FIRST_RULE + rule as u32, rules[rule].priority)));
            interrupted.include(holding & priority_of(pick, &urgent).gt(priority_of(current, &holders)));
            interrupter.assign(holding, pick);
        });
        (interrupted.get(), interrupter.get())
    }

    pub(super) fn decision(&self, slot: Slot) -> Cell<'b> {
        self.state(Ty::I32, self.program.decisions[slot as usize].expect("the slot decides"))
    }

    pub(super) fn takeover_tick(&mut self, slot: Slot) -> Cell<'b> {
        self.slot_cell(slot, "since", Kind::Since)
    }

    /// Call before deciding, which may overwrite what `me.ticksSince` counts from.
    pub(super) fn note_last_takeover(&mut self) {
        self.last_takeover = self.survey.reads_ticks_since.then(|| self.takeover_tick(Slot::Move).get());
    }

    /// The first tick on which the slot chooses freely, if any of its rules holds for a time.
    pub(super) fn hold_end(&mut self, slot: Slot) -> Option<Cell<'b>> {
        self.rules_of(slot).any(|rule| rule.hold > 1).then(|| self.slot_cell(slot, "holdEnd", Kind::Since))
    }

    /// Whether the current rule is held until its task ends, if any rule of the slot can be.
    pub(super) fn awaits_task(&mut self, slot: Slot) -> Option<Cell<'b>> {
        self.rules_of(slot).any(|rule| rule.until_done).then(|| self.slot_cell(slot, "untilDone", Kind::Mask))
    }

    /// A cooldown of one tick is over before the rule could take over again.
    pub(super) fn rule_cooldown(&mut self, rule: usize) -> Option<Cooldown<'b>> {
        let Rule { name, cooldown, .. } = &self.behavior.rules[rule];
        (*cooldown > 1).then(|| self.fixed_cooldown(format!("rule {name:?}.cooldownEnd"), *cooldown))
    }

    /// A slot's rules in list order. In the move slot, `otherwise` comes last.
    pub(super) fn rules_of(&self, slot: Slot) -> impl Iterator<Item = &'b Rule> + use<'b> {
        let rules = &self.behavior.rules;
        let listed = self.survey.rules[slot as usize].iter().map(move |&rule| &rules[rule]);
        listed.chain((slot == Slot::Move).then_some(&self.survey.otherwise))
    }

    /// Names for a slot's decisions. Other slots' rules are blank, so that one moved there counts as gone.
    pub(super) fn decision_names(&self, slot: Slot, name: impl Fn(&Rule) -> String, fallback: String) -> Kind {
        let rules = self.behavior.rules.iter();
        let names = rules.map(|rule| if rule.slot == slot { name(rule) } else { String::new() });
        super::named_from_one([fallback].into_iter().chain(names))
    }
}

/// Booleans that cost only a load, of which one is true wherever the condition is.
fn gates(behavior: &Behavior, condition: NodeId, depth: u32) -> Option<Vec<NodeId>> {
    let within = |operand| gates(behavior, operand, depth.checked_sub(1)?);
    match behavior.nodes[condition].expr {
        Expr::Fact(_) | Expr::Input(_) => Some(vec![condition]),
        Expr::Binary(Binary::And, a, b) => within(a).or_else(|| within(b)),
        Expr::Binary(Binary::Or, a, b) => Some([within(a)?, within(b)?].concat()),
        _ => None,
    }
}

pub fn can_hold(rule: &Rule) -> bool {
    rule.hold > 1 || rule.until_done
}
