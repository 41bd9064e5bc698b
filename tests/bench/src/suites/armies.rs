//! Two armies that watch each other.

use crate::report::Report;

pub fn run(_: &mut Report) {}
