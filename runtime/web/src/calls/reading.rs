//! Questions about a world, whether it is live or replayed.

use npcc_core::json::Reader;
use npcc_runtime::{CodeOrigin, Entity, Field, Message, Npc, NpcType, OpenAction, Slot, World};
use npcc_scene::trace::{self, Entries, EventLine, Shown};
use npcc_scene::why::Why;
use npcc_scene::{EntityNames, SceneType, WorldView};
use serde_json::{Value, json};

use crate::handles::{ByHandle, handle};
use crate::objects::{Play, Source};
use crate::request::{Arguments, Outcome, Refusal, Reply, list, reply};

pub fn answer(play: &Play, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    let (lookup, world) = (play.lookup(), play.source.world());
    match name {
        "nextTick" => reply(next_tick(play)),
        "hash" => reply(trace::hash(world)),
        "snapshot" => Ok(Reply::Bytes(world.snapshot_with(arguments.bytes).into_bytes())),
        "events" => {
            let names = arguments.maybe("names", list(Reader::string))?;
            let wanted = world.events().iter().filter(|event| names.as_ref().is_none_or(|it| it.contains(&event.name())));
            reply(Vec::from_iter(wanted.map(|event| EventLine::of(&ByHandle, event))))
        }
        "ignored" => {
            // An answer that crossed with a cancel is no mistake.
            let mistakes = world.ignored().iter().filter(|ignored| !matches!(ignored.message, Message::Finish { .. }));
            reply(Value::from_iter(mistakes.map(|ignored| &*ignored.reason)))
        }
        "openActions" => reply(actions(&world.open_actions())),
        "players" => reply(Value::from_iter(world.players().map(handle))),
        "types" => reply(Value::from_iter(world.types().filter_map(|ty| Some(world.behavior(ty).ok()?.name())))),
        "claims" => reply(Value::from_iter(world.claims().map(|claim| {
            json!({ "name": claim.name, "holder": handle(claim.holder), "entity": handle(claim.entity), "place": claim.place })
        }))),
        "sharedFact" => reply(world.shared_fact(arguments.text("fact")?, arguments.maybe("faction", Reader::string)?)?),
        "whyInterpreted" => match world.code_origin(arguments.npc_type(world)?)? {
            CodeOrigin::Interpreted(reason) => reply(reason),
            _ => reply(()),
        },
        "field" => reply(field(world, arguments.npc_type(world)?, arguments)?.to_bits() as u32),
        "contains" => reply(lookup.take(arguments).is_ok()),
        "why" => why(play),
        _ => about_entity(world, lookup.take(arguments)?, name, arguments),
    }
}

fn about_entity(world: &World, entity: Entity, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    match name {
        "typeOf" => reply(world.type_of(entity)?.map(NpcType::index)),
        "get" => reply(Shown(world.get(entity, field(world, type_with_facts(world, entity)?, arguments)?)?, &ByHandle)),
        "answer" => reply(world.npc(entity)?.answer(arguments.text("query")?)?.map(|answer| Shown(answer, &ByHandle))),
        "route" => reply(world.route(entity)),
        "npc" => reply(state(world.npc(entity)?)),
        "log" => reply(Value::from_iter(world.npc(entity)?.log().into_iter().map(|entry| {
            json!({ "tick": entry.tick, "slot": entry.slot.name(), "rule": entry.rule, "labels": entry.labels })
        }))),
        _ => super::unknown(name),
    }
}

pub fn type_with_facts(world: &World, entity: Entity) -> Outcome<NpcType> {
    world.type_of(entity)?.ok_or_else(|| Refusal(format!("entity {} has no facts or props", handle(entity))))
}

pub fn actions(actions: &[OpenAction]) -> Value {
    actions.iter().map(|it| json!({ "npc": handle(it.npc), "name": it.name, "token": it.token })).collect()
}

fn field(world: &World, ty: NpcType, arguments: &mut Arguments<'_>) -> Outcome<Field> {
    let (is_prop, name) = (arguments.flag("isProp")?, arguments.text("name")?);
    Ok(if is_prop { world.prop(ty, name)? } else { world.fact(ty, name)? })
}

fn state(npc: Npc<'_>) -> Value {
    let crossing = npc.crossing().map(|it| {
        json!({ "kind": it.kind, "from": it.from, "to": it.to, "door": it.door.map(handle), "hasSetOut": it.has_set_out })
    });
    json!({
        "rules": Entries(Slot::ALL.map(|slot| (slot.name(), npc.rule(slot))).into()),
        "path": npc.path(),
        "anim": npc.anim(),
        "awake": npc.is_awake(),
        "crossing": crossing,
    })
}

fn next_tick(play: &Play) -> u64 {
    match &play.source {
        Source::Live(world) => world.next_tick(),
        Source::Recorded(replay) => replay.next_tick(),
    }
}

fn why(play: &Play) -> Outcome<Reply> {
    let world = play.source.world();
    let mut names = EntityNames::given_by_host(world);
    names.note_doors(world);
    let types = Vec::from_iter(world.types().filter_map(|ty| world.behavior(ty).ok()).map(SceneType::recorded));
    let view = WorldView { world, names: &names, types: &types, next_tick: next_tick(play) };
    reply(play.watched.and_then(|npc| Why::of(view, npc)).map(|why| (why.to_string(), why)))
}
