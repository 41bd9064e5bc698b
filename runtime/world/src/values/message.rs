//! What the game tells NPCs.

use std::sync::Arc;

use npcc_core::model::{Merge, Point};
use serde::{Deserialize, Serialize};

use super::{Entity, NoiseKind, Token};

/// Something for NPCs to know on the next tick. See [`crate::World::send`].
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
