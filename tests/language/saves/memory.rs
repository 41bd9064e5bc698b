//! What allocates, and what is given back. Counts are by thread, since tests run side by side.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use npcc_runtime::{Backend, Behavior, Checkpoint, Event, Loader, World};

use super::busy;
use crate::support::{Sim, checked, module};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static HELD_BYTES: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: Every call goes to the system's allocator unchanged, and the counters never allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        HELD_BYTES.set(HELD_BYTES.get() + layout.size() as isize);
        // SAFETY: The caller owes us what we owe `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: As above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_in(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn a_recorded_tick_allocates_only_for_a_keyframe() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one("");
    sim.record_to(std::io::sink()).unwrap();
    let mut play = |ticks| {
        for _ in 0..ticks {
            sim.set_position(npc, [1.0; 3]).unwrap();
            sim.tick();
        }
    };
    play(10);
    assert_eq!(allocations_in(|| play(3000)), 0);
}

/// Buffers grow to the most that any tick has needed, so the same stretch is played twice and counted
/// the second time. Only an event that owns its arguments may allocate, and a door, which joins the level's edits.
#[test]
fn a_steady_tick_allocates_nothing() {
    let (mut world, mut checkpoint) = (busy::populated(Backend::Native, 1, 2, 300), Checkpoint::default());
    busy::play(&mut world, 100);
    world.checkpoint(&mut checkpoint);
    world.roll_back(&checkpoint).unwrap();
    (0..200).for_each(|_| world.tick());
    world.roll_back(&checkpoint).unwrap();
    world.tick();
    for tick in 1..200 {
        let allocations = allocations_in(|| world.tick());
        let allowance = |event: &Event| match event {
            Event::ActionStart { .. } => 1,
            Event::Door { .. } => 2,
            Event::Message { args, .. } => 2 + args.len() as u64,
            _ => 0,
        };
        assert!(allocations <= world.events().iter().map(allowance).sum(), "{allocations} allocations on tick {tick}");
    }
}

#[test]
fn a_reused_checkpoint_allocates_nothing_either_way() {
    let (mut world, mut checkpoint) = (busy::populated(Backend::Native, 1, 2, 300), Checkpoint::default());
    busy::play(&mut world, 100);
    let mut start = Checkpoint::default();
    world.checkpoint(&mut start);
    let mut rollbacks = |world: &mut World| {
        world.roll_back(&start).unwrap();
        let mut allocations = 0;
        for _ in 0..30 {
            allocations += allocations_in(|| world.checkpoint(&mut checkpoint));
            (0..3).for_each(|_| world.tick());
            allocations += allocations_in(|| world.roll_back(&checkpoint).unwrap());
            world.tick();
        }
        allocations
    };
    assert!(rollbacks(&mut world) > 0, "the first checkpoint must fill its buffers");
    assert_eq!(rollbacks(&mut world), 0);
}

#[test]
fn a_thousand_reloads_do_not_grow_memory() {
    let version = |fact: &str| {
        checked(&module(&format!(
            r#"facts: {{ kept: t.int(), {fact}: t.num() }}, props: {{ road: t.route([[1, 0, 1], [5, 0, 5]]) }}, hostActions: {{ dig: {{}} }},
            rules: $ => [rule("{fact}").when(true).do(act.host("dig", {{}}), {{ kept: fact.kept.add(1) }})]"#
        )))
    };
    let versions = [version("early"), version("late")];
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.add_type(&Behavior::from_model(versions[0].clone(), &Loader::default())).unwrap();
    let npcs: Vec<_> = (0..20).map(|_| sim.place(ty, [0.0; 3])).collect();
    let mut reload = |times: usize| {
        for model in versions.iter().cycle().take(times) {
            sim.reload(ty, &Behavior::from_model(model.clone(), &Loader::default())).unwrap();
            sim.tick();
        }
        (HELD_BYTES.get(), executable_bytes())
    };
    let (early, late) = (reload(20), reload(1000));
    assert!(late.0 <= early.0, "the heap grew from {} to {} bytes", early.0, late.0);
    // Other tests map code meanwhile, but far less than a page for each reload.
    assert!(late.1 < early.1 + 500 * 4096, "mapped code grew from {} to {} bytes", early.1, late.1);
    assert_eq!(sim.number(npcs[19], "kept"), 1020.0);
}

/// The executable memory that no file backs, where the system tells.
fn executable_bytes() -> usize {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let size = |line: &str| {
        let [range, "r-xp", _, _, "0"] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let (start, end) = range.split_once('-')?;
        Some(usize::from_str_radix(end, 16).ok()? - usize::from_str_radix(start, 16).ok()?)
    };
    maps.lines().filter_map(size).sum()
}
