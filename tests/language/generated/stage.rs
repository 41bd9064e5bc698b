//! A world for a generated type, and a host that meddles with it at random.

use fastrand::Rng;
use npcc_nav::{Area, Door, DoorId, Level, LevelSpec, Link, LinkId, Solid};
use npcc_runtime::{Backend, Behavior, Entity, Message, NoiseKind, NpcType, Point, World};

use crate::support::Sim;

pub struct Stage {
    pub sim: Sim,
    pub ty: NpcType,
    pub npcs: Vec<Entity>,
    players: Vec<Entity>,
    random: Rng,
    /// How far from the origin everyone is put.
    reach: f32,
}

impl Stage {
    /// The seed also decides whether there is a level, and how often the type thinks.
    pub fn new(seed: u64, behavior: &Behavior, count: usize) -> Self {
        let (mut sim, random) = (Sim { world: World::new(seed), backend: Backend::Native }, &mut Rng::with_seed(seed));
        let reach = 2.0 * (count as f32).sqrt();
        if seed % 4 == 1 {
            let mut spec = LevelSpec::flat([-40.0, -40.0, 40.0, 40.0]);
            spec.boxes = vec![Solid { min: [1.0, 0.0, -4.0], max: [3.0, 3.0, 4.0] }];
            furnish(&mut spec);
            sim.set_level(Level::new(spec).unwrap()).unwrap();
        }
        let ty = sim.add_type(behavior).unwrap();
        sim.set_think_every(ty, if seed % 3 == 1 { 3 } else { 1 }).unwrap();
        let players: Vec<Entity> = (0..3).map(|_| sim.player(spot(random, reach))).collect();
        let npcs: Vec<Entity> = (0..count).map(|_| sim.place(ty, spot(random, reach))).collect();
        for &npc in &npcs {
            sim.set_prop(npc, "k", extreme(random));
            sim.set_prop(npc, "group", f32::from(random.u8(..3)));
            sim.set_prop(npc, "faction", if random.bool() { "red" } else { "blue" });
            sim.set_prop(npc, "route", Vec::from_iter((0..random.usize(..4)).map(|_| spot(random, 2.0))));
        }
        Self { sim, ty, npcs, players, random: random.clone(), reach }
    }

    /// What the host does before a tick.
    pub fn direct(&mut self) {
        (0..4).for_each(|_| self.meddle());
    }

    fn meddle(&mut self) {
        let &mut Self { ref mut sim, ty, ref mut npcs, ref players, ref mut random, reach } = self;
        let (index, player) = (random.usize(..npcs.len()), players[random.usize(..players.len())]);
        let npc = npcs[index];
        match random.u8(..13) {
            0 => sim.set_fact(npc, "n", extreme(random)),
            1 => sim.set_fact(npc, "on", random.bool()),
            2 => sim.set_fact(npc, "who", npcs[random.usize(..npcs.len())]),
            3 => sim.set_position(player, spot(random, reach)).unwrap(),
            4 => sim.send(Message::Stimulus { pos: spot(random, reach), loudness: 6.0, kind: NoiseKind::Alarm }),
            5 => sim.send(Message::Damaged { npc, by: Some(player), amount: extreme(random).abs() }),
            6 => sim.send(Message::Trigger { npc, name: "go".into() }),
            7 => sim.set_asleep(npc, random.bool()).unwrap(),
            11 => sim.send_message(npc, "chop", Some(player), &[("amount", extreme(random).into())]).unwrap_or(()),
            8 => {
                sim.remove(npc).unwrap();
                npcs[index] = sim.place(ty, spot(random, reach));
            }
            12 if sim.level().is_some() => _ = sim.set_door(DoorId(random.u32(1..3)), random.bool()).unwrap(),
            _ => {
                let open = random.choice(sim.open_actions());
                open.inspect(|action| sim.send(Message::Finish { token: action.token, ok: random.bool() }));
            }
        }
    }
}

/// A thin wall with two doors and a way over it, and some areas.
fn furnish(spec: &mut LevelSpec) {
    let wall = |from: f32, to: f32| Solid { min: [-1.2, 0.0, from], max: [-1.0, 3.0, to] };
    spec.boxes.extend([wall(-30.0, -2.0), wall(-0.5, 0.5), wall(2.0, 30.0)]);
    spec.doors = vec![Door::new("south", wall(-2.0, -0.5)), Door::new("north", wall(0.5, 2.0))];
    spec.doors[1].kind = "hatch".into();
    spec.links = vec![Link { from: [-2.0, 0.0, 3.0], to: [0.0, 0.0, 3.0], both_ways: true }];
    spec.link_kinds.insert(LinkId(1), "vault".into());
    let area = |kind, x: f32, z: f32| Area::new(kind, Solid { min: [x, -1.0, z], max: [x + 2.0, 1.0, z + 2.0] });
    spec.areas = vec![area("mud", -1.0, -1.0), area("road", -4.0, 0.0), area("pit", -4.0, -4.0)];
}

fn spot(random: &mut Rng, reach: f32) -> Point {
    [(random.f32() * 2.0 - 1.0) * reach, 0.0, (random.f32() * 2.0 - 1.0) * reach]
}

fn extreme(random: &mut Rng) -> f32 {
    random.choice([0.0, -0.0, 0.5, 1.0, -2.0, 3.0, 7.25, 1e-42, 3e38, -3e38]).unwrap()
}
