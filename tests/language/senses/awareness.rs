//! The awareness meter and its states.

use npcc_runtime::NoiseKind;

use super::{AWAY, bearing, probed, sound};
use crate::support::{ORIGIN, Sim, assert_near};

const METER: &[(&str, &str)] = &[
    ("level:num", "sensed.awareness"),
    ("state:num", r#"select(sensed.state.is("alerted"), 2, select(sensed.state.is("suspicious"), 1, 0))"#),
    ("suspicious:bool", "sensed.suspicious"),
    ("alerted:bool", "sensed.alerted"),
];

#[test]
fn sight_adds_by_nearness_noise_adds_once_and_only_quiet_takes_away() {
    let (mut sim, npc) = probed(METER, "senses: { sight: { range: 10, eyeHeight: 1 }, hearing: {} }");
    let player = sim.player(AWAY);
    let steps = [(999.0, 0), (5.0, 0), (10.0, 0), (2.0, 3), (999.0, 0), (999.0, 1), (999.0, 1), (999.0, 0)];
    let levels = steps.map(|(z, noises)| {
        sim.set_position(player, [0.0, 0.0, z]).unwrap();
        (0..noises).for_each(|_| sound(&mut sim, ORIGIN, 1.0, NoiseKind::Noise));
        sim.tick();
        sim.number(npc, "level")
    });
    assert_near(&levels, &[0.0, 0.05, 0.05, 0.43, 0.42, 0.72, 1.0, 0.99], 1e-6);
}

#[test]
fn angle_bias_weighs_by_how_central_the_target_is() {
    let gains = [(0.0, 80.0), (1.0, 0.0), (1.0, 60.0), (1.0, 90.0), (0.4, 90.0)].map(|(bias, degrees)| {
        let awareness = format!("{{ sightRate: 0.4, angleBias: {bias} }}");
        let (mut sim, npc) = probed(
            METER,
            &format!("senses: {{ sight: {{ range: 8, fov: 180, eyeHeight: 1 }}, awareness: {awareness} }}"),
        );
        sim.player(bearing(degrees, 4.0));
        sim.tick();
        sim.number(npc, "level")
    });
    assert_near(&gains, &[0.2, 0.2, 0.1, 0.0, 0.12], 1e-5);
}

#[test]
fn nearness_is_measured_against_the_range_that_visibility_leaves() {
    let (mut sim, npc) = probed(METER, "senses: { sight: { range: 20, eyeHeight: 1 } }");
    let player = sim.player([0.0, 0.0, 8.0]);
    sim.set_visibility(player, 0.5).unwrap();
    sim.tick();
    assert_near(&[sim.number(npc, "level")], &[0.02], 1e-6);
}

#[test]
fn a_state_is_entered_at_its_threshold_and_left_below_its_exit() {
    for (exits, expected) in
        [("", "0@0 1@1 2@2 1@5 0@7"), ("suspiciousExit: 0.125, alertedExit: 0.375", "0@0 1@1 2@2 1@8 0@10")]
    {
        let awareness = format!("{{ hearBump: 0.5, decay: 0.125, suspiciousAt: 0.5, alertedAt: 0.75, {exits} }}");
        let (mut sim, npc) = probed(METER, &format!("senses: {{ hearing: {{}}, awareness: {awareness} }}"));
        let noises = |sim: &mut Sim, tick| {
            if tick == 1 || tick == 2 {
                sound(sim, ORIGIN, 1.0, NoiseKind::Noise);
            }
        };
        let state = |sim: &Sim| {
            let state = sim.number(npc, "state");
            assert_eq!([sim.flag(npc, "suspicious"), sim.flag(npc, "alerted")], [state >= 1.0, state == 2.0]);
            state
        };
        assert_eq!(sim.changes(14, noises, state), expected);
    }
}

#[test]
fn a_sleeper_neither_senses_nor_calms_down() {
    let (mut sim, sleeper) = probed(METER, "senses: { sight: {}, hearing: {} }");
    let ty = sim.type_of(sleeper);
    sim.place(ty, ORIGIN);
    sound(&mut sim, ORIGIN, 1.0, NoiseKind::Noise);
    sim.tick();
    sim.set_asleep(sleeper, true).unwrap();
    let player = sim.player([0.0, 0.0, 2.0]);
    sound(&mut sim, ORIGIN, 1.0, NoiseKind::Noise);
    sim.run(9);
    sim.remove(player).unwrap();
    sim.run(9);
    sim.set_asleep(sleeper, false).unwrap();
    sim.tick();
    assert_near(&[sim.number(sleeper, "level")], &[0.29], 1e-6);
}
