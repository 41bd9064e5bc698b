//! The whole tick, for guards on open ground.

use crate::report::Report;

pub fn run(_: &mut Report) {}
