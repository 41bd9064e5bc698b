//! The named values that a trait, a message or a host action declares, and the values that an action gives them.

use super::checker::{Checker, all};
use super::names::EnumId;
use super::reads::type_of_kind;
use crate::json::{Json, Member, Range};
use crate::model::{Expr, FactKind, NodeId, Type};

/// The most facts in a trait, fields in a message, or params of a host action.
pub(super) const MAX_FIELDS: usize = 64;

pub(super) struct Field {
    pub name: String,
    pub kind: FactKind,
    pub enumeration: Option<EnumId>,
    /// Its declaration gives a default, so a call of a host action may leave it out.
    pub has_default: bool,
}

/// The fields as the model keeps them.
pub(super) fn names_and_kinds(fields: &[Field]) -> Vec<(String, FactKind)> {
    fields.iter().map(|field| (field.name.clone(), field.kind.clone())).collect()
}

impl<'j> Checker<'j> {
    pub fn declare_field(&mut self, member: &Member, kind: FactKind) -> Field {
        let has_default = member.value.get("default").is_some_and(|default| !default.is_null());
        Field { name: member.key.to_string(), enumeration: self.enum_of(member, &kind), kind, has_default }
    }

    /// A node for each of `fields`, from the object `given`. `missing` decides about one that it leaves out.
    pub fn field_values(
        &mut self,
        fields: &[Field],
        given: Option<&'j Json>,
        path: &str,
        mut missing: impl FnMut(&mut Self, &Field, &str) -> Option<NodeId>,
    ) -> Option<Vec<NodeId>> {
        let keys: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let given = match given {
            Some(json) => Some(self.reader.object(json, path, &keys)?),
            None => None,
        };
        all(fields.iter().map(|field| {
            let path = &format!("{path}.{}", field.name);
            match (given.as_ref().and_then(|given| given.get(&field.name)), field.enumeration) {
                (Some(json), Some(id)) => self.enum_expr(json, path, id),
                (Some(json), None) => self.typed(json, path, type_of_kind(&field.kind), "value"),
                (None, _) if given.as_ref().is_some_and(|given| given.misspelt(&field.name).is_some()) => None,
                (None, _) => missing(self, field, path),
            }
        }))
    }

    pub fn default_node(&mut self, kind: &FactKind, at: Range) -> NodeId {
        match *kind {
            FactKind::Number { default, .. } => self.constant(default, at),
            FactKind::Bool(default) => self.node(Expr::Bool(default), Type::Bool, at),
            FactKind::Enum { default, .. } => self.node(Expr::Member(default), Type::Enum, at),
            FactKind::Entity => self.node(Expr::NoEntity, Type::Entity, at),
            FactKind::Point(default) => self.constant_point(default, at),
        }
    }
}
