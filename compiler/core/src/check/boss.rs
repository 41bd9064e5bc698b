//! A boss's phases and timelines, checked and turned into the ordinary rules that they stand for.
//!
//! Each step is one rule that advances `bossClock`. A phase's later steps come first and match only in their stretch
//! of the clock. Its first step follows and matches on the phase's condition alone, so it also catches the tick on
//! which the phase is entered, and writes `bossPhase`.

use super::MAX_RULES;
use super::checker::{Checker, all, origin};
use super::names::{EnumId, Unique, Unresolved};
use super::rules::{RuleSite, name_of};
use super::tasks::Setting;
use super::writes::facts_written_by;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Object, Range};
use crate::model::{
    Binary, Body, Deed, Expr, FactId, FactKind, MAX_INT, Merge, NodeId, Rule, Scope, Slot, Ternary, Type, Write,
};

/// The two facts that `bossFacts` declares.
#[derive(Clone, Copy)]
struct BossFacts {
    clock: FactId,
    phase: FactId,
    phases: EnumId,
}

struct Step<'j> {
    name: String,
    ticks: u32,
    body: Body,
    json: &'j Json,
}

impl<'j> Checker<'j> {
    pub fn boss(&mut self, json: &'j Json, rule_names: &mut Unique) -> Option<Vec<Rule>> {
        let boss = self.reader.object(json, "boss", &["phases"])?;
        let facts = self.boss_facts(&boss);
        let last = boss.get("phases").and_then(Json::as_array).and_then(<[Json]>::last).map(|last| last.range);
        let mut phase_names = Unique::new();
        let phases = self.required(&boss, "phases", |checker, json, field| {
            checker.at_least_one(json, field, "phase", |checker, json, field| {
                let phase = checker.reader.object(json, field, &["name", "when", "timeline"])?;
                let name = checker.required(&phase, "name", |checker, json, field| {
                    checker.unique_name(&mut phase_names, "phase", json, field)
                })?;
                checker.phase(&phase, name, last == Some(json.range), facts, rule_names)
            })
        });
        Some(phases?.into_iter().flatten().collect())
    }

    fn boss_facts(&mut self, boss: &Object<'j>) -> Option<BossFacts> {
        let found = [self.fact_names.resolve("bossClock"), self.fact_names.resolve("bossPhase")];
        if found.contains(&Err(Unresolved::Reported)) {
            return None;
        }
        if let [Ok(clock), Ok(phase)] = found
            && let Some(&phases) = self.enums.of_fact.get(&phase)
            && matches!(self.facts[clock].kind, FactKind::Number { .. })
            && [clock, phase].iter().all(|&fact| self.facts[fact].scope == Scope::Own)
        {
            return Some(BossFacts { clock, phase, phases });
        }
        let phases = boss.get("phases").and_then(Json::as_array).unwrap_or_default();
        let names: Vec<String> = phases.iter().filter_map(name_of).map(|name| format!("{name:?}")).collect();
        let error = self.at_range(
            Code::InvalidBoss,
            boss.key_range("phases"),
            "a boss needs the facts bossClock and bossPhase",
        );
        self.fail(
            error.help(format!("add `...bossFacts([{}])` to `facts`", list(names.iter().map(String::as_str)))),
            "boss",
        )
    }

    fn phase(
        &mut self,
        phase: &Object<'j>,
        name: &str,
        is_last: bool,
        facts: Option<BossFacts>,
        rule_names: &mut Unique,
    ) -> Option<Vec<Rule>> {
        let at = phase.json.range;
        let member = facts.and_then(|facts| self.member(facts.phases, phase.get("name")?, &phase.field("name")));
        let when = match phase.get("when").or(phase.misspelt("when")) {
            Some(_) => self.optional(phase, "when", Self::bool_expr),
            None if is_last => Some(self.node(Expr::Bool(true), Type::Bool, at)),
            None => {
                let message = format!("phase {name} has no when, so the phases after it can never start");
                let error = self.at_range(Code::InvalidBoss, phase.get("name")?.range, message);
                self.fail(error.help("give it a `when`, or list it last"), &phase.field("when"))
            }
        };
        let steps = self.required(phase, "timeline", |checker, json, field| {
            checker
                .at_least_one(json, field, "step", |checker, json, field| checker.step(json, field, name, rule_names))
        })?;
        if steps.iter().map(|step| u64::from(step.ticks)).sum::<u64>() > MAX_INT as u64 {
            let error = self.at_range(
                Code::TooLarge,
                phase.key_range("timeline"),
                format!("a timeline can last at most {MAX_INT} ticks"),
            );
            return self.fail(error, &phase.field("timeline"));
        }
        self.step_rules(steps, when?, facts?, member?, at)
    }

