//! The values that are given to facts and props.

use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::{self, FactKind, PropKind};
use npcc_runtime::{Entity, Value};

use crate::reading::{position, unknown_name};

/// A value for a fact or a prop.
#[derive(Clone)]
pub struct Setting {
    pub name: Box<str>,
    pub is_prop: bool,
    pub value: Given,
    pub range: Range,
}

#[derive(Clone)]
pub enum Given {
    Value(Value),
    /// An entity's id, which is looked up when the value is set.
    Entity(Box<str>),
}

/// Reads a mention of an entity: a scene writes its id, and a binding its handle.
pub trait EntityReader {
    /// An [`Entity`], or an id where the entity may be yet to come.
    type Found: Into<Given>;

    fn read_entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Self::Found>;
}

impl Given {
    pub fn into_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl From<Entity> for Given {
    fn from(entity: Entity) -> Self {
        Self::Value(entity.into())
    }
}

/// Reads the `props` and `facts` of `object`. Props come first, since a faction decides whose shared facts are set.
pub fn settings(
    reader: &mut Reader,
    object: &Object,
    model: &model::Behavior,
    entities: &impl EntityReader,
) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (key, is_prop) in [("props", true), ("facts", false)] {
        for member in reader.optional(object, key, Reader::members).unwrap_or_default() {
            let (name, json) = (&*member.key, &member.value);
            let field = format!("{}.{name}", object.field(key));
            let span = reader.key_span(member);
            let value = match (is_prop, model.facts.iter().find(|fact| fact.name == name)) {
                (true, _) if prop_names(model).any(|known| known == name) => {
                    prop(reader, json, &field, model, name, entities)
                }
                (true, _) => unknown_name(reader, span, &field, ("prop", name), prop_names(model)),
                (false, Some(known)) => fact(reader, json, &field, &known.kind, entities),
                (false, None) => unknown_name(reader, span, &field, ("fact", name), fact_names(model)),
            };
            settings.extend(value.map(|value| Setting { name: name.into(), is_prop, value, range: json.range }));
        }
    }
    settings
}

pub fn fact_names(model: &model::Behavior) -> impl Iterator<Item = &str> + Clone {
    model.facts.iter().map(|fact| &*fact.name)
}

fn prop_names(model: &model::Behavior) -> impl Iterator<Item = &str> + Clone {
    let reserved = model.factions.iter().map(|_| "faction").chain(model.group.iter().flat_map(|_| ["group", "role"]));
    model.props.iter().map(|prop| &*prop.name).chain(reserved)
}

fn prop(
    reader: &mut Reader,
    json: &Json,
    field: &str,
    model: &model::Behavior,
    name: &str,
    entities: &impl EntityReader,
) -> Option<Given> {
    let kind = model.props.iter().find(|prop| prop.name == name).map(|prop| &prop.kind);
    Some(Given::Value(match (kind, &model.factions) {
        (Some(PropKind::LikeFact(kind)), _) => return fact(reader, json, field, kind, entities),
        (Some(PropKind::Place(_)), _) => position(reader, json, field)?.into(),
        (Some(PropKind::Route(_)), _) => route(reader, json, field)?,
        (None, Some(factions)) if name == "faction" && json.as_f64().is_none() => {
            member(reader, json, field, "faction", &factions.names)?
        }
        _ => reader.number(json, field)?.into(),
    }))
}

fn route(reader: &mut Reader, json: &Json, field: &str) -> Option<Value> {
    let points = json.as_array().filter(|points| points.iter().all(|point| point.as_f64().is_none()));
    let points = points.or_else(|| reader.expected(json, field, "a route, which is a list of [x, y, z] points"))?;
    points.iter().map(|point| position(reader, point, field)).collect::<Option<_>>().map(Value::Route)
}

pub fn fact(
    reader: &mut Reader,
    json: &Json,
    field: &str,
    kind: &FactKind,
    entities: &impl EntityReader,
) -> Option<Given> {
    Some(Given::Value(match kind {
        FactKind::Number { .. } => reader.number(json, field)?.into(),
        FactKind::Bool(_) => reader.boolean(json, field)?.into(),
        FactKind::Enum { members, .. } => member(reader, json, field, "value", members)?,
        FactKind::Point(_) => position(reader, json, field)?.into(),
        FactKind::Entity if json.is_null() => Value::Entity(None),
        FactKind::Entity => return entities.read_entity(reader, json, field).map(Into::into),
    }))
}

fn member(reader: &mut Reader, json: &Json, field: &str, what: &str, names: &[String]) -> Option<Value> {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    reader.choice(json, field, what, &names).map(|index| names[index].into())
}
