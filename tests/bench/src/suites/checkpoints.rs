//! Checkpoints for rollback.

use crate::report::Report;

pub fn run(_: &mut Report) {}
