//! Several cones, settings that differ from NPC to NPC, and noises behind walls.

use npcc_runtime::nav::LevelSpec;
use npcc_runtime::{Backend, Message, NoiseKind, SightVerdict};

use super::{AWAY, SIGHT, bearing, probe, probed, seen_at, sound};
use crate::support::{ORIGIN, Sim, assert_near, on_both_backends, wall, yard};

const CONES: &str = "cones: [{ fov: 40, range: 20, gain: 0.25 }, { fov: 170, range: 10 }]";

#[test]
fn a_target_in_any_cone_is_in_view_and_the_best_cone_fills_the_meter() {
    for list in ["", "seenMax: 2,"] {
        let reads = [("seen:bool", "sensed.seen"), ("level:num", "sensed.awareness")];
        let (mut sim, npc) = probed(
            &reads,
            &format!("senses: {{ {list} sight: {{ eyeHeight: 1, {CONES} }}, awareness: {{ decay: 0 }} }}"),
        );
        let (player, mut before) = (sim.player(AWAY), 0.0);
        let gains = [(0.0, 5.0), (0.0, 16.0), (60.0, 9.0), (60.0, 11.0), (90.0, 2.0)].map(|(degrees, metres)| {
            seen_at(&mut sim, npc, player, [bearing(degrees, metres)]);
            sim.number(npc, "level") - std::mem::replace(&mut before, sim.number(npc, "level"))
        });
        assert_near(&gains, &[0.05, 0.005, 0.01, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn a_pitched_cone_has_a_top_and_a_bottom_and_says_so() {
    let (mut sim, npc) =
        probed(SIGHT, "senses: { sight: { eyeHeight: 6, cones: [{ range: 40, pitch: -30, verticalFov: 30 }] } }");
    let player = sim.player(AWAY);
    sim.watch(Some(npc)).unwrap();
    assert_eq!(
        seen_at(&mut sim, npc, player, [4.9, 5.0, 18.6, 18.7].map(|z| [0.0, 0.0, z])),
        [false, true, true, false]
    );
    let sighting = &sim.explanation().unwrap().sight.targets[0];
    assert!(matches!(sighting.verdict, SightVerdict::OutsidePitch { lowest: -45.0, highest: -15.0, .. }), "{sighting}");
}

#[test]
fn settings_follow_facts_from_the_start_of_the_tick_up_to_their_caps() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "props: { eyes: t.num(10) }, facts: { wary: t.bool(), seen: t.bool() },
             senses: $ => ({ sight: { eyeHeight: 1, maxRange: 25, range: prop.eyes.mul(select(fact.wary, 2, 1)) } }),
             update: $ => ({ seen: sensed.seen, wary: fact.wary.or(event.damaged) })",
        );
        let player = sim.player([0.0, 0.0, 15.0]);
        let script = |sim: &mut Sim, tick| match tick {
            2 => sim.send(Message::Damaged { npc, by: None, amount: 1.0 }),
            5 => sim.set_prop(npc, "eyes", -3.0),
            7 => sim.set_prop(npc, "eyes", 1e30),
            9 => sim.set_position(player, [0.0, 0.0, 25.1]).unwrap(),
            _ => {}
        };
        assert_eq!(sim.changes(11, script, |sim| sim.flag(npc, "seen")), "false@0 true@3 false@5 true@7 false@9");
        assert_eq!(sim.npc(npc).unwrap().cones()[0].range, 25.0);
    });
}

/// The two take different paths through sight and hearing, whether there are few targets and noises or many.
#[test]
fn settings_from_props_sense_what_the_same_plain_numbers_do() {
    let reads =
        [("who:entity", "sensed.target"), ("level:num", "sensed.awareness"), ("heard:num", "sensed.heardCount")];
    for (others, targets) in [(3, "players"), (90, "players"), (3, "all")] {
        let [plain, varying] = ["", "prop.one.mul"].map(|scaled| {
            let mut sim = Sim::new(Backend::Native);
            sim.enter(walled());
            let fields = format!(
                "props: {{ one: t.num(1) }}, senses: $ => ({{ targets: '{targets}', hearing: {{ scale: {scaled}(1.5), wallLoss: 0.5 }},
                    sight: {{ maxRange: 20, closeRange: {scaled}(1), cones: [{{ fov: {scaled}(40), range: {scaled}(14) }}, {{ range: 5, gain: {scaled}(2) }}] }},
                    awareness: {{ sightRate: {scaled}(0.01), hearBump: {scaled}(0.02), decay: {scaled}(0.005) }} }})"
            );
            let ty = probe(&mut sim, &reads, &fields);
            let place = |index: usize, salt: usize| bearing((index * 137 + salt * 11) as f32, (index * 7 % 19) as f32);
            let npcs: Vec<_> = (0..300).map(|index| sim.spawn(ty, place(index, 0), index as f32).unwrap()).collect();
            let players: Vec<_> = (0..others).map(|_| sim.player(ORIGIN)).collect();
            let mut sensed = Vec::new();
            for tick in 1..20 {
                for (index, &player) in players.iter().enumerate() {
                    sim.set_position(player, place(index + 1, tick)).unwrap();
                    sound(&mut sim, place(index + 5, tick), 3.0, NoiseKind::Noise);
                }
                sim.tick();
                sensed.extend(npcs.iter().map(|&npc| ["who", "level", "heard"].map(|fact| sim.value(npc, fact))));
            }
            sensed
        });
        assert!(plain == varying && plain.iter().filter(|sensed| **sensed != plain[0]).count() > 500);
    }
}

fn walled() -> LevelSpec {
    yard(&[2.0, 3.0].map(|z| wall(-4.0, z, 4.0, z + 0.5)))
}

#[test]
fn walls_cut_a_noise_once_and_so_decide_which_is_loudest() {
    for murmurs in [0, 400] {
        let reads = [("heard:num", "sensed.heardCount"), ("at:point", "sensed.noisePos")];
        let (mut sim, npc) = probed(&reads, "senses: { hearing: { wallLoss: 0.5 } }");
        sim.enter(walled());
        let heard = [9.9, 10.0, 12.1].map(|loudness| {
            (0..murmurs).for_each(|_| sound(&mut sim, [15.0, 0.0, 15.0], 1.0, NoiseKind::Noise));
            sound(&mut sim, [0.0, 0.0, 5.0], loudness, NoiseKind::Noise);
            sound(&mut sim, [0.0, 0.0, -5.0], 6.0, NoiseKind::Noise);
            sim.tick();
            (sim.number(npc, "heard"), sim.point(npc, "at")[2])
        });
        assert_eq!(heard, [(1.0, -5.0), (2.0, -5.0), (2.0, 5.0)]);
    }
}
