//! `dodgy_2d` through the interface that its README prefers, which leaves finding neighbours to the game.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

use super::{Crowd, DT, Place, RADIUS, SPEED, Trip};

/// The side of a cell, and how far neighbours are looked for. It is about the least that finds eight here.
const REACH: f32 = 3.5;
const NEIGHBOURS: usize = 8;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.1, time_horizon: 1.5, obstacle_time_horizon: 1.0 };
/// Cells along each side of a table that wraps round.
const CELLS: usize = 64;

pub struct Dodgy {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    cells: Vec<Vec<(Vec2, usize)>>,
    velocities: Vec<Vec2>,
}

impl Dodgy {
    pub fn new(trips: &[Trip]) -> Self {
        let agent = |trip: &Trip| Agent {
            position: trip.from.into(),
            velocity: Vec2::ZERO,
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        Self {
            agents: trips.iter().map(agent).collect(),
            goals: trips.iter().map(|trip| trip.to.into()).collect(),
            cells: vec![Vec::new(); CELLS * CELLS],
            velocities: Vec::new(),
        }
    }
}

fn cell(position: Vec2, [across, down]: [i32; 2]) -> usize {
    let line = |metres: f32, offset| ((metres / REACH + 1024.0) as i32 + offset) as usize % CELLS;
    line(position.y, down) * CELLS + line(position.x, across)
}

impl Crowd for Dodgy {
    fn tick(&mut self) {
        self.cells.iter_mut().for_each(Vec::clear);
        for (index, agent) in self.agents.iter().enumerate() {
            self.cells[cell(agent.position, [0, 0])].push((agent.position, index));
        }
        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        self.velocities.clear();
        for (index, (agent, &goal)) in self.agents.iter().zip(&self.goals).enumerate() {
            near.clear();
            for around in 0..9 {
                let others = self.cells[cell(agent.position, [around % 3 - 1, around / 3 - 1])].iter();
                let gaps = others.map(|&(position, other)| (position.distance_squared(agent.position), other));
                near.extend(gaps.filter(|&(squared, other)| squared < REACH * REACH && other != index));
            }
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by_key(NEIGHBOURS, |(squared, _)| squared.to_bits());
            }
            neighbours.clear();
            neighbours.extend(near.iter().take(NEIGHBOURS).map(|&(_, other)| Cow::Borrowed(&self.agents[other])));
            let preferred = (goal - agent.position).clamp_length_max(1.0) * SPEED;
            self.velocities.push(agent.compute_avoiding_velocity(&neighbours, &[], preferred, SPEED, DT, &OPTIONS));
        }
        drop(neighbours);
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            agent.velocity = velocity;
            agent.position += velocity * DT;
        }
    }

    fn places(&self) -> Vec<Place> {
        self.agents.iter().map(|agent| agent.position.into()).collect()
    }
}
