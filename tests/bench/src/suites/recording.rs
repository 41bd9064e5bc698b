//! What recording adds to a game of 1,000 guards and 4 players, and how long an hour of it takes to open.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use npcc_runtime::recording::{Recording, Replay};
use npcc_runtime::{Behavior, Entity, Loader, Point};

use super::tick::{Field, Ours};
use crate::behaviors;
use crate::measure::{Samples, in_turns, time};
use crate::report::{Report, Target};

const GUARDS: usize = 1_000;
/// One keyframe and eleven hashes fall in any minute, so each timed stretch bears its share of both.
const MINUTE: u64 = 3_600;

pub fn run(report: &mut Report) {
    let (guard, field, folder) = (behaviors::load("guard"), Field::new(GUARDS), tempfile::tempdir().unwrap());
    let path = folder.path().join("hour.npcrec");
    for host_moves_guards in [false, true] {
        let [mut off, mut to_file, mut to_memory] = [(); 3].map(|()| Game::new(&field, &guard, host_moves_guards));
        to_file.ours.world.record_to_file(&path).unwrap();
        to_memory.ours.world.record_recent(60).unwrap();
        let [plain, filed, kept] =
            in_turns(60, 1, [&mut || off.minute(), &mut || to_file.minute(), &mut || to_memory.minute()]);
        to_file.ours.world.stop_recording().unwrap();
        let hash = off.ours.world.hash();
        assert_eq!([to_file.ours.world.hash(), to_memory.ours.world.hash()], [hash; 2]);

        let (game, target) = match host_moves_guards {
            false => ("1,000 guards", Target::AtMost(1.1)),
            true => ("1,000 guards that the host moves", Target::None),
        };
        for (sink, recorded) in [("a file", filed), ("memory", kept)] {
            let [on, off] = [&recorded, &plain].map(|samples| samples.per(MINUTE as usize) / 1e3);
            let measured = format!("{on:.1} µs a tick; unrecorded {off:.1} µs");
            report.ratio(&format!("Recording {game} to {sink}"), &measured, on / off, target);
        }
        open_an_hour(report, game, &path, hash);
    }
}

/// Each try starts from nothing, and goes to the tick that is furthest from a keyframe.
fn open_an_hour(report: &mut Report, game: &str, path: &Path, last_hash: u64) {
    let open_at = |minute: u64| {
        let recording = Arc::new(Recording::open(path, &Loader::default()).unwrap());
        let mut replay = Replay::new(&recording).unwrap();
        replay.seek(recording.ticks().start + minute * MINUTE - 1, || true).unwrap();
        replay.prepare().and_then(|()| replay.tick(None)).unwrap();
        assert!(replay.divergence().is_none() && (minute < 60 || replay.world().hash() == last_hash));
    };
    let times = Samples::new([1, 15, 30, 45, 60].map(|minute| time(|| open_at(minute))).into());
    let (seconds, megabytes) = (times.percentile(1.0) / 1e9, path.metadata().unwrap().len() / 1_000_000);
    let measured = format!("{seconds:.2} s at worst and {:.2} s as a rule, for {megabytes} MB", times.per(1) / 1e9);
    report.ratio(&format!("Opening an hour of {game}, in seconds"), &measured, seconds, Target::AtMost(2.0));
}

struct Game<'a> {
    ours: Ours<'a>,
    /// The guards that the host moves, and where it has them.
    bodies: Vec<(Entity, Point)>,
}

impl<'a> Game<'a> {
    fn new(field: &'a Field, guard: &Behavior, host_moves_guards: bool) -> Self {
        let mut ours = Ours::new(field, guard, 1, 1);
        let moved = ours.world.npcs().filter(|_| host_moves_guards);
        let bodies: Vec<_> = moved.map(|npc| (npc.entity(), npc.pose().pos)).collect();
        bodies.iter().for_each(|&(npc, _)| ours.world.set_host_moved(npc, true).unwrap());
        Self { ours, bodies }
    }

    /// The host's calls are timed along with the ticks, since those are what is recorded.
    fn minute(&mut self) -> Duration {
        time(|| {
            for _ in 0..MINUTE {
                let world = &mut self.ours.world;
                for (npc, pos) in &mut self.bodies {
                    let vel = world.pose(*npc).unwrap().vel;
                    *pos = std::array::from_fn(|axis| pos[axis] + vel[axis] / 60.0);
                    world.set_position(*npc, *pos).unwrap();
                }
                self.ours.tick();
            }
        })
    }
}
