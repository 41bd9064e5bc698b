//! Movement, events and animation on open ground.

use std::f32::consts::{FRAC_PI_2, PI};

use npcc_runtime::{Backend, Entity, Event, NoiseKind, Slot};

use crate::support::*;

fn yaw_degrees(sim: &Sim, npc: Entity) -> f32 {
    sim.pose(npc).unwrap().yaw().to_degrees()
}

fn ticks_of(events: &[(u64, Event)], name: &str) -> Vec<u64> {
    events.iter().filter(|(_, event)| event.name() == name).map(|&(tick, _)| tick).collect()
}

fn customs(sim: &Sim) -> Vec<(u32, f32)> {
    sim.events()
        .iter()
        .filter_map(|event| if let Event::Custom { by, arg, .. } = event { Some((by.id(), *arg)) } else { None })
        .collect()
}

#[test]
fn a_body_accelerates_to_its_capped_speed_and_brakes_to_a_stand() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"facts: { halt: t.bool() }, movement: { speed: 1.5, accel: 30 },
            rules: $ => [rule("go").when(fact.halt.not()).do(act.moveTo(point(0, 0, -500), 40))]"#,
        );
        let speed = |sim: &Sim| -sim.pose(npc).unwrap().vel[2];
        assert_near(&sim.series(4, speed), &[0.5, 1.0, 1.5, 1.5], 1e-5);
        assert_near(&sim.pos(npc), &[0.0, 0.0, -4.5 / 60.0], 1e-5);
        sim.set_fact(npc, "halt", true);
        assert_near(&sim.series(4, speed), &[1.0, 0.5, 0.0, 0.0], 1e-5);
    });
}

#[test]
fn walkers_of_any_agility_come_to_rest_on_their_target() {
    on_both_backends(|sim| {
        let walkers = [(1.0, 0.5), (3.5, 8.0), (16.0, 10.0), (25.0, 2000.0), (60.0, 1e9)].map(|(speed, accel)| {
            sim.one(&format!(
                r#"movement: {{ speed: {speed}, accel: {accel} }}, otherwise: $ => act.moveTo(point(5.03, 77, -2.9), 99)"#
            ))
        });
        sim.run(900);
        for npc in walkers {
            let pose = sim.pose(npc).unwrap();
            assert!(gap(pose.pos, [5.03, 0.0, -2.9]) <= 0.1 && pose.vel == ORIGIN && pose.pos[1] == 0.0, "{pose:?}");
        }
    });
}

#[test]
fn a_target_at_the_edge_of_the_numbers_still_gives_finite_motion() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "props: { far: t.num(3e38) }, otherwise: $ => act.moveTo(point(prop.far.mul(9), 0, 0), prop.far.mul(9))",
        );
        sim.run(60);
        assert_near(&sim.pose(npc).unwrap().vel, &[3.5, 0.0, 0.0], 1e-5);
    });
}

#[test]
fn the_heading_turns_the_short_way_at_its_rate_and_a_half_turn_increases_yaw() {
    on_both_backends(|sim| {
        let ty = sim.define("facts: { at: t.point() }, movement: { turnRate: 300 }, otherwise: $ => act.face(fact.at)");
        let cases = [
            (0.0, [-1.0, 0.0, 0.0], -15.0),
            (FRAC_PI_2, [-1.0, 0.0, 0.0], 105.0),
            (PI, [0.0, 0.0, 1.0], -165.0),
            (0.1, [0.0, 0.0, 1.0], 0.0),
        ];
        let npcs = cases.map(|(yaw, at, _)| {
            let npc = sim.spawn(ty, ORIGIN, yaw).unwrap();
            sim.set_fact(npc, "at", at);
            npc
        });
        sim.run(3);
        assert_near(&npcs.map(|npc| yaw_degrees(sim, npc)), &cases.map(|case| case.2), 1e-3);
    });
}

#[test]
fn a_very_slow_turn_keeps_its_rate_and_no_turn_rate_is_too_fast() {
    on_both_backends(|sim| {
        let [slow, fast] = [0.6, 1e6].map(|rate| {
            sim.one(&format!("movement: {{ turnRate: {rate} }}, otherwise: $ => act.face(point(1, 0, -1))"))
        });
        sim.run(100);
        assert_near(&[yaw_degrees(sim, slow), yaw_degrees(sim, fast)], &[1.0, 135.0], 1e-2);
    });
}

