//! Mistakes with traits, things, finds and messages.

use super::{deed, deed_with, expect_each, settings, when};

const JOB: &str = r#"trait("job", { left: t.num(), kind: t.enum(["chop", "cook"]) })"#;
const HIT: &str = r#"message("hit", { damage: t.num(), by: t.entity() })"#;

fn find(options: &str) -> String {
    deed_with(
        &format!("queries: ({{ sensed, query, fact, select }}) => ({{ job: q.find({JOB}, {{ {options} }}) }}),"),
        "act.face(query.job)",
    )
}

fn thing(keys: &str) -> String {
    format!("import {{ t, thing, trait }} from \"@npcc/sdk\"\nexport default thing({{ name: \"rock\", {keys} }})\n")
}

#[test]
fn traits_and_things() {
    expect_each(&[
        (
            when(&format!("fact.e.as({JOB}).lift.gt(0)")),
            &["unknown-fact: rule r field when: trait job has no lift (declared: kind, left)"],
        ),
        (when(&format!("fact.e.as({JOB}).kind.is('bake')")), &["not-a-member"]),
        (when(&format!("fact.e.as({JOB})")), &["type-mismatch: got a whole trait"]),
        (when(&format!("fact.e.has({HIT})")), &["wrong-value: expected a trait"]),
        (when("fact.e.has('job')"), &["wrong-value: expected a trait"]),
        (
            when(&format!("fact.e.has({JOB}).and(fact.e.has(trait('job')))")),
            &["trait-conflict: two different traits are named job"],
        ),
        (
            settings(&format!("traits: [{JOB}], facts: {{ left: t.int() }},")),
            &["trait-conflict: left belongs to a trait"],
        ),
        (settings(&format!("traits: [{JOB}], facts: {{ kind: t.enum(['cook', 'chop']) }},")), &["trait-conflict"]),
        (settings(&format!("traits: [{JOB}, {JOB}], facts: {{ left: t.num(3, {{ max: 5 }}) }},")), &[]),
        (settings("traits: [trait('a', { n: t.world(t.num()) })],"), &["invalid-declaration: cannot be shared"]),
        (settings("at: [0, 0, 0],"), &["not-for-things: only a thing has at"]),
        (
            thing("senses: {}, rules: () => []"),
            &["not-for-things: a thing has no senses", "not-for-things: a thing has no rules"],
        ),
        (thing("gone: ({ sensed }) => sensed.seen"), &["not-for-things: a thing cannot read sensed.seen"]),
        (thing("gone: ({ me }) => me.pos"), &["type-mismatch: gone"]),
        (thing("traits: [trait('a', { n: 5 })], gone: ({ fact }) => fact.n.gt(0)"), &["wrong-value"]),
    ]);
}

#[test]
fn finds() {
    expect_each(&[
        (find("where: (e) => e.pos"), &["type-mismatch: queries.job.where"]),
        (find("where: (e) => { e.isSome() }"), &["wrong-value: the function returns nothing"]),
        (find("score: (e) => e.pos.distXZ(sensed.noisePos)"), &["find-scope: cannot read senses"]),
        (find("score: [q.near()]"), &["type-mismatch: a function of the candidate"]),
        (find("where: (e) => e.isNot(query.job)"), &["query-cycle"]),
        (
            find("where: (e) => (globalThis.kept = e).isSome()").replace("query.job)", "globalThis.kept)"),
            &["find-scope: outside its function"],
        ),
        (
            find("where: (e) => fact.mode.is(globalThis.kept = select(e.isSome(), 'calm', 'afraid'))")
                .replace("query.job)", "query.job), { mode: globalThis.kept }"),
            &["find-scope: outside its function"],
        ),
        (find("within: fact.n"), &["wrong-value: got an expression"]),
        (find("filter: [q.clear()]"), &["unknown-name: (reachable, seen)"]),
        (find("claim: 'work'"), &["wrong-value"]),
        (find("claim: { name: 'work', capacity: 0 }"), &["out-of-range"]),
        (find("tries: 999"), &["out-of-range"]),
        (
            find("filter: [q.seen()]").replace("queries:", "senses: {}, queries:"),
            &["undeclared: q.seen needs senses.sight"],
        ),
        (
            find("").replace("act.face(query.job)", "act.findPoint.fromQuery(query.job, fact.p)"),
            &["type-mismatch: is an entity"],
        ),
        (find("").replace("true).do(act.face(query.job)", "query.job.found).do(act.idle()"), &["never-asked"]),
        (find("").replace("true).do(act.face(query.job)", "query.job.available).do(act.idle()"), &[]),
        (deed("task.using(fact.e, act.idle())"), &["type-mismatch: expected a query"]),
    ]);
}

#[test]
fn messages() {
    expect_each(&[
        (deed(&format!("act.send({HIT}, {{ damages: 1 }})")), &["unknown-key: rule r field do"]),
        (deed(&format!("act.send({HIT}, {{ by: 1 }})")), &["type-mismatch: field do.by"]),
        (deed(&format!("act.send({HIT}, {{}}, {{ to: 'faction' }})")), &["undeclared: a message to the faction"]),
        (deed(&format!("act.send({HIT}, {{}}, {{ to: fact.p }})")), &["type-mismatch: expected entity"]),
        (deed("act.send('hit')"), &["wrong-value: expected a message"]),
        (deed(&format!("act.attack(fact.e, 1, 9, {{ send: {HIT} }})")), &["wrong-value: a message and its payload"]),
        (when(&format!("event.sum({HIT}).by.isSome()")), &["type-mismatch: event.sum adds numbers"]),
    ]);
}

#[test]
fn what_newcomers_try_first_points_at_the_feature() {
    let scored = "queries: () => ({ a: { gen: q.ring(1, 4), score: (p) => 1 } }),";
    for (source, help) in [
        (when("sensed.target.hp.lt(5)"), "read `.as(Stats).hp`"),
        (deed_with(&format!("traits: [{JOB}],"), "act.wait(1), { n: fact.e.left }"), "left is a fact of the trait job"),
        (when("fact.e.is(me)"), "the NPC itself is `me.entity`"),
        (deed_with(scored, "act.face(query.a)"), "q.find(Trait"),
    ] {
        let report = crate::support::Project::new(&[("a.ts", &source)]).npcc(&["check"]).stderr;
        assert!(report.contains(help), "{report}");
    }
}
