//! What ties NPCs to one another and to the game: factions, shared facts, groups, the clock, and
//! the events and signals that they read.

pub(crate) mod clock;
pub(crate) mod factions;
pub(crate) mod groups;
pub(crate) mod moments;
pub(crate) mod shared;
pub(crate) mod signals;
