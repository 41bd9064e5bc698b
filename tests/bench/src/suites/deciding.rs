//! Deciding alone, for an eight-rule guard. Every contender is given the same senses, keeps holds and
//! timers, leaves an action with its arguments, and is checked for the same decision in every guard.

mod luajit;
mod native;
mod node;
mod rhai;

use std::time::Duration;

use crate::guard::{Post, Senses, Sighting};
use crate::measure::Samples;
use crate::report::{Report, Target, grouped};

/// Ticks in a turn. Senses change between turns.
const RUN: u32 = 6;
const TURNS: u32 = 8;
/// The first turns warm up the peers' JITs.
const WARM_TURNS: u32 = 2;
/// Rhai is given only so many of the guards, or it alone would take minutes.
const RHAI_GUARDS: usize = 2_000;

pub trait Decider {
    fn sense(&mut self, senses: &[Senses]);
    /// Decides for every guard, and says how long that took.
    fn decide(&mut self, tick: u32) -> Duration;
    /// Each guard's index into `RULES`.
    fn rules(&mut self) -> Vec<u8>;
}

#[derive(Clone, Copy, PartialEq)]
enum Population {
    /// A fifth strike or chase, and the rest are spread over the other rules, in no order.
    Mixed,
    /// 95% patrol.
    Quiet,
}

pub fn run(report: &mut Report) {
    for count in [10_000, 100_000, 1_000_000] {
        let work = format!("Deciding, mixed, {}", grouped(count));
        let is_headline = count == 100_000;
        let times = race(Population::Mixed, count, is_headline);
        let target = if is_headline { Target::AtLeast(3.0) } else { Target::None };
        report.versus(&work, times[0], "idiomatic Rust", times[1], target);
        for (&theirs, peer) in times[2..].iter().zip(["LuaJIT", "node", "Rhai"]) {
            report.versus(&work, times[0], peer, theirs, Target::None);
        }
    }
    let times = race(Population::Quiet, 100_000, false);
    report.versus("Deciding, 95% in one rule, 100,000", times[0], "idiomatic Rust", times[1], Target::AtLeast(1.0));
}

/// Nanoseconds per guard: ours, idiomatic Rust's, and then the other peers' if they take part.
fn race(population: Population, count: usize, all_peers: bool) -> Vec<f64> {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut posts: Vec<Post> = (0..count).map(|_| Post::random(random, 1000.0)).collect();
    if population == Population::Mixed {
        posts.iter_mut().filter(|_| random.f32() < 0.15).for_each(|post| post.beat.clear());
    }
    let mut deciders: Vec<(usize, Box<dyn Decider>)> =
        vec![(count, Box::new(native::Npcc::new(&posts))), (count, Box::new(native::Idiomatic::new(&posts)))];
    if all_peers {
        deciders.push((count, Box::new(luajit::LuaJit::new(&posts))));
        deciders.push((count, Box::new(node::Node::new(&posts))));
        deciders.push((RHAI_GUARDS, Box::new(rhai::Rhai::new(&posts[..RHAI_GUARDS]))));
    }
    // Each guard keeps a part, so that the shares hold while what it senses changes.
    let parts: Vec<f32> = (0..count).map(|_| random.f32()).collect();
    let mut times = vec![Vec::new(); deciders.len()];
    for turn in 0..TURNS {
        let senses: Vec<Senses> =
            posts.iter().zip(&parts).map(|(post, &part)| senses(population, post, part, random)).collect();
        let mut expected: Option<Vec<u8>> = None;
        for ((count, decider), times) in deciders.iter_mut().zip(&mut times) {
            decider.sense(&senses[..*count]);
            let turn_times: Vec<Duration> = (0..RUN).map(|tick| decider.decide(turn * RUN + tick)).collect();
            times.extend(turn_times.into_iter().filter(|_| turn >= WARM_TURNS));
            let rules = decider.rules();
            assert!(
                expected.get_or_insert_with(|| rules.clone())[..*count] == rules,
                "a contender decided differently"
            );
        }
    }
    times.into_iter().zip(&deciders).map(|(times, (count, _))| Samples::new(times).per(*count)).collect()
}

fn senses(population: Population, post: &Post, part: f32, random: &mut fastrand::Rng) -> Senses {
    let (watching, listening) = if population == Population::Mixed { (0.35, 0.7) } else { (0.025, 0.05) };
    let away = |metres: f32| [post.pos[0] + 0.6 * metres, 0.0, post.pos[2] - 0.8 * metres];
    let (roll, metres) = (random.f32(), if random.bool() { 1.0 } else { 2.0 + random.f32() * 15.0 });
    if part < watching && roll < 0.85 {
        Senses { sighting: Some(Sighting { player: 0, pos: away(metres), distance: metres }), noise: None }
    } else if (watching..listening).contains(&part) && roll < 0.4 {
        Senses { sighting: None, noise: Some(away(if roll < 0.04 { 1.0 } else { 25.0 })) }
    } else {
        Senses::default()
    }
}
