//! Which rule wins: order, holds, priority, cooldowns, timers, slots and think turns.

mod explaining;
mod layout;

use std::ops::Range;

use npcc_runtime::{Backend, Entity, Event, Message, Slot};

use crate::support::{Sim, assert_near, compile, module, on_both_backends};

fn with_rules(rules: &str) -> String {
    format!(
        "facts: {{ a: t.bool(), b: t.bool(), c: t.bool(), n: t.num(), m: t.num(), spot: t.point(), foe: t.entity() }}, \
         props: {{ ticks: t.num(5) }}, movement: {{ speed: 9, accel: 1e5, turnRate: 1e5 }}, rules: $ => [{rules}]"
    )
}

/// Keeps each of these facts true during its ticks, and the facts `a`, `b` and `c` false otherwise.
fn script<'a>(npc: Entity, spans: &'a [(&str, Range<u64>)]) -> impl FnMut(&mut Sim, u64) + 'a {
    move |sim, tick| {
        for fact in ["a", "b", "c"] {
            sim.set_fact(npc, fact, spans.iter().any(|(name, ticks)| *name == fact && ticks.contains(&tick)));
        }
    }
}

/// The move slot's rules over 20 ticks, on both back ends.
#[track_caller]
fn assert_rules(rules: &str, spans: &[(&str, Range<u64>)], expected: &str) {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(rules));
        assert_eq!(sim.changes(20, script(npc, spans), |sim| sim.rule(npc)), expected);
    });
}

fn velocity(sim: &Sim, npc: Entity) -> String {
    let [x, _, z] = sim.pose(npc).unwrap().vel.map(|axis| axis.round() as i32);
    format!("{x},{z}")
}

#[test]
fn the_first_true_rule_wins_whatever_its_priority() {
    let rules = "rule('a').when(fact.a).do(act.idle()), rule('b').when(fact.b).do(act.idle()).priority(5)";
    assert_rules(rules, &[("a", 3..5), ("b", 1..7)], "otherwise@0 b@1 a@3 b@5 otherwise@7");
}

#[test]
fn a_hold_lasts_exactly_its_ticks_and_one_tick_is_no_hold() {
    let rules =
        |ticks| format!("rule('a').when(fact.a).do(act.idle()), rule('b').when(fact.b).do(act.idle()).hold({ticks})");
    let spans = [("b", 1..2), ("a", 2..20)];
    assert_rules(&rules(6), &spans, "otherwise@0 b@1 a@7");
    assert_rules(&rules(1), &spans, "otherwise@0 b@1 a@2");
    assert_rules(&rules(0), &spans, "otherwise@0 b@1 a@2");
}

#[test]
fn a_held_tick_writes_nothing_and_a_repeat_win_holds_again_without_taking_over() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('r').when(true).do(act.emitNoise(5), { n: fact.n.add(1), m: me.ticksSince }).hold(4)",
        ));
        let noises = sim.run(10).into_iter().filter(|(_, event)| matches!(event, Event::Noise { .. })).count();
        assert_eq!((sim.number(npc, "n"), sim.number(npc, "m"), noises), (3.0, 8.0, 1));
    });
}

#[test]
fn a_hold_keeps_its_arguments_until_the_next_win() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules("rule('r').when(true).do(act.moveTo(fact.spot, prop.ticks)).hold(4)"));
        sim.set_fact(npc, "spot", [0.0, 0.0, 500.0]);
        let change = |sim: &mut Sim, tick| {
            if tick == 1 {
                sim.set_fact(npc, "spot", [500.0, 0.0, 0.0]);
                sim.set_prop(npc, "ticks", 2.0);
            }
        };
        assert_eq!(sim.changes(6, change, |sim| velocity(sim, npc)), "0,5@0 2,0@4");
    });
}

#[test]
fn a_hold_tracks_an_entity_and_stands_once_it_is_gone() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules("rule('r').when(true).do(act.moveTo(fact.foe, 3), { foe: none }).hold(50)"));
        let foe = sim.player([0.0, 0.0, 500.0]);
        sim.set_fact(npc, "foe", foe);
        let change = |sim: &mut Sim, tick| match tick {
            2 => sim.set_position(foe, [-500.0, 0.0, 0.0]).unwrap(),
            4 => sim.remove(foe).unwrap(),
            _ => {}
        };
        assert_eq!(sim.changes(6, change, |sim| velocity(sim, npc)), "0,3@0 -3,0@2 0,0@4");
    });
}

