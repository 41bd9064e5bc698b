//! Ticks with constant spawning, removal, reloading and saving, which must hold memory flat.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use npcc_core::model;
use npcc_runtime::nav::{Level, LevelSpec, Solid};
use npcc_runtime::{Behavior, Checkpoint, Entity, Loader, Message, Point, World};

const NPCS: usize = 24;
const RELOAD_EVERY: u64 = 1000;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static HEAP: AtomicUsize = AtomicUsize::new(0);

// SAFETY: Every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.fetch_add(layout.size(), Relaxed);
        // SAFETY: The caller owes us what we owe `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size(), Relaxed);
        // SAFETY: As above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn main() {
    let ticks: u64 = std::env::args().nth(1).map_or(1_000_000, |ticks| ticks.parse().expect("a number of ticks"));
    let mut soak = Soak::new();
    let tenths = [(); 10].map(|()| {
        let mut peak = 0;
        for _ in 0..ticks / 10 {
            soak.step();
            peak = peak.max(HEAP.load(Relaxed));
        }
        let (tick, heap, resident) = (soak.world.next_tick(), peak / 1024, resident_kib());
        println!("tick {tick:>9}: heap at most {heap} KiB, resident {resident} KiB");
        [heap, resident]
    });
    // The first tenths are for buffers to find their size.
    for (index, what) in ["the heap", "resident memory"].into_iter().enumerate() {
        let (early, late) = (tenths[2][index], tenths[9][index]);
        assert!(late <= early + early / 10, "{what} grew from {early} to {late} KiB");
    }
    println!("memory held flat");
}

/// 0 where the system does not tell.
fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

struct Soak {
    world: World,
    models: [model::Behavior; 2],
    npcs: VecDeque<Entity>,
    checkpoint: Checkpoint,
    random: fastrand::Rng,
}

impl Soak {
    fn new() -> Self {
        let models = ["soldier", "worker"].map(|name| {
            let ir = std::fs::read_to_string(npcc_fuzz::fixture(&format!("{name}.npc.json"))).unwrap();
            npcc_core::check::check(name, &ir).behavior.unwrap()
        });
        let (mut world, mut spec) = (World::new(1), LevelSpec::flat([-20.0, -20.0, 20.0, 20.0]));
        spec.boxes.push(Solid { min: [-12.0, 0.0, -0.5], max: [9.0, 3.0, 0.5] });
        world.set_level(Level::new(spec).unwrap()).unwrap();
        for model in &models {
            world.add_type(&Behavior::from_model(model.clone(), &Loader::default())).unwrap();
        }
        Self {
            world,
            models,
            npcs: VecDeque::new(),
            checkpoint: Checkpoint::default(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    fn step(&mut self) {
        let tick = self.world.next_tick();
        if tick.is_multiple_of(4) {
            self.replace_an_npc();
        }
        if tick.is_multiple_of(50) {
            self.meddle();
        }
        if tick.is_multiple_of(RELOAD_EVERY) {
            self.reload(tick / RELOAD_EVERY);
        }
        if tick.is_multiple_of(7777) {
            self.world.restore(&self.world.snapshot()).unwrap();
        }
        self.world.tick();
    }

    fn somewhere(&mut self) -> Point {
        [self.random.f32() * 36.0 - 18.0, 0.0, self.random.f32() * 36.0 - 18.0]
    }

    fn replace_an_npc(&mut self) {
        if self.npcs.len() == NPCS {
            self.world.remove(self.npcs.swap_remove_back(self.random.usize(..NPCS)).unwrap()).unwrap();
        }
        let (ty, pos) = (self.world.types().nth(self.random.usize(..2)).unwrap(), self.somewhere());
        let npc = self.world.spawn(ty, pos, 0.0).unwrap();
        if let Ok(beat) = self.world.prop(ty, "beat") {
            // Every route is new, so the table of routes must drop those that nobody walks.
            let route = vec![self.somewhere(), self.somewhere()];
            self.world.set(npc, beat, route).unwrap();
            self.world.set(npc, self.world.prop(ty, "group").unwrap(), (npc.id() / 8 % 1_000_000) as f32).unwrap();
        }
        self.world.set_visibility(npc, 0.9).unwrap();
        self.npcs.push_back(npc);
    }

    fn meddle(&mut self) {
        let (npc, pos, door) = (self.npcs[self.random.usize(..self.npcs.len())], self.somewhere(), self.somewhere());
        let world = &mut self.world;
        let last_player = world.players().next();
        last_player.inspect(|&player| world.remove(player).unwrap());
        let by = world.spawn_player(pos, 0.0).ok();
        world.send(Message::Damaged { npc, by, amount: 5.0 });
        for action in world.open_actions() {
            world.send(Message::Finish { token: action.token, ok: true });
        }
        let last_door = world.level().unwrap().boxes().nth(1).map(|(id, _)| id);
        match last_door {
            Some(id) => world.remove_box(id).unwrap(),
            None => drop(world.add_box(Solid { min: door, max: door.map(|along| along + 2.0) }).unwrap()),
        }
        world.checkpoint(&mut self.checkpoint);
        world.roll_back(&self.checkpoint).unwrap();
    }

    /// Compiles a type anew, with a rule renamed.
    fn reload(&mut self, count: u64) {
        let index = (count % 2) as usize;
        let mut model = self.models[index].clone();
        model.rules[0].name = format!("edit {count}");
        let ty = self.world.types().nth(index).unwrap();
        self.world.reload(ty, &Behavior::from_model(model, &Loader::default())).unwrap();
    }
}
