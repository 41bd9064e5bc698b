//! Expressions become lane values.

use super::Lowering;
use super::arithmetic::{Vector, distance, ground_distance, select_point};
use super::builder::Lane;
use crate::lane::Ty;
use crate::model::{Behavior, Binary, Expr, NodeId, Ternary, Type, Unary, operands};
use crate::program::{Uniform, body};

/// Remembers the value of each node, so that a shared one is lowered once.
pub struct Evaluator<'b> {
    /// By node. Anything but a point is repeated to fill the three.
    values: Vec<Option<(Vector<'b>, u32)>>,
    /// Values from an earlier generation are out of date.
    generation: u32,
    /// Stands in for this tick's, in a leaf that started on an earlier one.
    random_key: Option<Lane<'b>>,
    /// How many draws actions have made for themselves.
    hidden_draws: u32,
}

impl<'b> Evaluator<'b> {
    pub fn new(behavior: &Behavior) -> Self {
        Evaluator { values: vec![None; behavior.nodes.len()], generation: 0, random_key: None, hidden_draws: 0 }
    }

    /// Called when expressions may no longer read what they did.
    pub fn forget(&mut self) {
        self.generation += 1;
    }

    pub fn draw_with(&mut self, key: Option<Lane<'b>>) {
        self.random_key = key;
        self.forget();
    }

    fn known(&self, node: NodeId) -> Option<Vector<'b>> {
        let (value, generation) = self.values[node]?;
        (generation == self.generation && value.iter().all(|lane| lane.is_in_scope())).then_some(value)
    }
}

impl<'b> Lowering<'b> {
    /// A number, boolean, enum or entity.
    pub(super) fn value(&mut self, node: NodeId) -> Lane<'b> {
        self.point(node)[0]
    }

    pub(super) fn point(&mut self, root: NodeId) -> Vector<'b> {
        let mut pending = vec![root];
        loop {
            let node = pending[pending.len() - 1];
            let value = match self.evaluator.known(node) {
                Some(value) => value,
                None => {
                    let expr = &self.behavior.nodes[node].expr;
                    let before = pending.len();
                    pending.extend(operands(expr).rev().filter(|&operand| self.evaluator.known(operand).is_none()));
                    if pending.len() > before {
                        continue;
                    }
                    self.lower_node(node)
                }
            };
            self.evaluator.values[node] = Some((value, self.evaluator.generation));
            pending.pop();
            if pending.is_empty() {
                return value;
            }
        }
    }

    /// As many lanes as the node's type has columns.
    pub(super) fn lanes(&mut self, node: NodeId) -> Vec<Lane<'b>> {
        let width = if self.behavior.nodes[node].ty == Type::Point { 3 } else { 1 };
        self.point(node)[..width].to_vec()
    }

    /// A draw that belongs to no `random()` of the source.
    pub(super) fn hidden_draw(&mut self) -> Lane<'b> {
        self.evaluator.hidden_draws += 1;
        self.draw(self.evaluator.hidden_draws.wrapping_neg().wrapping_sub(1))
    }

    fn draw(&mut self, ordinal: u32) -> Lane<'b> {
        let key = self.evaluator.random_key.unwrap_or_else(|| self.uniform(Ty::I32, Uniform::RandomKey));
        // In a find's kernel, each candidate gets a draw of its own.
        let candidate = self.finds.candidate.and_then(|candidate| candidate.id);
        let key = candidate.map_or(key, |id| key + (id + 1) * 0x85eb_ca6b);
        key.draw(self.state(Ty::I32, body::ID).get(), ordinal)
    }

    /// Its operands are known by now.
    fn lower_node(&mut self, node: NodeId) -> Vector<'b> {
        let (code, node) = (self.code, &self.behavior.nodes[node]);
        let scalar = match node.expr {
            Expr::Number(number) => code.lane(number),
            Expr::Bool(truth) => code.lane(truth),
            Expr::Member(member) => code.lane(member),
            Expr::NoEntity => code.lane(0),
            Expr::Random(ordinal) => self.draw(ordinal),
            Expr::RouteLen(route) => self.route_length(route),
            Expr::SeenAt(index, field) => self.seen_at(index, field),
            Expr::Fact(fact) => return self.read_fact(fact),
            Expr::Prop(prop) => return self.read_prop(prop),
            Expr::RouteAt(route, index) => return self.route_at(route, index),
            Expr::Input(ref input) => return self.input(input),
            Expr::Read(read) => return self.read(read, node.ty),
            Expr::Query(query, field) => return self.read_query(query, field),
            Expr::Candidate => self.finds.candidate.map_or(code.lane(0), |candidate| candidate.entity),
            Expr::Of(entity, field) => return self.read_entity(entity, field),
            Expr::Unary(op, a) => return self.unary(op, a),
            Expr::Binary(op, a, b) => return binary(op, self.point(a), self.point(b)),
            Expr::Ternary(op, a, b, c) => return ternary(op, self.value(a), self.point(b), self.point(c)),
        };
        [scalar; 3]
    }

    fn unary(&mut self, op: Unary, operand: NodeId) -> Vector<'b> {
        let point = self.point(operand);
        let a = point[0];
        [match op {
            Unary::Neg => -a,
            Unary::Abs => a.abs(),
            Unary::Sqrt => a.sqrt(),
            Unary::Floor => a.floor(),
            Unary::Sin => a.sin_cos()[0],
            Unary::Cos => a.sin_cos()[1],
            Unary::Not => !a,
            Unary::Axis(axis) => point[usize::from(axis)],
            Unary::Relation => self.relation(operand),
            Unary::EntityPos => return self.entity_position(operand),
            Unary::EntityVel => return self.entity_velocity(operand),
        }; 3]
    }
}

fn binary<'b>(op: Binary, left: Vector<'b>, right: Vector<'b>) -> Vector<'b> {
    let (a, b) = (left[0], right[0]);
    let are_masks = a.ty() == Ty::Mask;
    [match op {
        Binary::Add => return [0, 1, 2].map(|axis| left[axis] + right[axis]),
        Binary::Sub => return [0, 1, 2].map(|axis| left[axis] - right[axis]),
        Binary::Scale => return left.map(|axis| axis * b),
        Binary::Mul => a * b,
        Binary::Div => a.divided_by(b),
        Binary::Mod => a.modulo(b),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::Atan2 => a.atan2(b),
        Binary::Lt => a.lt(b),
        Binary::Le => a.le(b),
        Binary::Gt => a.gt(b),
        Binary::Ge => a.ge(b),
        Binary::Eq if are_masks => !(a ^ b),
        Binary::Ne if are_masks => a ^ b,
        Binary::Eq => a.eq(b),
        Binary::Ne => a.ne(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Dist => distance(left, right),
        Binary::DistXZ => ground_distance(left, right),
    }; 3]
}

fn ternary<'b>(op: Ternary, a: Lane<'b>, second: Vector<'b>, third: Vector<'b>) -> Vector<'b> {
    let (b, c) = (second[0], third[0]);
    [match op {
        Ternary::Select => return select_point(a, second, third),
        Ternary::Point => return [a, b, c],
        Ternary::Clamp => a.max(b).min(c),
        Ternary::Lerp => a + (b - a) * c,
        Ternary::Smoothstep => {
            let along = (c - a).divided_by(b - a).max(0.0).min(1.0);
            along * along * (a.builder().lane(3.0) - along * 2.0)
        }
    }; 3]
}
