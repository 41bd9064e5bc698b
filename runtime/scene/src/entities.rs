//! The entities that a scene starts with or spawns.

use std::sync::Arc;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Range, Reader};
use npcc_core::model::Point;

use crate::declared::Declared;
use crate::modules::Modules;
use crate::reading::{MAX_PRESENT, coordinates, position};
use crate::values::{Setting, settings};

const COMPONENTS: [&str; 3] = ["script", "player", "animator"];

/// One entity, or with a `count` a troop of them.
#[derive(Clone)]
pub struct Spawn {
    pub id: Arc<str>,
    /// Where its id is written.
    pub range: Range,
    pub pos: Point,
    pub yaw: Yaw,
    pub count: Option<u32>,
    /// The least x and z, and the greatest, of the area that its members start in.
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
