//! What a scene does to its world, tick by tick.

use std::collections::BTreeMap;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::Point;
use npcc_nav::{Light, Link, Solid};
use serde::{Deserialize, Serialize};

use super::cast::split_member;
use super::entities::{self, Setting, Spawn};
use super::modules::{Modules, module_of};
use super::{at_least_zero, entity_trees, messages, position, read_each, tick, unknown_name};
use crate::level;

/// Each form's own key, then the others that it takes.
const FORMS: [&[&str]; 12] = [
    &["move", "to", "speed", "yaw"],
    &["emit", "data"],
    &["set", "facts", "props", "visibility", "yaw", "asleep"],
    &["spawn"],
    &["remove"],
    &["light", "lit"],
    &["addBox"],
    &["removeBox"],
    &["addLink"],
    &["removeLink"],
    &["addLight"],
    &["removeLight"],
];

/// One entry of the timeline.
#[derive(Clone)]
pub struct Cue {
    pub tick: u64,
    pub range: Range,
    pub deed: Deed,
}

#[derive(Clone)]
pub enum Deed {
    Move {
        who: Box<str>,
        to: Point,
        speed: Option<f32>,
        yaw: Option<f32>,
    },
    /// The data is read when it is sent, since bad data is ignored rather than refused.
    Emit {
        event: &'static str,
        data: Json,
    },
    Set {
        who: Box<str>,
        settings: Vec<Setting>,
        visibility: Option<f32>,
        yaw: Option<f32>,
        asleep: Option<bool>,
    },
    Spawn(Box<Spawn>),
    Remove(Box<str>),
    Switch {
        light: Box<str>,
        lit: bool,
    },
    Add {
        id: Option<String>,
        fixture: Fixture,
    },
    Take {
        kind: FixtureKind,
        id: Box<str>,
    },
}

/// A part of the level that can come and go.
#[derive(Clone)]
pub enum Fixture {
    Box(Solid),
    Link(Link),
    Light(Light),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FixtureKind {
    Box,
    Link,
    Light,
}

impl FixtureKind {
    pub const ALL: [Self; 3] = [Self::Box, Self::Link, Self::Light];

    pub fn noun(self) -> &'static str {
        ["box", "link", "light"][self as usize]
    }

    /// The ids that a scene's level gives to its fixtures of this kind, each with its number from 1.
    pub fn ids_in_level(self, scene: &Json) -> impl Iterator<Item = (&str, u32)> {
        let list = scene.get("level").and_then(|level| level.get(["boxes", "links", "lights"][self as usize]));
        let numbered = list.and_then(Json::as_array).unwrap_or_default().iter().zip(1..);
        numbered.filter_map(|(json, number)| Some((json.get("id")?.as_str()?, number)))
    }
}

/// The names that a scene declares anywhere. Whether one is present on some tick is found out by playing.
#[derive(Clone)]
pub struct Declared {
    entities: BTreeMap<Box<str>, Declaration>,
    fixtures: [Vec<String>; 3],
    has_level: bool,
}

#[derive(Clone, Copy)]
pub struct Declaration {
    /// For a troop, which its bare id names as a whole.
    pub count: Option<u32>,
    pub is_player: bool,
    /// None for a player, and for a module that was not found.
    pub npc_type: Option<usize>,
}

impl Declared {
    pub(super) fn of(scene: &Json, modules: &Modules) -> Self {
        let mut entities = BTreeMap::new();
        for (id, declaration) in entity_trees(scene).filter_map(|json| Declaration::of(json, modules)) {
            entities.entry(id.into()).or_insert(declaration);
        }
        let cues = scene.get("timeline").and_then(Json::as_array).unwrap_or_default();
        let fixtures = FixtureKind::ALL.map(|kind| {
            let key = ["addBox", "addLink", "addLight"][kind as usize];
            let added = cues.iter().filter_map(|cue| cue.get(key)?.get("id")?.as_str());
            kind.ids_in_level(scene).map(|(id, _)| id).chain(added).map(str::to_owned).collect()
        });
        Self { entities, fixtures, has_level: scene.get("level").is_some_and(|level| !level.is_null()) }
    }

