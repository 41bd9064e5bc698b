//! Single statements about tasks under rules, machines and the log, in cases small enough to read.

use npcc_runtime::Backend;

use super::*;
use crate::support::on_both_backends;

#[test]
fn until_done_holds_a_rule_through_the_think_on_which_its_task_ends() {
    on_both_backends(|sim| {
        let npc =
            sim.one(&with_rules("rule('react').when(fact.x).do(act.idle().for(4), { n: fact.n.add(1) }).untilDone()"));
        assert_eq!(sim.changes(9, x_during(npc, 1..3), |sim| sim.rule(npc)), "otherwise@0 react@1 otherwise@6");
        assert_eq!(sim.number(npc, "n"), 1.0);
    });
}

#[test]
fn a_suspended_task_pauses_its_timeout_while_its_cooldown_runs_on() {
    on_both_backends(|sim| {
        let npc = sim.one(&with_rules(
            "rule('away').when(fact.x).do(act.idle()),
             rule('r').when(true).do(task.sequence([
               task.invert(task.timeout(8, task.repeat(0, task.succeed(task.cooldown(6, act.custom('ping')))))),
               act.custom('time'), act.idle(),
             ])).resumable()",
        ));
        assert_eq!(story(sim, 25, x_during(npc, 3..13)), "ping@0 ping@13 time@18");
    });
}

#[test]
fn a_cooldown_of_a_computed_length_starts_when_its_child_is_aborted() {
    on_both_backends(|sim| {
        let npc = sim.one(&doing(
            "task.selector([task.sequence([task.check(fact.x), act.idle()]),
               task.cooldown(fact.n.add(5), task.sequence([act.custom('begin'), act.idle()]))])",
        ));
        assert_eq!(story(sim, 12, x_during(npc, 2..3)), "begin@0 begin@7");
    });
}

#[test]
fn a_plain_transition_to_a_suspended_state_unwinds_the_stack_above_it() {
    on_both_backends(|sim| {
        let npc = sim.one(&doing(
            "task.machine({ initial: 'a', states: {
              a: { do: act.idle(), to: [{ push: 'b', on: 'next' }] },
              b: { enter: act.custom('b'), do: act.idle(), to: [{ push: 'c', on: 'next' }, { pop: true, on: 'back' }] },
              c: { exit: act.custom('never'), do: act.idle(), to: [{ push: 'd', on: 'next' }] },
              d: { exit: act.custom('left d'), do: act.idle(), to: [{ state: 'b', on: 'next' }] },
            } })",
        ));
        let fire = |sim: &mut Sim, tick| {
            sim.send(Message::Trigger { npc, name: if tick < 4 { "next" } else { "back" }.into() })
        };
        assert_eq!(story(sim, 5, fire), "b@0 left d@3 b@3");
        assert_eq!(path(sim, npc), "r/a");
    });
}

#[test]
fn a_state_with_nothing_to_do_is_done_at_once() {
    on_both_backends(|sim| {
        let npc = sim.one(&doing(
            "task.machine({ initial: 'a', states: {
              a: { do: act.wait(2), to: [{ state: 'b', done: true }] }, b: { to: [{ state: 'c', done: 'success' }] }, c: {},
            } })",
        ));
        assert_eq!(sim.changes(6, quietly, |sim| path(sim, npc)), "r/a@0 r/b@2 r/c@3");
    });
}

#[test]
fn the_log_records_each_change_of_path() {
    let sim = &mut Sim::new(Backend::Native);
    let npc = sim.one(&doing("task.sequence([act.wait(2).named('one'), act.wait(2).named('two'), act.idle()])"));
    sim.run(9);
    let log = sim.npc(npc).unwrap().log();
    let entries: Vec<String> = log.iter().map(|entry| format!("{}@{}", entry.labels.join("/"), entry.tick)).collect();
    assert_eq!(entries, ["one@0", "two@2", "@4"]);
}

#[test]
fn repeats_nest_deeply_without_multiplying_the_code() {
    on_both_backends(|sim| {
        sim.one(&once(&format!("{}task.repeat(3, act.wait(2)){}", "task.repeat(1, ".repeat(40), ")".repeat(40))));
        assert_eq!(story(sim, 9, quietly), "ok@6");
    });
}

#[test]
fn more_than_32_host_actions_each_start_and_end() {
    on_both_backends(|sim| {
        sim.one(&once(
            "task.timeout(2, task.parallel(Array.from({ length: 40 }, () => act.host('dig', {})), { policy: 'all' }))",
        ));
        assert_eq!(
            story(sim, 4, quietly),
            format!("{}{}failed@2", "start dig@0 ".repeat(40), "cancel dig@2 ".repeat(40))
        );
    });
}

#[test]
fn a_weight_multiplies_a_score_and_with_no_score_above_zero_the_choice_fails() {
    on_both_backends(|sim| {
        let npc = sim.one(&once(
            "task.utility([{ name: 'a', score: fact.m, do: act.idle() }, { name: 'b', score: fact.m, weight: fact.n, do: act.idle() }])",
        ));
        let tune = |sim: &mut Sim, tick| {
            sim.set_fact(npc, "n", tick as f32);
            sim.set_fact(npc, "m", if tick < 3 { 0.5 } else { 0.0 });
        };
        assert_eq!(sim.changes(4, tune, |sim| path(sim, npc)), "r/a@0 r/b@2 r@3");
        assert!(matches!(sim.events(), [Event::Custom { name, .. }] if &**name == "failed"));
    });
}

#[test]
fn a_resumed_walk_goes_on_to_the_point_that_it_drew() {
    on_both_backends(|sim| {
        let npc = sim.one(&format!(
            "{}, movement: {{ accel: 1000 }}",
            with_rules(
                "rule('away').when(fact.x).do(act.idle()),
                rule('r').when(true).do(act.moveTo(point(0, 0, 99), random().add(1))).resumable()"
            )
        ));
        let speeds = sim.changes(8, x_during(npc, 2..5), |sim| sim.pose(npc).unwrap().vel[2]);
        let first = speeds.split('@').next().unwrap();
        assert_eq!(speeds, format!("{first}@0 0@2 {first}@5"));
    });
}
