//! Busy worlds against a plain model that tests every target and every noise.
//!
//! Everyone stands on whole metres, so ties of distance are common, and is teleported now and then.

use std::collections::HashMap;

use fastrand::Rng;
use npcc_runtime::nav::LevelSpec;
use npcc_runtime::{Backend, Entity, NoiseKind, Point};

use super::{FAR, SIGHT, probe, sound};
use crate::support::{Sim, assert_near, wall};

const RANGE: f32 = 14.5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Occlusion {
    None,
    Walls,
    Host,
}

#[derive(Clone, Copy, Debug)]
struct Setup {
    players: usize,
    sees_npcs: bool,
    fov: f32,
    max_rays: usize,
    occlusion: Occlusion,
}

/// Mostly in a town with a dense middle, and some in another far away.
fn place(random: &mut Rng) -> Point {
    let (half, x) = [(6, 0.0), (25, 0.0), (25, 0.0), (10, 5000.0)][random.usize(..4)];
    [x + random.i32(-half..=half) as f32, 0.0, random.i32(-half..=half) as f32]
}

fn distance(a: Point, b: Point) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}

fn host_lets_see(npc: Entity, target: Entity, tick: u64) -> bool {
    !(u64::from(npc.id() * 7 + target.id() * 13) + tick / 5).is_multiple_of(3)
}

/// What the model keeps of one NPC.
#[derive(Clone, Copy, Default)]
struct Mind {
    turn: usize,
    target: Option<Entity>,
}

impl Mind {
    fn look(&mut self, sim: &Sim, setup: Setup, npc: Entity, targets: &[(Entity, Point, f32)]) -> f32 {
        let pose = sim.pose(npc).unwrap();
        let raised = |[x, y, z]: Point| [x, y + 1.0, z];
        let in_cone = |pos: Point| {
            let (dx, dz) = (f64::from(pos[0] - pose.pos[0]), f64::from(pos[2] - pose.pos[2]));
            let ahead = dx * f64::from(pose.heading[0]) + dz * f64::from(pose.heading[1]);
            ahead >= dx.hypot(dz) * (f64::from(setup.fov / 2.0).to_radians().cos() - 1e-6)
        };
        let mut candidates: Vec<_> = (targets.iter())
            .filter(|&&(target, pos, visibility)| {
                target != npc && distance(pose.pos, pos) <= RANGE * visibility && in_cone(pos)
            })
            .map(|&(target, pos, _)| (distance(pose.pos, pos), target, pos))
            .collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id().cmp(&b.1.id())));
        candidates.truncate(16);
        let count = candidates.len();
        let is_bereft = self.target.is_some_and(|target| !sim.contains(target));
        let first = if self.turn < count && !is_bereft { self.turn } else { 0 };
        let tested: Vec<_> = (0..setup.max_rays.min(count)).map(|ray| (first + ray) % count).collect();
        let is_clear = |target, pos| match setup.occlusion {
            Occlusion::None => true,
            Occlusion::Walls => sim.level().unwrap().line_of_sight(raised(pose.pos), raised(pos)),
            Occlusion::Host => host_lets_see(npc, target, sim.next_tick()),
        };
        let first_seen = |looks_at_all: bool| {
            candidates.iter().enumerate().find(|&(rank, &(_, target, pos))| match tested.contains(&rank) {
                false if self.target == Some(target) => true,
                is_tested => (is_tested || looks_at_all) && is_clear(target, pos),
            })
        };
        let has_lost = self.target.is_some() && first_seen(false).map(|(_, candidate)| candidate.1) != self.target;
        let seen = first_seen(has_lost && setup.occlusion != Occlusion::Host);
        self.turn = if count > setup.max_rays { (first + setup.max_rays) % count } else { 0 };
        self.target = seen.map(|(_, candidate)| candidate.1);
        seen.map_or(FAR, |(_, candidate)| candidate.0)
    }
}

