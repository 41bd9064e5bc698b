//! The ids that a scene gives to entities and to the parts of its level.

use std::collections::{BTreeMap, BTreeSet};

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Reader};
use serde::{Deserialize, Serialize};

use crate::modules::{Modules, module_of};
use crate::names::split_member;
use crate::reading::{entity_trees, unknown_name};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

    /// The ids that a scene's level gives to its fixtures of this kind, each with its number from 1.
    pub fn ids_in_level(self, scene: &Json) -> impl Iterator<Item = (&str, u32)> {
        let numbered = in_level(scene, ["boxes", "links", "lights", "areas"][self as usize]).iter().zip(1..);
        numbered.filter_map(|(json, number)| Some((json.get("id")?.as_str()?, number)))
    }
}

/// One of the lists of a scene's level, as it was written.
pub(crate) fn in_level<'j>(scene: &'j Json, key: &str) -> &'j [Json] {
    scene.get("level").and_then(|level| level.get(key)?.as_array()).unwrap_or_default()
}

/// The names that a scene declares anywhere. Whether one is present on some tick is found out by playing.
#[derive(Clone)]
pub struct Declared {
    entities: BTreeMap<Box<str>, Declaration>,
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
        for (id, declaration) in entity_trees(scene).filter_map(|json| Declaration::of(json, modules)) {
            entities.entry(id.into()).or_insert(declaration);
        }
        let entries = scene.get("timeline").and_then(Json::as_array).unwrap_or_default();
        let fixtures = FixtureKind::ALL.map(|kind| {
            let key = ["addBox", "addLink", "addLight", "addArea"][kind as usize];
            let added = entries.iter().filter_map(|entry| entry.get(key)?.get("id")?.as_str());
            kind.ids_in_level(scene).map(|(id, _)| id).chain(added).map(str::to_owned).collect()
        });
        let doors = in_level(scene, "doors").iter().filter_map(|door| Some(door.get("id")?.as_str()?.into())).collect();
        Self { entities, fixtures, doors, has_level: scene.get("level").is_some_and(|level| !level.is_null()) }
    }

    /// An id that is spawned anew has its new type from then on.
    pub fn redeclare(&mut self, id: &str, declaration: Declaration) {
        self.entities.insert(id.into(), declaration);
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
        if self.is_door(id) {
            let error = Diagnostic::new(
                Code::WrongValue,
                reader.span(json),
                format!("{id} is a door, which can only be opened and shut"),
            );
            reader.report(
                error
                    .field(field)
                    .help(format!("the timeline does that with `{{ \"door\": \"{id}\", \"open\": true }}`")),
            );
            return None;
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

impl Declaration {
    pub fn of<'j>(entity: &'j Json, modules: &Modules) -> Option<(&'j str, Self)> {
        let components = entity.get("components").and_then(Json::as_array).unwrap_or_default();
        let declaration = Self {
            count: entity.get("count").and_then(Json::as_whole).map(|count| count as u32),
            is_player: components.iter().any(|json| json.get("type").and_then(Json::as_str) == Some("player")),
            npc_type: module_of(entity).and_then(|module| modules.index(module.as_str()?)),
        };
        Some((entity.get("id")?.as_str()?, declaration))
    }
}
