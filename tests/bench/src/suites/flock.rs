//! Flocking: separation, alignment and cohesion within 6 m, against Yuka.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::armies::{SIZES, growth, scattered, side};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

pub fn run(report: &mut Report) {
    let bird = behaviors::load("bird");
    let [mut small, mut large] = SIZES.map(|count| {
        let mut world = scattered(&bird, count);
        (0..30).for_each(|_| world.tick());
        world
    });
    growth(report, "Flock", &mut || time(|| small.tick()), &mut || time(|| large.tick()));

    // Yuka runs in a process of its own that times itself, and takes over the flock as it now is.
    let script = behaviors::path("src/suites/flock/yuka.mjs");
    let mut node = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut orders, mut answers) = (node.stdin.take().unwrap(), BufReader::new(node.stdout.take().unwrap()).lines());
    let birds: Vec<_> = small.npcs().map(|bird| [bird.pose().pos, bird.pose().vel]).collect();
    writeln!(orders, "{}", json!({ "side": side(SIZES[0]), "birds": birds })).unwrap();
    let mut answer = move || answers.next().expect("Yuka should run: try `npm ci`").unwrap().parse::<f64>().unwrap();
    let cells = answer();
    let mut yuka = move || {
        writeln!(orders, "tick").unwrap();
        Duration::from_secs_f64(answer() / 1000.0)
    };
    let [ours, theirs] = in_turns(4, 4, [&mut || time(|| small.tick()), &mut yuka]);
    drop(yuka);
    node.wait().unwrap();
    let (work, peer) = (format!("Flock, {}", grouped(SIZES[0])), format!("Yuka with {cells} by {cells} cells"));
    report.versus(&work, ours.per(SIZES[0]), &peer, theirs.per(SIZES[0]), Target::AtLeast(100.0));
}
