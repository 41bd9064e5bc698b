//! Trees and machines kept as data.

use super::*;
use crate::support::on_both_backends;

/// A type that does the graph. `say` emits its argument, and `hold` never ends.
fn loading(graph: &str) -> String {
    doing(&format!(
        "task.load({graph}, {{ conditions: {{ x: fact.x }}, actions: {{ say: (word, params) => act.custom(params.word ?? word), hold: act.idle() }} }})"
    ))
}

fn say(word: &str) -> String {
    format!("{{ type: 'action', name: 'say', arg: '{word}' }}")
}

fn node(head: &str, children: &[&str]) -> String {
    format!("{{ type: {head}, children: [{}] }}", children.join(", "))
}

#[test]
fn each_kind_of_node_has_its_editors_meaning() {
    let (x, hold) = ("{ type: 'condition', name: 'x' }", "{ type: 'action', name: 'hold' }");
    let (a, b, wait) = (&*say("a"), &*say("b"), "{ type: 'wait', seconds: 0.05 }");
    let cases = [
        (node("'sequence'", &[x, a, hold]), "a@1 a@2"),
        (node("'selector'", &[x, a]), "a@0 a@3 a@4"),
        (node("'sequence'", &[&node("'inverter'", &[x]), a]), "a@0 a@3 a@4"),
        (node("'sequence'", &[&node("'succeeder'", &[x]), a]), "a@0 a@1 a@2 a@3 a@4"),
        (node("'sequence'", &[wait, a]), "a@2"),
        (node("'sequence'", &[&node("'repeater', count: 3", &[x]), a]), "a@2"),
        (node("'sequence'", &[&node("'parallel', policy: 'one'", &[hold, wait]), a]), "a@2"),
        (node("'selector'", &[&node("'parallel'", &[hold, x]), b]), "b@0 b@3 b@4"),
        (node("'parallel'", &[a, hold]), "a@0 a@1 a@2 a@3 a@4"),
        (node("'parallel'", &[x, a]), "a@0 a@1 a@2 a@3 a@4"),
        (node("'sequence', remember: true", &[a, wait, b]), "a@0 b@2 a@3"),
        (node("'cooldown', seconds: 0.05", &[a]), "a@0 a@3"),
        (node("'selector'", &[&node("'timeout', seconds: 0.05", &[hold]), b]), "b@3"),
        ("{ type: 'action', name: 'say', params: { word: 'hi' } }".into(), "hi@0 hi@1 hi@2 hi@3 hi@4"),
        ("null".into(), ""),
    ];
    for (root, expected) in cases {
        on_both_backends(|sim| {
            let npc = sim.one(&loading(&format!("{{ root: {root} }}")));
            assert_eq!(story(sim, 5, x_during(npc, 1..3)), expected, "{root}");
        });
    }
}

#[test]
fn a_wait_counts_the_thinks_that_reach_it() {
    let (a, b, wait) = (&*say("a"), &*say("b"), "{ type: 'wait', seconds: 0.05 }");
    let unless_x = node("'inverter'", &["{ type: 'condition', name: 'x' }"]);
    let cases = [
        (node("'sequence'", &[wait, a, wait, b]), "a@2 a@5 a@8 b@8"),
        (node("'sequence'", &[&unless_x, wait, a]), "a@4 a@7"),
        (node("'repeater'", &[&node("'sequence'", &[wait, a])]), "a@2 a@5 a@8"),
    ];
    for (root, expected) in cases {
        on_both_backends(|sim| {
            let npc = sim.one(&loading(&format!("{{ root: {root} }}")));
            assert_eq!(story(sim, 10, x_during(npc, 1..3)), expected, "{root}");
        });
    }
}

#[test]
fn thinking_less_often_does_not_lengthen_a_wait() {
    let root = node("'sequence'", &["{ type: 'wait', seconds: 0.5 }", &say("a")]);
    on_both_backends(|sim| {
        let npc = sim.one(&loading(&format!("{{ root: {root} }}")));
        let npc_type = sim.npc(npc).unwrap().npc_type();
        sim.set_think_every(npc_type, 5).unwrap();
        assert_eq!(story(sim, 100, quietly).split(' ').count(), 3);
    });
}

#[test]
fn a_node_may_label_the_path() {
    let root = node("'sequence', named: 'outer'", &["{ type: 'action', name: 'hold', named: 'inner' }"]);
    on_both_backends(|sim| {
        let npc = sim.one(&loading(&format!("{{ root: {root} }}")));
        sim.run(1);
        assert_eq!(path(sim, npc), "r/outer/inner");
    });
}

#[test]
fn a_machine_runs_its_hooks_and_needs_its_trigger_condition_and_guards_together() {
    let graph = "{ initial: 'Idle', states: [
        { name: 'Idle', onExit: { name: 'say', arg: 'bye' }, transitions: [
            { to: 'Busy', trigger: 'go', condition: 'x', guard: [{ key: 'n', op: '>=', value: 4 }, { key: 'y', op: 'falsy' }] },
        ] },
        { name: 'Busy', onEnter: { name: 'say', arg: 'hello' }, onUpdate: { name: 'say', arg: 'work' }, transitions: [
            { to: 'Idle', guard: { key: 'n', op: '==', value: 6 } },
        ] },
    ] }";
    on_both_backends(|sim| {
        let npc = sim.one(&loading(graph));
        sim.send(Message::Trigger { npc, name: "go".into() });
        let host = |sim: &mut Sim, tick: u64| {
            sim.set_fact(npc, "n", tick as f32);
            sim.set_fact(npc, "x", tick > 1);
        };
        assert_eq!(story(sim, 10, host), "bye@4 hello@4 work@4 work@5");
        assert_eq!(path(sim, npc), "r/Idle", "the trigger was consumed");
    });
}
