//! Where NPCs are kept, and the tools that every feature works on them with.

pub(crate) mod batch;
pub(crate) mod columns;
pub(crate) mod effects;
pub(crate) mod entities;
pub(crate) mod factions;
pub(crate) mod layout;
pub(crate) mod mobility;
pub(crate) mod names;
pub(crate) mod packing;
pub(crate) mod population;
pub(crate) mod poses;
pub(crate) mod prefetch;
pub(crate) mod reuse;
pub(crate) mod route_props;
pub(crate) mod simd;
pub(crate) mod spatial;
pub(crate) mod threads;
