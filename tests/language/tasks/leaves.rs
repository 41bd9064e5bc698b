//! How each leaf ends, what it reads, and the slots that it claims.

use npcc_nav::{Level, LevelSpec, Solid};
use npcc_runtime::{Backend, Value};

use super::*;
use crate::support::{assert_near, gap, on_both_backends};

/// The tick of the first event in a story.
fn first_tick(story: &str) -> u64 {
    story.split(['@', ' ']).nth(1).unwrap().parse().unwrap()
}

/// A level with a solid block around (10, 0, 0), too high to climb.
fn yard() -> Sim {
    let mut spec = LevelSpec::flat([-20.0, -20.0, 20.0, 20.0]);
    spec.boxes = vec![Solid { min: [7.0, 0.0, -3.0], max: [13.0, 5.0, 3.0] }];
    let mut sim = Sim::new(Backend::Native);
    sim.set_level(Level::new(spec).unwrap()).unwrap();
    sim
}

#[test]
fn move_to_succeeds_on_arrival_or_inside_within() {
    for (modifier, distance) in [("", 0.0..0.101), (".within(2)", 1.9..2.001)] {
        on_both_backends(|sim| {
            let npc = sim.one(&once(&format!("act.moveTo(point(0, 30, 4), 3){modifier}")));
            let mut last = sim.pos(npc);
            while story(sim, 1, |sim, _| last = sim.pos(npc)).is_empty() {
                assert!(sim.next_tick() < 200);
            }
            assert!(distance.contains(&gap(last, [0.0, 0.0, 4.0])), "{last:?}");
        });
    }
}

#[test]
fn a_target_of_none_fails_a_leaf_but_ends_a_flight() {
    let leaves = [
        ("moveTo(fact.foe, 1)", "failed@0"),
        ("face(fact.foe)", "failed@0"),
        ("attack(fact.foe, 9, 9)", "failed@0"),
        ("fleeFrom(fact.foe, 9, 1)", "ok@0"),
    ];
    for (leaf, ending) in leaves {
        on_both_backends(|sim| {
            sim.one(&once(&format!("act.{leaf}")));
            assert_eq!(story(sim, 3, quietly), ending, "{leaf}");
        });
    }
}

#[test]
fn an_unreachable_target_fails_unless_within_reaches_it() {
    for (modifier, ending) in [("", "failed"), (".within(2)", "failed"), (".within(4.5)", "ok")] {
        let sim = &mut yard();
        sim.one(&once(&format!("act.moveTo(point(10, 0, 0), 3){modifier}")));
        assert!(story(sim, 300, quietly).starts_with(ending), "{modifier}");
    }
}

#[test]
fn an_unreachable_target_then_fails_at_once_until_something_changes() {
    let fields = doing(
        "task.selector([act.moveTo(fact.spot, 0).named('go'), act.moveTo(point(10, 0, 1), 0).named('other'), act.idle().named('rest')])",
    );
    let start = || {
        let mut sim = yard();
        let npc = sim.one(&fields);
        sim.set_fact(npc, "spot", [10.0, 0.0, 0.0]);
        let paths = sim.changes(20, quietly, |sim| path(sim, npc));
        let [_, other, rest] = paths.split(' ').collect::<Vec<_>>()[..] else { panic!("{paths}") };
        assert!(rest.starts_with("r/rest@"), "{paths}");
        (sim, npc, first_tick(other))
    };
    let next = |sim: &mut Sim, npc| sim.changes(60, quietly, |sim| path(sim, npc));

    let (mut sim, npc, failed) = start();
    sim.set_fact(npc, "spot", [10.5, 0.0, 0.0]);
    assert!(next(&mut sim, npc).starts_with(&format!("r/rest@20 r/go@{} ", failed + 60)));

    let (mut sim, npc, _) = start();
    sim.set_fact(npc, "spot", [11.5, 0.0, 0.0]);
    assert!(next(&mut sim, npc).starts_with("r/go@20 "));

    let (mut sim, npc, _) = start();
    sim.add_box(Solid { min: [-9.0, 0.0, -9.0], max: [-8.0, 1.0, -8.0] }).unwrap();
    assert!(next(&mut sim, npc).starts_with("r/go@20 "));
}

