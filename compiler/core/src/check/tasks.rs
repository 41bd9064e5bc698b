//! The IR's table of tasks: leaves, trees and decorators. Each use of an entry becomes a task of its own.

use super::MAX_TASKS;
use super::checker::{Checker, Context, origin};
use super::expressions::Call;
use super::names::Unique;
use super::outcomes::Outcomes;
use super::rules::name_of;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Object, Range};
use crate::model::{ActionKind, Leaf, MAX_TASK_DEPTH, NodeId, Slot, Task, TaskId, TaskKind};
use crate::vocabulary::Needs;

pub(super) const TASK_KEYS: &[&str] = &["op", "name", "args", "for", "within", "slot", "named"];

/// How many bytes of task entries are read in all. Entries that share entries double at each level, and this ends them.
const READING_BUDGET: usize = 32 << 20;

/// Each `task.NAME`, how many of its params it needs, and all of them.
const FORMS: &[(&str, usize, &[&str])] = &[
    ("selector", 1, &["children"]),
    ("sequence", 1, &["children", "{ restart }?"]),
    ("parallel", 1, &["children", "{ policy, restart }?"]),
    ("invert", 1, &["child"]),
    ("succeed", 1, &["child"]),
    ("repeat", 2, &["times", "child"]),
    ("cooldown", 2, &["ticks", "child"]),
    ("timeout", 2, &["ticks", "child"]),
    ("tally", 1, &["ticks"]),
    ("using", 2, &["query", "child"]),
    ("check", 1, &["condition", "{ once }?"]),
    ("set", 1, &["writes"]),
    ("forget", 0, &[]),
    ("machine", 1, &["{ initial, states }"]),
    ("utility", 1, &["choices", "{ momentum, commit, retry }?"]),
    ("plan", 1, &["{ state, goals, actions }"]),
];

#[derive(Default)]
pub(super) struct Tasks<'j> {
    pub entries: &'j [Json],
    pub table: Vec<Task>,
    pub outcomes: Vec<Outcomes>,
    /// The sum of `model::paths` over the root tasks so far.
    pub paths: usize,
    /// The entry being read, whose references must be to earlier ones.
    reading: Option<usize>,
    spent: usize,
    is_over_limit: bool,
}

impl Tasks<'_> {
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.spent + bytes <= READING_BUDGET
    }
}

/// What a task inherits from its rule and its parents.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub slot: Slot,
    pub chosen_at: Option<Range>,
    pub depth: usize,
}

impl Setting {
    pub const MOVE: Self = Self { slot: Slot::Move, chosen_at: None, depth: 0 };
}

