//! `@npcc/runtime` under node: beside the native runtime, and beside the libraries that web games use.

use std::time::Duration;

use npcc_runtime::{Point, World};
use serde_json::{Value, json};

use super::tick::{Field, Ours};
use super::trees;
use crate::behaviors;
use crate::measure::{Samples, in_turns};
use crate::node::Script;
use crate::report::{Report, Target, grouped};

/// Ticks before timing starts, in which node optimises and everyone gets going.
const WARM_UP: usize = 120;
/// Ticks in a turn.
const RUN: usize = 20;
const NPCS: usize = 10_000;

pub fn run(report: &mut Report) {
    let guard = behaviors::load("guard");
    for count in [NPCS, 100_000] {
        let field = Field::new(count);
        let mut native = Ours::new(&field, &guard, 1, 1);
        let (mut web, first) = (port(&native.world, Value::Null), native.world.next_tick() as u32);
        let on_web = ticking(&mut web, |tick| field.players(first + tick).into());
        let [here, there] = warm_and_time(20, || native.tick(), on_web).map(|times| times.per(count));
        assert_eq!(web.ask(&json!("hash")), format!("{:016x}", native.world.hash()));
        let work = format!("Web, whole tick, {}", grouped(count));
        report.ratio(&work, &format!("{there:.1} ns over {here:.1} ns native"), there / here, Target::AtMost(2.5));
    }

    let field = Field::new(NPCS);
    let world = Ours::new(&field, &guard, 1, 1).world;
    let posts = Vec::from_iter(field.posts.iter().map(|post| json!({ "pos": post.pos, "beat": post.beat })));
    let peer = start("yuka", json!({ "posts": posts }));
    race(report, ("guards", NPCS, 20.0), port(&world, Value::Null), ("Yuka", peer), |tick| field.players(tick).into());

    let (world, description) = trees::for_the_web(NPCS);
    let peer = start("mistreevous", description);
    race(report, ("trees", NPCS, 20.0), port(&world, Value::Null), ("mistreevous", peer), |_| Vec::new());

    #[cfg(detour)]
    for name in ["recast-navigation", "navcat"] {
        let (world, description) = super::crowd::town::for_the_web();
        let ours = port(&world, json!({ "mesh": description["mesh"] }));
        race(report, ("crowd", world.len(), 5.0), ours, (name, start(name, description)), |_| Vec::new());
    }
}

/// Gives the time of each tick. The script runs a whole turn for one order, or each short tick would start on a core that
/// has been asleep.
fn ticking(script: &mut Script, players: impl Fn(u32) -> Vec<Point>) -> impl FnMut() -> Duration {
    let mut times = (0..).step_by(RUN).flat_map(move |first| {
        let order = json!(Vec::from_iter((first..first + RUN as u32).map(&players)));
        serde_json::from_value::<Vec<f64>>(script.ask(&order)).unwrap()
    });
    move || Duration::from_secs_f64(times.next().unwrap() / 1000.0)
}

fn warm_and_time(turns: usize, mut a: impl FnMut() -> Duration, mut b: impl FnMut() -> Duration) -> [Samples; 2] {
    in_turns(WARM_UP / RUN, RUN, [&mut a, &mut b]);
    in_turns(turns, RUN, [&mut a, &mut b])
}

fn start(contender: &str, description: Value) -> Script {
    let mut script = Script::start("web/main.mjs");
    script.ask(&json!([contender, description]));
    script
}

/// A world of one type, as it now is.
fn port(world: &World, level: Value) -> Script {
    let (snapshot, behavior) = (tempfile::tempdir().unwrap(), world.behavior(world.types().next().unwrap()).unwrap());
    let path = snapshot.path().join("world.save");
    world.snapshot().write(&path).unwrap();
    start("npcc", json!({ "ir": &*behavior.model().ir, "snapshot": path, "level": level }))
}

/// The peers move in ways of their own, so each is only checked for about as much of the work done.
fn race(
    report: &mut Report,
    (work, count, target): (&str, usize, f64),
    mut ours: Script,
    (name, mut peer): (&str, Script),
    players: impl Fn(u32) -> Vec<Point>,
) {
    let times = warm_and_time(5, ticking(&mut ours, &players), ticking(&mut peer, &players));
    let [our_time, their_time] = times.map(|times| times.per(count));
    let [done, their_done] = [ours, peer].map(|mut script| script.ask(&json!(work)).as_f64().unwrap());
    assert!((0.7..1.4).contains(&(their_done / done)), "{name} got {their_done} of the {work} done, and npcc {done}");
    report.versus(&format!("Web, {work}, {}", grouped(count)), our_time, name, their_time, Target::AtLeast(target));
}