#[test]
fn aim_comes_before_facing_then_travel_then_an_upper_attack() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"facts: { stage: t.int() }, senses: { sight: { fov: 360 } }, movement: { turnRate: 1e5, speed: 0.01 }, rules: $ => [
                rule("aim").when(fact.stage.lt(1)).do(act.face(me.pos.offset(1, 0, 0))).slot("aim"),
                rule("face").when(fact.stage.lt(2)).do(act.face(me.pos.offset(-1, 0, 0))),
                rule("walk").when(fact.stage.lt(3)).do(act.moveTo(me.pos.offset(9, 0, 9), 1)),
                rule("hit").when(true).do(act.attack(sensed.target, 1, 9)).slot("upper"),
            ]"#,
        );
        sim.player([-5.0, 0.0, -5.0]);
        let headings =
            sim.changes(4, |sim, tick| sim.set_fact(npc, "stage", tick as f32), |sim| yaw_degrees(sim, npc).round());
        assert_eq!(headings, "90@0 -90@1 45@2 -135@3");
    });
}

#[test]
fn flight_is_straight_away_and_ends_at_its_distance() {
    on_both_backends(|sim| {
        let ty = sim.define("otherwise: $ => act.fleeFrom(point(1, 5, 1), 4, 2)");
        let (beside, on_top) = (sim.place(ty, [2.0, 0.0, 1.0]), sim.spawn(ty, [1.0, 0.0, 1.0], PI).unwrap());
        sim.run(200);
        assert_near(&sim.pos(beside), &[5.25, 0.0, 1.0], 0.05);
        assert_near(&sim.pos(on_top), &[1.0, 0.0, -3.25], 0.05);
    });
}

#[test]
fn a_target_of_none_stands_still_and_strikes_nothing() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"rules: $ => [rule("go").when(true).do(act.moveTo(none, 3)), rule("hit").when(true).do(act.attack(none, 9, 1)).slot("upper")]"#,
        );
        assert_eq!(sim.run(5), []);
        assert_eq!((sim.pos(npc), sim.rule(npc)), (ORIGIN, "go".into()));
    });
}

#[test]
fn an_attack_keeps_its_rhythm_through_holds_and_skips_a_beat_out_of_range() {
    on_both_backends(|sim| {
        sim.one(r#"senses: { sight: {} }, rules: $ => [rule("hit").when(sensed.seen).do(act.attack(sensed.target, 2, 4.7)).hold(7)]"#);
        let player = sim.player([0.0, 0.0, 2.0]);
        let mut events = sim.run(6);
        sim.set_position(player, [0.0, 0.0, 2.1]).unwrap();
        events.extend(sim.run(4));
        sim.set_position(player, [0.0, 0.0, 1.0]).unwrap();
        events.extend(sim.run(8));
        assert_eq!(ticks_of(&events, "npc.attack"), [0, 4, 12, 16]);
        assert!(matches!(events[0].1, Event::Attack { target, .. } if target == Some(player)));
    });
}

#[test]
fn a_patrol_loops_and_moves_on_within_half_a_metre() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { leg: t.int(4) }, props: { beat: t.route([[0, 0, 0], [3, 0, 0], [3, 0, 3]]) },
            otherwise: $ => act.patrol(prop.beat, fact.leg, 3)",
        );
        let track = sim.series(400, |sim| (sim.number(npc, "leg") as usize % 3, sim.pos(npc)));
        let advances: Vec<_> = track.windows(2).filter(|pair| pair[0].0 != pair[1].0).map(|pair| pair[0]).collect();
        assert_eq!(advances.iter().map(|advance| advance.0).take(4).collect::<Vec<_>>(), [1, 2, 0, 1]);
        for (leg, pos) in advances {
            let left = gap(pos, [ORIGIN, [3.0, 0.0, 0.0], [3.0, 0.0, 3.0]][leg]);
            assert!((0.44..=0.5).contains(&left), "{left}");
        }
    });
}

