//! How cost grows with threads, types, rules and removals.

use std::time::Duration;

use npcc_runtime::{Behavior, Loader};

use super::tick::{Field, Ours};
use crate::behaviors;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target};

pub fn run(report: &mut Report) {
    let guard = behaviors::load("guard");
    threads(report, &guard);
    many_small_types(report, &guard);
    removal(report, &guard);
    compile_time(report);
}

fn threads(report: &mut Report, guard: &Behavior) {
    let field = Field::new(100_000);
    let (mut one, mut two) = (Ours::new(&field, guard, 1, 1), Ours::new(&field, guard, 1, 2));
    let [one_time, two_time] =
        in_turns(30, 10, [&mut || one.tick(), &mut || two.tick()]).map(|times| times.per(100_000));
    assert_eq!(one.world.hash(), two.world.hash());
    report.versus("Two threads, 100,000", two_time, "one thread", one_time, Target::AtLeast(1.7));
}

fn many_small_types(report: &mut Report, guard: &Behavior) {
    // The first 500 of the same field, so that as many of them have a player near.
    let (large, mut small) = (Field::new(10_000), Field::new(10_000));
    small.posts.truncate(500);
    let (mut many, mut single) = (Ours::new(&small, guard, 20, 0), Ours::new(&large, guard, 1, 0));
    let [many, single] = in_turns(40, 20, [&mut || many.tick(), &mut || single.tick()]);
    let (many, single) = (many.per(500), single.per(10_000));
    let measured = format!("{many:.1} ns over the {single:.1} ns of 10,000 of one type");
    report.ratio("20 types of 25, default threads", &measured, many / single, Target::AtMost(3.0));
}

fn removal(report: &mut Report, guard: &Behavior) {
    // Three rounds, so that the last one pays for closing the gaps.
    let [small, large] = [100_000, 1_000_000].map(|count| {
        let field = Field::new(count);
        let mut ours = Ours::new(&field, guard, 1, 1);
        let mut remove_a_tenth = || {
            let doomed: Vec<_> = ours.world.npcs().step_by(10).map(|npc| npc.entity()).collect();
            time(|| doomed.iter().for_each(|&npc| ours.world.remove(npc).unwrap())) + ours.tick()
        };
        (0..3).map(|_| remove_a_tenth()).sum::<Duration>().as_nanos() as f64 / (3 * count) as f64
    });
    let measured = format!("{large:.0} ns per NPC at 1,000,000 over {small:.0} ns at 100,000");
    report.ratio("Removing 10% and ticking", &measured, large / small, Target::AtMost(2.0));
}

fn compile_time(report: &mut Report) {
    let [few, most] = [4_096, 65_534].map(|rules| {
        let behavior = behaviors::from_source(&format!(
            r#"import {{ npc, t }} from "@npcc/sdk"
            export default npc({{
              name: "many",
              facts: {{ stage: t.int() }},
              rules: ({{ fact, me, act, rule }}) => Array.from({{ length: {rules} }}, (_, index) =>
                rule(`rule ${{index}}`).when(fact.stage.eq(index)).do(act.moveTo(me.home, 1), {{ stage: index + 1 }})),
              otherwise: ({{ act }}) => act.idle(),
            }})"#
        ));
        let model = behavior.model().clone();
        time(|| assert!(Behavior::from_model(model, &Loader::default()).code_origin().is_native())).as_secs_f64() * 1e6
            / rules as f64
    });
    let measured = format!("{most:.0} µs per rule at 65,534 over {few:.0} µs at 4,096");
    report.ratio("Lowering and compiling", &measured, most / few, Target::AtMost(2.0));
}
