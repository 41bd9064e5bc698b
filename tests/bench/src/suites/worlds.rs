//! Worlds like those of real games, from their first tick: a siege, a horde and a village.

mod handwritten;

use std::time::Duration;

use npcc_runtime::{Behavior, Entity, Event, Point, World};

use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};
use crate::stage::{ROOM, Stage};

const SIEGE: usize = 20_000;
const TICKS_IN_A_TURN: usize = 10;
const FRAME_MILLIS: f64 = 1e3 / 60.0;

pub fn run(report: &mut Report) {
    let [trooper, zombie, villager] = ["trooper", "zombie", "villager"].map(behaviors::load);
    on_one_thread_and_two(report, "Siege", 400, || Game::from(siege(&trooper, SIEGE)));
    on_one_thread_and_two(report, "Horde", 600, || horde(&zombie, 10_000));
    on_one_thread_and_two(report, "Village", 900, || Game::from(village(&villager, 20_000)));

    let stage = siege(&trooper, SIEGE);
    let (mut theirs, mut ours) = (handwritten::Siege::like(&stage), Game::from(stage));
    let times = in_turns(40, TICKS_IN_A_TURN, [&mut || ours.tick(), &mut || time(|| theirs.tick())]);
    let apart = ours.attacks.abs_diff(theirs.attacks);
    assert!(apart * 10 <= ours.attacks, "{} attacks against the peer's {}", ours.attacks, theirs.attacks);
    let [ours, theirs] = times.map(|times| times.mean() / SIEGE as f64);
    report.versus(&format!("Siege, {}", grouped(SIEGE)), ours, "hand-written Rust with dodgy_2d", theirs, Target::None);

    let mut large = Game::from(siege(&trooper, 10 * SIEGE));
    large.world.set_threads(2);
    let [ticks] = in_turns(1, 400, [&mut || large.tick()]);
    let (work, millis) = (format!("Siege, {}, two threads", grouped(10 * SIEGE)), ticks.mean() / 1e6);
    let measured =
        format!("{millis:.1} ms over the 16.7 ms of a frame; 99th percentile {:.1} ms", ticks.percentile(0.99) / 1e6);
    report.ratio(&work, &measured, millis / FRAME_MILLIS, Target::AtMost(1.0));
}

fn on_one_thread_and_two(report: &mut Report, name: &str, ticks: usize, build: impl Fn() -> Game) {
    let (mut one, mut two) = (build(), build());
    two.world.set_threads(2);
    let [alone, together] =
        in_turns(ticks / TICKS_IN_A_TURN, TICKS_IN_A_TURN, [&mut || one.tick(), &mut || two.tick()]);
    assert_eq!(one.world.hash(), two.world.hash());
    let count = one.world.npcs().count();
    let (work, [slow, median]) =
        (format!("{name}, {}", grouped(count)), [0.99, 0.5].map(|it| alone.percentile(it) / 1e6));
    let [alone, together] = [alone, together].map(|times| times.mean() / count as f64);
    report.versus(&format!("{work}, two threads"), together, "one thread", alone, Target::AtLeast(1.7));
    let measured = format!("99th-percentile tick {slow:.2} ms over the median {median:.2} ms");
    report.ratio(&work, &measured, slow / median, Target::AtMost(2.0));
}

struct Game {
    world: World,
    /// A player who runs across the level.
    runner: Option<Entity>,
    attacks: usize,
}

impl From<Stage> for Game {
    fn from(stage: Stage) -> Self {
        Self { world: stage.world, runner: None, attacks: 0 }
    }
}

impl Game {
    fn tick(&mut self) -> Duration {
        if let Some(runner) = self.runner {
            let [x, y, z] = self.world.pose(runner).unwrap().pos;
            self.world.set_position(runner, [x + 0.06, y, z + 0.03]).unwrap();
        }
        let taken = time(|| self.world.tick());
        self.attacks += self.world.events().iter().filter(|event| matches!(event, Event::Attack { .. })).count();
        taken
    }
}

/// Two armies, with 7 m² for each trooper. They start mingled in the middle third, and march for the far edge.
fn siege(trooper: &Behavior, count: usize) -> Stage {
    let mut stage = Stage::rooms(((count as f32 * 7.4).sqrt() as usize).next_multiple_of(ROOM), 4);
    for (faction, ground) in [0.0..0.67, 0.33..1.0].into_iter().enumerate() {
        for npc in stage.spawn(trooper, count / 2, |stage| stage.place_in(ground.clone())) {
            stage.set(npc, "faction", faction as f32);
            stage.set(npc, "rally", rally(stage.side, faction));
        }
    }
    stage
}

fn rally(side: f32, faction: usize) -> Point {
    let middle = (side as usize / 2).next_multiple_of(ROOM) + ROOM / 2;
    [[side - 24.0, 24.0][faction], 0.0, middle as f32]
}

/// All of a forest's zombies make for one running player.
fn horde(zombie: &Behavior, count: usize) -> Game {
    let mut stage = Stage::forest(256);
    let runner = stage.world.spawn_player([120.0, 0.0, 120.0], 0.0).unwrap();
    stage.spawn(zombie, count, Stage::place).into_iter().for_each(|npc| stage.set(npc, "prey", Some(runner)));
    Game { runner: Some(runner), ..stage.into() }
}

/// Errands are in the same room or one beside it.
fn village(villager: &Behavior, count: usize) -> Stage {
    let mut stage = Stage::rooms(512, 2).with_players(16);
    for npc in stage.spawn(villager, count, Stage::place) {
        let [x, y, z] = stage.world.pose(npc).unwrap().pos;
        for errand in ["well", "field"] {
            let [x, z] = [x, z].map(|along| (along as isize / ROOM as isize + stage.random.isize(-1..=1)).clamp(0, 31));
            let [x, z] = [x, z].map(|room| (room * ROOM as isize) as f32 + 3.0 + 10.0 * stage.random.f32());
            stage.set(npc, errand, [x, y, z]);
        }
        for need in ["thirst", "fatigue"] {
            let level = stage.random.f32();
            stage.set(npc, need, level);
        }
    }
    stage
}
