//! The methods and fields of expressions, and the free functions.

use crate::model::{Binary, Ternary, Type, Unary};

pub struct Operation {
    /// The type that it is a method or field of; none for a free function.
    pub receiver: Option<Type>,
    pub name: &'static str,
    /// None for a field, which is not called.
    pub params: Option<&'static [(&'static str, Type)]>,
    pub result: Type,
    pub op: Op,
}

/// What an operation computes from its receiver and its arguments, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Unary(Unary),
    Binary(Binary),
    Ternary(Ternary),
    /// Of two values of one type, whichever that is.
    Equality(Binary),
    /// An entity compared with none.
    AgainstNone(Binary),
    /// An entity's relation compared with 0.
    RelationSign(Binary),
    /// Of any number of booleans.
    Every(Binary),
    /// The last two arguments default to 0.
    Offset,
    /// The two values have any one type.
    Select,
    Random,
}

const fn method(of: Type, name: &'static str, params: Params, result: Type, op: Op) -> Operation {
    Operation { receiver: Some(of), name, params: Some(params), result, op }
}

const fn field(of: Type, name: &'static str, result: Type, op: Unary) -> Operation {
    Operation { receiver: Some(of), name, params: None, result, op: Op::Unary(op) }
}

const fn function(name: &'static str, params: Params, result: Type, op: Op) -> Operation {
    Operation { receiver: None, name, params: Some(params), result, op }
}

type Params = &'static [(&'static str, Type)];

pub static OPERATIONS: &[Operation] = {
    use Binary::*;
    use Op::{AgainstNone, Binary as Two, Equality, Every, RelationSign, Ternary as Three, Unary as One};
    use Type::{Bool, Entity, Enum, Number, Point};
    use Unary::*;
    const NUMBER: Params = &[("n", Number)];
    const NUMBERS: Params = &[("a", Number), ("b", Number)];
    const BOOL: Params = &[("b", Bool)];
    const POINT: Params = &[("p", Point)];
    const POINTS: Params = &[("p", Point), ("q", Point)];
    const ENTITY: Params = &[("entity", Entity)];
    const MEMBER: Params = &[("value", Enum)];
    &[
        method(Number, "add", NUMBER, Number, Two(Add)),
        method(Number, "sub", NUMBER, Number, Two(Sub)),
        method(Number, "mul", NUMBER, Number, Two(Mul)),
        method(Number, "div", NUMBER, Number, Two(Div)),
        method(Number, "mod", NUMBER, Number, Two(Mod)),
        method(Number, "min", NUMBER, Number, Two(Min)),
        method(Number, "max", NUMBER, Number, Two(Max)),
        method(Number, "neg", &[], Number, One(Neg)),
        method(Number, "abs", &[], Number, One(Abs)),
        method(Number, "sqrt", &[], Number, One(Sqrt)),
        method(Number, "floor", &[], Number, One(Floor)),
        method(Number, "sin", &[], Number, One(Sin)),
        method(Number, "cos", &[], Number, One(Cos)),
        method(Number, "clamp", &[("lo", Number), ("hi", Number)], Number, Three(Ternary::Clamp)),
        method(Number, "lt", NUMBER, Bool, Two(Lt)),
        method(Number, "le", NUMBER, Bool, Two(Le)),
        method(Number, "gt", NUMBER, Bool, Two(Gt)),
        method(Number, "ge", NUMBER, Bool, Two(Ge)),
        method(Number, "eq", NUMBER, Bool, Equality(Eq)),
        method(Number, "ne", NUMBER, Bool, Equality(Ne)),
        method(Bool, "and", BOOL, Bool, Two(And)),
        method(Bool, "or", BOOL, Bool, Two(Or)),
        method(Bool, "not", &[], Bool, One(Not)),
        method(Bool, "eq", BOOL, Bool, Equality(Eq)),
        method(Bool, "ne", BOOL, Bool, Equality(Ne)),
        field(Point, "x", Number, Axis(0)),
        field(Point, "y", Number, Axis(1)),
        field(Point, "z", Number, Axis(2)),
        method(Point, "distTo", POINT, Number, Two(Dist)),
        method(Point, "distXZ", POINT, Number, Two(DistXZ)),
        method(Point, "offset", &[("dx", Number), ("dy", Number), ("dz", Number)], Point, Op::Offset),
        method(Point, "add", POINT, Point, Two(Add)),
        method(Point, "sub", POINT, Point, Two(Sub)),
        method(Point, "scale", NUMBER, Point, Two(Scale)),
        field(Entity, "pos", Point, EntityPos),
        field(Entity, "vel", Point, EntityVel),
        method(Entity, "isNone", &[], Bool, AgainstNone(Eq)),
        method(Entity, "isSome", &[], Bool, AgainstNone(Ne)),
        method(Entity, "is", ENTITY, Bool, Equality(Eq)),
        method(Entity, "isNot", ENTITY, Bool, Equality(Ne)),
        method(Enum, "is", MEMBER, Bool, Equality(Eq)),
        method(Enum, "isNot", MEMBER, Bool, Equality(Ne)),
        function("point", &[("x", Number), ("y", Number), ("z", Number)], Point, Three(Ternary::Point)),
        function("random", &[], Number, Op::Random),
        function("min", NUMBERS, Number, Two(Min)),
        function("max", NUMBERS, Number, Two(Max)),
        function("abs", NUMBER, Number, One(Abs)),
        function("clamp", &[("n", Number), ("lo", Number), ("hi", Number)], Number, Three(Ternary::Clamp)),
        function("lerp", &[("a", Number), ("b", Number), ("t", Number)], Number, Three(Ternary::Lerp)),
        function("smoothstep", &[("lo", Number), ("hi", Number), ("x", Number)], Number, Three(Ternary::Smoothstep)),
        function("atan2", &[("x", Number), ("z", Number)], Number, Two(Atan2)),
        function("dist", POINTS, Number, Two(Dist)),
        function("distXZ", POINTS, Number, Two(DistXZ)),
        function("not", BOOL, Bool, One(Not)),
        function("and", BOOL, Bool, Every(And)),
        function("or", BOOL, Bool, Every(Or)),
        function("select", &[("condition", Bool), ("a", Number), ("b", Number)], Number, Op::Select),
        function("relation", ENTITY, Number, One(Relation)),
        function("isHostile", ENTITY, Bool, RelationSign(Lt)),
        function("isFriendly", ENTITY, Bool, RelationSign(Gt)),
    ]
};

impl Operation {
    pub fn find(receiver: Option<Type>, name: &str) -> Option<&'static Self> {
        OPERATIONS.iter().find(|operation| operation.receiver == receiver && operation.name == name)
    }

    /// How it is written, such as `.clamp(lo, hi)` or `dist(p, q)`.
    pub fn signature(&self) -> String {
        let dot = if self.receiver.is_some() { "." } else { "" };
        match (self.params, self.op) {
            (None, _) => format!(".{}", self.name),
            (_, Op::Offset) => ".offset(dx, dy?, dz?)".into(),
            (_, Op::Every(_)) => format!("{}(a, b, ...)", self.name),
            (Some(params), _) => {
                let names: Vec<&str> = params.iter().map(|&(name, _)| name).collect();
                format!("{dot}{}({})", self.name, names.join(", "))
            }
        }
    }
}
