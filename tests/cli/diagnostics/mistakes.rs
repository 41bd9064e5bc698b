//! Each mistake gives one error, and what is allowed gives none.

use super::{deed, deed_with, expect_each, rules, settings, when, with_rules};

#[test]
fn settings_are_held_to_their_ranges() {
    expect_each(&[
        (
            settings("senses: { sight: { range: 0 } },"),
            &["out-of-range: field senses.sight.range: must be a number > 0"],
        ),
        (settings("senses: { sight: { fov: 0, eyeHeight: -1 } },"), &["out-of-range: fov", "out-of-range: eyeHeight"]),
        (
            settings("senses: { hearing: { scale: -1, kinds: { shout: 2 } } },"),
            &["out-of-range: scale", "unknown-key: shout"],
        ),
        (
            settings("senses: { wallAhead: -1, maxRays: 1.5, seenMax: 9 },"),
            &["out-of-range", "out-of-range", "out-of-range"],
        ),
        (settings("senses: { memory: { forget: 0 } },"), &["out-of-range: forget"]),
        (settings("senses: { sight: true },"), &["wrong-value: expected an object"]),
        (settings("senses: { awareness: { suspiciousAt: 0.9 } },"), &["out-of-range: <= alertedAt"]),
        (settings("senses: { awareness: { alertedAt: 1.5 } },"), &["out-of-range: alertedAt"]),
        (settings("senses: { awareness: { suspiciousExit: 0.4 } },"), &["out-of-range: <= suspiciousAt"]),
        (settings("senses: { awareness: { alertedExit: 0.9 } },"), &["out-of-range: <= alertedAt"]),
        (
            settings("senses: { awareness: { suspiciousExit: 0.2, alertedExit: 0.1 } },"),
            &["out-of-range: <= alertedExit"],
        ),
        (settings("senses: { targets: \"everyone\" },"), &["unknown-name: players+others"]),
        (settings("senses: { only: \"hostile\" },"), &["undeclared: factions"]),
        (settings("movement: { accel: 0, speed: NaN },"), &["out-of-range: accel", "not-finite: speed"]),
        (settings("movement: { controller: {} },"), &["missing-key: kind"]),
        (settings("movement: { controller: { kind: \"crowd\", maxNeighbours: 9 } },"), &["out-of-range: from 1 to 8"]),
        (
            settings("movement: { controller: { kind: \"flock\", grip: 3 } },"),
            &["unknown-key: grip is not a parameter of flock ("],
        ),
        (
            settings("schedule: { dayTicks: 23, entries: [{ from: 25, state: \"a\" }] },"),
            &["out-of-range: >= 24", "out-of-range: from"],
        ),
        (
            settings("schedule: { entries: [{ from: 6, state: \"a\" }, { from: 6, state: \"b\" }] },"),
            &["duplicate-name: hour 6"],
        ),
        (settings("schedule: { entries: [{ from: 6, state: \"a\", at: \"k\" }] },"), &["type-mismatch: not a place"]),
        (
            settings("factions: { names: [\"a\"], player: \"b\", relations: [{ a: \"a\", b: \"a\" }] },"),
            &["unknown-name: faction b", "missing-key: v"],
        ),
        (
            settings("group: () => ({ orders: Array.from({ length: 65 }, (_, i) => `o${i}`) }),"),
            &["too-large: 64 orders"],
        ),
        (
            settings("group: () => ({ orders: [\"a\"], otherwise: { orders: [] } }),"),
            &["wrong-value: at least one order"],
        ),
        (
            settings(
                "group: ({ sensed }) => ({ orders: [\"a\"], rules: [{ name: \"g\", when: sensed.seen, orders: [\"b\"] }] }),",
            ),
            &["group-scope", "not-a-member"],
        ),
        (
            deed_with(
                "queries: () => ({ s: { gen: q.near(), score: [q.dist(\"me\", 3)] } }),",
                "act.moveTo(query.s, 1)",
            ),
            &["unknown-name: q.near", "unknown-name: me"],
        ),
        (
            deed_with("queries: () => ({ s: { filter: [q.reachable()] } }),", "act.moveTo(query.s, 1)"),
            &["missing-key: gen", "missing-argument: metres"],
        ),
        (settings("senses: { sight: { fov: 360, eyeHeight: 0 }, seenMax: 8.0, wallAhead: 0 },"), &[]),
    ]);
}

