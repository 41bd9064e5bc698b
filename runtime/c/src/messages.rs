//! What the game tells NPCs.

use std::mem::MaybeUninit;
use std::sync::Arc;

use npcc_runtime::{Merge, Message, Token};

use crate::call::{NpccStatus, Outcome, Text, choice};
use crate::events::NOISE_KINDS;
use crate::loans::give_list;
use crate::values::{NpccEntity, NpccToken, NpccVec3, entity, optional_entity};
use crate::world::WorldPtr;

/// How a number is combined with a shared fact.
#[repr(C)]
pub enum NpccMerge {
    Set = 0,
    Add = 1,
    Max = 2,
    Min = 3,
}

/// A message that had no effect.
#[repr(C)]
pub struct NpccIgnored {
    /// Its place among the messages sent before that tick, from 0.
    pub index: usize,
    /// What was wrong with it.
    pub reason: Text,
}

fn send(world: WorldPtr, message: impl FnOnce() -> Outcome<Message>) -> NpccStatus {
    world.enter(|world, _| message().map(|message| world.send(message)))
}

fn faction_name(faction: Text) -> Outcome<Option<Arc<str>>> {
    Ok(faction.optional("faction")?.map(Arc::from))
}

/// Sounds a noise that carries `loudness` metres. `kind` is an `NpccNoiseKind`.
///
/// This and the other messages are queued for the next tick. One that then turns out to be bad is listed
/// by `npcc_ignored`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_stimulus(world: WorldPtr, position: NpccVec3, loudness: f32, kind: u32) -> NpccStatus {
    let kind = choice(&NOISE_KINDS, kind, "NpccNoiseKind");
    send(world, || Ok(Message::Stimulus { pos: position.into(), loudness, kind: kind?.1 }))
}

/// Sets `event.damaged`. The amounts of one tick add up, and `by` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_damaged(world: WorldPtr, npc: NpccEntity, by: NpccEntity, amount: f32) -> NpccStatus {
    send(world, || Ok(Message::Damaged { npc: entity(npc)?, by: optional_entity(by)?, amount }))
}

/// Sets `event.talked`. `by` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_talk(world: WorldPtr, npc: NpccEntity, by: NpccEntity) -> NpccStatus {
    send(world, || Ok(Message::Talk { npc: entity(npc)?, by: optional_entity(by)? }))
}

/// Sets `event.witnessed`. `who` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_witnessed(
    world: WorldPtr,
    npc: NpccEntity,
    who: NpccEntity,
    position: NpccVec3,
) -> NpccStatus {
    send(world, || Ok(Message::Witnessed { npc: entity(npc)?, who: optional_entity(who)?, pos: position.into() }))
}

/// Changes a faction fact, or with a null `faction` a world fact. `merge` is an `NpccMerge`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_merge_shared(
    world: WorldPtr,
    fact: Text,
    faction: Text,
    merge: u32,
    number: f32,
) -> NpccStatus {
    send(world, || {
        let op = choice(&[Merge::Set, Merge::Add, Merge::Max, Merge::Min], merge, "NpccMerge")?;
        Ok(Message::MergeShared { fact: fact.read("fact")?.into(), faction: faction_name(faction)?, op, value: number })
    })
}

/// Asks for a shared fact's value at the end of the next tick, as an event. `faction` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_get_shared(world: WorldPtr, fact: Text, faction: Text) -> NpccStatus {
    send(world, || Ok(Message::GetShared { fact: fact.read("fact")?.into(), faction: faction_name(faction)? }))
}

/// Sets the relation between two factions, both ways.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_relation(world: WorldPtr, a: Text, b: Text, relation: f32) -> NpccStatus {
    send(world, || Ok(Message::Relation { a: a.read("a")?.into(), b: b.read("b")?.into(), value: relation }))
}

/// Sets the hour unless it is negative, and the ticks in a day (at least 24) unless that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_clock(world: WorldPtr, hour: f32, day_ticks: u32) -> NpccStatus {
    let (hour, day_ticks) = (if hour < 0.0 { None } else { Some(hour) }, (day_ticks != 0).then_some(day_ticks));
    send(world, || Ok(Message::Clock { hour, day_ticks }))
}

/// Fires a state machine's trigger.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_send_trigger(world: WorldPtr, npc: NpccEntity, name: Text) -> NpccStatus {
    send(world, || Ok(Message::Trigger { npc: entity(npc)?, name: name.read("name")?.into() }))
}

/// Answers a host action. An answer that comes after the action has ended is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_finish_action(world: WorldPtr, token: NpccToken, ok: bool) -> NpccStatus {
    send(world, || Ok(Message::Finish { token: Token(token), ok }))
}

/// Answers an NPC's open host action by its name.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_finish_named_action(world: WorldPtr, npc: NpccEntity, name: Text, ok: bool) -> NpccStatus {
    send(world, || Ok(Message::FinishNamed { npc: entity(npc)?, name: name.read("name")?.into(), ok }))
}

/// Lends the messages that the last tick ignored.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_ignored(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccIgnored>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || {
            Ok(loans.renew().list(world.ignored(), |loan, ignored| NpccIgnored {
                index: ignored.index,
                reason: loan.text(&ignored.reason),
            }))
        })
    })
}
