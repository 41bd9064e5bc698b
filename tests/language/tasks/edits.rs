//! What a task keeps of its progress when its type is edited.

use npcc_runtime::Backend;

use super::*;
use crate::support::{compile, module};

/// Runs `before` for five ticks, reloads it as `after`, and tells what follows.
fn across_an_edit(before: &str, after: &str) -> String {
    let sim = &mut Sim::new(Backend::Native);
    let npc = sim.one(before);
    sim.run(5);
    let ty = sim.type_of(npc);
    sim.reload(ty, &compile(&module(after), Backend::Native)).unwrap();
    story(sim, 20, quietly)
}

#[test]
fn a_task_goes_on_when_its_numbers_are_tuned_or_other_rules_come() {
    let rule = |speed| {
        format!(
            "rule('r').when(true).do(task.sequence([act.moveTo(point(0, 0, 99), {speed}).for(10), act.custom('there'), act.idle()]))"
        )
    };
    let newcomer = "rule('new').when(fact.x).do(task.sequence([act.wait(1), act.wait(1)]))";
    assert_eq!(across_an_edit(&with_rules(&rule(1)), &with_rules(&format!("{newcomer}, {}", rule(2)))), "there@10");
}

#[test]
fn a_task_of_another_shape_starts_afresh() {
    assert_eq!(across_an_edit(&once("act.wait(10)"), &once("task.succeed(act.wait(10))")), "ok@15");
}

#[test]
fn a_machine_keeps_its_state_and_its_stack_by_name() {
    let machine = |more: &str, chat: &str| {
        doing(&format!(
            "task.machine({{ initial: 'work', states: {{ {more}
              work: {{ do: task.sequence([act.wait(6), act.custom('worked'), act.idle()]), to: [{{ push: 'chat', when: me.ticksSince.eq(2) }}] }},
              chat: {{ enter: act.custom('hello'), do: {chat}, to: [{{ pop: true, done: true }}] }},
            }} }})"
        ))
    };
    let before = machine("", "act.wait(8)");
    assert_eq!(
        across_an_edit(&before, &machine("nap: { do: act.wait(1), to: [{ push: 'work' }] },", "act.wait(8)")),
        "worked@14"
    );
    assert_eq!(across_an_edit(&before, &machine("", "task.succeed(act.wait(8))")), "worked@17");
}

#[test]
fn a_machine_whose_state_is_gone_starts_afresh() {
    let machine = |second: &str| {
        doing(&format!(
            "task.machine({{ initial: 'a', states: {{
              a: {{ enter: act.custom('again'), do: act.wait(2), to: [{{ state: '{second}', done: true }}] }}, {second}: {{}},
            }} }})"
        ))
    };
    assert_eq!(across_an_edit(&machine("b"), &machine("b")), "");
    assert_eq!(across_an_edit(&machine("b"), &machine("c")), "again@5");
}
