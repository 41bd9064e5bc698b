//! Ticks with constant spawning, removal, reloading, saving and recording, which must hold memory flat.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use npcc_runtime::nav::{Area, DoorId, Solid};
use npcc_runtime::{Behavior, Checkpoint, Entity, Loader, Message, NpcType, Point, World};
use npcc_scene::Playback;

const NPCS: usize = 40;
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
    behaviors: Vec<Behavior>,
    npcs: VecDeque<Entity>,
    checkpoint: Checkpoint,
    random: fastrand::Rng,
}

impl Soak {
    fn new() -> Self {
        let scene = npcc_fuzz::scene(&Loader::default());
        let mut world = Playback::start(&scene, 1).unwrap().world;
        world.record_recent(5).unwrap();
        Self {
            npcs: world.npcs().map(|npc| npc.entity()).collect(),
            world,
            behaviors: scene.modules.types.iter().map(|ty| ty.behavior.clone()).collect(),
            checkpoint: Checkpoint::default(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    fn type_named(&self, name: &str) -> NpcType {
        self.world.types().nth(self.behaviors.iter().position(|behavior| behavior.name() == name).unwrap()).unwrap()
    }

    fn step(&mut self) {
        let tick = self.world.next_tick();
        self.npcs.retain(|&npc| self.world.contains(npc));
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
        [self.random.f32() * 28.0 - 14.0, 0.0, self.random.f32() * 20.0 - 10.0]
    }

    fn replace_an_npc(&mut self) {
        if self.npcs.len() == NPCS {
            self.world.remove(self.npcs.swap_remove_back(self.random.usize(..NPCS)).unwrap()).unwrap();
        }
        let (ty, pos) = (self.world.types().nth(self.random.usize(..self.behaviors.len())).unwrap(), self.somewhere());
        let npc = self.world.spawn(ty, pos, 0.0).unwrap();
        if let Ok(beat) = self.world.prop(ty, "beat") {
            // Every route is new, so the table of routes must drop those that nobody walks.
            let route = vec![self.somewhere(), self.somewhere()];
            self.world.set(npc, beat, route).unwrap();
            self.world.set(npc, self.world.prop(ty, "group").unwrap(), (npc.id() / 8 % 1_000_000) as f32).unwrap();
        }
        self.world.set_visibility(npc, 0.9).unwrap();
        self.world.set_name(npc, &format!("npc {}", npc.id())).unwrap();
        self.npcs.push_back(npc);
    }

    fn meddle(&mut self) {
        let (npc, pos, hero) =
            (self.npcs[self.random.usize(..self.npcs.len())], self.somewhere(), self.type_named("hero"));
        let world = &mut self.world;
        let last_player = world.players().next();
        last_player.inspect(|&player| world.remove(player).unwrap());
        let by = world.spawn_player_as(hero, pos, 0.0).ok();
        world.send(Message::Damaged { npc, by, amount: 45.0 });
        world.send_message(npc, "alert", by, &[("at", pos.into())]).unwrap();
        world.push(npc, [4.0, 0.0, 4.0]).unwrap();
        for action in world.open_actions() {
            world.send(Message::Finish { token: action.token, ok: self.random.bool() });
        }
        self.edit_level();
        self.world.checkpoint(&mut self.checkpoint);
        self.world.roll_back(&self.checkpoint).unwrap();
    }

    /// Replaces the newest box and the newest area, and switches a door.
    fn edit_level(&mut self) {
        let (min, world) = (self.somewhere(), &mut self.world);
        let (level, solid) = (world.level().unwrap(), Solid { min, max: min.map(|along| along + 2.0) });
        let (last_box, last_area) = (level.boxes().last().unwrap().0, level.areas().last().unwrap().0);
        world.remove_box(last_box).unwrap();
        world.add_box(solid).unwrap();
        world.remove_area(last_area).unwrap();
        world.add_area(Area::new("mud", solid)).unwrap();
        world.set_door(DoorId(self.random.u32(1..=2)), self.random.bool()).unwrap();
    }

    /// Compiles a type anew, with a rule renamed.
    fn reload(&mut self, count: u64) {
        let index = count as usize % self.behaviors.len();
        let mut model = self.behaviors[index].model().clone();
        model.rules.iter_mut().take(1).for_each(|rule| rule.name = format!("edit {count}"));
        let ty = self.world.types().nth(index).unwrap();
        self.world.reload(ty, &Behavior::from_model(model, &Loader::default())).unwrap();
    }
}
