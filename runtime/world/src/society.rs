//! What ties NPCs to one another: factions, shared facts, groups, signals, messages and the clock.

pub(crate) mod clock;
pub(crate) mod factions;
pub(crate) mod groups;
pub(crate) mod mail;
pub(crate) mod mailboxes;
pub(crate) mod shapes;
pub(crate) mod shared;
pub(crate) mod signals;
