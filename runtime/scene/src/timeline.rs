//! What a scene does to its world, tick by tick.

use std::sync::Arc;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::Point;
use npcc_nav::{Area, Blocks, Light, Link, Solid};

use crate::declared::{Declaration, Declared, FixtureKind, id_of};
use crate::entities::Spawn;
use crate::modules::Modules;
use crate::reading::{at_least_zero, position, read_each, tick};
use crate::values::{self, Setting};
use crate::{level, messages};

/// Each form's own key, then the others that it takes.
const FORMS: [&[&str]; 16] = [
    &["move", "to", "speed", "yaw"],
    &["push", "by"],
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
    &["addArea"],
    &["removeArea"],
    &["door", "open"],
];

/// One entry of the timeline.
#[derive(Clone)]
pub struct Entry {
    pub tick: u64,
    pub range: Range,
    pub command: Command,
}

#[derive(Clone)]
pub enum Command {
    Move {
        who: Box<str>,
        to: Point,
        speed: Option<f32>,
        yaw: Option<f32>,
    },
    Push {
        who: Box<str>,
        by: Point,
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
    SwitchLight {
        light: Box<str>,
        lit: bool,
    },
    SwitchDoor {
        door: Box<str>,
        open: bool,
    },
    AddFixture {
        id: Option<String>,
        fixture: Fixture,
    },
    RemoveFixture {
        kind: FixtureKind,
        id: Box<str>,
    },
}

/// A part of the level that can come and go.
#[derive(Clone)]
pub enum Fixture {
    Box(Solid, Blocks),
    Link(Link, Option<Arc<str>>),
    Light(Light),
    Area(Area),
}

impl Fixture {
    pub fn kind(&self) -> FixtureKind {
        match self {
            Self::Box(..) => FixtureKind::Box,
            Self::Link(..) => FixtureKind::Link,
            Self::Light(_) => FixtureKind::Light,
            Self::Area(_) => FixtureKind::Area,
        }
    }
}

pub(crate) fn read(reader: &mut Reader, json: Option<&Json>, modules: &Modules, declared: &mut Declared) -> Vec<Entry> {
    let entries = json.and_then(|json| reader.array(json, "timeline")).unwrap_or_default();
    let mut entries: Vec<_> = entries.iter().enumerate().collect();
    // In the order they happen, so that an id spawned anew has its new type from then on.
    entries.sort_by_key(|(_, json)| json.get("tick").and_then(Json::as_whole));
    read_each(reader, entries, |reader, (index, json)| {
        if let Some((id, declaration)) = json.get("spawn").and_then(|spawn| Declaration::of(spawn, modules)) {
            declared.redeclare(id, declaration);
        }
        Entry::read(reader, json, &format!("timeline[{index}]"), modules, declared)
    })
}

impl Entry {
    pub(crate) fn read(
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
        let command = Command::read(reader, &object, form[0], modules, declared);
        Some(Self { tick: tick?, range: json.range, command: command? })
    }
}

impl Command {
    fn read(reader: &mut Reader, object: &Object, form: &str, modules: &Modules, declared: &Declared) -> Option<Self> {
        let (json, field) = (object.json.get(form)?, &object.field(form));
        let add = |fixture| Self::AddFixture { id: id_of(json).map(str::to_owned), fixture };
        let mut remove = |kind| Some(Self::RemoveFixture { kind, id: declared.fixture(reader, kind, json, field)? });
        match form {
            "removeBox" => remove(FixtureKind::Box),
            "removeLink" => remove(FixtureKind::Link),
            "removeLight" => remove(FixtureKind::Light),
            "removeArea" => remove(FixtureKind::Area),
            "door" => {
                let door = declared.door(reader, json, field);
                Some(Self::SwitchDoor { open: reader.required(object, "open", Reader::boolean)?, door: door?.into() })
            }
            "move" => {
                let who = declared.entity(reader, json, field);
                let positive =
                    |reader: &mut Reader, json, field: &str| reader.number_where(json, field, "> 0", |n| n > 0.0);
                let speed = reader.optional(object, "speed", positive);
                let yaw = reader.optional(object, "yaw", Reader::number);
                Some(Self::Move { to: reader.required(object, "to", position)?, who: who?.0.into(), speed, yaw })
            }
            "push" => {
                let who = declared.entity(reader, json, field);
                if let Some((id, _)) = who.as_ref().filter(|(_, declaration)| declaration.is_player) {
                    reader.error(Code::InvalidScene, json, field, format!("{id} is a player, which only `move` moves"));
                }
                Some(Self::Push { by: reader.required(object, "by", position)?, who: who?.0.into() })
            }
            "emit" => {
                let event = messages::EVENTS[reader.choice(json, field, "event", &messages::EVENTS)?];
                let nothing = Json { value: npcc_core::json::Value::Object(Box::new([])), range: object.json.range };
                Some(Self::Emit { event, data: object.get("data").cloned().unwrap_or(nothing) })
            }
            "set" => Self::read_set(reader, object, modules, declared),
            "spawn" => Some(Self::Spawn(Box::new(Spawn::read(reader, json, field, modules, declared)?))),
            "remove" => Some(Self::Remove(declared.entity(reader, json, field)?.0.into())),
            "light" => {
                let light = declared.fixture(reader, FixtureKind::Light, json, field);
                Some(Self::SwitchLight { lit: reader.required(object, "lit", Reader::boolean)?, light: light? })
            }
            _ if !declared.has_level => {
                reader.error(Code::InvalidScene, json, field, "the scene has no level to add this to");
                None
            }
            "addBox" => level::solid(reader, json, field).map(|(solid, blocks)| add(Fixture::Box(solid, blocks))),
            "addArea" => level::area(reader, json, field).map(Fixture::Area).map(add),
            "addLink" => level::link(reader, json, field).map(|(link, kind)| add(Fixture::Link(link, kind))),
            _ => level::light(reader, json, field).map(Fixture::Light).map(add),
        }
    }

    fn read_set(reader: &mut Reader, object: &Object, modules: &Modules, declared: &Declared) -> Option<Self> {
        let (who, declaration) = declared.entity(reader, object.json.get("set")?, &object.field("set"))?;
        let model = declaration.npc_type.map(|index| modules.types[index].behavior.model());
        let (only_for_npcs, reason): (&[&str], _) = match model {
            Some(_) => (&["asleep"], "never sleeps"),
            None => (&["facts", "props", "asleep"], "has only a visibility and a yaw to set"),
        };
        if declaration.is_player
            && let Some((key, json)) = only_for_npcs.iter().find_map(|key| Some((key, object.get(key)?)))
        {
            reader.error(Code::InvalidScene, json, &object.field(key), format!("{who} is a player, which {reason}"));
        }
        Some(Self::Set {
            who: who.into(),
            settings: model.map(|model| values::settings(reader, object, model, declared)).unwrap_or_default(),
            visibility: reader.optional(object, "visibility", at_least_zero),
            yaw: reader.optional(object, "yaw", Reader::number),
            asleep: reader.optional(object, "asleep", Reader::boolean),
        })
    }
}