    pub fn find(&self, id: &str) -> Option<Declaration> {
        self.entities.get(id).copied().or_else(|| {
            let (troop, index) = split_member(id)?;
            let troop = self.entities.get(troop)?;
            (index < troop.count?).then_some(Declaration { count: None, ..*troop })
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        self.entities.keys().map(|id| &**id)
    }

    /// Reads the id of an entity or of a troop.
    pub fn entity<'j>(&self, reader: &mut Reader, json: &'j Json, field: &str) -> Option<(&'j str, Declaration)> {
        let id = reader.string(json, field)?;
        if let Some(found) = self.find(id) {
            return Some((id, found));
        }
        match split_member(id).and_then(|(troop, _)| Some((troop, self.entities.get(troop)?.count?))) {
            Some((troop, count)) => {
                let message = format!("unknown entity {id}: {troop} has {count} members, counted from {troop}.0");
                reader.error(Code::UnknownName, json, field, message);
                None
            }
            None => unknown_name(reader, reader.span(json), field, ("entity", id), self.ids()),
        }
    }

    pub fn one_entity<'j>(&self, reader: &mut Reader, json: &'j Json, field: &str) -> Option<&'j str> {
        let (id, declaration) = self.entity(reader, json, field)?;
        if declaration.count.is_some() {
            reader.error(Code::WrongValue, json, field, format!("{id} has a count; name one of them, such as {id}.0"));
            return None;
        }
        Some(id)
    }

    fn fixture(&self, reader: &mut Reader, kind: FixtureKind, json: &Json, field: &str) -> Option<Box<str>> {
        let (id, known) = (reader.string(json, field)?, &self.fixtures[kind as usize]);
        if known.iter().any(|known| known == id) {
            return Some(id.into());
        }
        unknown_name(reader, reader.span(json), field, (kind.noun(), id), known.iter().map(String::as_str))
    }
}

impl Declaration {
    fn of<'j>(entity: &'j Json, modules: &Modules) -> Option<(&'j str, Self)> {
        let components = entity.get("components").and_then(Json::as_array).unwrap_or_default();
        let declaration = Self {
            count: entity.get("count").and_then(Json::as_whole).map(|count| count as u32),
            is_player: components.iter().any(|json| json.get("type").and_then(Json::as_str) == Some("player")),
            npc_type: module_of(entity).and_then(|module| modules.index(module.as_str()?)),
        };
        Some((entity.get("id")?.as_str()?, declaration))
    }
}

pub(super) fn read(reader: &mut Reader, json: Option<&Json>, modules: &Modules, declared: &mut Declared) -> Vec<Cue> {
    let entries = json.and_then(|json| reader.array(json, "timeline")).unwrap_or_default();
    let mut entries: Vec<_> = entries.iter().enumerate().collect();
    // In the order they happen, so that an id spawned anew has its new type from then on.
    entries.sort_by_key(|(_, json)| json.get("tick").and_then(Json::as_whole));
    read_each(reader, entries, |reader, (index, json)| {
        if let Some((id, declaration)) = json.get("spawn").and_then(|spawn| Declaration::of(spawn, modules)) {
            declared.entities.insert(id.into(), declaration);
        }
        Cue::read(reader, json, &format!("timeline[{index}]"), modules, declared)
    })
}

