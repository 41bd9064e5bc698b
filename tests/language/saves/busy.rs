//! A scene that uses every feature, and a host whose every call follows from the world's own state, so
//! that it behaves the same after a restore.

use std::sync::OnceLock;

use npcc_runtime::nav::{Level, LevelSpec, Light, Link, Solid};
use npcc_runtime::{Backend, Behavior, Entity, Merge, Message, NoiseKind, Point, World};

use crate::support::compile;

const TYPES: [&str; 6] = ["soldier", "worker", "ogre", "shopper", "cart", "bird"];
const DOOR: Solid = Solid { min: [-2.0, 0.0, -0.5], max: [2.0, 3.0, 0.5] };
/// The door shuts on every tick that is a multiple of this.
pub const DOOR_PERIOD: u64 = 70;

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../tests/fixtures/busy/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn behaviors(backend: Backend) -> &'static [Behavior; 6] {
    static COMPILED: [OnceLock<[Behavior; 6]>; 2] = [OnceLock::new(), OnceLock::new()];
    COMPILED[usize::from(backend == Backend::Native)]
        .get_or_init(|| TYPES.map(|name| compile(&fixture(&format!("{name}.ts")), backend)))
}

/// The types and the level, with nobody in it.
pub fn stage(backend: Backend, threads: usize) -> World {
    let mut spec = LevelSpec::flat([-60.0, -60.0, 60.0, 60.0]);
    spec.ambient = Some(0.3);
    spec.boxes.push(Solid { min: [-16.0, 0.0, -0.5], max: [-2.0, 3.0, 0.5] });
    spec.boxes.push(Solid { min: [2.0, 0.0, -0.5], max: [14.0, 3.0, 0.5] });
    spec.links.push(Link { from: [-10.0, 0.0, -2.0], to: [-10.0, 0.0, 2.0], both_ways: true });
    spec.lights.push(Light::new([0.0, 2.0, 3.0], 6.0));
    let mut world = World::new(11);
    world.set_threads(threads);
    world.set_level(Level::new(spec).unwrap()).unwrap();
    for behavior in behaviors(backend) {
        world.add_type(behavior).unwrap();
    }
    world
}

/// `scale` times 40 NPCs, and `birds` more.
pub fn populated(backend: Backend, threads: usize, scale: usize, birds: usize) -> World {
    let (mut world, random) = (stage(backend, threads), &mut fastrand::Rng::with_seed(1));
    let types: Vec<_> = world.types().collect();
    world.set_think_every(types[1], 3).unwrap();
    world.spawn_player([0.0, 0.0, 9.0], 0.0).unwrap();
    for (ty, count) in [20, 10, 1, 7, 2].into_iter().enumerate() {
        (0..count * scale).for_each(|_| spawn(&mut world, ty, 14.0 * (scale as f32).sqrt(), random));
    }
    (0..birds).for_each(|_| spawn(&mut world, 5, 58.0, random));
    world
}

fn spawn(world: &mut World, index: usize, half: f32, random: &mut fastrand::Rng) {
    let ty = world.types().nth(index).unwrap();
    let npc = world.spawn(ty, somewhere(half, random), random.f32() * 6.0).unwrap();
    if index == 0 {
        world.set(npc, world.prop(ty, "faction").unwrap(), if random.bool() { "red" } else { "blue" }).unwrap();
        world.set(npc, world.prop(ty, "group").unwrap(), f32::from(random.u8(0..4))).unwrap();
        world
            .set(npc, world.prop(ty, "beat").unwrap(), vec![somewhere(half, random), somewhere(half, random)])
            .unwrap();
    }
}

/// Clear of the wall.
fn somewhere(half: f32, random: &mut fastrand::Rng) -> Point {
    let side = if random.bool() { 1.0 } else { -1.0 };
    [half * (2.0 * random.f32() - 1.0), 0.0, side * (2.0 + (half - 2.0) * random.f32())]
}

/// What the host does before a tick.
pub fn direct(world: &mut World) {
    let tick = world.next_tick();
    let random = &mut fastrand::Rng::with_seed(tick);
    let player = world.players().next();
    if let Some(player) = player {
        world.set_position(player, [(tick % 200) as f32 * 0.1 - 10.0, 0.0, 4.0]).unwrap();
    }
    let level = world.level().unwrap();
    let (door, torch) =
        (level.boxes().find(|(_, solid)| **solid == DOOR).map(|(id, _)| id), level.lights().next().unwrap().0);
    match (tick % DOOR_PERIOD, door) {
        (0, None) => drop(world.add_box(DOOR).unwrap()),
        (30, Some(door)) => world.remove_box(door).unwrap(),
        (45, _) => world.set_lit(torch, random.bool()).unwrap(),
        _ => {}
    }
    for action in world.open_actions() {
        if random.u8(0..20) == 0 {
            world.send(Message::Finish { token: action.token, ok: random.u8(0..4) > 0 });
        }
    }
    let cast: Vec<Entity> = world.npcs().filter(|npc| npc.npc_type().index() < 3).map(|npc| npc.entity()).collect();
    for _ in 0..cast.len().div_ceil(20) {
        let npc = cast[random.u32(0..cast.len() as u32) as usize];
        if world.contains(npc) {
            meddle(world, npc, player, random);
        }
    }
}

fn meddle(world: &mut World, npc: Entity, player: Option<Entity>, random: &mut fastrand::Rng) {
    let pos = somewhere(14.0, random);
    match random.u8(0..48) {
        0..6 => world.send(Message::Damaged { npc, by: player, amount: 9.0 }),
        6 | 7 => world.send(Message::Trigger { npc, name: "sweep".into() }),
        8 => world.send(Message::Stimulus { pos, loudness: 5.0, kind: NoiseKind::Gunshot }),
        9 => world.send(Message::Relation { a: "blue".into(), b: "town".into(), value: random.f32() - 0.5 }),
        10 => world.send(Message::MergeShared {
            fact: "alarm".into(),
            faction: Some("red".into()),
            op: Merge::Min,
            value: 1.0,
        }),
        11 => world.send(Message::GetShared { fact: "logs".into(), faction: None }),
        12 if random.u8(0..8) == 0 => {
            world.send(Message::Clock { hour: Some(random.f32() * 24.0), day_ticks: Some(400) })
        }
        13 => world.remove(npc).unwrap(),
        14 => spawn(world, usize::from(random.bool()), 14.0, random),
        15..18 => world.set_asleep(npc, random.u8(0..3) == 0).unwrap(),
        18 => world.set_visibility(npc, random.f32()).unwrap(),
        19 => world.override_anim(npc, random.bool().then_some("wave")).unwrap(),
        20 => world.set_position(npc, pos).unwrap(),
        21 if random.bool() => {
            drop(world.change_type(npc, world.types().nth(usize::from(random.bool())).unwrap()).unwrap())
        }
        22 => world.set_awake_limit((random.u8(0..4) == 0).then(|| world.len() as u32 * 9 / 10)),
        23 => world.push(npc, [pos[0], 0.0, -4.0]).unwrap(),
        _ => {}
    }
}

/// Directs and runs some ticks.
pub fn play(world: &mut World, ticks: u64) {
    for _ in 0..ticks {
        direct(world);
        world.tick();
    }
}