#[test]
fn a_hold_tracks_a_target_that_is_exactly_a_query() {
    for (target, expected) in [("query.far", "0,0@0 0,3@1"), ("query.far.offset(0)", "0,0@0 0,3@5")] {
        on_both_backends(|sim| {
            let fields = with_rules(&format!("rule('r').when(true).do(act.moveTo({target}, 3)).hold(5)"));
            let npc = sim.one(&format!("{fields}, queries: $ => ({{ far: {{ gen: q.ring(50, 1) }} }})"));
            assert_eq!(sim.changes(8, |_, _| {}, |sim| velocity(sim, npc)), expected);
        });
    }
}

#[test]
fn only_a_higher_priority_interrupts_a_hold_and_the_rest_of_it_is_lost() {
    let rules = "rule('a').when(fact.a).do(act.idle()).priority(1), \
        rule('held').when(me.ticksSince.eq(0)).do(act.idle()).hold(15).priority(1), \
        rule('b').when(fact.b).do(act.idle()).priority(2), rule('c').when(fact.c).do(act.idle()).priority(3)";
    assert_rules(rules, &[("a", 2..4)], "held@0 otherwise@15");
    assert_rules(rules, &[("b", 2..4)], "held@0 b@2 otherwise@4");
    assert_rules(rules, &[("a", 2..3), ("b", 2..4), ("c", 2..4)], "held@0 c@2 b@3 otherwise@4");
}

#[test]
fn a_cooldown_runs_from_the_takeover_and_never_stops_the_current_rule() {
    let rules = "rule('a').when(fact.a).do(act.idle()).cooldown(6)";
    assert_rules(rules, &[("a", 0..2), ("a", 3..15), ("a", 16..20)], "a@0 otherwise@2 a@6 otherwise@15 a@16");
}

#[test]
fn a_rule_that_is_cooling_down_interrupts_nothing() {
    let rules =
        "rule('a').when(fact.a).do(act.idle()).cooldown(6).priority(1), rule('b').when(true).do(act.idle()).hold(99)";
    assert_rules(rules, &[("a", 0..1), ("a", 2..7)], "a@0 b@1 a@6 b@7");
}

#[test]
fn only_a_literal_wait_holds_and_the_longer_of_wait_and_hold_applies() {
    for (deed, end) in [("wait(4))", 4), ("wait(4)).hold(7)", 7), ("wait(9)).hold(7)", 9), ("wait(prop.ticks))", 1)] {
        assert_rules(&format!("rule('w').when(fact.a).do(act.{deed}"), &[("a", 0..1)], &format!("w@0 otherwise@{end}"));
    }
}

#[test]
fn a_literal_wait_holds_otherwise_too() {
    on_both_backends(|sim| {
        let rules =
            with_rules("rule('a').when(fact.a).do(act.idle()), rule('b').when(fact.b).do(act.idle()).priority(1)");
        let npc = sim.one(&format!("{rules}, otherwise: $ => act.wait(5)"));
        let rules = sim.changes(12, script(npc, &[("a", 1..7), ("b", 9..10)]), |sim| sim.rule(npc));
        assert_eq!(rules, "otherwise@0 a@5 otherwise@7 b@9 otherwise@10");
    });
}

#[test]
fn timers_and_doing_describe_the_tick_before_in_every_slot() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('go').when(fact.a).do(act.moveTo(me.home, 1)).hold(2), rule('look').when(fact.b).do(act.face(me.home)).slot('aim'),
             rule('note').when(true).do(act.idle(), { n: me.ticksSince, \
               m: select(me.doing('moveTo'), 1, 0).add(select(me.doingIn('aim', 'face'), 2, 0)).add(select(me.doing('idle'), 4, 0)) }).slot('voice')",
        ));
        let watch = |sim: &Sim| format!("{}/{}", sim.number(npc, "n"), sim.number(npc, "m"));
        let seen = sim.changes(6, script(npc, &[("a", 2..3), ("b", 3..4)]), watch);
        assert_eq!(seen, "0/4@0 1/4@1 2/4@2 1/1@3 2/3@4 1/4@5");
    });
}

