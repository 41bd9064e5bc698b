//! Tasks: leaves, trees, machines, utility, plans and host actions.

mod dead_ends;
mod edits;
mod faults;
mod forms;
mod graphs;
mod leaves;
mod model;
mod nestings;
mod plans;
mod random;

use npcc_runtime::{Entity, Event, Message};

use crate::support::Sim;

const FACTS: &str = "facts: { x: t.bool(), y: t.bool(), n: t.num(), m: t.num(), leg: t.int(), spot: t.point(), foe: t.entity() }, \
    hostActions: { dig: {}, lift: { weight: t.num(), count: t.int(), at: t.point() } }";

/// A type with the usual facts and these rules.
fn with_rules(rules: &str) -> String {
    format!("{FACTS}, rules: $ => [{rules}]")
}

/// The same, with one rule named `r` that always does the task.
fn doing(task: &str) -> String {
    with_rules(&format!("rule('r').when(true).do({task})"))
}

/// Does the task once, says `ok` or `failed`, and then idles.
fn once(task: &str) -> String {
    doing(&format!(
        "task.sequence([task.selector([task.sequence([{task}, act.custom('ok')]), act.custom('failed')]), act.idle()])"
    ))
}

/// Runs some ticks, calling `before` with the number of each, and lists the custom events, strikes
/// and host calls, as in `hello@0 start dig@3`.
fn story(sim: &mut Sim, ticks: u64, mut before: impl FnMut(&mut Sim, u64)) -> String {
    let mut lines = Vec::new();
    for _ in 0..ticks {
        let next = sim.next_tick();
        before(sim, next);
        lines.extend(sim.run(1).into_iter().filter_map(|(tick, event)| match event {
            Event::Custom { name, .. } => Some(format!("{name}@{tick}")),
            Event::Attack { .. } => Some(format!("strike@{tick}")),
            Event::ActionStart { name, .. } => Some(format!("start {name}@{tick}")),
            Event::ActionCancel { name, .. } => Some(format!("cancel {name}@{tick}")),
            _ => None,
        }));
    }
    lines.join(" ")
}

fn quietly(_: &mut Sim, _: u64) {}

/// Keeps the fact `x` true on these ticks alone.
fn x_during(npc: Entity, ticks: std::ops::Range<u64>) -> impl FnMut(&mut Sim, u64) {
    move |sim, tick| sim.set_fact(npc, "x", ticks.contains(&tick))
}

fn path(sim: &Sim, npc: Entity) -> String {
    sim.npc(npc).unwrap().path().join("/")
}

fn answer(sim: &mut Sim, npc: Entity, name: &str, ok: bool) {
    sim.send(Message::FinishNamed { npc, name: name.into(), ok });
}
