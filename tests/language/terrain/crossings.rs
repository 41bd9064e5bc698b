//! A crossing's task, and the move that waits for it.

use npcc_runtime::nav::LinkId;
use npcc_runtime::{Backend, Event, Message};

use super::{GATE, INSIDE, POLITE, TOP, goer, roofed, swings, walled};
use crate::support::{ORIGIN, Sim, assert_near, names, on_both_backends};

#[test]
fn the_move_waits_for_the_task_which_crosses_at_its_own_speed_in_either_direction() {
    for think_every in [1, 4] {
        on_both_backends(|sim| {
            sim.enter(roofed(&[0.0]));
            let ty = sim.define(&goer(
                "ladder: { do: task.sequence([task.set({ at: crossing.from }), act.wait(20),
                   task.parallel([act.cross(1), act.playAnim('climb')], { policy: 'any' }), task.set({ n: fact.n.add(1) })]) }",
                "",
            ));
            sim.set_think_every(ty, think_every).unwrap();
            let npc = sim.send_to(ty, ORIGIN, TOP);
            sim.until(|sim| sim.is_crossing(npc));
            assert_eq!(sim.npc(npc).unwrap().path(), ["go", "ladder"]);
            assert!((21..30).contains(&sim.until(|sim| sim.pos(npc)[1] > 0.0)));
            assert_eq!(sim.npc(npc).unwrap().anim(), Some("climb"));
            assert!((185..195).contains(&sim.until(|sim| sim.pos(npc)[1] == 3.0)));
            sim.run(150);
            assert_near(&[sim.pos(npc), sim.point(npc, "at")].concat(), &[TOP, [0.0, 0.0, 3.5]].concat(), 0.15);

            sim.set_fact(npc, "goal", ORIGIN);
            sim.run(500);
            assert_near(&[sim.pos(npc), sim.point(npc, "at")].concat(), &[ORIGIN, [0.0, 3.0, 4.5]].concat(), 0.15);
            assert_eq!((sim.number(npc, "n"), sim.npc(npc).unwrap().path()), (2.0, vec!["go"]));
        });
    }
}

#[test]
fn a_task_goes_on_while_the_route_uses_its_crossing_and_is_aborted_when_anything_else_changes() {
    type Meddle = fn(&mut Sim, npcc_runtime::Entity);
    let cases: [(Meddle, &[&str]); 7] = [
        (|sim, npc| sim.set_fact(npc, "goal", [4.0, 3.0, 9.0]), &[]),
        (|sim, npc| sim.set_fact(npc, "goal", [4.0, 0.0, -2.0]), &["npc.action.cancel"]),
        (|sim, npc| sim.set_fact(npc, "halt", true), &["npc.action.cancel"]),
        (|sim, npc| sim.set_fact(npc, "key", false), &["npc.action.cancel"]),
        (|sim, npc| sim.set_asleep(npc, true).unwrap(), &["npc.action.cancel"]),
        (|sim, _| sim.remove_link(LinkId(1)).unwrap(), &["npc.action.cancel"]),
        (|sim, _| sim.enter(roofed(&[])), &["npc.action.cancel"]),
    ];
    for (index, (meddle, expected)) in cases.into_iter().enumerate() {
        let mut sim = Sim::new(Backend::Native);
        sim.enter(roofed(&[0.0]));
        let ty = sim.define(&goer("ladder: { when: fact.key, do: act.host('leap') }", "hostActions: { leap: {} }"));
        let npc = sim.send_to(ty, ORIGIN, TOP);
        assert_eq!(names(&sim.run(150)), ["npc.action.start"]);
        meddle(&mut sim, npc);
        assert_eq!(
            (names(&sim.run(20)), sim.is_crossing(npc)),
            (expected.to_vec(), expected.is_empty()),
            "case {index}"
        );
    }
}

#[test]
fn a_body_that_has_set_out_is_carried_over_though_its_task_is_aborted() {
    for (spec, crossing, goal, end) in [
        (roofed(&[0.0]), "ladder: { do: task.sequence([act.cross(1), act.custom('over')]) }", TOP, [0.0, 3.0, 4.5]),
        (walled(false), POLITE, INSIDE, [0.0, 0.0, 5.9]),
    ] {
        let mut sim = Sim::new(Backend::Native);
        sim.enter(spec);
        let ty = sim.define(&goer(crossing, ""));
        let npc = sim.send_to(ty, ORIGIN, goal);
        sim.until(|sim| sim.npc(npc).unwrap().crossing().is_some_and(|crossing| crossing.has_set_out));
        sim.set_fact(npc, "halt", true);
        assert_eq!(sim.run(300), []);
        assert_near(&sim.pos(npc), &end, 0.2);
    }
}

