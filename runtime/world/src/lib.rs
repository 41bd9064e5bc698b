//! Runs compiled npcc behaviours inside a game.
//!
//! Load a [`Behavior`] from the output of `npcc build`, add it to a [`World`], spawn NPCs and
//! players, and call [`World::tick`] sixty times a second.
//!
//! Distances are in metres and Y is up. Yaw is in radians: 0 faces +Z and pi/2 faces +X.
//!
//! A call that returns an [`Error`] changes nothing. Items that this documentation leaves out serve the npcc tools, and
//! may change in any release.

#![warn(missing_docs)]

// Each layer may use only those above it, and no feature uses another. `tests/layers` holds them to that.
mod values;

mod storage;

mod code;

mod host;
mod movement;
mod queries;
mod senses;
mod society;

mod tick;

mod saves;

mod world;

#[cfg(feature = "jit")]
pub use code::store_native_code;
pub use code::{Backend, Behavior, CodeOrigin, LinkedKernels, Loader};
pub use host::actions::OpenAction;
pub use host::log::LogEntry;
pub use npcc_core::model::{Merge, Point, Slot};
/// Levels: building them, reading them from files, and asking them about sight, light and routes.
pub use npcc_nav as nav;
pub use queries::{Claim, FindCandidate, FindReport, FindVerdict, QueryCandidate, QueryReport};
pub use saves::{Checkpoint, Difference, Loss, Restored, Snapshot, Traveller};
pub use senses::{Ray, SightReport, SightVerdict, Sighting, ViewCone};
pub use society::mail::Received;
pub use tick::explain::Explanation;
pub use tick::profile::{Phase, Timing};
pub use values::{
    Entity, Error, Event, FixedStep, Ignored, MAX_COORDINATE, MAX_ENTITIES, Message, NoiseKind, NpcType, Result, Token,
    Value,
};
pub use world::{Crossing, Field, Npc, NpcBatch, Pose, World};

// For the npcc tools.
#[doc(hidden)]
pub use {storage::mobility::body_of, world::Barred};

/// Running a kernel outside a world, for the npcc tools.
#[doc(hidden)]
pub mod kernels {
    pub use crate::code::{Code, ForeignCode, ForeignCompiler};
    pub use crate::storage::prefetch::{FROM_NPCS as PREFETCH_FROM_NPCS, Prefetch, pieces};
}

/// Reading and replaying recordings, for the npcc tools.
#[doc(hidden)]
pub mod recording {
    pub use crate::code::source_map;
    pub use crate::saves::recording::{Growth, Mark, Recording};
    pub use crate::storage::names::Naming;
    pub use crate::world::replay::{Divergence, Replay};
}

/// The parts of an [`Explanation`]'s `thinking`.
pub mod thinking {
    pub use npcc_core::lower::explain::{
        Clause, CrossingThinking, GoneThinking, RuleThinking, SlotThinking, Status, TaskThinking, Thinking,
        TransitionThinking, UpdateThinking, Verdict,
    };
}