    fn step(&mut self, json: &'j Json, field: &str, phase: &str, rule_names: &mut Unique) -> Option<Step<'j>> {
        if json.get("name").is_none() {
            return self.reader.expected(json, field, "a step(name, ticks, action)");
        }
        // Counted here, so that a boss with a mistake still counts toward the limit; `step_rules` puts them in order.
        self.rule_sites.push(RuleSite { json, is_step: true });
        if self.rule_sites.len() > MAX_RULES {
            return None;
        }
        let name = name_of(json).map(|step| format!("{phase}: {step}"));
        self.in_rule(name.clone().as_deref(), |checker| {
            let step = checker.reader.object(json, "", &["name", "ticks", "do", "sets"])?;
            let claimed = checker.required(&step, "name", |checker, json, field| {
                checker.name(json, field)?;
                checker.take_name(rule_names, "rule", name.as_deref()?, json.range, field)
            });
            let ticks = checker.required(&step, "ticks", Self::count);
            checker.required(&step, "do", |_, _, _| Some(()));
            let body = checker.body(&step, Setting::MOVE, false);
            Some(Step { name: claimed.and(name)?, ticks: ticks?, body: body?, json })
        })
    }

    fn step_rules(
        &mut self,
        steps: Vec<Step<'j>>,
        when: NodeId,
        facts: BossFacts,
        member: u32,
        at: Range,
    ) -> Option<Vec<Rule>> {
        let length: u32 = steps.iter().map(|step| step.ticks).sum();
        let (clock, phase) = (self.fact_node(facts.clock, at), self.fact_node(facts.phase, at));
        let member = self.enum_node(Expr::Member(member), facts.phases, at);
        let [zero, one, length] = [0, 1, length].map(|number| self.constant(number as f32, at));
        let in_phase = self.test(Binary::Eq, phase, member, at);
        let active = self.test(Binary::And, when, in_phase, at);
        let in_loop = self.test(Binary::Lt, clock, length, at);
        let goes_on = self.test(Binary::And, in_phase, in_loop, at);
        let entered = self.node(Expr::Ternary(Ternary::Select, goes_on, clock, zero), Type::Number, at);
        let [after_first, after_later] = [entered, clock].map(|now| {
            let next = self.node(Expr::Binary(Binary::Add, now, one), Type::Number, at);
            self.node(Expr::Binary(Binary::Mod, next, length), Type::Number, at)
        });
        let write = |fact, value| Write { fact, value, merge: Merge::Set };

        let first_site = self.rule_sites.len() - steps.len();
        let mut start = 0;
        let rules = steps.into_iter().map(|step| {
            let [from, to] = [start, start + step.ticks].map(|tick| self.constant(tick as f32, at));
            let is_first = start == 0;
            start += step.ticks;
            if is_first {
                return self.step_rule(
                    step,
                    when,
                    facts,
                    &[write(facts.clock, after_first), write(facts.phase, member)],
                );
            }
            let (begun, unfinished) = (self.test(Binary::Ge, clock, from, at), self.test(Binary::Lt, clock, to, at));
            let in_stretch = self.test(Binary::And, begun, unfinished, at);
            let when = self.test(Binary::And, active, in_stretch, at);
            self.step_rule(step, when, facts, &[write(facts.clock, after_later)])
        });
        let mut rules = all(rules)?;
        rules.rotate_left(1);
        self.rule_sites[first_site..].rotate_left(1);
        Some(rules)
    }

    fn step_rule(&mut self, step: Step<'j>, when: NodeId, facts: BossFacts, timing: &[Write]) -> Option<Rule> {
        let Step { name, mut body, json, .. } = step;
        let at = json.get("sets").unwrap_or(json).range;
        self.in_rule(Some(&name), |checker| {
            let by_action = if let Deed::Action(action) = &body.deed { facts_written_by(action) } else { Vec::new() };
            let mut written = body.sets.iter().map(|write| write.fact).chain(by_action);
            if let Some(fact) = written.find(|&fact| fact == facts.clock || fact == facts.phase) {
                let message = format!("a step cannot write {}, which the timeline keeps", checker.facts[fact].name);
                return checker.fail(
                    checker.at_range(Code::InvalidBoss, at, message).help("write it from a rule above the boss"),
                    "sets",
                );
            }
            body.sets.splice(..0, timing.iter().copied());
            checker.limit_writes(&body.deed, &body.sets, at)
        })?;
        let origin = origin(json.range);
        Some(Rule {
            name,
            slot: Slot::Move,
            when,
            body,
            hold: 0,
            priority: 0,
            cooldown: 0,
            until_done: false,
            resumable: false,
            origin,
        })
    }
}
