//! Methods, fields and free functions.

use super::checker::{Checker, all};
use super::expressions::Call;
use super::names::Enums;
use super::values::{Value, conversion};
use crate::diagnostic::{Code, list};
use crate::json::Json;
use crate::model::{Binary, Expr, Merge, NodeId, PropId, QueryField, Read, SeenField, Ternary, Type, Unary};
use crate::vocabulary::{ENTITY_READS, Needs, OPERATIONS, Op, Operation, type_name};

/// What other languages call our methods.
const SYNONYMS: &[(&str, &str)] = &[
    ("lte", "le"),
    ("gte", "ge"),
    ("neq", "ne"),
    ("equals", "eq"),
    ("eq", "is"),
    ("ne", "isNot"),
    ("is", "eq"),
    ("isNot", "ne"),
    ("plus", "add"),
    ("minus", "sub"),
    ("times", "mul"),
    ("mul", "scale"),
    ("lessThan", "lt"),
    ("greaterThan", "gt"),
    ("distance", "distTo"),
    ("distanceTo", "distTo"),
    ("position", "pos"),
];

impl<'j> Checker<'j> {
    /// `receiver.name(args)` or `receiver.name`.
    pub fn method(&mut self, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let receiver_json = call.receiver?;
        let receiver = self.value(receiver_json, field)?;
        let ty = match (receiver, self.natural_type(receiver)) {
            (Value::Route(prop), _) => return self.route_method(prop, call, field).map(Value::Node),
            (Value::Seen(index), _) => return self.seen_field(index, call, field).map(Value::Node),
            (Value::View(view), _) => return self.view_field(view, call, field).map(Value::Node),
            (_, None) => return self.no_value(receiver, receiver_json, field, "an expression"),
            (_, Some(ty)) => ty,
        };
        let mut node = self.typed(receiver_json, field, ty, "value")?;
        if let Some(status) = self.query_status(node, call) {
            return self.called_rightly(call, false, field).map(|()| Value::Node(status));
        }
        if ty == Type::Entity && ENTITY_READS.iter().any(|read| read.0 == call.name) {
            return self.entity_read(node, call, field);
        }
        let compares = matches!(call.name, "is" | "isNot" | "eq" | "ne");
        if compares && ty == Type::Point {
            let error = self.at(Code::PointEquality, call.name_json, format!("{} cannot compare points", call.name));
            let help = "compare their distance with a small number, as in `a.distTo(b).lt(0.1)`";
            return self.fail(error.label("two points are hardly ever exactly equal").help(help), field);
        }
        if compares && *self.expr_of(node) == Expr::Read(Read::Faction) && call.arg(0).and_then(Json::as_str).is_some()
        {
            node = self.as_enum(node)?.0;
        }
        let ty = self.type_of(node);
        // Every value that can be compared answers to both spellings of equality.
        let synonym = SYNONYMS.iter().find(|&&(written, _)| compares && written == call.name);
        let operation = Operation::find(Some(ty), call.name).or_else(|| Operation::find(Some(ty), synonym?.1));
        let Some(operation) = operation else {
            return self.unknown_method(receiver, ty, call, field);
        };
        self.called_rightly(call, operation.params.is_some(), field)?;
        self.apply(operation, Some(node), call, field).map(Value::Node)
    }

