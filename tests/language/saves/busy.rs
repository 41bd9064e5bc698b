//! A scene that uses every feature, and a host whose every call follows from the world's own state, so
//! that it behaves the same after a restore.

use std::sync::OnceLock;

use npcc_runtime::nav::{Area, Blocks, BoxId, Door, DoorId, Level, LevelSpec, Light, Link, LinkId, Solid};
use npcc_runtime::{Backend, Behavior, Entity, Merge, Message, NoiseKind, NpcType, Point, Value, World};

use crate::support::compile_with;

pub const TYPES: [&str; 12] =
    ["soldier", "worker", "ogre", "shopper", "cart", "bird", "warden", "forager", "turret", "crate", "lantern", "hero"];
/// How many of each type there are at a scale of 1.
const CAST: [(&str, usize); 9] = [
    ("soldier", 20),
    ("worker", 10),
    ("ogre", 1),
    ("shopper", 7),
    ("cart", 2),
    ("warden", 8),
    ("forager", 8),
    ("turret", 1),
    ("crate", 4),
];
const BARRICADE: Solid = wall(-2.0, 2.0);
const SPILL: Solid = Solid { min: [-6.0, -1.0, 2.0], max: [-3.0, 1.0, 7.0] };
/// Where the ladder, the gate and the vault's door cross the wall.
const CROSSINGS: [f32; 3] = [-13.0, -18.0, -22.0];
/// The barricade goes up on every tick that is a multiple of this.
pub const BARRICADE_PERIOD: u64 = 70;

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../tests/fixtures/busy/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn behaviors(backend: Backend) -> &'static [Behavior; TYPES.len()] {
    static COMPILED: [OnceLock<[Behavior; TYPES.len()]>; 2] = [OnceLock::new(), OnceLock::new()];
    let compile =
        |name| compile_with(&fixture(&format!("{name}.ts")), &[("shared.ts", &fixture("shared.ts"))], backend);
    COMPILED[usize::from(backend == Backend::Native)].get_or_init(|| TYPES.map(compile))
}

fn type_named(world: &World, name: &str) -> NpcType {
    world.types().nth(TYPES.iter().position(|ty| *ty == name).unwrap()).unwrap()
}

/// A stretch of the wall that runs along z = 0.
const fn wall(from_x: f32, to_x: f32) -> Solid {
    Solid { min: [from_x, 0.0, -0.5], max: [to_x, 3.0, 0.5] }
}

fn level() -> Level {
    let [ladder, gate, vault] = CROSSINGS;
    let over_the_wall = |x| Link { from: [x, 0.0, -2.0], to: [x, 0.0, 2.0], both_ways: true };
    let patch = |x: f32, z: f32| Solid { min: [x, -1.0, z], max: [x + 4.0, 2.5, z + 3.0] };
    let mut spec = LevelSpec::flat([-60.0, -60.0, 60.0, 60.0]);
    spec.ambient = Some(0.3);
    spec.boxes = vec![patch(5.0, 6.0), patch(-9.0, -20.0)];
    spec.box_blocks.extend([(BoxId(1), Blocks::Sight), (BoxId(2), Blocks::Movement)]);
    spec.boxes.extend([
        wall(-30.0, vault - 1.0),
        wall(vault + 1.0, gate - 1.0),
        wall(gate + 1.0, -2.0),
        wall(2.0, 14.0),
    ]);
    spec.doors = [("gate", gate), ("vault", vault)].map(|(name, x)| Door::new(name, wall(x - 1.0, x + 1.0))).into();
    spec.doors[1].kind = "vault".into();
    spec.links = vec![over_the_wall(-6.0), over_the_wall(ladder)];
    spec.link_kinds.insert(LinkId(2), "ladder".into());
    spec.areas = [("mud", -15.0, 2.0), ("road", -12.0, -6.0), ("water", 3.0, -7.0)]
        .map(|(kind, x, z)| Area::new(kind, patch(x, z)))
        .into();
    spec.lights.push(Light::new([0.0, 2.0, 3.0], 6.0));
    Level::new(spec).unwrap()
}

/// The types and the level, with nobody in it.
pub fn stage(backend: Backend, threads: usize) -> World {
    let mut world = World::new(11);
    world.set_threads(threads);
    world.set_level(level()).unwrap();
    for behavior in behaviors(backend) {
        world.add_type(behavior).unwrap();
    }
    world
}

