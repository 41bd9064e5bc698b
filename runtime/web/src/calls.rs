//! Every call that comes as JSON. Its name starts with its subject, as in `level.addBox`.

#![allow(clippy::unit_arg, reason = "a call with no result replies with null")]

mod entities;
mod level;
mod reading;
mod saves;

use std::sync::Arc;

use npcc_core::json::{self, Reader};
use npcc_runtime::recording::{Recording, Replay};
use npcc_runtime::{Backend, Behavior, Checkpoint, Snapshot, World};
use serde_json::json;

use crate::linking::loader;
use crate::objects::{Objects, Play, Source};
use crate::request::{Arguments, Outcome, Refusal, Reply, list, refuse, reply};

pub fn answer(objects: &mut Objects, object: u32, text: &str, bytes: &[u8]) -> Outcome<Reply> {
    let request = json::parse("", text).map_err(|mistake| Refusal(mistake.sentence()))?;
    let arguments = &mut Arguments { rest: request.as_array().unwrap_or_default(), bytes };
    match arguments.text("call")?.split_once('.').unwrap_or_default() {
        ("new", kind) => create(objects, kind, arguments),
        ("free", "behavior") => reply(objects.behaviors.remove(object)),
        ("free", "checkpoint") => reply(objects.checkpoints.remove(object)),
        ("free", "world") => reply(objects.plays.remove(object)),
        ("read", name) => reading::answer(objects.plays.get(object)?, name, arguments),
        ("entities", name) => entities::answer(objects.plays.get(object)?, name, arguments),
        ("level", name) => level::edit(objects.plays.get(object)?, name, arguments),
        ("ask", name) => level::ask(objects.plays.get(object)?.source.world(), name, arguments),
        ("recording", name) => saves::record(objects.plays.get(object)?, name, arguments),
        ("saves", name) => saves::answer(objects, object, name, arguments),
        (subject, _) => unknown(subject),
    }
}

fn unknown<T>(call: &str) -> Outcome<T> {
    refuse(format!("npcc.wasm has no call {call}; is it from another version?"))
}

fn create(objects: &mut Objects, kind: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    match kind {
        "version" => reply(env!("CARGO_PKG_VERSION")),
        "world" => {
            let seed = arguments.large("seed")?;
            let mut world = World::new(seed);
            world.set_threads(1);
            reply(objects.plays.add(Play::new(Source::Live(Box::new(world)))))
        }
        "replay" => {
            let recording = Recording::from_bytes(arguments.bytes.into(), &loader(backend(arguments)?))?;
            let mut replay = Replay::new(&Arc::new(recording))?;
            replay.set_threads(1);
            reply(objects.plays.add(Play::new(Source::Recorded(Box::new(replay)))))
        }
        "behavior" => {
            let (loader, ir) = (loader(backend(arguments)?), arguments.text("ir")?);
            let file = |reader: &mut Reader, json, field: &str| match list(Reader::string)(reader, json, field)?[..] {
                [name, text] => Some((name.to_owned(), text.to_owned())),
                _ => reader.expected(json, field, "a name and a text"),
            };
            let behavior = Behavior::from_sources(ir, arguments.take("files", list(file))?, &loader)?;
            let traits = Vec::from_iter(behavior.traits());
            let (name, is_thing) = (behavior.name(), behavior.is_thing());
            reply(
                json!({ "id": objects.behaviors.add(behavior.clone()), "name": name, "isThing": is_thing, "traits": traits }),
            )
        }
        "hostData" => Ok(Reply::Bytes(Snapshot::from_bytes(arguments.bytes.into())?.host_data().into())),
        "checkpoint" => reply(objects.checkpoints.add(Checkpoint::default())),
        _ => unknown(kind),
    }
}

fn backend(arguments: &mut Arguments<'_>) -> Outcome<Backend> {
    Ok(if arguments.flag("interpret")? { Backend::Interpreter } else { Backend::Native })
}