#[test]
fn declarations_are_checked() {
    expect_each(&[
        (settings("facts: { hp: 100 },"), &["wrong-value: expected a declaration"]),
        (settings("facts: { n: t.int(-1), m: t.int(1.5) },"), &["out-of-range", "out-of-range"]),
        (settings("facts: { n: t.num(5, { max: 1 }) },"), &["out-of-range: above max"]),
        (
            settings("facts: { n: t.num(1, { min: 2, max: 1, persecond: 1 }) },"),
            &["out-of-range: below min", "out-of-range: at least min", "unknown-key"],
        ),
        (
            settings("facts: { m: t.enum([]), o: t.enum([\"a\", \"a\"]), d: t.enum([\"a\"], \"b\") },"),
            &["wrong-value", "duplicate-name", "not-a-member"],
        ),
        (
            settings("facts: { p: t.world(t.point()), r: t.route() },"),
            &["invalid-declaration: cannot be shared", "invalid-declaration: t.route"],
        ),
        (settings("facts: { alarm: t.faction(t.num()) },"), &["undeclared: factions"]),
        (
            settings("props: { r: t.route([1, 2, 3]), s: t.place([1, 2]) },"),
            &["wrong-value: list of points", "wrong-value: 3 numbers"],
        ),
        (settings("props: { role: t.num() }, group: () => ({ orders: [\"a\"] }),"), &["reserved-prop"]),
        (settings("props: { role: t.num(), group: t.num(), faction: t.num() },"), &[]),
    ]);
}

#[test]
fn expressions_are_typed() {
    expect_each(&[
        (when("fact.k.gt(1)"), &["unknown-fact: rule r field when: unknown fact k (declared: n, i, a, b, p, e, mode)"]),
        (when("fact.n"), &["type-mismatch: field when: value: expected bool, got num"]),
        (when("fact.a.and(fact.n)"), &["type-mismatch: argument of and: expected bool, got num"]),
        (when("fact.n.and(fact.a)"), &["unknown-method: num has no and"]),
        (when("fact.a.not"), &["unknown-method: not is a method"]),
        (when("me.pos.distTo(sensed.target).lt(1)"), &["type-mismatch: expected point, got entity"]),
        (when("fact.n.gt()"), &["missing-argument"]),
        (when("fact.n.gt(1, 2)"), &["extra-argument"]),
        (when("fact.n.gt(1e39)"), &["not-finite: npc: number literal must be finite"]),
        (when("fact.n.gt(prop.path)"), &["route-as-value: prop path is a route: use .at(i) or .len"]),
        (when("fact.e.is(null)"), &["missing-argument"]),
        (when("fact.mode.is(1)"), &["type-mismatch: member of enum mode"]),
        (when("fact.mode.is(sensed.state)"), &["type-mismatch: got enum state"]),
        (when("sensed.state.is(\"angry\")"), &["not-a-member: (unaware, suspicious, alerted)"]),
        (when("me.doing(\"flying\")"), &["unknown-name: flying"]),
        (when("select(fact.a, 1, fact.b)"), &["type-mismatch: one type"]),
        (when("select(fact.a, \"x\", \"y\")"), &["stray-symbol"]),
        (when("query.cover.found"), &["unknown-name: unknown query cover"]),
        (when("group.order.is(\"left\")"), &["undeclared: group"]),
        (when("schedule.now.is(\"work\")"), &["undeclared: schedule"]),
        (when("relation(sensed.target).lt(0)"), &["undeclared: factions"]),
        (when("sensed.seenAt(0).dist.lt(1)"), &["undeclared: senses.seenMax"]),
        (when("and(...Array.from({ length: 300 }, () => fact.a))"), &[]),
        (when("Array.from({ length: 47 }).reduce((e) => fact.n.add(e), fact.n).gt(0)"), &[]),
        (when("Array.from({ length: 48 }).reduce((e) => fact.n.add(e), fact.n).gt(0)"), &["too-deep"]),
        (
            deed(
                "act.idle(), { mode: select(fact.a, \"calm\", select(fact.b, fact.mode, \"afraid\")), p: [fact.n, 0, 1] }",
            ),
            &[],
        ),
        (
            with_rules(
                "factions: { names: [\"a\"] },",
                "rule(\"r\").when(me.faction.is(\"a\").or(me.faction.eq(0))).do(act.idle())",
            ),
            &[],
        ),
    ]);
}