    /// A free function. `draws_before` counts the calls of `random` before this entry.
    pub fn function(&mut self, call: &Call<'j>, draws_before: u32, field: &str) -> Option<Value<'j>> {
        let Some(operation) = Operation::find(None, call.name) else {
            let known = OPERATIONS.iter().filter(|known| known.receiver.is_none()).map(|known| known.name);
            let error = self.at(Code::UnknownMethod, call.name_json, format!("unknown function {}", call.name));
            return self.fail(error.maybe_help(self.suggest(call.name, known)), field);
        };
        if matches!(operation.op, Op::RelationSign(_) | Op::Unary(Unary::Relation)) {
            self.require(Needs::Factions, call.name, call.json, field);
        }
        let at = call.json.range;
        match operation.op {
            Op::Random => {
                self.no_extra_arguments(call, 0, || operation.signature(), field)?;
                Some(Value::Node(self.node(Expr::Random(draws_before), Type::Number, at)))
            }
            Op::Every(op) => {
                let role = format!("argument of {}", call.name);
                let parts =
                    all(call.args.unwrap_or_default().iter().map(|arg| self.typed(arg, field, Type::Bool, &role)))?;
                let joined = parts.into_iter().reduce(|so_far, next| self.test(op, so_far, next, at));
                Some(Value::Node(joined.unwrap_or_else(|| self.node(Expr::Bool(op == Binary::And), Type::Bool, at))))
            }
            Op::Select => self.select(operation, call, field),
            _ => self.apply(operation, None, call, field).map(Value::Node),
        }
    }

    pub fn merge(&mut self, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let kind = self.reader.choice(call.name_json, field, "merge", &["set", "add", "max", "min"])?;
        let signature = || format!("merge.{}(value)", call.name);
        self.no_extra_arguments(call, 1, signature, field)?;
        let value = self.required_argument(call, 0, "a value", signature, field)?;
        Some(Value::Merge([Merge::Set, Merge::Add, Merge::Max, Merge::Min][kind], value))
    }

    fn apply(
        &mut self,
        operation: &Operation,
        receiver: Option<NodeId>,
        call: &Call<'j>,
        field: &str,
    ) -> Option<NodeId> {
        let at = call.json.range;
        let params = operation.params.unwrap_or_default();
        self.no_extra_arguments(call, params.len(), || operation.signature(), field)?;
        let mut operands: Vec<Option<NodeId>> = receiver.map(Some).into_iter().collect();
        for (index, &(param, ty)) in params.iter().enumerate() {
            if operation.op == Op::Offset && index > 0 && call.arg(index).is_none() {
                operands.push(Some(self.constant(0.0, at)));
                continue;
            }
            let param = if params.len() == 1 { "an argument" } else { param };
            let arg = self.required_argument(call, index, param, || operation.signature(), field)?;
            operands.push(match receiver.and_then(|receiver| self.nodes.notes[receiver].enumeration) {
                Some(_) => return self.compare_enums(operation.op, receiver?, arg, call, field),
                None => self.operand(arg, ty, call.name, field),
            });
        }
        let operands: Vec<NodeId> = operands.into_iter().collect::<Option<_>>()?;
        let expr = match (operation.op, &operands[..]) {
            (Op::Unary(op), &[a]) => Expr::Unary(op, a),
            (Op::Binary(op) | Op::Equality(op), &[a, b]) => Expr::Binary(op, a, b),
            (Op::Ternary(op), &[a, b, c]) => Expr::Ternary(op, a, b, c),
            (Op::AgainstNone(op), &[entity]) => Expr::Binary(op, entity, self.node(Expr::NoEntity, Type::Entity, at)),
            (Op::RelationSign(op), &[entity]) => return Some(self.relation_sign(op, entity, at)),
            (Op::Offset, &[point, x, y, z]) => {
                Expr::Binary(Binary::Add, point, self.node(Expr::Ternary(Ternary::Point, x, y, z), Type::Point, at))
            }
            // Only an expression past the limit on nodes gets here, and that is reported as such.
            _ => return None,
        };
        Some(self.node(expr, operation.result, at))
    }

    fn operand(&mut self, json: &'j Json, ty: Type, of: &str, field: &str) -> Option<NodeId> {
        match self.value(json, field)? {
            Value::Node(node) if self.type_of(node) == ty => Some(node),
            _ => self.typed(json, field, ty, &format!("argument of {of}")),
        }
    }

    fn compare_enums(&mut self, op: Op, left: NodeId, right: &'j Json, call: &Call, field: &str) -> Option<NodeId> {
        let Op::Equality(op) = op else { return None };
        let (left, right, _) = self.common_enum(left, right, field)?;
        Some(self.test(op, left, right, call.json.range))
    }

    /// The enum value `known` and the expression `other`, as values of one enum.
    fn common_enum(&mut self, known: NodeId, other: &'j Json, field: &str) -> Option<(NodeId, NodeId, usize)> {
        let id = self.nodes.notes[known].enumeration?;
        // A noise kind keeps its own enum, or hearing nothing would compare equal to a member.
        if let Value::Node(other) = self.value(other, field)?
            && self.nodes.notes[other].enumeration == Some(Enums::NOISE)
            && self.enums.table[id].shape == self.enums.table[Enums::NOISE].shape
        {
            return Some((known, other, Enums::NOISE));
        }
        Some((known, self.enum_expr(other, field, id)?, id))
    }

    fn select(&mut self, operation: &Operation, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let signature = || operation.signature();
        self.no_extra_arguments(call, 3, signature, field)?;
        let condition = self.required_argument(call, 0, "condition", signature, field)?;
        let then = self.required_argument(call, 1, "a", signature, field)?;
        let otherwise = self.required_argument(call, 2, "b", signature, field)?;
        let condition = self.typed(condition, field, Type::Bool, "condition of select")?;
        let (a, b) = (self.value(then, field)?, self.value(otherwise, field)?);
        let is_symbols = |value| match value {
            Value::Literal(json) => Json::as_str(json).is_some(),
            other => matches!(other, Value::Symbols { .. }),
        };
        let at = call.json.range;
        let choose = |a, b| Expr::Ternary(Ternary::Select, condition, a, b);
        let node = match (a, b) {
            _ if is_symbols(a) && is_symbols(b) => return Some(Value::Symbols { condition, then, otherwise }),
            (Value::Node(a), _) if self.type_of(a) == Type::Enum => {
                let (a, b, id) = self.common_enum(a, otherwise, field)?;
                self.enum_node(choose(a, b), id, at)
            }
            (_, Value::Node(b)) if is_symbols(a) && self.type_of(b) == Type::Enum => {
                let (b, a, id) = self.common_enum(b, then, field)?;
                self.enum_node(choose(a, b), id, at)
            }
            _ => {
                let Some(ty) = self.natural_type(a) else {
                    return self.no_value(a, then, field, "an expression");
                };
                let role = "both values of select need one type";
                let (a, b) = (self.typed(then, field, ty, role), self.typed(otherwise, field, ty, role));
                self.node(choose(a?, b?), ty, at)
            }
        };
        Some(Value::Node(node))
    }

    fn route_method(&mut self, prop: PropId, call: &Call<'j>, field: &str) -> Option<NodeId> {
        let at = call.json.range;
        match call.name {
            "len" => {
                self.called_rightly(call, false, field)?;
                Some(self.node(Expr::RouteLen(prop), Type::Number, at))
            }
            "at" => {
                self.called_rightly(call, true, field)?;
                self.no_extra_arguments(call, 1, || ".at(i)".into(), field)?;
                let index = self.required_argument(call, 0, "an index", || ".at(i)".into(), field)?;
                let index = self.operand(index, Type::Number, "at", field)?;
                Some(self.node(Expr::RouteAt(prop, index), Type::Point, at))
            }
            _ => self.no_value(Value::Route(prop), call.json, field, "a value"),
        }
    }

    fn seen_field(&mut self, index: NodeId, call: &Call<'j>, field: &str) -> Option<NodeId> {
        let which = self.reader.choice(call.name_json, field, "field", &["entity", "awareness", "dist"])?;
        self.called_rightly(call, false, field)?;
        let (part, ty) =
            [(SeenField::Entity, Type::Entity), (SeenField::Awareness, Type::Number), (SeenField::Dist, Type::Number)]
                [which];
        Some(self.node(Expr::SeenAt(index, part), ty, call.json.range))
    }

    /// `query.x.found` or one of its kin, if `call` is that.
    fn query_status(&mut self, receiver: NodeId, call: &Call) -> Option<NodeId> {
        let Expr::Query(query, QueryField::Answer) = *self.expr_of(receiver) else { return None };
        let (part, ty) = match call.name {
            "found" => (QueryField::Found, Type::Bool),
            "pending" => (QueryField::Pending, Type::Bool),
            "age" => (QueryField::Age, Type::Number),
            "place" if self.type_of(receiver) == Type::Entity => (QueryField::Place, Type::Number),
            "available" if self.type_of(receiver) == Type::Entity => (QueryField::Available, Type::Bool),
            _ => return None,
        };
        Some(self.node(Expr::Query(query, part), ty, call.json.range))
    }

    pub fn called_rightly(&mut self, call: &Call, is_method: bool, field: &str) -> Option<()> {
        let name = call.name;
        let (message, help) = match (is_method, call.op == "method") {
            (true, false) => (format!("{name} is a method, and is not called"), format!("write `.{name}()`")),
            (false, true) => {
                (format!("{name} is a value, not a method"), format!("write `.{name}`, without parentheses"))
            }
            _ => return Some(()),
        };
        self.fail(self.at(Code::UnknownMethod, call.name_json, message).help(help), field)
    }

    fn unknown_method<T>(&mut self, receiver: Value<'j>, ty: Type, call: &Call, field: &str) -> Option<T> {
        let mut known: Vec<&str> =
            OPERATIONS.iter().filter(|known| known.receiver == Some(ty)).map(|known| known.name).collect();
        if ty == Type::Entity {
            known.extend(ENTITY_READS.map(|read| read.0));
        }
        if matches!(receiver, Value::Node(node) if matches!(self.expr_of(node), Expr::Query(_, QueryField::Answer))) {
            known.extend(["found", "pending", "age"]);
            known.extend(["place", "available"].iter().filter(|_| ty == Type::Entity));
        }
        let synonym = SYNONYMS.iter().find(|(written, ours)| *written == call.name && known.contains(ours));
        let owner = OPERATIONS.iter().filter(|other| other.name == call.name).find_map(|other| other.receiver);
        let help = match (synonym, owner) {
            (Some((_, ours)), _) => Some(format!("did you mean `{ours}`?")),
            (None, Some(owner)) => {
                let advice = conversion(ty, owner).map(|advice| format!(": {advice}")).unwrap_or_default();
                Some(format!("`{}` belongs to {}{advice}", call.name, type_name(owner)))
            }
            (None, None) => {
                let may_be_fact = ty == Type::Entity && call.op == "field";
                let is_fact = may_be_fact && self.fact_names.position(call.name).is_some();
                let spelling = self.suggest(call.name, known.iter().copied()).filter(|_| !is_fact);
                spelling.or_else(|| may_be_fact.then(|| self.advice_on_trait_fact(call.name)))
            }
        };
        let help = help.unwrap_or_else(|| format!("it has {}", list(known)));
        let message = format!("{} has no {}", type_name(ty), call.name);
        let error = self
            .at(Code::UnknownMethod, call.name_json, message)
            .label(format!("used on a value of type {}", type_name(ty)));
        self.fail(self.with_declaration(error.help(help), receiver), field)
    }
}
