//! One module for each subject.

mod armies;
mod checking;
mod checkpoints;
mod cliffs;
mod crowd;
mod deciding;
mod finds;
mod flock;
mod games;
#[cfg(detour)]
mod navmesh;
mod recording;
mod routes;
mod scaling;
mod tick;
mod trees;
mod walled;
mod web;
mod worlds;

use crate::report::Report;

type Suite = (&'static str, fn(&mut Report));

pub const SUITES: &[Suite] = &[
    ("worlds", worlds::run),
    ("games", games::run),
    ("deciding", deciding::run),
    ("tick", tick::run),
    ("scaling", scaling::run),
    ("trees", trees::run),
    ("routes", routes::run),
    #[cfg(detour)]
    ("navmesh", navmesh::run),
    ("walled", walled::run),
    ("crowd", crowd::run),
    #[cfg(detour)]
    ("town", crowd::town::run),
    ("flock", flock::run),
    ("armies", armies::run),
    ("cliffs", cliffs::run),
    ("finds", finds::run),
    ("checkpoints", checkpoints::run),
    ("recording", recording::run),
    ("web", web::run),
    ("checking", checking::run),
];