impl Cue {
    pub(super) fn read(
        reader: &mut Reader,
        json: &Json,
        field: &str,
        modules: &Modules,
        declared: &Declared,
    ) -> Option<Self> {
        let forms: Vec<&[&str]> = FORMS.into_iter().filter(|form| json.get(form[0]).is_some()).collect();
        let &[form] = &forms[..] else {
            let errors = reader.diagnostics.len();
            let mut keys = vec!["tick"];
            FORMS.concat().into_iter().for_each(|key| keys.extend((!keys.contains(&key)).then_some(key)));
            reader.object(json, field, &keys)?;
            if reader.diagnostics.len() == errors {
                let message = format!("an entry does exactly one of: {}", FORMS.map(|form| form[0]).join(", "));
                reader.error(Code::InvalidScene, json, field, message);
            }
            return None;
        };
        let object = reader.object(json, field, &[&["tick"], form].concat())?;
        let tick = reader.required(&object, "tick", tick);
        let deed = Deed::read(reader, &object, form[0], modules, declared);
        Some(Self { tick: tick?, range: json.range, deed: deed? })
    }
}

impl Deed {
    fn read(reader: &mut Reader, object: &Object, form: &str, modules: &Modules, declared: &Declared) -> Option<Self> {
        let (json, field) = (object.json.get(form)?, &object.field(form));
        let add = |fixture| Self::Add { id: json.get("id").and_then(Json::as_str).map(str::to_owned), fixture };
        let mut take = |kind| Some(Self::Take { kind, id: declared.fixture(reader, kind, json, field)? });
        match form {
            "removeBox" => take(FixtureKind::Box),
            "removeLink" => take(FixtureKind::Link),
            "removeLight" => take(FixtureKind::Light),
            "move" => {
                let who = declared.entity(reader, json, field);
                let positive =
                    |reader: &mut Reader, json, field: &str| reader.number_where(json, field, "> 0", |n| n > 0.0);
                let speed = reader.optional(object, "speed", positive);
                let yaw = reader.optional(object, "yaw", Reader::number);
                Some(Self::Move { to: reader.required(object, "to", position)?, who: who?.0.into(), speed, yaw })
            }
            "emit" => {
                let event = messages::EVENTS[reader.choice(json, field, "event", &messages::EVENTS)?];
                let nothing = Json { value: npcc_core::json::Value::Object(Box::new([])), range: object.json.range };
                Some(Self::Emit { event, data: object.get("data").cloned().unwrap_or(nothing) })
            }
            "set" => {
                let (who, declaration) = declared.entity(reader, json, field)?;
                let for_npcs = ["facts", "props", "asleep"].into_iter().find_map(|key| Some((key, object.get(key)?)));
                if let Some((key, json)) = for_npcs.filter(|_| declaration.is_player) {
                    let message = format!("{who} is a player, which has only a visibility and a yaw to set");
                    reader.error(Code::InvalidScene, json, &object.field(key), message);
                }
                let model = declaration.npc_type.map(|index| modules.types[index].behavior.model());
                Some(Self::Set {
                    who: who.into(),
                    settings: model
                        .map(|model| entities::settings(reader, object, model, declared))
                        .unwrap_or_default(),
                    visibility: reader.optional(object, "visibility", at_least_zero),
                    yaw: reader.optional(object, "yaw", Reader::number),
                    asleep: reader.optional(object, "asleep", Reader::boolean),
                })
            }
            "spawn" => Some(Self::Spawn(Box::new(Spawn::read(reader, json, field, modules, declared)?))),
            "remove" => Some(Self::Remove(declared.entity(reader, json, field)?.0.into())),
            "light" => {
                let light = declared.fixture(reader, FixtureKind::Light, json, field);
                Some(Self::Switch { lit: reader.required(object, "lit", Reader::boolean)?, light: light? })
            }
            _ if !declared.has_level => {
                reader.error(Code::InvalidScene, json, field, "the scene has no level to add this to");
                None
            }
            "addBox" => level::solid(reader, json, field).map(Fixture::Box).map(add),
            "addLink" => level::link(reader, json, field).map(Fixture::Link).map(add),
            _ => level::light(reader, json, field).map(Fixture::Light).map(add),
        }
    }
}
