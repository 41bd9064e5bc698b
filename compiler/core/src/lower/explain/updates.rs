//! What `update` wrote to each fact, and from what.

use std::collections::HashSet;

use super::clauses::{clause_nodes, rounded};
use super::text::describe;
use super::{Clause, Reading, UpdateThinking};
use crate::lane::Record;
use crate::model::{Behavior, Expr, FactKind, NodeId, Type, operands};

/// Past this many, more of the values that went into a write explain nothing more.
const MAX_READS: usize = 6;
/// How many nodes are looked at in search of them, since shared nodes can make an expression's tree enormous.
const MAX_VISITS: usize = 16 * MAX_READS;

/// The nodes whose values explain that of a write: the clauses of a boolean, or else what it reads.
pub fn explaining_nodes(behavior: &Behavior, value: NodeId) -> Vec<NodeId> {
    if behavior.nodes[value].ty == Type::Bool {
        return clause_nodes(behavior, value, &mut HashSet::new());
    }
    let (mut reads, mut pending) = (Vec::<NodeId>::new(), vec![value]);
    for _ in 0..MAX_VISITS {
        let Some(node) = pending.pop().filter(|_| reads.len() < MAX_READS) else { break };
        let expr = &behavior.nodes[node].expr;
        match expr {
            Expr::Number(_) | Expr::Bool(_) | Expr::Member(_) | Expr::NoEntity => {}
            Expr::Unary(..) | Expr::Binary(..) | Expr::Ternary(..) => pending.extend(operands(expr).rev()),
            _ if node == value || behavior.nodes[node].ty == Type::Point => {}
            _ if reads.iter().any(|&known| behavior.nodes[known].expr == *expr) => {}
            _ => reads.push(node),
        }
    }
    reads
}

impl Reading<'_> {
    /// The record has the fact's three words before the write, and then the three written.
    pub(super) fn explain_update(&self, write: usize, record: Record) -> UpdateThinking {
        let (behavior, write) = (self.behavior, self.behavior.update[write]);
        let (fact, origin) = (&behavior.facts[write.fact], behavior.nodes[write.value].origin);
        let show = |first: usize| match &fact.kind {
            FactKind::Number { .. } => rounded(record.number(first)),
            FactKind::Point(_) => format!("[{}]", record.point(first).map(rounded).join(", ")),
            FactKind::Bool(_) => (record.word(first) != 0).to_string(),
            FactKind::Enum { members, .. } => members.get(record.word(first) as usize).cloned().unwrap_or_default(),
            FactKind::Entity => self.values.entity(record.word(first)),
        };
        let read = |node| Clause { text: self.values.reading(node), origin: behavior.nodes[node].origin.or(origin) };
        let clauses = match fact.kind {
            FactKind::Bool(_) => self.failing(write.value),
            _ => explaining_nodes(behavior, write.value).into_iter().map(read).collect(),
        };
        let text = describe(behavior, write.value);
        UpdateThinking { fact: fact.name.clone(), before: show(0), after: show(3), text, clauses, origin }
    }
}
