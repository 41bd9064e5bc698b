//! The whole tick, for guards on open ground: sight against four players, hearing, deciding, turning and moving.

mod idiomatic;
mod vectorised;

use std::time::Duration;

use npcc_runtime::{Behavior, Entity, Point, World};

use crate::behaviors;
use crate::guard::{self, Post};
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

/// The guard's settings, for the hand-written versions.
const RANGE: f32 = 18.0;
const EYE_ABOVE_CHEST: f32 = 0.6;
const HALF_FOV_DEGREES: f32 = 55.0;
const LOUDNESS: f32 = 40.0;
const ACCEL: f32 = 8.0;
const TURN_DEGREES: f32 = 6.0;
const DT: f32 = 1.0 / 60.0;

const SQUARE_METRES_EACH: f32 = 10.0;
const FRAME_NANOS: f64 = 1e9 / 60.0;
/// Ticks before timing starts, in which guards get up to speed and the first calls die down.
const WARM_UP: usize = 30;

/// A square of guards, with a player circling in each quarter.
pub struct Field {
    side: f32,
    pub posts: Vec<Post>,
}

impl Field {
    pub fn new(count: usize) -> Self {
        let (side, random) = ((count as f32 * SQUARE_METRES_EACH).sqrt(), &mut fastrand::Rng::with_seed(2));
        Self { side, posts: (0..count).map(|_| Post::random(random, side)).collect() }
    }

    pub fn players(&self, tick: u32) -> [Point; 4] {
        let (sin, cos) = (tick as f32 * DT * 0.2).sin_cos();
        [(1.0, 1.0), (1.0, 3.0), (3.0, 1.0), (3.0, 3.0)]
            .map(|(x, z)| [self.side * x / 4.0 + 15.0 * sin, 0.0, self.side * z / 4.0 + 15.0 * cos])
    }
}

/// The field in npcc, with its guards dealt out over `types` copies of the behaviour.
pub struct Ours<'a> {
    field: &'a Field,
    pub world: World,
    players: [Entity; 4],
}

impl<'a> Ours<'a> {
    pub fn new(field: &'a Field, behavior: &Behavior, types: usize, threads: usize) -> Self {
        let mut world = World::new(0);
        world.set_threads(threads);
        let players = field.players(0).map(|pos| world.spawn_player(pos, 0.0).unwrap());
        for posts in field.posts.chunks(field.posts.len() / types) {
            let ty = world.add_type(behavior).unwrap();
            for post in posts {
                post.spawn(&mut world, ty);
            }
        }
        let mut ours = Self { field, world, players };
        for _ in 0..WARM_UP {
            ours.tick();
        }
        ours
    }

    pub fn tick(&mut self) -> Duration {
        for (&player, pos) in self.players.iter().zip(self.field.players(self.world.next_tick() as u32)) {
            self.world.set_position(player, pos).unwrap();
        }
        time(|| self.world.tick())
    }
}

/// A hand-written tick, warmed up and given its players.
fn driven<'a>(field: &'a Field, mut step: impl FnMut(u32, &[Point; 4]) + 'a) -> impl FnMut() -> Duration + 'a {
    let mut ticks = 0..;
    let mut next = move || {
        let tick = ticks.next().unwrap();
        let players = field.players(tick);
        time(|| step(tick, &players))
    };
    for _ in 0..WARM_UP {
        next();
    }
    next
}

pub fn run(report: &mut Report) {
    let behavior = behaviors::load("guard");
    let mut per_npc = Vec::new();
    for (count, rounds) in [(10_000, 60), (100_000, 30), (1_000_000, 8)] {
        let field = Field::new(count);
        let mut ours = Ours::new(&field, &behavior, 1, 1);
        let (mut plain, mut wide) = (idiomatic::Guards::new(&field.posts), vectorised::Guards::new(&field.posts));
        let times = {
            let mut plain_tick = driven(&field, |tick, players| plain.tick(tick, players));
            let mut wide_tick = driven(&field, |tick, players| wide.tick(tick, players));
            in_turns(rounds, 8, [&mut || ours.tick(), &mut plain_tick, &mut wide_tick])
        };
        let rules = guard::rules_in(&ours.world);
        for theirs in [plain.rules(), wide.rules()] {
            // Their arithmetic rounds differently, so a guard on the very edge of a cone may differ.
            let agreeing = rules.iter().zip(&theirs).filter(|(ours, theirs)| ours == theirs).count();
            assert!(agreeing * 1000 >= count * 995, "only {agreeing} of {count} guards decided the same");
        }
        let [ours, plain, wide] = times.map(|times| times.per(count));
        let work = format!("Whole tick, open ground, {}", grouped(count));
        let target = |target| if count >= 100_000 { target } else { Target::None };
        report.versus(&work, ours, "idiomatic Rust", plain, target(Target::AtLeast(2.0)));
        report.ratio(
            &work,
            &format!("{ours:.1} ns over vectorised Rust's {wide:.1} ns"),
            ours / wide,
            target(Target::AtMost(1.5)),
        );
        per_npc.push(ours);
    }
    report.ratio(
        "Growth",
        "time per NPC at 1,000,000 over that at 100,000",
        per_npc[2] / per_npc[1],
        Target::AtMost(1.5),
    );
    a_million_in_a_frame(report, &behavior);
}

fn a_million_in_a_frame(report: &mut Report, behavior: &Behavior) {
    const COUNT: usize = 1_000_000;
    let field = Field::new(COUNT);
    let mut ours = Ours::new(&field, behavior, 1, 2);
    let bytes = ours.world.bytes_per_npc(ours.world.types().next().unwrap()).unwrap();
    let mut words = vec![1u32; COUNT * bytes / 4];
    let half = words.len() / 2;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let mut pass = || {
        let (first, second) = words.split_at_mut(half);
        let bump = |words: &mut [u32]| words.iter_mut().for_each(|word| *word = word.wrapping_add(1));
        time(|| {
            pool.join(|| bump(first), || bump(second));
        })
    };
    let [tick, pass] = in_turns(10, 8, [&mut || ours.tick(), &mut pass]).map(|times| times.percentile(0.5));
    let work = "1,000,000 guards, two threads";
    report.ratio(
        work,
        &format!("{:.1} ms over the 16.7 ms of a frame", tick / 1e6),
        tick / FRAME_NANOS,
        Target::AtMost(1.0),
    );
    report.ratio(
        work,
        &format!("over the {:.1} ms of a plain pass over the same bytes", pass / 1e6),
        tick / pass,
        Target::None,
    );
    report.ratio("Memory", "bytes per guard, routes and decision log aside", bytes as f64, Target::None);
}
