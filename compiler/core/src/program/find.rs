//! A find's `where`, `score` and `capacity`, as a kernel with one candidate to a lane.
//!
//! It has no state. The runtime puts candidates in the scratch columns below, and what the functions read of the asker
//! comes as uniforms.

use crate::lane::{Column, Kernel};
use crate::model::NodeId;

/// The candidate: its reference, its `me.id` as an integer, and its position.
pub const REFERENCE: Column = 0;
pub const ID: Column = 1;
pub const POS: Column = 2;
/// Comes in as the default score. It goes out as a finite number, or as [`REFUSED`] where `where` is false.
pub const SCORE: Column = 5;
/// Written only in a find with a `capacity`.
pub const CAPACITY: Column = 6;
/// How many scratch columns the above take.
pub const COLUMNS: Column = 7;

pub const REFUSED: f32 = f32::NEG_INFINITY;

#[derive(Clone, Debug)]
pub struct FindProgram {
    /// It shares the NPC kernel's tables, and emits nothing.
    pub kernel: Kernel,
    /// Where each of its uniforms comes from.
    pub uniforms: Vec<Source>,
    /// Only in a program lowered to explain: the scratch columns in which it leaves the parts of `where`.
    pub clauses: Vec<(NodeId, Column)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// An index into the NPC kernel's uniforms.
    Uniform(u32),
    /// One of the asker's state columns.
    Asker(Column),
}
