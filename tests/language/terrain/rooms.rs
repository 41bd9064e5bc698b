//! Random buildings, against a plain model of which rooms lead to which.

use fastrand::Rng;
use npcc_runtime::nav::{Area, Door, DoorId, LevelSpec, Link, LinkId, Solid};
use npcc_runtime::{Backend, Entity, Event, Point};

use super::goer;
use crate::generated::seeds;
use crate::support::{Sim, compile, gap, module, wall};

/// Rooms along a side, and the side of one.
const ROOMS: usize = 4;
const SIDE: f32 = 6.0;

#[derive(Clone, Copy)]
enum Way {
    Gap,
    Door(DoorId),
    Locked(DoorId),
    Vault,
}

struct Building {
    spec: LevelSpec,
    ways: Vec<([usize; 2], Way)>,
    flooded: usize,
}

struct Walker {
    npc: Entity,
    goal: Point,
    radius: f32,
    has_key: bool,
    jostles: bool,
    /// It vaults, and keeps out of water.
    is_cat: bool,
}

fn room_of([x, _, z]: Point) -> usize {
    (z / SIDE) as usize * ROOMS + (x / SIDE) as usize
}

fn corner(room: usize) -> [f32; 2] {
    [room % ROOMS, room / ROOMS].map(|index| index as f32 * SIDE)
}

fn spot(room: usize, random: &mut Rng) -> Point {
    let [x, z] = corner(room).map(|start| start + 1.0 + 4.0 * random.f32());
    [x, 0.0, z]
}

fn patch(kind: &str, [x, z]: [f32; 2], [width, depth]: [f32; 2]) -> Area {
    Area::new(kind, Solid { min: [x, -1.0, z], max: [x + width, 1.0, z + depth] })
}

impl Building {
    fn new(random: &mut Rng) -> Self {
        let whole = ROOMS as f32 * SIDE;
        let mut building = Self {
            spec: LevelSpec::flat([0.0, 0.0, whole, whole]),
            ways: Vec::new(),
            flooded: random.usize(..ROOMS * ROOMS),
        };
        for room in 0..ROOMS * ROOMS {
            for axis in (0..2).filter(|&axis| corner(room)[axis] > 0.0) {
                building.add_wall(room, axis, random);
            }
            let [x, _, z] = spot(room, random);
            let kind = ["mud", "road"][random.usize(..2)];
            building.spec.areas.push(patch(kind, [x, z], [0; 2].map(|_| 1.0 + 4.0 * random.f32())));
        }
        building.spec.areas.push(patch("water", corner(building.flooded), [SIDE; 2]));
        building
    }

    /// On the room's lesser side along `axis`.
    fn add_wall(&mut self, room: usize, axis: usize, random: &mut Rng) {
        let (line, start, spec) = (corner(room)[axis], corner(room)[1 - axis], &mut self.spec);
        let point = |across: f32, along: f32| {
            if axis == 0 { [line + across, 0.0, start + along] } else { [start + along, 0.0, line + across] }
        };
        let part = |from: f32, to: f32| {
            let (min, max) = (point(-0.15, from), point(0.15, to));
            wall(min[0], min[2], max[0], max[2])
        };
        let (from, width, choice) = (1.0 + 2.0 * random.f32(), 1.2 + 0.8 * random.f32(), random.u8(..10));
        spec.boxes.extend(if choice < 3 {
            vec![part(0.0, SIDE)]
        } else {
            vec![part(0.0, from), part(from + width, SIDE)]
        });
        let way = match choice {
            0 => return,
            1 | 2 => {
                spec.links.push(Link { from: point(-0.8, from), to: point(0.8, from), both_ways: true });
                spec.link_kinds.insert(LinkId(spec.links.len() as u32), "vault".into());
                Way::Vault
            }
            3 => Way::Gap,
            _ => {
                let mut door = Door::new(&format!("{room}.{axis}"), part(from, from + width));
                (door.kind, door.open) = (if choice < 8 { "door" } else { "locked" }.into(), choice == 4);
                spec.doors.push(door);
                [Way::Door, Way::Locked][usize::from(choice >= 8)](DoorId(spec.doors.len() as u32))
            }
        };
        self.ways.push(([room, room - [1, ROOMS][axis]], way));
    }

    fn can_arrive(&self, sim: &Sim, walker: &Walker) -> bool {
        let is_usable = |&&(rooms, way): &&([usize; 2], Way)| {
            let is_wet = walker.is_cat && rooms.contains(&self.flooded);
            !is_wet
                && match way {
                    Way::Gap | Way::Door(_) => true,
                    Way::Locked(door) => walker.has_key || sim.is_open(door),
                    Way::Vault => walker.is_cat,
                }
        };
        let mut reached = vec![room_of(sim.pos(walker.npc))];
        while let Some(next) = self.ways.iter().filter(is_usable).find_map(|&([a, b], _)| {
            [(a, b), (b, a)].into_iter().find(|(from, to)| reached.contains(from) && !reached.contains(to))
        }) {
            reached.push(next.1);
        }
        reached.contains(&room_of(walker.goal))
    }