#[test]
fn slots_read_the_same_facts_and_the_later_slots_write_stays() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('v').when(fact.n.eq(0)).do(act.idle(), { n: fact.n.add(10), m: fact.n.add(fact.m) }).slot('voice'),
             rule('m').when(true).do(act.idle(), { n: fact.n.add(1), m: 5 })",
        ));
        let seen = sim.series(2, |sim| (sim.number(npc, "n"), sim.number(npc, "m"), sim.rule_in(npc, Slot::Voice)));
        assert_eq!(seen, [(10.0, 0.0, "v".to_owned()), (11.0, 5.0, "-".to_owned())]);
    });
}

#[test]
fn sets_come_after_the_actions_own_writes_and_do_not_read_them() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { leg: t.int(), spot: t.point() }, props: { route: t.route([[1, 0, 0], [2, 0, 0], [3, 0, 0]]) },
             rules: $ => [rule('r').when(true).do(act.findPoint.nextWaypoint(prop.route, fact.leg, fact.spot), { leg: fact.leg.add(2) })]",
        );
        assert_eq!(sim.series(3, |sim| sim.point(npc, "spot")[0]), [1.0, 3.0, 2.0]);
    });
}

#[test]
fn attacks_fall_on_boundaries_counted_from_their_own_slots_takeover() {
    for period in ["5.9", "prop.ticks"] {
        on_both_backends(|sim| {
            let npc = sim.one(&with_rules(&format!(
                "rule('hit').when(fact.a).do(act.attack(fact.foe, 2, {period})).slot('upper').hold(3), rule('b').when(fact.b).do(act.idle())"
            )));
            let foe = sim.player([0.0; 3]);
            sim.set_fact(npc, "foe", foe);
            let mut script = script(npc, &[("a", 2..30), ("b", 4..6)]);
            let strikes = (0..24).filter(|&tick| {
                script(sim, tick);
                sim.set_position(foe, [if tick == 12 { 2.1 } else { 2.0 }, 9.0, 0.0]).unwrap();
                !sim.run(1).is_empty()
            });
            assert_eq!(strikes.collect::<Vec<_>>(), [2, 7, 17, 22]);
        });
    }
}

#[test]
fn a_patrol_stands_for_its_pause_at_each_waypoint() {
    for deed in ["", ".for(999)"] {
        on_both_backends(|sim| {
            let npc = sim.one(&format!(
                "facts: {{ leg: t.int(7) }}, props: {{ route: t.route([[0, 0, 1.02], [0, 0, 0]]) }}, movement: {{ accel: 1e5 }},
                 rules: $ => [rule('r').when(true).do(act.patrol(prop.route, fact.leg, 3, {{ pause: 4 }}){deed})]"
            ));
            let watch = |sim: &Sim| format!("{}:{}", sim.number(npc, "leg"), velocity(sim, npc));
            assert_eq!(sim.changes(20, |_, _| {}, watch), "0:0,0@0 0:0,3@4 1:0,0@15 1:0,-3@19");
        });
    }
}

#[test]
fn a_patrol_heeds_a_new_route_or_index_at_once() {
    let fields = |z: i32| {
        format!(
            "facts: {{ leg: t.int() }}, props: {{ route: t.route([[0, 0, {z}], [50, 0, 0]]) }}, movement: {{ accel: 1e5 }},
             rules: $ => [rule('r').when(true).do(act.patrol(prop.route, fact.leg, 3))]"
        )
    };
    on_both_backends(|sim| {
        let npc = sim.one(&fields(50));
        let (ty, edited) = (sim.type_of(npc), compile(&module(&fields(-50)), sim.backend));
        let change = |sim: &mut Sim, tick| match tick {
            1 => _ = sim.reload(ty, &edited).unwrap(),
            2 => sim.set_fact(npc, "leg", 3.0),
            4 => sim.set_prop(npc, "route", vec![[0.0, 0.0, 50.0], [-50.0, 0.0, 0.0]]),
            6 => sim.set_prop(npc, "route", Vec::<[f32; 3]>::new()),
            _ => {}
        };
        assert_eq!(sim.changes(8, change, |sim| velocity(sim, npc)), "0,3@0 0,-3@1 3,0@2 -3,0@4 0,0@6");
    });
}

