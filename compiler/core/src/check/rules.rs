//! The list of rules, and `otherwise`.

use super::checker::{Checker, origin};
use super::names::Unique;
use super::tasks::{Setting, TASK_KEYS};
use super::{MAX_NAME_BYTES, MAX_RULES};
use crate::diagnostic::Code;
use crate::json::{Json, Object, Value as JsonValue};
use crate::model::{Action, Body, Deed, MAX_PATHS, MAX_TICKS, Rule, Slot, TaskId, is_too_intricate, paths};

const RULE_KEYS: &[&str] = &["when", "do", "hold", "slot", "priority", "cooldown", "asks", "untilDone", "resumable"];

/// Where each rule of the type was written.
pub(super) struct RuleSite<'j> {
    pub json: &'j Json,
    pub is_step: bool,
}

/// The name under which a rule's mistakes are reported, if it has one fit to print.
pub(super) fn name_of(rule: &Json) -> Option<&str> {
    rule.get("name")?.as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))
}

impl<'j> Checker<'j> {
    pub fn rules(&mut self, json: &'j Json, field: &str) -> Option<Vec<Rule>> {
        if json.get("name").is_some() {
            let error = self.at(Code::WrongValue, json, "expected a list of rules");
            return self.fail(error.help("the callback returns `[rule(...), rule(...)]`"), field);
        }
        let (mut rules, mut names) = (Vec::new(), Unique::new());
        for (index, item) in self.reader.array(json, field)?.iter().enumerate() {
            if let Some(boss) = item.get("boss") {
                rules.extend(self.boss(boss, &mut names).unwrap_or_default());
            } else if self.is_rule(item, &format!("{field}[{index}]")) {
                rules.extend(self.in_rule(name_of(item), |checker| checker.rule(item, &mut names)));
                self.rule_sites.push(RuleSite { json: item, is_step: false });
            }
            if self.rule_sites.len() > MAX_RULES {
                return self.too_many_rules(item, field);
            }
        }
        Some(rules)
    }

    pub fn too_many_rules<T>(&mut self, at: &Json, field: &str) -> Option<T> {
        let error = self.at(Code::TooLarge, at, format!("a type can have at most {MAX_RULES} rules"));
        self.fail(error.label("this is one too many"), field)
    }

    fn is_rule(&mut self, item: &'j Json, field: &str) -> bool {
        let (message, help) = match item.value {
            JsonValue::Null => {
                ("there is a hole in the list of rules", "remove the extra comma, or make the helper return its rule")
            }
            JsonValue::Bool(_) => {
                ("expected a rule, got a boolean", "leave a rule out with `...(condition ? [rule(...)] : [])`")
            }
            JsonValue::Array(_) => ("expected a rule, got a list", "spread the list into the rules with `...`"),
            _ if item.get("name").is_some() => return true,
            _ => return self.reader.expected(item, field, "a rule").unwrap_or(false),
        };
        self.report(self.at(Code::IncompleteRule, item, message).label("not a rule").help(help), field);
        false
    }

    fn rule(&mut self, json: &'j Json, names: &mut Unique) -> Option<Rule> {
        let rule = self.reader.object_ignoring(json, "", RULE_KEYS, &["name", "sets"])?;
        let name = json.get("name").and_then(|name| self.unique_name(names, "rule", name, "name"));
        self.require_call(&rule, "when", "add `.when(condition)`, or `.when(true)` for a rule that always matches");
        let when = self.optional(&rule, "when", Self::bool_expr);
        let slot = self.optional(&rule, "slot", Self::slot).unwrap_or(Slot::Move);
        let until_done = self.optional(&rule, "untilDone", Self::flag).unwrap_or(false);
        let resumable = self.optional(&rule, "resumable", Self::flag).unwrap_or(false);
        let setting = Setting { slot, chosen_at: rule.get("slot").map(|slot| slot.range), depth: 0 };
        self.require_call(&rule, "do", "add `.do(action)`; `act.idle()` does nothing");
        let body = self.body(&rule, setting, until_done || resumable);
        let hold = self.optional(&rule, "hold", Self::ticks).unwrap_or(0);
        let priority = self.reader.optional(&rule, "priority", |reader, json, field| {
            reader.whole(json, field, i32::MIN.into()..=i32::MAX.into())
        });
        let cooldown = self.optional(&rule, "cooldown", Self::ticks).unwrap_or(0);
        let body = body?;
        self.limit_writes(&body.deed, &body.sets, rule.get("sets").unwrap_or(json).range)?;
        let hold = hold.max(self.implied_hold(&body.deed));
        let priority = priority.unwrap_or(0) as i32;
        Some(Rule {
            name: name?.to_owned(),
            slot,
            when: when?,
            body,
            hold,
            priority,
            cooldown,
            until_done,
            resumable,
            origin: origin(json.range),
        })
    }