#[test]
fn rules_and_actions_are_checked() {
    let boss = |phases: &str| {
        with_rules(
            "facts: { a: t.bool(), p: t.point(), ...bossFacts([\"one\"]) },",
            &format!("...boss({{ phases: [{phases}] }})"),
        )
    };
    expect_each(&[
        (rules("rule(\"\").when(true).do(act.idle())"), &["duplicate-name: rule names must be non-empty and unique"]),
        (rules("rule(\"r\").do(act.idle())"), &["incomplete-rule: no .when"]),
        (rules(", rule(\"r\").when(true).do(act.idle())"), &["incomplete-rule: hole"]),
        (rules("[rule(\"r\").when(true).do(act.idle())]"), &["incomplete-rule: got a list"]),
        (
            rules("rule(\"r\").when(true).do(act.idle()).hold(1.5).cooldown(-1).priority(0.5)"),
            &["out-of-range: hold", "out-of-range: cooldown", "out-of-range: priority"],
        ),
        (rules("rule(\"r\").when(true).do(act.idle()).hodl(3)"), &["unknown-key: hodl"]),
        (rules("rule(\"r\").when(true).do(act.idle()).asks(me.pos)"), &["type-mismatch: expected a query"]),
        (deed("act.idle"), &["wrong-value: expected an action"]),
        (deed("act.attack(sensed.targetPos, 1, 30)"), &["type-mismatch: field do.entity"]),
        (deed("act.emitNoise(5, \"bang\")"), &["unknown-name: noise kind bang"]),
        (deed("act.playAnim(1)"), &["undeclared: anims"]),
        (deed("act.signal(\"help\", { to: \"group\" })"), &["undeclared: group"]),
        (deed("act.findPoint.randomAround(me.pos, 3, me.home)"), &["not-a-fact: into"]),
        (deed("act.moveTo(me.home, 1, { stelth: true })"), &["unknown-key: stelth"]),
        (deed("act.idle(), { k: 1 }"), &["unknown-fact: npc: sets: unknown fact k"]),
        (deed("act.findPoint.nextWaypoint(prop.path, fact.i, fact.p), { a: true }"), &["too-many-writes: writes 5"]),
        (deed("act.findPoint.nextWaypoint(prop.path, fact.i, fact.p), { i: 0 }"), &[]),
        (
            settings("otherwise: ({ me, act, otherwise }) => otherwise(act.idle(), { p: me.pos, a: true, b: true }),"),
            &["too-many-writes: rule otherwise"],
        ),
        (
            deed_with("movement: { controller: { kind: \"follow-path\" } },", "act.drive(1, { route: prop.path })"),
            &["missing-argument: do.index"],
        ),
        (
            deed_with("movement: { controller: { kind: \"flock\" } },", "act.drive(1, { route: prop.path })"),
            &["extra-argument: route"],
        ),
        (boss("{ name: \"one\", timeline: [step(\"a\", 0, act.idle())] }"), &["out-of-range: rule one: a field ticks"]),
        (boss("{ name: \"two\", timeline: [step(\"a\", 1, act.idle())] }"), &["not-a-member: two"]),
        (boss("{ name: \"one\", timeline: [step(\"a\", 1, act.idle(), { p: me.pos })] }"), &["too-many-writes"]),
        (
            boss(
                "{ name: \"one\", timeline: [step(\"a\", 1, act.idle()), step(\"b\", 1, act.wait(fact.bossClock), { p: me.pos })] }",
            ),
            &[],
        ),
        (
            boss("{ name: \"one\", timeline: [step(\"a\", 1, act.idle(), { bossClock: 0 })] }"),
            &["invalid-boss: bossClock"],
        ),
        (
            rules("...boss({ phases: [{ name: \"one\", timeline: [step(\"a\", 1, act.idle())] }] })"),
            &["invalid-boss: needs the facts"],
        ),
    ]);
}

