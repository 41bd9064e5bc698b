//! The C interface to the npcc runtime. `include/npcc.h` and the C# declarations are generated from
//! this source, so its doc comments are written for C programmers.
//!
//! Pointers arrive as types that only C can make ([`call::Text`], [`world::WorldPtr`]) or as optional
//! references, so most functions here are safe code. What C owes them is stated once, in the header.

// For the same reason, the few `unsafe` functions have no section of their own.
#![allow(clippy::missing_safety_doc)]

pub mod batches;
pub mod behavior;
pub mod call;
pub mod entities;
pub mod events;
pub mod fields;
pub mod fixed_step;
pub mod inspection;
pub mod level;
mod loans;
pub mod messages;
pub mod navigation;
pub mod recording;
pub mod saves;
pub mod terrain;
pub mod things;
pub mod values;
pub mod world;
