//! The IR's table of expressions.
//!
//! An entry is checked once, when it is first used, so that its mistakes name the rule and the field that use it.
//! The walk keeps its own stack, since a chain of entries may be any length.

use super::MAX_PENDING_VALUES;
use super::checker::{Checker, Context, origin};
use super::shapes::View;
use super::values::Value;
use crate::diagnostic::Code;
use crate::json::{Json, Member, Value as JsonValue};
use crate::model::{Expr, Type};

pub(super) struct Entry<'j> {
    json: &'j Json,
    /// How many `random()` entries come before it.
    draws_before: u32,
    state: State<'j>,
}

#[derive(Clone, Copy)]
enum State<'j> {
    Unchecked,
    Failed,
    Checked { value: Value<'j>, pending: usize },
}

/// An entry of `exprs` or `tasks` taken apart.
pub(super) struct Call<'j> {
    pub json: &'j Json,
    pub op: &'j str,
    pub name: &'j str,
    /// Where the name is written.
    pub name_json: &'j Json,
    pub receiver: Option<&'j Json>,
    /// None if it is not called.
    pub args: Option<&'j [Json]>,
}

impl<'j> Entry<'j> {
    pub fn table(entries: &'j [Json]) -> Vec<Self> {
        let mut draws = 0;
        let entry = |json: &'j Json| {
            let draws_before = draws;
            let text = |key| json.get(key).and_then(Json::as_str);
            draws += u32::from(text("op") == Some("call") && text("name") == Some("random"));
            Self { json, draws_before, state: State::Unchecked }
        };
        entries.iter().map(entry).collect()
    }
}

impl<'j> Call<'j> {
    /// Argument `index`, unless it is missing or null.
    pub fn arg(&self, index: usize) -> Option<&'j Json> {
        self.args?.get(index).filter(|arg| !arg.is_null())
    }
}

