//! Senses in a level: walls, ledges and light.

use npcc_runtime::nav::{LevelSpec, Light, Solid};
use npcc_runtime::{NoiseKind, Point};

use super::{AWAY, SIGHT, probed, seen_at, sound};
use crate::support::{Sim, assert_near};

fn build(sim: &mut Sim, boxes: &[[Point; 2]], lights: Vec<Light>) {
    let mut spec = LevelSpec::flat([-10.0, -10.0, 10.0, 10.0]);
    spec.boxes = boxes.iter().map(|&[min, max]| Solid { min, max }).collect();
    spec.lights = lights;
    sim.enter(spec);
}

const WALL: [Point; 2] = [[-1.0, 0.0, 2.0], [1.0, 3.0, 2.5]];

#[test]
fn a_wall_hides_even_at_close_range_but_a_low_one_is_seen_over_and_noise_passes() {
    let reads = [SIGHT, &[("heard:bool", "sensed.heard")]].concat();
    let (mut sim, npc) = probed(&reads, "senses: { sight: { fov: 360, closeRange: 4 }, hearing: {} }");
    build(&mut sim, &[WALL, [[-1.0, 0.0, -2.5], [1.0, 0.9, -2.0]]], Vec::new());
    let player = sim.player(AWAY);
    sound(&mut sim, [0.0, 0.0, 3.0], 5.0, NoiseKind::Noise);
    assert_eq!(seen_at(&mut sim, npc, player, [[0.0, 0.0, 3.0]]), [false]);
    assert!(sim.flag(npc, "heard"));
    assert_eq!(seen_at(&mut sim, npc, player, [[4.0, 0.0, 6.0], [0.0, 0.0, -4.0]]), [true, true]);
}

#[test]
fn a_hidden_nearer_player_costs_the_farther_one_a_tick_and_no_more() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: {} }");
    build(&mut sim, &[WALL], Vec::new());
    let [_, farther] = [[0.0, 0.0, 3.0], [5.0, 0.0, 7.0]].map(|pos| sim.player(pos));
    assert_eq!(
        sim.series(5, |sim| sim.entity(npc, "who")),
        [None, Some(farther), Some(farther), Some(farther), Some(farther)]
    );
}

#[test]
fn a_wall_added_later_blocks_sight_at_once() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: {} }");
    build(&mut sim, &[], Vec::new());
    sim.player([0.0, 0.0, 5.0]);
    assert_eq!(sim.series(1, |sim| sim.flag(npc, "seen")), [true]);
    sim.add_box(Solid { min: WALL[0], max: WALL[1] }).unwrap();
    assert_eq!(sim.series(1, |sim| sim.flag(npc, "seen")), [false]);
}

#[test]
fn a_target_in_the_dark_is_seen_only_at_close_range() {
    for is_player in [true, false] {
        let targets = if is_player { "players" } else { "all" };
        let senses = format!(r#"senses: {{ sight: {{ closeRange: 2, minLight: 0.5 }}, targets: "{targets}" }}"#);
        let (mut sim, npc) = probed(SIGHT, &senses);
        build(&mut sim, &[], vec![Light::new([0.0, 0.0, 8.0], 4.0)]);
        let ty = sim.type_of(npc);
        let target = if is_player { sim.player(AWAY) } else { sim.place(ty, [0.0, 0.0, 9.0]) };
        let places = [8.0, 6.1, 5.9, 1.0].map(|z| [0.0, 0.0, z]);
        assert_eq!(seen_at(&mut sim, npc, target, places), [true, true, false, true], "{targets}");
    }
}

const BLOCKED: &[(&str, &str)] = &[("blocked:bool", "sensed.blocked")];

#[test]
fn blocked_looks_where_it_wanted_to_go_on_the_last_tick_not_where_it_faces() {
    let (mut sim, npc) = probed(
        BLOCKED,
        r#"senses: { wallAhead: 3 }, props: { way: t.num(1) }, movement: { turnRate: 1 },
           otherwise: $ => act.moveTo(me.pos.offset(0, 0, prop.way.mul(100)), 0.1)"#,
    );
    build(&mut sim, &[WALL], Vec::new());
    sim.set_yaw(npc, 2.0).unwrap();
    let turn = |sim: &mut Sim, tick| sim.set_prop(npc, "way", [1.0, -1.0, 1.0, 0.0][tick as usize / 3]);
    assert_eq!(sim.changes(12, turn, |sim| sim.flag(npc, "blocked")), "false@0 true@1 false@4 true@7 false@10");
}

#[test]
fn the_probe_outreaches_the_body_feels_ledges_and_is_off_at_zero() {
    for (wall_ahead, way, stops_at) in
        [(0.01, 1, Some(1.6)), (1.0, 1, Some(1.0)), (1.0, -1, Some(-9.0)), (0.0, 1, None)]
    {
        let fields = format!(
            "senses: {{ wallAhead: {wall_ahead} }}, otherwise: $ => act.moveTo(me.pos.offset(0, 0, {way} * 100), 1)"
        );
        let (mut sim, npc) = probed(BLOCKED, &fields);
        build(&mut sim, &[WALL], Vec::new());
        let first = sim
            .series(600, |sim| (sim.flag(npc, "blocked"), sim.pos(npc)[2]))
            .into_iter()
            .find(|&(blocked, _)| blocked);
        assert_near(first.map(|(_, z)| z).as_slice(), stops_at.as_slice(), 0.05);
    }
}
