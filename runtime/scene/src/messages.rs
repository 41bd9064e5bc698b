//! The timeline's `emit`: an event's data, as the message that a host would send.

use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic, did_you_mean};
use npcc_core::json::{Json, Reader};
use npcc_core::model::NOISE_KINDS;
use npcc_runtime::{Entity, Merge, Message, NoiseKind, Token, Value, World};

use crate::entities::{self, EntityReader, Given};
use crate::names::EntityNames;
use crate::reading::{MAX_WHOLE, at_least_zero, position};

pub const EVENTS: [&str; 10] = [
    "npc.stimulus",
    "npc.damaged",
    "npc.talk",
    "npc.witnessed",
    "npc.reputation",
    "npc.relation",
    "npc.clock",
    "npc.trigger",
    "npc.action.finish",
    "npc.message",
];

/// Finds the entities that are present.
pub trait Roll {
    fn entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Entity>;
}

impl<T: Roll> EntityReader for T {
    fn given(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Given> {
        Some(Given::Value(self.entity(reader, json, field)?.into()))
    }
}

/// Sends an `npc.message`. If it cannot, the reason is in `reader`.
pub fn send(reader: &mut Reader, data: &Json, roll: &impl Roll, world: &mut World) -> Option<()> {
    let sent = read_letter(reader, data, roll, world)?.send(world);
    sent.map_err(|error| reader.error(Code::WrongValue, data, "data", error.to_string())).ok()
}

pub struct Letter<'j> {
    to: Entity,
    name: &'j str,
    by: Option<Entity>,
    args: Vec<(String, Value)>,
}

impl Letter<'_> {
    pub fn send(&self, world: &mut World) -> npcc_runtime::Result<()> {
        let args: Vec<(&str, Value)> = self.args.iter().map(|(key, value)| (key.as_str(), value.clone())).collect();
        world.send_message(self.to, self.name, self.by, &args)
    }
}

/// The data of an `npc.message`, unless anything is wrong with it.
pub fn read_letter<'j>(reader: &mut Reader, data: &'j Json, roll: &impl Roll, world: &World) -> Option<Letter<'j>> {
    let entity = |reader: &mut Reader, json: &Json, field: &str| roll.entity(reader, json, field);
    let data = reader.object(data, "data", &["name", "npc", "by", "args"])?;
    let (name, to) = (reader.required(&data, "name", Reader::string)?, reader.required(&data, "npc", entity)?);
    let by = reader.optional(&data, "by", entity);
    let message = world
        .message(name)
        .map_err(|error| reader.error(Code::UnknownName, data.json, "data.name", error.to_string()))
        .ok()?;
    let keys: Vec<&str> = message.fields.iter().map(|(key, _)| key.as_str()).collect();
    let given = reader.optional(&data, "args", |reader, json, field| reader.object(json, field, &keys));
    let mut args = Vec::new();
    for (key, kind) in &message.fields {
        let value = given.as_ref().and_then(|given| {
            reader.optional(given, key, |reader, json, field| {
                entities::fact(reader, json, field, kind, roll)?.into_value()
            })
        });
        args.extend(value.map(|value| (key.clone(), value)));
    }
    reader.diagnostics.is_empty().then_some(Letter { to, name, by, args })
}