#[test]
fn it_remembers_its_last_four_failures_for_300_ticks() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(roofed(&[0.0, 0.5, 1.0, 1.5, 2.0]));
    let ty = sim.define(&goer("ladder: { do: task.check(fact.key) }", ""));
    let npc = sim.send_to(ty, ORIGIN, TOP);
    sim.set_fact(npc, "key", false);
    let barred = |sim: &Sim| Vec::from_iter(sim.npc(npc).unwrap().barred().map(|barred| (barred.link, barred.ticks)));
    sim.until(|sim| barred(sim).len() == 1);
    let first = barred(&sim)[0];
    assert_eq!(first.1, 299);
    sim.until(|sim| barred(sim).len() == 4);
    assert!(
        sim.until(|sim| barred(sim).iter().all(|bar| bar.0 != first.0)) < 100,
        "a fifth takes the place of the first"
    );
    sim.set_fact(npc, "halt", true);
    assert!((290..=300).contains(&sim.until(|sim| barred(sim).is_empty())));
}

#[test]
fn the_host_may_carry_it_over_and_the_move_goes_on_from_there() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(walled(false));
    let ty = sim.define(&goer(
        "door: { do: act.host('slip', { door: crossing.door }) }",
        "hostActions: { slip: { door: t.entity() } }",
    ));
    let npc = sim.send_to(ty, ORIGIN, INSIDE);
    let [(_, Event::ActionStart { token, args, .. })] = &sim.run(200)[..] else { panic!("it starts one action") };
    assert_eq!(args[0].1, sim.door_entity(GATE).into());
    sim.set_position(npc, [3.0, 0.0, 7.0]).unwrap();
    assert_eq!(sim.run(30), []);
    sim.send(Message::Finish { token: *token, ok: true });
    assert_eq!(sim.run(200), []);
    assert_near(&sim.pos(npc), &INSIDE, 0.15);
}

#[test]
fn a_chase_a_flight_and_a_crowd_all_cross_and_shut_the_door_once() {
    for (deed, fields) in [
        ("act.moveTo(point(fact.n.mul(0.05).sin().mul(4), 0, 10), 3)", "facts: { n: t.num(0, { perSecond: 60 }) }"),
        ("act.fleeFrom(point(0, 0, -4), 15, 3, { route: true })", ""),
        ("act.drive(3, { to: point(0, 0, 10) })", "movement: { controller: { kind: 'crowd' } }"),
    ] {
        let mut sim = Sim::new(Backend::Native);
        let mut spec = walled(false);
        spec.bounds = Some([-5.0, -4.0, 5.0, 12.0]);
        sim.enter(spec);
        let npc = sim.one(&format!("crossings: $ => ({{ {POLITE} }}), otherwise: $ => {deed}, {fields}"));
        assert_eq!(swings(&sim.run(500)), [true, false], "{deed}");
        assert!(sim.pos(npc)[2] > 8.0, "{deed} ended at {:?}", sim.pos(npc));
    }
}

#[test]
fn a_task_keeps_its_query_between_think_turns() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(walled(false));
    let ty = sim.define(&goer(
        "door: { do: task.using(query.turn, task.sequence([act.wait(20), act.open(query.turn), act.cross(3)])) }",
        "queries: $ => ({ turn: q.find(Door, { claim: { name: 'turn' } }) })",
    ));
    sim.set_think_every(ty, 5).unwrap();
    let npc = sim.send_to(ty, ORIGIN, INSIDE);
    assert_eq!(swings(&sim.run(400)), [true]);
    assert_near(&sim.pos(npc), &INSIDE, 0.15);
    assert_eq!(sim.claims().count(), 0);
}

#[test]
fn a_crossing_survives_an_edit_that_reorders_the_kinds_and_ends_with_one_that_drops_it() {
    let edits =
        [(format!("rope: {{}}, {POLITE}"), vec![true, false], INSIDE), (String::new(), vec![], [0.0, 0.0, 4.65])];
    for (crossings, expected, end) in edits {
        let mut sim = Sim::new(Backend::Interpreter);
        sim.enter(walled(false));
        let ty = sim.define(&goer(POLITE, ""));
        let npc = sim.send_to(ty, ORIGIN, INSIDE);
        sim.until(|sim| sim.is_crossing(npc));
        sim.run(20);
        sim.redefine(ty, &goer(&crossings, ""));
        let (soon, later) = (sim.run(12), sim.run(300));
        assert_eq!((swings(&soon).len(), swings(&[soon, later].concat())), (expected.len() / 2, expected));
        assert_near(&sim.pos(npc), &end, 0.15);
    }
}

#[test]
fn an_explanation_has_the_failed_when_and_the_running_task() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(walled(false));
    let ty = sim.define(&goer(&format!("rope: {{ when: fact.n.gt(2) }}, {POLITE}"), ""));
    let npc = sim.send_to(ty, ORIGIN, INSIDE);
    sim.watch(Some(npc)).unwrap();
    sim.until(|sim| sim.is_crossing(npc));
    sim.tick();
    let [rope, door] = &sim.explanation().unwrap().thinking.crossings[..] else { panic!("it lists two") };
    assert_eq!((rope.allowed, &*rope.clauses[0].text), (false, "fact.n 0 is not > 2"));
    assert_eq!(door.task.as_ref().unwrap().children[0].status, npcc_runtime::thinking::Status::Running);
}
