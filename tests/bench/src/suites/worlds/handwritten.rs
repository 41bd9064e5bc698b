//! The siege as a Rust programmer would write it for this one game: a grid for each army, rays through the tiles, a flow
//! field to each rally point made beforehand, and `dodgy_2d` for avoidance.
//!
//! It does less than npcc where that is quicker. A trooper looks for a new target only when its ray finds the old one hidden,
//! or on one tick in eight, and charges straight at what it has seen.

use std::borrow::Cow;
use std::collections::VecDeque;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use npcc_nav::Mask;

use crate::stage::Stage;

const DT: f32 = 1.0 / 60.0;
const RANGE: f32 = 14.0;
/// The cosine of half the field of view.
const CONE: f32 = 0.1736;
/// Along the ground, to a chest that is 1.5 m from the eye.
const REACH: f32 = 1.37;
const RADIUS: f32 = 0.35;
const ACCEL: f32 = 8.0;
const LOOK_EVERY: usize = 8;
const NEIGHBOURS: usize = 8;
/// How far neighbours are looked for, and the side of a cell.
const NEAR: f32 = 3.5;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.1, time_horizon: 1.5, obstacle_time_horizon: 1.0 };

pub struct Siege {
    walls: Mask,
    side: usize,
    armies: [Army; 2],
    tick: usize,
    pub attacks: usize,
}

#[derive(Default)]
struct Army {
    bodies: Vec<Agent>,
    minds: Vec<Mind>,
    /// By tile, the way to the rally point.
    field: Vec<Vec2>,
    /// By cell, where its bodies start in `sorted`.
    starts: Vec<u32>,
    sorted: Vec<(Vec2, u32)>,
    columns: usize,
}

#[derive(Default)]
struct Mind {
    heading: Vec2,
    target: Option<u32>,
    last_seen: Vec2,
    forgets_at: usize,
    next_strike: usize,
    wanted: Vec2,
}

impl Siege {
    /// With the stage's walls, and its troopers where they stand.
    pub fn like(stage: &Stage) -> Self {
        let (walls, side) = (stage.walls.clone().unwrap(), stage.side as usize);
        let mut armies = [0, 1].map(|faction| {
            let [x, _, z] = super::rally(stage.side, faction);
            Army {
                field: flow_field(&walls, side, [x as i32, z as i32]),
                columns: (stage.side / NEAR) as usize + 1,
                ..Army::default()
            }
        });
        for npc in stage.world.npcs() {
            let (army, pose) = (&mut armies[npc.npc_type().index()], stage.world.pose(npc.entity()).unwrap());
            let position = Vec2::new(pose.pos[0], pose.pos[2]);
            army.bodies.push(Agent { position, velocity: Vec2::ZERO, radius: RADIUS, avoidance_responsibility: 1.0 });
            army.minds.push(Mind { heading: pose.heading.into(), ..Mind::default() });
        }
        Self { walls, side, armies, tick: 0, attacks: 0 }
    }

    pub fn tick(&mut self) {
        self.armies.iter_mut().for_each(Army::sort);
        for own in 0..2 {
            let mut minds = std::mem::take(&mut self.armies[own].minds);
            let (army, foes, mut near, mut neighbours) =
                (&self.armies[own], &self.armies[1 - own], Vec::new(), Vec::new());
            for (index, (mind, body)) in minds.iter_mut().zip(&army.bodies).enumerate() {
                self.look(mind, body.position, foes, (index + self.tick).is_multiple_of(LOOK_EVERY), &mut near);
                let to_foe = mind.last_seen - body.position;
                if mind.target.is_some() && to_foe.length_squared() < REACH * REACH {
                    if self.tick >= mind.next_strike {
                        (mind.next_strike, self.attacks) = (self.tick + 30, self.attacks + 1);
                    }
                    (mind.wanted, mind.heading) = (Vec2::ZERO, to_foe.normalize_or(mind.heading));
                    continue;
                }
                let preferred = match self.tick < mind.forgets_at {
                    true => to_foe.clamp_length_max(1.0) * 3.0,
                    false => army.field[body.position.y as usize * self.side + body.position.x as usize] * 2.0,
                };
                army.around(body.position, NEAR, &mut near, |_, other| other as usize != index);
                if near.len() > NEIGHBOURS {
                    near.select_nth_unstable(NEIGHBOURS);
                }
                neighbours.clear();
                neighbours.extend(
                    near.iter().take(NEIGHBOURS).map(|&(_, other)| Cow::Borrowed(&army.bodies[other as usize])),
                );
                mind.wanted = body.compute_avoiding_velocity(&neighbours, &[], preferred, 3.0, DT, &OPTIONS);
                mind.heading = mind.heading.lerp(preferred, 0.1).normalize_or(mind.heading);
            }
            drop(neighbours);
            self.armies[own].minds = minds;
        }
        for army in &mut self.armies {
            army.bodies.iter_mut().zip(&army.minds).for_each(|(body, mind)| step(body, mind.wanted, &self.walls));
        }
        self.tick += 1;
    }

