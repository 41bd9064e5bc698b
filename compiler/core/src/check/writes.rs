//! Writes to facts: a rule's sets, `update`, `task.set` and a state's hooks.

use std::collections::BTreeSet;

use super::checker::{Checker, all};
use super::names::Unresolved;
use super::reads::type_of_kind;
use super::values::Value;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Member, Range};
use crate::model::{Action, Deed, Expr, FactId, FactKind, Merge, NodeId, Scope, Type, Write};

impl<'j> Checker<'j> {
    pub fn writes(&mut self, json: &'j Json, field: &str) -> Option<Vec<Write>> {
        all(self.reader.members(json, field)?.iter().map(|member| self.write(member, field)))
    }

    fn write(&mut self, member: &'j Member, parent: &str) -> Option<Write> {
        let field = &format!("{parent}.{}", member.key);
        let value = self.value(&member.value, field);
        let fact = match self.fact_names.resolve(&member.key) {
            Ok(fact) => fact,
            Err(Unresolved::Reported) => return None,
            Err(Unresolved::Unknown) => {
                let mut error = self.unknown(&self.fact_names, &member.key, member.key_range);
                if parent == "sets" {
                    error.message.insert_str(0, "npc: sets: ");
                }
                if self.prop_names.position(&member.key).is_some() {
                    error = error.help("a prop is read-only: to change it from a rule, move it to `facts`");
                }
                return self.fail(error, parent);
            }
        };
        let (merge, json) = match value? {
            Value::Merge(merge, json) => (self.merge_into(fact, merge, &member.value, field)?, json),
            _ => (Merge::Set, &member.value),
        };
        let before = self.reader.diagnostics.len();
        let value = self.fact_value(fact, json, field);
        if let Some(error) = self.reader.diagnostics.get(before).filter(|error| error.code == Code::TypeMismatch) {
            let declared = self.span(self.fact_names.declared[fact].json.range);
            self.reader.diagnostics[before] =
                error.clone().related(declared, format!("{} is declared here", member.key));
        }
        Some(Write { fact, value: value?, merge })
    }

    fn fact_value(&mut self, fact: FactId, json: &'j Json, field: &str) -> Option<NodeId> {
        let ty = type_of_kind(&self.facts[fact].kind);
        match (self.enums.of_fact.get(&fact), json.as_f64()) {
            (Some(&id), _) => self.enum_expr(json, field, id),
            // Shared facts are numbers underneath, so `merge.max(1)` raises a shared flag.
            (None, Some(number)) if ty == Type::Bool && self.facts[fact].scope != Scope::Own => {
                Some(self.node(Expr::Bool(number != 0.0), Type::Bool, json.range))
            }
            (None, _) => self.typed(json, field, ty, "value"),
        }
    }

    fn merge_into(&mut self, fact: FactId, merge: Merge, at: &Json, field: &str) -> Option<Merge> {
        let name = &self.facts[fact].name;
        let (message, help) = match (&self.facts[fact].kind, merge) {
            _ if self.facts[fact].scope == Scope::Own => (
                format!("{name} is the NPC's own fact, which takes a plain value and no merge"),
                format!("write the new value, as in `fact.{name}.add(1)`, or share the fact with `t.world(...)`"),
            ),
            (FactKind::Enum { .. }, Merge::Add) => (
                format!("{name} is an enum, whose members cannot be added"),
                "use `merge.set`, `merge.max` or `merge.min`".into(),
            ),
            (FactKind::Bool(_), Merge::Add) => return Some(Merge::Max),
            _ => return Some(merge),
        };
        let declared = self.span(self.fact_names.declared[fact].json.range);
        self.fail(self.at(Code::MisplacedMerge, at, message).related(declared, "declared here").help(help), field)
    }

    /// Holds one win to the type's limit on fact columns, counting what its action writes by itself.
    pub fn limit_writes(&mut self, deed: &Deed, sets: &[Write], at: Range) -> Option<()> {
        let own = match deed {
            Deed::Action(action) => facts_written_by(action),
            Deed::Task(_) => Vec::new(),
        };
        let facts: BTreeSet<FactId> = own.iter().copied().chain(sets.iter().map(|write| write.fact)).collect();
        let columns: usize = facts.iter().map(|&fact| self.facts[fact].kind.width()).sum();
        if columns <= self.max_writes {
            return Some(());
        }
        let described = facts.iter().map(|&fact| {
            let point = if matches!(self.facts[fact].kind, FactKind::Point(_)) { " (a point, 3)" } else { "" };
            format!("{}{point}{}", self.facts[fact].name, if own.contains(&fact) { " by its action" } else { "" })
        });
        let described: Vec<String> = described.collect();
        let message = format!(
            "a rule can write at most {} fact columns, and this one writes {columns}; maxWrites on the type raises the limit",
            self.max_writes
        );
        let error = self
            .at_range(Code::TooManyWrites, at, message)
            .label(format!("it writes {}", list(described.iter().map(String::as_str))))
            .help(format!("add `maxWrites: {columns}` to the type, or split the work across two rules"));
        self.fail(error, "sets")
    }
}

pub(super) fn facts_written_by(action: &Action) -> Vec<FactId> {
    match *action {
        Action::RandomAround { into, .. } | Action::FromQuery { into, .. } => vec![into],
        Action::NextWaypoint { index, into, .. } => vec![index, into],
        Action::Patrol { index, .. } | Action::Drive { path: Some((_, index)), .. } => vec![index],
        _ => Vec::new(),
    }
}