fn check_sight(setup: Setup) {
    let Setup { players, sees_npcs, fov, max_rays, occlusion } = setup;
    let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(players as u64));
    let senses = format!(
        r#"senses: {{ sight: {{ range: {RANGE}, fov: {fov}, eyeHeight: 1 }}, maxRays: {max_rays}, targets: "{}" }}"#,
        if sees_npcs { "all" } else { "players" }
    );
    let types = [(); 2].map(|()| probe(&mut sim, SIGHT, &senses));
    if occlusion == Occlusion::Walls {
        let mut spec = LevelSpec::flat([-30.0, -30.0, 30.0, 30.0]);
        spec.boxes = [-9.6, -2.6, 3.4, 12.4].map(|x| wall(x, -8.0, x + 0.2, 5.0)).into();
        sim.enter(spec);
    }
    let mut everyone: Vec<_> = (0..players).map(|_| (sim.player(place(random)), 1.0)).collect();
    everyone
        .extend((0..300).map(|index| (sim.spawn(types[index % 2], place(random), random.f32() * 6.0).unwrap(), 1.0)));
    let (mut minds, mut sightings) = (HashMap::<Entity, Mind>::new(), 0);
    for tick in 0..30 {
        for (entity, visibility) in &mut everyone {
            match random.u32(..30) {
                0..3 => sim.set_position(*entity, place(random)).unwrap(),
                3 => *visibility = [0.5, 1.0, 1.5][random.usize(..3)],
                4 if entity.is_player() => {
                    sim.remove(*entity).unwrap();
                    *entity = sim.player(place(random));
                }
                _ => {}
            }
            sim.set_visibility(*entity, *visibility).unwrap();
        }
        let targets = everyone.iter().filter(|(entity, _)| sees_npcs || entity.is_player());
        let targets: Vec<_> = targets.map(|&(entity, visibility)| (entity, sim.pos(entity), visibility)).collect();
        let npcs = everyone[players..].iter().map(|&(npc, _)| npc);
        let distances: Vec<_> =
            npcs.clone().map(|npc| minds.entry(npc).or_default().look(&sim, setup, npc, &targets)).collect();
        if occlusion == Occlusion::Host {
            sim.tick_with_rays(|rays, clear| {
                rays.iter().zip(clear).for_each(|(ray, clear)| *clear = host_lets_see(ray.npc, ray.target, tick))
            });
        } else {
            sim.tick();
        }
        for (npc, distance) in npcs.zip(distances) {
            let expected = (minds[&npc].target, distance);
            assert_eq!(
                (sim.entity(npc, "who"), sim.number(npc, "dist")),
                expected,
                "{npc:?} on tick {tick} of {setup:?}"
            );
            sightings += usize::from(expected.0.is_some());
        }
    }
    assert!(sightings > 300, "only {sightings} sightings in {setup:?}");
}

#[test]
fn a_few_players_are_seen_as_the_model_sees_them() {
    for occlusion in [Occlusion::None, Occlusion::Walls, Occlusion::Host] {
        for (players, fov, max_rays) in [(4, 110.0, 1), (12, 250.0, 2), (64, 360.0, 3)] {
            check_sight(Setup { players, sees_npcs: false, fov, max_rays, occlusion });
        }
    }
}

#[test]
fn many_targets_are_seen_as_the_model_sees_them() {
    for occlusion in [Occlusion::None, Occlusion::Walls, Occlusion::Host] {
        for (players, sees_npcs, fov, max_rays) in [(200, false, 120.0, 1), (3, true, 40.0, 1), (5, true, 300.0, 5)] {
            check_sight(Setup { players, sees_npcs, fov, max_rays, occlusion });
        }
    }
}