/// The message for any other of [`EVENTS`]. Whatever is left out of it, or the reason there is none, is in `reader`.
pub fn read(reader: &mut Reader, event: &str, data: &Json, roll: &impl Roll) -> Option<Message> {
    let mut object = |keys: &[&str]| reader.object(data, "data", keys);
    let entity = |reader: &mut Reader, json: &Json, field: &str| roll.entity(reader, json, field);
    let errors = |reader: &Reader| reader.diagnostics.len();
    Some(match event {
        "npc.stimulus" => {
            let data = object(&["pos", "loudness", "kind"])?;
            let kind = match data.get("kind") {
                Some(json) => {
                    NoiseKind::from_name(NOISE_KINDS[reader.choice(json, "data.kind", "kind", &NOISE_KINDS)?])?
                }
                None => NoiseKind::default(),
            };
            let pos = reader.required(&data, "pos", position)?;
            Message::Stimulus { pos, loudness: reader.required(&data, "loudness", at_least_zero)?, kind }
        }
        "npc.damaged" => {
            let data = object(&["npc", "by", "amount"])?;
            let (npc, amount) =
                (reader.required(&data, "npc", entity)?, reader.required(&data, "amount", at_least_zero)?);
            Message::Damaged { npc, by: reader.optional(&data, "by", entity), amount }
        }
        "npc.talk" => {
            let data = object(&["npc", "by"])?;
            Message::Talk { npc: reader.required(&data, "npc", entity)?, by: reader.optional(&data, "by", entity) }
        }
        "npc.witnessed" => {
            let data = object(&["npc", "who", "pos"])?;
            let (npc, pos) = (reader.required(&data, "npc", entity)?, reader.required(&data, "pos", position)?);
            Message::Witnessed { npc, who: reader.optional(&data, "who", entity), pos }
        }
        "npc.reputation" => {
            let data = object(&["fact", "faction", "op", "value"])?;
            let before = errors(reader);
            let ops = ["set", "add", "max", "min", "get"];
            let op = reader.optional(&data, "op", |reader, json, field| reader.choice(json, field, "op", &ops));
            let (fact, faction) = (reader.required(&data, "fact", name)?, reader.optional(&data, "faction", name));
            match [Merge::Set, Merge::Add, Merge::Max, Merge::Min].get(op.unwrap_or(0)) {
                _ if errors(reader) > before => return None,
                Some(&op) => {
                    Message::MergeShared { fact, faction, op, value: reader.required(&data, "value", shared_value)? }
                }
                None => Message::GetShared { fact, faction },
            }
        }
        "npc.relation" => {
            let data = object(&["a", "b", "value"])?;
            let (a, b) = (reader.required(&data, "a", name)?, reader.required(&data, "b", name)?);
            Message::Relation { a, b, value: reader.required(&data, "value", Reader::number)? }
        }
        "npc.clock" => {
            let data = object(&["hour", "dayTicks"])?;
            let before = errors(reader);
            let hour = reader.optional(&data, "hour", Reader::number);
            let day = reader
                .optional(&data, "dayTicks", |reader, json, field| reader.whole(json, field, 24..=u32::MAX.into()));
            (errors(reader) == before).then_some(Message::Clock { hour, day_ticks: day.map(|ticks| ticks as u32) })?
        }
        "npc.trigger" => {
            let data = object(&["npc", "name"])?;
            Message::Trigger {
                npc: reader.required(&data, "npc", entity)?,
                name: reader.required(&data, "name", name)?,
            }
        }
        _ => {
            let data = object(&["npc", "name", "token", "ok"])?;
            let ok = data.get("ok").map_or(Some(true), |json| reader.boolean(json, "data.ok"))?;
            if let Some(token) = data.get("token") {
                return Some(Message::Finish {
                    token: Token(reader.whole(token, "data.token", 0..=MAX_WHOLE)? as u64),
                    ok,
                });
            }
            Message::FinishNamed {
                npc: reader.required(&data, "npc", entity)?,
                name: reader.required(&data, "name", name)?,
                ok,
            }
        }
    })
}

fn name(reader: &mut Reader, json: &Json, field: &str) -> Option<Arc<str>> {
    reader.string(json, field).map(Arc::from)
}

fn shared_value(reader: &mut Reader, json: &Json, field: &str) -> Option<f32> {
    json.as_bool().map(f32::from).or_else(|| reader.number(json, field))
}

impl Roll for EntityNames {
    /// An entity by its id in the scene, or by its number in spawn order.
    fn entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Entity> {
        let (found, id) = match json.as_whole() {
            Some(number) => (u32::try_from(number).ok().and_then(|number| self.numbered(number)), number.to_string()),
            None => reader.string(json, field).map(|id| (self.one(id), id.to_owned()))?,
        };
        if found.is_none() {
            let error =
                Diagnostic::new(Code::UnknownName, reader.span(json), format!("there is no entity {id}")).field(field);
            reader.report(error.maybe_help(did_you_mean(&id, self.ids())));
        }
        found
    }
}