#[test]
fn between_think_turns_an_npc_acts_as_if_held_and_an_event_wakes_it() {
    on_both_backends(|sim| {
        let fields = with_rules("rule('r').when(true).do(act.moveTo(point(0, 0, 500), fact.n), { m: fact.m.add(1) })");
        let npc = sim.one(&format!("{fields}, update: $ => ({{ n: fact.n.add(1) }})"));
        let ty = sim.type_of(npc);
        sim.set_think_every(ty, 4).unwrap();
        let wake = |sim: &mut Sim, tick| {
            if tick == 5 {
                sim.send(Message::Talk { npc, by: None });
            }
        };
        assert_eq!(sim.changes(9, wake, |sim| velocity(sim, npc)), "0,1@0 0,5@4 0,6@5 0,9@8");
        assert_eq!(sim.number(npc, "m"), 4.0);
    });
}

#[test]
fn a_hold_keeps_its_arguments_across_a_change_of_cadence_but_not_of_action() {
    let fields = |action| with_rules(&format!("rule('r').when(true).do(act.{action}, {{ n: 1 }}).hold(99)"));
    let sim = &mut Sim::new(Backend::Native);
    let npc = sim.one(&fields("moveTo(point(0, 0, 500), fact.n.add(2))"));
    let ty = sim.type_of(npc);
    let edit = |sim: &mut Sim, tick| match tick {
        2 => sim.set_think_every(ty, 3).unwrap(),
        4 => sim.set_think_every(ty, 1).unwrap(),
        6 => {
            _ = sim.reload(ty, &compile(&module(&fields("fleeFrom(point(0, 0, 9), 50, 4)")), Backend::Native)).unwrap()
        }
        _ => {}
    };
    assert_eq!(sim.changes(9, edit, |sim| velocity(sim, npc)), "0,2@0 0,-4@6");
}

#[test]
fn a_long_list_decides_as_a_short_one_does() {
    on_both_backends(|sim| {
        let ty = sim.define(&with_rules(
            "...Array.from({ length: 700 }, (_, i) => rule(`r${i}`).when(fact.n.le(i)).do(act.idle(), { m: i }).hold(i % 3).priority(-i))",
        ));
        let npcs: Vec<(Entity, u16)> = (0..701).step_by(7).map(|n| (sim.place(ty, [0.0; 3]), n)).collect();
        for shift in [1.0, 0.0] {
            npcs.iter().for_each(|&(npc, n)| sim.set_fact(npc, "n", f32::from(n) + shift));
            sim.run(1);
        }
        for &(npc, n) in &npcs[..100] {
            assert_eq!(sim.rule(npc), format!("r{n}"));
            assert_near(&[sim.number(npc, "m")], &[n.into()], 0.0);
        }
        assert_eq!(sim.rule(npcs[100].0), "otherwise");
    });
}

#[test]
fn npcs_take_their_turns_in_blocks_of_64_ids() {
    on_both_backends(|sim| {
        let ty = sim.define(&with_rules("rule('r').when(true).do(act.idle(), { n: fact.n.add(1) })"));
        sim.set_think_every(ty, 4).unwrap();
        let npcs: Vec<_> = (0..129).map(|_| sim.place(ty, [0.0; 3])).collect();
        let thinks = sim.series(5, |sim| [0, 63, 64, 128].map(|id| sim.number(npcs[id], "n") as u8));
        assert_eq!(thinks, [[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 2], [1, 1, 2, 2], [2, 2, 2, 2]]);
    });
}

#[test]
fn waking_does_not_break_a_hold() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('answer').when(event.talked).do(act.idle()), rule('busy').when(true).do(act.idle()).hold(6)",
        ));
        let ty = sim.type_of(npc);
        sim.set_think_every(ty, 10).unwrap();
        let talk = |sim: &mut Sim, tick| {
            if tick == 3 || tick == 7 {
                sim.send(Message::Talk { npc, by: None });
            }
        };
        assert_eq!(sim.changes(12, talk, |sim| sim.rule(npc)), "busy@0 answer@7 busy@10");
    });
}

#[test]
fn a_rule_that_times_itself_runs_exactly_its_ticks() {
    let rules = "rule('stay').when(fact.a.and(me.doing('face').not().or(me.ticksSince.lt(4)))).do(act.face(me.home))";
    assert_rules(rules, &[("a", 9..14)], "otherwise@0 stay@9 otherwise@13");
}
