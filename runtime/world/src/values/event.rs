//! What NPCs tell the game.

use std::sync::Arc;

use npcc_core::model::{NOISE_KINDS, Point};
use serde::{Deserialize, Serialize};

use super::{Entity, Value};

/// Something that happened on a tick. `by` is the NPC that did or sensed it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Event {
    /// `act.attack` struck. Damage is the game's to apply.
    #[non_exhaustive]
    Attack { by: Entity, target: Option<Entity> },
    /// `act.emitNoise` sounded, to be heard within `loudness` metres on the next tick.
    #[non_exhaustive]
    Noise { by: Entity, pos: Point, loudness: f32, kind: NoiseKind },
    /// `act.custom`, with the target that the NPC saw.
    #[non_exhaustive]
    Custom { by: Entity, name: Arc<str>, arg: f32, target: Option<Entity> },
    /// A host action began. Answer with [`crate::Message::Finish`] on any later tick.
    #[non_exhaustive]
    ActionStart { by: Entity, name: Arc<str>, token: Token, args: Vec<(Arc<str>, Value)> },
    /// A host action ended without its answer. `by` may have been removed.
    #[non_exhaustive]
    ActionCancel { by: Entity, name: Arc<str>, token: Token },
    /// With `senses.events`: a target came into view.
    #[non_exhaustive]
    Saw { by: Entity, target: Option<Entity>, pos: Point },
    /// With `senses.events`: the target left view, last seen at `pos`.
    #[non_exhaustive]
    Lost { by: Entity, target: Option<Entity>, pos: Point },
    /// With `senses.events`: the memory of a sighting at `pos` ran out.
    #[non_exhaustive]
    Forgot { by: Entity, pos: Point },
    /// With `senses.events`: the loudest noise heard on this tick.
    #[non_exhaustive]
    Heard { by: Entity, pos: Point, kind: NoiseKind },
    /// The type's `gone` held. The entity can be read until the next tick, which removes it.
    #[non_exhaustive]
    Gone { by: Entity },
    /// An NPC sent a message to a player.
    #[non_exhaustive]
    Message { by: Entity, name: Arc<str>, target: Entity, args: Vec<(Arc<str>, Value)> },
    /// The door with this `name` opened or shut. Without `by`, the host switched it before this tick.
    #[non_exhaustive]
    Door { by: Option<Entity>, door: Entity, name: Arc<str>, open: bool },
    /// The answer to [`crate::Message::GetShared`], which is none for an unknown fact or faction.
    #[non_exhaustive]
    SharedValue { fact: Arc<str>, faction: Option<Arc<str>>, value: Option<f32> },
}

impl Event {
    /// Its name in traces and scenes, such as `npc.attack`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Attack { .. } => "npc.attack",
            Self::Noise { .. } => "npc.noise",
            Self::Custom { .. } => "npc.custom",
            Self::ActionStart { .. } => "npc.action.start",
            Self::ActionCancel { .. } => "npc.action.cancel",
            Self::Saw { .. } => "npc.saw",
            Self::Lost { .. } => "npc.lost",
            Self::Forgot { .. } => "npc.forgot",
            Self::Heard { .. } => "npc.heard",
            Self::Gone { .. } => "npc.gone",
            Self::Message { .. } => "npc.message",
            Self::Door { .. } => "npc.door",
            Self::SharedValue { .. } => "npc.reputation.value",
        }
    }

    /// The NPC or thing that it came from, or none if the host caused it.
    pub fn by(&self) -> Option<Entity> {
        match *self {
            Self::Attack { by, .. }
            | Self::Noise { by, .. }
            | Self::Custom { by, .. }
            | Self::ActionStart { by, .. }
            | Self::ActionCancel { by, .. }
            | Self::Saw { by, .. }
            | Self::Lost { by, .. }
            | Self::Forgot { by, .. }
            | Self::Heard { by, .. }
            | Self::Gone { by }
            | Self::Message { by, .. } => Some(by),
            Self::Door { by, .. } => by,
            Self::SharedValue { .. } => None,
        }
    }
}

/// Names one start of a host action. It is below 2^53, so it survives JSON and scripting languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Token(pub u64);

/// What a noise sounds like. A hearer can scale each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum NoiseKind {
    #[default]
    Noise,
    Footstep,
    Gunshot,
    Alarm,
    Damage,
}

impl NoiseKind {
    const ALL: [Self; NOISE_KINDS.len()] = [Self::Noise, Self::Footstep, Self::Gunshot, Self::Alarm, Self::Damage];

    /// Its name in behaviours.
    pub fn name(self) -> &'static str {
        NOISE_KINDS[self as usize]
    }

    /// The kind with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn from_index(index: u32) -> Self {
        Self::ALL.get(index as usize).copied().unwrap_or_default()
    }
}
