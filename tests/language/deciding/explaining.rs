//! Explanations of decisions.

use npcc_core::check::{Options, check_with};
use npcc_runtime::thinking::{Status, TaskThinking, Thinking};
use npcc_runtime::{Backend, Behavior, Entity, Loader};

use super::{script, with_rules};
use crate::support::{Sim, ir, module};

fn explain_next(sim: &mut Sim, npc: Entity) -> Thinking {
    sim.watch(Some(npc)).unwrap();
    sim.run(1);
    sim.explanation().unwrap().thinking
}

fn verdicts(thinking: &Thinking) -> Vec<String> {
    thinking.slots[0].rules.iter().map(|rule| format!("{} {:?}: {}", rule.name, rule.verdict, rule.summary)).collect()
}

/// A line for each part of the task that the think reached or scored.
fn outline(task: &TaskThinking, depth: usize, lines: &mut Vec<String>) {
    if task.status != Status::Idle || task.score.is_some() {
        let score = task.score.map(|score| score.to_string());
        let notes =
            task.label.iter().chain(&score).chain(task.clauses.iter().map(|clause| &clause.text)).chain(&task.plan);
        let notes: String = notes.map(|note| format!(" [{note}]")).collect();
        lines.push(format!("{}{} {:?}{notes}", " ".repeat(depth), task.kind, task.status));
    }
    task.children.iter().for_each(|child| outline(child, depth + 1, lines));
}

fn task_after(ticks: u64, task: &str) -> Vec<String> {
    let (sim, mut lines) = (&mut Sim::new(Backend::Native), Vec::new());
    let npc = sim.one(&with_rules(&format!("rule('r').when(true).do({task})")));
    sim.run(ticks);
    outline(explain_next(sim, npc).slots[0].task.as_ref().unwrap(), 0, &mut lines);
    lines
}

#[test]
fn every_rule_gets_its_verdict() {
    let sim = &mut Sim::new(Backend::Native);
    let npc = sim.one(&with_rules(
        "rule('rare').when(fact.a).do(act.idle()).cooldown(9), rule('plain').when(fact.b).do(act.idle()),
         rule('sticky').when(fact.c).do(act.idle()).hold(5)",
    ));
    let mut script = script(npc, &[("a", 0..1), ("a", 2..3), ("b", 2..3), ("c", 0..2)]);
    let thinks = [0, 1, 2].map(|tick| {
        script(sim, tick);
        verdicts(&explain_next(sim, npc))
    });
    let taking_over = [
        "rare Won: won, and took over",
        "plain False: fact.b is false",
        "sticky Lost: true, but rare comes first",
        "otherwise Lost: not needed, since rare won",
    ];
    let holding = [
        "rare CoolingDown: true, but may next take over in 7 ticks",
        "plain HeldOff: true, but sticky holds for another 3 ticks",
        "sticky Holding: holds for another 3 ticks",
        "otherwise HeldOff: sticky holds for another 3 ticks",
    ];
    assert_eq!((&thinks[0][..], &thinks[2][..]), (&taking_over.map(String::from)[..], &holding.map(String::from)[..]));
}

#[test]
fn a_false_rule_names_the_clause_that_failed_with_its_values() {
    let cases = [
        ("fact.on.and(fact.far.lt(prop.reach))", "fact.far 14.21 is not < prop.reach 1.5"),
        ("fact.on.not().and(fact.far.lt(2))", "fact.on is true"),
        (
            "fact.far.gt(20).or(fact.mood.is('cross'))",
            "fact.far 14.21 is not > 20, and fact.mood is \"calm\", not \"cross\"",
        ),
        ("not(me.pos.distXZ(me.home).le(1))", "me.pos.distXZ(me.home) 0 is <= 1"),
        ("sensed.target.isSome()", "sensed.target is none"),
        ("sensed.targetDist.lt(3)", "sensed.targetDist (none, so 1e9) is not < 3"),
        ("prop.reach.ge(1.5001)", "prop.reach 1.5 is not >= 1.5001"),
        ("me.doing('patrol')", "me.doing(\"patrol\") is false"),
    ];
    let rules: String = cases
        .iter()
        .enumerate()
        .map(|(index, (when, _))| format!("rule('{index}').when({when}).do(act.idle()),\n"))
        .collect();
    let fields = format!(
        "facts: {{ on: t.bool(true), far: t.num(14.2137), mood: t.enum(['calm', 'cross']) }}, props: {{ reach: t.num(1.5) }}, rules: $ => [{rules}]"
    );
    let sim = &mut Sim::new(Backend::Native);
    let options = Options { warnings: false, source_files: &["npc.ts".to_owned()] };
    let model = check_with("npc.ts", &ir(&module(&fields)), &options).behavior.unwrap();
    let ty = sim.add_type(&Behavior::from_model(model, &Loader::default())).unwrap();
    let npc = sim.place(ty, [0.0; 3]);
    let rules = &explain_next(sim, npc).slots[0].rules;
    assert_eq!(
        Vec::from_iter(rules[..cases.len()].iter().map(|rule| rule.summary.as_str())),
        cases.map(|(_, text)| text)
    );
    let origin = rules[0].clauses[0].origin.unwrap();
    assert_eq!(&module(&fields)[origin.start as usize..origin.end as usize], "fact.far.lt(prop.reach)");
}

#[test]
fn a_tree_shows_what_ran_and_checks_read_the_tasks_own_writes() {
    let tree = "task.selector([task.sequence([task.set({ n: 3 }), task.check(fact.n.lt(2)), act.wait(1)]), act.idle().named('rest')])";
    let expected = [
        "selector Running",
        " sequence Failed",
        "  set Succeeded",
        "  check Failed [fact.n 3 is not < 2]",
        " idle Running [rest]",
    ];
    assert_eq!(task_after(0, tree), expected);
}

#[test]
fn a_machine_shows_its_stack() {
    let machine = "task.machine({ initial: 'a', states: { a: { do: act.idle(), to: [{ push: 'b' }] }, b: { do: act.wait(9) } } })";
    assert_eq!(
        task_after(2, machine),
        ["machine Running", " state Suspended [a]", " state Running [b]", "  wait Running"]
    );
}

#[test]
fn a_plan_shows_its_scores_and_what_it_means_to_do() {
    let plan = "task.plan({ state: { axe: fact.a, wood: fact.b, rested: fact.c.not() }, momentum: 0.25,
      goals: [{ name: 'rest', score: 1, wants: { rested: true } }, { name: 'stock', score: 0.5, wants: { wood: true } }],
      actions: [
        { name: 'chop', needs: { axe: true }, gives: { wood: true }, do: act.wait(9) },
        { name: 'fetch', gives: { axe: true }, do: act.wait(9) },
        { name: 'nap', gives: { rested: true }, do: act.wait(9) },
      ] })";
    let expected = [
        "plan Running [fetch] [chop]",
        " goal Idle [rest] [1] [already met]",
        " goal Running [stock] [0.75]",
        " action Running [fetch]",
        "  wait Running",
    ];
    assert_eq!(task_after(1, plan), expected);
}
