//! A type pays only for what it uses.

use npcc_core::lane::Op;
use npcc_core::lower::lower;
use npcc_core::program::{Cadence, Program, body};
use npcc_runtime::Backend;

use super::with_rules;
use crate::support::{Sim, checked, module};

fn program(rules: &str) -> Program {
    lower(&checked(&module(&with_rules(rules))), Cadence::EveryTick)
}

/// Those beyond the body, the facts and the props.
fn hidden_columns(rules: &str) -> Vec<String> {
    let names = program(rules).state.columns.into_iter().skip(body::layout().len()).map(|column| column.name);
    names.filter(|name| !name.starts_with("fact.") && !name.starts_with("prop.")).collect()
}

#[test]
fn arguments_get_columns_only_where_a_hold_needs_them() {
    assert_eq!(hidden_columns("rule('r').when(fact.a).do(act.moveTo(fact.spot, fact.n))"), ["move.rule"]);
    assert_eq!(hidden_columns("rule('r').when(fact.a).do(act.emitNoise(9)).hold(9)"), ["move.rule", "move.holdEnd"]);
    assert_eq!(
        hidden_columns("rule('r').when(fact.a).do(act.face(fact.foe)).hold(9)"),
        ["move.rule", "move.holdEnd", "move.command", "move.command.mode", "move.command.entity"],
    );
}

#[test]
fn a_tree_needs_as_many_columns_however_wide_it_is() {
    let branch = "task.sequence([task.check(fact.n.lt(i)), act.wait(i), task.timeout(9, act.idle().for(i))])";
    let tree = |width| {
        format!("rule('r').when(true).do(task.selector(Array.from({{ length: {width} }}, (_, i) => {branch})))")
    };
    assert_eq!(hidden_columns(&tree(100)), ["move.rule", "move.task", "move.task.1", "move.task.2"]);
}

#[test]
fn a_short_list_branches_only_on_a_takeover_and_stores_each_column_once() {
    let rules = "rule('a').when(fact.a).do(act.moveTo(fact.spot, 1), { n: 1 }), rule('b').when(fact.b).do(act.face(me.home), { n: fact.m })";
    let ops = program(rules).kernel.ops;
    assert_eq!(ops.iter().filter(|op| matches!(op, Op::If(_))).count(), 1);
    let stores: Vec<_> = ops
        .iter()
        .filter_map(|op| if let Op::Store(region, column, _) = op { Some((region, column)) } else { None })
        .collect();
    assert_eq!(stores.iter().collect::<std::collections::HashSet<_>>().len(), stores.len());
}

#[test]
fn code_grows_in_step_with_the_rules() {
    let size = |count: usize| {
        let rule =
            "rule(`r${i}`).when(fact.n.lt(i)).do(act.moveTo(point(i, 0, 0), 1), { m: i }).hold(i % 5).priority(i % 7)";
        program(&format!("...Array.from({{ length: {count} }}, (_, i) => {rule})")).kernel.ops.len()
    };
    assert!(size(2000) < 11 * size(200));
}

/// A world this large has its kernels fetch the next batch as they run.
#[test]
fn a_world_too_large_for_the_cache_decides_as_a_small_one_does() {
    const HUNTER: &str = r#"facts: { met: t.int() }, senses: { sight: { range: 9, fov: 360 }, hearing: {} },
        rules: $ => [
            rule("strike").when(sensed.seen.and(sensed.targetDist.lt(2))).do(act.attack(sensed.target, 2, 3)),
            rule("shout").when(sensed.seen.and(fact.met.eq(0))).do(act.emitNoise(12), { met: 1 }).hold(2),
            rule("chase").when(sensed.seen).do(act.moveTo(sensed.target, 3)),
            rule("listen").when(sensed.heard).do(act.face(sensed.noisePos)),
        ]"#;
    let run = |backend, threads, bystanders: usize| {
        let mut sim = Sim::new(backend);
        sim.set_threads(threads);
        let ty = sim.define(HUNTER);
        sim.player([10.0, 0.0, 10.0]);
        let npcs = Vec::from_iter((0..700).map(|index| sim.place(ty, [(index % 27) as f32, 0.0, (index / 27) as f32])));
        for index in 0..bystanders {
            sim.place(ty, [1000.0 + index as f32, 0.0, 0.0]);
        }
        let mut events = Vec::new();
        for _ in 0..8 {
            sim.world.tick();
            events.extend_from_slice(sim.events());
        }
        (events, Vec::from_iter(npcs.into_iter().map(|npc| sim.npc(npc).unwrap().pose())))
    };
    let small = run(Backend::Interpreter, 1, 0);
    assert!(small.0.len() > 200);
    assert_eq!(run(Backend::Native, 1, 33_000), small);
    assert_eq!(run(Backend::Native, 3, 33_000), small);
}
