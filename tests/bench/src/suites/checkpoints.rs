//! Checkpoints for rollback beside a plain copy of as many bytes, and restoring a snapshot beside saving it.

use std::cell::RefCell;
use std::hint::black_box;

use npcc_nav::{Body, Level, LevelSpec, Solid};
use npcc_runtime::{Checkpoint, World};

use super::tick::{Field, Ours};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

pub fn run(report: &mut Report) {
    let guard = behaviors::load("guard");
    for count in [1_000, 10_000, 100_000] {
        let field = Field::new(count);
        let mut world = Ours::new(&field, &guard, 1, 1).world;
        (0..30).for_each(|_| world.tick());
        let mut checkpoint = Checkpoint::default();
        world.checkpoint(&mut checkpoint);
        let (source, mut copy) = (vec![1u8; checkpoint.size()], vec![2u8; checkpoint.size()]);
        let (world, checkpoint) = (RefCell::new(world), RefCell::new(checkpoint));
        let [plain, taking, returning] = in_turns(
            10,
            10,
            [
                &mut || time(|| black_box(&mut copy).copy_from_slice(black_box(&source))),
                &mut || time(|| world.borrow().checkpoint(&mut checkpoint.borrow_mut())),
                &mut || time(|| world.borrow_mut().roll_back(&checkpoint.borrow()).unwrap()),
            ],
        );
        let guards = format!("{} guards", grouped(count));
        for (work, ours) in [("Checkpoint", taking), ("Rollback", returning)] {
            let [ours, plain] = [&ours, &plain].map(|samples| samples.per(1) / 1e3);
            let measured = format!("{ours:.0} µs; a copy of its {} KiB {plain:.0} µs", grouped(source.len() / 1024));
            report.ratio(&format!("{work}, {guards}"), &measured, ours / plain, Target::AtMost(2.0));
        }

        let snapshot = world.borrow().snapshot();
        let [saving, restoring] = in_turns(
            5,
            2,
            [&mut || time(|| drop(world.borrow().snapshot())), &mut || {
                time(|| drop(world.borrow_mut().restore(&snapshot).unwrap()))
            }],
        );
        let (saving, restoring, each) =
            (saving.per(1) / 1e6, restoring.per(1) / 1e6, snapshot.as_bytes().len() / count);
        let measured = format!("{restoring:.1} ms over {saving:.1} ms to save; {each} bytes each");
        report.ratio(&format!("Restoring, {guards}"), &measured, restoring / saving, Target::AtMost(3.0));
    }
    built_in_play(report, &guard);
}

/// A level to which the game has added all its boxes, restored into a world that has none yet.
fn built_in_play(report: &mut Report, guard: &npcc_runtime::Behavior) {
    const BOXES: usize = 10_000;
    let (ground, random) = (LevelSpec::flat([0.0, 0.0, 512.0, 512.0]), &mut fastrand::Rng::with_seed(7));
    let crates = std::iter::repeat_with(|| [(); 2].map(|()| random.u16(1..510).into()));
    let crates: Vec<_> =
        crates.map(|[x, z]| Solid { min: [x, 0.0, z], max: [x + 1.0, 2.0, z + 1.0] }).take(BOXES).collect();
    let bare = || {
        let mut world = World::new(0);
        world.set_level(Level::new(ground.clone()).unwrap()).unwrap();
        world.add_type(guard).unwrap();
        world
    };
    let mut played = bare();
    crates.iter().for_each(|&solid| _ = played.add_box(solid).unwrap());
    let (snapshot, mut whole) = (played.snapshot(), ground.clone());
    whole.boxes = crates;
    let mut restore = || {
        let mut world = bare();
        time(|| drop(world.restore(&snapshot).unwrap()))
    };
    let mut build = || time(|| drop(Level::new(whole.clone()).unwrap().walkable(Body::default())));
    let [restoring, building] = in_turns(5, 1, [&mut restore, &mut build]).map(|times| times.per(1) / 1e6);
    let (work, measured) = (
        format!("Restoring {} boxes added in play", grouped(BOXES)),
        format!("{restoring:.0} ms over {building:.0} ms to build that level"),
    );
    report.ratio(&work, &measured, restoring / building, Target::AtMost(2.0));
}
