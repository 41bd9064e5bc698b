//! The timeline's `emit`: an event's data, as the message that a host would send.

use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic, did_you_mean};
use npcc_core::json::{Json, Reader};
use npcc_core::model::NOISE_KINDS;
use npcc_runtime::{Entity, Merge, Message, NoiseKind, Token, Value, World};

use crate::names::EntityNames;
use crate::reading::{MAX_WHOLE, at_least_zero, position};
use crate::values::{self, EntityReader};

/// The events that a host may send.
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

/// What an event's data asks a host to send.
pub enum Outgoing<'j> {
    /// A message for the world's inbox.
    BuiltIn(Message),
    /// An `npc.message`, which a type has declared.
    Declared { to: Entity, name: &'j str, by: Option<Entity>, args: Vec<(String, Value)> },
}

impl Outgoing<'_> {
    pub fn send(self, world: &mut World) -> npcc_runtime::Result<()> {
        match self {
            Self::BuiltIn(message) => world.send(message),
            Self::Declared { to, name, by, args } => {
                let args = Vec::from_iter(args.iter().map(|(key, value)| (key.as_str(), value.clone())));
                world.send_message(to, name, by, &args)?;
            }
        }
        Ok(())
    }
}

/// Reads the data of one of [`EVENTS`]. Whatever is left out of the result, or the reason there is none, is in `reader`,
/// which must start empty.
pub fn read<'j>(
    reader: &mut Reader,
    event: &str,
    data: &'j Json,
    entities: &impl EntityReader<Found = Entity>,
    world: &World,
) -> Option<Outgoing<'j>> {
    let mut object = |keys: &[&str]| reader.object(data, "data", keys);
    let entity = |reader: &mut Reader, json: &Json, field: &str| entities.read_entity(reader, json, field);
    Some(Outgoing::BuiltIn(match event {
        "npc.message" => return declared(reader, data, entities, world),
        "npc.stimulus" => stimulus(reader, data)?,
        "npc.reputation" => reputation(reader, data)?,
        "npc.clock" => clock(reader, data)?,
        "npc.damaged" => {
            let data = object(&["npc", "by", "amount"])?;
            let npc = reader.required(&data, "npc", entity)?;
            let amount = reader.required(&data, "amount", at_least_zero)?;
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
        "npc.relation" => {
            let data = object(&["a", "b", "value"])?;
            let (a, b) = (reader.required(&data, "a", name)?, reader.required(&data, "b", name)?);
            Message::Relation { a, b, value: reader.required(&data, "value", Reader::number)? }
        }
        "npc.trigger" => {
            let data = object(&["npc", "name"])?;
            let npc = reader.required(&data, "npc", entity)?;
            Message::Trigger { npc, name: reader.required(&data, "name", name)? }
        }
        _ => finish(reader, data, entities)?,
    }))
}

fn declared<'j>(
    reader: &mut Reader,
    data: &'j Json,
    entities: &impl EntityReader<Found = Entity>,
    world: &World,
) -> Option<Outgoing<'j>> {
    let entity = |reader: &mut Reader, json: &Json, field: &str| entities.read_entity(reader, json, field);
    let data = reader.object(data, "data", &["name", "npc", "by", "args"])?;
    let (name, to) = (reader.required(&data, "name", Reader::string)?, reader.required(&data, "npc", entity)?);
    let by = reader.optional(&data, "by", entity);
    let message = world
        .message(name)
        .map_err(|error| reader.error(Code::UnknownName, data.json, "data.name", error.to_string()))
        .ok()?;
    let keys: Vec<&str> = message.fields.iter().map(|(key, _)| key.as_str()).collect();
    let given = reader.optional(&data, "args", |reader, json, field| reader.object(json, field, &keys));
    let args = message.fields.iter().filter_map(|(key, kind)| {
        let value = |reader: &mut Reader, json, field: &str| values::fact(reader, json, field, kind, entities);
        Some((key.clone(), reader.optional(given.as_ref()?, key, value)?.into_value()?))
    });
    let args = args.collect();
    reader.diagnostics.is_empty().then_some(Outgoing::Declared { to, name, by, args })
}

fn stimulus(reader: &mut Reader, data: &Json) -> Option<Message> {
    let data = reader.object(data, "data", &["pos", "loudness", "kind"])?;
    let kind = match data.get("kind") {
        Some(json) => NoiseKind::from_name(NOISE_KINDS[reader.choice(json, "data.kind", "kind", &NOISE_KINDS)?])?,
        None => NoiseKind::default(),
    };
    let pos = reader.required(&data, "pos", position)?;
    Some(Message::Stimulus { pos, loudness: reader.required(&data, "loudness", at_least_zero)?, kind })
}

fn reputation(reader: &mut Reader, data: &Json) -> Option<Message> {
    let data = reader.object(data, "data", &["fact", "faction", "op", "value"])?;
    let mistakes = reader.diagnostics.len();
    let ops = ["set", "add", "max", "min", "get"];
    let op = reader.optional(&data, "op", |reader, json, field| reader.choice(json, field, "op", &ops));
    let (fact, faction) = (reader.required(&data, "fact", name)?, reader.optional(&data, "faction", name));
    if reader.diagnostics.len() > mistakes {
        return None;
    }
    Some(match [Merge::Set, Merge::Add, Merge::Max, Merge::Min].get(op.unwrap_or(0)) {
        Some(&op) => Message::MergeShared { fact, faction, op, value: reader.required(&data, "value", shared_value)? },
        None => Message::GetShared { fact, faction },
    })
}

fn clock(reader: &mut Reader, data: &Json) -> Option<Message> {
    let data = reader.object(data, "data", &["hour", "dayTicks"])?;
    let mistakes = reader.diagnostics.len();
    let hour = reader.optional(&data, "hour", Reader::number);
    let day = reader.optional(&data, "dayTicks", |reader, json, field| reader.whole(json, field, 24..=u32::MAX.into()));
    (reader.diagnostics.len() == mistakes).then_some(Message::Clock { hour, day_ticks: day.map(|ticks| ticks as u32) })
}

fn finish(reader: &mut Reader, data: &Json, entities: &impl EntityReader<Found = Entity>) -> Option<Message> {
    let data = reader.object(data, "data", &["npc", "name", "token", "ok"])?;
    let ok = data.get("ok").map_or(Some(true), |json| reader.boolean(json, "data.ok"))?;
    if let Some(token) = data.get("token") {
        let token = Token(reader.whole(token, "data.token", 0..=MAX_WHOLE)? as u64);
        return Some(Message::Finish { token, ok });
    }
    let npc = reader.required(&data, "npc", |reader, json, field| entities.read_entity(reader, json, field))?;
    Some(Message::FinishNamed { npc, name: reader.required(&data, "name", name)?, ok })
}

fn name(reader: &mut Reader, json: &Json, field: &str) -> Option<Arc<str>> {
    reader.string(json, field).map(Arc::from)
}

fn shared_value(reader: &mut Reader, json: &Json, field: &str) -> Option<f32> {
    json.as_bool().map(f32::from).or_else(|| reader.number(json, field))
}

impl EntityReader for EntityNames {
    type Found = Entity;

    /// An entity by its id in the scene, or by its number in spawn order.
    fn read_entity(&self, reader: &mut Reader, json: &Json, field: &str) -> Option<Entity> {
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
