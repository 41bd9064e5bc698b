//! Traits, things, finds, claims and messages.

mod claims;
mod explaining;
mod finds;
mod messages;
mod saves;
mod strikes;
mod traits;

use npcc_runtime::{Entity, Value};

use crate::support::Sim;

const TREE: &str = "name: 'tree', traits: [Job], update: $ => ({ left: fact.left.sub(event.sum(Chop).amount) })";

/// A type that asks the find `job`, with these options, while its fact `on` holds.
fn asker(options: &str) -> String {
    format!(
        "facts: {{ on: t.bool(true), least: t.num() }}, queries: $ => ({{ job: q.find(Job, {{ {options} }}) }}),
         rules: $ => [rule('ask').when(fact.on).do(act.idle()).asks(query.job)]"
    )
}

fn answer(sim: &Sim, npc: Entity) -> Option<Entity> {
    match sim.npc(npc).unwrap().answer("job").unwrap() {
        Some(Value::Entity(entity)) => entity,
        _ => None,
    }
}

/// An entity's number, or `-`.
fn number(entity: Option<Entity>) -> String {
    entity.map_or("-".into(), |entity| entity.id().to_string())
}