#[test]
fn a_flight_succeeds_at_its_distance_and_fails_when_cornered() {
    for (distance, ending) in [(3, "ok"), (50, "failed")] {
        let sim = &mut yard();
        sim.one(&once(&format!("act.fleeFrom(point(-1, 0, 0), {distance}, 3)")));
        assert!(story(sim, 400, quietly).starts_with(ending), "{distance}");
    }
}

#[test]
fn face_succeeds_once_it_has_turned() {
    on_both_backends(|sim| {
        sim.one(&once("act.face(point(5, 0, 0))"));
        assert_eq!(story(sim, 30, quietly), "ok@15");
    });
}

#[test]
fn an_attack_waits_out_the_cooldown_of_its_last_strike_across_aborts() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules("rule('flinch').when(fact.x).do(act.idle()), rule('r').when(true).do(task.sequence([act.attack(fact.foe, 2, fact.n)]))"));
        let foe = sim.player([0.0, 0.0, 1.0]);
        sim.set_fact(npc, "foe", foe);
        let host = |sim: &mut Sim, tick| {
            sim.set_fact(npc, "x", tick == 2);
            sim.set_fact(npc, "n", if tick < 3 { 8.0 } else { 3.0 });
        };
        assert_eq!(story(sim, 15, host), "strike@0 strike@8 strike@11 strike@14");
    });
}

#[test]
fn a_span_is_read_at_its_start_and_floored() {
    for (ticks, ending) in [(3.9, "ok@3"), (0.0, "ok@0"), (-4.0, "ok@0"), (1e30, "")] {
        for leaf in ["act.wait(fact.n)", "act.idle().for(fact.n)"] {
            let sim = &mut Sim::new(Backend::Native);
            let npc = sim.one(&once(leaf));
            assert_eq!(story(sim, 9, |sim, tick| sim.set_fact(npc, "n", if tick == 0 { ticks } else { 1.0 })), ending);
        }
    }
}

#[test]
fn a_task_reads_its_own_writes_but_not_those_of_another_slot() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('first').when(true).do(task.set({ n: 100, leg: 7 })),
             rule('second').when(true).do(task.sequence([task.set({ n: fact.n.add(1) }), task.set({ m: fact.n.add(fact.leg) })]), \
               { spot: point(fact.n, fact.m, 0) }).slot('voice')",
        ));
        let facts = sim.series(2, |sim| (sim.number(npc, "n"), sim.number(npc, "m"), sim.point(npc, "spot")));
        assert_eq!(facts, [(1.0, 1.0, [0.0; 3]), (2.0, 9.0, [1.0, 1.0, 0.0])]);
    });
}

#[test]
fn a_leaf_draws_once_and_again_when_it_starts_over() {
    on_both_backends(|sim| {
        let npc = sim.one(&format!(
            "{}, movement: {{ accel: 1000 }}",
            doing("act.moveTo(point(0, 0, 99), random().add(1)).for(4)")
        ));
        let speeds = sim.series(9, |sim| sim.pose(npc).unwrap().vel[2]);
        assert_near(&speeds, &[[speeds[0]; 4].as_slice(), &[0.0], &[speeds[5]; 4]].concat(), 1e-5);
        assert!((speeds[0] - speeds[5]).abs() > 1e-3, "{speeds:?}");
    });
}

#[test]
fn a_leaf_asks_its_query_until_its_parent_ends() {
    on_both_backends(|sim| {
        let fields =
            once("task.sequence([act.findPoint.fromQuery(query.near, fact.spot), act.custom('found'), act.wait(3)])");
        let npc = sim.one(&format!(
            "{fields}, queries: $ => ({{ near: {{ gen: q.ring(2, 1) }} }}), update: $ => ({{ y: query.near.found }})"
        ));
        assert_eq!(sim.changes(8, quietly, |sim| sim.flag(npc, "y")), "false@0 true@1 false@5");
        assert_near(&sim.point(npc, "spot"), &[0.0, 0.0, 2.0], 1e-5);
    });
}

#[test]
fn a_leaf_fails_when_its_query_finds_nothing() {
    on_both_backends(|sim| {
        let fields = once("task.set({ spot: query.far })");
        sim.one(&format!(
            "{fields}, queries: $ => ({{ far: {{ gen: q.ring(2, 4), filter: [q.range(9, 10, 'self')] }} }})"
        ));
        assert_eq!(story(sim, 5, quietly), "failed@1");
    });
}

