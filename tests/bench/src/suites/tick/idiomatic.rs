//! The guards' whole tick in idiomatic Rust. Like npcc, it keeps headings as unit vectors.

use npcc_runtime::Point;

use super::{ACCEL, DT, EYE_ABOVE_CHEST, HALF_FOV_DEGREES, LOUDNESS, RANGE, TURN_DEGREES};
use crate::guard::{Action, Event, Guard, Post, Senses, Sighting};

struct Walker {
    guard: Guard,
    vel: [f32; 2],
    heading: [f32; 2],
}

pub struct Guards {
    walkers: Vec<Walker>,
    events: Vec<Event>,
    noises: Vec<(usize, Point)>,
}

impl Guards {
    pub fn new(posts: &[Post]) -> Self {
        let walkers =
            posts.iter().map(|post| Walker { guard: Guard::new(post), vel: [0.0; 2], heading: [0.0, 1.0] }).collect();
        Self { walkers, events: Vec::new(), noises: Vec::new() }
    }

    pub fn tick(&mut self, tick: u32, players: &[Point; 4]) {
        let noise = |event| if let Event::Noise { by, pos } = event { Some((by, pos)) } else { None };
        self.noises.clear();
        self.noises.extend(self.events.drain(..).filter_map(noise));
        let (cone, turn) = (HALF_FOV_DEGREES.to_radians().cos(), TURN_DEGREES.to_radians().sin_cos());
        for (index, walker) in self.walkers.iter_mut().enumerate() {
            let senses = Senses { sighting: walker.look(players, cone), noise: walker.listen(index, &self.noises) };
            walker.guard.decide(index, &senses, tick, &mut self.events);
            walker.act(turn);
        }
    }

    pub fn rules(&self) -> Vec<u8> {
        self.walkers.iter().map(|walker| walker.guard.rule.unwrap() as u8).collect()
    }
}

impl Walker {
    fn offset_to(&self, point: Point) -> [f32; 2] {
        [point[0] - self.guard.pos[0], point[2] - self.guard.pos[2]]
    }

    fn look(&self, players: &[Point], cone: f32) -> Option<Sighting> {
        let mut nearest: Option<Sighting> = None;
        for (player, &pos) in (0..).zip(players) {
            let [dx, dz] = self.offset_to(pos);
            let (flat, dy) = (dx * dx + dz * dz, pos[1] - self.guard.pos[1] - EYE_ABOVE_CHEST);
            if flat + dy * dy > RANGE * RANGE || dx * self.heading[0] + dz * self.heading[1] < cone * flat.sqrt() {
                continue;
            }
            let distance = (flat + dy * dy).sqrt();
            if nearest.is_none_or(|nearest| distance < nearest.distance) {
                nearest = Some(Sighting { player, pos, distance });
            }
        }
        nearest
    }

    fn listen(&self, me: usize, noises: &[(usize, Point)]) -> Option<Point> {
        let squared = |pos: Point| (0..3).map(|axis| (pos[axis] - self.guard.pos[axis]).powi(2)).sum::<f32>();
        let others = noises.iter().filter(|(by, _)| *by != me).map(|&(_, pos)| (squared(pos), pos));
        others
            .filter(|(squared, _)| *squared <= LOUDNESS * LOUDNESS)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, pos)| pos)
    }

    fn act(&mut self, (sin, cos): (f32, f32)) {
        let (want, toward) = match self.guard.action {
            Action::Stand => ([0.0; 2], None),
            Action::Face(target) => ([0.0; 2], direction(self.offset_to(target)).map(|(direction, _)| direction)),
            Action::MoveTo(target, speed) => match direction(self.offset_to(target)) {
                Some((direction, distance)) if distance > 0.1 => {
                    let speed = speed.min((2.0 * ACCEL * distance).sqrt());
                    (direction.map(|axis| axis * speed), Some(direction))
                }
                _ => ([0.0; 2], None),
            },
        };
        self.vel = match direction([want[0] - self.vel[0], want[1] - self.vel[1]]) {
            Some(([x, z], gap)) if gap > ACCEL * DT => [self.vel[0] + x * ACCEL * DT, self.vel[1] + z * ACCEL * DT],
            _ => want,
        };
        self.guard.pos[0] += self.vel[0] * DT;
        self.guard.pos[2] += self.vel[1] * DT;
        if let Some([dx, dz]) = toward {
            let [x, z] = self.heading;
            let sin = if dx * z - dz * x >= 0.0 { sin } else { -sin };
            self.heading = if dx * x + dz * z >= cos { [dx, dz] } else { [x * cos + z * sin, z * cos - x * sin] };
        }
    }
}

fn direction([x, z]: [f32; 2]) -> Option<([f32; 2], f32)> {
    let length = (x * x + z * z).sqrt();
    (length > 0.0).then(|| ([x / length, z / length], length))
}
