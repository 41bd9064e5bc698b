//! IR at and past the limits, and IR that has been mangled.

use npcc_core::check::{MAX_RULES, Options, check, check_with};
use npcc_core::diagnostic::{Code, has_errors};
use npcc_core::lane::Verified;
use npcc_core::lower::lower;
use npcc_core::program::Cadence;
use serde_json::{Value, json};

use super::{Project, behaviour, expect_each, settings, when};
use crate::support::repository;

fn codes(ir: &Value) -> Vec<Code> {
    let checked = check_with("ir", &ir.to_string(), &Options { warnings: true, ..Options::default() });
    assert_eq!(checked.behavior.is_none(), has_errors(&checked.diagnostics));
    checked.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

fn idle() -> Value {
    json!({ "op": "act", "name": "idle", "args": [] })
}

/// A type that runs the last of `levels` tasks, each of which has the one before as all its `children`.
fn tower(levels: usize, children: usize) -> Value {
    let level =
        |below| json!({ "op": "task", "name": "parallel", "args": [vec![json!({ "$task": below }); children]] });
    let tasks: Vec<Value> = std::iter::once(idle()).chain((0..levels - 1).map(level)).collect();
    json!({ "npcIr": 1, "name": "a", "otherwise": { "do": { "$task": levels - 1 } }, "tasks": tasks })
}

#[test]
fn the_limit_on_rules_is_exact() {
    let with_rules = |count: usize| {
        let rules =
            (0..count).map(|n| json!({ "name": n.to_string(), "when": { "$expr": n + 1 }, "do": { "$task": 0 } }));
        let tests = (0..count).map(|n| json!({ "op": "method", "name": "eq", "of": { "$expr": 0 }, "args": [n] }));
        let exprs: Vec<Value> = std::iter::once(json!({ "op": "me", "name": "id" })).chain(tests).collect();
        json!({ "npcIr": 1, "name": "a", "rules": rules.collect::<Vec<_>>(), "exprs": exprs, "tasks": [idle()] })
    };
    assert_eq!(codes(&with_rules(MAX_RULES)), []);
    assert_eq!(codes(&with_rules(MAX_RULES + 1)), [Code::TooLarge]);
}

#[test]
fn a_generator_is_stopped_at_the_rule_that_is_one_too_many() {
    let source = behaviour("rules: ({ rule }) => Array.from({ length: 1e8 }, (_, n) => rule(`r${n}`)),");
    let found = Project::new(&[("a.ts", &source)]).npcc(&["check", "--format", "json"]).exits(1).json();
    let line = source.lines().position(|line| line.contains("1e8")).unwrap() + 1;
    let error = &found["diagnostics"][0];
    assert_eq!(error["message"], format!("a type can have at most {MAX_RULES} rules"));
    assert_eq!([&error["code"], &error["line"]], [&json!("too-large"), &json!(line)]);
}

#[test]
fn a_plan_that_is_too_large_is_told_why() {
    let plan = |goals: usize, names: usize, actions: usize| {
        behaviour(&format!(
            "otherwise: ({{ me, act, task }}) => {{
                const upTo = (length) => Array.from({{ length }}, (_, n) => n)
                const each = (value) => Object.fromEntries(upTo({names}).map((n) => [`s${{n}}`, value(n)]))
                const action = (n) => ({{ name: `a${{n}}`, gives: {{ [`s${{n % {names}}}`]: true }}, do: act.wait(1) }})
                return task.plan({{
                    state: each((n) => me.pos.x.gt(n)),
                    goals: upTo({goals}).map((n) => ({{ name: `g${{n}}`, score: n + 1, wants: each(() => true) }})),
                    actions: upTo({actions}).map(action),
                }})
            }},"
        ))
    };
    expect_each(&[
        (plan(100, 8, 16), &[]),
        (plan(100, 16, 48), &["too-large: the plan is too large to solve: it has 100 goals"]),
        (plan(100, 17, 17), &["too-large: at most 16 state names can bear on a goal, and 17 bear on g0"]),
        (plan(4096, 1, 1), &[]),
        (plan(4097, 1, 1), &["too-large: at most 4096 goals in a plan, and there are 4097"]),
        (plan(2000, 1, 600), &["too-large: a type's plans can have at most 1048576 goals times tasks in all"]),
        (plan(1, 1, 1022), &[]),
        (plan(1, 1, 1023), &["too-large: at most 1022 actions in a plan, and there are 1023"]),
    ]);
}

#[test]
fn each_part_of_a_type_is_held_to_its_own_limit() {
    let many = |count: usize, item: &str| format!("Array.from({{ length: {count} }}, (_, n) => {item})");
    let named = |count, value: &str| format!("Object.fromEntries({})", many(count, &format!("[`k${{n}}`, {value}]")));
    let any = |count, test| when(&format!("or(...{})", many(count, test)));
    let full_trait =
        "trait(`t${n}`, Object.fromEntries(Array.from({ length: 64 }, (_, k) => [`f${n}_${k}`, t.num()])))";
    let traits = |count| behaviour(&format!("traits: {},", many(count, full_trait)));
    expect_each(&[
        (traits(64), &[]),
        (traits(65), &["too-large: at most 4096 facts, counting those of its traits"]),
        (settings(&format!("traits: {},", many(257, "trait(`t${n}`)"))), &["too-large: at most 256 traits"]),
        (settings(&format!("traits: [trait('a', {})],", named(5000, "t.num()"))), &["too-large: 64 facts in a trait"]),
        (settings(&format!("hostActions: {{ a: {} }},", named(65, "t.num()"))), &["too-large: at most 64 arguments"]),
        (settings(&format!("movement: {{ areas: {} }},", named(5000, "{}"))), &["too-large: at most 64 kinds of area"]),
        (any(257, "event.got(message(`m${n}`))"), &["too-large: at most 256 messages"]),
        (any(257, "me.claimedBy(`c${n}`).isSome()"), &["too-large: at most 256 names of claims"]),
        (any(100, "me.inArea(`a${n % 64}`)"), &[]),
        (any(65, "me.inArea(`a${n}`)"), &["too-large: at most 64 kinds of area in me.inArea"]),
        (
            behaviour(&format!("group: () => ({{ orders: ['a'], rules: {} }}),", many(65_535, "({ name: `g${n}` })"))),
            &["too-large: a type can have at most 65534 group rules"],
        ),
    ]);
}

