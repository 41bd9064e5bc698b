//! Finds the parts of a false condition that made it so, and puts them in words.

use std::collections::{HashMap, HashSet};

use super::Clause;
use super::text::{comparison_sign, describe, members_of, number};
use crate::model::{Behavior, Binary, Expr, FAR, NodeId, Type, Unary, operands};

/// Past this many, more clauses explain nothing more.
const MAX_CLAUSES: usize = 8;

/// The last reported value of each node.
pub struct Values<'a> {
    pub behavior: &'a Behavior,
    pub bits: HashMap<NodeId, u32>,
    pub name_entity: &'a dyn Fn(i32) -> String,
}

/// Whether explaining the node takes the values of its operands.
fn is_made_of_clauses(expr: &Expr) -> bool {
    match *expr {
        Expr::Binary(op, ..) => matches!(op, Binary::And | Binary::Or) || comparison_sign(op).is_some(),
        _ => matches!(expr, Expr::Unary(Unary::Not, _)),
    }
}

/// A condition, and the parts of it whose values [`Values::failing`] needs. Those already `seen` are left out.
pub fn clause_nodes(behavior: &Behavior, condition: NodeId, seen: &mut HashSet<NodeId>) -> Vec<NodeId> {
    let (mut nodes, mut pending) = (Vec::new(), vec![condition]);
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            let expr = &behavior.nodes[node].expr;
            nodes.push(node);
            pending.extend(operands(expr).filter(|_| is_made_of_clauses(expr)));
        }
    }
    nodes
}

/// With as many digits as a reader wants.
pub fn rounded(value: f32) -> String {
    let scale = if value.abs() < 1.0 { 1e4 } else { 1e2 };
    number(if value.abs() < 1e-3 { value } else { ((f64::from(value) * scale).round() / scale) as f32 })
}

impl Values<'_> {
    /// As in `fact.hp is 3`. The node must not be a point.
    pub fn reading(&self, node: NodeId) -> String {
        let value = match self.behavior.nodes[node].ty {
            Type::Number => rounded(f32::from_bits(self.word(node))),
            _ => self.symbol(node, &members_of(self.behavior, node).unwrap_or_default()),
        };
        format!("{} is {value}", describe(self.behavior, node))
    }

    pub fn entity(&self, reference: u32) -> String {
        if reference == 0 { "none".to_owned() } else { (self.name_entity)(reference as i32) }
    }

    /// Of an `and`, the first part that fails; of an `or`, every part.
    pub fn failing(&self, condition: NodeId) -> Vec<Clause> {
        let (mut clauses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![condition]);
        while let Some(node) = pending.pop().filter(|_| clauses.len() < MAX_CLAUSES) {
            if !seen.insert(node) {
                continue;
            }
            let is_true = self.is_true(node);
            match self.behavior.nodes[node].expr {
                Expr::Unary(Unary::Not, inner) => pending.push(inner),
                Expr::Binary(op @ (Binary::And | Binary::Or), a, b) if (op == Binary::And) == is_true => {
                    pending.extend([b, a]);
                }
                Expr::Binary(Binary::And | Binary::Or, a, b) => {
                    pending.push(if self.is_true(a) == is_true { a } else { b })
                }
                _ => {
                    let origin = self.behavior.nodes[node].origin.or(self.behavior.nodes[condition].origin);
                    clauses.push(Clause { text: self.statement(node), origin });
                }
            }
        }
        clauses
    }

    fn word(&self, node: NodeId) -> u32 {
        self.bits.get(&node).copied().unwrap_or(0)
    }

    fn is_true(&self, node: NodeId) -> bool {
        self.word(node) != 0
    }

    /// What is so about a boolean node.
    fn statement(&self, node: NodeId) -> String {
        let (behavior, is_true) = (self.behavior, self.is_true(node));
        let (op, a, b) = match behavior.nodes[node].expr {
            Expr::Binary(op, a, b) if comparison_sign(op).is_some() => (op, a, b),
            Expr::Bool(_) => return format!("the condition is the constant {is_true}"),
            _ => return format!("{} is {is_true}", describe(behavior, node)),
        };
        if behavior.nodes[a].ty == Type::Number {
            let (not, sign) = (if is_true { "" } else { "not " }, comparison_sign(op).unwrap_or_default());
            let [a_value, b_value] = self.numbers([a, b]);
            return format!("{} is {not}{sign} {}", self.named(a, a_value), self.named(b, b_value));
        }
        let members = members_of(behavior, a).or_else(|| members_of(behavior, b)).unwrap_or_default();
        let (a, b) = if is_literal(&behavior.nodes[a].expr) { (b, a) } else { (a, b) };
        let [a_value, b_value] = [a, b].map(|node| self.symbol(node, &members));
        match (is_literal(&behavior.nodes[b].expr), self.bits.get(&a) == self.bits.get(&b)) {
            (true, true) => format!("{} is {a_value}", describe(behavior, a)),
            (true, false) => format!("{} is {a_value}, not {b_value}", describe(behavior, a)),
            (false, true) => format!("{} and {} are both {a_value}", describe(behavior, a), describe(behavior, b)),
            (false, false) => format!("{} is not {}", self.named(a, a_value), self.named(b, b_value)),
        }
    }

    /// Rounded for reading, unless that would make two different numbers look the same.
    fn numbers(&self, nodes: [NodeId; 2]) -> [String; 2] {
        let values = nodes.map(|node| f32::from_bits(self.word(node)));
        let rounded = values.map(rounded);
        if rounded[0] == rounded[1] { values.map(number) } else { rounded }
    }

    fn symbol(&self, node: NodeId, members: &[&str]) -> String {
        let bits = self.word(node);
        match self.behavior.nodes[node].ty {
            Type::Bool => (bits != 0).to_string(),
            Type::Enum => members.get(bits as usize).map_or("none".to_owned(), |member| format!("{member:?}")),
            _ => self.entity(bits),
        }
    }

    fn named(&self, node: NodeId, value: String) -> String {
        match self.behavior.nodes[node].expr {
            Expr::Number(literal) => number(literal),
            Expr::Input(_) | Expr::SeenAt(..) | Expr::Query(..) if self.bits.get(&node) == Some(&FAR.to_bits()) => {
                format!("{} (none, so {value})", describe(self.behavior, node))
            }
            _ => format!("{} {value}", describe(self.behavior, node)),
        }
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr, Expr::Bool(_) | Expr::Member(_) | Expr::NoEntity)
}
