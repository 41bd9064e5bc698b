//! A world for a generated type, and a host that meddles with it at random.

use fastrand::Rng;
use npcc_nav::{Area, AreaId, Blocks, BoxId, Door, DoorId, Level, LevelSpec, Light, Link, LinkId, Solid};
use npcc_runtime::{Backend, Behavior, Entity, Message, NoiseKind, NpcType, Point, World};

use super::source;
use crate::support::{Sim, compile};

pub struct Stage {
    pub sim: Sim,
    pub ty: NpcType,
    pub npcs: Vec<Entity>,
    thing_type: NpcType,
    things: Vec<Entity>,
    /// The last has facts.
    players: Vec<Entity>,
    /// The area that the host has added, until it removes that again.
    area: Option<AreaId>,
    random: Rng,
    /// How far from the origin everyone is put.
    reach: f32,
}

impl Stage {
    /// The seed also decides the other types, whether there is a level, and how often the type thinks.
    pub fn new(seed: u64, behavior: &Behavior, count: usize) -> Self {
        let backend = if behavior.code_origin().is_native() { Backend::Native } else { Backend::Interpreter };
        let (mut sim, random) = (Sim { world: World::new(seed), backend }, &mut Rng::with_seed(seed));
        let reach = 2.0 * (count as f32).sqrt();
        if seed % 4 == 1 {
            sim.set_level(Level::new(level()).unwrap()).unwrap();
        }
        let ty = sim.add_type(behavior).unwrap();
        sim.set_think_every(ty, if seed % 3 == 1 { 3 } else { 1 }).unwrap();
        let source::Company { bystander, thing, hero } = source::company(seed);
        let [bystander, thing_type, hero] =
            [bystander, thing, hero].map(|module| sim.add_type(&compile(&module, backend)).unwrap());

        let mut players: Vec<Entity> = (0..2).map(|_| sim.player(spot(random, reach))).collect();
        players.push(sim.spawn_player_as(hero, spot(random, reach), 0.0).unwrap());
        let [npcs, things, _] = [(ty, count), (thing_type, count / 4 + 1), (bystander, count / 8 + 2)]
            .map(|(ty, count)| Vec::from_iter((0..count).map(|_| sim.place(ty, spot(random, reach)))));
        for &npc in &npcs {
            sim.set_prop(npc, "k", extreme(random));
            sim.set_prop(npc, "group", f32::from(random.u8(..3)));
            sim.set_prop(npc, "faction", if random.bool() { "red" } else { "blue" });
            sim.set_prop(npc, "trade", if random.bool() { "cook" } else { "smith" });
            sim.set_prop(npc, "friend", things[random.usize(..things.len())]);
            sim.set_prop(npc, "route", Vec::from_iter((0..random.usize(..4)).map(|_| spot(random, 2.0))));
        }
        Self { sim, ty, npcs, thing_type, things, players, area: None, random: random.clone(), reach }
    }

    /// What the host does before a tick.
    pub fn direct(&mut self) {
        self.replace_the_gone();
        (0..6).for_each(|_| self.meddle());
    }

    fn replace_the_gone(&mut self) {
        for (ty, entities) in [(self.ty, &mut self.npcs), (self.thing_type, &mut self.things)] {
            for entity in entities {
                if self.sim.departing().contains(entity) {
                    *entity = self.sim.place(ty, spot(&mut self.random, self.reach));
                }
            }
        }
    }

