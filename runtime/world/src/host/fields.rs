//! What the host's handles to facts and props stand for.

use npcc_core::lane::Column;
use npcc_core::model::{self, FactId, PropId};
use npcc_core::program::Program;

pub(crate) struct FieldEntry {
    pub name: String,
    pub is_prop: bool,
    /// None once a reload has dropped it.
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Fact(FactId),
    Prop(PropId),
    Faction(Column),
    Group(Column),
    Role(Column),
}

/// Ties a type's fields to its present columns. The list only grows, so that handles outlive reloads.
pub(crate) fn bind(fields: &mut Vec<FieldEntry>, model: &model::Behavior, program: &Program, group: Option<Column>) {
    let facts = model.facts.iter().enumerate().map(|(id, fact)| (&*fact.name, false, Binding::Fact(id)));
    let props = model.props.iter().enumerate().map(|(id, prop)| (&*prop.name, true, Binding::Prop(id)));
    let reserved = [
        program.faction.map(|column| ("faction", true, Binding::Faction(column))),
        group.map(|column| ("group", true, Binding::Group(column))),
        program.role.map(|column| ("role", true, Binding::Role(column))),
    ];
    fields.iter_mut().for_each(|field| field.binding = None);
    let known = fields.len();
    for (name, is_prop, binding) in facts.chain(props).chain(reserved.into_iter().flatten()) {
        match fields[..known].iter_mut().find(|field| field.is_prop == is_prop && field.name == name) {
            Some(field) => field.binding = Some(binding),
            None => fields.push(FieldEntry { name: name.into(), is_prop, binding: Some(binding) }),
        }
    }
}
