//! Adding, changing and removing entities, and telling them things.

use npcc_core::json::{Object, Reader};
use npcc_runtime::{Entity, Field, NpcType, Value, World};
use npcc_scene::messages::{self, EVENTS};
use npcc_scene::{EntityReader, position};

use super::reading::type_with_facts;
use super::saves::losses;
use crate::handles::Lookup;
use crate::objects::{Play, Source, type_at};
use crate::request::{Arguments, Outcome, Reply, list, reply, whole};

pub fn answer(play: &mut Play, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    match name {
        "spawn" => return spawn(play, arguments),
        "emit" => emit(play, arguments)?,
        "takeNpc" => {
            let npc = play.lookup().take(arguments)?;
            return Ok(Reply::Bytes(play.source.world_mut()?.take_npc(npc)?.as_bytes().into()));
        }
        "changeType" => {
            let (npc, world) = (play.lookup().take(arguments)?, play.source.world_mut()?);
            return reply(losses(world.change_type(npc, arguments.npc_type(world)?)?));
        }
        "set" => set(play, arguments)?,
        "watch" => {
            let watched =
                arguments.maybe("npc", |reader, json, field| play.lookup().read_entity(reader, json, field))?;
            if let Source::Live(world) = &mut play.source {
                world.watch(watched)?;
            }
            play.watched = watched;
        }
        "setAwakeLimit" => play.source.world_mut()?.set_awake_limit(arguments.maybe("limit", whole)?),
        "setThinkEvery" => {
            let world = play.source.world_mut()?;
            world.set_think_every(arguments.npc_type(world)?, arguments.whole("ticks")?)?;
        }
        _ => {
            let entity = play.lookup().take(arguments)?;
            change(play.source.world_mut()?, entity, name, arguments)?;
        }
    }
    reply(())
}

fn change(world: &mut World, entity: Entity, name: &str, arguments: &mut Arguments<'_>) -> Outcome<()> {
    Ok(match name {
        "remove" => world.remove(entity),
        "setAsleep" => world.set_asleep(entity, arguments.flag("asleep")?),
        "setHostMoved" => world.set_host_moved(entity, arguments.flag("hostMoved")?),
        "setVisibility" => world.set_visibility(entity, arguments.take("scale", Reader::number)?),
        "setName" => world.set_name(entity, arguments.text("name")?),
        "overrideAnim" => world.override_anim(entity, arguments.maybe("state", Reader::string)?),
        "setAnimStates" => world.set_anim_states(entity, &arguments.take("states", list(Reader::string))?),
        _ => return super::unknown(name),
    }?)
}

fn spawn(play: &mut Play, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    let (lookup, is_player) = (play.lookup(), arguments.flag("isPlayer")?);
    let ty = arguments.maybe("type", whole)?.map(|index| type_at(lookup.world, index)).transpose()?;
    let (pos, yaw, values) = arguments.take("options", |reader, json, field| {
        let keys: &[&str] = if ty.is_some() { &["pos", "yaw", "props", "facts"] } else { &["pos", "yaw"] };
        let options = reader.object(json, field, keys)?;
        let (pos, yaw) = (reader.optional(&options, "pos", position), reader.optional(&options, "yaw", Reader::number));
        let values = ty.map_or(Some(Vec::new()), |ty| values(reader, &options, lookup, ty))?;
        Some((pos.unwrap_or_default(), yaw.unwrap_or_default(), values))
    })?;
    let world = play.source.world_mut()?;
    let entity = match ty {
        None => world.spawn_player(pos, yaw),
        Some(ty) if is_player => world.spawn_player_as(ty, pos, yaw),
        Some(ty) => world.spawn(ty, pos, yaw),
    }?;
    if let Err(error) = values.into_iter().try_for_each(|(field, value)| world.set(entity, field, value)) {
        world.remove(entity)?;
        return Err(error.into());
    }
    reply(play.handles.add(world, entity))
}

fn set(play: &mut Play, arguments: &mut Arguments<'_>) -> Outcome<()> {
    let lookup = play.lookup();
    let entity = lookup.take(arguments)?;
    let ty = type_with_facts(lookup.world, entity)?;
    let values = arguments.take("", |reader, json, field| {
        let object = reader.object(json, field, &["props", "facts"])?;
        values(reader, &object, lookup, ty)
    })?;
    let world = play.source.world_mut()?;
    Ok(values.into_iter().try_for_each(|(field, value)| world.set(entity, field, value))?)
}

/// The `props` and `facts` of an object.
fn values(reader: &mut Reader, object: &Object<'_>, lookup: Lookup<'_>, ty: NpcType) -> Option<Vec<(Field, Value)>> {
    let world = lookup.world;
    let settings = npcc_scene::settings(reader, object, world.behavior(ty).ok()?.model(), &lookup).into_iter();
    let values = settings.map(|setting| {
        let field = if setting.is_prop { world.prop(ty, &setting.name) } else { world.fact(ty, &setting.name) };
        field.ok().zip(setting.value.into_value())
    });
    values.collect()
}

fn emit(play: &mut Play, arguments: &mut Arguments<'_>) -> Outcome<()> {
    let lookup = play.lookup();
    let event = EVENTS[arguments.take("name", |reader, json, field| reader.choice(json, field, "event", &EVENTS))?];
    let outgoing =
        arguments.take("data", |reader, data, _| messages::read(reader, event, data, &lookup, lookup.world))?;
    Ok(outgoing.send(play.source.world_mut()?)?)
}