/// `scale` times the cast, and `birds` more.
pub fn populated(backend: Backend, threads: usize, scale: usize, birds: usize) -> World {
    let (mut world, random) = (stage(backend, threads), &mut fastrand::Rng::with_seed(1));
    world.set_think_every(type_named(&world, "worker"), 3).unwrap();
    world.set_think_every(type_named(&world, "forager"), 2).unwrap();
    world.spawn_player_as(type_named(&world, "hero"), [0.0, 0.0, 9.0], 0.0).unwrap();
    for (name, count) in CAST {
        (0..count * scale).for_each(|_| _ = spawn(&mut world, name, 14.0 * (scale as f32).sqrt(), random));
    }
    (0..birds).for_each(|_| _ = spawn(&mut world, "bird", 58.0, random));
    world
}

fn spawn(world: &mut World, name: &str, half: f32, random: &mut fastrand::Rng) -> Entity {
    let ty = type_named(world, name);
    let npc = world.spawn(ty, somewhere(half, random), random.f32() * 6.0).unwrap();
    let mut set = |prop, value: Value| world.set(npc, world.prop(ty, prop).unwrap(), value).unwrap();
    match name {
        "soldier" => {
            set("faction", if random.bool() { "red" } else { "blue" }.into());
            set("group", f32::from(random.u8(0..4)).into());
            set("beat", vec![somewhere(half, random), somewhere(half, random)].into());
        }
        "warden" => {
            let x = CROSSINGS[npc.id() as usize % CROSSINGS.len()];
            set("round", vec![[x, 0.0, -3.0], [x, 0.0, 3.0]].into());
            set("eyes", (0.5 + random.f32()).into());
        }
        "forager" => set("isPicky", random.bool().into()),
        _ => {}
    }
    npc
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
    edit_level(world, random);
    for action in world.open_actions() {
        if random.u8(0..20) == 0 {
            world.send(Message::Finish { token: action.token, ok: random.u8(0..4) > 0 });
        }
    }
    let pestered = ["soldier", "worker", "ogre", "warden", "forager"].map(|name| type_named(world, name));
    let cast: Vec<Entity> =
        world.npcs().filter(|npc| pestered.contains(&npc.npc_type())).map(|npc| npc.entity()).collect();
    for _ in 0..cast.len().div_ceil(20) {
        let npc = cast[random.u32(0..cast.len() as u32) as usize];
        if world.contains(npc) {
            meddle(world, npc, player, random);
        }
    }
}

fn edit_level(world: &mut World, random: &mut fastrand::Rng) {
    let level = world.level().unwrap();
    let barricade = level.boxes().find(|(_, solid)| **solid == BARRICADE).map(|(id, _)| id);
    let spill = level.areas().find(|(_, area)| area.bounds == SPILL).map(|(id, _)| id);
    let torch = level.lights().next().unwrap().0;
    match (world.next_tick() % BARRICADE_PERIOD, barricade, spill) {
        (0, None, _) => drop(world.add_box(BARRICADE).unwrap()),
        (30, Some(barricade), _) => world.remove_box(barricade).unwrap(),
        (15, _, None) => drop(world.add_area(Area::new("mud", SPILL)).unwrap()),
        (55, _, Some(spill)) => world.remove_area(spill).unwrap(),
        (45, ..) => world.set_lit(torch, random.bool()).unwrap(),
        (60, ..) => drop(world.set_door(DoorId(random.u32(1..3)), random.u8(0..3) == 0).unwrap()),
        _ => {}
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
        14 => drop(spawn(world, ["soldier", "worker", "warden", "forager"][random.usize(..4)], 14.0, random)),
        15..18 => world.set_asleep(npc, random.u8(0..3) == 0).unwrap(),
        18 => world.set_visibility(npc, random.f32()).unwrap(),
        19 => world.override_anim(npc, random.bool().then_some("wave")).unwrap(),
        20 => world.set_position(npc, pos).unwrap(),
        21 if random.bool() => {
            drop(world.change_type(npc, world.types().nth(usize::from(random.bool())).unwrap()).unwrap())
        }
        22 => world.set_awake_limit((random.u8(0..4) == 0).then(|| world.len() as u32 * 9 / 10)),
        23 => world.push(npc, [pos[0], 0.0, -4.0]).unwrap(),
        24 => drop(spawn(world, "crate", 14.0, random)),
        25 => {
            let lantern = spawn(world, "lantern", 14.0, random);
            world.set(lantern, world.prop(type_named(world, "lantern"), "carrier").unwrap(), npc).unwrap();
        }
        26 => world.send_message(npc, "alert", player, &[("at", pos.into()), ("sure", true.into())]).unwrap(),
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
