//! The same bits, however a run is broken up and on whatever it runs.

use std::collections::BTreeSet;

use npcc_runtime::{Backend, Checkpoint, Event, Snapshot, World};

use super::busy::{self, BARRICADE_PERIOD};

/// The hash after each tick, and its events.
type Run = Vec<(u64, Vec<Event>)>;

fn finish_tick(world: &mut World) -> (u64, Vec<Event>) {
    world.tick();
    (world.hash(), world.events().to_vec())
}

/// Runs on from the middle of a tick, when the host has made its calls, and compares every tick.
#[track_caller]
fn assert_goes_on_as(world: &mut World, unbroken: &Run, ticks: usize) {
    let first = world.next_tick() as usize;
    for (tick, expected) in unbroken.iter().enumerate().skip(first).take(ticks) {
        if tick > first {
            busy::direct(world);
        }
        assert_eq!(finish_tick(world), *expected, "tick {tick}, resumed at {first}");
    }
}

const KINDS_UNDER_WAY: usize = 16;

/// What is under way, so that the test can show that it interrupted each kind of thing.
fn under_way(world: &World) -> impl Iterator<Item = &'static str> {
    let any_path = |label: &str| world.npcs().any(|npc| npc.path().contains(&label));
    let entities = || world.npcs().filter(|npc| npc.npc_type().index() < 2).map(|npc| npc.entity());
    let queries = || entities().flat_map(|npc| world.query_reports(npc).unwrap());
    let kinds: [_; KINDS_UNDER_WAY] = [
        ("a route", entities().any(|npc| !world.route(npc).is_empty())),
        ("a hold", any_path("flank")),
        ("a plan", any_path("chop")),
        ("a pushed state", any_path("fight")),
        ("a pending query", queries().any(|query| query.pending)),
        ("a reservation", queries().any(|query| query.reserved.is_some())),
        ("a host action", !world.open_actions().is_empty()),
        ("a way just blocked", world.next_tick().is_multiple_of(BARRICADE_PERIOD)),
        ("a claim", world.claims().any(|claim| claim.place > 0)),
        ("a pair", world.claims().any(|claim| claim.both)),
        ("a plan's second choice", any_path("graze")),
        ("a climb", any_path("ladder")),
        ("a door being passed", any_path("door")),
        ("a door being unlocked", any_path("vault")),
        ("a door being tidied", any_path("tidy")),
        ("an entity that is gone", !world.departing().is_empty()),
    ];
    kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0)
}

fn unbroken_run(mut world: World, ticks: u64, mut before_tick: impl FnMut(&World)) -> Run {
    let step = |_| {
        busy::direct(&mut world);
        before_tick(&world);
        finish_tick(&mut world)
    };
    (0..ticks).map(step).collect()
}

#[test]
fn a_busy_scene_restored_at_random_ticks_matches_the_unbroken_run() {
    let random = &mut fastrand::Rng::with_seed(7);
    let stops: Vec<u64> =
        (0..16).map(|_| random.u64(1..400)).chain([0, BARRICADE_PERIOD, 3 * BARRICADE_PERIOD]).collect();
    let (mut saved, mut interrupted) = (Vec::new(), BTreeSet::new());
    let unbroken = unbroken_run(busy::populated(Backend::Native, 1, 1, 20), 480, |world| {
        let is_new = interrupted.len() < KINDS_UNDER_WAY && under_way(world).any(|thing| !interrupted.contains(thing));
        if is_new || stops.contains(&world.next_tick()) {
            saved.push((world.snapshot().into_bytes(), world.hash()));
            interrupted.extend(under_way(world));
        }
    });
    assert_eq!(interrupted.len(), KINDS_UNDER_WAY, "only {interrupted:?} were interrupted");
    let kinds: BTreeSet<_> = unbroken.iter().flat_map(|tick| &tick.1).map(Event::name).collect();
    assert_eq!(kinds.len(), 13, "only {kinds:?} were emitted");

    // One world takes all the restores, in no order, so that whatever outlives a restore shows.
    let mut world = busy::stage(Backend::Interpreter, 3);
    random.shuffle(&mut saved);
    for (bytes, hash) in saved {
        let restored = world.restore(&Snapshot::from_bytes(bytes.clone()).unwrap()).unwrap();
        assert_eq!((restored.losses, world.hash(), world.events()), (vec![], hash, &[][..]));
        assert!(world.snapshot().as_bytes() == bytes, "a restored world saves other bytes");
        assert_goes_on_as(&mut world, &unbroken, 80);
    }
}

#[test]
fn a_busy_scene_rolled_back_matches_the_unbroken_run() {
    let unbroken = unbroken_run(busy::populated(Backend::Native, 1, 1, 20), 330, |_| {});
    let (mut world, mut checkpoint) = (busy::populated(Backend::Native, 1, 1, 20), Checkpoint::default());
    let random = &mut fastrand::Rng::with_seed(8);
    while world.next_tick() < 300 {
        busy::direct(&mut world);
        world.checkpoint(&mut checkpoint);
        // A future that never happened.
        let victims: Vec<_> = world.npcs().map(|npc| npc.entity()).filter(|_| random.bool()).skip(1).collect();
        victims.into_iter().for_each(|npc| world.remove(npc).unwrap());
        if random.u8(0..4) == 0 {
            world.set_think_every(world.types().next().unwrap(), 2).unwrap();
        }
        busy::play(&mut world, random.u64(0..40));
        world.roll_back(&checkpoint).unwrap();
        assert_goes_on_as(&mut world, &unbroken, random.usize(1..30));
    }
}

/// Threads run only in a world of some thousands.
#[test]
fn a_large_busy_scene_has_one_hash_at_any_thread_count_on_any_back_end_and_platform() {
    let mut saved = Vec::new();
    let unbroken = unbroken_run(busy::populated(Backend::Native, 1, 15, 3700), 90, |world| {
        if [0, 37, BARRICADE_PERIOD].contains(&world.next_tick()) {
            assert!(world.len() > 4200);
            saved.push(world.snapshot());
        }
    });
    let others = [(Backend::Native, 2, 8, 90), (Backend::Interpreter, 5, 16, 25), (Backend::Native, 3, 4, 20)];
    for (snapshot, (backend, threads, lanes, ticks)) in saved.iter().zip(others) {
        let mut world = busy::stage(backend, threads);
        world.limit_vector_width(lanes);
        world.restore(snapshot).unwrap();
        assert_goes_on_as(&mut world, &unbroken, ticks);
    }
    let pinned = busy::fixture("hash.txt");
    assert_eq!(format!("{:016x}", unbroken[89].0), pinned.trim(), "see tests/fixtures/README.md");
}
