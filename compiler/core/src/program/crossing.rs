//! The state columns through which the runtime and a kernel take an NPC over a link or through a door.
//!
//! The runtime begins a crossing when a route reaches one, and ends it. In between, each think runs the crossing's task
//! and leaves an [`order`], and the runtime answers with the body's [`progress`].

use crate::lane::Column;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrossingColumns {
    /// A bit for each of the type's crossings whose `when` holds. The kernel writes it on every tick.
    pub allowed: Column,
    /// The crossing that has begun, counting from 1; or 0.
    pub kind: Column,
    /// The near end and the far end, and the door's entity.
    pub from: Column,
    pub to: Column,
    pub door: Column,
    pub order: Column,
    /// The speed for [`order::CROSS`], in metres a second.
    pub speed: Column,
    pub progress: Column,
}

/// What the task wants.
pub mod order {
    /// It has not thought yet. The runtime writes this when the crossing begins.
    pub const NONE: u32 = 0;
    pub const WAIT: u32 = 1;
    pub const CROSS: u32 = 2;
    pub const SUCCEEDED: u32 = 3;
    pub const FAILED: u32 = 4;
}

/// Where the body is.
pub mod progress {
    pub const NEAR_END: u32 = 0;
    pub const UNDER_WAY: u32 = 1;
    pub const FAR_END: u32 = 2;
}
