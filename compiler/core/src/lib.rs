//! The middle of the npcc compiler: IR is checked into a [`model::Behavior`], which is lowered to a
//! [`program::Program`] of columns and [`lane`] code.
//!
//! This crate is shared by the other npcc crates and is not a stable interface. It knows nothing of
//! TypeScript, Cranelift or files.

pub mod check;
pub mod diagnostic;
pub mod json;
pub mod lane;
pub mod lower;
pub mod math;
pub mod model;
pub mod program;
mod saved_names;
pub mod text;
pub mod vocabulary;
