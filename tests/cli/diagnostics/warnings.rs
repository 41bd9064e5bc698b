//! Warnings speak when they are sure, and stay quiet otherwise.

use super::{behaviour, deed, deed_with, expect_each, rules, settings, when, with_rules};

/// One idle rule for each condition, which may be followed by ` then ` and further calls.
fn ladder(conditions: &[&str]) -> String {
    let rule = |(index, text): (usize, &&str)| {
        let (condition, calls) = text.split_once(" then ").unwrap_or((text, ""));
        format!("rule(\"r{index}\").when({condition}).do(act.idle()){calls},")
    };
    rules(&conditions.iter().enumerate().map(rule).collect::<String>())
}

#[test]
fn a_rule_that_can_never_win() {
    expect_each(&[
        (ladder(&["true", "fact.a"]), &["never-wins: rule r1: can never win, because rule r0 above it always matches"]),
        (ladder(&["fact.a", "fact.b.and(fact.a)"]), &["never-wins"]),
        (ladder(&["fact.a.or(fact.b)", "fact.b"]), &["never-wins"]),
        (ladder(&["fact.a", "fact.b", "fact.a.or(fact.b)"]), &["never-wins: r0 or r1"]),
        (ladder(&["fact.n.lt(50)", "fact.n.lt(20)"]), &["never-wins"]),
        (ladder(&["fact.n.ge(5)", "fact.n.gt(5)"]), &["never-wins"]),
        (ladder(&["fact.mode.is(\"calm\")", "fact.mode.isNot(\"calm\")", "fact.a"]), &["never-wins: rule r2"]),
        (ladder(&["fact.n.lt(20)", "fact.n.lt(50)", "fact.n.le(50)", "fact.n.gt(10)"]), &[]),
        (ladder(&["fact.a.and(fact.b)", "fact.a", "fact.a.or(fact.b)"]), &[]),
        (ladder(&["random().lt(0.5)", "random().lt(0.5)"]), &[]),
        (ladder(&["true then .cooldown(60)", "fact.a"]), &[]),
        (ladder(&["true then .slot(\"aim\")", "fact.a"]), &[]),
        (ladder(&["false", "true", "false"]), &[]),
        (ladder(&["true then .hold(9)", "fact.a then .priority(1)"]), &["priority-below-hold"]),
        (ladder(&["fact.a then .priority(1)", "true then .hold(9)"]), &[]),
        (ladder(&["fact.a", "fact.b then .hold(9).priority(2)"]), &["no-effect"]),
    ]);
}

#[test]
fn a_position_read_without_its_guard() {
    let go = |condition: &str| format!("rule(\"go\").when({condition}).do(act.moveTo(sensed.targetPos, 1))");
    expect_each(&[
        (rules(&go("fact.a")), &["unguarded-read: rule go field do: sensed.targetPos"]),
        (rules(&go("sensed.heard")), &["unguarded-read"]),
        (rules(&go("sensed.seen.not()")), &["unguarded-read"]),
        (
            rules(&format!("rule(\"r\").when(sensed.seen).do(act.idle()), {}", go("sensed.alerted"))),
            &["unguarded-read"],
        ),
        (when("me.pos.distXZ(sensed.targetPos).lt(2)"), &["unguarded-read: field when"]),
        (deed("act.idle(), { p: sensed.noisePos }"), &["unguarded-read: field sets: sensed.noisePos"]),
        (deed("task.sequence([act.wait(1), act.moveTo(sensed.noisePos, 1)])"), &["unguarded-read"]),
        (settings("update: ({ sensed }) => ({ p: sensed.targetPos }),"), &["unguarded-read: update.p"]),
        (rules(&go("sensed.seen.and(fact.a)")), &[]),
        (rules(&go("sensed.targetDist.lt(9)")), &[]),
        (rules(&go("me.pos.distXZ(sensed.targetPos).gt(2)")), &[]),
        (rules(&format!("rule(\"r\").when(sensed.seen.not()).do(act.idle()), {}", go("true"))), &[]),
        (with_rules("update: ({ sensed }) => ({ a: sensed.seen }),", &go("fact.a")), &[]),
        (deed("act.moveTo(select(sensed.seen, sensed.targetPos, me.home), 1)"), &[]),
        (deed("task.sequence([task.check(sensed.seen), act.moveTo(sensed.targetPos, 1)])"), &[]),
        (deed("act.face(sensed.targetPos)"), &[]),
    ]);
}

