//! The table of checked expressions, and what the checker knows about each beyond its type.

use super::MAX_NODES;
use super::checker::Checker;
use super::names::EnumId;
use crate::diagnostic::Code;
use crate::json::Range;
use crate::model::{Binary, Expr, Input, Node, NodeId, Point, Read, Scope, Ternary, Type, Unary, operands};

#[derive(Default)]
pub(super) struct Nodes {
    pub table: Vec<Node>,
    pub notes: Vec<Notes>,
}

/// What is known about one node. Each `NodeId` here is the first node of its kind inside the expression, which is
/// kept so that an error can point at it without a walk.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    pub at: Range,
    pub enumeration: Option<EnumId>,
    /// Something that one NPC has and its group has not.
    pub personal: Option<NodeId>,
    pub query_answer: Option<NodeId>,
    /// Something that the runtime works out for the NPC's kernel alone.
    pub sensed: Option<NodeId>,
    pub reads_candidate: bool,
    pub reads_crossing: bool,
    /// Something that is different again on the next tick: an event, a noise or a random draw.
    pub moment: Option<NodeId>,
}

impl Checker<'_> {
    pub fn node(&mut self, expr: Expr, ty: Type, at: Range) -> NodeId {
        let id = self.nodes.table.len();
        // The type will be refused, and nothing more is worth keeping.
        if id > MAX_NODES {
            return id - 1;
        }
        let mut notes = Notes {
            at,
            enumeration: None,
            personal: None,
            query_answer: matches!(expr, Expr::Query(_, field) if field.asks()).then_some(id),
            sensed: matches!(expr, Expr::Input(_) | Expr::SeenAt(..)).then_some(id),
            reads_candidate: expr == Expr::Candidate,
            reads_crossing: matches!(expr, Expr::Read(Read::Crossing(_))),
            moment: is_moment(&expr).then_some(id),
        };
        for operand in operands(&expr).map(|operand| self.nodes.notes[operand]) {
            notes.personal = notes.personal.or(operand.personal);
            notes.query_answer = notes.query_answer.or(operand.query_answer);
            notes.moment = notes.moment.or(operand.moment);
            notes.sensed = notes.sensed.or(operand.sensed);
            notes.reads_candidate |= operand.reads_candidate;
            notes.reads_crossing |= operand.reads_crossing;
        }
        notes.personal = notes.personal.or(self.is_personal(&expr).then_some(id));
        self.nodes.table.push(Node { expr, ty, origin: None });
        self.nodes.notes.push(notes);
        id
    }

    pub fn enum_node(&mut self, expr: Expr, id: EnumId, at: Range) -> NodeId {
        let node = self.node(expr, Type::Enum, at);
        self.nodes.notes[node].enumeration = Some(id);
        node
    }

    pub fn constant(&mut self, number: f32, at: Range) -> NodeId {
        self.node(Expr::Number(number), Type::Number, at)
    }

    pub fn constant_point(&mut self, point: Point, at: Range) -> NodeId {
        let [x, y, z] = point.map(|number| self.constant(number, at));
        self.node(Expr::Ternary(Ternary::Point, x, y, z), Type::Point, at)
    }

    /// A comparison, `and` or `or`.
    pub fn test(&mut self, op: Binary, a: NodeId, b: NodeId, at: Range) -> NodeId {
        self.node(Expr::Binary(op, a, b), Type::Bool, at)
    }

    pub fn expr_of(&self, node: NodeId) -> &Expr {
        &self.nodes.table[node].expr
    }

    pub fn type_of(&self, node: NodeId) -> Type {
        self.nodes.table[node].ty
    }

    pub fn literal_number(&self, node: NodeId) -> Option<f32> {
        if let Expr::Number(number) = *self.expr_of(node) { Some(number) } else { None }
    }

    pub fn nodes_are_full(&self) -> bool {
        self.nodes.table.len() > MAX_NODES
    }

    pub fn limit_nodes(&mut self) {
        if let Some(last) = self.nodes.notes.get(MAX_NODES) {
            let message = format!("a type's expressions can have at most {MAX_NODES} values and operations in all");
            let error = self.at_range(Code::TooLarge, last.at, message).label("the limit is passed here");
            self.report(error.help("keep an expression that many rules use in one variable"), "");
        }
    }

    fn is_personal(&self, expr: &Expr) -> bool {
        use Input::{GroupCentroid, GroupHostileDist, GroupHostilePos, GroupSeeing, GroupSize};
        match expr {
            Expr::Number(_) | Expr::Bool(_) | Expr::Member(_) | Expr::Binary(..) | Expr::Ternary(..) => false,
            Expr::Input(GroupSize | GroupSeeing | GroupHostileDist | GroupHostilePos | GroupCentroid) => false,
            Expr::Fact(fact) => self.facts[*fact].scope == Scope::Own,
            Expr::Unary(op, _) => matches!(op, Unary::EntityPos | Unary::EntityVel | Unary::Relation),
            _ => true,
        }
    }
}

fn is_moment(expr: &Expr) -> bool {
    use Input::*;
    matches!(
        expr,
        Expr::Random(_)
            | Expr::Input(
                Heard
                    | HeardCount
                    | HeardKind
                    | NoiseDist
                    | Damaged
                    | Damage
                    | DamagedBy
                    | Talked
                    | TalkedBy
                    | Witnessed
                    | WitnessedWho
                    | Signal(_)
                    | Message(..)
            )
    )
}
