//! Runs compiled npcc behaviours inside a game.
//!
//! Load a [`Behavior`] from the output of `npcc build`, add it to a [`World`], spawn NPCs and
//! players, and call [`World::tick`] sixty times a second.
//!
//! Distances are in metres and Y is up. Yaw is in radians: 0 faces +Z and pi/2 faces +X.

#![warn(missing_docs)]

mod animation;
mod behavior;
mod blueprint;
mod code;
mod columns;
mod controllers;
mod customs;
mod entities;
mod error;
mod event;
mod fixed_step;
mod host_actions;
mod log;
mod message;
mod motion;
mod navigation;
mod outbox;
mod population;
mod poses;
mod queries;
mod reuse;
mod route_props;
mod saves;
mod senses;
mod simd;
mod society;
mod spatial;
mod state;
mod tick;
mod value;
mod world;

pub use behavior::Behavior;
#[cfg(feature = "jit")]
pub use code::store_native_code;
pub use code::{Backend, CodeOrigin, LinkedKernels, Loader};
pub use entities::{Entity, MAX_ENTITIES};
pub use error::{Error, Result};
pub use event::{Event, NoiseKind, Token};
pub use fixed_step::FixedStep;
pub use host_actions::OpenAction;
pub use log::LogEntry;
pub use message::{Ignored, Message};
pub use npcc_core::model::{Merge, Point, Slot};
/// Levels: building them, reading them from files, and asking them about sight, light and routes.
pub use npcc_nav as nav;
pub use queries::{QueryCandidate, QueryReport};
pub use saves::{Checkpoint, Difference, Loss, Restored, Snapshot, Traveller};
pub use senses::{Ray, SightReport, SightVerdict, Sighting};
pub use tick::explain::Explanation;
pub use tick::profile::{Phase, Timing};
pub use value::{MAX_COORDINATE, Value};
pub use world::bodies::Pose;
pub use world::fields::Field;
pub use world::views::{Npc, NpcBatch};
pub use world::{NpcType, World};

/// The parts of an [`Explanation`]'s `thinking`.
pub mod thinking {
    pub use npcc_core::lower::explain::{
        Clause, RuleThinking, SlotThinking, Status, TaskThinking, Thinking, TransitionThinking, Verdict,
    };
}
