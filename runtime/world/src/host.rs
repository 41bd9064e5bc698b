//! The features that connect single NPCs to the game: what it tells them, what they ask of it, and what it reads of
//! them.

pub(crate) mod actions;
pub(crate) mod custom_events;
pub(crate) mod fields;
pub(crate) mod incoming;
pub(crate) mod log;
