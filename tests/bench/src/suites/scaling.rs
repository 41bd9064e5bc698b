//! How cost grows with threads, types, rules and removals.

use crate::report::Report;

pub fn run(_: &mut Report) {}