    fn check(&self, sim: &Sim, walker: &Walker, seed: u64) {
        let (pos, level) = (sim.pos(walker.npc), sim.level().unwrap());
        // One that is jostled sets out from beside the near end.
        let way = if walker.jostles { 3.2 } else { 1.9 };
        let is_vaulting =
            walker.is_cat && self.spec.links.iter().any(|link| gap(pos, link.from) + gap(pos, link.to) < way);
        let shut = level.doors().filter(|(_, door)| !door.open).map(|(_, door)| &door.bounds);
        for solid in self.spec.boxes.iter().filter(|_| !is_vaulting).chain(shut) {
            let nearest = [0, 1, 2].map(|axis| pos[axis].clamp(solid.min[axis], solid.max[axis]));
            assert!(gap(pos, nearest) > walker.radius - 0.02, "seed {seed}: {pos:?} is in {solid:?}");
        }
        assert!(!walker.is_cat || room_of(pos) != self.flooded, "seed {seed}: {pos:?} is in water");
        for event in sim.events() {
            if let Event::Door { by: Some(by), door, open: true, .. } = *event
                && by == walker.npc
            {
                let kind = &level.door(door.door().unwrap()).unwrap().kind;
                assert!(walker.has_key || &**kind == "door", "seed {seed}: a lock gave way at {pos:?}");
            }
        }
    }
}

#[test]
fn all_who_can_arrive_do_and_nobody_opens_a_lock_without_a_key_or_is_ever_in_a_wall() {
    walk_about(false);
}

#[test]
fn the_same_holds_of_those_who_jostle_and_are_shoved() {
    walk_about(true);
}

fn walk_about(jostles: bool) {
    let locked =
        "locked: { when: fact.key, cost: 3, do: task.sequence([act.wait(10), act.open(), act.cross(2), act.shut()]) }";
    let behaviors = [
        (
            "door: {}",
            "name: 'dog', movement: { radius: 0.5, areas: { mud: { cost: 3, speed: 0.6 }, road: { cost: 0.6, speed: 1.5 } } }",
        ),
        (
            "vault: { do: act.cross(2) }, door: { do: task.sequence([act.open(), act.cross(3), act.shut()]) }",
            "name: 'cat', movement: { radius: 0.25, areas: { water: false } }",
        ),
    ];
    let behaviors = behaviors.map(|(crossings, fields)| {
        let fields = fields.replace("radius", &format!("avoid: {jostles}, radius"));
        compile(&module(&goer(&format!("{locked}, {crossings}"), &fields)), Backend::Native)
    });
    let (mut arrived, mut stranded) = (0, 0);
    for seed in seeds(8) {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(seed));
        let (building, types) = (Building::new(random), behaviors.each_ref().map(|it| sim.add_type(it).unwrap()));
        sim.enter(building.spec.clone());
        sim.set_think_every(types[seed as usize % 2], 1 + seed as u32 % 3).unwrap();
        let dry_spot =
            |random: &mut Rng| spot((building.flooded + random.usize(1..ROOMS * ROOMS)) % (ROOMS * ROOMS), random);
        let meeting = dry_spot(random);
        let mut walkers = Vec::from_iter((0..40).map(|index| {
            let (goal, is_cat) = (if index < 24 { meeting } else { dry_spot(random) }, index % 2 == 1);
            let (npc, has_key) = (sim.send_to(types[index % 2], dry_spot(random), goal), random.u8(..3) == 0);
            sim.set_fact(npc, "key", has_key);
            Walker { npc, goal, radius: if is_cat { 0.25 } else { 0.5 }, has_key, jostles, is_cat }
        }));

        for tick in 0..3600 {
            let (door, walker) =
                (DoorId(random.u32(1..=building.spec.doors.len() as u32)), random.usize(..walkers.len()));
            match random.u8(..30) {
                _ if tick > 900 => {}
                0 => _ = sim.set_door(door, false).unwrap(),
                1 if building.ways.iter().any(|way| matches!(way.1, Way::Door(id) if id == door)) => {
                    _ = sim.set_door(door, true).unwrap()
                }
                2 => {
                    walkers[walker].goal = dry_spot(random);
                    sim.set_fact(walkers[walker].npc, "goal", walkers[walker].goal);
                }
                3 if jostles => sim.push(walkers[walker].npc, [0; 3].map(|_| 12.0 * random.f32() - 6.0)).unwrap(),
                _ => {}
            }
            // Nothing that is derived may change a result, so a world that starts from a save goes the same way.
            let saved = (tick < 900 && random.u8(..40) == 0).then(|| sim.snapshot());
            sim.tick();
            walkers.iter().for_each(|walker| building.check(&sim, walker, seed));
            if let Some(saved) = saved {
                let hash = sim.hash();
                sim.restore(&saved).unwrap();
                sim.tick();
                assert_eq!(sim.hash(), hash, "seed {seed}, tick {tick}");
            }
        }
        for walker in &walkers {
            let (pos, can_arrive) = (sim.pos(walker.npc), building.can_arrive(&sim, walker));
            let is_in_the_ring = jostles && sim.flag(walker.npc, "there") && gap(pos, walker.goal) < SIDE;
            let (has_arrived, knows) = (gap(pos, walker.goal) < 0.15 || is_in_the_ring, sim.flag(walker.npc, "lost"));
            assert!(
                has_arrived == can_arrive && knows != can_arrive,
                "seed {seed}: {:?} at {pos:?} for {:?}",
                walker.npc,
                walker.goal
            );
            *(if has_arrived { &mut arrived } else { &mut stranded }) += 1;
        }
    }
    assert!(arrived > 2 * stranded && stranded > 0, "{arrived} arrived and {stranded} could not");
}
