//! Senses among many: two armies mingled on one field, and a din of noises.

use npcc_runtime::{Behavior, Message, NoiseKind, Point, World};

use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};
use crate::stage::Stage;

/// The populations that growth is measured between, at equal density.
pub const SIZES: [usize; 2] = [10_000, 100_000];
const SQUARE_METRES_EACH: f32 = 4.0;
const NPCS_FOR_EACH_NOISE: usize = 100;

pub fn run(report: &mut Report) {
    let soldier = behaviors::load("soldier");
    let [mut small, mut large] = SIZES.map(|count| {
        let mut world = scattered(&soldier, count);
        let soldiers: Vec<_> = world.npcs().map(|npc| npc.entity()).collect();
        let faction = world.prop(world.types().next().unwrap(), "faction").unwrap();
        soldiers[count / 2..].iter().for_each(|&blue| world.set(blue, faction, 1.0).unwrap());
        (0..10).for_each(|_| world.tick());
        let engaged = world.npcs().filter(|npc| npc.path() != ["otherwise"]).count();
        assert!(engaged > count * 9 / 10, "only {engaged} of {count} soldiers see an enemy");
        world
    });
    growth(report, "Two armies", &mut || time(|| small.tick()), &mut || time(|| large.tick()));

    let listener = behaviors::load("listener");
    let [mut small, mut large] = SIZES.map(|count| {
        let (mut world, mut random) = (scattered(&listener, count), fastrand::Rng::with_seed(5));
        move || {
            for _ in 0..count / NPCS_FOR_EACH_NOISE {
                world.send(Message::Stimulus {
                    pos: place(&mut random, count),
                    loudness: 20.0,
                    kind: NoiseKind::Noise,
                });
            }
            time(|| world.tick())
        }
    });
    growth(report, "A noise for every 100 NPCs on every tick", &mut small, &mut large);
}

/// Reports the time per NPC at the larger of [`SIZES`] against that at the smaller.
pub fn growth(report: &mut Report, work: &str, small: &mut Tick<'_>, large: &mut Tick<'_>) {
    let [small, large] = in_turns(8, 5, [small, large]);
    let (small, large) = (small.per(SIZES[0]), large.per(SIZES[1]));
    let work = format!("{work}, {} against {}", grouped(SIZES[1]), grouped(SIZES[0]));
    report.ratio(&work, &format!("{large:.1} ns; {small:.1} ns"), large / small, Target::AtMost(2.0));
}

type Tick<'a> = dyn FnMut() -> std::time::Duration + 'a;

/// The side of the square that a population stands in.
pub fn side(count: usize) -> f32 {
    (count as f32 * SQUARE_METRES_EACH).sqrt()
}

fn place(random: &mut fastrand::Rng, count: usize) -> Point {
    [random.f32() * side(count), 0.0, random.f32() * side(count)]
}

/// One thread, and NPCs in no order, which is the worst case for caches.
pub fn scattered(behavior: &Behavior, count: usize) -> World {
    Stage { random: fastrand::Rng::with_seed(3), ..Stage::open(side(count)) }.with(behavior, count).world
}