#[test]
fn tasks_are_checked_and_errors_give_the_path() {
    let chop = "hostActions: { chop: { tree: t.entity(), power: t.num(2) } },";
    let plan = |actions: &str| {
        deed(&format!(
            "task.plan({{ state: {{ x: fact.a, y: fact.b }}, goals: [{{ name: \"g\", score: 1, wants: {{ x: true, y: true }} }}], actions: [{actions}] }})"
        ))
    };
    let action = |name: &str, rest: &str| format!("{{ name: \"{name}\", do: act.wait(1), {rest} }},");
    expect_each(&[
        (
            deed("task.selector([task.check(fact.a), task.sequence([task.check(fact.x)]).named(\"hunt\")])"),
            &["unknown-fact: rule r field do.selector[1].hunt[0].check:"],
        ),
        (deed("task.sequence([])"), &["wrong-value: at least one child"]),
        (deed("task.sequence([fact.a])"), &["wrong-value: expected an action or a task"]),
        (deed("task.loop(act.idle())"), &["unknown-action: unknown task loop"]),
        (deed("task.repeat(-1, act.wait(1))"), &["out-of-range: times"]),
        (deed("task.parallel([act.idle()], { policy: \"one\" })"), &["unknown-name: policy"]),
        (deed("task.parallel([act.moveTo(me.home, 1).slot(\"aim\")])"), &["wrong-slot"]),
        (deed("act.face(me.home).within(1)"), &["invalid-task: .within"]),
        (deed("task.forget()"), &["undeclared: senses.memory"]),
        (
            deed("task.machine({ initial: \"a\", states: { a: { to: [{ state: \"a\", pop: true }] } } })"),
            &["invalid-task: exactly one"],
        ),
        (
            deed("task.machine({ initial: \"b\", states: { a: { to: [{ push: \"c\" }] } } })"),
            &["unknown-state: initial", "unknown-state: do.machine.a.to[0].push"],
        ),
        (
            deed(
                "task.utility([{ name: \"a\", score: true, do: act.idle() }, { name: \"a\", score: 1, do: act.idle() }])",
            ),
            &["type-mismatch: do.utility.a.score", "duplicate-name"],
        ),
        (deed_with(chop, "act.host(\"chip\", {})"), &["unknown-action: unknown host action chip (declared: chop)"]),
        (deed_with(chop, "act.host(\"chop\", { power: 1 })"), &["missing-argument: chop needs tree"]),
        (deed_with(chop, "act.host(\"chop\", { tree: fact.e })"), &[]),
        (plan(&action("a", "gives: { x: true, y: true }, cost: 0")), &["out-of-range: do.plan.actions.a.cost"]),
        (plan(&action("a", "gives: { x: true, y: true }, needs: { z: true }")), &["unknown-state: z"]),
        (
            plan(&(action("a", "gives: { x: true, y: false }") + &action("b", "gives: { y: true, x: false }"))),
            &["unreachable-goal: no plan can ever reach goal g"],
        ),
        (
            rules(
                "rule(\"r\").when(true).do(task.sequence([act.wait(3), act.emitNoise(5), act.face(me.home)])).slot(\"aim\")",
            ),
            &[],
        ),
    ]);
}

#[test]
fn one_mistake_does_not_cause_others() {
    let search = "rule(\"r\").when(memory.has).do(act.moveTo(memory.lastSeenPos, 1))";
    expect_each(&[
        (with_rules("senses: { sight: {}, memroy: {} },", search), &["unknown-key: memroy"]),
        (with_rules("sense: { sight: {}, memory: {} },", search), &["unknown-key: sense"]),
        (rules(search), &["undeclared: memory.has needs senses.memory"]),
        (
            with_rules("props: {}, fact: { a: t.bool() },", "rule(\"r\").when(fact.a).do(act.idle())"),
            &["unknown-key: fact"],
        ),
        (
            with_rules("facts: { hp: t.float() },", "rule(\"r\").when(fact.hp.gt(1)).do(act.idle(), { hp: 1 })"),
            &["invalid-declaration"],
        ),
        (
            with_rules("movement: { speed: \"9\" },", "rule(\"r\").when(true).do(act.moveTo(me.home, 8))"),
            &["wrong-value"],
        ),
        (
            rules("...[1, 2, 3].map((i) => rule(`r${i}`).when(fact.nope.add(i).gt(1).and(fact.a)).do(act.idle()))"),
            &["unknown-fact"],
        ),
        (
            rules("rule(\"r\").when(true).do(act.face(me.home)).slot(\"legs\")"),
            &["unknown-name: unknown slot legs (move, aim, upper, voice)"],
        ),
    ]);
}

#[test]
fn slips_of_punctuation_lose_nothing_in_silence() {
    expect_each(&[
        (
            super::behaviour("rules: ({ rule, act }) => { rule(\"r\").when(true).do(act.idle()) },"),
            &["wrong-value: field rules: the callback returns nothing"],
        ),
        (settings("update: ({ fact }) => { n: fact.n.add(1) },"), &["wrong-value: returns nothing"]),
        (settings("otherwise: ({ act }) => { act.idle() },"), &["wrong-value: returns nothing"]),
        (settings("queries: () => {},"), &["wrong-value: returns nothing"]),
        (settings("group: () => {},"), &["wrong-value: returns nothing"]),
        (settings("update: () => null,"), &[]),
        (deed("task.sequence(act.wait(1), act.wait(2), act.wait(3))"), &["wrong-value: children as one list"]),
        (deed("act.wait(1), act.wait(2)"), &["wrong-value: got a second action"]),
    ]);
}
