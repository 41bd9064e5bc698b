//! Checkpoints for rollback beside a plain copy of as many bytes, and snapshots for scale.

use std::cell::RefCell;
use std::hint::black_box;

use npcc_runtime::Checkpoint;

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
            1,
            5,
            [&mut || time(|| drop(world.borrow().snapshot())), &mut || {
                time(|| drop(world.borrow_mut().restore(&snapshot).unwrap()))
            }],
        );
        let (saving, restoring, each) =
            (saving.per(1) / 1e6, restoring.per(1) / 1e6, snapshot.as_bytes().len() / count);
        report.figure(
            &format!("Snapshot, {guards}"),
            &format!("{saving:.1} ms to save, {restoring:.1} ms to restore, {each} bytes each"),
        );
    }
}