#[test]
fn the_claim_of_an_aborted_leaf_goes_to_the_leaf_that_follows() {
    on_both_backends(|sim| {
        let race = "task.parallel([act.moveTo(point(0, 0, 99), 2), act.wait(2)], { policy: 'any' })";
        let fields = doing(&format!("task.sequence([{race}, act.wait(2), act.moveTo(point(99, 0, 0), 1)])"));
        let npc = sim.one(&format!("{fields}, movement: {{ accel: 1000 }}"));
        let speeds = sim.series(5, |sim| sim.pose(npc).unwrap().vel).concat();
        assert_near(&speeds, &[[0.0, 0.0, 2.0], [0.0, 0.0, 2.0], [0.0; 3], [0.0; 3], [1.0, 0.0, 0.0]].concat(), 1e-3);
    });
}

#[test]
fn a_leaf_in_another_slot_yields_to_that_slots_rule_at_any_cadence() {
    for think_every in [1, 2] {
        on_both_backends(|sim| {
            let npc = sim.one(&with_rules(
                "rule('r').when(true).do(act.playAnim('wave').for(9).slot('upper').named('waving')).slot('move'),
                 rule('own').when(fact.x).do(act.playAnim('bow')).slot('upper')",
            ));
            let ty = sim.type_of(npc);
            sim.set_think_every(ty, think_every).unwrap();
            let anims = sim.changes(8, x_during(npc, 2..4), |sim| sim.npc(npc).unwrap().anim().unwrap().to_owned());
            assert_eq!(anims, "wave@0 bow@2 wave@4");
        });
    }
}

#[test]
fn a_host_gets_its_arguments_as_they_were_at_the_start_and_fit_to_store() {
    on_both_backends(|sim| {
        let lift = "act.host('lift', { weight: fact.n.mul(1e38), count: fact.n.div(2), at: point(fact.n, 2, 3) })";
        sim.one(&doing(&format!(
            "task.sequence([task.set({{ n: 5 }}), task.parallel([{lift}, task.set({{ n: 0 }})], {{ policy: 'all' }})])"
        )));
        let [(0, Event::ActionStart { args, .. })] = &sim.run(3)[..] else { panic!("it should start once") };
        let values: Vec<Value> = args.iter().map(|(_, value)| value.clone()).collect();
        assert_eq!(values, [Value::Number(f32::MAX), Value::Number(2.0), Value::Point([5.0, 2.0, 3.0])]);
    });
}

#[test]
fn doing_names_the_first_leaf_that_claims_each_slot() {
    on_both_backends(|sim| {
        let task = "task.parallel([act.wait(9), act.playAnim('bow').for(2), act.moveTo(point(0, 0, 99), 1).for(4), \
            act.face(point(0, 0, -9)).slot('aim')])";
        let reads = "update: $ => ({ n: select(me.doing('playAnim'), 1, select(me.doing('moveTo'), 2, 0)), y: me.doingIn('aim', 'face') })";
        let npc = sim.one(&format!("{}, {reads}", doing(task)));
        assert_eq!(sim.changes(7, quietly, |sim| sim.number(npc, "n")), "0@0 1@1 2@3 0@5");
        assert!(sim.flag(npc, "y"));
    });
}

#[test]
fn an_attack_fails_out_of_range() {
    on_both_backends(|sim| {
        let (npc, foe) = (sim.one(&once("act.attack(fact.foe, 2, 9)")), sim.player([0.0, 0.0, 2.1]));
        sim.set_fact(npc, "foe", foe);
        assert_eq!(story(sim, 3, quietly), "failed@0");
    });
}

#[test]
fn a_leaf_that_ends_at_once_acts_once_and_stays_when_given_a_span() {
    on_both_backends(|sim| {
        sim.one(&once("act.custom('hi').for(3)"));
        assert_eq!(story(sim, 6, quietly), "hi@0 ok@3");
    });
}

#[test]
fn a_walk_reads_the_point_that_its_task_has_just_found() {
    on_both_backends(|sim| {
        let npc = sim.one(&once(
            "task.sequence([act.findPoint.randomAround(point(9, 0, 0), 0, fact.spot), act.moveTo(fact.spot, 3)])",
        ));
        assert_eq!(story(sim, 1, quietly), "");
        assert!(sim.pos(npc)[0] > 0.0);
    });
}