#[test]
fn a_chain_of_any_length_is_checked_without_recursion() {
    let length = 100_000;
    let links =
        (0..length).map(|n| json!({ "op": "method", "name": "and", "of": { "$expr": n }, "args": [{ "$expr": 0 }] }));
    let exprs: Vec<Value> = std::iter::once(json!({ "op": "sensed", "name": "seen" })).chain(links).collect();
    let rules = [json!({ "name": "r", "when": { "$expr": length }, "do": { "$task": 0 } })];
    assert_eq!(codes(&json!({ "npcIr": 1, "name": "a", "rules": rules, "exprs": exprs, "tasks": [idle()] })), []);
}

#[test]
fn tasks_that_nest_or_multiply_without_end_are_refused() {
    assert_eq!(codes(&tower(64, 1)), []);
    assert_eq!(codes(&tower(10_000, 1)), [Code::TooLarge]);
    assert_eq!(codes(&tower(60, 2)), [Code::TooLarge]);
}

#[test]
fn entries_cannot_refer_to_themselves() {
    let mut ir = tower(2, 1);
    ir["tasks"][1]["args"][0][0]["$task"] = 1.into();
    assert_eq!(codes(&ir), [Code::InvalidIr]);
    let exprs = [json!({ "op": "method", "name": "not", "of": { "$expr": 0 }, "args": [] })];
    let rules = [json!({ "name": "r", "when": { "$expr": 0 }, "do": { "$task": 0 } })];
    assert_eq!(
        codes(&json!({ "npcIr": 1, "name": "a", "rules": rules, "exprs": exprs, "tasks": [idle()] })),
        [Code::InvalidIr]
    );
}

#[test]
fn an_error_in_a_very_long_line_shows_only_its_surroundings() {
    let ir = json!({ "npcIr": 1, "anims": vec!["wave"; 50_000], "nmae": "a", "facts": {} }).to_string();
    let column = ir.find("\"nmae\"").unwrap() + 1;
    let output =
        Project::new(&[("a.npc.json", &ir)]).npcc(&["check"]).exits(1).says(&format!("a.npc.json:1:{column}]"));
    assert!(output.stderr.len() < 1500 && output.stderr.contains("\"nmae\":\"a\""), "{}", output.stderr);
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{here}/{index}"), all))
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| pointers(member, format!("{here}/{key}"), all))
        }
        _ => {}
    }
    all.push(here);
}

/// Whatever the checker accepts must lower to sound lane code. `NPCC_MANGLINGS` sets the tries for each example.
#[test]
fn mangled_ir_is_refused_with_a_reason_or_lowers_soundly() {
    let project = Project::new(&[]);
    let sources =
        ["examples/behaviors", "ts-sdk/packs"].map(|folder| repository(folder).to_string_lossy().into_owned());
    let tries = std::env::var("NPCC_MANGLINGS").map_or(60, |tries| tries.parse().unwrap());
    let odd = [json!(null), json!(0), json!(-1), json!(0.5), json!(1e30), json!(true), json!(""), json!([]), json!({})];
    let (mut random, mut accepted, mut refused) = (fastrand::Rng::with_seed(tries), 0, 0);
    for source in &sources {
        for built in project.npcc(&["build", source, "--format", "json"]).succeeds().json()["types"].as_array().unwrap()
        {
            let original: Value = serde_json::from_str(&project.read(built["ir"].as_str().unwrap())).unwrap();
            let mut places = Vec::new();
            pointers(&original, String::new(), &mut places);
            for _ in 0..tries {
                let mut ir = original.clone();
                for _ in 0..random.usize(1..3) {
                    let place = random.choice(&places).unwrap();
                    // A value from under the same key elsewhere is the likeliest to pass for right.
                    let alike: Vec<_> =
                        places.iter().filter(|other| other.rsplit('/').next() == place.rsplit('/').next()).collect();
                    let donor = if random.u8(..4) == 0 {
                        random.choice(&odd)
                    } else {
                        original.pointer(random.choice(alike).unwrap())
                    };
                    ir.pointer_mut(place).zip(donor).into_iter().for_each(|(value, donor)| *value = donor.clone());
                }
                let ir = Shown(ir);
                codes(&ir.0);
                let Some(behavior) = check("ir", &ir.0.to_string()).behavior else {
                    refused += 1;
                    continue;
                };
                accepted += 1;
                lower(&behavior, Cadence::Staggered).kernels().for_each(|kernel| drop(Verified::new(kernel).unwrap()));
            }
        }
    }
    assert!(accepted > 0 && refused > 0, "{accepted} accepted, {refused} refused");
}

/// Prints the input that a test panicked on.
struct Shown(Value);

impl Drop for Shown {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
