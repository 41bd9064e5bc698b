//! Phases and timelines.

use npcc_runtime::{Entity, Event};

use crate::support::{Sim, on_both_backends};

/// An ogre that is calm above 50 hp, wild above 10, and below that has no phase.
fn ogre(sim: &mut Sim) -> Entity {
    let npc = sim.one(
        r#"facts: { hp: t.num(100), stunned: t.bool(), foe: t.entity(), rests: t.int(), ...bossFacts(["calm", "wild"]) },
        rules: $ => [
            rule("stunned").when(fact.stunned).do(act.idle()),
            ...boss({ phases: [
                { name: "calm", when: fact.hp.gt(50), timeline: [
                    step("wind up", 3, act.wait(99)),
                    step("swing", 4, act.attack(fact.foe, 9, 2)),
                    step("rest", 2, act.idle(), { rests: fact.rests.add(1) }),
                ] },
                { name: "wild", when: fact.hp.gt(10), timeline: [step("roar", 2, act.emitNoise(9)), step("rush", 3, act.idle())] },
            ] }),
        ]"#,
    );
    let foe = sim.player([0.0, 0.0, 1.0]);
    sim.set_fact(npc, "foe", foe);
    npc
}

#[test]
fn each_step_lasts_exactly_its_ticks_whatever_it_waits_for_and_however_seldom_the_type_thinks() {
    for think_every in [1, 5] {
        on_both_backends(|sim| {
            let npc = ogre(sim);
            let ty = sim.type_of(npc);
            sim.set_think_every(ty, think_every).unwrap();
            let steps = sim.changes(13, |_, _| {}, |sim| sim.rule(npc));
            assert_eq!(steps, "calm: wind up@0 calm: swing@3 calm: rest@7 calm: wind up@9 calm: swing@12");
            assert_eq!([sim.number(npc, "bossClock"), sim.number(npc, "rests")], [4.0, 2.0]);
        });
    }
}

#[test]
fn an_attack_counts_its_cooldown_from_the_start_of_its_step() {
    on_both_backends(|sim| {
        ogre(sim);
        assert_eq!(Vec::from_iter(sim.run(18).into_iter().map(|(tick, _)| tick)), [3, 5, 12, 14]);
    });
}

#[test]
fn a_change_of_phase_cuts_the_step_short_and_starts_the_timeline_from_its_beginning() {
    on_both_backends(|sim| {
        let npc = ogre(sim);
        let wound = |sim: &mut Sim, tick| sim.set_fact(npc, "hp", if (4..7).contains(&tick) { 30.0 } else { 90.0 });
        assert_eq!(
            sim.changes(11, wound, |sim| sim.rule(npc)),
            "calm: wind up@0 calm: swing@3 wild: roar@4 wild: rush@6 calm: wind up@7 calm: swing@10"
        );
        assert_eq!(sim.value(npc, "bossPhase"), "calm".into());
    });
}

#[test]
fn the_clock_pauses_under_a_higher_rule_and_with_no_phase() {
    for (fact, pause) in [("stunned", "stunned"), ("hp", "otherwise")] {
        on_both_backends(|sim| {
            let npc = ogre(sim);
            let interrupt = |sim: &mut Sim, tick| match (fact, (4..9).contains(&tick)) {
                ("hp", is_paused) => sim.set_fact(npc, fact, if is_paused { 1.0 } else { 90.0 }),
                (_, is_paused) => sim.set_fact(npc, fact, is_paused),
            };
            assert_eq!(
                sim.changes(13, interrupt, |sim| sim.rule(npc)),
                format!("calm: wind up@0 calm: swing@3 {pause}@4 calm: swing@9 calm: rest@12")
            );
        });
    }
}

#[test]
fn a_clock_past_the_loop_starts_it_again() {
    on_both_backends(|sim| {
        let npc = ogre(sim);
        sim.set_fact(npc, "bossClock", 500.0);
        assert_eq!(sim.changes(4, |_, _| {}, |sim| sim.rule(npc)), "calm: wind up@0 calm: swing@3");
    });
}

#[test]
fn a_phase_of_one_step_loops_without_taking_over_again() {
    on_both_backends(|sim| {
        sim.one(
            r#"facts: bossFacts(["only"]),
            rules: $ => boss({ phases: [{ name: "only", timeline: [step("roar", 3, act.emitNoise(9))] }] })"#,
        );
        assert!(matches!(sim.run(10)[..], [(0, Event::Noise { .. })]));
    });
}
