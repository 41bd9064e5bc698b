//! Position queries: where candidates lie, which one wins, when it is answered, and who may have it.

mod choosing;
mod serving;

use npcc_runtime::{Entity, Point};

use crate::support::Sim;

/// A type that stands still and asks the query `s` while its fact `on` is true. `more` adds fields.
fn asker(query: &str, more: &str) -> String {
    format!(
        r#"facts: {{ on: t.bool(true), aim: t.point() }}, queries: $ => ({{ s: {{ {query} }} }}),
        rules: $ => [rule("ask").when(fact.on).do(act.idle()).asks(query.s)], {more}"#
    )
}

/// The answer that an NPC holds to the first query that it is asking.
fn answer(sim: &Sim, npc: Entity) -> Option<Point> {
    sim.query_reports(npc).unwrap().first()?.answer
}