    fn meddle(&mut self) {
        let &mut Self { ref mut sim, ty, ref mut npcs, ref mut area, ref mut random, reach, .. } = self;
        let index = random.usize(..npcs.len());
        let [player, thing] = [&self.players, &self.things].map(|entities| entities[random.usize(..entities.len())]);
        let npc = npcs[index];
        match random.u8(..20) {
            0 => sim.set_fact(npc, "n", extreme(random)),
            1 => sim.set_fact(npc, "on", random.bool()),
            2 => sim.set_fact(npc, "who", npcs[random.usize(..npcs.len())]),
            3 => sim.set_fact(npc, "doomed", random.bool()),
            4 => sim.set_fact(thing, "owner", npc),
            5 => sim.set_position(player, spot(random, reach)).unwrap(),
            6 => sim.push(npc, spot(random, 9.0)).unwrap(),
            7 => sim.set_asleep(npc, random.bool()).unwrap(),
            8 => sim.send(Message::Stimulus { pos: spot(random, reach), loudness: 6.0, kind: NoiseKind::Alarm }),
            9 => sim.send(Message::Damaged { npc, by: Some(player), amount: extreme(random).abs() }),
            10 => sim.send(Message::Trigger { npc, name: "go".into() }),
            11 if random.bool() => sim.send(Message::Talk { npc, by: Some(player) }),
            11 => sim.send(Message::Witnessed { npc, who: Some(player), pos: spot(random, reach) }),
            12 => {
                let to = random.choice([npc, npc, thing, self.players[2]]).unwrap();
                sim.send_message(to, "chop", Some(npc), &[("amount", extreme(random).into())]).unwrap();
            }
            13 => {
                sim.remove(npc).unwrap();
                npcs[index] = sim.place(ty, spot(random, reach));
            }
            14 if sim.level().is_some() => _ = sim.set_door(DoorId(random.u32(1..3)), random.bool()).unwrap(),
            15 if sim.level().is_some() => match area.take() {
                Some(id) => sim.remove_area(id).unwrap(),
                None => {
                    let (kind, [x, _, z]) = (random.choice(["mud", "road", "pit"]).unwrap(), spot(random, reach));
                    *area = Some(sim.add_area(patch(kind, x, z)).unwrap());
                }
            },
            _ => {
                let open = random.choice(sim.open_actions());
                open.inspect(|action| sim.send(Message::Finish { token: action.token, ok: random.bool() }));
            }
        }
    }
}

/// Smoke, glass, a block, a light and some areas, round a thin wall with two doors and a way over it.
fn level() -> LevelSpec {
    let mut spec = LevelSpec::flat([-40.0, -40.0, 40.0, 40.0]);
    let wall = |from: f32, to: f32| Solid { min: [-1.2, 0.0, from], max: [-1.0, 3.0, to] };
    spec.boxes = vec![
        Solid { min: [-6.0, 0.0, 4.0], max: [-3.0, 3.0, 6.0] },
        Solid { min: [4.0, 0.0, -6.0], max: [8.0, 2.5, -5.8] },
        Solid { min: [1.0, 0.0, -4.0], max: [3.0, 3.0, 4.0] },
        wall(-30.0, -2.0),
        wall(-0.5, 0.5),
        wall(2.0, 30.0),
    ];
    spec.box_blocks.extend([(BoxId(1), Blocks::Sight), (BoxId(2), Blocks::Movement)]);
    spec.lights = vec![Light::new([0.0, 2.0, 0.0], 7.0)];
    spec.doors = vec![Door::new("south", wall(-2.0, -0.5)), Door::new("north", wall(0.5, 2.0))];
    spec.doors[1].kind = "hatch".into();
    spec.links = vec![Link { from: [-2.0, 0.0, 3.0], to: [0.0, 0.0, 3.0], both_ways: true }];
    spec.link_kinds.insert(LinkId(1), "vault".into());
    spec.areas = vec![patch("mud", -1.0, -1.0), patch("road", -4.0, 0.0), patch("pit", -4.0, -4.0)];
    spec
}

fn patch(kind: &str, x: f32, z: f32) -> Area {
    Area::new(kind, Solid { min: [x, -1.0, z], max: [x + 2.0, 1.0, z + 2.0] })
}

fn spot(random: &mut Rng, reach: f32) -> Point {
    [(random.f32() * 2.0 - 1.0) * reach, 0.0, (random.f32() * 2.0 - 1.0) * reach]
}

fn extreme(random: &mut Rng) -> f32 {
    random.choice([0.0, -0.0, 0.5, 1.0, -2.0, 3.0, 7.25, 1e-42, 3e38, -3e38]).unwrap()
}
