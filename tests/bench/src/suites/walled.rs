//! The whole tick in a level with walls.

use crate::report::Report;

pub fn run(_: &mut Report) {}
