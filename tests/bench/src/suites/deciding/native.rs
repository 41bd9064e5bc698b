//! npcc, and idiomatic Rust.

use std::time::Duration;

use npcc_core::model::{FAR, Input};

use super::Decider;
use crate::behaviors;
use crate::guard::{Event, Guard, Post, Senses};
use crate::kernel::{KernelRunner, PLAYER};
use crate::measure::time;

pub struct Npcc {
    runner: KernelRunner,
    positions: Vec<[f32; 3]>,
}

impl Npcc {
    pub fn new(posts: &[Post]) -> Self {
        let positions: Vec<_> = posts.iter().map(|post| post.pos).collect();
        let mut runner = KernelRunner::new(behaviors::load("guard"), positions.iter().copied());
        posts.iter().enumerate().for_each(|(guard, post)| runner.set_route(guard, &post.beat));
        Self { runner, positions }
    }
}

impl Decider for Npcc {
    fn sense(&mut self, senses: &[Senses]) {
        let mask = |on: bool| if on { u32::MAX } else { 0 };
        for (guard, (&pos, senses)) in self.positions.iter().zip(senses).enumerate() {
            let mut set = |input: Input, words: &[u32]| self.runner.set_input(guard, &input, words);
            set(Input::Seen, &[mask(senses.sighting.is_some())]);
            set(Input::Target, &[senses.sighting.map_or(0, |_| PLAYER)]);
            set(Input::TargetPos, &senses.sighting.map_or(pos, |sighting| sighting.pos).map(f32::to_bits));
            set(Input::TargetDist, &[senses.sighting.map_or(FAR, |sighting| sighting.distance).to_bits()]);
            set(Input::Heard, &[mask(senses.noise.is_some())]);
            set(Input::NoisePos, &senses.noise.unwrap_or(pos).map(f32::to_bits));
        }
    }

    fn decide(&mut self, _: u32) -> Duration {
        time(|| self.runner.decide())
    }

    fn rules(&mut self) -> Vec<u8> {
        self.runner.rules().map(|rule| rule as u8).collect()
    }
}

pub struct Idiomatic {
    pub guards: Vec<(Guard, Senses)>,
    pub events: Vec<Event>,
}

impl Idiomatic {
    pub fn new(posts: &[Post]) -> Self {
        Self { guards: posts.iter().map(|post| (Guard::new(post), Senses::default())).collect(), events: Vec::new() }
    }
}

impl Decider for Idiomatic {
    fn sense(&mut self, senses: &[Senses]) {
        self.guards.iter_mut().zip(senses).for_each(|(guard, senses)| guard.1 = *senses);
    }

    fn decide(&mut self, tick: u32) -> Duration {
        self.events.clear();
        time(|| {
            for (index, (guard, senses)) in self.guards.iter_mut().enumerate() {
                guard.decide(index, senses, tick, &mut self.events);
            }
        })
    }

    fn rules(&mut self) -> Vec<u8> {
        self.guards.iter().map(|(guard, _)| guard.rule.unwrap() as u8).collect()
    }
}
