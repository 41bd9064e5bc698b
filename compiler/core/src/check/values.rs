//! Giving a value the type that its place asks for, or saying why it cannot have it.

use super::checker::{Checker, all, origin};
use super::names::{EnumId, Enums};
use super::shapes::View;
use crate::diagnostic::{Code, Diagnostic};
use crate::json::{Json, Value as JsonValue};
use crate::model::{Binary, Expr, Merge, NodeId, PropId, Read, Ternary, Type};
use crate::vocabulary::type_name;

/// What an expression is before its place gives it a meaning.
#[derive(Clone, Copy)]
pub(super) enum Value<'j> {
    Node(NodeId),
    /// Anything written in place: a number, a boolean, a string, a list, or something that is no expression at all.
    Literal(&'j Json),
    Route(PropId),
    /// `sensed.seenAt(i)`, of which only the fields are values.
    Seen(NodeId),
    View(View),
    Merge(Merge, &'j Json),
    /// `select(condition, "a", "b")`, whose strings mean nothing until it meets an enum.
    Symbols {
        condition: NodeId,
        then: &'j Json,
        otherwise: &'j Json,
    },
}

impl<'j> Checker<'j> {
    pub fn number_expr(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        self.typed(json, field, Type::Number, "value")
    }

    pub fn bool_expr(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        self.typed(json, field, Type::Bool, "value")
    }

    pub fn point_expr(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        self.typed(json, field, Type::Point, "value")
    }

    /// A point or an entity.
    pub fn target_expr(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        let value = self.value(json, field)?;
        match self.natural_type(value) {
            Some(ty @ (Type::Point | Type::Entity)) => self.typed(json, field, ty, "value"),
            _ => self.mismatch(value, json, field, Type::Point, "value: expected point or entity"),
        }
    }

    /// An expression of type `ty`, which is not an enum. `role` names it in a message.
    pub fn typed(&mut self, json: &'j Json, field: &str, ty: Type, role: &str) -> Option<NodeId> {
        let value = self.value(json, field)?;
        if self.natural_type(value) != Some(ty) {
            return self.mismatch(value, json, field, ty, &format!("{role}: expected {}", type_name(ty)));
        }
        let Value::Node(node) = value else {
            let node = self.literal(json, field)?;
            self.nodes.table[node].origin = origin(json.range);
            return Some(node);
        };
        Some(node)
    }

    /// The type that `value` has wherever it stands.
    pub fn natural_type(&self, value: Value) -> Option<Type> {
        match value {
            Value::Node(node) => Some(self.type_of(node)),
            Value::Literal(json) => match &json.value {
                JsonValue::Number(_) => Some(Type::Number),
                JsonValue::Bool(_) => Some(Type::Bool),
                JsonValue::Array(items) if items.len() == 3 => Some(Type::Point),
                _ => None,
            },
            _ => None,
        }
    }

    fn literal(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        match &json.value {
            JsonValue::Bool(flag) => Some(self.node(Expr::Bool(*flag), Type::Bool, json.range)),
            JsonValue::Array(items) => {
                let axes = all(items.iter().map(|item| self.typed(item, field, Type::Number, "coordinate")))?;
                Some(self.node(Expr::Ternary(Ternary::Point, axes[0], axes[1], axes[2]), Type::Point, json.range))
            }
            _ if json.as_f64().is_some_and(|number| (number as f32).is_infinite()) => {
                let error = self.at(Code::NotFinite, json, "npc: number literal must be finite");
                let help = "numbers have 32 bits, so the largest is about 3.4e38";
                self.fail(error.label("too large").help(help), field)
            }
            _ => self.reader.number(json, field).map(|number| self.constant(number, json.range)),
        }
    }

    /// The enum that `node` is a value of. `me.faction` is one too, when it meets a name.
    pub fn as_enum(&mut self, node: NodeId) -> Option<(NodeId, EnumId)> {
        let notes = self.nodes.notes[node];
        match (notes.enumeration, self.enums.factions) {
            (Some(id), _) => Some((node, id)),
            (None, Some(id)) if *self.expr_of(node) == Expr::Read(Read::Faction) => {
                Some((self.enum_node(Expr::Read(Read::Faction), id, notes.at), id))
            }
            _ => None,
        }
    }

    /// An expression whose value is a member of enum `id`. When nothing was heard, a noise kind gives the member "noise".
    pub fn enum_expr(&mut self, json: &'j Json, field: &str, id: EnumId) -> Option<NodeId> {
        let value = self.value(json, field)?;
        match value {
            Value::Literal(name) if name.as_str().is_some() => {
                let member = self.member(id, name, field)?;
                let node = self.enum_node(Expr::Member(member), id, json.range);
                self.nodes.table[node].origin = origin(json.range);
                Some(node)
            }
            Value::Symbols { condition, then, otherwise } => {
                let key = (then.range.start, id);
                if let Some(&known) = self.enums.selected.get(&key) {
                    return known;
                }
                let branches = (self.enum_expr(then, field, id), self.enum_expr(otherwise, field, id));
                let select = |(a, b)| self.enum_node(Expr::Ternary(Ternary::Select, condition, a, b), id, json.range);
                let node = branches.0.zip(branches.1).map(select);
                self.enums.selected.insert(key, node);
                node
            }
            _ => {
                if let Value::Node(node) = value
                    && let Some((node, from)) = self.as_enum(node)
                {
                    return self.convert(node, from, id, json, field);
                }
                let expected = format!("value: expected a member of enum {}", self.enums.table[id].name);
                self.mismatch(value, json, field, Type::Enum, &expected)
            }
        }
    }

    /// A value of enum `from` as the member of the same name in enum `to`.
    fn convert(&mut self, node: NodeId, from: EnumId, to: EnumId, json: &Json, field: &str) -> Option<NodeId> {
        let (source, target) = (&self.enums.table[from], &self.enums.table[to]);
        if from == to || (source.shape == target.shape && from != Enums::NOISE) {
            return Some(node);
        }
        let members: Result<Vec<u32>, &str> = source.iter().map(|name| target.position(name).ok_or(name)).collect();
        let members = match members {
            Ok(members) => members,
            Err(missing) => {
                let message = format!("value: expected a member of enum {}, got enum {}", target.name, source.name);
                let error = self.at(Code::TypeMismatch, json, message).label(format!("this may be \"{missing}\""));
                return self.fail(error.help(format!("add \"{missing}\" to the members of {}", target.name)), field);
            }
        };
        let at = json.range;
        let mut converted = self.enum_node(Expr::Member(members[0]), to, at);
        for (old, &new) in (0..).zip(&members).skip(1) {
            let (old, new) = (self.enum_node(Expr::Member(old), from, at), self.enum_node(Expr::Member(new), to, at));
            let matches = self.test(Binary::Eq, node, old, at);
            converted = self.enum_node(Expr::Ternary(Ternary::Select, matches, new, converted), to, at);
        }
        Some(converted)
    }

    /// Reports that `value` is not of type `wanted`. `expected` is the message up to ", got".
    pub fn mismatch<T>(
        &mut self,
        value: Value<'j>,
        json: &'j Json,
        field: &str,
        wanted: Type,
        expected: &str,
    ) -> Option<T> {
        let Some(got) = self.natural_type(value) else {
            return self.no_value(value, json, field, type_name(wanted));
        };
        let described = match got {
            Type::Number => "a number",
            Type::Bool => "a boolean",
            Type::Point => "a point",
            Type::Entity => "an entity",
            Type::Enum => "an enum",
        };
        let error = self.at(Code::TypeMismatch, json, format!("{expected}, got {}", type_name(got)));
        let error = error.label(format!("this is {described}")).maybe_help(conversion(got, wanted).map(str::to_owned));
        self.fail(self.with_declaration(error, value), field)
    }

    /// Reports something that has no type at all, where a `wanted` was expected.
    pub fn no_value<T>(&mut self, value: Value<'j>, json: &'j Json, field: &str, wanted: &str) -> Option<T> {
        let error = match value {
            Value::Route(prop) => {
                let name = &self.props[prop].name;
                let error = self.at(Code::RouteAsValue, json, format!("prop {name} is a route: use .at(i) or .len"));
                let help = format!("`prop.{name}.at(0)` is its first point, and `prop.{name}.len` counts its points");
                self.with_declaration(error.label("this is a whole route").help(help), value)
            }
            Value::Seen(_) => self
                .at(Code::TypeMismatch, json, format!("value: expected {wanted}, got an entry of the seen list"))
                .help("read its `.entity`, `.awareness` or `.dist`"),
            Value::View(view) => {
                let got = if matches!(view, View::Trait(..)) { "a whole trait" } else { "a whole message" };
                self.at(Code::TypeMismatch, json, format!("value: expected {wanted}, got {got}"))
                    .help("read one of its fields, as in `.as(Health).hp` or `event.of(Hit).damage`")
            }
            Value::Merge(..) => self
                .at(Code::MisplacedMerge, json, "a merge can only be the whole value written to a shared fact")
                .help("compute inside it, as in `{ kills: merge.add(a.mul(2)) }`"),
            Value::Symbols { then, .. } => {
                return self.value(then, field).and_then(|first| self.no_value(first, then, field, wanted));
            }
            Value::Literal(literal) if literal.as_str().is_some() => {
                let text = literal.as_str().unwrap_or_default();
                let help = if self.fact_names.position(text).is_some() {
                    format!("to read the fact, write `fact.{text}`")
                } else if self.prop_names.position(text).is_some() {
                    format!("to read the prop, write `prop.{text}`")
                } else if text.trim().parse::<f64>().is_ok_and(f64::is_finite) || matches!(text, "true" | "false") {
                    format!("write `{text}` without the quotes")
                } else {
                    "a string can only be compared with an enum, or written to one".into()
                };
                let error = self.at(Code::StraySymbol, json, format!("symbol {text:?} has no meaning here"));
                error.label(format!("expected {wanted}")).help(help)
            }
            Value::Literal(literal) if literal.is_null() => self
                .at(Code::TypeMismatch, json, format!("value: expected {wanted}, got nothing"))
                .label("this is null or undefined")
                .maybe_help((wanted == "entity").then(|| "no entity is written `none`".into())),
            Value::Literal(_) | Value::Node(_) if wanted == "point" && json.as_array().is_some() => {
                return self.reader.expected(json, field, "a point, [x, y, z]");
            }
            Value::Literal(_) | Value::Node(_) => return self.reader.expected(json, field, wanted),
        };
        self.fail(error, field)
    }

    /// Points `error` at the declaration of `value` too, if that is a fact or a prop.
    pub fn with_declaration(&self, error: Diagnostic, value: Value) -> Diagnostic {
        let declared = match value {
            Value::Route(prop) => &self.prop_names.declared[prop],
            Value::Node(node) => match *self.expr_of(node) {
                Expr::Fact(fact) => &self.fact_names.declared[fact],
                Expr::Prop(prop) => &self.prop_names.declared[prop],
                _ => return error,
            },
            _ => return error,
        };
        error.related(self.span(declared.json.range), format!("{} is declared here", declared.name))
    }
}

/// How to make a `wanted` out of a `got`.
pub(super) fn conversion(got: Type, wanted: Type) -> Option<&'static str> {
    Some(match (got, wanted) {
        (Type::Number, Type::Bool) => "compare it, as in `.gt(0)`",
        (Type::Entity, Type::Bool) => "test it with `.isSome()` or `.isNone()`",
        (Type::Enum, Type::Bool) => "test it with `.is(\"...\")`",
        (Type::Point, Type::Bool) => "compare a distance, as in `.distXZ(me.pos).lt(1)`",
        (Type::Bool, Type::Number) => "turn it into a number with `select(condition, 1, 0)`",
        (Type::Point, Type::Number) => "take `.x`, `.y` or `.z`, or a distance such as `.distXZ(me.pos)`",
        (Type::Entity, Type::Point) => "its position is `.pos`",
        (Type::Number, Type::Point) => "a point is `point(x, y, z)` or `[x, y, z]`",
        (Type::Point, Type::Entity) => "this needs the entity itself, such as `sensed.target`, not its position",
        (Type::Number | Type::Bool, Type::Enum) => "name the member with a string",
        _ => return None,
    })
}
