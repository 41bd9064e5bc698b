//! A scene's entities, and the facts and props that it gives them.

use std::sync::Arc;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::{self, FactKind, Point, PropKind};
use npcc_runtime::Value;

use crate::declared::Declared;
use crate::modules::Modules;
use crate::reading::{MAX_PRESENT, coordinates, position, unknown_name};

const COMPONENTS: [&str; 3] = ["script", "player", "animator"];

/// One entity, or with a `count` a troop of them.
#[derive(Clone)]
pub struct Spawn {
    pub id: Arc<str>,
    pub range: Range,
    pub pos: Point,
    pub yaw: Yaw,
    pub count: Option<u32>,
    pub scatter: Option<[f32; 4]>,
    /// An index into the scene's types. A player has one only if it has facts.
    pub npc_type: Option<usize>,
    pub is_player: bool,
    pub settings: Vec<Setting>,
    pub anim_states: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
pub enum Yaw {
    Fixed(f32),
    Random,
}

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

/// Reads the entities that values name: a scene knows them by id, and a binding by handle.
pub trait EntityReader {
    fn given(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Given>;
}

impl EntityReader for Declared {
    fn given(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Given> {
        Some(Given::Entity(self.one_entity(reader, json, field)?.into()))
    }
}

impl Given {
    pub fn into_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Spawn {
    pub fn read(reader: &mut Reader, json: &Json, field: &str, modules: &Modules, declared: &Declared) -> Option<Self> {
        let object = reader.object(json, field, &["id", "pos", "yaw", "count", "scatter", "components"])?;
        let id = reader.required(&object, "id", Reader::string);
        if let Some(id) = id.filter(|id| declared.is_door(id)) {
            reader.error(
                Code::DuplicateName,
                object.get("id")?,
                field,
                format!("the level has a door with the id {id}"),
            );
        }
        let count = |reader: &mut Reader, json, field: &str| reader.whole(json, field, 0..=MAX_PRESENT as i64);
        let mut spawn = Self {
            id: id.unwrap_or_default().into(),
            range: object.get("id").unwrap_or(json).range,
            pos: reader.optional(&object, "pos", position).unwrap_or_default(),
            yaw: reader.optional(&object, "yaw", yaw).unwrap_or(Yaw::Fixed(0.0)),
            count: reader.optional(&object, "count", count).map(|count| count as u32),
            scatter: reader.optional(&object, "scatter", area),
            npc_type: None,
            is_player: false,
            settings: Vec::new(),
            anim_states: None,
        };
        let (components, field) = (reader.required(&object, "components", Reader::array)?, object.field("components"));
        let errors = reader.diagnostics.len();
        let mut seen = Vec::new();
        for (index, json) in components.iter().enumerate() {
            let field = format!("{field}[{index}]");
            let Some(kind) = spawn.read_component(reader, json, &field, modules, declared) else { continue };
            if seen.contains(&kind) {
                reader.error(Code::InvalidScene, json, &field, format!("the entity already has a {kind} component"));
            }
            seen.push(kind);
        }
        if seen.contains(&"script") == seen.contains(&"player") && reader.diagnostics.len() == errors {
            let message = "an entity needs either a script component or a player component";
            reader.error(Code::InvalidScene, object.get("components")?, &field, message);
        }
        Some(spawn)
    }

    fn read_component(
        &mut self,
        reader: &mut Reader,
        json: &Json,
        field: &str,
        modules: &Modules,
        declared: &Declared,
    ) -> Option<&'static str> {
        let keys: &[&str] = match json.get("type").and_then(Json::as_str) {
            Some("script" | "player") => &["type", "module", "props", "facts"],
            Some("animator") => &["type", "states"],
            _ => &["type", "module", "props", "facts", "states"],
        };
        let object = reader.object(json, field, keys)?;
        let kind = |reader: &mut Reader, json, field: &str| reader.choice(json, field, "component", &COMPONENTS);
        let kind = COMPONENTS[reader.required(&object, "type", kind)?];
        self.is_player |= kind == "player";
        let has_facts = ["module", "props", "facts"].into_iter().any(|key| object.get(key).is_some());
        if kind == "script" || kind == "player" && has_facts {
            self.npc_type = reader.required(&object, "module", Reader::string).and_then(|module| modules.index(module));
            if let Some(index) = self.npc_type {
                self.settings = settings(reader, &object, modules.types[index].behavior.model(), declared);
            }
        } else if kind == "animator" {
            let states = reader.required(&object, "states", Reader::array)?.iter();
            let field = object.field("states");
            self.anim_states =
                Some(states.filter_map(|state| Some(reader.string(state, &field)?.to_owned())).collect());
        }
        Some(kind)
    }
}

fn yaw(reader: &mut Reader, json: &Json, field: &str) -> Option<Yaw> {
    match json.as_str() {
        Some("random") => Some(Yaw::Random),
        Some(_) => reader.expected(json, field, "radians or \"random\""),
        None => reader.number(json, field).map(Yaw::Fixed),
    }
}

fn area(reader: &mut Reader, json: &Json, field: &str) -> Option<[f32; 4]> {
    let area: [f32; 4] = coordinates(reader, json, field)?;
    if area[0] > area[2] || area[1] > area[3] {
        reader.error(Code::OutOfRange, json, field, "must be minX, minZ, maxX, maxZ, with no min above its max");
        return None;
    }
    Some(area)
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
            let value = match model.facts.iter().find(|fact| fact.name == name) {
                _ if is_prop && prop_names(model).any(|known| known == name) => {
                    match model.props.iter().find(|prop| prop.name == name).map(|prop| &prop.kind) {
                        Some(PropKind::LikeFact(kind)) => fact(reader, json, &field, kind, entities),
                        _ => prop(reader, json, &field, model, name).map(Given::Value),
                    }
                }
                _ if is_prop => {
                    unknown_name(reader, reader.key_span(member), &field, ("prop", name), prop_names(model))
                }
                Some(known) => fact(reader, json, &field, &known.kind, entities),
                None => unknown_name(reader, reader.key_span(member), &field, ("fact", name), fact_names(model)),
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

fn prop(reader: &mut Reader, json: &Json, field: &str, model: &model::Behavior, name: &str) -> Option<Value> {
    match (model.props.iter().find(|prop| prop.name == name).map(|prop| &prop.kind), &model.factions) {
        (Some(PropKind::Place(_)), _) => position(reader, json, field).map(Value::Point),
        (Some(PropKind::Route(_)), _) => {
            let points = json.as_array().filter(|points| points.iter().all(|point| point.as_f64().is_none()));
            let points =
                points.or_else(|| reader.expected(json, field, "a route, which is a list of [x, y, z] points"))?;
            points.iter().map(|point| position(reader, point, field)).collect::<Option<_>>().map(Value::Route)
        }
        (None, Some(factions)) if name == "faction" && json.as_f64().is_none() => {
            member(reader, json, field, "faction", &factions.names)
        }
        _ => reader.number(json, field).map(Value::Number),
    }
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
        FactKind::Entity => return entities.given(reader, json, field),
    }))
}

fn member(reader: &mut Reader, json: &Json, field: &str, what: &str, names: &[String]) -> Option<Value> {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    reader.choice(json, field, what, &names).map(|index| names[index].into())
}
