//! Who hears a noise, when, and which one is the loudest.

use npcc_runtime::{Backend, NoiseKind};

use super::{FAR, probe, probed, sound};
use crate::support::{ORIGIN, Sim};

const HEARING: &[(&str, &str)] = &[
    ("heard:bool", "sensed.heard"),
    ("count:num", "sensed.heardCount"),
    ("dist:num", "sensed.noiseDist"),
    ("at:point", "sensed.noisePos"),
    ("shot:bool", r#"sensed.heardKind.is("gunshot")"#),
    ("plain:bool", r#"sensed.heardKind.is("noise")"#),
];

#[test]
fn a_shout_is_heard_on_the_next_tick_only_by_all_in_reach_but_its_maker() {
    let mut sim = Sim::new(Backend::Native);
    let shouts =
        r#"senses: { hearing: { scale: 3 } }, rules: $ => [rule("shout").when(me.id.eq(0)).do(act.emitNoise(5))]"#;
    let ty = probe(&mut sim, HEARING, shouts);
    let npcs = [ORIGIN, [0.0, 9.0, 12.0], [0.0, 9.1, 12.0]].map(|pos| sim.place(ty, pos));
    let heard = sim.series(3, |sim| npcs.map(|npc| sim.flag(npc, "heard")));
    assert_eq!(heard, [[false; 3], [false, true, false], [false; 3]]);
}

#[test]
fn in_silence_or_deaf_no_kind_matches_and_the_noise_is_at_its_own_feet() {
    for (senses, loudness) in [("{ hearing: {} }", 0.0), ("{ hearing: { scale: 0 } }", 9.0), ("{ sight: {} }", 9.0)] {
        let (mut sim, npc) = probed(HEARING, &format!("senses: {senses}"));
        sim.set_position(npc, [1.0, 2.0, 3.0]).unwrap();
        sound(&mut sim, [1.0, 2.0, 3.0], loudness, NoiseKind::Noise);
        sim.tick();
        assert_eq!(["heard", "plain"].map(|name| sim.flag(npc, name)), [false; 2], "{senses}");
        assert_eq!(
            (sim.number(npc, "count"), sim.number(npc, "dist"), sim.point(npc, "at")),
            (0.0, FAR, [1.0, 2.0, 3.0])
        );
    }
}

#[test]
fn kinds_scale_loudness_and_the_loudest_is_judged_after_scaling() {
    let (mut sim, npc) = probed(HEARING, "senses: { hearing: { kinds: { footstep: 0.5, gunshot: 3, damage: 0 } } }");
    sound(&mut sim, [4.0, 0.0, 0.0], 8.0, NoiseKind::Footstep);
    sound(&mut sim, [4.5, 0.0, 0.0], 8.0, NoiseKind::Footstep);
    sound(&mut sim, ORIGIN, 99.0, NoiseKind::Damage);
    sound(&mut sim, [1.0, 0.0, 0.0], 20.0, NoiseKind::Alarm);
    sound(&mut sim, [0.0, 0.0, -21.0], 7.0, NoiseKind::Gunshot);
    sim.tick();
    assert_eq!((sim.number(npc, "count"), sim.flag(npc, "shot"), sim.number(npc, "dist")), (3.0, true, 21.0));
}

#[test]
fn of_equally_loud_noises_the_nearer_wins_and_then_the_earlier() {
    let (mut sim, npc) = probed(HEARING, "senses: { hearing: {} }");
    for x in [6.0, -2.0, 2.0, 3.0] {
        sound(&mut sim, [x, 0.0, 0.0], 10.0, NoiseKind::Noise);
    }
    sim.tick();
    assert_eq!(sim.point(npc, "at"), [-2.0, 0.0, 0.0]);
}

#[test]
fn a_noise_wakes_a_hearer_between_its_turns_even_if_no_rule_reads_it() {
    for (senses, expected) in [("{ hearing: {} }", "1@0 2@4 3@10"), ("{}", "1@0 2@10")] {
        let mut sim = Sim::new(Backend::Native);
        let npc = sim.one(&format!(
            r#"senses: {senses}, facts: {{ thinks: t.int() }},
               rules: $ => [rule("count").when(true).do(act.idle(), {{ thinks: fact.thinks.add(1) }})]"#
        ));
        let ty = sim.type_of(npc);
        sim.set_think_every(ty, 10).unwrap();
        let noise = |sim: &mut Sim, tick| {
            if tick == 4 {
                sound(sim, ORIGIN, 1.0, NoiseKind::Noise);
            }
        };
        assert_eq!(sim.changes(12, noise, |sim| sim.number(npc, "thinks")), expected);
    }
}

#[test]
fn only_does_not_affect_hearing() {
    let mut sim = Sim::new(Backend::Native);
    let fields = r#"factions: { names: ["guard"] }, senses: { hearing: {}, only: "hostile", targets: "all" },
        rules: $ => [rule("shout").when(me.id.eq(0)).do(act.emitNoise(5))]"#;
    let ty = probe(&mut sim, HEARING, fields);
    let [_, friend] = [(); 2].map(|()| sim.place(ty, ORIGIN));
    sim.run(2);
    assert!(sim.flag(friend, "heard"));
}