impl<'j> Checker<'j> {
    /// The entry that `json` refers to.
    pub fn task_entry(&mut self, json: &'j Json, field: &str) -> Option<&'j Json> {
        self.task_index(json, field).map(|index| &self.tasks.entries[index])
    }

    fn task_index(&mut self, json: &'j Json, field: &str) -> Option<usize> {
        let Some(reference) = json.get("$task") else {
            let help = if json.get("$expr").is_some() {
                self.value(json, field)?;
                Some("a condition becomes a task with `task.check(...)`")
            } else {
                json.as_array().map(|_| "run several tasks with `task.sequence([...])` or `task.parallel([...])`")
            };
            let error = self.reader.unexpected(json, "an action or a task").label("");
            return self.fail(error.maybe_help(help.map(str::to_owned)), field);
        };
        self.table_index(reference, "tasks", self.tasks.reading.unwrap_or(self.tasks.entries.len()), field)
    }

    /// Charges the reading of `entry`, and `extra` bytes, to the type's budget.
    pub fn spend_on_tasks(&mut self, extra: usize, entry: &Json) -> Option<()> {
        self.tasks.spent += extra + (entry.range.end - entry.range.start) as usize;
        if self.tasks.has_room_for(0) && self.tasks.table.len() < MAX_TASKS {
            return Some(());
        }
        if !std::mem::replace(&mut self.tasks.is_over_limit, true) {
            let message = format!(
                "the type's tasks are too large: there can be at most {MAX_TASKS}, in {} MiB of IR",
                READING_BUDGET >> 20
            );
            let error = self.at(Code::TooLarge, entry, message).label("the limit is passed here");
            self.report(error.help("a task that is used twice counts twice, with all that is inside it"), "do");
        }
        None
    }

    /// `field` is the path to the task's parent, to which the task adds its label or its kind.
    pub fn task(&mut self, json: &'j Json, field: &str, setting: Setting) -> Option<TaskId> {
        let index = self.task_index(json, field)?;
        let entry = &self.tasks.entries[index];
        self.spend_on_tasks(0, entry)?;
        if setting.depth >= MAX_TASK_DEPTH {
            let error = self.at(Code::TooLarge, entry, format!("tasks can nest at most {MAX_TASK_DEPTH} deep"));
            return self.fail(error.label("this is one level too deep"), "do");
        }
        let parent = self.tasks.reading.replace(index);
        let task = self.read_task(entry, field, Setting { depth: setting.depth + 1, ..setting });
        self.tasks.reading = parent;
        task
    }

    fn read_task(&mut self, entry: &'j Json, field: &str, mut setting: Setting) -> Option<TaskId> {
        let call = self.call(entry, field, TASK_KEYS)?;
        let label = entry.get("named").and_then(|label| self.name(label, &format!("{field}.named")));
        if let Some(slot) = entry.get("slot") {
            setting.slot = self.slot(slot, &format!("{field}.slot"))?;
            setting.chosen_at = Some(slot.range);
        }
        let kind = match call.op {
            "act" => TaskKind::Leaf(self.leaf(
                &call,
                &label.map_or(field.to_owned(), |label| format!("{field}.{label}")),
                setting,
            )?),
            "task" => self.composite(&call, field, label, setting)?,
            op => return self.fail(self.at(Code::InvalidIr, entry, format!("unknown op {op} (act, task)")), field),
        };
        Some(self.add_task(kind, label, entry.range))
    }

    pub fn add_task(&mut self, kind: TaskKind, label: Option<&str>, at: Range) -> TaskId {
        self.tasks.outcomes.push(self.outcomes(&kind, at));
        self.tasks.table.push(Task { kind, label: label.map(str::to_owned), origin: origin(at) });
        self.tasks.table.len() - 1
    }

    fn leaf(&mut self, call: &Call<'j>, field: &str, mut setting: Setting) -> Option<Leaf> {
        let word = self.action_word(call, field)?;
        if self.context == Context::Crossing {
            setting.slot = self.slot_in_crossing(word, call, setting.slot, field)?;
        }
        let is_placed = word.claims_slot() || (word.instant && call.json.get("slot").is_some());
        let fits = if is_placed { self.fit_slot(word, call, setting.slot, setting.chosen_at, field) } else { Some(()) };
        let action = self.action(word, call, field);
        let mut modifier = |key| call.json.get(key).and_then(|json| self.number_expr(json, &format!("{field}.{key}")));
        let (duration, within) = (modifier("for"), modifier("within"));
        if word.kind != ActionKind::MoveTo {
            self.refuse_modifier(call, "within", "only `moveTo` has somewhere to arrive", field)?;
        }
        Some(Leaf { action: fits.and(action)?, slot: setting.slot, duration, within })
    }

    fn refuse_modifier(&mut self, call: &Call, key: &str, help: &str, field: &str) -> Option<()> {
        let Some(modifier) = call.json.member(key) else {
            return Some(());
        };
        let error = self.at_range(Code::InvalidTask, modifier.key_range, format!("{} does not take .{key}", call.name));
        self.fail(error.help(help), field)
    }

    fn composite(&mut self, call: &Call<'j>, parent: &str, label: Option<&str>, setting: Setting) -> Option<TaskKind> {
        let Some(&(_, needed, params)) = FORMS.iter().find(|form| form.0 == call.name) else {
            // Only `task.load` writes a tally.
            let known = FORMS.iter().map(|form| form.0).filter(|&name| name != "tally");
            let error = self.at(
                Code::UnknownAction,
                call.name_json,
                format!("unknown task {} ({})", call.name, list(known.clone())),
            );
            return self.fail(error.maybe_help(self.suggest(call.name, known)), parent);
        };
        let field = &format!("{parent}.{}", label.unwrap_or(call.name));
        let signature = || format!("task.{}({})", call.name, params.join(", "));
        self.no_extra_arguments(call, params.len(), signature, field)?;
        let mut args = Vec::new();
        for (index, param) in params[..needed].iter().enumerate() {
            args.push(self.required_argument(call, index, param, signature, field)?);
        }
        self.refuse_modifier(
            call,
            "for",
            "only a leaf does: limit any other task with `task.timeout(ticks, ...)`",
            field,
        );
        self.refuse_modifier(call, "within", "only `moveTo` has somewhere to arrive", field);
        Some(match call.name {
            "selector" => TaskKind::Selector(self.children(call, field, setting)?),
            "sequence" => {
                let restart = self.option(call, "restart", field, Self::flag).unwrap_or(false);
                let children = self.children(call, field, setting)?;
                self.warn_of_retested_moments(&children, restart, field);
                TaskKind::Sequence { children, restart }
            }
            "parallel" => {
                let options = call.arg(1).and_then(|json| self.reader.object(json, field, &["policy", "restart"]));
                let policy = options.as_ref().and_then(|options| {
                    self.optional(options, "policy", |checker, json, field| {
                        checker.reader.choice(json, field, "policy", &["all", "any"])
                    })
                });
                let restart = options.and_then(|options| self.optional(&options, "restart", Self::flag));
                let children = self.children(call, field, setting)?;
                TaskKind::Parallel { children, any: policy == Some(1), restart: restart.unwrap_or(false) }
            }
            "tally" => TaskKind::Tally { ticks: self.amount(args[0], &format!("{field}.ticks"))? },
            "invert" => TaskKind::Invert(self.task(args[0], field, setting)?),
            "succeed" => TaskKind::Succeed(self.task(args[0], field, setting)?),
            "repeat" | "cooldown" | "timeout" => {
                let amount = self.amount(args[0], &format!("{field}.{}", params[0]));
                let (amount, child) = amount.zip(self.task(args[1], field, setting))?;
                match call.name {
                    "repeat" => TaskKind::Repeat { times: amount, child },
                    "cooldown" => TaskKind::Cooldown { ticks: amount, child },
                    _ => TaskKind::Timeout { ticks: amount, child },
                }
            }
            "using" => {
                let query = self.query_reference(args[0], &format!("{field}.query"));
                let (query, child) = query.zip(self.task(args[1], field, setting))?;
                TaskKind::Using { query, child }
            }
            "check" => {
                let once = self.option(call, "once", field, Self::flag).unwrap_or(false);
                TaskKind::Check { condition: self.bool_expr(args[0], field)?, once }
            }
            "set" => TaskKind::Set(self.writes(args[0], field)?),
            "forget" => {
                self.require(Needs::Memory, "task.forget", call.json, field);
                TaskKind::Forget
            }
            "machine" => TaskKind::Machine(self.machine(args[0], field, setting)?),
            "utility" => self.utility(args[0], call.arg(1), field, setting)?,
            _ => TaskKind::Plan(self.plan(args[0], field, setting)?),
        })
    }

    /// A count or a number of ticks: any expression, but a plain number must be one that means something.
    fn amount(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        if json.as_f64().is_some() {
            self.not_negative(json, field)?;
        }
        self.number_expr(json, field)
    }

    /// The one key of the options that are `call`'s second argument.
    fn option<T>(
        &mut self,
        call: &Call<'j>,
        key: &str,
        field: &str,
        read: impl FnOnce(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        let options = self.reader.object(call.arg(1)?, field, &[key])?;
        self.optional(&options, key, read)
    }

    fn children(&mut self, call: &Call<'j>, field: &str, setting: Setting) -> Option<Vec<TaskId>> {
        let children =
            self.at_least_one(call.arg(0)?, field, "child", |checker, json, field| checker.task(json, field, setting))?;
        self.warn_of_children_that_never_run(call.name, &children, field);
        Some(children)
    }

    /// The items of a list of named things, such as choices or goals, each read under its own name.
    pub fn named_items<T>(
        &mut self,
        json: &'j Json,
        field: &str,
        (what, keys): (&str, &[&str]),
        mut read: impl FnMut(&mut Self, &Object<'j>, &'j str) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut names = Unique::new();
        self.at_least_one(json, field, what, |checker, json, numbered| {
            let field = name_of(json).map_or(numbered.to_owned(), |name| format!("{field}.{name}"));
            let item = checker.reader.object(json, &field, keys)?;
            let name = checker
                .required(&item, "name", |checker, json, field| checker.unique_name(&mut names, what, json, field));
            let read = read(checker, &item, name.unwrap_or_default());
            name.and(read)
        })
    }
}
