//! Asking, the budget, ages and reservations.

use npcc_runtime::{Backend, Entity, Point};

use super::{answer, asker};
use crate::support::{ORIGIN, Sim, gap, on_both_backends};

const NORTH: Point = [0.0, 0.0, 5.0];
const SOUTH: Point = [0.0, 0.0, -5.0];
const RING: &str = "gen: q.ring(5, 4)";

/// Copies the status of `s` into facts on every tick, which does not ask it.
fn watched(query: &str, rules: &str, more: &str) -> String {
    format!(
        "facts: {{ on: t.bool(true), aim: t.point(), at: t.point([7, 7, 7]), found: t.bool(), pending: t.bool(), age: t.num() }},
        queries: $ => ({{ s: {{ {query} }} }}), rules: $ => [{rules}],
        update: $ => ({{ found: query.s.found, pending: query.s.pending, age: query.s.age }}), {more}"
    )
}

const ASK: &str = r#"rule("ask").when(fact.on).do(act.idle(), { at: query.s })"#;

fn status(sim: &Sim, npc: Entity) -> String {
    let pending = if sim.flag(npc, "pending") { "+pending" } else { "" };
    if sim.flag(npc, "found") { format!("found{pending}") } else { format!("none{pending}") }
}

fn has_answer(sim: &Sim, npcs: &[Entity]) -> String {
    npcs.iter().map(|&npc| if answer(sim, npc).is_some() { 'x' } else { '-' }).collect()
}

