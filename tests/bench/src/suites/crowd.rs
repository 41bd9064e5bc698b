//! Crowds, against DetourCrowd and `dodgy_2d`: speed in a square of 10,000, and quality in a circle of 250.

#[cfg(detour)]
mod detour;
mod dodgy;

use std::f32::consts::TAU;

use npcc_runtime::{Behavior, World};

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
const ARRIVED_WITHIN: f32 = 1.0;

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
    ("DetourCrowd", 10.0, |trips| Box::new(detour::Detour::new(trips))),
    ("dodgy_2d", 3.0, |trips| Box::new(dodgy::Dodgy::new(trips))),
];

pub fn run(report: &mut Report) {
    let walker = behaviors::load("walker");
    let warm = |mut crowd: Box<dyn Crowd>| {
        (0..WARM_UP).for_each(|_| crowd.tick());
        move || time(|| crowd.tick())
    };
    let [mut small, mut large] = SIZES.map(|count| warm(Box::new(ours(&walker, &square(count)))));
    growth(report, "Crowd", &mut small, &mut large);

    let (count, trips) = (SIZES[0], square(SIZES[0]));
    for &(peer, target, start) in PEERS {
        let [ours, theirs] = in_turns(8, 5, [&mut warm(Box::new(ours(&walker, &trips))), &mut warm(start(&trips))]);
        report.versus(
            &format!("Crowd, {}", grouped(count)),
            ours.per(count),
            peer,
            theirs.per(count),
            Target::AtLeast(target),
        );
    }
    let trips = circle(250);
    report.figure("A circle of 250 swaps sides, npcc", &judge(&mut ours(&walker, &trips), &trips));
    for &(peer, _, start) in PEERS {
        report.figure(&format!("A circle of 250 swaps sides, {peer}"), &judge(&mut *start(&trips), &trips));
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

/// Runs a crowd until all have arrived, or for three times the straight walk.
fn judge(crowd: &mut dyn Crowd, trips: &[Trip]) -> String {
    const SAMPLE_EVERY: usize = 10;
    let gap = |a: Place, b: Place| (a[0] - b[0]).hypot(a[1] - b[1]);
    let straight = 2.0 * CIRCLE_RADIUS / SPEED / DT;
    let (mut arrivals, mut samples, mut near) = (vec![None; trips.len()], 0, [0; 2]);
    for tick in (0..3 * straight as usize).step_by(SAMPLE_EVERY) {
        let places = crowd.places();
        for (index, &place) in places.iter().enumerate() {
            let others = places.iter().enumerate().filter(|&(other, _)| other != index);
            let nearest = others.map(|(_, &other)| gap(place, other)).fold(f32::MAX, f32::min);
            near = [near[0] + usize::from(nearest < RADIUS), near[1] + usize::from(nearest < 1.9 * RADIUS)];
            samples += 1;
            if gap(place, trips[index].to) < ARRIVED_WITHIN {
                arrivals[index].get_or_insert(tick as f32 / straight);
            }
        }
        if arrivals.iter().all(Option::is_some) {
            break;
        }
        (0..SAMPLE_EVERY).for_each(|_| crowd.tick());
    }
    let times: Vec<f32> = arrivals.into_iter().flatten().collect();
    let (mean, last) = (times.iter().sum::<f32>() / times.len() as f32, times.iter().copied().fold(0.0, f32::max));
    let [deep, touching] = near.map(|count| 100.0 * count as f32 / samples as f32);
    format!(
        "{} arrive, in {mean:.2} times the straight walk on average and {last:.2} at worst; \
         {touching:.2}% overlap another, {deep:.2}% by over a radius",
        times.len()
    )
}

fn ours(walker: &Behavior, trips: &[Trip]) -> World {
    let mut world = World::new(0);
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
