//! Flocking: separation, alignment and cohesion within 6 m, against Yuka.

use serde_json::json;

use super::armies::{SIZES, growth, scattered, side};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::node::Script;
use crate::report::{Report, Target, grouped};

pub fn run(report: &mut Report) {
    let bird = behaviors::load("bird");
    let [mut small, mut large] = SIZES.map(|count| {
        let mut world = scattered(&bird, count);
        (0..30).for_each(|_| world.tick());
        world
    });
    growth(report, "Flock", &mut || time(|| small.tick()), &mut || time(|| large.tick()));

    // Yuka takes over the flock as it now is.
    let mut yuka = Script::start("flock/yuka.mjs");
    let birds: Vec<_> = small.npcs().map(|bird| [bird.pose().pos, bird.pose().vel]).collect();
    let cells = yuka.ask(&json!({ "side": side(SIZES[0]), "birds": birds }));
    let [ours, theirs] = in_turns(4, 4, [&mut || time(|| small.tick()), &mut || yuka.time(&json!("tick"))]);
    let (work, peer) = (format!("Flock, {}", grouped(SIZES[0])), format!("Yuka with {cells} by {cells} cells"));
    report.versus(&work, ours.per(SIZES[0]), &peer, theirs.per(SIZES[0]), Target::AtLeast(100.0));
}
