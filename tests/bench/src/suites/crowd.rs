//! Crowds, against DetourCrowd and `dodgy_2d`: speed in a square of 10,000, quality in a circle of 250, and both in a town.

#[cfg(detour)]
mod detour;
mod dodgy;
mod quality;
#[cfg(detour)]
pub mod town;

use std::f32::consts::TAU;

use npcc_nav::Level;
use npcc_runtime::{Behavior, World};

use self::quality::judge;
use super::armies::{SIZES, growth, side};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

/// The walker's settings, for the peers.
const RADIUS: f32 = 0.35;
const SPEED: f32 = 1.4;
const DT: f32 = 1.0 / 60.0;

/// Ticks before timing starts, in which walkers get up to speed and into each other's way.
const WARM_UP: usize = 40;
const CIRCLE_RADIUS: f32 = 40.0;

type Place = [f32; 2];

#[derive(Clone, Copy)]
#[repr(C)]
struct Trip {
    from: Place,
    to: Place,
}

trait Crowd {
    fn tick(&mut self);
    fn places(&self) -> Vec<Place>;
}

/// A peer's name, how many times faster we mean to be, and how to set it going.
type Peer = (&'static str, f64, fn(&[Trip]) -> Box<dyn Crowd>);

const PEERS: &[Peer] = &[
    #[cfg(detour)]
    ("DetourCrowd", 10.0, |trips| Box::new(detour::Detour::new(trips, None))),
    ("dodgy_2d", 3.0, |trips| Box::new(dodgy::Dodgy::new(trips))),
];

pub fn run(report: &mut Report) {
    let walker = behaviors::load("walker");
    let warm = |mut crowd: Box<dyn Crowd>| {
        (0..WARM_UP).for_each(|_| crowd.tick());
        move || time(|| crowd.tick())
    };
    let [mut small, mut large] = SIZES.map(|count| warm(Box::new(ours(&walker, &square(count), None))));
    growth(report, "Crowd", &mut small, &mut large);

    let (count, trips) = (SIZES[0], square(SIZES[0]));
    for &(peer, target, start) in PEERS {
        let [ours, theirs] =
            in_turns(8, 5, [&mut warm(Box::new(ours(&walker, &trips, None))), &mut warm(start(&trips))]);
        report.versus(
            &format!("Crowd, {}", grouped(count)),
            ours.per(count),
            peer,
            theirs.per(count),
            Target::AtLeast(target),
        );
    }
    let (trips, lengths) = (circle(250), [2.0 * CIRCLE_RADIUS; 250]);
    report.figure("A circle of 250 swaps sides, npcc", &judge(&mut ours(&walker, &trips, None), &trips, &lengths));
    for &(peer, _, start) in PEERS {
        report.figure(&format!("A circle of 250 swaps sides, {peer}"), &judge(&mut *start(&trips), &trips, &lengths));
    }
}

/// Walkers in no order, spread evenly over a square, each bound for another's place.
fn square(count: usize) -> Vec<Trip> {
    let (mut random, across) = (fastrand::Rng::with_seed(4), count.isqrt());
    let spacing = side(count) / across as f32;
    let mut places: Vec<Place> = (0..count)
        .map(|index| [index % across, index / across].map(|line| line as f32 * spacing + random.f32()))
        .collect();
    random.shuffle(&mut places);
    (0..count).map(|index| Trip { from: places[index], to: places[(index + 1) % count] }).collect()
}

/// A little out of true, since perfect symmetry can stall reciprocal avoidance.
fn circle(count: usize) -> Vec<Trip> {
    let mut random = fastrand::Rng::with_seed(6);
    let trip = |index| {
        let (sin, cos) = ((index as f32 + 0.1 * random.f32()) / count as f32 * TAU).sin_cos();
        Trip { from: [sin, cos].map(|part| part * CIRCLE_RADIUS), to: [sin, cos].map(|part| -part * CIRCLE_RADIUS) }
    };
    (0..count).map(trip).collect()
}

fn ours(walker: &Behavior, trips: &[Trip], level: Option<Level>) -> World {
    let mut world = World::new(0);
    if let Some(level) = level {
        world.set_level(level).unwrap();
    }
    world.set_threads(1);
    let ty = world.add_type(walker).unwrap();
    let goal = world.prop(ty, "goal").unwrap();
    for &Trip { from, to } in trips {
        let npc = world.spawn(ty, [from[0], 0.0, from[1]], 0.0).unwrap();
        world.set(npc, goal, [to[0], 0.0, to[1]]).unwrap();
    }
    world
}

impl Crowd for World {
    fn tick(&mut self) {
        World::tick(self);
    }

    fn places(&self) -> Vec<Place> {
        self.npcs().map(|npc| npc.pose().pos).map(|[x, _, z]| [x, z]).collect()
    }
}