#[test]
fn find_point_writes_on_every_win_and_stands_still() {
    on_both_backends(|sim| {
        let next = sim.one(
            "facts: { leg: t.int(), spot: t.point() }, props: { beat: t.route([[7, 0, 0], [8, 0, 0]]) },
            otherwise: $ => act.findPoint.nextWaypoint(prop.beat, fact.leg, fact.spot)",
        );
        assert_eq!(sim.series(3, |sim| sim.point(next, "spot")[0]), [7.0, 8.0, 7.0]);
        let around = sim.one(
            "facts: { spot: t.point() }, otherwise: $ => act.findPoint.randomAround(point(0, 3, 0), 2, fact.spot)",
        );
        let spots = sim.series(1000, |sim| sim.point(around, "spot"));
        assert!(spots.iter().all(|spot| spot[1] == 3.0 && gap(*spot, ORIGIN) <= 2.0001));
        let inner_half = spots.iter().filter(|&&spot| gap(spot, ORIGIN) < 2f32.sqrt()).count();
        assert!((440..560).contains(&inner_half), "{inner_half}");
        assert_eq!([sim.pos(next), sim.pos(around)], [ORIGIN; 2]);
    });
}

#[test]
fn a_noise_sounds_once_for_each_takeover() {
    on_both_backends(|sim| {
        let npc = sim.one(r#"facts: { hush: t.bool() }, rules: $ => [rule("cry").when(fact.hush.not()).do(act.emitNoise(7, "gunshot")).slot("voice")]"#);
        let mut events = sim.run(3);
        for hush in [true, false] {
            sim.set_fact(npc, "hush", hush);
            events.extend(sim.run(1));
        }
        assert_eq!(ticks_of(&events, "npc.noise"), [0, 4]);
        assert!(matches!(events[0].1, Event::Noise { loudness: 7.0, kind: NoiseKind::Gunshot, pos: ORIGIN, .. }));
    });
}

#[test]
fn events_come_by_type_then_npc_then_slot_with_custom_ones_last() {
    on_both_backends(|sim| {
        let loud = r#"senses: { sight: {} }, rules: $ => [
            rule("cry").when(true).do(act.emitNoise(1)).slot("voice"),
            rule("hit").when(true).do(act.attack(sensed.target, 9, 9)).slot("upper"),
        ], otherwise: $ => act.custom("ping")"#;
        let [first, second] = [0, 1].map(|_| sim.define(loud));
        for ty in [second, first] {
            sim.place(ty, ORIGIN);
        }
        sim.player([0.0, 0.0, 3.0]);
        let order: Vec<_> = sim
            .run(1)
            .iter()
            .map(|(_, event)| format!("{} {}", event.by().unwrap().id(), &event.name()[4..]))
            .collect();
        assert_eq!(order, ["1 attack", "1 noise", "0 attack", "0 noise", "1 custom", "0 custom"]);
    });
}

