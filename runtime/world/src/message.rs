//! What the game tells NPCs, and how it is applied at the start of a tick.

use std::sync::Arc;

use npcc_core::model::{Merge, Point};
use serde::{Deserialize, Serialize};

use crate::columns::{Lanes, mask};
use crate::entities::Entity;
use crate::error::{Error, Result};
use crate::event::{NoiseKind, Token};
use crate::host_actions;
use crate::senses::Noise;
use crate::society::moments::Happening;
use crate::value::{at_least_zero, finite, position};
use crate::world::World;

/// Something for NPCs to know on the next tick. See [`World::send`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Message {
    /// A noise that carries `loudness` metres (`npc.stimulus`).
    Stimulus { pos: Point, loudness: f32, kind: NoiseKind },
    /// Sets `event.damaged` (`npc.damaged`). The amounts of one tick add up.
    Damaged { npc: Entity, by: Option<Entity>, amount: f32 },
    /// Sets `event.talked` (`npc.talk`).
    Talk { npc: Entity, by: Option<Entity> },
    /// Sets `event.witnessed` (`npc.witnessed`).
    Witnessed { npc: Entity, who: Option<Entity>, pos: Point },
    /// Changes a faction fact, or a world fact with no `faction` (`npc.reputation`).
    MergeShared { fact: Arc<str>, faction: Option<Arc<str>>, op: Merge, value: f32 },
    /// Asks for an [`crate::Event::SharedValue`] at the end of the tick (`npc.reputation` with `get`).
    GetShared { fact: Arc<str>, faction: Option<Arc<str>> },
    /// Sets the relation between two factions, both ways (`npc.relation`).
    Relation { a: Arc<str>, b: Arc<str>, value: f32 },
    /// Sets the hour, the ticks in a day (at least 24), or both (`npc.clock`).
    Clock { hour: Option<f32>, day_ticks: Option<u32> },
    /// Fires a state machine's trigger (`npc.trigger`).
    Trigger { npc: Entity, name: Arc<str> },
    /// Answers a host action (`npc.action.finish`).
    Finish { token: Token, ok: bool },
    /// Answers an NPC's open host action by its name, for senders that cannot know tokens.
    FinishNamed { npc: Entity, name: Arc<str>, ok: bool },
}

/// A message that had no effect, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ignored {
    /// Its place among the messages sent before that tick, from 0.
    pub index: usize,
    /// The message.
    pub message: Message,
    /// What was wrong with it.
    pub reason: String,
}

pub(crate) fn apply_all(world: &mut World) {
    let mut inbox = std::mem::take(&mut world.common.state.inbox);
    for (index, message) in inbox.drain(..).enumerate() {
        if let Err(error) = apply(world, &message) {
            world.ignored.push(Ignored { index, message, reason: error.to_string() });
            world.ignored_total += 1;
        }
    }
    world.common.state.inbox = inbox;
    world.common.moments.sort();
}

fn apply(world: &mut World, message: &Message) -> Result<()> {
    let common = &mut world.common;
    let reference = |entity: &Option<Entity>| common.directory.reference(*entity);
    let (npc, happening) = match message {
        Message::Damaged { npc, by, amount } => {
            (npc, Happening::Damaged { by: reference(by), amount: at_least_zero("amount", *amount)? })
        }
        Message::Talk { npc, by } => (npc, Happening::Talked { by: reference(by) }),
        Message::Witnessed { npc, who, pos } => {
            (npc, Happening::Witnessed { who: reference(who), pos: position(*pos)? })
        }
        Message::Trigger { npc, name } => {
            let place = common.directory.place(*npc)?;
            let triggers = &common.types[place.ty].blueprint.program().triggers;
            let &(_, column) = (triggers.iter().find(|(trigger, _)| trigger == &**name))
                .ok_or_else(|| Error::unknown("trigger", name, triggers.iter().map(|(trigger, _)| &**trigger)))?;
            let (state, lane) = world.populations[place.ty].row_mut(place.row);
            state.set_word(column, lane, mask(true));
            (npc, Happening::Woken)
        }
        &Message::Stimulus { pos, loudness, kind } => {
            let loudness = at_least_zero("loudness", loudness)?;
            common.state.noises.push(Noise { pos: position(pos)?, loudness, kind, maker: None });
            return Ok(());
        }
        Message::MergeShared { fact, faction, op, value } => {
            let state = &mut common.state;
            let cell = state.shared.find(&state.factions, fact, faction.as_deref())?;
            state.shared.merge(cell, *op, finite("value", *value)?);
            return Ok(());
        }
        Message::GetShared { fact, faction } => {
            common.questions.push((fact.clone(), faction.clone()));
            return Ok(());
        }
        Message::Relation { a, b, value } => {
            common.state.factions.relate(a, b, finite("value", *value)?)?;
            common.relations_stale = true;
            return Ok(());
        }
        &Message::Clock { hour, day_ticks } => return common.state.clock.set(common.state.tick, hour, day_ticks),
        &Message::Finish { token, ok } => return host_actions::finish(world, token, ok),
        Message::FinishNamed { npc, name, ok } => return host_actions::finish_named(world, *npc, name, *ok),
    };
    common.moments.push(common.directory.place(*npc)?, happening);
    Ok(())
}