    fn require_call(&mut self, rule: &Object<'j>, call: &str, help: &str) {
        if rule.has(call) {
            return;
        }
        let error = match rule.json.get(call) {
            Some(nothing) => {
                self.at(Code::IncompleteRule, nothing, format!(".{call} is given nothing")).label("this is undefined")
            }
            None => self.at(Code::IncompleteRule, rule.json, format!("the rule has no .{call}")).help(help),
        };
        self.report(error, call);
    }

    /// The hold that comes with a literal `wait`.
    fn implied_hold(&mut self, deed: &Deed) -> u32 {
        let Deed::Action(Action::Wait { ticks }) = *deed else { return 0 };
        if let Some(ticks) = self.literal_number(ticks) {
            return (ticks as u32).min(MAX_TICKS);
        }
        let message = "only a plain number makes wait hold the rule; this just stands still";
        let warning =
            self.at_range(Code::ComputedWait, self.nodes.notes[ticks].at, message).label("not a plain number");
        let help = "add `.untilDone()` to the rule to stay for that many ticks, or use `act.idle()`";
        self.report(warning.help(help), "do.ticks");
        0
    }

    pub fn otherwise(&mut self, root: &Object<'j>) -> Option<Body> {
        let idle = Body { deed: Deed::Action(Action::Idle), sets: Vec::new(), asks: Vec::new(), origin: None };
        let body = self.optional(root, "otherwise", |checker, json, field| {
            checker.reader.members(json, field)?;
            checker.in_rule(Some("otherwise"), |checker| {
                let otherwise = checker.reader.object(json, "", &["do", "sets", "asks"])?;
                checker.require_call(&otherwise, "do", "return an action, such as `act.idle()`");
                let body = checker.body(&otherwise, Setting::MOVE, false)?;
                checker.limit_writes(&body.deed, &body.sets, otherwise.get("sets").unwrap_or(json).range)?;
                // Lowering derives the hold of `otherwise` itself, but the warning is the same.
                checker.implied_hold(&body.deed);
                Some(body)
            })
        });
        Some(body.unwrap_or(idle))
    }

    /// The `do`, `sets` and `asks` of a rule. With `must_be_task`, even a bare action is a leaf.
    pub fn body(&mut self, rule: &Object<'j>, setting: Setting, must_be_task: bool) -> Option<Body> {
        let deed = self.optional(rule, "do", |checker, json, field| checker.deed(json, field, setting, must_be_task));
        let sets = self.optional(rule, "sets", Self::writes).unwrap_or_default();
        let asks = self.optional(rule, "asks", |checker, json, field| checker.each(json, field, Self::query_reference));
        let mut asks = asks.unwrap_or_default();
        asks.sort_unstable();
        asks.dedup();
        Some(Body { deed: deed?, sets, asks, origin: rule.get("do").and_then(|json| origin(json.range)) })
    }

    /// A task that is inside no other.
    pub fn root_task(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<TaskId> {
        let task = self.task(json, field, setting)?;
        if is_too_intricate(&self.tasks.table, task) {
            let message = "plans, and machines with done transitions, nest too deeply here";
            let help = "each can start its children several times in one think, and nesting multiplies that: move an inner one to a rule of its own";
            return self.fail(self.at(Code::TooLarge, json, message).help(help), field);
        }
        self.tasks.paths = self.tasks.paths.saturating_add(paths(&self.tasks.table, task));
        if self.tasks.paths > MAX_PATHS {
            let message = format!("a type's plans can have at most {MAX_PATHS} goals times tasks in all");
            let help = "each task of a plan is counted once for every goal: split the plan into several, each with only the actions that its goals need";
            self.tasks.paths = 0;
            return self.fail(self.at(Code::TooLarge, json, message).help(help), field);
        }
        Some(task)
    }

    fn deed(&mut self, json: &'j Json, field: &str, setting: Setting, must_be_task: bool) -> Option<Deed> {
        let entry = self.task_entry(json, field)?;
        let text = |key| entry.get(key).and_then(Json::as_str);
        let is_leaf = ["for", "within", "slot"].iter().any(|key| entry.get(key).is_some());
        if must_be_task || is_leaf || text("op") != Some("act") || text("name") == Some("host") {
            return self.root_task(json, field, setting).map(Deed::Task);
        }
        self.spend_on_tasks(0, entry)?;
        let call = self.call(entry, field, TASK_KEYS)?;
        if let Some(label) = entry.member("named") {
            let warning = self.at_range(
                Code::NoEffect,
                label.key_range,
                "an action given straight to a rule is not a task, so it has no label",
            );
            self.report(warning.help("remove it: the rule's name is what the log shows"), field);
        }
        let word = self.action_word(&call, field)?;
        let fits = self.fit_slot(word, &call, setting.slot, setting.chosen_at, field);
        let action = self.action(word, &call, field);
        fits.and(action).map(Deed::Action)
    }
}