#[test]
fn custom_events_wait_their_turn_take_newer_data_and_go_with_their_npc() {
    on_both_backends(|sim| {
        let ty = sim.define(r#"facts: { n: t.int() }, rules: $ => [rule("say").when(fact.n.lt(2)).do(act.custom("say", fact.n), { n: fact.n.add(1) })]"#);
        let npcs: Vec<_> = (0..70).map(|_| sim.place(ty, ORIGIN)).collect();
        sim.tick();
        assert_eq!(customs(sim), (0..64).map(|id| (id, 0.0)).collect::<Vec<_>>());
        sim.remove(npcs[65]).unwrap();
        sim.tick();
        assert_eq!(customs(sim), [64, 66, 67, 68, 69].into_iter().chain(0..59).map(|id| (id, 1.0)).collect::<Vec<_>>());
        sim.tick();
        assert_eq!(customs(sim), (59..64).map(|id| (id, 1.0)).collect::<Vec<_>>());
    });
}

#[test]
fn a_waiting_custom_event_keeps_its_place_when_its_npc_gets_new_columns() {
    let mut sim = Sim::new(Backend::Native);
    let talker = r#"facts: { n: t.int() }, rules: $ => [rule("say").when(fact.n.lt(2)).do(act.custom("say", fact.n), { n: fact.n.add(1) })]"#;
    let [first, second] = [(); 2].map(|()| sim.define(talker));
    let npcs: Vec<_> = (0..66).map(|_| sim.place(first, ORIGIN)).collect();
    sim.tick();
    sim.change_type(npcs[64], second).unwrap();
    sim.tick();
    assert_eq!(customs(&sim)[..3], [(64, 1.0), (65, 1.0), (0, 1.0)]);
    sim.tick();
    assert_eq!(customs(&sim), [(62, 1.0), (63, 1.0)]);
}

const DANCER: &str = r#"facts: { pace: t.num(), pose: t.int() }, anims: ["bow", "clap"],
    movement: { speed: 1, anims: { idle: "stand", run: "run", runAbove: 2 } }, rules: $ => [
        rule("gesture").when(fact.pose.gt(1)).do(act.playAnim(fact.pose)).slot("upper"),
        rule("pose").when(fact.pose.gt(0)).do(act.playAnim("kneel")),
        rule("go").when(true).do(act.moveTo(point(99, 0, 0), fact.pace)),
    ]"#;

fn anims(sim: &mut Sim, npc: Entity, script: &[(f32, f32)]) -> String {
    let direct = |sim: &mut Sim, tick: u64| {
        let (pace, pose) = script[tick as usize];
        sim.set_fact(npc, "pace", pace);
        sim.set_fact(npc, "pose", pose);
    };
    sim.changes(script.len() as u64, direct, |sim| sim.npc(npc).unwrap().anim().unwrap_or("-").to_owned())
}

#[test]
fn the_animation_is_the_upper_slots_then_the_move_slots_then_the_gait() {
    on_both_backends(|sim| {
        let npc = sim.one(DANCER);
        // With no walk it falls back to standing, and a number outside the list plays nothing.
        let script = [(0.0, 0.0), (1.0, 0.0), (2.0, 0.0), (2.0, 1.0), (2.0, 2.0), (2.0, 3.0), (0.0, 0.0)];
        assert_eq!(anims(sim, npc, &script), "stand@0 run@2 kneel@3 clap@4 kneel@5 stand@6");
    });
}

#[test]
fn an_animator_keeps_its_state_when_it_lacks_the_pick_and_the_host_overrides_all() {
    on_both_backends(|sim| {
        let npc = sim.one(DANCER);
        sim.set_anim_states(npc, &["run", "clap"]).unwrap();
        assert_eq!(anims(sim, npc, &[(0.0, 0.0), (3.0, 0.0), (3.0, 1.0), (3.0, 2.0)]), "-@0 run@1 clap@3");
        sim.override_anim(npc, Some("ragdoll")).unwrap();
        sim.tick();
        assert_eq!(sim.npc(npc).unwrap().anim(), Some("ragdoll"));
        sim.override_anim(npc, None).unwrap();
        assert_eq!(sim.npc(npc).unwrap().anim(), Some("clap"));
    });
}

#[test]
fn the_log_keeps_the_last_sixteen_takeovers_of_all_slots() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"facts: { n: t.int() }, update: $ => ({ n: fact.n.add(1) }), rules: $ => [
                rule("even").when(fact.n.mod(8).lt(4)).do(act.idle()),
                rule("hum").when(fact.n.eq(98)).do(act.idle()).slot("voice"),
            ]"#,
        );
        sim.run(100);
        let log: Vec<_> =
            sim.npc(npc).unwrap().log().iter().map(|entry| (entry.tick, entry.slot, entry.rule)).collect();
        assert_eq!(log.len(), 16);
        let latest = [
            (95, Slot::Move, Some("even")),
            (97, Slot::Voice, Some("hum")),
            (98, Slot::Voice, None),
            (99, Slot::Move, Some("otherwise")),
        ];
        assert_eq!(log[12..], latest);
    });
}

#[test]
fn a_walker_slows_so_as_to_stop_on_its_target_and_has_then_arrived() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { arrived: t.bool(), walking: t.bool() }, movement: { speed: 9, accel: 2 },
            update: $ => ({ arrived: me.arrived, walking: me.doing('moveTo') }),
            otherwise: $ => act.moveTo(point(0, 0, 1), 9)",
        );
        sim.set_velocity(npc, [0.0, 0.0, 2.01]).unwrap();
        sim.tick();
        assert_near(&sim.pose(npc).unwrap().vel, &[0.0, 0.0, 2.0], 1e-5);
        let run = sim.series(120, |sim| (sim.pos(npc)[2], sim.flag(npc, "arrived")));
        assert!(run.windows(2).all(|pair| pair[1].1 == (pair[0].0 >= 0.9)), "{run:?}");
        assert!(sim.flag(npc, "arrived") && sim.flag(npc, "walking"));
    });
}

