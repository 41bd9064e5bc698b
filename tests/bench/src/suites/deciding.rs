//! Deciding alone, for an eight-rule guard.

use crate::report::Report;

pub fn run(_: &mut Report) {}