#[test]
fn any_number_of_noises_is_heard_as_the_model_hears_it() {
    let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(1));
    let reads = [("count:num", "sensed.heardCount"), ("at:point", "sensed.noisePos"), ("dist:num", "sensed.noiseDist")];
    let shouts = r#"rules: $ => [rule("shout").when(random().lt(0.01)).do(act.emitNoise(9))]"#;
    let ty = probe(
        &mut sim,
        &reads,
        &format!("senses: {{ hearing: {{ scale: 0.5, kinds: {{ gunshot: 4, damage: 0 }} }} }}, {shouts}"),
    );
    let npcs: Vec<_> = (0..300).map(|_| sim.place(ty, place(random))).collect();
    let mut noises = Vec::new();
    for count in [0, 1, 5, 30, 55, 150, 1000, 1000, 2] {
        for _ in 0..count {
            let (kind, scale) =
                [(NoiseKind::Noise, 0.5), (NoiseKind::Gunshot, 2.0), (NoiseKind::Damage, 0.0)][random.usize(..3)];
            let (pos, loudness) = (
                place(random),
                if random.u32(..300) == 0 { 1e6 } else { [0.0, 2.0, 5.0, 8.0, 20.0][random.usize(..5)] },
            );
            sound(&mut sim, pos, loudness, kind);
            noises.push((pos, loudness * scale, None));
        }
        let events = sim.run(1);
        for &npc in &npcs {
            let pos = sim.pos(npc);
            let heard = noises
                .iter()
                .filter(|&&(at, reach, maker)| reach > 0.0 && distance(pos, at) <= reach && maker != Some(npc));
            let loudest = heard
                .clone()
                .min_by(|a, b| b.1.total_cmp(&a.1).then(distance(pos, a.0).total_cmp(&distance(pos, b.0))));
            assert_eq!(
                (sim.number(npc, "count"), sim.point(npc, "at")),
                (heard.count() as f32, loudest.map_or(pos, |noise| noise.0))
            );
            assert_near(&[sim.number(npc, "dist")], &[loudest.map_or(FAR, |noise| distance(pos, noise.0))], 0.0);
        }
        noises = events.iter().filter_map(|(_, event)| event.by()).map(|by| (sim.pos(by), 4.5, Some(by))).collect();
    }
}

#[test]
fn every_sense_gives_the_same_bits_on_any_threads_and_instructions_and_after_a_restore() {
    let rules = r#"rules: $ => [
        rule("shout").when(sensed.seen.and(random().lt(0.05))).do(act.emitNoise(6, "alarm")),
        rule("chase").when(sensed.alerted.and(memory.has)).do(act.moveTo(memory.lastSeenPos, sensed.awareness)),
        rule("listen").when(memory.lastNoiseAgo.lt(9)).do(act.moveTo(memory.lastNoisePos, 2)),
    ]"#;
    let world = |threads, lanes| {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(2));
        sim.set_threads(threads);
        sim.limit_vector_width(lanes);
        for more in ["", r#"targets: "players+others""#, r#"targets: "all", seenMax: 3, events: true"#] {
            let awareness = "awareness: { angleBias: 0.5, alertedExit: 0.4 }";
            let ty = sim.define(&format!(
                "senses: {{ sight: {{}}, hearing: {{}}, memory: {{ forget: 9 }}, {awareness}, {more} }}, {rules}"
            ));
            for _ in 0..1400 {
                sim.spawn(ty, [random.f32() * 150.0, 0.0, random.f32() * 150.0], random.f32() * 6.0).unwrap();
            }
        }
        (1..9).for_each(|index| _ = sim.player([index as f32 * 12.0, 0.0, 70.0]));
        sim
    };
    let [mut plain, mut threaded, mut restored] = [world(1, 16), world(3, 4), world(1, 8)];
    assert_eq!(plain.run(8), threaded.run(8));
    restored.restore(&plain.snapshot()).unwrap();
    let events = plain.run(8);
    assert!(events.len() > 1000);
    assert!(threaded.run(8) == events && restored.run(8) == events);
    assert_eq!([threaded.hash(), restored.hash()], [plain.hash(); 2]);
}