impl<'j> Checker<'j> {
    /// What `json` stands for where an expression may be written.
    pub fn value(&mut self, json: &'j Json, field: &str) -> Option<Value<'j>> {
        if self.nodes_are_full() {
            return None;
        }
        let Some(reference) = json.get("$expr") else {
            return Some(Value::Literal(json));
        };
        let index = self.table_index(reference, "exprs", self.entries.len(), field)?;
        if matches!(self.entries[index].state, State::Unchecked) {
            self.check_entries(index, field);
        }
        match self.entries[index].state {
            State::Checked { value, .. } => self.confine(value, json, field),
            State::Unchecked | State::Failed => None,
        }
    }

    /// Refuses a value that was checked where it is allowed, kept in a variable, and is now used elsewhere.
    fn confine(&mut self, value: Value<'j>, json: &Json, field: &str) -> Option<Value<'j>> {
        let notes = match value {
            Value::Node(node)
            | Value::Seen(node)
            | Value::View(View::Trait(node, _))
            | Value::Symbols { condition: node, .. } => self.nodes.notes[node],
            _ => return Some(value),
        };
        if notes.reads_candidate && self.context != Context::Find {
            let error = self.at(Code::FindScope, json, "a find's candidate means nothing outside its function");
            return self.fail(error.help("the entity that was found is `query.<name>`"), field);
        }
        if notes.reads_crossing && self.context != Context::Crossing {
            return self.outside_crossing("an expression that reads `crossing`", json, field);
        }
        Some(value)
    }

    /// An index into `table` below `limit`, which is the referring entry's own index if there is one.
    pub fn table_index(&mut self, reference: &Json, table: &str, limit: usize, field: &str) -> Option<usize> {
        let index = reference.as_whole().and_then(|index| usize::try_from(index).ok());
        index.filter(|&index| index < limit).or_else(|| {
            let message = format!("{} is not the index of an earlier entry of {table}", reference.describe());
            self.fail(self.at(Code::InvalidIr, reference, message), field)
        })
    }

    /// Checks entry `first` after all the entries that it refers to.
    fn check_entries(&mut self, first: usize, field: &str) {
        let mut stack = vec![(first, false)];
        let mut references = Vec::new();
        while let Some((index, operands_are_checked)) = stack.pop() {
            if !matches!(self.entries[index].state, State::Unchecked) {
                continue;
            }
            if operands_are_checked {
                self.entries[index].state = self.check_entry(index, field).unwrap_or(State::Failed);
                continue;
            }
            stack.push((index, true));
            collect_references(self.entries[index].json, &mut references);
            for reference in references.drain(..).rev() {
                match self.table_index(reference, "exprs", index, field) {
                    Some(operand) => stack.push((operand, false)),
                    None => self.entries[index].state = State::Failed,
                }
            }
        }
    }

    fn check_entry(&mut self, index: usize, field: &str) -> Option<State<'j>> {
        let Entry { json, draws_before, .. } = self.entries[index];
        let first_new_node = self.nodes.table.len();
        let call = self.call(json, field, &["op", "name", "of", "args"])?;
        let pending = self.pending_values(&call);
        if pending > MAX_PENDING_VALUES {
            let message = format!("expression is too deep: it holds more than {MAX_PENDING_VALUES} values at once");
            let help = "chain from the left, as in `a.add(b).add(c)` rather than `a.add(b.add(c))`, or store part of it in a fact";
            return self.fail(self.at(Code::TooDeep, json, message).help(help), field);
        }
        let value = match call.op {
            "none" => Value::Node(self.node(Expr::NoEntity, Type::Entity, json.range)),
            "candidate" => self.candidate(&call),
            "field" | "method" => self.method(&call, field)?,
            "call" => self.function(&call, draws_before, field)?,
            "merge" => self.merge(&call, field)?,
            _ => self.read(&call, field)?,
        };
        if let Value::Node(node) = value
            && node >= first_new_node
        {
            self.nodes.table[node].origin = origin(json.range);
        }
        Some(State::Checked { value, pending })
    }

    /// Takes an entry apart. `keys` are those that it may have.
    pub fn call(&mut self, json: &'j Json, field: &str, keys: &[&str]) -> Option<Call<'j>> {
        self.reader.object(json, field, keys)?;
        let malformed = |checker: &mut Self, what: &str| {
            checker.fail(checker.at(Code::InvalidIr, json, format!("this entry needs {what}")), field)
        };
        let Some(op) = json.get("op").and_then(Json::as_str) else {
            return malformed(self, "an op that is a string");
        };
        let name_json = json.get("name").unwrap_or(json);
        let Some(name) = name_json.as_str().or(matches!(op, "none" | "candidate").then_some(op)) else {
            return malformed(self, "a name that is a string");
        };
        let receiver = json.get("of");
        if receiver.is_some() != matches!(op, "field" | "method") {
            return malformed(self, "an `of` exactly when its op is field or method");
        }
        let args = match json.get("args") {
            Some(args) => Some(self.reader.array(args, field)?),
            None => None,
        };
        Some(Call { json, op, name, name_json, receiver, args })
    }

    /// The most values that wait at once while `call` is evaluated from left to right.
    fn pending_values(&self, call: &Call) -> usize {
        // `and(a, b, c)` is `a.and(b).and(c)`, so only the result so far waits.
        let most_waiting = if call.op == "call" && matches!(call.name, "and" | "or") { 1 } else { usize::MAX };
        let operands = call.receiver.into_iter().chain(call.args.unwrap_or_default()).enumerate();
        let pending = operands.map(|(waiting, operand)| {
            let entry =
                operand.get("$expr").and_then(Json::as_whole).and_then(|index| self.entries.get(index as usize));
            match entry.map(|entry| entry.state) {
                Some(State::Checked { pending, .. }) => waiting.min(most_waiting) + pending,
                _ => waiting.min(most_waiting).min(3) + 1,
            }
        });
        pending.max().unwrap_or(1)
    }

    /// Reports arguments beyond the first `most`.
    pub fn no_extra_arguments(
        &mut self,
        call: &Call<'j>,
        most: usize,
        signature: impl Fn() -> String,
        field: &str,
    ) -> Option<()> {
        let Some(extra) = call.args.unwrap_or_default().get(most) else {
            return Some(());
        };
        let takes = match most {
            0 => "no arguments".into(),
            1 => "1 argument".into(),
            _ => format!("{most} arguments"),
        };
        let error = self.at(Code::ExtraArgument, extra, format!("{} takes {takes}", call.name));
        let is_fact = |member: &Member| self.fact_names.position(&member.key).is_some();
        let help = match extra.as_object().filter(|members| call.op == "act" && members.iter().any(is_fact)) {
            Some(_) => "fact writes go after the action, as in `.do(action, { ... })`".into(),
            None => format!("it is written `{}`", signature()),
        };
        self.fail(error.label("one too many").help(help), field)
    }

    /// Argument `index`, whose name is `param`.
    pub fn required_argument(
        &mut self,
        call: &Call<'j>,
        index: usize,
        param: &str,
        signature: impl Fn() -> String,
        field: &str,
    ) -> Option<&'j Json> {
        call.arg(index).or_else(|| {
            let (at, label) = match call.args.unwrap_or_default().get(index) {
                Some(undefined) => (undefined, "this is undefined".into()),
                None => (call.json, format!("no {param} is given")),
            };
            let error = self.at(Code::MissingArgument, at, format!("{} needs {param}", call.name));
            self.fail(error.label(label).help(format!("it is written `{}`", signature())), field)
        })
    }
}

fn collect_references<'j>(json: &'j Json, references: &mut Vec<&'j Json>) {
    match &json.value {
        JsonValue::Array(items) => items.iter().for_each(|item| collect_references(item, references)),
        JsonValue::Object(members) => {
            for member in members {
                if &*member.key == "$expr" {
                    references.push(&member.value);
                } else {
                    collect_references(&member.value, references);
                }
            }
        }
        _ => {}
    }
}
