//! The ids that a scene gives to entities and to the parts of its level.

use std::collections::{BTreeMap, BTreeSet};

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Reader};

use crate::modules::{Modules, module_of};
use crate::names::split_member;
use crate::reading::{all_entities, in_level, in_timeline, items, unknown_name};
use crate::values::{EntityReader, Given};

#[derive(Clone, Copy)]
pub enum FixtureKind {
    Box,
    Link,
    Light,
    Area,
}

impl FixtureKind {
    pub const ALL: [Self; 4] = [Self::Box, Self::Link, Self::Light, Self::Area];

    pub fn noun(self) -> &'static str {
        ["box", "link", "light", "area"][self as usize]
    }

    /// Every fixture of this kind, well formed or not: the level's, then those that the timeline adds.
    pub fn written(self, scene: &Json) -> impl Iterator<Item = &Json> {
        self.in_level(scene).chain(in_timeline(scene, ["addBox", "addLink", "addLight", "addArea"][self as usize]))
    }

    /// The ids that a scene's level gives to its fixtures of this kind, each with its number from 1.
    pub fn ids_in_level(self, scene: &Json) -> impl Iterator<Item = (&str, u32)> {
        self.in_level(scene).zip(1..).filter_map(|(json, number)| Some((id_of(json)?, number)))
    }

    fn in_level(self, scene: &Json) -> impl Iterator<Item = &Json> {
        in_level(scene, ["boxes", "links", "lights", "areas"][self as usize])
    }
}

pub fn id_of(json: &Json) -> Option<&str> {
    json.get("id")?.as_str()
}

/// The names that a scene declares anywhere. Whether one is present on some tick is found out by playing.
pub struct Declared {
    entities: BTreeMap<Box<str>, Declaration>,
    /// By [`FixtureKind`].
    fixtures: [Vec<String>; 4],
    doors: BTreeSet<Box<str>>,
    pub has_level: bool,
}

#[derive(Clone, Copy)]
pub struct Declaration {
    /// For a troop, which its bare id names as a whole.
    pub count: Option<u32>,
    pub is_player: bool,
    /// None for a player without facts, and for a module that was not found.
    pub npc_type: Option<usize>,
}

impl Declared {
    pub(crate) fn of(scene: &Json, modules: &Modules) -> Self {
        let mut entities = BTreeMap::new();
        for (id, declaration) in all_entities(scene).filter_map(|json| Declaration::of(json, modules)) {
            entities.entry(id.into()).or_insert(declaration);
        }
        let fixtures = FixtureKind::ALL.map(|kind| kind.written(scene).filter_map(id_of).map(str::to_owned).collect());
        let doors = in_level(scene, "doors").filter_map(id_of).map(Box::from).collect();
        Self { entities, fixtures, doors, has_level: scene.get("level").is_some_and(|level| !level.is_null()) }
    }

    /// An id that is spawned anew has its new type from then on.
    pub fn redeclare(&mut self, id: &str, declaration: Declaration) {
        self.entities.insert(id.into(), declaration);
    }

    fn find(&self, id: &str) -> Option<Declaration> {
        self.entities.get(id).copied().or_else(|| {
            let (troop, index) = split_member(id)?;
            let troop = self.entities.get(troop)?;
            (index < troop.count?).then_some(Declaration { count: None, ..*troop })
        })
    }

    /// Reads the id of an entity or of a troop.
    pub fn entity<'j>(&self, reader: &mut Reader, json: &'j Json, field: &str) -> Option<(&'j str, Declaration)> {
        let id = reader.string(json, field)?;
        if let Some(found) = self.find(id) {
            return Some((id, found));
        }
        if self.is_door(id) {
            let message = format!("{id} is a door, which can only be opened and shut");
            let help = format!("the timeline does that with `{{ \"door\": \"{id}\", \"open\": true }}`");
            reader.report(Diagnostic::new(Code::WrongValue, reader.span(json), message).field(field).help(help));
            return None;
        }
        match split_member(id).and_then(|(troop, _)| Some((troop, self.entities.get(troop)?.count?))) {
            Some((troop, count)) => {
                let message = format!("unknown entity {id}: {troop} has {count} members, counted from {troop}.0");
                reader.error(Code::UnknownName, json, field, message);
                None
            }
            None => {
                unknown_name(reader, reader.span(json), field, ("entity", id), self.entities.keys().map(|id| &**id))
            }
        }
    }

    pub fn is_door(&self, id: &str) -> bool {
        self.doors.contains(id)
    }

    pub fn door<'j>(&self, reader: &mut Reader, json: &'j Json, field: &str) -> Option<&'j str> {
        let id = reader.string(json, field)?;
        if self.is_door(id) {
            return Some(id);
        }
        unknown_name(reader, reader.span(json), field, ("door", id), self.doors.iter().map(|id| &**id))
    }

    /// Reads the id of one entity, which may be a door.
    pub fn one_entity<'j>(&self, reader: &mut Reader, json: &'j Json, field: &str) -> Option<&'j str> {
        if let Some(door) = json.as_str().filter(|id| self.is_door(id)) {
            return Some(door);
        }
        let (id, declaration) = self.entity(reader, json, field)?;
        if declaration.count.is_some() {
            reader.error(Code::WrongValue, json, field, format!("{id} has a count; name one of them, such as {id}.0"));
            return None;
        }
        Some(id)
    }

    pub fn fixture(&self, reader: &mut Reader, kind: FixtureKind, json: &Json, field: &str) -> Option<Box<str>> {
        let (id, known) = (reader.string(json, field)?, &self.fixtures[kind as usize]);
        if known.iter().any(|known| known == id) {
            return Some(id.into());
        }
        unknown_name(reader, reader.span(json), field, (kind.noun(), id), known.iter().map(String::as_str))
    }
}

impl EntityReader for Declared {
    type Found = Given;

    fn read_entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Given> {
        Some(Given::Entity(self.one_entity(reader, json, field)?.into()))
    }
}

impl Declaration {
    pub fn of<'j>(entity: &'j Json, modules: &Modules) -> Option<(&'j str, Self)> {
        let declaration = Self {
            count: entity.get("count").and_then(Json::as_whole).map(|count| count as u32),
            is_player: items(entity, "components")
                .any(|json| json.get("type").and_then(Json::as_str) == Some("player")),
            npc_type: module_of(entity).and_then(|module| modules.index(module.as_str()?)),
        };
        Some((id_of(entity)?, declaration))
    }
}
