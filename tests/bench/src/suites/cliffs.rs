//! Pairs of worlds that should cost about the same, though a simple runtime would find the second far harder.

use fastrand::Rng;
use npcc_runtime::{Behavior, Point, World};

use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

const MANY: usize = 200_000;
const SQUARE_METRES_EACH: f32 = 10.0;

pub fn run(report: &mut Report) {
    let (guard, watcher) = (sentry("guard", "players"), sentry("watcher", "all"));
    let guards = || Field::of(MANY).with(&guard, MANY, 1.0).with_players(4);
    compare(report, "One NPC watches 200,000", [guards(), guards().with(&watcher, 1, 1.0)], 3.0);

    let rival = sentry("rival", "players+others");
    let split = |types| (0..types).fold(Field::of(10_000), |field, _| field.with(&rival, 10_000 / types, 1.0));
    compare(report, "100 types that watch each other, against 2", [2, 100].map(split), 3.0);

    let spreads = |behavior, count| [1.0, 0.0].map(|spread| Field::of(count).with(behavior, count, spread));
    compare(report, "3,000 that watch each other, on one spot", spreads(&watcher, 3000), 3.0);

    let talker = |share: usize| {
        let rule = format!("rule('say').when(me.id.lt({share})).do(act.custom('hello', me.id))");
        behavior(&format!("name: 'talker', rules: ({{ me, act, rule }}) => [{rule}]"))
    };
    let talkers = [64, MANY].map(|share| Field::of(MANY).with(&talker(share), MANY, 1.0));
    compare(report, "A backlog of 200,000 custom events", talkers, 3.0);

    for players in [4, 100, 2000] {
        let mut pair = [(); 2].map(|()| Field::of(MANY).with(&guard, MANY, 1.0).with_players(players));
        pair[1].world.set_awake_limit(Some(1000));
        compare(report, &format!("1,000 awake of 200,000, with {} players", grouped(players)), pair, 1.0);
    }
}

fn compare(report: &mut Report, work: &str, mut fields: [Field; 2], most: f64) {
    fields.iter_mut().for_each(|field| (0..3).for_each(|_| field.world.tick()));
    let [easy, hard] = &mut fields;
    let times = in_turns(4, 4, [&mut || time(|| easy.world.tick()), &mut || time(|| hard.world.tick())]);
    let [easy, hard] = times.map(|times| times.percentile(0.5) / 1e6);
    report.ratio(work, &format!("{hard:.2} ms; {easy:.2} ms"), hard / easy, Target::AtMost(most));
}

fn behavior(fields: &str) -> Behavior {
    behaviors::from_source(&format!("import {{ npc }} from '@npcc/sdk'\nexport default npc({{ {fields} }})"))
}

/// Strolls, and faces whom it sees.
fn sentry(name: &str, targets: &str) -> Behavior {
    behavior(&format!(
        "name: '{name}', senses: {{ sight: {{ range: 12, fov: 110 }}, targets: '{targets}' }},
         rules: ({{ sensed, act, rule }}) => [rule('stare').when(sensed.seen).do(act.face(sensed.target))],
         otherwise: ({{ me, act }}) => act.wander(me.home, 4, 1.4)"
    ))
}

/// A square of open ground, on one thread.
struct Field {
    world: World,
    side: f32,
    random: Rng,
}

impl Field {
    fn of(count: usize) -> Self {
        let mut world = World::new(0);
        world.set_threads(1);
        Self { world, side: (count as f32 * SQUARE_METRES_EACH).sqrt(), random: Rng::with_seed(9) }
    }

    /// `spread` is the share of the side that they cover.
    fn with(mut self, behavior: &Behavior, count: usize, spread: f32) -> Self {
        let ty = self.world.add_type(behavior).unwrap();
        for _ in 0..count {
            let place = self.place(spread);
            self.world.spawn(ty, place, self.random.f32() * std::f32::consts::TAU).unwrap();
        }
        self
    }

    fn with_players(mut self, count: usize) -> Self {
        for _ in 0..count {
            let place = self.place(1.0);
            self.world.spawn_player(place, 0.0).unwrap();
        }
        self
    }

    fn place(&mut self, spread: f32) -> Point {
        [self.random.f32(), 0.0, self.random.f32()].map(|share| share * spread * self.side)
    }
}
