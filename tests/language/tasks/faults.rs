//! Faults that users of other tree and utility libraries run into.

use super::*;
use crate::support::on_both_backends;

#[test]
fn an_abandoned_action_is_cancelled_however_it_loses_its_place() {
    let dig = "act.host('dig', {})";
    let stop = "task.sequence([task.check(fact.x), act.idle()])";
    let types = [
        with_rules(&format!("rule('stop').when(fact.x).do(act.idle()), rule('r').when(true).do({dig})")),
        doing(&format!("task.selector([{stop}, {dig}])")),
        once(&format!("task.sequence([task.check(fact.x.not()), {dig}])")),
        once(&format!("task.timeout(3, {dig})")),
        once(&format!("task.parallel([{dig}, task.invert(act.wait(3))], {{ policy: 'all' }})")),
        doing(&format!(
            "task.machine({{ initial: 'a', states: {{ a: {{ do: {dig}, to: [{{ state: 'b', when: fact.x }}] }}, b: {{}} }} }})"
        )),
        doing(&format!(
            "task.utility([{{ name: 'a', score: 1, do: {dig} }}, {{ name: 'b', score: select(fact.x, 2, 0), do: act.idle() }}])"
        )),
    ];
    for fields in types {
        on_both_backends(|sim| {
            let npc = sim.one(&fields);
            assert_eq!(
                story(sim, 8, x_during(npc, 3..8)).replace(" failed@3", ""),
                "start dig@0 cancel dig@3",
                "{fields}"
            );
        });
    }
}

#[test]
fn a_finished_action_is_not_cancelled_even_if_its_answer_is_never_read() {
    on_both_backends(|sim| {
        let npc = sim
            .one(&with_rules("rule('stop').when(fact.x).do(act.idle()), rule('r').when(true).do(act.host('dig', {}))"));
        let host = |sim: &mut Sim, tick| {
            sim.set_fact(npc, "x", (3..5).contains(&tick));
            if tick == 3 || tick == 7 {
                answer(sim, npc, "dig", true);
            }
        };
        assert_eq!(story(sim, 10, host), "start dig@0 start dig@5 start dig@8");
    });
}

#[test]
fn a_fallback_does_not_cut_a_sequence_short() {
    on_both_backends(|sim| {
        let steps =
            "task.check(fact.x, { once: true }), act.wait(2), act.custom('half'), act.wait(2), act.custom('whole')";
        let npc = sim.one(&doing(&format!("task.selector([task.sequence([{steps}]), act.custom('fallback')])")));
        assert_eq!(story(sim, 6, x_during(npc, 0..1)), "half@2 whole@4 fallback@5");
    });
}

#[test]
fn no_progress_survives_an_abort() {
    let machine = "task.machine({ initial: 'a', states: { a: { do: act.wait(3), to: [{ state: 'b', done: true }] }, \
        b: { do: act.wait(3), to: [{ end: 'success', done: true }] } } })";
    let six_ticks = [
        "act.wait(6)",
        "task.repeat(3, act.wait(2))",
        "task.sequence([act.wait(3), act.wait(3)])",
        "task.parallel([act.wait(6), task.sequence([act.wait(1), act.wait(1)])], { policy: 'all' })",
        "task.invert(task.timeout(6, act.idle()))",
        machine,
    ];
    for task in six_ticks {
        on_both_backends(|sim| {
            let npc =
                sim.one(&once(&format!("task.selector([task.sequence([task.check(fact.x), act.idle()]), {task}])")));
            assert_eq!(story(sim, 14, x_during(npc, 4..5)), "ok@11", "{task}");
        });
    }
}

#[test]
fn a_planner_tries_again_after_a_failure() {
    on_both_backends(|sim| {
        let npc = sim.one(&doing(
            "task.plan({ state: { rich: fact.y }, goals: [{ name: 'prosper', score: 1, wants: { rich: true } }], retry: 5, actions: [
              { name: 'mine', gives: { rich: true }, do: task.sequence([act.host('dig', {}), task.set({ y: true }), act.custom('rich')]) },
            ] })",
        ));
        let host = |sim: &mut Sim, tick| {
            if tick == 2 || tick == 9 {
                answer(sim, npc, "dig", tick == 9);
            }
        };
        assert_eq!(story(sim, 20, host), "start dig@0 start dig@7 rich@9");
    });
}

#[test]
fn near_equal_scores_do_not_flicker() {
    let paths = |options: &str| {
        let sim = &mut Sim::new(npcc_runtime::Backend::Native);
        let choices = "{ name: 'a', score: 0.5, do: act.idle() }, { name: 'b', score: fact.n, do: act.idle() }";
        let npc = sim.one(&doing(&format!("task.utility([{choices}], {options})")));
        sim.changes(
            12,
            |sim, tick| sim.set_fact(npc, "n", if tick % 2 == 0 { 0.49 } else { 0.51 }),
            |sim| path(sim, npc),
        )
    };
    assert_eq!(paths("{}").split(' ').count(), 12);
    assert_eq!(paths("{ momentum: 0.05 }"), "r/a@0");
    assert_eq!(paths("{ commit: 5 }"), "r/a@0 r/b@5 r/a@10");
}
