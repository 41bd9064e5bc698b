//! Sight, hearing, awareness, memory and the probe for walls.

use npcc_core::model::Point;
use serde::{Deserialize, Serialize};

use crate::blueprint::Draft;
use crate::entities::Entity;
use crate::event::NoiseKind;
use crate::motion::Motion;
use crate::tick::Work;
use crate::world::World;

/// A line of sight for the host to test. See [`World::tick_with_rays`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The NPC's eye.
    pub from: Point,
    /// The target's chest.
    pub to: Point,
    /// Who is looking.
    pub npc: Entity,
    /// At whom. The host will want to leave both bodies out of its test.
    pub target: Entity,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Noise {
    pub pos: Point,
    pub loudness: f32,
    pub kind: NoiseKind,
    pub maker: Option<Entity>,
}

/// Built anew before each tick, for all workers to read.
#[derive(Default)]
pub(crate) struct SenseCache {}

#[derive(Default)]
pub(crate) struct SenseBuffers {}

/// One type's settings and columns.
pub(crate) struct Senses {}

/// Serial, before any batch runs, so all poses are those from before this tick.
pub(crate) fn prepare(_world: &mut World) {}

impl Senses {
    pub fn new(_draft: &mut Draft<'_>, _motion: &Motion) -> Self {
        Self {}
    }

    /// Pushes to `outbox.rays` the rays that `perceive` will want, and changes no state.
    pub fn collect_rays(&self, _work: &mut Work<'_>) {}

    /// Fills every `sensed.*` and `memory.*` input that the draft had, wakes those who hear, and pushes
    /// sense events. With `common.host_rays`, answers are in `common.clear_rays` from `outbox.first_ray`.
    pub fn perceive(&self, _work: &mut Work<'_>) {}

    /// `task.forget()`.
    pub fn forget(&self, _work: &mut Work<'_>, _lane: usize) {}

    /// After movement: keeps the wanted direction, for the next tick's `sensed.blocked`.
    pub fn note_movement(&self, _work: &mut Work<'_>) {}
}
