//! `factions`, `group` and `schedule`.

use std::collections::HashMap;

use super::MAX_RULES;
use super::checker::{Checker, all};
use super::names::Unique;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Object};
use crate::model::{
    Deal, Expr, Factions, Group, GroupRule, MAX_TICKS, NodeId, PropId, PropKind, Schedule, ScheduleEntry,
};

const MAX_FACTIONS: usize = 32;
const MAX_ORDERS: usize = 64;

impl<'j> Checker<'j> {
    pub fn factions(&mut self, json: &'j Json, field: &str) -> Option<Factions> {
        let factions = self.reader.object(json, field, &["names", "default", "player", "relations"])?;
        let names = self.required(&factions, "names", |checker, json, field| {
            checker.unique_names(json, field, "faction", MAX_FACTIONS)
        })?;
        self.enums.factions =
            Some(self.enums.add("faction", names.clone(), factions.get("names").map(|names| names.range)));
        let known: Vec<&str> = names.iter().map(String::as_str).collect();
        let faction =
            |checker: &mut Self, json: &'j Json, field: &str| checker.reader.choice(json, field, "faction", &known);
        let relation = |checker: &mut Self, json: &'j Json, field: &str| {
            let relation = checker.reader.object(json, field, &["a", "b", "v"])?;
            let (a, b) = (checker.required(&relation, "a", faction), checker.required(&relation, "b", faction));
            let value = checker.required(&relation, "v", Self::number);
            Some((a?, b?, value?))
        };
        let default = self.optional(&factions, "default", faction).unwrap_or(0);
        let player = self.optional(&factions, "player", faction);
        let relations =
            self.optional(&factions, "relations", |checker, json, field| checker.each(json, field, relation));
        Some(Factions { names, default, player, relations: relations.unwrap_or_default() })
    }

    pub fn group(&mut self, json: &'j Json, field: &str) -> Option<Group> {
        let group = self.reader.object(json, field, &["orders", "rules", "otherwise"])?;
        let orders = self.required(&group, "orders", |checker, json, field| {
            checker.unique_names(json, field, "order", MAX_ORDERS)
        })?;
        self.enums.orders =
            Some(self.enums.add("order", orders.clone(), group.get("orders").map(|orders| orders.range)));
        let rules = self.optional(&group, "rules", |checker, json, field| {
            let rules = checker.reader.array(json, field)?;
            if let Some(extra) = rules.get(MAX_RULES) {
                return checker.too_many_rules(extra, field);
            }
            let mut names = Unique::new();
            all(rules.iter().map(|rule| checker.group_rule(rule, &mut names)))
        });
        let otherwise = self.optional(&group, "otherwise", |checker, json, field| {
            let otherwise = checker.reader.object(json, field, &["orders", "by"])?;
            checker.deal(&otherwise)
        });
        let otherwise = otherwise.unwrap_or(Deal { orders: vec![0], by_role: false });
        Some(Group { orders, rules: rules.unwrap_or_default(), otherwise })
    }

    fn group_rule(&mut self, json: &'j Json, names: &mut Unique) -> Option<GroupRule> {
        self.in_rule(super::rules::name_of(json), |checker| {
            let rule = checker.reader.object(json, "group", &["name", "when", "orders", "by", "hold"])?;
            let name =
                checker.required(&rule, "name", |checker, json, field| checker.unique_name(names, "rule", json, field));
            let when = checker.required(&rule, "when", Self::group_condition);
            let deal = checker.deal(&rule);
            let hold = checker.optional(&rule, "hold", Self::ticks).unwrap_or(0);
            Some(GroupRule { name: name?.to_owned(), when: when?, deal: deal?, hold })
        })
    }

    fn group_condition(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        let when = self.bool_expr(json, field)?;
        let Some(culprit) = self.nodes.notes[when].personal else {
            return Some(when);
        };
        let (what, help) = match *self.expr_of(culprit) {
            Expr::Fact(fact) => {
                (format!("the own fact {}", self.facts[fact].name), "share it with `t.faction(...)` or `t.world(...)`")
            }
            _ => (
                "what belongs to one character".into(),
                "it can read shared facts and `group.size`, `seeing`, `hostileDist`, `hostilePos` and `centroid`",
            ),
        };
        let error =
            self.at_range(Code::GroupScope, self.nodes.notes[culprit].at, format!("a group rule cannot read {what}"));
        self.fail(error.label("this differs from member to member").help(help), field)
    }

    fn deal(&mut self, rule: &Object<'j>) -> Option<Deal> {
        let known = self.enums.orders?;
        let orders = self.required(rule, "orders", |checker, json, field| {
            checker.at_least_one(json, field, "order", |checker, json, field| checker.member(known, json, field))
        });
        let by = self
            .reader
            .optional(rule, "by", |reader, json, field| reader.choice(json, field, "way to deal", &["rank", "role"]));
        Some(Deal { orders: orders?, by_role: by == Some(1) })
    }

    pub fn schedule(&mut self, json: &'j Json, field: &str) -> Option<Schedule> {
        let schedule = self.reader.object(json, field, &["dayTicks", "startHour", "entries"])?;
        let day_ticks = self
            .reader
            .optional(&schedule, "dayTicks", |reader, json, field| reader.whole(json, field, 24..=MAX_TICKS.into()));
        let start_hour = self.optional(&schedule, "startHour", Self::hour).unwrap_or(0.0);
        let (mut states, mut indexes, mut hours) = (Vec::new(), HashMap::new(), HashMap::new());
        let mut entry = |checker: &mut Self, json: &'j Json, field: &str| {
            let entry = checker.reader.object(json, field, &["from", "state", "at"])?;
            let from = checker.required(&entry, "from", |checker, json, field| {
                let hour = checker.hour(json, field)?;
                let first = *hours.entry((hour % 24.0).to_bits()).or_insert(json.range);
                if first == json.range {
                    return Some(hour);
                }
                let error = checker.at(Code::DuplicateName, json, format!("two entries start at hour {hour}"));
                checker.fail(
                    error
                        .related(checker.span(first), "the first")
                        .help("only one can be in force: move or remove the other"),
                    field,
                )
            });
            let state = checker.required(&entry, "state", Self::name).map(|state| {
                *indexes.entry(state).or_insert_with(|| {
                    states.push(state.to_owned());
                    states.len() as u32 - 1
                })
            });
            let at = checker.optional(&entry, "at", Self::place);
            Some(ScheduleEntry { from: from?, state: state?, at })
        };
        let mut entries = self.required(&schedule, "entries", |checker, json, field| {
            checker.at_least_one(json, field, "entry", &mut entry)
        })?;
        entries.sort_by(|a, b| a.from.total_cmp(&b.from));
        self.enums.schedule = Some(self.enums.add("schedule", states.clone(), Some(schedule.key_range("entries"))));
        Some(Schedule { day_ticks: day_ticks.unwrap_or(86_400) as u32, start_hour, states, entries })
    }

    fn hour(&mut self, json: &'j Json, field: &str) -> Option<f32> {
        self.reader
            .number_where(json, field, ">= 0 and <= 24", |hour| (0.0..=24.0).contains(&hour))
            .map(|hour| hour + 0.0)
    }

    fn place(&mut self, json: &'j Json, field: &str) -> Option<PropId> {
        let name = self.reader.string(json, field)?;
        let prop = self.lookup(|checker| &mut checker.prop_names, name, json.range, field)?;
        if matches!(self.props[prop].kind, PropKind::Place(_)) {
            return Some(prop);
        }
        let places =
            self.props.iter().filter(|prop| matches!(prop.kind, PropKind::Place(_))).map(|prop| prop.name.as_str());
        let error = self.at(Code::TypeMismatch, json, format!("prop {name} is not a place (places: {})", list(places)));
        let declared = self.span(self.prop_names.declared[prop].json.range);
        self.fail(error.related(declared, "declared here").help("declare it with `t.place([x, y, z])`"), field)
    }
}