#[test]
fn an_action_a_set_or_asks_asks_but_a_condition_or_a_status_does_not() {
    let cases = [
        ("when(true).do(act.face(query.s))", true),
        ("when(true).do(act.idle(), { at: query.s })", true),
        ("when(true).do(act.idle()).asks(query.s)", true),
        (r#"when(true).do(act.face(query.s)).slot("aim")"#, true),
        ("when(false).do(act.face(query.s))", false),
        ("when(query.s.x.lt(99)).do(act.idle())", false),
        ("when(true).do(act.wait(query.s.age), { on: query.s.found.or(query.s.pending) })", false),
    ];
    for (rule, asks) in cases {
        on_both_backends(|sim| {
            let npc = sim.one(&watched(RING, &format!(r#"rule("r").{rule}"#), ""));
            sim.run(3);
            assert_eq!(sim.flag(npc, "found"), asks, "{rule}");
        });
    }
}

#[test]
fn an_answer_is_read_from_the_next_tick_renewed_at_its_age_and_dropped_with_the_asking() {
    on_both_backends(|sim| {
        let npc = sim.one(&watched("center: fact.aim, gen: q.ring(5, 4), maxAge: 3", ASK, ""));
        let read = |sim: &Sim| (sim.number(npc, "age"), sim.point(npc, "at"));
        assert_eq!(sim.series(2, read), [(1e9, ORIGIN), (1.0, NORTH)]);
        sim.set_fact(npc, "aim", [1.0, 0.0, 0.0]);
        assert_eq!(sim.series(3, read), [(2.0, NORTH), (3.0, NORTH), (1.0, [1.0, 0.0, 5.0])]);
        sim.set_fact(npc, "on", false);
        assert_eq!(
            sim.series(2, |sim| (status(sim, npc), sim.number(npc, "age"))),
            [("found".into(), 2.0), ("none".into(), 1e9)]
        );
    });
}

#[test]
fn a_held_or_resting_rule_goes_on_asking_and_follows_the_answer() {
    for (hold, every) in [(".hold(900)", 1), ("", 900)] {
        on_both_backends(|sim| {
            let rule = format!(r#"rule("go").when(true).do(act.moveTo(query.s, 3)){hold}"#);
            let npc = sim.one(&watched("center: fact.aim, gen: q.ring(5, 4), maxAge: 10", &rule, ""));
            let ty = sim.type_of(npc);
            sim.set_think_every(ty, every).unwrap();
            sim.run(5);
            sim.set_fact(npc, "aim", [4.0, 0.0, -5.0]);
            sim.run(200);
            assert!(gap(sim.pos(npc), [4.0, 0.0, 0.0]) < 0.15, "{:?}", sim.pos(npc));
        });
    }
}

#[test]
fn a_failure_clears_the_answer_and_is_retried() {
    on_both_backends(|sim| {
        let npc = sim.one(&watched(
            r#"from: fact.aim, gen: q.ring(5, 4), filter: [q.range(0, 9, "target")], maxAge: 4, retry: 7"#,
            ASK,
            "",
        ));
        let move_aim = |sim: &mut Sim, tick| sim.set_fact(npc, "aim", if tick == 4 { [99.0; 3] } else { ORIGIN });
        assert_eq!(sim.changes(14, move_aim, |sim| status(sim, npc)), "none@0 found@1 none@5 found@12");
    });
}

#[test]
fn a_waiting_request_keeps_what_it_captured_and_the_old_answer_stays_readable() {
    on_both_backends(|sim| {
        let ty = sim.define(&watched("center: fact.aim, gen: q.ring(5, 4), maxAge: 1", ASK, "queryBudget: 1"));
        let [.., last] = [(); 3].map(|()| sim.place(ty, ORIGIN));
        let move_aim = |sim: &mut Sim, tick| sim.set_fact(last, "aim", [tick as f32, 0.0, 0.0]);
        let read = |sim: &Sim| format!("{}:{}", status(sim, last), sim.point(last, "at")[0]);
        assert_eq!(sim.changes(7, move_aim, read), "none:0@0 none+pending:0@1 found:0@3 found+pending:0@4 found:3@6");
    });
}

#[test]
fn self_is_where_the_npc_stood_before_it_moved() {
    on_both_backends(|sim| {
        let query = r#"center: point(0, 0, 0), gen: q.ring(5, 2), score: [q.near("self")]"#;
        let npc =
            sim.one(&watched(query, r#"rule("go").when(true).do(act.moveTo(point(0, 0, 9), 3)).asks(query.s)"#, ""));
        sim.set_position(npc, [0.0, 0.0, -0.01]).unwrap();
        sim.set_velocity(npc, [0.0, 0.0, 3.0]).unwrap();
        sim.run(1);
        assert!(sim.pos(npc)[2] > 0.0);
        assert_eq!(answer(sim, npc), Some(SOUTH));
    });
}

#[test]
fn requests_are_served_by_tick_then_by_query_then_by_npc() {
    on_both_backends(|sim| {
        let ty = sim.define(
            r#"facts: { wants: t.int() }, queryBudget: 1, queries: $ => ({ a: { gen: q.ring(5, 4) }, b: { gen: q.ring(5, 4) } }),
            rules: $ => [rule("b").when(fact.wants.eq(2)).do(act.face(query.b)), rule("a").when(fact.wants.eq(1)).do(act.face(query.a))]"#,
        );
        // Gaps put them in different batches.
        let npcs: Vec<Entity> =
            (0..1000).map(|_| sim.place(ty, ORIGIN)).collect::<Vec<_>>().into_iter().step_by(200).collect();
        [0.0, 2.0, 1.0, 2.0, 1.0].into_iter().zip(&npcs).for_each(|(wants, &npc)| sim.set_fact(npc, "wants", wants));
        assert_eq!(sim.series(1, |sim| has_answer(sim, &npcs)), ["--x--"]);
        sim.set_fact(npcs[0], "wants", 1.0);
        assert_eq!(sim.series(4, |sim| has_answer(sim, &npcs)), ["--x-x", "-xx-x", "-xxxx", "xxxxx"]);
    });
}

#[test]
fn each_type_has_its_budget_of_32_which_a_failure_spends_and_a_dropped_request_does_not() {
    on_both_backends(|sim| {
        let picky = asker(r#"from: fact.aim, gen: q.ring(5, 4), filter: [q.range(0, 9, "target")]"#, "");
        let [first, second] = [(); 2].map(|()| sim.define(&picky)).map(|ty| [(); 100].map(|()| sim.place(ty, ORIGIN)));
        first[..10].iter().for_each(|&npc| sim.set_fact(npc, "aim", [99.0; 3]));
        let answered = |sim: &Sim| [first, second].map(|npcs| has_answer(sim, &npcs).matches('x').count());
        assert_eq!(sim.series(1, answered), [[22, 32]]);
        second[32..50].iter().for_each(|&npc| sim.set_fact(npc, "on", false));
        second[50..60].iter().for_each(|&npc| sim.remove(npc).unwrap());
        sim.run(1);
        assert_eq!(has_answer(sim, &second[60..]), "x".repeat(32) + &"-".repeat(8));
    });
}

#[test]
fn from_query_writes_only_a_found_point() {
    on_both_backends(|sim| {
        let npc =
            sim.one(&watched(RING, r#"rule("pick").when(true).do(act.findPoint.fromQuery(query.s, fact.at))"#, ""));
        assert_eq!(sim.series(2, |sim| sim.point(npc, "at")), [[7.0; 3], NORTH]);
    });
}

/// One spot, and two NPCs that want it.
fn contest(sim: &mut Sim, settings: &str) -> [Entity; 2] {
    let ty = sim.define(&asker(
        &format!("center: fact.aim, gen: q.ring(5, 1), filter: [q.unreserved()], retry: 1, {settings}"),
        "",
    ));
    [(); 2].map(|()| sim.place(ty, ORIGIN))
}

#[test]
fn a_reservation_binds_at_once_and_expires_leaving_the_answer() {
    on_both_backends(|sim| {
        let npcs = contest(sim, "reserve: { radius: 1, ttl: 6 }");
        assert_eq!(sim.changes(9, |_, _| {}, |sim| has_answer(sim, &npcs)), "x-@0 xx@6");
    });
}

#[test]
fn a_reservation_never_blocks_its_owner_and_a_new_answer_replaces_it() {
    on_both_backends(|sim| {
        let npcs = contest(sim, "reserve: { radius: 1, ttl: 600 }, maxAge: 4");
        let move_aim =
            |sim: &mut Sim, tick| sim.set_fact(npcs[0], "aim", if tick < 10 { ORIGIN } else { [3.0, 0.0, 0.0] });
        assert_eq!(sim.changes(14, move_aim, |sim| has_answer(sim, &npcs)), "x-@0 xx@12");
    });
}

#[test]
fn a_reservation_ends_when_its_owner_stops_asking_sleeps_changes_type_or_leaves() {
    let endings: [fn(&mut Sim, Entity); 4] = [
        |sim, npc| sim.set_fact(npc, "on", false),
        |sim, npc| sim.set_asleep(npc, true).unwrap(),
        |sim, npc| sim.remove(npc).unwrap(),
        |sim, npc| {
            let other = sim.define("");
            sim.change_type(npc, other).unwrap();
        },
    ];
    for end in endings {
        on_both_backends(|sim| {
            let [owner, rival] = contest(sim, "reserve: { radius: 1, ttl: 600 }");
            sim.run(5);
            assert_eq!(answer(sim, rival), None);
            end(sim, owner);
            sim.run(1);
            assert_eq!(answer(sim, rival), Some(NORTH));
        });
    }
}

#[test]
fn a_sleeper_asks_again_on_waking() {
    on_both_backends(|sim| {
        let npc = sim.one(&asker(RING, ""));
        let doze = |sim: &mut Sim, tick| sim.set_asleep(npc, (2..5).contains(&tick)).unwrap();
        assert_eq!(sim.changes(7, doze, |sim| has_answer(sim, &[npc])), "x@0 -@2 x@5");
    });
}

#[test]
fn a_reservation_binds_all_the_queries_of_its_type_and_no_other_type() {
    on_both_backends(|sim| {
        let source = r#"facts: { holds: t.bool() },
            queries: $ => ({ hold: { gen: q.ring(5, 1), reserve: { radius: 2, ttl: 99 } }, heed: { gen: q.ring(6, 2), filter: [q.unreserved()] } }),
            rules: $ => [rule("hold").when(fact.holds).do(act.face(query.hold))], otherwise: $ => act.face(query.heed)"#;
        let (ty, stranger) = (sim.define(source), sim.one(source));
        let [kin, holder] = [(); 2].map(|()| sim.place(ty, ORIGIN));
        sim.set_fact(holder, "holds", true);
        sim.run(1);
        assert_eq!([kin, stranger].map(|npc| answer(sim, npc).unwrap()[2]), [-6.0, 6.0]);
    });
}

#[test]
fn a_throng_gets_exactly_the_points_that_comparing_every_pair_would_give() {
    let (sim, random) = (&mut Sim::new(Backend::Native), &mut fastrand::Rng::with_seed(5));
    let ty = sim.define(&asker(
        "gen: q.ring(2, 4), filter: [q.unreserved()], reserve: { radius: 1.3, ttl: 600 }",
        "queryBudget: 300",
    ));
    let npcs: Vec<_> =
        (0..1500).map(|_| sim.place(ty, [random.f32() * 60.0 - 30.0, 0.0, random.f32() * 60.0 - 30.0])).collect();
    sim.run(5);
    let mut held: Vec<Point> = Vec::new();
    for npc in npcs {
        let [x, y, z] = sim.pos(npc);
        let ring = [[x, y, z + 2.0], [x + 2.0, y, z], [x, y, z - 2.0], [x - 2.0, y, z]];
        let free = ring.into_iter().find(|&point| held.iter().all(|&other| gap(point, other) > 1.3));
        assert_eq!(answer(sim, npc), free);
        held.extend(free);
    }
    assert!((500..1400).contains(&held.len()), "{}", held.len());
}