#[test]
fn settings_that_defeat_a_rule() {
    let twice = "rule(\"a\").when(sensed.seen).do(act.moveTo(sensed.target, prop.run)), rule(\"b\").when(true).do(act.moveTo(me.home, prop.run))";
    expect_each(&[
        (
            with_rules("props: { run: t.num(4) },", twice),
            &["speed-capped: asks for 4 m/s, but movement.speed caps it at 3.5"],
        ),
        (with_rules("props: { run: t.num(3.5) }, senses: {},", twice), &["sense-off: sight"]),
        (when("sensed.blocked"), &["sense-off: wallAhead"]),
        (deed_with("senses: { hearing: {} },", "act.idle(), { n: sensed.awareness }"), &[]),
        (deed("act.moveTo(me.home, fact.n.add(9))"), &[]),
        (settings("facts: { n: t.int(0, { perSecond: 1 }) },"), &["rate-too-small: never changes"]),
        (settings("facts: { n: t.num(0, { perSecond: 0.001, max: 1e6 }) },"), &["rate-too-small: 1000000"]),
        (settings("facts: { n: t.num(0, { perSecond: 0.001, max: 1 }) },"), &[]),
        (deed_with("queries: () => ({ s: { gen: q.ring(5, 256) } }),", "act.moveTo(query.s, 1)"), &[]),
        (
            deed_with("queries: () => ({ s: { gen: q.ring(5, 257) } }),", "act.moveTo(query.s, 1)"),
            &["too-many-candidates"],
        ),
    ]);
}

#[test]
fn parts_of_a_task_that_cannot_work() {
    expect_each(&[
        (deed("task.selector([task.succeed(act.moveTo(me.home, 1)), act.idle()])"), &["never-runs: do.selector[1]"]),
        (deed("task.sequence([task.repeat(0, act.wait(1)), act.idle()])"), &["never-runs"]),
        (deed("task.selector([task.cooldown(60, act.emitNoise(5)), task.timeout(9, act.idle()), act.idle()])"), &[]),
        (deed("task.sequence([task.invert(task.check(sensed.heard)), act.wait(9)])"), &["retested-moment"]),
        (deed("task.sequence([task.check(random().lt(0.5)), act.emitNoise(5)])"), &[]),
        (deed("task.sequence([task.check(event.damaged), act.wait(9)], { restart: true })"), &[]),
        (deed("act.idle().named(\"rest\")"), &["no-effect"]),
        (deed("task.sequence([act.wait(prop.k)])"), &[]),
        (
            deed(
                "task.machine({ initial: \"a\", states: { a: { do: act.idle(), to: [{ pop: true, done: true }] } } })",
            ),
            &["never-ends: do.machine.a.to[0].done"],
        ),
        (
            rules(
                "rule(\"a\").when(fact.a).do(act.idle()).priority(1), rule(\"b\").when(true).do(act.idle()).untilDone()",
            ),
            &[],
        ),
    ]);
}

#[test]
fn what_is_declared_and_never_used() {
    expect_each(&[
        (
            behaviour("facts: { a: t.bool() }, props: { k: t.num() }, hostActions: { wave: {} },"),
            &["unused: fact a", "unused: prop k", "unused: host action wave"],
        ),
        (behaviour("facts: { a: t.bool(), w: t.world(t.int()) }, update: () => ({ a: true }),"), &[]),
        (behaviour("props: { inn: t.place() }, schedule: { entries: [{ from: 0, state: \"a\", at: \"inn\" }] },"), &[]),
    ]);
}

#[test]
fn a_comment_silences_only_what_it_names() {
    let fast = "rule(\"r\")\n.when(true)\n.do(act.moveTo(me.home, 9))";
    expect_each(&[
        (rules(&format!("{fast} // npcc-allow speed-capped: it is capped on purpose\n")), &[]),
        (rules(&format!("\n// npcc-allow unused, speed-capped\n// More words.\n{fast}")), &[]),
        (rules(&format!("{fast} /* npcc-allow sense-off */")), &["speed-capped"]),
        (
            rules(&format!("\n// npcc-allow speed-capped\nrule(\"q\").when(fact.a).do(act.idle()),\n{fast}")),
            &["speed-capped"],
        ),
        (when("fact.x /* npcc-allow unknown-fact */"), &["unknown-fact"]),
    ]);
}
