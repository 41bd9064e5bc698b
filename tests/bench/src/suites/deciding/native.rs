//! npcc, and idiomatic Rust.

use std::time::Duration;

use npcc_core::model::{FAR, Input};
use npcc_runtime::{Entity, World};

use super::Decider;
use crate::behaviors;
use crate::guard::{self, Event, Guard, Post, Senses};
use crate::measure::time;

pub struct Npcc {
    world: World,
    player: Entity,
    guards: Vec<(Entity, [f32; 3])>,
}

impl Npcc {
    pub fn new(posts: &[Post]) -> Self {
        let mut world = World::new(0);
        let ty = world.add_type(&behaviors::load("guard")).unwrap();
        let player = world.spawn_player([0.0; 3], 0.0).unwrap();
        let guards = posts.iter().map(|post| (post.spawn(&mut world, ty), post.pos)).collect();
        Self { world, player, guards }
    }
}

impl Decider for Npcc {
    fn sense(&mut self, senses: &[Senses]) {
        let mask = |on: bool| if on { u32::MAX } else { 0 };
        for (&(guard, pos), senses) in self.guards.iter().zip(senses) {
            let mut set = |input: Input, words: &[u32]| self.world.set_input(guard, &input, words).unwrap();
            set(Input::Seen, &[mask(senses.sighting.is_some())]);
            set(Input::Target, &[senses.sighting.map_or(0, |_| self.player.to_bits() as u32)]);
            set(Input::TargetPos, &senses.sighting.map_or(pos, |sighting| sighting.pos).map(f32::to_bits));
            set(Input::TargetDist, &[senses.sighting.map_or(FAR, |sighting| sighting.distance).to_bits()]);
            set(Input::Heard, &[mask(senses.noise.is_some())]);
            set(Input::NoisePos, &senses.noise.unwrap_or(pos).map(f32::to_bits));
        }
    }

    fn decide(&mut self, _: u32) -> Duration {
        time(|| self.world.decide_alone())
    }

    fn rules(&mut self) -> Vec<u8> {
        guard::rules_in(&self.world)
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