#[test]
fn negative_and_undefined_amounts_act_as_zero() {
    for amount in ["prop.n.neg()", "prop.n.neg().sqrt()"] {
        on_both_backends(|sim| {
            let [walker, picker, _, striker] = [
                "moveTo(point(9, 0, 0), #)",
                "findPoint.randomAround(point(1, 2, 3), #, fact.spot)",
                "emitNoise(#)",
                "attack(fact.foe, #, #)",
            ]
            .map(|action| {
                let action = action.replace('#', amount);
                sim.one(&format!(
                    "facts: {{ spot: t.point(), foe: t.entity() }}, props: {{ n: t.num(5) }}, otherwise: $ => act.{action}"
                ))
            });
            sim.set_fact(striker, "foe", walker);
            let events = sim.run(3);
            assert!(matches!(events[0].1, Event::Noise { loudness: 0.0, .. }), "{events:?}");
            assert_eq!(ticks_of(&events, "npc.attack"), [0, 1, 2], "a cooldown is at least a tick");
            assert_eq!((sim.pos(walker), sim.point(picker, "spot")), (ORIGIN, [1.0, 2.0, 3.0]));
        });
    }
}

#[test]
fn an_empty_route_is_not_walked_and_writes_nothing() {
    for action in ["patrol(prop.beat, fact.leg, 3)", "findPoint.nextWaypoint(prop.beat, fact.leg, fact.spot)"] {
        on_both_backends(|sim| {
            let ty = sim.define(&format!(
                "facts: {{ leg: t.int(3), spot: t.point([7, 7, 7]) }}, props: {{ beat: t.route() }}, otherwise: $ => act.{action}"
            ));
            let npc = sim.place(ty, [1.0, 0.0, 2.0]);
            sim.run(9);
            assert_eq!(
                (sim.pos(npc), sim.number(npc, "leg"), sim.point(npc, "spot")),
                ([1.0, 0.0, 2.0], 3.0, [7.0; 3])
            );
        });
    }
}

#[test]
fn only_the_move_slot_stops_the_legs() {
    for action in ["emitNoise(5)", "custom('hi')", "playAnim('wave')", "attack(none, 1, 1)", "face(me.home)"] {
        on_both_backends(|sim| {
            let slot = if action.starts_with("face") {
                "aim"
            } else if action.starts_with("emit") {
                "voice"
            } else {
                "upper"
            };
            let [stands, walks] = ["move", slot].map(|slot| {
                sim.one(&format!(
                    "rules: $ => [rule('r').when(true).do(act.{action}).slot('{slot}')], otherwise: $ => act.moveTo(point(0, 0, 99), 2)"
                ))
            });
            sim.run(30);
            assert_eq!([stands, walks].map(|npc| sim.pose(npc).unwrap().vel), [ORIGIN, [0.0, 0.0, 2.0]], "{action}");
        });
    }
}

#[test]
fn a_custom_event_comes_on_held_ticks_too_with_the_target_now_seen() {
    on_both_backends(|sim| {
        sim.one(
            "senses: { sight: {} }, rules: $ => [rule('r').when(me.ticksSince.eq(0)).do(act.custom('hi')).hold(3)]",
        );
        let mut events = sim.run(1);
        let player = sim.player([0.0, 0.0, 3.0]);
        events.extend(sim.run(2));
        let told = events.iter().map(|(_, event)| match event {
            Event::Custom { arg, target, .. } => (*arg, *target),
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(told), [(0.0, None), (0.0, Some(player)), (0.0, Some(player))]);
    });
}

#[test]
fn the_gait_runs_from_three_fifths_of_the_top_speed_and_idles_on_arrival() {
    on_both_backends(|sim| {
        let ty = sim.define(
            "props: { pace: t.num() }, movement: { speed: 5, anims: { idle: 'stand', walk: 'walk', run: 'run' } },
            otherwise: $ => act.moveTo(point(0, 0, 2), prop.pace)",
        );
        let npcs = [2.9, 3.0].map(|pace| {
            let npc = sim.place(ty, ORIGIN);
            sim.set_prop(npc, "pace", pace);
            npc
        });
        let gaits = sim.series(120, |sim| npcs.map(|npc| sim.npc(npc).unwrap().anim().unwrap()).join(" "));
        assert_eq!([&gaits[0], &gaits[119]], ["walk run", "stand stand"]);
    });
}