    fn look(&self, mind: &mut Mind, eye: Vec2, foes: &Army, is_due: bool, near: &mut Vec<(u32, u32)>) {
        let place = |foe: u32| foes.bodies[foe as usize].position;
        let is_ahead = |offset: Vec2| offset.dot(mind.heading) >= CONE * offset.length();
        let is_seen =
            |foe: u32| place(foe).distance_squared(eye) <= RANGE * RANGE && is_clear(&self.walls, eye, place(foe));
        let has_lost = mind.target.is_some_and(|foe| !is_ahead(place(foe) - eye) || !is_seen(foe));
        if is_due || has_lost {
            foes.around(eye, RANGE, near, |offset, _| is_ahead(offset));
            near.sort_unstable();
            mind.target = near.iter().take(16).map(|&(_, foe)| foe).find(|&foe| is_seen(foe));
        }
        if let Some(foe) = mind.target {
            (mind.last_seen, mind.forgets_at) = (place(foe), self.tick + 180);
        }
    }
}

impl Army {
    fn line(&self, along: f32) -> usize {
        ((along / NEAR) as usize).min(self.columns - 1)
    }

    fn sort(&mut self) {
        let (mut starts, mut sorted) = (std::mem::take(&mut self.starts), std::mem::take(&mut self.sorted));
        let cell = |body: &Agent| self.line(body.position.y) * self.columns + self.line(body.position.x);
        starts.clear();
        starts.resize(self.columns * self.columns + 1, 0);
        self.bodies.iter().for_each(|body| starts[cell(body)] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        sorted.resize(self.bodies.len(), Default::default());
        for (body, index) in self.bodies.iter().zip(0..) {
            let start = &mut starts[cell(body)];
            *start -= 1;
            sorted[*start as usize] = (body.position, index);
        }
        (self.starts, self.sorted) = (starts, sorted);
    }

    /// Lists those within a radius that are wanted, each after the bits of its squared distance.
    fn around(&self, centre: Vec2, radius: f32, found: &mut Vec<(u32, u32)>, is_wanted: impl Fn(Vec2, u32) -> bool) {
        found.clear();
        let (left, right) = (self.line(centre.x - radius), self.line(centre.x + radius));
        for row in self.line(centre.y - radius)..=self.line(centre.y + radius) {
            let [first, end] = [left, right + 1].map(|column| self.starts[row * self.columns + column] as usize);
            for &(position, index) in &self.sorted[first..end] {
                let offset = position - centre;
                if offset.length_squared() <= radius * radius && is_wanted(offset, index) {
                    found.push((offset.length_squared().to_bits(), index));
                }
            }
        }
    }
}

fn is_open(walls: &Mask, at: Vec2) -> bool {
    at.min_element() >= 0.0 && walls.is_blocked(at.x as i32, at.y as i32) == Some(false)
}

/// Slides along walls, an axis at a time.
fn step(body: &mut Agent, wanted: Vec2, walls: &Mask) {
    body.velocity += (wanted - body.velocity).clamp_length_max(ACCEL * DT);
    for axis in [Vec2::X, Vec2::Y] {
        let step = body.velocity * axis * DT;
        match is_open(walls, body.position + step + step.signum() * axis * RADIUS) {
            true => body.position += step,
            false => body.velocity -= body.velocity * axis,
        }
    }
}

/// Steps from tile to tile along a line.
fn is_clear(walls: &Mask, from: Vec2, to: Vec2) -> bool {
    let (mut tile, last, way) = (from.as_ivec2(), to.as_ivec2(), (to - from).signum());
    let per_tile = (to - from).abs().recip();
    let mut leaves = (tile.as_vec2() + way.max(Vec2::ZERO) - from).abs() * per_tile;
    (0..(last - tile).abs().element_sum()).all(|_| {
        let axis = usize::from(leaves.y < leaves.x);
        (tile[axis], leaves[axis]) = (tile[axis] + way[axis] as i32, leaves[axis] + per_tile[axis]);
        walls.is_blocked(tile.x, tile.y) == Some(false)
    })
}

/// Each tile points down the slope of its distance from the goal.
fn flow_field(walls: &Mask, side: usize, goal: [i32; 2]) -> Vec<Vec2> {
    let index = |[x, z]: [i32; 2]| (walls.is_blocked(x, z) == Some(false)).then(|| z as usize * side + x as usize);
    let beside = |[x, z]: [i32; 2]| [[x + 1, z], [x - 1, z], [x, z + 1], [x, z - 1]];
    let (mut steps, mut field) = (vec![u32::MAX; side * side], vec![Vec2::ZERO; side * side]);
    let mut open = VecDeque::from([goal]);
    steps[index(goal).unwrap()] = 0;
    while let Some(tile) = open.pop_front() {
        let here = index(tile).unwrap();
        for (next, at) in beside(tile).into_iter().filter_map(|next| Some((next, index(next)?))) {
            if steps[at] == u32::MAX {
                steps[at] = steps[here] + 1;
                open.push_back(next);
            } else if steps[at] < steps[here] {
                field[here] += Vec2::new((next[0] - tile[0]) as f32, (next[1] - tile[1]) as f32);
            }
        }
        field[here] = field[here].normalize_or_zero();
    }
    field
}
